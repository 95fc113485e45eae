"""`phylomotif pairs`."""

from pathlib import Path
from typing import Annotated

import typer

from phylomotif.cli import options, terminal
from phylomotif.errors import some

_SHOWN = 20


def pairs(
    ctx: typer.Context,
    method: Annotated[
        str,
        typer.Option(
            metavar="NAME",
            help="tree corrects for descent and gives q-values. The paper's are modified-runs, "
            "runs and weighted; the baselines are hypergeometric, jaccard, pearson and "
            "mutual-information.",
        ),
    ] = "tree",
    reference: Annotated[
        str | None, typer.Option(metavar="ORGANISM", help="Keep only this organism's families.")
    ] = None,
    family: Annotated[
        list[str] | None,
        typer.Option(metavar="ID", help="Score only this family or gene against all. Repeatable."),
    ] = None,
    sign: Annotated[
        int | None,
        typer.Option(help="Keep only pairs that go together (1), or that avoid each other (-1)."),
    ] = None,
    organisms: options.Organisms = None,
    tree: options.TreeName = None,
    seed: options.Seed = 0,
    top: options.Top = 10_000,
    out: options.Out = None,
    groups: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write the large groups that travel together as TSV."),
    ] = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Score every pair of families by how their presence goes together.

    Example: phylomotif pairs --family narG --out narG-partners.tsv
    """
    import pandas as pd

    from phylomotif.api.pairs import run as api

    study = options.opened(ctx, scheduler=scheduler)
    best = api.pairs(
        study,
        method=method,
        organisms=options.organism_list(organisms),
        tree=tree,
        reference=reference,
        families=family or (),
        sign=sign,
        seed=seed,
        top=top,
        out=out,
        groups=groups,
    )
    columns = ["rank", "a", "gene_a", "b", "gene_b", "score", "sign", "q_value"]
    table = best.head(_SHOWN).filter(columns)
    if all(table[f"gene_{end}"].equals(table[end]) for end in "ab"):
        table = table.drop(columns=["gene_a", "gene_b"])
    terminal.show(table, f"The best of {best.attrs['found']:,} pairs by the method {method}")
    if (significant := best.attrs.get("significant")) == 0:
        terminal.say(f"No pair has q <= {api.SIGNIFICANT}: those above are not significant.")
    elif significant:
        terminal.say(
            f"Pairs with q <= {api.SIGNIFICANT}: {significant:,}. Sign 1 means gained and lost "
            "together; -1, that one family replaces the other."
        )
    if len(blocks := pd.DataFrame(best.attrs["groups"])):
        blocks["genes"] = [some(genes.split(", "), 8) for genes in blocks["genes"]]
        title = "\nGroups that travel together, whose own pairs are damped (--groups writes them)"
        terminal.show(blocks.drop(columns="families"), title, rows=10)
    options.show_link(study, best.attrs["run"])
