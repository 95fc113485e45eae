"""Phylogenetic trees as flat arrays."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from phylomotif.compute.arrays import Floats, Ints
from phylomotif.errors import PhylomotifError, some


@dataclass(frozen=True)
class Tree:
    """Nodes 0 to len(tips) - 1 are the tips. Children come before parents, and the root last.

    `parent` is -1 for the root. `length` is the branch above each node, NaN where unknown.
    A `trusted` tree is kept even where gene content contradicts it.
    """

    tips: tuple[str, ...]
    parent: Ints
    length: Floats
    trusted: bool = False

    def of_organisms(self, organisms: Sequence[str]) -> "Tree":
        """The tree that joins these tips, in the order given, ready for computing on.

        Nodes with one child are merged away. A negative length counts as zero and an unknown one
        as the mean of the known ones; if no branch has a positive length, all count as one.
        """
        row = {tip: i for i, tip in enumerate(self.tips)}
        if missing := [organism for organism in organisms if organism not in row]:
            raise PhylomotifError(f"The tree lacks {some(missing)}. Leave them out or add them.")
        kept = [row[organism] for organism in organisms]
        given = np.maximum(self.length, 0.0)
        if (given[:-1] > 0).any():
            given = np.where(np.isnan(given), np.nanmean(given[:-1]), given)
        else:
            given = np.ones(len(given))
        parent, length = _restrict(self.parent.tolist(), given.tolist(), kept)
        if not length.any():
            length[:-1] = 1.0
        return Tree(tuple(organisms), parent, length)

    def depths(self) -> Floats:
        """Each node's distance from the root."""
        parent, length, depth = self.parent.tolist(), self.length.tolist(), [0.0] * len(self.parent)
        for node in range(len(depth) - 2, -1, -1):
            depth[node] = depth[parent[node]] + length[node]
        return np.array(depth)

    def sizes(self) -> Ints:
        """The number of tips below each node."""
        sizes = (np.arange(len(self.parent)) < len(self.tips)).astype(np.int64)
        for node, parent in enumerate(self.parent[:-1].tolist()):
            sizes[parent] += sizes[node]
        return sizes

    def children(self) -> list[list[int]]:
        """The children of each node."""
        children: list[list[int]] = [[] for _ in self.parent]
        for node, parent in enumerate(self.parent[:-1].tolist()):
            children[parent].append(node)
        return children

    def tip_order(self) -> Ints:
        """The tips from top to bottom of a drawing, in which every clade is one stretch."""
        children, stack, order = self.children(), [len(self.parent) - 1], []
        while stack:
            node = stack.pop()
            stack.extend(reversed(children[node]))
            if node < len(self.tips):
                order.append(node)
        return np.array(order)


def _restrict(parent: list[int], length: list[float], kept: list[int]) -> tuple[Ints, Floats]:
    new, live_children = {tip: i for i, tip in enumerate(kept)}, [0] * (len(parent) + 1)
    for node, above in enumerate(parent):
        if live_children[node] > 1:
            new[node] = len(new)
        live_children[above] += node in new or live_children[node] > 0
    new_parent, new_length = np.full(len(new), -1), np.zeros(len(new))
    for node, i in list(new.items())[:-1]:
        above, total = parent[node], length[node]
        while above not in new:
            above, total = parent[above], total + length[above]
        new_parent[i], new_length[i] = new[above], total
    return new_parent, new_length
