"""The tree on which a run's results are drawn."""

from dataclasses import replace

import numpy as np

from phylomotif.cypher import reads
from phylomotif.cypher.runs import Run
from phylomotif.cypher.store_tables import LINEAGES
from phylomotif.data.tree import Tree
from phylomotif.descent.model import Descent
from phylomotif.descent.parsimony import turnover
from phylomotif.outputs.tree_layout import ShownTree
from phylomotif.study.datasets import StoredDataset
from phylomotif.study.opening import Study
from phylomotif.study.selection import stored_tree


def tree_to_show(study: Study, run: Run, dataset: StoredDataset) -> ShownTree:
    """The test's tree, or else a stored one that has all the run's organisms."""
    cohort, name = dataset.profiles.organisms, dataset.selection.tree
    stored = reads.trees(study.db)
    if not run.has_significance:
        if dataset.tree and name in stored:
            return _as_given(str(name), dataset.tree, stored_tree(stored[str(name)]))
        for other, node in stored.items():
            if set((tree := stored_tree(node)).tips).issuperset(cohort):
                return _as_given(other, tree.of_organisms(cohort), tree)
    descent = Descent.fit(dataset.profiles, dataset.tree)
    source = "the organisms' lineages" if name == LINEAGES else f"the tree “{name}”"
    if descent.familiar_tree is descent.tree:
        origin = f"{source}, completed by" if descent.backbone else "a tree inferred from"
        return _in_gene_changes(descent, f"{origin} gene content")
    if name in stored:
        return _as_given(str(name), descent.familiar_tree, stored_tree(stored[str(name)]))
    return ShownTree(descent.familiar_tree, source, None)


def _as_given(name: str, tree: Tree, loaded: Tree) -> ShownTree:
    """A `tree` that was cut from the `loaded` one. It has a scale only if that has all lengths."""
    lengths = loaded.length[:-1]
    has_scale = not np.isnan(lengths).any() and lengths.max() > 0
    return ShownTree(tree, f"the tree “{name}”", "branch-length units" if has_scale else None)


def _in_gene_changes(descent: Descent, description: str) -> ShownTree:
    """Each branch is as long as the number of families that are gained or lost on it.

    The model's own branches will not do: it adds one to each, so that none has no length.
    """
    changes = turnover(descent.tree, descent.profiles.content)
    if not changes.any():
        return ShownTree(descent.tree, description, None)
    tree = replace(descent.tree, length=np.append(changes, 0.0))
    return ShownTree(tree, description, "gene gains and losses")
