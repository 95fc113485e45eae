"""`phylomotif report`."""

from pathlib import Path
from typing import Annotated

import typer

from phylomotif.cli import options
from phylomotif.cli.terminal import print_line


def report(
    ctx: typer.Context,
    out: Annotated[Path, typer.Option(metavar="FILE", help="The HTML file to write.")],
    run: Annotated[
        list[str] | None,
        typer.Option(metavar="ID", help="A run; repeatable. [default: the latest of each kind]"),
    ] = None,
    draw: Annotated[
        int | None,
        typer.Option(
            min=0,
            help="How many systems get figures. [default: 10, or 3 for several traits]",
        ),
    ] = None,
    figures: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Also save each figure as SVG and PNG.")
    ] = None,
) -> None:
    """Write one self-contained HTML file to send to a colleague.

    Example: phylomotif report --out report.html
    """
    from phylomotif.api.report import report

    report(options.open_study(ctx), out, run=run or (), draw=draw, figure_folder=figures)
    print_line(f"Wrote {out}.")
