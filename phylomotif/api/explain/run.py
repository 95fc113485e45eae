"""`explain` on a study: reading the data for each trait, finding its routes, and storing them."""

from collections.abc import Mapping

import pandas as pd

from phylomotif.analysis.explain.find import explain_traits
from phylomotif.analysis.explain.result import Explanation
from phylomotif.analysis.explain.wording import summarise_routes
from phylomotif.api.common import trait_runs
from phylomotif.api.common.public_frames import returns_frame
from phylomotif.api.common.trait_runs import TraitBatch, TraitRun
from phylomotif.api.explain.storage import store_routes
from phylomotif.arguments import Names, OutputFile
from phylomotif.association.options import Options
from phylomotif.files import check_outputs
from phylomotif.options import TraitCohort, expand_options
from phylomotif.outputs.tables import write_tsv
from phylomotif.study.datasets import StoredDataset, read_datasets, with_other_traits
from phylomotif.study.opening import Study, uses_server
from phylomotif.study.storing import check_top
from phylomotif.study.traits import select_traits

ExplainRun = TraitRun[Explanation]


def routes_frame(runs: list[ExplainRun]) -> pd.DataFrame:
    """Make the frame that `explain` documents from the typed results."""
    frame = pd.concat([run.result.table for run in runs], ignore_index=True)
    summary = {r.trait: summarise_routes(r.trait, r.result.table, r.result.facts) for r in runs}
    frame.attrs = {
        "run": runs[-1].run.id,
        "runs": {run.trait: run.run.id for run in runs},
        "summary": summary,
        "misfits": pd.concat(_misfits(run.dataset, run.result) for run in runs).to_dict("records"),
        "lineage_associated": trait_runs.lineage_markers_of(runs).to_dict("records"),
        "cause_missing": {run.trait: run.result.facts.cause_missing for run in runs},
        "replicates": runs[-1].result.facts.replicates,
    }
    return frame


@returns_frame(routes_frame)
@expand_options
@uses_server
def explain(
    study: Study,
    trait: Names | None = None,
    options: Options | None = None,
    *,
    all_traits: bool = False,
    cohort: TraitCohort,
    top: int | None = None,
    out: OutputFile = None,
    misfits: OutputFile = None,
) -> list[ExplainRun]:
    """Find a few independent routes that explain each trait, and store a run for each trait.

    The traits, data and options are chosen as in `modules`. `top` is how many routes to store, by
    default all, and `out` is a file for all of them. `misfits` is a file for the organisms that the
    routes get wrong. Each is `unexplained` if it has the trait and no route, and an `exception` if
    it has a route and no trait.

    Returns
    -------
    The routes. `attrs` holds the ids of the `runs` by trait and of the last `run`, a `summary` in
    words and whether there is a `cause_missing` for each trait, the `misfits` and the families that
    are only `lineage_associated` as records, and the number of null traits (`replicates`).
    """
    options = options or Options()
    check_top(top)
    check_outputs(out=out, misfits=misfits)
    base = trait_runs.selection_for_test(cohort, options)
    datasets = read_datasets(study, select_traits(study.db, base, trait, all_traits=all_traits))
    datasets = with_other_traits(study, datasets)
    with trait_runs.open_batch(study, "explain", datasets, options) as batch:
        results = dict(explain_traits(batch.prepared, options, batch.runner))
        write_routes(batch, results, out=out, misfits=misfits)
        return batch.store_runs(store_routes, results, top)


def write_routes(
    batch: TraitBatch, results: Mapping[int, Explanation], *, out: OutputFile, misfits: OutputFile
) -> None:
    """Write the files that are wanted. `results` are keyed by their datasets' positions."""
    if out is not None:
        write_tsv(out, pd.concat(result.table for result in results.values()))
    if misfits is not None:
        write_tsv(misfits, pd.concat(_misfits(batch.datasets[i], r) for i, r in results.items()))


def _misfits(dataset: StoredDataset, result: Explanation) -> pd.DataFrame:
    """Return a row for each organism that the routes get wrong, with the routes that it has."""
    trait, names, rows = dataset.selection.trait_title, dataset.organisms["name"], []
    ids_by_misfit = {"unexplained": result.facts.unexplained, "exception": result.facts.exceptions}
    for misfit, ids in ids_by_misfit.items():
        for organism in ids:
            # `carriers` is routes by organisms, and the column `route` holds the routes' ranks.
            routes = result.table["route"][result.carriers[:, names.index.get_loc(organism)]]
            rows.append((trait, organism, names[organism], misfit, routes.tolist()))
    return pd.DataFrame(rows, columns=["trait", "organism", "name", "misfit", "routes"])
