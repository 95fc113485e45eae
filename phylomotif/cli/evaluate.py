"""The command `phylomotif evaluate`, which applies the papers' checks to a run."""

from pathlib import Path
from typing import Annotated

import typer

from phylomotif.cli import options, terminal


def evaluate(
    ctx: typer.Context,
    run: Annotated[
        list[str] | None,
        typer.Option(
            metavar="ID",
            help="Which run. Repeat it to overlay runs of pairs. [default: the latest of modules, "
            "pairs or triplets]",
        ),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Folder for tables and plots. [default: evaluate-RUN]"),
    ] = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Check a run of modules, pairs or triplets as the paper of its method did.

    Example: phylomotif evaluate --run triplets-1 --out checks
    """
    from phylomotif.api import evaluate as api

    tables = api.evaluate(options.open_study(ctx, scheduler=scheduler), run, out=out)
    for name, table in tables.items():
        # A long table gets only a short preview, since it is better read in its file.
        terminal.print_table(table, name, rows=60 if len(table) <= 100 else 15)
