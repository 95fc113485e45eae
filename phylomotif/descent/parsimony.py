"""Parsimony (Fitch 1971): the fewest gains and losses that explain presence and absence on a tree.

The functions that take `rows` expect one boolean for each tip in every row, and allow polytomies.
Those that take `content` expect a packed row of families for each tip, as in
`Profiles.by_organism`. They need a binary tree, and handle 64 families at once.

A node *prefers* a state if the tips below it need fewer changes when the node has that state.
"""

from dataclasses import replace

import numpy as np

from phylomotif.compute import arrays
from phylomotif.compute.arrays import Bits, Bools, Ints, popcount, row_batches
from phylomotif.data.tree import Tree

#: Packed content is worked on in strips of this many 64-bit words, which bounds the memory used.
_WORDS_PER_STRIP = 64


def count_changes(tree: Tree, rows: Bools) -> Ints:
    """Return the parsimony score of each row: the fewest gains and losses that explain it."""
    return np.array([count_row_changes(tree.parent, row) for row in np.array(rows, order="C")], int)


@arrays.compiled
def count_row_changes(parent: Ints, row: Bools) -> int:
    """Return the parsimony score of one row. Compiled code can call this."""
    # `balance` is the number of children that prefer presence less the number that prefer absence,
    # and `n_votes` is the sum of the two numbers. Each child in the minority costs one change.
    balance, n_votes = np.zeros(len(parent), np.int32), np.zeros(len(parent), np.int32)
    total = 0
    for node in range(len(parent)):
        if node < len(row):
            balance[node] = 1 if row[node] else -1
        else:
            total += (n_votes[node] - abs(balance[node])) // 2
        if parent[node] >= 0:
            balance[parent[node]] += np.sign(balance[node])
            n_votes[parent[node]] += balance[node] != 0
    return total


def ancestral_states(tree: Tree, rows: Bools) -> Bools:
    """Return a most parsimonious state of every node, as a matrix of rows by nodes.

    On a tie a node keeps its parent's state. A tie at the root is settled as absence.
    """
    return _reconstruct(tree.parent, np.array(rows, order="C"))


@arrays.compiled
def _reconstruct(parent: Ints, rows: Bools) -> Bools:
    n_nodes, n_tips = len(parent), rows.shape[1]
    states = np.empty((len(rows), n_nodes), np.bool_)
    # The changes below a node that are saved if it is present rather than absent. A tip gets 2 or
    # -2, which outweighs the one change on its own branch and so fixes its state.
    saving = np.empty(n_nodes, np.int64)
    for r in range(len(rows)):
        saving[n_tips:] = 0
        for node in range(n_nodes - 1):
            if node < n_tips:
                saving[node] = 2 if rows[r, node] else -2
            saving[parent[node]] += min(1, max(-1, saving[node]))
        states[r, n_nodes - 1] = saving[n_nodes - 1] > 0
        for node in range(n_nodes - 2, -1, -1):
            states[r, node] = saving[node] >= -1 if states[r, parent[node]] else saving[node] > 1
    return states


def count_gains(tree: Tree, rows: Bools) -> Ints:
    """Return how often each row arose in `ancestral_states`. Presence at the root counts once."""
    states = ancestral_states(tree, rows)
    return np.asarray((states[:, :-1] & ~states[:, tree.parent[:-1]]).sum(axis=1) + states[:, -1])


def changes_per_branch(tree: Tree, content: Bits) -> Ints:
    """Return how many families are gained or lost on the branch above each node but the root."""
    children = _children(tree)
    return np.asarray(np.sum([_branch_changes(children, strip) for strip in _strips(content)], 0))


def with_parsimony_lengths(tree: Tree, content: Bits) -> Tree:
    """Return the tree with each branch as long as one plus the families that change on it.

    Many families come and go together on some branches, whatever their length in substitutions.
    That two characters both change on such a branch should count for little.
    """
    return replace(tree, length=np.append(1.0 + changes_per_branch(tree, content), 0))


