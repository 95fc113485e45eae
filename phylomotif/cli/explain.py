"""`phylomotif explain`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from phylomotif.analysis.modules.options import REPLICATES, Options
from phylomotif.cli import modules as shared
from phylomotif.cli import options, terminal
from phylomotif.errors import some, with_flags
from phylomotif.outputs.text import with_bounds

if TYPE_CHECKING:
    import pandas as pd


def explain(
    ctx: typer.Context,
    trait: options.Traits = None,
    all_traits: options.AllTraits = False,
    covariate: options.Covariates = None,
    direction: shared.DirectionName = "both",
    p_value: Annotated[float, typer.Option(metavar="P", help="The level for adjusted p.")] = 0.05,
    min_support: shared.MinSupport = None,
    replicates: shared.Replicates = REPLICATES,
    network: options.NetworkName = None,
    min_score: options.MinScore = None,
    organisms: options.Organisms = None,
    tree: options.TreeName = None,
    seed: options.Seed = 0,
    top: options.TopOrAll = None,
    out: options.Out = None,
    misfits: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write the organisms that the routes get wrong as TSV."),
    ] = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Find the few independent routes to a trait, such as "tet(A), or tet(B), or tet(D)".

    Example: phylomotif explain --trait tetracycline --out routes.tsv
    """
    from phylomotif.api.explain.run import explain

    chosen = Options(
        direction=direction,
        p_value=p_value,
        min_support=min_support,
        replicates=replicates,
        seed=seed,
    )
    study = options.opened(ctx, scheduler=scheduler)
    table = explain(
        study,
        trait,
        chosen,
        all_traits=all_traits,
        covariates=covariate or (),
        organisms=options.organism_list(organisms),
        network=network,
        min_score=min_score,
        tree=tree,
        top=top,
        out=out,
        misfits=misfits,
    )
    show_routes(table)
    if len(table):
        options.show_link(study, table.attrs["run"])


def show_routes(table: "pd.DataFrame") -> None:
    """Print each trait's answer, its routes, and what qualifies them."""
    import pandas as pd

    summaries, misfits = table.attrs["summary"], table.attrs["misfits"]
    table = with_bounds(pd.DataFrame(table), table.attrs["replicates"])
    for title, summary in summaries.items():
        terminal.say(with_flags(summary), style="bold")
        if (own := table[shared.titles(table) == title]).empty:
            terminal.say()
            continue
        counts = ["positives", "negatives", "new_positives"]
        columns = ["route", "genes", *counts, "effect", *shared.P_VALUES, "description"]
        terminal.show(shared.described(own.filter(columns)))
        for row in own.to_dict("records"):
            if row["linked"]:
                terminal.say(f"Route {row['route']} counts only where its genes are linked.")
            for column, said in (
                ("equivalent_genes", "cannot be told from"),
                ("passenger_genes", "travels with these, which add nothing to it:"),
            ):
                if row[column]:
                    terminal.say(f"Route {row['route']} {said} {some(row[column].split(', '), 8)}.")
        for kind, said in (
            ("unexplained", "Unexplained"),
            ("exception", "With a route and no trait"),
        ):
            if ids := [
                m["organism"] for m in misfits if (m["trait"], m["misfit"]) == (title, kind)
            ]:
                terminal.say(f"{said}: {some(ids)}{' (--misfits lists all)' * (len(ids) > 5)}.")
        terminal.say()
