"""Presence and absence along a tree: counting changes, simulating them, and inferring a tree."""

import numpy as np

from phylomotif.analysis.arrays import Bools, Floats, Ints, compiled
from phylomotif.analysis.profiles import Profiles
from phylomotif.analysis.tree import Tree


def ancestors(tree: Tree, rows: Bools) -> Bools:
    """A most parsimonious state at every node, for each row of tip states.

    Polytomies are exact. On a tie a node keeps its parent's state, and the root is absent.
    """
    return _ancestors(tree.parent, np.ascontiguousarray(rows))


def branch_changes(tree: Tree, rows: Bools) -> Bools:
    """Whether each row changes on the branch above each node but the root, by parsimony."""
    states = ancestors(tree, rows)
    return np.asarray(states[:, :-1] != states[:, tree.parent[:-1]])


def changes(tree: Tree, rows: Bools) -> Ints:
    """The fewest gains and losses that explain each row."""
    return np.asarray(branch_changes(tree, rows).sum(axis=1))


def gains(tree: Tree, rows: Bools) -> Ints:
    """How often each row arose in the reconstruction of `ancestors`; at the root counts once."""
    states = ancestors(tree, rows)
    return np.asarray((states[:, :-1] & ~states[:, tree.parent[:-1]]).sum(axis=1) + states[:, -1])


@compiled
def _ancestors(parent: Ints, rows: Bools) -> Bools:
    nodes, tips = len(parent), rows.shape[1]
    states = np.empty((len(rows), nodes), np.bool_)
    # A node's vote is how many changes below it are saved if it is present rather than absent.
    vote = np.empty(nodes, np.int64)
    for r in range(len(rows)):
        vote[tips:] = 0
        for node in range(nodes - 1):
            if node < tips:
                vote[node] = 2 if rows[r, node] else -2
            vote[parent[node]] += min(1, max(-1, vote[node]))
        states[r, nodes - 1] = vote[nodes - 1] > 0
        for node in range(nodes - 2, -1, -1):
            above = states[r, parent[node]]
            states[r, node] = vote[node] >= -1 if above else vote[node] > 1
    return states


def evolve(tree: Tree, prevalence: Floats, events: Floats, rng: np.random.Generator) -> Bools:
    """Tip states of independent two-state Markov characters, one row for each `prevalence`.

    Row i is present with stationary probability `prevalence[i]`, and is expected to change
    `events[i]` times on the whole tree.
    """
    share = np.clip(prevalence, 1e-9, 1 - 1e-9)
    rate = events / (2 * share * (1 - share) * tree.length.sum())
    return _evolve(tree.parent, tree.length, len(tree.tips), share, rate, rng)


@compiled
def _evolve(
    parent: Ints, length: Floats, tips: int, share: Floats, rate: Floats, rng: np.random.Generator
) -> Bools:
    rows = np.empty((len(share), tips), np.bool_)
    state = np.empty(len(parent), np.bool_)
    for r in range(len(share)):
        state[-1] = rng.random() < share[r]
        # The state is drawn afresh at the points of a Poisson process laid along all branches.
        wait = rng.standard_exponential()
        for node in range(len(parent) - 2, -1, -1):
            wait -= rate[r] * length[node]
            if wait < 0:
                state[node] = rng.random() < share[r]
                wait = rng.standard_exponential()
            else:
                state[node] = state[parent[node]]
        rows[r] = state[:tips]
    return rows


def random_tree(tips: tuple[str, ...], rng: np.random.Generator) -> Tree:
    """A pure-birth tree on these tips, with all tips at the same depth."""
    size = 2 * len(tips) - 1
    parent, height, lineages = np.full(size, -1), np.zeros(size), list(range(len(tips)))
    for node in range(len(tips), size):
        height[node] = height[node - 1] + rng.exponential(1 / len(lineages))
        for _ in range(2):
            parent[lineages.pop(int(rng.integers(len(lineages))))] = node
        lineages.append(node)
    return Tree(tips, parent, height[parent] - height)


def jaccard_distances(profiles: Profiles) -> Floats:
    """One minus the share of families that two organisms have in common, for all pairs."""
    present = profiles.present.astype(np.float32)
    shared = (present.T @ present).astype(float)
    sizes = shared.diagonal()
    either = sizes[:, None] + sizes - shared
    return np.asarray((either - shared) / np.maximum(either, 1))


def infer_tree(profiles: Profiles) -> Tree:
    """Cluster organisms by gene content: average linkage on Jaccard distances."""
    from scipy.cluster.hierarchy import linkage
    from scipy.spatial.distance import squareform

    tips = len(profiles.organisms)
    merges = linkage(squareform(jaccard_distances(profiles), checks=False), "average")
    parent = np.full(2 * tips - 1, -1)
    parent[merges[:, :2].astype(int)] = np.arange(tips, 2 * tips - 1)[:, None]
    height = np.concatenate([np.zeros(tips), merges[:, 2] / 2])
    return Tree(profiles.organisms, parent, height[parent] - height).of_organisms(
        profiles.organisms
    )
