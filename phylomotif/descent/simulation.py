"""Simulating trees and gene content, for the demo, the tests and the validation."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from phylomotif.compute.arrays import Bools, Floats, Ints, compiled
from phylomotif.data.tree import Tree

#: A prevalence is kept this far from 0 and 1, where the rate of change would be infinite.
_MARGIN = 1e-9


def evolve(tree: Tree, prevalence: Floats, events: Floats, rng: Generator) -> Bools:
    """Simulate independent two-state Markov characters, and return a row of tip states for each.

    Character i is present with the stationary probability `prevalence[i]`, and is expected to be
    gained or lost `events[i]` times on the whole tree.
    """
    prevalence = np.clip(prevalence, _MARGIN, 1 - _MARGIN)
    # Drawing the state afresh changes it with the probability 2p(1 - p).
    rate = events / (2 * prevalence * (1 - prevalence) * tree.length.sum())
    return _evolve(tree.parent, tree.length, len(tree.tips), prevalence, rate, rng)


@compiled
def _evolve(
    parent: Ints, length: Floats, n_tips: int, prevalence: Floats, rate: Floats, rng: Generator
) -> Bools:
    """Draw the state afresh at the points of a Poisson process that runs along all branches."""
    rows = np.empty((len(prevalence), n_tips), np.bool_)
    state = np.empty(len(parent), np.bool_)
    for r in range(len(rows)):
        state[-1] = rng.random() < prevalence[r]
        wait = rng.standard_exponential()
        for node in range(len(parent) - 2, -1, -1):
            wait -= rate[r] * length[node]
            state[node] = state[parent[node]]
            if wait < 0:
                state[node] = rng.random() < prevalence[r]
                wait = rng.standard_exponential()
        for tip in range(n_tips):
            rows[r, tip] = state[tip]
    return rows


def random_tree(
    tips: tuple[str, ...], rng: Generator, mean_wait: Callable[[int], float] = lambda k: 1 / k
) -> Tree:
    """Return a random binary tree with all tips at the same depth.

    Going back in time, two of the k lineages merge after an exponential time with the mean
    `mean_wait(k)`. The default gives a pure-birth (Yule) tree.
    """
    n_nodes = 2 * len(tips) - 1
    parent, height = np.full(n_nodes, -1), np.zeros(n_nodes)
    lineages = list(range(len(tips)))
    for node in range(len(tips), n_nodes):
        height[node] = height[node - 1] + rng.exponential(mean_wait(len(lineages)))
        for _ in range(2):
            parent[lineages.pop(int(rng.integers(len(lineages))))] = node
        lineages.append(node)
    return Tree(tips, parent, height[parent] - height)
