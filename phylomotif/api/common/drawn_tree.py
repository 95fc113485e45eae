"""Choosing the tree on which a run's results are drawn."""

from dataclasses import replace

import numpy as np

from phylomotif.cypher import reads
from phylomotif.cypher.runs import Run
from phylomotif.cypher.store_tables import LINEAGES_TREE
from phylomotif.data.tree import Tree
from phylomotif.descent.model import GENE_CONTENT, Descent
from phylomotif.descent.parsimony import changes_per_branch
from phylomotif.outputs.tree_layout import TreeLayout
from phylomotif.study.datasets import StoredDataset
from phylomotif.study.opening import Study
from phylomotif.study.selection import stored_tree


def tree_to_draw(study: Study, run: Run, dataset: StoredDataset) -> TreeLayout:
    """Return the tree on which to draw a run's results, with its description and its scale.

    For the tree test, the model of descent is fitted again, and its `display_tree` is drawn: the
    user's tree if that needed little or no repair, and otherwise the completed or inferred one.
    Any other run gets the loaded tree that it selected, or else the first that has all its
    organisms. Without such a tree, it is treated like a run of the tree test.
    """
    organisms, name = dataset.profiles.organisms, dataset.selection.tree
    loaded_trees = reads.trees(study.db)
    if not run.used_tree_test:
        if dataset.tree and name in loaded_trees:
            return _loaded_tree(str(name), dataset.tree, stored_tree(loaded_trees[str(name)]))
        for other_name, node in loaded_trees.items():
            if set((tree := stored_tree(node)).tips).issuperset(organisms):
                return _loaded_tree(other_name, tree.of_organisms(organisms), tree)
    descent = Descent.of_dataset(dataset)
    source = "the organisms' lineages" if name == LINEAGES_TREE else f"the tree “{name}”"
    if descent.display_tree is descent.tree:
        origin = f"{source}, completed by" if descent.backbone else "a tree inferred from"
        return _scaled_by_gene_changes(descent, f"{origin} {descent.check.basis}")
    if name in loaded_trees:
        return _loaded_tree(str(name), descent.display_tree, stored_tree(loaded_trees[str(name)]))
    return TreeLayout(descent.display_tree, source, None)


def _loaded_tree(name: str, pruned: Tree, whole: Tree) -> TreeLayout:
    """Show the `pruned` tree, with a scale bar only if the `whole` tree has every branch length."""
    lengths = whole.length[:-1]  # The last node is the root, which has no branch above it.
    has_scale = not np.isnan(lengths).any() and lengths.max() > 0
    return TreeLayout(pruned, f"the tree “{name}”", "branch-length units" if has_scale else None)


def _scaled_by_gene_changes(descent: Descent, description: str) -> TreeLayout:
    """Show the model's tree, with the number of gains and losses on a branch as its length.

    The model's branch lengths would mislead, since each is raised by one so that none is zero.
    """
    changes = changes_per_branch(descent.tree, descent.profiles.by_organism)
    if not changes.any():
        return TreeLayout(descent.tree, description, None)
    tree = replace(descent.tree, length=np.append(changes, 0.0))  # The root comes last.
    is_genes = descent.check.basis == GENE_CONTENT
    return TreeLayout(tree, description, "gene gains and losses" if is_genes else "changes")
