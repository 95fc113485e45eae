"""What a search for modules reads, and whether it fits."""

from dataclasses import replace

from phylomotif.analysis.modules.find import cost
from phylomotif.analysis.modules.options import Options
from phylomotif.arguments import Names
from phylomotif.compute import budget
from phylomotif.cypher.store_tables import INFERRED, LINEAGES
from phylomotif.data.dataset import Dataset
from phylomotif.descent.model import Descent
from phylomotif.study.datasets import StoredDataset
from phylomotif.study.selection import Selection


def selection_for(
    trait: str | None,
    options: Options,
    organisms: Names | None,
    network: str | None,
    min_score: int | None,
    tree: str | None,
    covariates: Names = (),
) -> Selection:
    """The tree test takes a network if there is one; the paper's takes a tree only if named."""
    return Selection(
        organisms=organisms,
        trait=trait,
        covariates=covariates,
        needs_network=options.test == "paper" or None,
        network=network,
        min_score=min_score,
        needs_tree=options.test == "tree" or tree is not None,
        tree=tree,
        whole_tree=options.test == "paper",
    )


def prepared(dataset: StoredDataset, options: Options) -> Dataset:
    """The dataset as the search takes it, once that is known to fit in memory."""
    seconds, size = cost(dataset, options)
    remedy = "Use fewer organisms (--organisms) or --replicates, or raise --min-score."
    budget.check("Finding modules", seconds=seconds, size=size, remedy=remedy)
    if options.test == "paper" and dataset.selection.tree in (INFERRED, LINEAGES):
        # This test checks no tree, but measures diversity on one.
        return replace(dataset, tree=Descent.fit(dataset.profiles, dataset.tree).familiar_tree)
    return dataset