def expected_families(tree: Tree, content: Bits) -> Bits:
    """Return for each tip the packed families that parsimony on all the other tips puts there."""
    children = _children(tree)
    return np.hstack([_leave_one_out(children, strip) for strip in _strips(content)])


def _children(tree: Tree) -> Ints:
    """Return the two children of each inner node of a binary tree. Row i is for node n_tips + i."""
    return np.argsort(tree.parent[:-1], kind="stable").reshape(-1, 2)


def _strips(content: Bits) -> list[Bits]:
    """Split packed content by families, into strips that each have a row for every tip."""
    return [np.ascontiguousarray(strip.T) for strip in row_batches(content.T, _WORDS_PER_STRIP)]


@arrays.compiled_helper_no_alloc
def _combine(has_a: int, lacks_a: int, has_b: int, lacks_b: int) -> tuple[int, int]:
    """Return the joint (has, lacks) of two nodes' preferences for 64 families. Opposites cancel."""
    return (has_a & ~lacks_b) | (has_b & ~lacks_a), (lacks_a & ~has_b) | (lacks_b & ~has_a)


@arrays.compiled_helper
def _preferences(children: Ints, content: Bits) -> tuple[Bits, Bits]:
    """Return for each node the families that it prefers to have, and those it prefers to lack."""
    n_tips, n_words = content.shape
    has = np.empty((n_tips + len(children), n_words), np.uint64)
    lacks = np.empty((n_tips + len(children), n_words), np.uint64)
    for tip in range(n_tips):
        for w in range(n_words):
            has[tip, w], lacks[tip, w] = content[tip, w], ~content[tip, w]
    for i in range(len(children)):
        node, a, b = n_tips + i, children[i, 0], children[i, 1]
        for w in range(n_words):
            has[node, w], lacks[node, w] = _combine(has[a, w], lacks[a, w], has[b, w], lacks[b, w])
    return has, lacks


@arrays.compiled
def _branch_changes(children: Ints, content: Bits) -> Ints:
    """Count the changes above each node, in the same reconstruction as `ancestral_states`."""
    # From the root down, each node's row of `has` turns from its preference into its final state.
    has, lacks = _preferences(children, content)
    n_tips = len(content)
    n_changes = np.zeros(len(has) - 1, np.int64)
    for i in range(len(children) - 1, -1, -1):
        for side in range(2):
            node, total = children[i, side], 0
            # A node differs from its parent only if both its children, a and b, prefer that. A tip
            # stands in for both of them.
            a = b = node
            if node >= n_tips:
                a, b = children[node - n_tips, 0], children[node - n_tips, 1]
            for w in range(content.shape[1]):
                above = has[n_tips + i, w]
                has[node, w] = (has[a, w] & has[b, w]) | (above & ~(lacks[a, w] & lacks[b, w]))
                total += popcount(has[node, w] ^ above)
            n_changes[node] = total
    return n_changes


@arrays.compiled
def _leave_one_out(children: Ints, content: Bits) -> Bits:
    """Return `expected_families` for one strip of the families."""
    # From the root down, each node's preference by the tips below it is replaced with that by all
    # other tips, which combines those of its parent and its sibling. The root has no other tips.
    has, lacks = _preferences(children, content)
    for i in range(len(children) - 1, -1, -1):
        node, a, b = len(content) + i, children[i, 0], children[i, 1]
        for w in range(content.shape[1]):
            if i == len(children) - 1:
                has[node, w] = lacks[node, w] = 0
            outside_a = _combine(has[node, w], lacks[node, w], has[b, w], lacks[b, w])
            has[b, w], lacks[b, w] = _combine(has[node, w], lacks[node, w], has[a, w], lacks[a, w])
            has[a, w], lacks[a, w] = outside_a
    return has[: len(content)]
