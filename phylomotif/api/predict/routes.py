"""The routes against which `predict` checks the labels that its model contradicts."""

from dataclasses import asdict, replace
from functools import partial

from phylomotif.analysis.modules.options import Options
from phylomotif.analysis.predict.suspects import RouteCoverage, RouteSource, search_routes
from phylomotif.api.modules.preparing import prepared
from phylomotif.arguments import Names, texts
from phylomotif.cypher import reads, runs
from phylomotif.notices import silenced
from phylomotif.study.datasets import StoredDataset, dataset_of, read_each
from phylomotif.study.opening import Study
from phylomotif.study.running import running
from phylomotif.study.selection import Selection
from phylomotif.study.traits import selections, title

#: The routes of a stored run, with the selection that names its trait and class.
StoredRoutes = tuple[Selection, RouteCoverage]


def named_routes(study: Study, explain_runs: Names) -> list[StoredRoutes]:
    """The routes of these runs of `explain`. A run whose data has changed is refused."""
    found = []
    for name in texts(explain_runs):
        run = runs.find(study.db, name, "explain")
        dataset = dataset_of(study, run)
        found.append((dataset.selection, RouteCoverage.of(dataset, run.facts)))
    return found


def route_source(
    study: Study, dataset: StoredDataset, named: list[StoredRoutes], seed: int
) -> RouteSource:
    """The `named` routes to the dataset's trait or, if there are none, a search for them."""
    wanted = dataset.selection
    given = [
        coverage
        for selection, coverage in named
        if selection.trait == wanted.trait and wanted.of_class in (None, selection.of_class)
    ]
    return (lambda: given) if given else partial(_search, study, wanted, seed)


def _search(study: Study, predicted: Selection, seed: int) -> list[RouteCoverage]:
    """Like `explain`, use the study's network if it has exactly one. No run is stored."""
    options, has_one_network = Options(seed=seed), len(reads.network_names(study.db)) == 1
    base = replace(predicted, unlabelled=False, needs_network=has_one_network)
    with silenced():
        datasets = read_each(study, selections(study.db, base, title(base), all_traits=False))
    ready = [prepared(dataset, options) for dataset in datasets]
    with running(study, "explain", asdict(options), *datasets) as runner:
        return search_routes(ready, seed, runner)
