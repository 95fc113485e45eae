"""The command `phylomotif triplets`."""

from typing import Annotated

import typer

from phylomotif.analysis.triplets.settings import Settings
from phylomotif.cli import options, terminal
from phylomotif.cli.expansion import with_option_flags
from phylomotif.options import Expanded, Help, ProfileCohort

_SHOWN_ROWS = 20
#: The columns that are printed, for each value of --test.
_SHOWN_COLUMNS = {
    "tree": ("rank", "rule", "kind", "support", "q_value", "breaks", "variants"),
    "paper": ("rank", "rule", "type", "delta_u", "holds", "breaks"),
}
_ONE_PER_FAMILY_HELP = "Keep the largest genome of each taxonomic family."
_TOP_HELP = "How many results to store in Neo4j. [default: 1000]"
_THIN_HELP = (
    "Drop genomes that differ from a larger one in under this share of the families. The paper "
    "used 0.05."
)


@with_option_flags
def triplets(
    ctx: typer.Context,
    *,
    settings: Annotated[Settings, Expanded()],
    one_per_family: Annotated[bool, Help(_ONE_PER_FAMILY_HELP)] = False,
    thin: Annotated[float, Help(_THIN_HELP, "SHARE")] = 0.0,
    cohort: ProfileCohort,
    top: Annotated[int | None, typer.Option(min=0, help=_TOP_HELP)] = None,
    out: options.Out = None,
    ranking: options.Ranking = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Find rules such as "c is present iff a or b is", among all triplets of families.

    Example: phylomotif triplets --family kdsA --out triplets.tsv
    """
    from phylomotif.analysis.triplets.table import COUNTS_NOTE
    from phylomotif.api.triplets.run import triplets
    from phylomotif.association.options import FDR_LEVEL

    study = options.open_study(ctx, scheduler=scheduler)
    thinning = {"one_per_family": one_per_family, "thin": thin}
    files = {"out": out, "ranking": ranking}
    result = triplets.typed(study, settings, cohort=cohort, top=top, **thinning, **files)
    if result.best.empty:
        # If no triplet was even scored, --min-cell may have excluded them all.
        flag = "--min-delta-u" if result.facts.scored or settings.min_delta_u else "--min-cell"
        terminal.print_line(f"No triplet passes. A lower {flag} may admit more.")
        return
    title = f"{result.run.found:,} triplets pass"
    if result.facts.significant is not None:
        title += f", {result.facts.significant:,} of them at q <= {FDR_LEVEL}"
    table = result.best.head(_SHOWN_ROWS).filter(_SHOWN_COLUMNS[settings.test])
    terminal.print_table(table, f"{title}. The best:")
    terminal.print_line(COUNTS_NOTE)
    if result.facts.significant == 0:
        reason = "descent and the size of the search can explain them"
        terminal.print_line(f"None is significant: {reason}.")
    options.show_link(study, result.run.id)
