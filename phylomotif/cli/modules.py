"""`phylomotif modules`."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from phylomotif.analysis.modules.options import (
    BUDGET,
    REPLICATES,
    Direction,
    Options,
    Support,
    Test,
)
from phylomotif.cli import options, terminal
from phylomotif.outputs.text import one_row_each, with_bounds

if TYPE_CHECKING:
    import pandas as pd

P_VALUES = ["p_adjusted", "p_across_traits"]

Trait = Annotated[str, typer.Option("--trait", metavar="NAME", help="The trait to explain.")]
TestName = Annotated[
    Test,
    typer.Option("--test", help="Correct for descent and the search, or use the paper's p alone."),
]
SupportName = Annotated[
    Support,
    typer.Option(
        "--support", help="A carrier has every edge, or only one member linked to all others."
    ),
]
PValue = Annotated[
    float | None,
    typer.Option(
        metavar="P",
        help="Significance level. [default: 0.05 adjusted; for --test paper 1e-5, or 0.005 "
        "below 100 organisms]",
    ),
]
Alpha = Annotated[int | None, typer.Option(help="Paper test: the fewest positive carriers.")]
Beta = Annotated[int | None, typer.Option(help="Paper test: the most negative carriers.")]
MinSupport = Annotated[
    int | None,
    typer.Option(
        help="Tree test: the fewest carriers. [default: 3 for a family; for a module, "
        "more in a larger cohort]"
    ),
]
DirectionName = Annotated[
    Direction,
    typer.Option("--direction", help="Tree test: whether presence or absence goes with the trait."),
]
Replicates = Annotated[int, typer.Option(help="Tree test: how many null replicates.")]
Budget = Annotated[
    int, typer.Option(help="Steps allowed in one family's neighbourhood before it is narrowed.")
]
ModuleRank = Annotated[
    int | None, typer.Option("--module", metavar="RANK", help="Take this module of the run.")
]
SystemRank = Annotated[
    int | None, typer.Option("--system", metavar="RANK", help="Take this system of the run.")
]
Families = Annotated[
    list[str] | None,
    typer.Option("--family", metavar="ID", help="Take this family or gene name; repeat for more."),
]


def modules(
    ctx: typer.Context,
    trait: options.Traits = None,
    all_traits: options.AllTraits = False,
    covariate: options.Covariates = None,
    network: options.NetworkName = None,
    min_score: options.MinScore = None,
    support: SupportName = "whole",
    test: TestName = "tree",
    direction: DirectionName = "both",
    p_value: PValue = None,
    alpha: Alpha = None,
    beta: Beta = None,
    min_support: MinSupport = None,
    replicates: Replicates = REPLICATES,
    budget: Budget = BUDGET,
    organisms: options.Organisms = None,
    tree: options.TreeName = None,
    seed: options.Seed = 0,
    top: Annotated[
        int | None,
        typer.Option(min=0, help="How many modules to store in Neo4j. [default: up to 500]"),
    ] = None,
    out: options.Out = None,
    ranking: options.Ranking = None,
    by_trait: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write the table of systems by traits as TSV."),
    ] = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Find the sets of linked gene families that go with a trait.

    Example: phylomotif modules --trait motile --out motility.tsv
    """
    from phylomotif.api.modules.run import modules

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
    study = options.opened(ctx, scheduler=scheduler)
    table = modules(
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
        ranking=ranking,
        by_trait=by_trait,
    )
    _show_traits(table) if "runs" in table.attrs else show_modules(table)
    if len(table):
        options.show_link(study, table.attrs["run"])


def titles(table: "pd.DataFrame") -> "pd.Series[str]":
    """Each row's trait, with its class if it has one."""
    return (
        table["trait"] + ("=" + table["class"]).fillna("") if "class" in table else table["trait"]
    )


def described(table: "pd.DataFrame") -> "pd.DataFrame":
    """A table without its column of descriptions, if that is blank."""
    return table if any(table["description"]) else table.drop(columns="description")


def _show_traits(table: "pd.DataFrame") -> None:
    """Print each trait's best systems, and those that traits share."""
    import pandas as pd

    runs = table.attrs["runs"]
    systems = with_bounds(pd.DataFrame(table.attrs["systems"]), table.attrs["replicates"])
    if len(systems):
        systems["trait"] = titles(systems)
        systems["of"] = systems.groupby("trait")["rank"].transform("size")
        columns = ["trait", "rank", "of", "name", "direction", "effect", *P_VALUES, "description"]
        terminal.show(
            described(systems[systems["rank"] <= 3].filter(columns)), "Best systems of each trait"
        )
        shared = pd.DataFrame(**table.attrs["by_trait"])
        sides, signs = shared.iloc[:, :3], shared.iloc[:, 3:]
        traits = [
            [f"{t}{' (when absent)' * (s < 0)}" for t, s in row.dropna().items()]
            for _, row in signs.iterrows()
        ]
        shown = pd.DataFrame({"system": sides["system"], "traits": traits})[sides["traits"] > 1]
        if len(shown):
            terminal.show(shown, "Systems of several traits (--by-trait writes all)", rows=15)
    if empty := [name for name in runs if not len(systems) or name not in set(systems["trait"])]:
        terminal.say(f"No modules: {', '.join(empty)}.")
    terminal.say("Each trait has a run of its own, which `phylomotif runs` lists.")


def show_modules(table: "pd.DataFrame") -> None:
    """Print the systems and then the best modules, and the candidates that came nearest."""
    import pandas as pd

    counts = ["direction", "positives", "negatives"]
    systems, near_misses = table.attrs["systems"], table.attrs["near_misses"]
    bounded = partial(with_bounds, replicates=table.attrs["replicates"])
    table = pd.DataFrame(table)  # Without its attrs, which pandas copies at every step.
    if systems:
        columns = ["rank", "name", "size", *counts, "effect", "p_adjusted", "description"]
        title = f"Systems of {titles(table)[0]}" if "class" in table else "Systems"
        terminal.show(described(bounded(pd.DataFrame(systems)[columns])), title, rows=10)
    if table.empty:
        terminal.say("No modules.")
    elif systems:
        table = bounded(one_row_each(table))
        verdict = table["beats_best_member"].map({True: "yes", False: "no"})
        shown = table[["rank", "genes", *counts, "gains", "p_adjusted", "system"]]
        beats = {"beats members": verdict.where(table["size"] > 1)}
        terminal.show(shown.assign(**beats), "Modules", rows=15)
    else:
        terminal.show(table[["rank", "genes", *counts[1:], "p_value"]], "Modules", rows=15)
        terminal.say("These p-values ignore descent and the search; --test tree corrects for both.")
    if len(table) and (table["size"] > 1).any():
        terminal.say("An organism that has a module's genes, but not their links, is no carrier.")
    if any(row["direction"] == "absent" for row in systems):
        terminal.say("Positives and negatives count carriers, even where the direction is absent.")
    if near_misses:
        columns = ["name", *counts, "p_adjusted", "q_value", "description"]
        nearest = described(pd.DataFrame(near_misses)[columns])
        title = "Near misses: not significant (--ranking writes every candidate)"
        terminal.show(nearest.head(3) if len(table) else nearest, title)
