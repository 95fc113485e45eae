"""Neighbour joining (Saitou and Nei 1987) that keeps the clades of a backbone tree.

Each cluster remembers its best partner, as in Elias and Lagergren's (2005) fast variant, so the
time is about quadratic. A pair is joined only when each is the other's best.
"""

from typing import NamedTuple

import numpy as np

from phylomotif.compute.arrays import Floats, Ints, compiled, light

#: The group of a cluster that the backbone does not hold, and which may join any other.
FREE = -1


class _Clusters(NamedTuple):
    """The first entries describe the clusters that are left, in the order of the distances' rows.

    `mean` is a cluster's total distance over the clusters left less two. `group` is the node of
    the backbone that it is part of. `partner` is -1 while none is allowed.
    """

    node: Ints
    group: Ints
    total: Floats
    mean: Floats
    partner: Ints
    apart: Floats


def neighbour_joining(distance: Floats, group: Ints, above: Ints) -> Ints:
    """The parent of each node of a binary tree, rooted at the last join. Overwrites `distance`.

    Tip i is a child of the backbone's node `group[i]`, or is `FREE`. `above` gives the parent of
    each of those nodes, and `FREE` for the root. Only the children of one node may join.
    """
    tips = len(distance)
    members = np.concatenate((group, above))
    children = np.bincount(members[members != FREE], minlength=len(above))
    total = distance.sum(axis=1, dtype=float)
    mean = (total / max(tips - 2, 1)).astype(distance.dtype)
    live = _Clusters(np.arange(tips), group.copy(), total, mean, np.full(tips, -1), mean.copy())
    parent = np.full(2 * tips - 1, -1)
    _join_all(distance, live, children, above, parent)
    return parent


@compiled
def _join_all(distance: Floats, live: _Clusters, children: Ints, above: Ints, parent: Ints) -> None:
    tips, nodes, group = len(distance), live.node, live.group
    for i in range(tips):
        _find_partner(distance, live, tips, i)
    for left in range(tips, 1, -1):
        i, j = _next_pair(distance, live, left)
        parent[nodes[i]] = parent[nodes[j]] = 2 * tips - left
        joined = max(group[i], group[j])
        if joined != FREE and group[i] == group[j]:
            children[joined] -= 1
            if children[joined] == 1:
                joined = above[joined]
        nodes[i], group[i] = 2 * tips - left, joined
        _join(distance, live, left, i, j)


@light
def _allowed(one: int, other: int) -> bool:
    return (one == other) | (one == FREE) | (other == FREE)


@light
def _find_partner(distance: Floats, live: _Clusters, left: int, i: int) -> float:
    """Store the best partner of cluster i, the first on a tie, and return their criterion."""
    row, mean, group, own = distance[i], live.mean, live.group, live.group[i]
    least, best = np.inf, -1
    for j in range(left):
        if row[j] - mean[j] < least and j != i and _allowed(own, group[j]):
            least, best = row[j] - mean[j], j
    live.partner[i], live.apart[i] = best, row[best]
    return float(row[best] - (mean[i] + mean[best]))


@light
def _next_pair(distance: Floats, live: _Clusters, left: int) -> tuple[int, int]:
    least, i = np.inf, 0
    for k in range(left):
        if live.partner[k] >= 0:
            criterion = live.apart[k] - (live.mean[k] + live.mean[live.partner[k]])
            if criterion < least:
                least, i = criterion, k
    least = _find_partner(distance, live, left, i)
    while True:
        j = live.partner[i]
        criterion = _find_partner(distance, live, left, j)
        if not criterion < least:
            return (i, j) if i < j else (j, i)
        least, i = criterion, j


@light
def _join(distance: Floats, live: _Clusters, left: int, i: int, j: int) -> None:
    """Put the union of clusters i and j in place of i, and the last cluster in place of j."""
    last, between, total = left - 1, distance[i, j], 0.0
    for k in range(left):
        joined = (distance[i, k] + distance[j, k] - between) / 2
        live.total[k] += joined - distance[i, k] - distance[j, k]
        distance[i, k] = distance[k, i] = joined if k != i and k != j else 0
        total += distance[i, k]
    live.total[i] = total
    for k in range(last):
        distance[j, k] = distance[k, j] = distance[last, k] if k != j else 0
    live.node[j], live.group[j], live.total[j] = live.node[last], live.group[last], live.total[last]
    live.partner[j], live.apart[j] = live.partner[last], live.apart[last]
    for k in range(last):
        live.mean[k] = live.total[k] / max(last - 2, 1)
    for k in range(last):
        old = live.partner[k]
        gone = (old == i) | (old == j)
        live.partner[k] = old = j if old == last else old
        if k != i and _allowed(live.group[i], live.group[k]):
            if gone or old < 0 or distance[i, k] - live.mean[i] < live.apart[k] - live.mean[old]:
                live.partner[k], live.apart[k] = i, distance[i, k]
        elif k == i or gone:
            _find_partner(distance, live, last, k)
