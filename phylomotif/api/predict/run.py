"""`predict` on a study: fitting each trait to the labelled organisms, and storing predictions."""

import pandas as pd

from phylomotif.analysis.predict.find import Predictions, estimate_cost, predict_dataset
from phylomotif.analysis.predict.summary import summarise_accuracy
from phylomotif.api.common.analyse_plan import AnalysePlan
from phylomotif.api.common.public_frames import returns_frame
from phylomotif.api.common.trait_runs import TraitRun
from phylomotif.api.predict.routes import read_stored_routes, route_source
from phylomotif.api.predict.storage import store_predictions
from phylomotif.arguments import Names, OutputFile
from phylomotif.compute import budget
from phylomotif.cypher import runs
from phylomotif.data.dataset import LINEAGE_COLUMNS
from phylomotif.errors import OptionError, PhylomotifError, quoted
from phylomotif.files import check_writable
from phylomotif.notices import prefixing_notices, skipping_on_error
from phylomotif.options import PredictCohort, check_seed, expand_options
from phylomotif.outputs.tables import write_tsv
from phylomotif.records import to_record
from phylomotif.study.datasets import read_datasets
from phylomotif.study.opening import Study, uses_server
from phylomotif.study.running import analysis_runner
from phylomotif.study.selection import Selection
from phylomotif.study.storing import check_top
from phylomotif.study.traits import select_traits


def _predictions_frame(trait_runs: list[TraitRun[Predictions]]) -> pd.DataFrame:
    """Make the frame that `predict` documents from the typed results."""
    frame = pd.concat([run.result.table for run in trait_runs], ignore_index=True)
    frame.attrs = {
        "run": trait_runs[-1].run.id,
        "runs": {run.trait: run.run.id for run in trait_runs},
        "accuracy": {run.trait: to_record(run.result.facts) for run in trait_runs},
        "summary": {r.trait: summarise_accuracy(r.trait, r.result.facts) for r in trait_runs},
    }
    return frame


@returns_frame(_predictions_frame)
@expand_options
@uses_server
def predict(
    study: Study,
    trait: Names | None = None,
    *,
    all_traits: bool = False,
    hold_out: str | None = None,
    cohort: PredictCohort,
    explain_runs: Names = (),
    seed: int = 0,
    top: int | None = None,
    out: OutputFile = None,
) -> list[TraitRun[Predictions]]:
    """Predict traits in every organism that has a profile, and store a run for each trait.

    `hold_out` names a rank, such as "order", whose groups are held out whole to measure accuracy.
    By default, groups of close relatives are held out. `top` limits the predictions that are
    stored, and `out` is a file for all of them. Among several traits, one that cannot be predicted
    is skipped with a notice.

    A label is not called suspect if the routes to its trait account for it. `explain_runs` names
    the runs of `explain` whose routes to use. For a trait that none of them covers, routes are
    sought anew with the defaults of `explain`, even if the study holds another run of that trait.

    Returns
    -------
    A row for each trait and organism. `attrs` holds the id of the last `run`, and by trait the ids
    of the `runs`, the `accuracy`, and its `summary` in words.
    """
    check_top(top)
    check_writable(out)
    check_seed(seed)
    hold_out = hold_out and hold_out.lower()
    if hold_out is not None and hold_out not in LINEAGE_COLUMNS:
        message = "{hold_out} is {rank!r}. Choose from {ranks}."
        raise OptionError(message, rank=hold_out, ranks=quoted(LINEAGE_COLUMNS, 20))
    base = Selection(**vars(cohort), unlabelled=True, needs_tree=True, needs_variants=True)
    selections = select_traits(study.db, base, trait, all_traits=all_traits, by_class=False)
    datasets = read_datasets(study, selections)
    stored_routes = read_stored_routes(study, explain_runs)
    # The traits are predicted one after another, so their times add up and their memory does not.
    seconds, size = estimate_cost(datasets[0])
    seconds *= len(datasets)
    budget.check_memory("Predicting", seconds=seconds, size=size, remedy="Use --organisms.")
    results, parameters = [], {"hold_out": hold_out, "seed": seed}
    with analysis_runner(study, "predict", parameters, *datasets) as runner:
        for dataset in datasets:
            prefixing = prefixing_notices(dataset.selection.trait_title, len(datasets))
            with prefixing, skipping_on_error(is_one_of_several=len(datasets) > 1):
                routes = route_source(study, dataset.selection, stored_routes, seed)
                results.append((dataset, predict_dataset(dataset, hold_out, seed, runner, routes)))
        if not results:
            raise PhylomotifError("None of the traits can be predicted; the notices above say why.")
        if out is not None:
            write_tsv(out, pd.concat([result.table for _, result in results]))
        return [store_predictions(study, data, r, hold_out, seed, top) for data, r in results]


def run_for_analyse(study: Study, plan: AnalysePlan) -> list[str]:
    """Predict the traits with the routes that `analyse` just found, and return the runs' ids."""
    earlier = [run for run in runs.all_runs(study.db) if run.id in plan.earlier_runs]
    explain_runs = [run.id for run in earlier if run.kind == "explain"]
    keywords = {"cohort": plan.cohort, "seed": plan.seed, "top": plan.top}
    out = plan.table("predictions")
    done = predict.typed(study, plan.traits, explain_runs=explain_runs, out=out, **keywords)
    return [run.run.id for run in done]
