"""The tree on which a run's results are drawn."""

from phylomotif.cypher import reads
from phylomotif.cypher.runs import Run
from phylomotif.cypher.store_tables import LINEAGES
from phylomotif.data.tree import Tree
from phylomotif.descent.model import Descent
from phylomotif.outputs.tree_layout import ShownTree
from phylomotif.study.datasets import StoredDataset
from phylomotif.study.opening import Study
from phylomotif.study.selection import stored_tree


def tree_to_show(study: Study, run: Run, dataset: StoredDataset) -> ShownTree:
    """The test's tree, or else a stored one that has all the run's organisms."""
    cohort, name = dataset.profiles.organisms, dataset.selection.tree
    if not run.has_significance:
        if dataset.tree and name != LINEAGES:
            return _as_given(str(name), dataset.tree)
        for other, node in reads.trees(study.db).items():
            if set((tree := stored_tree(node)).tips).issuperset(cohort):
                return _as_given(other, tree.of_organisms(cohort))
    descent = Descent.fit(dataset.profiles, dataset.tree)
    source = "the organisms' lineages" if name == LINEAGES else f"the tree “{name}”"
    if descent.familiar_tree is not descent.tree:
        return _as_given(str(name), descent.familiar_tree)
    told = f"{source}, completed by" if descent.backbone else "a tree inferred from"
    return ShownTree(descent.tree, f"{told} gene content", "gene gains and losses")


def _as_given(name: str, tree: Tree) -> ShownTree:
    """A tree that was given no lengths has whole ones from 1, which only count its branches."""
    has_lengths = (tree.length % 1).any() or tree.length[:-1].min() != 1
    return ShownTree(tree, f"the tree “{name}”", "branch-length units" if has_lengths else None)
