"""Fitch parsimony: the fewest gains and losses that explain presence and absence on a tree."""

from dataclasses import replace

import numpy as np

from phylomotif.compute.arrays import Bits, Bools, Ints, batches, compiled, inner, light, popcount
from phylomotif.data.tree import Tree


def ancestors(tree: Tree, rows: Bools) -> Bools:
    """A most parsimonious state at every node, for each row of tip states.

    Polytomies are exact. On a tie a node keeps its parent's state, and the root is absent.
    """
    return _ancestors(tree.parent, np.array(rows, order="C"))


def turnover(tree: Tree, content: Bits) -> Ints:
    """How many families change above each node of a binary tree but the root.

    `content` has a packed row of families for each tip.
    """
    pairs = _pairs(tree)
    return np.asarray(np.sum([_turnover(pairs, words) for words in _in_strips(content)], 0))


def changes(tree: Tree, rows: Bools) -> Ints:
    """The fewest gains and losses that explain each row."""
    return np.array([fewest_changes(tree.parent, row) for row in np.array(rows, order="C")], int)


@compiled
def fewest_changes(parent: Ints, row: Bools) -> int:
    """`changes` for one row, for compiled code."""
    lean, voters = np.zeros(len(parent), np.int32), np.zeros(len(parent), np.int32)
    total = 0
    for node in range(len(parent)):
        if node < len(row):
            lean[node] = 1 if row[node] else -1
        else:
            total += (voters[node] - abs(lean[node])) // 2
        if parent[node] >= 0:
            lean[parent[node]] += np.sign(lean[node])
            voters[parent[node]] += lean[node] != 0
    return total


def by_turnover(tree: Tree, content: Bits) -> Tree:
    """A binary tree with each branch as long as one plus the families that change on it.

    Many families come and go together on some branches, whatever their length in substitutions.
    Agreement on such a branch should count for little.
    """
    return replace(tree, length=np.append(1.0 + turnover(tree, content), 0))


def expected_families(tree: Tree, content: Bits) -> Bits:
    """For each tip of a binary tree, the families that parsimony on all other tips puts there."""
    pairs = _pairs(tree)
    return np.hstack([_expected(pairs, words) for words in _in_strips(content)])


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


def _pairs(tree: Tree) -> Ints:
    """The two children of each inner node of a binary tree."""
    return np.argsort(tree.parent[:-1], kind="stable").reshape(-1, 2)


def _in_strips(content: Bits) -> list[Bits]:
    return [np.ascontiguousarray(strip.T) for strip in batches(content.T, 64)]


@light
def _agreed(has: int, lacks: int, other_has: int, other_lacks: int) -> tuple[int, int]:
    """Where two votes on 64 families add up to presence, and where to absence."""
    return (has & ~other_lacks) | (other_has & ~lacks), (lacks & ~other_has) | (other_lacks & ~has)


@inner
def _votes(pairs: Ints, words: Bits) -> tuple[Bits, Bits]:
    """For each node, the families that the tips below it say it has, and that it lacks."""
    tips, width = words.shape
    has = np.empty((tips + len(pairs), width), np.uint64)
    lacks = np.empty((tips + len(pairs), width), np.uint64)
    for tip in range(tips):
        for w in range(width):
            has[tip, w], lacks[tip, w] = words[tip, w], ~words[tip, w]
    for i in range(len(pairs)):
        a, b = pairs[i, 0], pairs[i, 1]
        for w in range(width):
            has[tips + i, w], lacks[tips + i, w] = _agreed(
                has[a, w], lacks[a, w], has[b, w], lacks[b, w]
            )
    return has, lacks


@compiled
def _turnover(pairs: Ints, words: Bits) -> Ints:
    """The changes above each node in the reconstruction of `ancestors`, 64 families at a time."""
    state, lacks = _votes(pairs, words)
    changed = np.zeros(len(state) - 1, np.int64)
    for i in range(len(pairs) - 1, -1, -1):
        for side in range(2):
            node, total = pairs[i, side], 0
            a = b = node
            if node >= len(words):
                a, b = pairs[node - len(words), 0], pairs[node - len(words), 1]
            for w in range(words.shape[1]):
                above = state[len(words) + i, w]
                own = (state[a, w] & state[b, w]) | (above & ~(lacks[a, w] & lacks[b, w]))
                state[node, w], total = own, total + popcount(own ^ above)
            changed[node] = total
    return changed


@compiled
def _expected(pairs: Ints, words: Bits) -> Bits:
    # From the root down, each node's votes from below give way to those of all other tips.
    has, lacks = _votes(pairs, words)
    for i in range(len(pairs) - 1, -1, -1):
        a, b, node = pairs[i, 0], pairs[i, 1], len(words) + i
        for w in range(words.shape[1]):
            if i == len(pairs) - 1:
                has[node, w] = lacks[node, w] = 0
            for_a = _agreed(has[node, w], lacks[node, w], has[b, w], lacks[b, w])
            has[b, w], lacks[b, w] = _agreed(has[node, w], lacks[node, w], has[a, w], lacks[a, w])
            has[a, w], lacks[a, w] = for_a
    return has[: len(words)]
