"""`explain` on a study: reading the data for each trait, finding its routes, and storing them."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path

import pandas as pd

from phylomotif.analysis.explain.find import Explanation, explain_traits, summarise_routes
from phylomotif.api.common.trait_runs import TraitRun, prepare_for_test, selection_for_test
from phylomotif.api.explain.storage import store_routes
from phylomotif.arguments import Names
from phylomotif.association.options import Options
from phylomotif.files import check_outputs
from phylomotif.notices import prefixing_notices
from phylomotif.options import Cohort, TraitCohort, expand_options
from phylomotif.outputs.tables import write_tsv
from phylomotif.study.datasets import StoredDataset, read_datasets
from phylomotif.study.opening import Study, uses_server
from phylomotif.study.running import analysis_runner
from phylomotif.study.storing import check_top
from phylomotif.study.traits import select_traits


@expand_options
def explain(
    study: Study,
    trait: Names | None = None,
    options: Options | None = None,
    *,
    all_traits: bool = False,
    cohort: TraitCohort,
    top: int | None = None,
    out: Path | str | None = None,
    misfits: Path | str | None = None,
) -> pd.DataFrame:
    """Find the fewest independent routes to traits, and store a run for each trait.

    The arguments are those of `modules`. `misfits` is a file for the organisms that the routes get
    wrong: positives that are `unexplained`, and each `exception` that has a route and no trait.

    Returns
    -------
    The routes. `attrs` holds the ids of the `runs` by trait and of the last `run`, a `summary` in
    words for each trait, and the `misfits` as records.
    """
    runs = run_explain(study, trait, all_traits, cohort, options or Options(), top, out, misfits)
    return routes_frame(runs)


@uses_server
def run_explain(
    study: Study,
    traits: Names | None,
    all_traits: bool,
    cohort: Cohort,
    options: Options,
    top: int | None = None,
    out: Path | str | None = None,
    misfits: Path | str | None = None,
) -> list[TraitRun[Explanation]]:
    """Do the work of `explain`, and return the typed result for each trait."""
    check_top(top)
    check_outputs(out=out, misfits=misfits)
    base = selection_for_test(cohort, options)
    datasets = read_datasets(study, select_traits(study.db, base, traits, all_traits=all_traits))
    prepared = [prepare_for_test(dataset, options) for dataset in datasets]
    with analysis_runner(study, "explain", asdict(options), *datasets) as runner:
        results = dict(explain_traits(prepared, options, runner))
        return save_routes(study, datasets, results, options, top, out, misfits)


def save_routes(
    study: Study,
    datasets: Sequence[StoredDataset],
    results: Mapping[int, Explanation],
    options: Options,
    top: int | None,
    out: Path | str | None,
    misfits: Path | str | None,
) -> list[TraitRun[Explanation]]:
    """Write the files and store the runs. `results` are keyed by their datasets' positions."""
    if out is not None:
        write_tsv(out, pd.concat([result.table for result in results.values()]))
    if misfits is not None:
        write_tsv(
            misfits, pd.concat([_misfits(datasets[i], result) for i, result in results.items()])
        )
    runs = []
    for i, result in results.items():
        with prefixing_notices(datasets[i].selection.trait_title, len(datasets)):
            run = store_routes(study, datasets[i], result, options, top)
        runs.append(TraitRun(datasets[i], result, run))
    return runs


def routes_frame(runs: Sequence[TraitRun[Explanation]]) -> pd.DataFrame:
    """Make the frame that `explain` documents from the typed results."""
    frame = pd.concat([run.result.table for run in runs], ignore_index=True)
    frame.attrs = {
        "run": runs[-1].run.id,
        "runs": {run.trait: run.run.id for run in runs},
        "summary": {
            r.trait: summarise_routes(r.trait, r.result.table, r.result.facts) for r in runs
        },
        "misfits": pd.concat([_misfits(run.dataset, run.result) for run in runs]).to_dict(
            "records"
        ),
        "replicates": runs[-1].result.facts.replicates,
    }
    return frame


def _misfits(dataset: StoredDataset, result: Explanation) -> pd.DataFrame:
    """Return a row for each organism that the routes get wrong, with the routes that it has."""
    trait, names, rows = dataset.selection.trait_title, dataset.organisms["name"], []
    for misfit, ids in (
        ("unexplained", result.facts.unexplained),
        ("exception", result.facts.exceptions),
    ):
        for organism in ids:
            routes = result.table["route"][result.carriers[:, names.index.get_loc(organism)]]
            rows.append((trait, organism, names[organism], misfit, routes.tolist()))
    return pd.DataFrame(rows, columns=["trait", "organism", "name", "misfit", "routes"])
