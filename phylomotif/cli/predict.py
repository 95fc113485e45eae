"""`phylomotif predict`."""

from typing import Annotated

import typer

from phylomotif.cli import options, terminal


def predict(
    ctx: typer.Context,
    trait: options.Traits = None,
    all_traits: options.AllTraits = False,
    hold_out: Annotated[
        str | None,
        typer.Option(
            metavar="RANK",
            help="Measure accuracy by holding out each order, genus, st or the like whole. "
            "[default: clades of the tree]",
        ),
    ] = None,
    organisms: options.Organisms = None,
    tree: options.TreeName = None,
    seed: options.Seed = 0,
    top: options.TopOrAll = None,
    out: options.Out = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Predict a trait in every organism that has a profile, and list labels that look wrong.

    Example: phylomotif predict --trait motile --out predictions.tsv
    """
    import pandas as pd

    from phylomotif.api.predict.run import predict

    found = predict(
        options.opened(ctx, scheduler=scheduler),
        trait,
        all_traits=all_traits,
        hold_out=hold_out,
        organisms=options.organism_list(organisms),
        tree=tree,
        seed=seed,
        top=top,
        out=out,
    )
    table = pd.DataFrame(found)
    for title, summary in found.attrs["summary"].items():
        own = table[table["trait"] == title].infer_objects()
        terminal.say(summary + "\n", style="bold")
        for heading, rows, column in (
            ("Organisms with no label", own[own["fold"].isna()], "far"),
            ("Labels that look wrong", own[own["suspect"]], "observed"),
        ):
            if len(rows):
                shown = rows.filter(
                    ["organism", "name", "prediction", "probability", column, "evidence"]
                )
                terminal.show(shown.dropna(axis=1, how="all"), heading, rows=15)
