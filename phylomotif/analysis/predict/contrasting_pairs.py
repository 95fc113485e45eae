"""Testing whether predictions tell close relatives apart, and do not merely recognise lineages.

A clade that is larger than a held-out group has members in the training set. A trait that is only
membership of that clade is then predicted perfectly, which says nothing of any other lineage.
"""

import numpy as np
from scipy.stats import wilcoxon

from phylomotif.compute.arrays import Array, Floats, Ints
from phylomotif.data.tree import Tree


def contrasting_pairs(tree: Tree, labels: Array) -> Ints:
    """Return rows of two tips whose labels differ, and whose paths share no branch.

    Each clade hands one unpaired tip, if it has any, to its parent. With two labels, every pair
    thus stands for a separate change of the trait.
    """
    unpaired = dict(zip(range(len(labels)), range(len(labels)), strict=True))
    pairs = []
    for node, parent in enumerate(tree.parent[:-1].tolist()):
        if node not in unpaired:
            continue
        tip, other = unpaired[node], unpaired.setdefault(parent, unpaired[node])
        if labels[tip] != labels[other]:
            pairs.append((tip, unpaired.pop(parent)))
    return np.array(pairs, int).reshape(-1, 2)


def p_among_relatives(pairs: Ints, observed: Floats, predicted: Floats) -> float:
    """Return the one-sided p-value that predictions differ within pairs as the labels do.

    `observed` and `predicted` have a row for each tip, and a column for a number or for each class.
    The test is Wilcoxon's signed-rank test, so with k pairs, p cannot fall below 2^-k.
    """
    first, second = pairs.T
    agreement = ((observed[first] - observed[second]) * (predicted[first] - predicted[second])).sum(
        1
    )
    if not agreement.any():
        return 1.0
    return float(wilcoxon(agreement[agreement != 0], alternative="greater").pvalue)
