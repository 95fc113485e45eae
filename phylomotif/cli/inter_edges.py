"""`phylomotif load inter-edges`."""

from typing import Annotated

import typer

from phylomotif.analysis.modules.options import MOST_INTER_EDGES
from phylomotif.cli import options, terminal
from phylomotif.cli.modules import Families, ModuleRank, SystemRank


def inter_edges(
    ctx: typer.Context,
    run: options.RunId = None,
    module: ModuleRank = None,
    system: SystemRank = None,
    family: Families = None,
    organisms: options.Organisms = None,
    network: options.NetworkName = None,
    min_score: options.MinScore = None,
    limit: Annotated[
        int, typer.Option(min=0, help="Refuse to write more edges than this.")
    ] = MOST_INTER_EDGES,
    count: Annotated[bool, typer.Option("--count", help="Count them and write nothing.")] = False,
    replace: Annotated[
        bool, typer.Option("--replace", help="Remove stored edges that no longer apply.")
    ] = False,
) -> None:
    """Write the edges between organisms, for a module, some families or a whole small study.

    They are for your own queries and pictures: `modules` does not need them.

    Example: phylomotif load inter-edges --module 1
    """
    from phylomotif.api.load.inter_edges import load_inter_edges

    table = load_inter_edges(
        options.opened(ctx),
        run=run,
        module=module,
        system=system,
        families=family or (),
        organisms=options.organism_list(organisms),
        network=network,
        min_score=min_score,
        limit=limit,
        count_only=count,
        replace=replace,
    )
    terminal.show(table)
    terminal.say(f"Inter-organismal edges: {table.attrs['summary']}.")
