"""Neighbour joining (Saitou and Nei 1987), constrained to keep the clades of a backbone tree.

With m clusters left, the criterion for joining i and j is d(i, j) - r(i) - r(j), where the
*divergence* r(i) is the sum of i's distances divided by m - 2. Lower is better.

Each cluster remembers its best partner, as in the fast variant of Elias and Lagergren (2005), so
the time is about quadratic. A pair is joined only when each is the other's best partner.
"""

from typing import NamedTuple

import numpy as np

from phylomotif.compute.arrays import Floats, Ints, compiled, compiled_helper_no_alloc

#: The clade of a cluster that the backbone does not constrain, and which may join any other.
NO_CLADE = -1


class _Clusters(NamedTuple):
    """The state of the joining. With m clusters left, the first m entries of each array are in use.

    Attributes
    ----------
    distance
        The square matrix of distances between the clusters.
    node
        Each cluster's node in the tree that is being built.
    clade
        The smallest clade of the backbone that the cluster is a proper part of, or `NO_CLADE`.
    total, divergence
        The sum of the cluster's distances, and that sum divided by m - 2.
    partner, partner_distance
        The cluster's best partner so far, or -1 while none is allowed, and the distance to it.
    """

    distance: Floats
    node: Ints
    clade: Ints
    total: Floats
    divergence: Floats
    partner: Ints
    partner_distance: Floats


def neighbour_joining(distance: Floats, clade: Ints, clade_parent: Ints) -> Ints:
    """Return the `Tree.parent` array of a binary tree, which is rooted at the last join.

    Parameters
    ----------
    distance
        The square matrix of distances between the tips. It is overwritten.
    clade
        For each tip, the number of the smallest backbone clade that holds it, or `NO_CLADE`.
    clade_parent
        For each clade, the next larger one, or `NO_CLADE` for the root.
    """
    n_tips = len(distance)
    parents = np.concatenate((clade, clade_parent))
    n_parts = np.bincount(parents[parents != NO_CLADE], minlength=len(clade_parent))
    total = distance.sum(axis=1, dtype=float)
    divergence = (total / max(n_tips - 2, 1)).astype(distance.dtype)
    node, partner = np.arange(n_tips), np.full(n_tips, -1)
    state = _Clusters(distance, node, clade.copy(), total, divergence, partner, divergence.copy())
    parent = np.full(2 * n_tips - 1, -1)
    _join_all(state, n_parts, clade_parent, parent)
    return parent


@compiled
def _join_all(state: _Clusters, n_parts: Ints, clade_parent: Ints, parent: Ints) -> None:
    """Fill in `parent`. `n_parts` counts the parts of each clade that are not yet joined."""
    n_tips, node, clade = len(state.node), state.node, state.clade
    for i in range(n_tips):
        _find_partner(state, n_tips, i)
    for m in range(n_tips, 1, -1):
        i, j = _next_pair(state, m)
        # New nodes are numbered on from the tips, so this join makes the node 2 * n_tips - m.
        parent[node[i]] = parent[node[j]] = 2 * n_tips - m
        # An unconstrained cluster takes on the clade of its partner, as `NO_CLADE` is the lowest.
        new_clade = max(clade[i], clade[j])
        if new_clade != NO_CLADE and clade[i] == clade[j]:
            n_parts[new_clade] -= 1
            # A clade that is complete becomes one part of the next larger clade.
            if n_parts[new_clade] == 1:
                new_clade = clade_parent[new_clade]
        node[i], clade[i] = 2 * n_tips - m, new_clade
        _join(state, m, i, j)


@compiled_helper_no_alloc
def _may_join(clade: int, other_clade: int) -> bool:
    return (clade == other_clade) | (clade == NO_CLADE) | (other_clade == NO_CLADE)


@compiled_helper_no_alloc
def _find_partner(state: _Clusters, m: int, i: int) -> float:
    """Store the best partner of cluster i, the first on a tie, and return their criterion."""
    row, divergence, clade = state.distance[i], state.divergence, state.clade
    lowest, best = np.inf, -1
    for j in range(m):
        if row[j] - divergence[j] < lowest and j != i and _may_join(clade[i], clade[j]):
            lowest, best = row[j] - divergence[j], j
    state.partner[i], state.partner_distance[i] = best, row[best]
    return float(row[best] - (divergence[i] + divergence[best]))


@compiled_helper_no_alloc
def _next_pair(state: _Clusters, m: int) -> tuple[int, int]:
    """Return two clusters i < j that are each other's best partners.

    Remembered partners may be out of date. So this starts from the best remembered pair, and moves
    from partner to partner for as long as the criterion falls.
    """
    divergence, partner = state.divergence, state.partner
    lowest, i = np.inf, 0
    for k in range(m):
        if partner[k] >= 0:
            criterion = state.partner_distance[k] - (divergence[k] + divergence[partner[k]])
            if criterion < lowest:
                lowest, i = criterion, k
    lowest = _find_partner(state, m, i)
    while True:
        j = partner[i]
        criterion = _find_partner(state, m, j)
        if not criterion < lowest:
            return (i, j) if i < j else (j, i)
        lowest, i = criterion, j


@compiled_helper_no_alloc
def _join(state: _Clusters, m: int, i: int, j: int) -> None:
    """Put the union of clusters i and j in the place of i, and the last cluster in that of j."""
    distance, node, clade, total, divergence, partner, partner_distance = state
    last = m - 1
    between, new_total = distance[i, j], 0.0
    for k in range(m):
        to_union = (distance[i, k] + distance[j, k] - between) / 2
        total[k] += to_union - distance[i, k] - distance[j, k]
        distance[i, k] = distance[k, i] = to_union if k != i and k != j else 0
        new_total += distance[i, k]
    total[i] = new_total
    for k in range(last):
        distance[j, k] = distance[k, j] = distance[last, k] if k != j else 0
    node[j], clade[j], total[j] = node[last], clade[last], total[last]
    partner[j], partner_distance[j] = partner[last], partner_distance[last]
    for k in range(last):
        divergence[k] = total[k] / max(last - 2, 1)
    # The union becomes the partner of each cluster that lost its partner, or that it suits better.
    for k in range(last):
        lost_partner = (partner[k] == i) | (partner[k] == j)
        partner[k] = old = j if partner[k] == last else partner[k]  # The last cluster moved to j.
        if k != i and _may_join(clade[i], clade[k]):
            criterion = distance[i, k] - divergence[i]
            if lost_partner or old < 0 or criterion < partner_distance[k] - divergence[old]:
                partner[k], partner_distance[k] = i, distance[i, k]
        elif k == i or lost_partner:
            _find_partner(state, last, k)
