"""Supplying the routes against which `predict` checks the labels that its model contradicts."""

from dataclasses import replace
from functools import partial

from phylomotif.analysis.explain.result import ExplainFacts
from phylomotif.analysis.predict.suspects import RouteCoverage, RouteSource, search_routes
from phylomotif.api.common.trait_runs import open_batch
from phylomotif.arguments import Names, as_names
from phylomotif.association.options import Options
from phylomotif.cypher import reads, runs
from phylomotif.notices import silencing_notices
from phylomotif.study.datasets import dataset_of_run, read_datasets
from phylomotif.study.opening import Study
from phylomotif.study.selection import Selection
from phylomotif.study.traits import select_traits

#: For each stored run of `explain`: the selection that names its trait and class, and which
#: organisms have one of its routes.
StoredRoutes = list[tuple[Selection, RouteCoverage]]


def read_stored_routes(study: Study, run_ids: Names) -> StoredRoutes:
    """Read which organisms have a route in each of these runs of `explain`. Refuse a stale run."""
    stored = []
    for run_id in as_names(run_ids):
        run = runs.find(study.db, run_id, "explain")
        dataset = dataset_of_run(study, run)
        coverage = RouteCoverage.from_run(dataset, run.facts_as(ExplainFacts))
        stored.append((dataset.selection, coverage))
    return stored


def route_source(study: Study, target: Selection, stored: StoredRoutes, seed: int) -> RouteSource:
    """Return a function that tells which organisms have a route to the `target` trait.

    It answers from the `stored` runs that are of this trait. If there is none, it searches for
    routes, so that the search is paid for only if the function is called.
    """
    matching = [
        coverage
        for selection, coverage in stored
        if selection.trait == target.trait and target.of_class in (None, selection.of_class)
    ]
    return (lambda: matching) if matching else partial(_search_in_study, study, target, seed)


def _search_in_study(study: Study, target: Selection, seed: int) -> list[RouteCoverage]:
    """Search for routes without storing a run, using the study's network if it has exactly one."""
    options, has_one_network = Options(seed=seed), len(reads.network_names(study.db)) == 1
    base = replace(target, unlabelled=False, needs_network=has_one_network)
    with silencing_notices():
        selections = select_traits(study.db, base, base.trait_title, all_traits=False)
        datasets = read_datasets(study, selections)
    with open_batch(study, "explain", datasets, options) as batch:
        return search_routes(batch.prepared, seed, batch.runner)
