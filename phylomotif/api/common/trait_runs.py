"""What the analyses of a trait share: reading the data, testing it, and the form of a result."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from typing import Any, Generic, TypeVar

import pandas as pd

from phylomotif.association import lineage_markers
from phylomotif.association.candidates import estimate_cost
from phylomotif.association.options import Options
from phylomotif.compute import budget
from phylomotif.compute.blocks import Runner
from phylomotif.cypher.runs import Run
from phylomotif.cypher.store_tables import INFERRED_TREE, LINEAGES_TREE
from phylomotif.data.dataset import Dataset
from phylomotif.descent.model import Descent
from phylomotif.notices import prefixing_notices
from phylomotif.options import Cohort
from phylomotif.study.datasets import StoredDataset
from phylomotif.study.opening import Study
from phylomotif.study.running import analysis_runner
from phylomotif.study.selection import Selection

Result = TypeVar("Result")
#: A function that stores one trait's result as a run. Its last argument, `top`, is how many
#: results to store, or None for the analysis's default.
StoreResult = Callable[[Study, StoredDataset, Result, Options, int | None], Run]


@dataclass(frozen=True)
class TraitRun(Generic[Result]):
    """The result of an analysis for one trait or class, with its data and its stored run."""

    dataset: StoredDataset
    result: Result
    run: Run

    @property
    def trait(self) -> str:
        """The trait as the user names it, which is ``trait=class`` for one class."""
        return self.dataset.selection.trait_title


def lineage_markers_of(runs: Sequence[TraitRun[Any]]) -> pd.DataFrame:
    """Return the lineage markers of runs of `modules` or `explain`, with the trait of each."""
    rows = [{"trait": r.trait, **row} for r in runs for row in r.result.facts.lineage_associated]
    return pd.DataFrame(rows, columns=["trait", *lineage_markers.COLUMNS])


@dataclass(frozen=True)
class TraitBatch:
    """The traits that one call is testing.

    `datasets` has the data of each trait as it was read, which its run records. `prepared` has the
    same data in the same order, as `prepare_for_test` returns it.
    """

    study: Study
    datasets: Sequence[StoredDataset]
    prepared: list[Dataset]
    options: Options
    runner: Runner

    def store_runs(
        self, store: StoreResult[Result], results: Mapping[int, Result], top: int | None
    ) -> list[TraitRun[Result]]:
        """Store a run for each of the `results`, which are keyed by their datasets' positions."""
        runs = []
        for i, result in results.items():
            with prefixing_notices(self.datasets[i].selection.trait_title, len(self.datasets)):
                run = store(self.study, self.datasets[i], result, self.options, top)
            runs.append(TraitRun(self.datasets[i], result, run))
        return runs


@contextmanager
def open_batch(
    study: Study, analysis: str, datasets: Sequence[StoredDataset], options: Options
) -> Iterator[TraitBatch]:
    """Prepare datasets for their test, and open the runner that will compute it.

    If the body of the `with` fails, a later call with the same data and options resumes the work.
    """
    prepared = [prepare_for_test(dataset, options) for dataset in datasets]
    with analysis_runner(study, analysis, asdict(options), *datasets) as runner:
        yield TraitBatch(study, datasets, prepared, options, runner)


def selection_for_test(cohort: Cohort, options: Options) -> Selection:
    """Return the selection of the data that a test needs, with no trait chosen yet.

    The tree test needs a tree, and uses a network if the study has one. The paper's test needs a
    network, and uses a tree only if one is named, to measure the diversity of the carriers. It then
    leaves out the organisms that the tree lacks.
    """
    if options.test == "tree":
        return Selection(**vars(cohort), needs_network=None, needs_tree=True, needs_variants=True)
    has_tree = cohort.tree is not None
    return Selection(**vars(cohort), needs_network=True, needs_tree=has_tree, whole_tree=True)


def prepare_for_test(dataset: StoredDataset, options: Options) -> Dataset:
    """Check that the test will fit in memory, and return the dataset as the test takes it."""
    seconds, peak_bytes = estimate_cost(dataset, options)
    remedy = "Use fewer organisms (--organisms) or --replicates, or raise --min-score."
    budget.check_memory("Finding modules", seconds=seconds, size=peak_bytes, remedy=remedy)
    if options.test == "paper" and dataset.selection.tree in (INFERRED_TREE, LINEAGES_TREE):
        # The paper's test fits no tree itself, so it is given one on which to measure diversity.
        return replace(dataset, tree=Descent.of_dataset(dataset).display_tree)
    return dataset
