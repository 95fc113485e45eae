"""Putting similar genomes next to each other, for the methods that count runs of presence."""

import numpy as np

from phylomotif.compute.arrays import Floats, Ints, compiled
from phylomotif.data.profiles import Profiles
from phylomotif.notices import track_progress


def genome_order(profiles: Profiles) -> Ints:
    """Return the organisms' columns in the order along which runs are counted.

    The genomes are clustered by complete linkage on Jaccard distance. The dendrogram's branches
    are then flipped to minimise the sum of the squared distances between neighbours.
    """
    from scipy.cluster.hierarchy import linkage
    from scipy.spatial.distance import squareform

    distances = _jaccard_distances(profiles)
    merges = linkage(squareform(distances, checks=False), "complete")
    return optimal_leaf_order(merges[:, :2].astype(np.int64), distances**2)


def _jaccard_distances(profiles: Profiles) -> Floats:
    """Return the Jaccard distance between the gene contents of each two organisms."""
    present = profiles.present.astype(np.float32)
    in_both = (present.T @ present).astype(float)
    in_either = in_both.diagonal()[:, None] + in_both.diagonal() - in_both
    return np.asarray((in_either - in_both) / np.maximum(in_either, 1))


def optimal_leaf_order(merges: Ints, cost: Floats) -> Ints:
    """Return the order of a dendrogram's leaves with the least summed `cost` between neighbours.

    Row i of `merges` holds the two children of the node `len(cost) + i`, as in SciPy. The optimum
    is exact, which that of SciPy's `optimal_leaf_ordering` is not. For each two leaves, dynamic
    programming finds the cheapest order of their smallest common cluster that starts at the one
    and ends at the other. Time grows with the cube of the leaves.
    """
    n_leaves = len(cost)
    # From here on, a leaf is known by its position before any flip, so a cluster is a range.
    spans = _cluster_spans(merges)
    leaf_at = np.argsort(spans[:n_leaves, 0])
    cost = cost[np.ix_(leaf_at, leaf_at)]
    # best[i, j] is the least cost of an order of the common cluster of i and j, from i to j.
    best = np.zeros((n_leaves, n_leaves))
    for left, right in track_progress(merges, "Ordering genomes", len(merges)):
        _join_clusters(spans[left], spans[right], cost, best)

    # Trace back from the root. An entry of the stack is a node with its first and last leaf.
    _, middle, stop = spans[-1]
    first, last = np.unravel_index(best[:middle, middle:].argmin(), (middle, stop - middle))
    stack = [(len(spans) - 1, int(first), int(middle + last))]
    order = []
    while stack:
        node, head, tail = stack.pop()
        if node < n_leaves:
            order.append(node)
            continue
        left, right = merges[node - n_leaves]
        before, after = (left, right) if head < tail else (right, left)
        ends = np.arange(*_other_child(spans[before], head))
        starts = np.arange(*_other_child(spans[after], tail))
        total = best[head, ends][:, None] + cost[np.ix_(ends, starts)] + best[tail, starts]
        i, j = np.unravel_index(total.argmin(), total.shape)
        stack += [(after, int(starts[j]), tail), (before, head, int(ends[i]))]
    return np.array(order)


def _cluster_spans(merges: Ints) -> Ints:
    """Return a row (start, middle, stop) of leaf positions for each node, before any flip.

    The first child covers start to middle, and the second middle to stop. A leaf has middle = stop.
    """
    n_leaves = len(merges) + 1
    sizes = [1] * n_leaves
    for left, right in merges:
        sizes.append(sizes[left] + sizes[right])
    spans = np.zeros((len(sizes), 3), np.int64)
    for node in reversed(range(len(sizes))):
        start = spans[node, 0]
        spans[node, 1:] = start + sizes[node]
        if node >= n_leaves:
            left, right = merges[node - n_leaves]
            spans[left, 0] = start
            spans[right, 0] = spans[node, 1] = start + sizes[left]
    return spans


@compiled
def _other_child(span: Ints, leaf: int) -> tuple[int, int]:
    """Return the range of the child that lacks `leaf`, or that of the cluster if it is one leaf.

    An order of the cluster that starts at `leaf` must end in this range.
    """
    start, middle, stop = span
    return (middle, stop) if leaf < middle < stop else (start, middle)


@compiled
def _join_clusters(left: Ints, right: Ints, cost: Floats, best: Floats) -> None:
    """Fill in `best[i, j]`, the least cost from each leaf i of `left` to each leaf j of `right`.

    `left` and `right` are the rows of `_cluster_spans` for two sister clusters.
    """
    first, stop = right[0], right[2]
    for head in range(left[0], left[2]):
        # This is the least cost of passing through all of `left` and stepping to a leaf of `right`.
        entry_cost = np.full(stop - first, np.inf)
        low, high = _other_child(left, head)
        for end in range(low, high):
            _keep_cheaper(entry_cost, best[head, end], cost[end, first:stop])
        best[head, first:stop] = np.inf
        for start in range(first, stop):
            low, high = _other_child(right, start)
            _keep_cheaper(best[head, low:high], entry_cost[start - first], best[start, low:high])
        best[first:stop, head] = best[head, first:stop]


@compiled
def _keep_cheaper(costs: Floats, cost_so_far: float, step_costs: Floats) -> None:
    """Lower each of `costs` in place, if `cost_so_far` plus the matching step costs less."""
    for i in range(len(costs)):
        costs[i] = min(costs[i], cost_so_far + step_costs[i])
