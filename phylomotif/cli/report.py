"""The command `phylomotif report`, which writes the results as HTML."""

from pathlib import Path
from typing import Annotated

import typer

from phylomotif.cli import options, terminal
from phylomotif.cli.expansion import with_option_flags
from phylomotif.options import Help


@with_option_flags
def report(
    ctx: typer.Context,
    out: Annotated[Path, Help("The HTML file to write.", "FILE")],
    run: Annotated[
        list[str] | None, Help("A run; repeatable. [default: the latest of each kind]", "ID")
    ] = None,
    draw: Annotated[
        int | None,
        Help("How many systems get figures. [default: 10, or 3 for several traits]", min=0),
    ] = None,
    figures: Annotated[Path | None, Help("Also save each figure as SVG and PNG.", "DIR")] = None,
) -> None:
    """Write one self-contained HTML file to send to a colleague.

    Example: phylomotif report --out report.html
    """
    from phylomotif.api.report import report

    report(options.open_study(ctx), out, run=run or (), draw=draw, figure_folder=figures)
    terminal.print_line(f"Wrote {out}.")
