"""The command `phylomotif load keep`, which accepts a load that was interrupted."""

import typer

from phylomotif.cli import options
from phylomotif.cli.terminal import print_line


def keep(ctx: typer.Context) -> None:
    """Accept what an interrupted load committed, so that analyses can start.

    Example: phylomotif load keep
    """
    from phylomotif.api.db import keep_unfinished_loads

    load_count = keep_unfinished_loads(options.open_study(ctx))
    print_line(
        "Kept the organisms that were committed." if load_count else "No load is unfinished."
    )
