"""Other trees that the organisms may have, when theirs is only inferred from gene content.

An inferred tree splits some true clades. A trait that merely marks such a clade then seems to
have arisen several times, along with the clade's genes. Null traits that evolve on the inferred
tree never do that, so the test would be too lax; null traits that evolve on a rival tree do.
"""

import numpy as np

from phylomotif.analysis.arrays import Bits, Floats, Ints, compiled, unpack
from phylomotif.analysis.blocks import ONE_THREAD, Block, Runner
from phylomotif.analysis.tree import Tree

MOST_PATTERNS = 100_000


def rival_trees(
    organisms: tuple[str, ...], patterns: Bits, *, runner: Runner = ONE_THREAD
) -> list[Tree]:
    """Two neighbour-joining trees on the cosine similarity of what the organisms carry.

    The second weighs each of the `patterns` of carriers by the odds against carrying it.
    """
    spaced = patterns[:: len(patterns) // MOST_PATTERNS + 1]
    trees = runner("Inferring rival trees", _tree_block, (spaced, len(organisms)), 2)
    return [Tree(organisms, *arrays).of_organisms(organisms) for arrays in trees]


def _tree_block(shared: tuple[Bits, int], weighted: int) -> Block:
    patterns, organisms = shared
    common = np.full((organisms, organisms), 0.5)
    for part in np.array_split(patterns, len(patterns) // 4096 + 1):
        rows = unpack(part, organisms).astype(np.float32)
        if weighted:
            rows *= np.sqrt(1 / rows.mean(axis=1, keepdims=True) - 1)
        common += rows.T @ rows
    own = np.log(common.diagonal()) / 2
    return neighbour_joining(own[:, None] + own - np.log(common))


@compiled
def neighbour_joining(distance: Floats) -> tuple[Ints, Floats]:
    """Saitou and Nei's tree as parents and lengths, rooted on the last join. Uses up `distance`."""
    tips = len(distance)
    parent, length = np.full(2 * tips - 1, -1), np.zeros(2 * tips - 1)
    node, total = np.arange(tips), distance.sum(axis=1)
    for last in range(tips - 1, 0, -1):
        mean = total / max(last - 1, 1)
        i, j, least = 0, 1, np.inf
        for b in range(1, last + 1):
            for a in range(b):
                if distance[b, a] - mean[a] - mean[b] < least:
                    i, j, least = a, b, distance[b, a] - mean[a] - mean[b]
        apart = distance[i, j]
        length[node[i]] = (apart + mean[i] - mean[j]) / 2
        length[node[j]] = apart - length[node[i]]
        parent[node[i]] = parent[node[j]] = 2 * tips - 1 - last
        node[i], joined = parent[node[i]], 0.0
        for k in range(last + 1):
            if k != i and k != j:
                new = (distance[i, k] + distance[j, k] - apart) / 2
                total[k] += new - distance[i, k] - distance[j, k]
                distance[i, k] = distance[k, i] = new
                joined += new
        total[i] = joined
        node[j], total[j] = node[last], total[last]
        for k in range(last):
            distance[j, k] = distance[k, j] = 0 if k == j else distance[last, k]
    return parent, length
