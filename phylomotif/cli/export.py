"""The command `phylomotif export`, which writes a run's results for other tools."""

from pathlib import Path
from typing import Annotated

import typer

from phylomotif.cli import options, terminal


def export(
    ctx: typer.Context,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder to write into.")],
    run: options.RunId = None,
    formats: Annotated[
        list[str] | None,
        typer.Option(
            "--format",
            help="tsv, loci, graphml or itol; repeatable. [default: all, but no loci for pairs "
            "and triplets]",
        ),
    ] = None,
    top: Annotated[int | None, typer.Option(min=1, help="Only this many best results.")] = None,
) -> None:
    """Write a run's tables, locus tags, GraphML and iTOL annotation.

    Example: phylomotif export --run modules-1 --out exported
    """
    from phylomotif.api.export import export

    for path in export(options.open_study(ctx), out, run=run, formats=formats or (), top=top):
        terminal.print_line(str(path))
