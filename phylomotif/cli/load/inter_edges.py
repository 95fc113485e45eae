"""The command `phylomotif load inter-edges`, which stores the edges between organisms."""

from typing import Annotated

import typer

from phylomotif.api.load.options import DEFAULT_MAX_INTER_EDGES
from phylomotif.cli import options, terminal
from phylomotif.cli.expansion import with_option_flags
from phylomotif.cli.options import Families, ModuleRank, SystemRank
from phylomotif.options import Cohort, Expanded, Help


@with_option_flags
def inter_edges(
    ctx: typer.Context,
    *,
    run: options.RunId = None,
    module: ModuleRank = None,
    system: SystemRank = None,
    families: Families = None,
    cohort: Annotated[Cohort, Expanded(without=("tree", "covariates"))],
    limit: Annotated[
        int, typer.Option(min=0, help="Refuse to write more edges than this.")
    ] = DEFAULT_MAX_INTER_EDGES,
    count: Annotated[bool, Help("Count the edges and write nothing.")] = False,
    replace: Annotated[bool, Help("Remove stored edges that no longer apply.")] = False,
) -> None:
    """Write the edges between organisms, for a module, some families or a whole small study.

    They are for your own queries and pictures: `modules` does not need them.

    Example: phylomotif load inter-edges --module 1
    """
    from phylomotif.api.load.inter_edges import load_inter_edges

    table = load_inter_edges(
        options.open_study(ctx),
        run=run,
        module=module,
        system=system,
        families=families or (),
        cohort=cohort,
        limit=limit,
        count_only=count,
        replace=replace,
    )
    terminal.print_table(table)
    terminal.print_line(f"Inter-organismal edges: {table.attrs['summary']}.")
