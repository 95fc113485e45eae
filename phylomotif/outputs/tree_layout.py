"""Where a tree's nodes stand in a drawing."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from phylomotif.compute.arrays import Floats, Ints
from phylomotif.data.tree import Tree


@dataclass(frozen=True, eq=False)
class ShownTree:
    """A tree with its root on the left. `unit` is that of its branches, if they have one."""

    tree: Tree
    description: str
    unit: str | None

    @cached_property
    def order(self) -> Ints:
        """The tips from the top down, with the smaller of two clades first."""
        children, sizes = self.tree.children(), self.tree.sizes()
        stack, order = [len(sizes) - 1], []
        while stack:
            node = stack.pop()
            stack += sorted(children[node], key=lambda child: -sizes[child])
            order += [node] * (not children[node])
        return np.array(order)

    @cached_property
    def x(self) -> Floats:
        return self.tree.depths()

    @cached_property
    def y(self) -> Floats:
        """Each tip has a row of its own, and a node stands midway between its outer children."""
        rows = np.argsort(self.order).astype(float).tolist()
        for children in self.tree.children()[len(rows) :]:
            below = [rows[child] for child in children]
            rows.append((min(below) + max(below)) / 2)
        return np.array(rows)
