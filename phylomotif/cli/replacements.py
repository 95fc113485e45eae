"""The command `phylomotif replacements`."""

from typing import Annotated

import typer

from phylomotif.cli import options, terminal
from phylomotif.cli.expansion import with_option_flags
from phylomotif.options import ProfileCohort

#: A group is the pairs that make one finding, and takes one row of the printed table.
_SHOWN_GROUPS = 25
#: If no pair is significant, the groups of this many best pairs are shown.
_SHOWN_NEAR_MISSES = 5
_FAMILY_HELP = "Only what replaces this family or gene. Repeatable."


@with_option_flags
def replacements(
    ctx: typer.Context,
    *,
    family: Annotated[list[str] | None, typer.Option(metavar="ID", help=_FAMILY_HELP)] = None,
    cohort: ProfileCohort,
    seed: options.Seed = 0,
    top: options.TopOrAll = None,
    out: options.Out = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Find families, and whole pathways, that stand in for each other.

    Example: phylomotif replacements --out replacements.tsv
    """
    from phylomotif.api.replacements.run import replacements
    from phylomotif.api.replacements.wording import GAP_NOTE, summarise_groups
    from phylomotif.association.options import FDR_LEVEL

    study = options.open_study(ctx, scheduler=scheduler)
    families = family or ()
    result = replacements.typed(
        study, families=families, cohort=cohort, seed=seed, top=top, out=out
    )
    facts = result.facts
    groups = summarise_groups(result.best.head(facts.significant or _SHOWN_NEAR_MISSES))
    if facts.significant:
        title = f"{facts.significant:,} pairs have q <= {FDR_LEVEL}. The best groups:"
        terminal.print_table(groups, title, rows=_SHOWN_GROUPS)
        terminal.print_line(GAP_NOTE)
    else:
        terminal.print_table(groups, f"No pair has q <= {FDR_LEVEL}. The nearest, NOT significant:")
    options.show_link(study, result.run.id)
