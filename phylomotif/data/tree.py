"""Rooted phylogenetic trees, stored as flat arrays so that compiled code can walk them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from phylomotif.compute.arrays import Bools, Floats, Ints
from phylomotif.errors import PhylomotifError, quoted


@dataclass(frozen=True)
class Tree:
    """A rooted tree, which may have polytomies.

    Nodes are numbered so that the tips come first, every child before its parent, and the root
    last. A loop over rising numbers therefore goes from the tips to the root.

    Attributes
    ----------
    tips
        The names of the nodes 0 to len(tips) - 1.
    parent
        The parent of each node, and -1 for the root.
    length
        The length of the branch above each node, or NaN if it is unknown.
    trusted
        Whether analyses must keep the tree even where gene content contradicts it.
    """

    tips: tuple[str, ...]
    parent: Ints
    length: Floats
    trusted: bool = False

    def of_organisms(self, organisms: Sequence[str]) -> "Tree":
        """Prune the tree to these tips, in the order given, and give every branch a usable length.

        Nodes with one child are merged away. A negative length counts as zero, and an unknown one
        as the mean of the known ones. If no branch has a positive length, all count as one. The
        result is not marked as `trusted`, even if this tree is.
        """
        tip_of = {name: tip for tip, name in enumerate(self.tips)}
        if missing := [organism for organism in organisms if organism not in tip_of]:
            raise PhylomotifError(f"The tree lacks {quoted(missing)}. Leave them out or add them.")
        length: Floats = np.ones(len(self.length))
        if (self.length[:-1] > 0).any():
            given = np.maximum(self.length, 0.0)
            length = np.where(np.isnan(given), np.nanmean(given[:-1]), given)
        tips = [tip_of[organism] for organism in organisms]
        parent, length = _prune(self.parent.tolist(), length.tolist(), tips)
        if not length.any():
            length[:-1] = 1.0
        return Tree(tuple(organisms), parent, length)

    def depths(self) -> Floats:
        """Return each node's distance from the root."""
        parent, length = self.parent.tolist(), self.length.tolist()
        depth = [0.0] * len(parent)
        for node in range(len(depth) - 2, -1, -1):
            depth[node] = depth[parent[node]] + length[node]
        return np.array(depth)

    def clade_sizes(self) -> Ints:
        """Return the number of tips in each node's clade, which is 1 for a tip."""
        sizes = (np.arange(len(self.parent)) < len(self.tips)).astype(np.int64)
        for node, parent in enumerate(self.parent[:-1].tolist()):
            sizes[parent] += sizes[node]
        return sizes

    def clade_members(self) -> Bools:
        """Return a matrix of nodes by tips that marks the tips in each node's clade."""
        members = np.eye(len(self.parent), len(self.tips), dtype=bool)
        for node, parent in enumerate(self.parent[:-1]):
            members[parent] |= members[node]
        return members

    def children(self) -> list[list[int]]:
        """Return the children of each node."""
        children: list[list[int]] = [[] for _ in self.parent]
        for node, parent in enumerate(self.parent[:-1].tolist()):
            children[parent].append(node)
        return children

    def postorder(self, key: Callable[[int], int] | None = None) -> list[int]:
        """Return the nodes so that each clade is contiguous and ends with its own root.

        Sister clades are sorted by the `key` of their roots, or else by the roots' numbers.
        """
        children = self.children()
        stack, order = [len(self.parent) - 1], []
        while stack:
            order.append(stack.pop())
            stack += sorted(children[order[-1]], key=key)
        return order[::-1]

    def tip_order(self, key: Callable[[int], int] | None = None) -> Ints:
        """Return the tips as they come in `postorder`, so that each clade is contiguous."""
        return np.array([node for node in self.postorder(key) if node < len(self.tips)])


def _prune(parent: list[int], length: list[float], tips: list[int]) -> tuple[Ints, Floats]:
    """Return the parents and branch lengths of the tree that joins these tips."""
    new_number = {tip: i for i, tip in enumerate(tips)}
    # This counts the children that lead to one of the tips. The extra entry is for parent -1.
    n_children = [0] * (len(parent) + 1)
    for node, above in enumerate(parent):
        if n_children[node] > 1:
            new_number[node] = len(new_number)
        n_children[above] += node in new_number or n_children[node] > 0
    new_parent, new_length = np.full(len(new_number), -1), np.zeros(len(new_number))
    # The last kept node is the new root. Each other one is joined to its nearest kept ancestor.
    for node, i in list(new_number.items())[:-1]:
        above, distance = parent[node], length[node]
        while above not in new_number:
            above, distance = parent[above], distance + length[above]
        new_parent[i], new_length[i] = new_number[above], distance
    return new_parent, new_length
