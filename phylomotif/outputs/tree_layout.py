"""The coordinates of a tree's nodes in a drawing, for both the figures and the report's maps."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from phylomotif.compute.arrays import Floats, Ints
from phylomotif.data.tree import Tree


@dataclass(frozen=True, eq=False)
class TreeLayout:
    """A tree laid out with its root on the left and one row for each tip.

    Attributes
    ----------
    description
        What captions call the tree, such as "a tree inferred from gene content".
    unit
        The unit of the branch lengths, or None if they have no scale.
    """

    tree: Tree
    description: str
    unit: str | None

    @cached_property
    def order(self) -> Ints:
        """The tips from the top row down. Of sister clades, the smaller comes first."""
        sizes = self.tree.clade_sizes()
        return self.tree.tip_order(key=lambda node: -sizes[node])[::-1]

    @cached_property
    def x(self) -> Floats:
        """Each node's distance from the root."""
        return self.tree.depths()

    @cached_property
    def y(self) -> Floats:
        """Each node's row. An inner node lies midway between its highest and lowest children."""
        rows = np.argsort(self.order).astype(float).tolist()
        for children in self.tree.children()[len(rows) :]:
            child_rows = [rows[child] for child in children]
            rows.append((min(child_rows) + max(child_rows)) / 2)
        return np.array(rows)
