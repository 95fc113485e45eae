"""The command `phylomotif predict`."""

from typing import Annotated

import typer

from phylomotif.cli import options, terminal
from phylomotif.cli.expansion import with_option_flags
from phylomotif.options import PredictCohort

_HOLD_OUT_HELP = (
    "Measure accuracy by holding out each order, genus, st or the like whole. "
    "[default: clades of the tree]"
)


@with_option_flags
def predict(
    ctx: typer.Context,
    *,
    trait: options.Traits = None,
    all_traits: options.AllTraits = False,
    hold_out: Annotated[str | None, typer.Option(metavar="RANK", help=_HOLD_OUT_HELP)] = None,
    cohort: PredictCohort,
    seed: options.Seed = 0,
    top: options.TopOrAll = None,
    out: options.Out = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Predict a trait in every organism that has a profile, and list labels that look wrong.

    Example: phylomotif predict --trait motile --out predictions.tsv
    """
    from phylomotif.analysis.predict.summary import summarise_accuracy
    from phylomotif.api.predict.run import predict

    study = options.open_study(ctx, scheduler=scheduler)
    keywords = {"hold_out": hold_out, "cohort": cohort, "seed": seed, "top": top, "out": out}
    for run in predict.typed(study, trait, all_traits=all_traits, **keywords):
        table = run.result.table.infer_objects()
        terminal.print_line(summarise_accuracy(run.trait, run.result.facts) + "\n", style="bold")
        # Only a labelled organism has a `fold` of the cross-validation.
        for heading, rows, extra_column in (
            ("Organisms with no label", table[table["fold"].isna()], "far"),
            ("Labels that look wrong", table[table["suspect"]], "observed"),
        ):
            if len(rows):
                columns = [
                    "organism",
                    "name",
                    "prediction",
                    "probability",
                    extra_column,
                    "evidence",
                ]
                shown = rows.filter(columns).dropna(axis=1, how="all")
                terminal.print_table(shown, heading, rows=15)
