"""The family graph that the search walks: only the pairs that a wanted module can contain."""

from typing import NamedTuple

import numpy as np

from phylomotif.analysis.arrays import Bits, Ints, compiled, count
from phylomotif.analysis.blocks import Block, Runner
from phylomotif.analysis.networks import Networks

EDGES_PER_BLOCK = 100_000


class Graph(NamedTuple):
    """Family a meets `neighbour[i]` by the edge `edge[i]`, for i in `start[a]:start[a + 1]`.

    `linked[e]` holds the organisms that have edge e, and `reach[e]` all that can carry a module
    with both its ends. A module belongs to the neighbourhood of its member of lowest `rank`.
    """

    start: Ints
    neighbour: Ints
    edge: Ints
    linked: Bits
    reach: Bits
    rank: Ints


def search_graph(
    networks: Networks, counted: Bits, floor: int, *, partial: bool, runner: Runner
) -> Graph:
    """Drop the pairs that lie in no module with `floor` carriers among the `counted` organisms.

    A whole module's carriers have all its edges. In a partial module's carriers, any two members
    are linked or share a neighbour; dropping pairs removes such neighbours, so that is repeated
    while it drops a tenth of them.
    """
    families, pairs, linked = len(networks.families), networks.pairs, networks.carriers
    reach = _in_both_ends(pairs, linked, families) if partial else linked
    rounds = 0
    while True:
        keep = count(reach & counted) >= floor
        pairs, linked, reach = pairs[keep], linked[keep], reach[keep]
        start, neighbour, edge = _adjacency(pairs, families)
        rank = np.argsort(np.argsort(np.diff(start), kind="stable"))
        graph = Graph(start, neighbour, edge, linked, reach, rank)
        if not partial or not len(pairs) or (rounds and keep.mean() > 0.9):
            return graph
        rounds += 1
        blocks = len(pairs) // EDGES_PER_BLOCK + 1
        reach = np.empty_like(linked)
        label = f"Bounding pairs, round {rounds}"
        shared = graph, np.take(linked.T, edge, axis=1), blocks
        for edges, within in runner(label, _reach_block, shared, blocks):
            reach[edges] = within


def _reach_block(shared: tuple[Graph, Bits, int], block: int) -> Block:
    graph, by_word, blocks = shared
    return _within_two_steps(graph, by_word, np.arange(block, len(graph.rank), blocks))


@compiled
def _in_both_ends(pairs: Ints, linked: Bits, families: int) -> Bits:
    present = np.zeros((families, linked.shape[1]), np.uint64)
    both = np.empty_like(linked)
    for e in range(len(pairs)):
        for w in range(linked.shape[1]):
            present[pairs[e, 0], w] |= linked[e, w]
            present[pairs[e, 1], w] |= linked[e, w]
    for e in range(len(pairs)):
        for w in range(linked.shape[1]):
            both[e, w] = present[pairs[e, 0], w] & present[pairs[e, 1], w]
    return both


@compiled
def _adjacency(pairs: Ints, families: int) -> tuple[Ints, Ints, Ints]:
    start = np.zeros(families + 1, np.int64)
    for end in pairs.ravel():
        start[end + 1] += 1
    start = np.cumsum(start)
    free = start.copy()
    neighbour, edge = np.empty(pairs.size, np.int32), np.empty(pairs.size, np.int32)
    for e in range(len(pairs)):
        for side in range(2):
            a = pairs[e, side]
            neighbour[free[a]], edge[free[a]] = pairs[e, 1 - side], e
            free[a] += 1
    return start, neighbour, edge


@compiled
def _within_two_steps(graph: Graph, by_word: Bits, families: Ints) -> tuple[Ints, Bits]:
    """The edges from `families` to lower ranks, and where their ends are within two steps.

    `by_word[w, i]` is word w of the organisms of `edge[i]`, so that the inner loop is a stream.
    """
    start, neighbour, edge, _, _, rank = graph
    edges = np.empty(len(edge) // 2, np.int32)
    within = np.empty((len(edges), len(by_word)), np.uint64)
    to_a = np.zeros(len(rank), np.uint64)
    found = first = 0
    for a in families:
        for w in range(len(by_word)):
            words, found = by_word[w], first
            for i in range(start[a], start[a + 1]):
                to_a[neighbour[i]] = words[i]
            for i in range(start[a], start[a + 1]):
                b = neighbour[i]
                if rank[b] < rank[a]:
                    word = words[i]
                    for j in range(np.uint64(start[b]), np.uint64(start[b + 1])):
                        word |= to_a[np.uint32(neighbour[j])] & words[j]
                    edges[found], within[found, w] = edge[i], word
                    found += 1
            for i in range(start[a], start[a + 1]):
                to_a[neighbour[i]] = 0
        first = found
    return edges[:found].copy(), within[:found].copy()
