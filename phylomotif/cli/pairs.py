"""The command `phylomotif pairs`."""

from pathlib import Path
from typing import Annotated

import typer

from phylomotif.analysis.pairs.options import DEFAULT_TOP, PairKeywords
from phylomotif.cli import options, terminal
from phylomotif.cli.expansion import with_option_flags
from phylomotif.errors import quoted
from phylomotif.options import ProfileCohort

_SHOWN_ROWS = 20
_SHOWN_COLUMNS = ("rank", "a", "gene_a", "b", "gene_b", "score", "sign", "q_value")
_GROUPS_HELP = "Write the large groups that travel together as TSV."


@with_option_flags
def pairs(
    ctx: typer.Context,
    *,
    pair_options: PairKeywords,
    cohort: ProfileCohort,
    seed: options.Seed = 0,
    top: options.Top = DEFAULT_TOP,
    out: options.Out = None,
    groups: Annotated[Path | None, typer.Option(metavar="FILE", help=_GROUPS_HELP)] = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Score every pair of families by how their presence goes together.

    Example: phylomotif pairs --family narG --out narG-partners.tsv
    """
    from phylomotif.analysis.pairs.ranking import SIGN_NOTE
    from phylomotif.api.pairs.run import pairs
    from phylomotif.association.options import FDR_LEVEL

    study = options.open_study(ctx, scheduler=scheduler)
    files = {"out": out, "groups": groups}
    result = pairs.typed(study, options=pair_options, cohort=cohort, seed=seed, top=top, **files)
    table = result.best.head(_SHOWN_ROWS).filter(_SHOWN_COLUMNS)
    # The gene names are left out if they only repeat the families' ids.
    if all(table[f"gene_{end}"].equals(table[end]) for end in "ab"):
        table = table.drop(columns=["gene_a", "gene_b"])
    title = f"The best of {result.run.found:,} pairs by the method {pair_options.method}"
    terminal.print_table(table, title)
    n_significant = result.facts.significant
    if n_significant == 0:
        terminal.print_line(f"No pair has q <= {FDR_LEVEL}: those above are not significant.")
    elif n_significant is not None:
        terminal.print_line(f"Pairs with q <= {FDR_LEVEL}: {n_significant:,}. {SIGN_NOTE}")
    if len(result.groups):
        table = result.groups.drop(columns="families")
        table["genes"] = [quoted(genes.split(", "), 8) for genes in table["genes"]]
        title = "\nGroups that travel together, whose own pairs are damped (--groups writes them)"
        terminal.print_table(table, title, rows=10)
    options.show_link(study, result.run.id)
