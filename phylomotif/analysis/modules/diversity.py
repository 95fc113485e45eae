"""Measuring how widely a module is spread over the tree, and how often it was gained."""

import numpy as np

from phylomotif.compute import arrays
from phylomotif.compute.arrays import Array, Bits, Bools, Floats, Ints
from phylomotif.data.tree import Tree
from phylomotif.descent.parsimony import count_gains

#: Diversity is rounded to this many decimals, so that tables do not show rounding error.
_DECIMALS = 6


def diversity_columns(tree: Tree, carriers: Bits, positive: Bools) -> dict[str, Array]:
    """Return three columns of the table of modules, given a packed row of `carriers` for each.

    `diversity` is the share of the tree's length that lies on the paths between a module's carriers
    that are `positive` for the trait. This is Faith's (1992) phylogenetic diversity without the
    path to the root, so it is 0 for fewer than two. `diversity_negative` is the same for the other
    carriers. `gains` is how often the module arose, by parsimony.
    """
    # The root is the last node, and its branch is left out.
    length = tree.length[:-1] / tree.length[:-1].sum()
    of_positives, of_negatives, gains = [], [], []
    for batch in arrays.row_batches(carriers):
        rows = arrays.unpack(batch, len(positive))
        of_positives.append(_subtree_length(tree.parent, length, rows & positive))
        of_negatives.append(_subtree_length(tree.parent, length, rows & ~positive))
        gains.append(count_gains(tree, rows))
    return {
        "diversity": np.concatenate(of_positives).round(_DECIMALS),
        "diversity_negative": np.concatenate(of_negatives).round(_DECIMALS),
        "gains": np.concatenate(gains),
    }


@arrays.compiled
def _subtree_length(parent: Ints, length: Floats, rows: Bools) -> Floats:
    """Return for each row the total length of the branches that have marked tips on both sides.

    The tips are the first nodes, each parent comes after its children, and the root is last.
    `length` has the branch above every node except the root.
    """
    total = np.zeros(len(rows))
    for r in range(len(rows)):
        n_below = np.zeros(len(parent), np.int64)
        for node in range(len(length)):
            if node < rows.shape[1]:
                n_below[node] = rows[r, node]
            n_below[parent[node]] += n_below[node]
        for node in range(len(length)):
            if 0 < n_below[node] < n_below[-1]:
                total[r] += length[node]
    return total
