"""`predict` on a study: fitting each trait to the labelled organisms, and storing predictions."""

from pathlib import Path

import pandas as pd

from phylomotif.analysis.predict.find import Predictions, estimate_cost, predict_dataset
from phylomotif.analysis.predict.summary import summarise_accuracy
from phylomotif.api.common.analyse_plan import AnalysePlan
from phylomotif.api.common.trait_runs import TraitRun
from phylomotif.api.predict.routes import read_stored_routes, route_source
from phylomotif.api.predict.storage import store_predictions
from phylomotif.arguments import Names
from phylomotif.compute import budget
from phylomotif.cypher import runs
from phylomotif.data.dataset import LINEAGE_COLUMNS
from phylomotif.errors import OptionError, PhylomotifError, check_range, quoted
from phylomotif.files import check_writable
from phylomotif.notices import prefixing_notices, skipping_on_error
from phylomotif.options import MAX_INTEGER, Cohort, ProfileCohort, expand_options
from phylomotif.outputs.tables import write_tsv
from phylomotif.records import to_record
from phylomotif.study.datasets import read_datasets
from phylomotif.study.opening import Study, uses_server
from phylomotif.study.running import analysis_runner
from phylomotif.study.selection import Selection
from phylomotif.study.storing import check_top
from phylomotif.study.traits import select_traits


@expand_options
def predict(
    study: Study,
    trait: Names | None = None,
    *,
    all_traits: bool = False,
    hold_out: str | None = None,
    cohort: ProfileCohort,
    explain_runs: Names = (),
    seed: int = 0,
    top: int | None = None,
    out: Path | str | None = None,
) -> pd.DataFrame:
    """Predict traits in every organism that has a profile, and store a run for each trait.

    `hold_out` names a rank, such as "order", whose groups are held out whole to measure accuracy.
    By default, clades of the tree are held out. `top` limits the predictions that are stored.

    A label is not called suspect if the routes to its trait account for it. `explain_runs` names
    the runs of `explain` whose routes to use. For any other trait, routes are sought with the
    defaults of `explain`, whichever runs the study holds.

    Returns
    -------
    A row for each trait and organism. `attrs` holds the id of the last `run`, and by trait the ids
    of the `runs`, the `accuracy`, and its `summary` in words.
    """
    done = run_predict(study, trait, all_traits, cohort, hold_out, seed, top, out, explain_runs)
    frame = pd.concat([run.result.table for run in done], ignore_index=True)
    frame.attrs = {
        "run": done[-1].run.id,
        "runs": {run.trait: run.run.id for run in done},
        "accuracy": {run.trait: to_record(run.result.facts) for run in done},
        "summary": {run.trait: summarise_accuracy(run.trait, run.result.facts) for run in done},
    }
    return frame


@uses_server
def run_predict(
    study: Study,
    traits: Names | None,
    all_traits: bool,
    cohort: Cohort,
    hold_out: str | None,
    seed: int,
    top: int | None,
    out: Path | str | None,
    explain_runs: Names = (),
) -> list[TraitRun[Predictions]]:
    """Do the work of `predict`, and return the typed result for each trait."""
    check_top(top)
    check_writable(out)
    check_range("seed", seed, 0, MAX_INTEGER)
    hold_out = hold_out and hold_out.lower()
    if hold_out is not None and hold_out not in LINEAGE_COLUMNS:
        raise OptionError(
            "{hold_out} is {rank!r}. Choose from {ranks}.",
            rank=hold_out,
            ranks=quoted(LINEAGE_COLUMNS, 20),
        )
    base = Selection(**vars(cohort), unlabelled=True, needs_tree=True)
    selections = select_traits(study.db, base, traits, all_traits=all_traits, by_class=False)
    datasets, stored_routes = (
        read_datasets(study, selections),
        read_stored_routes(study, explain_runs),
    )
    seconds, size = estimate_cost(datasets[0])
    budget.check_memory(
        "Predicting", seconds=seconds * len(datasets), size=size, remedy="Use --organisms."
    )
    results, has_several = [], len(datasets) > 1
    with analysis_runner(
        study, "predict", {"hold_out": hold_out, "seed": seed}, *datasets
    ) as runner:
        for dataset in datasets:
            with (
                prefixing_notices(dataset.selection.trait_title, len(datasets)),
                skipping_on_error(is_one_of_several=has_several),
            ):
                routes = route_source(study, dataset.selection, stored_routes, seed)
                results.append((dataset, predict_dataset(dataset, hold_out, seed, runner, routes)))
        if not results:
            raise PhylomotifError("None of the traits can be predicted; the notices above say why.")
        if out is not None:
            write_tsv(out, pd.concat([result.table for _, result in results]))
        return [
            TraitRun(
                dataset, result, store_predictions(study, dataset, result, hold_out, seed, top)
            )
            for dataset, result in results
        ]


def run_for_analyse(study: Study, plan: AnalysePlan) -> list[str]:
    """Predict the traits as a step of `analyse`, with the routes that it has just found."""
    explain_runs = [
        r.id for r in runs.all_runs(study.db) if r.id in plan.earlier_runs and r.kind == "explain"
    ]
    out = plan.table("predictions")
    done = run_predict(
        study, plan.traits, False, plan.cohort, None, plan.seed, plan.top, out, explain_runs
    )
    return [run.run.id for run in done]
