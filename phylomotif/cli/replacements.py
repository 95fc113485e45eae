"""`phylomotif replacements`."""

from typing import Annotated

import typer

from phylomotif.cli import options, terminal
from phylomotif.cli.expansion import with_option_flags
from phylomotif.options import ProfileCohort

_SHOWN = 25


@with_option_flags
def replacements(
    ctx: typer.Context,
    *,
    family: Annotated[
        list[str] | None,
        typer.Option(metavar="ID", help="Only what replaces this family or gene. Repeatable."),
    ] = None,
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
    from phylomotif.api.replacements.storage import by_group

    study = options.opened(ctx, scheduler=scheduler)
    table = replacements(study, families=family or (), cohort=cohort, seed=seed, top=top, out=out)
    if significant := table.attrs["significant"]:
        title = f"{significant:,} pairs have q <= 0.05. The best groups:"
        terminal.show(by_group(table.head(significant)), title, rows=_SHOWN)
        terminal.say(
            "A gap is a genome that has the partner and neither side: a third gene may serve there."
        )
    else:
        terminal.show(
            by_group(table.head(5)), "No pair has q <= 0.05. The nearest, NOT significant:"
        )
    options.show_link(study, table.attrs["run"])
