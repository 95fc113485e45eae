"""`phylomotif sweep`."""

from pathlib import Path
from typing import Annotated

import typer

from phylomotif.analysis.modules.options import BUDGET, REPLICATES, Options
from phylomotif.cli import modules, options, terminal


def sweep(
    ctx: typer.Context,
    trait: modules.Trait,
    known: Annotated[
        Path, typer.Option(metavar="LIST", help="Families known to serve the trait, one a line.")
    ],
    share: Annotated[float, typer.Option(help="The share of them that modules must hold.")] = 0.75,
    network: options.NetworkName = None,
    support: modules.SupportName = "whole",
    test: modules.TestName = "tree",
    direction: modules.DirectionName = "both",
    p_value: modules.PValue = None,
    alpha: modules.Alpha = None,
    beta: modules.Beta = None,
    min_support: modules.MinSupport = None,
    replicates: modules.Replicates = REPLICATES,
    budget: modules.Budget = BUDGET,
    organisms: options.Organisms = None,
    tree: options.TreeName = None,
    seed: options.Seed = 0,
    out: options.Out = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Choose --min-score: the highest from 999 to 500 whose modules hold most known families.

    Example: phylomotif sweep --trait motile --network string --known flagellum.txt
    """
    from phylomotif.api.sweep.run import sweep
    from phylomotif.loaders.reading.text import lines

    chosen = Options(
        test=test,
        support=support,
        direction=direction,
        p_value=p_value,
        alpha=alpha,
        beta=beta,
        min_support=min_support,
        replicates=replicates,
        seed=seed,
        budget=budget,
    )
    table = sweep(
        options.opened(ctx, scheduler=scheduler),
        trait,
        [text.strip() for _, text in lines(known) if text.strip() and not text.startswith("#")],
        chosen,
        share=share,
        organisms=options.organism_list(organisms),
        network=network,
        tree=tree,
        out=out,
    )
    marks = ["chosen", "largest_change"]
    notes = [", ".join(m.replace("_", " ") for m in marks if row[m]) for _, row in table.iterrows()]
    terminal.show(table.drop(columns=marks).assign(note=notes), "Edge thresholds")
    if table["chosen"].any():
        terminal.say(f"Use --min-score {table['min_score'][table['chosen']].item()}.")
    else:
        best = table["known_share"].max()
        terminal.say(
            f"No threshold reaches {share:.0%} of the known families; the best has {best:.0%}."
        )
