"""Building the graph of families that the clique search in `cliques.py` walks.

It is the union of all organisms' networks, without the edges that no reported module can contain.
"""

from typing import NamedTuple

import numpy as np

from phylomotif.compute.arrays import Bits, Ints, compiled, count_bits
from phylomotif.compute.blocks import Block, Runner
from phylomotif.data.networks import Networks

#: Pruning is repeated until a round keeps more than this share of the edges, after which another
#: would save little. The value is a judgement, and does not affect the modules of a full search.
_CONVERGED_SHARE = 0.9


class Graph(NamedTuple):
    """An undirected graph of families, as adjacency lists in flat arrays.

    Attributes
    ----------
    start, neighbour, edge
        For i in `start[a]:start[a + 1]`, family a is joined to `neighbour[i]` by `edge[i]`.
    linked
        For each edge, the packed set of the organisms that have it.
    bound
        For each edge, the packed set of all organisms that might carry a module with both its ends.
        Under whole support it equals `linked`.
    rank
        Each family's place in the order of rising degree. A module is found from its member of
        lowest rank, which has the fewest neighbours to search.
    """

    start: Ints
    neighbour: Ints
    edge: Ints
    linked: Bits
    bound: Bits
    rank: Ints


def build_search_graph(
    networks: Networks, positive: Bits, min_positives: int, *, partial: bool, runner: Runner
) -> Graph:
    """Return the graph of the edges that may lie in a module with enough `positive` carriers.

    Under whole support, a module's carriers have all its edges. Under `partial` support, any two
    members are linked or share a neighbour in each carrier. Dropping edges removes such neighbours,
    so under partial support the pruning is repeated.
    """
    n_families, pairs, linked = len(networks.families), networks.pairs, networks.carriers
    bound = _have_both_ends(pairs, linked, n_families) if partial else linked
    rounds = 0
    while True:
        keep = count_bits(bound & positive) >= min_positives
        pairs, linked, bound = pairs[keep], linked[keep], bound[keep]
        start, neighbour, edge = _adjacency_lists(pairs, n_families)
        rank = np.argsort(np.argsort(np.diff(start), kind="stable"))
        graph = Graph(start, neighbour, edge, linked, bound, rank)
        if not partial or not len(pairs) or (rounds and keep.mean() > _CONVERGED_SHARE):
            return graph
        rounds += 1
        words = runner(f"Bounding pairs, round {rounds}", _bound_block, graph, linked.shape[1])
        bound = np.column_stack([word for (word,) in words])


def _bound_block(graph: Graph, word: int) -> Block:
    """Work out one machine word, or 64 organisms, of every edge's new bound."""
    return (_within_two_steps(graph, graph.linked[:, word].copy()),)


@compiled
def _have_both_ends(pairs: Ints, linked: Bits, n_families: int) -> Bits:
    """Return for each edge the organisms in whose network both its families have some edge."""
    in_network = np.zeros((n_families, linked.shape[1]), np.uint64)
    both = np.empty_like(linked)
    for e in range(len(pairs)):
        for w in range(linked.shape[1]):
            in_network[pairs[e, 0], w] |= linked[e, w]
            in_network[pairs[e, 1], w] |= linked[e, w]
    for e in range(len(pairs)):
        for w in range(linked.shape[1]):
            both[e, w] = in_network[pairs[e, 0], w] & in_network[pairs[e, 1], w]
    return both


def _adjacency_lists(pairs: Ints, n_families: int) -> tuple[Ints, Ints, Ints]:
    """Return the `start`, `neighbour` and `edge` of a `Graph` with these edges."""
    # Entry i of `ends` belongs to the edge i // 2, whose other end is entry i ^ 1.
    ends = pairs.ravel()
    # NumPy sorts narrow integers by radix, which is faster.
    order = np.argsort(ends.astype(np.min_scalar_type(n_families)), kind="stable")
    start = np.append(0, np.cumsum(np.bincount(ends, minlength=n_families)))
    return start, ends[order ^ 1].astype(np.int32), (order // 2).astype(np.int32)


@compiled
def _within_two_steps(graph: Graph, linked: Bits) -> Bits:
    """Return for each edge the organisms in which its ends are linked or share a neighbour.

    This handles 64 organisms: both `linked` and the result have one machine word for each edge.
    """
    start, neighbour, edge, rank = graph.start, graph.neighbour, graph.edge, graph.rank
    # Most edges occur in none of these organisms. The others are copied to shorter adjacency lists:
    # for j in `first[a]:first[a + 1]`, a is linked to `ends[j]` in the organisms `words[j]`.
    first = np.zeros(len(start), np.uint64)
    ends, words = np.empty(len(edge), np.uint32), np.empty(len(edge), np.uint64)
    n_copied = 0
    for a in range(len(rank)):
        for i in range(start[a], start[a + 1]):
            ends[n_copied], words[n_copied] = neighbour[i], linked[edge[i]]
            n_copied += words[n_copied] != 0
        first[a + 1] = n_copied
    result = linked.copy()
    linked_to_a = np.zeros(len(rank), np.uint64)
    for a in range(len(rank)):
        for j in range(first[a], first[a + 1]):
            linked_to_a[ends[j]] = words[j]
        for i in range(start[a], start[a + 1]):
            b = neighbour[i]
            if rank[b] < rank[a]:
                share_a_neighbour = np.uint64(0)
                for j in range(first[b], first[b + 1]):
                    share_a_neighbour |= linked_to_a[ends[j]] & words[j]
                result[edge[i]] |= share_a_neighbour
        for j in range(first[a], first[a + 1]):
            linked_to_a[ends[j]] = 0
    return result
