"""The tree that pairs are tested on when none is given.

Two rare families gained on one branch look like repeated events if the tree splits that clade.
So this tree assumes no clock, and listens more to rare presences and absences.
"""

import numpy as np
from threadpoolctl import threadpool_limits

from phylomotif.analysis.arrays import Floats, Ints, compiled
from phylomotif.analysis.profiles import Profiles
from phylomotif.analysis.tree import Tree
from phylomotif.notices import track


def joined_tree(profiles: Profiles) -> Tree:
    """Neighbour joining on the families in which two genomes differ, with unit branch lengths.

    A family counts as one over the square root of the genomes in its rarer state.
    """
    genomes = profiles.present.sum(axis=1, keepdims=True)
    rarer = np.minimum(genomes, len(profiles.organisms) - genomes)
    rows = profiles.present * np.where(rarer, rarer.clip(1) ** -0.25, 0).astype(np.float32)
    with threadpool_limits(1):
        shared = (rows.T @ rows).astype(float)
    parent = neighbour_joining(shared.diagonal()[:, None] + shared.diagonal() - 2 * shared)
    return Tree(profiles.organisms, parent, (parent >= 0).astype(float))


def neighbour_joining(distance: Floats) -> Ints:
    """The parents of Saitou and Nei's tree, rooted at the last join. Overwrites `distance`."""
    tips = len(distance)
    parent, nodes, totals = np.full(2 * tips - 1, -1), np.arange(tips), distance.sum(axis=1)
    for left in track(range(tips, 1, -1), "Inferring a tree", tips - 1):
        live, total = distance[:left, :left], totals[:left]
        i, j = _neighbours(distance, total)
        parent[nodes[[i, j]]] = nodes[i] = 2 * tips - left
        joined = (live[i] + live[j] - live[i, j]) / 2
        total += joined - live[i] - live[j]
        live[i] = live[:, i] = joined
        total[i] = joined.sum()
        # The last row takes the place that the join has freed.
        live[j] = live[-1]
        live[:, j] = live[:, -1]
        total[j], nodes[j] = total[-1], nodes[left - 1]
    return parent


@compiled
def _neighbours(distance: Floats, totals: Floats) -> tuple[int, int]:
    """The two nodes to join next, the lower first; on a tie, the first found."""
    least, pair = np.inf, (0, 1)
    mean = totals / max(len(totals) - 2, 1)
    for j in range(1, len(totals)):
        row, bar, better = distance[j], least + mean[j], 0
        # Counting runs in vector instructions, and spares the search in most rows.
        for i in range(j):
            better += row[i] - mean[i] < bar
        if better:
            nearest = int(np.argmin(row[:j] - mean[:j]))
            least, pair = row[nearest] - mean[nearest] - mean[j], (nearest, j)
    return pair
