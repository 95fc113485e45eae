"""`phylomotif extend`."""

from typing import Annotated

import typer

from phylomotif.analysis.modules.options import TOP, WORK_LIMIT
from phylomotif.cli import options, terminal
from phylomotif.cli.modules import Families, ModuleRank, SystemRank


def extend(
    ctx: typer.Context,
    organism: Annotated[str, typer.Option(metavar="ID", help="Whose network to search.")],
    run: options.RunId = None,
    module: ModuleRank = None,
    system: SystemRank = None,
    family: Families = None,
    network: options.NetworkName = None,
    min_score: options.MinScore = None,
    gamma: Annotated[
        float, typer.Option(help="The share of the others that each member is linked to.")
    ] = 0.5,
    mu: Annotated[float, typer.Option(help="The share of members from the query.")] = 0.5,
    work_limit: Annotated[int, typer.Option(help="Stop after this many steps.")] = WORK_LIMIT,
    top: options.Top = TOP,
    out: options.Out = None,
) -> None:
    """Find the loosely linked partners of a module or system in one organism (DENSE).

    The default query is the first system of the latest modules run.

    Example: phylomotif extend --system 1 --organism GCF_000005845.2 --gamma 0.5 --mu 0.5
    """
    from phylomotif.api.extend.run import extend

    study = options.opened(ctx)
    table = extend(
        study,
        organism,
        run=run,
        module=module,
        system=system,
        families=family or (),
        network=network,
        min_score=min_score,
        gamma=gamma,
        mu=mu,
        work_limit=work_limit,
        top=top,
        out=out,
    )
    if table.empty:
        terminal.say("No extensions.")
        return
    columns = ["rank", "genes", "added_genes", "size", "density", "enrichment"]
    terminal.show(table[columns], "Extensions", rows=15)
    options.show_link(study, table.attrs["run"])
