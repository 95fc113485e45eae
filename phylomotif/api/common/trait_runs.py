"""What the analyses of a trait share: reading the data for the test, and the form of a result."""

from dataclasses import dataclass, replace
from typing import Generic, TypeVar

from phylomotif.association.candidates import estimate_cost
from phylomotif.association.options import Options
from phylomotif.compute import budget
from phylomotif.cypher.runs import Run
from phylomotif.cypher.store_tables import INFERRED_TREE, LINEAGES_TREE
from phylomotif.data.dataset import Dataset
from phylomotif.descent.model import Descent
from phylomotif.options import Cohort
from phylomotif.study.datasets import StoredDataset
from phylomotif.study.selection import Selection

Result = TypeVar("Result")


@dataclass(frozen=True)
class TraitRun(Generic[Result]):
    """The result of an analysis for one trait or class, with its data and its stored run."""

    dataset: StoredDataset
    result: Result
    run: Run

    @property
    def trait(self) -> str:
        """The trait as the user names it."""
        return self.dataset.selection.trait_title


def selection_for_test(cohort: Cohort, options: Options) -> Selection:
    """Return the data that a test needs, with no trait chosen yet.

    The tree test needs a tree, and uses a network if the study has one. The paper's test needs a
    network, and uses a tree only if one is named, to measure the diversity of the carriers.
    """
    if options.test == "tree":
        return Selection(**vars(cohort), needs_network=None, needs_tree=True)
    has_tree = cohort.tree is not None
    return Selection(**vars(cohort), needs_network=True, needs_tree=has_tree, whole_tree=True)


def prepare_for_test(dataset: StoredDataset, options: Options) -> Dataset:
    """Check that the test will fit in memory, and return the dataset as the test takes it."""
    seconds, size = estimate_cost(dataset, options)
    remedy = "Use fewer organisms (--organisms) or --replicates, or raise --min-score."
    budget.check_memory("Finding modules", seconds=seconds, size=size, remedy=remedy)
    if options.test == "paper" and dataset.selection.tree in (INFERRED_TREE, LINEAGES_TREE):
        # The paper's test fits no tree itself, so it is given one on which to measure diversity.
        return replace(dataset, tree=Descent.fit(dataset.gene_profiles, dataset.tree).display_tree)
    return dataset
