"""Phylogenetic trees as flat arrays."""

import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from phylomotif.analysis.arrays import Floats, Ints, compiled
from phylomotif.errors import PhylomotifError, some

MOST_NESTING = 100_000

#: A comment, a name in quotes, or a bare name or number.
_NEWICK_WORD = re.compile(r"\[[^\[\]]*\]|'[^']*'|([^\s(),:;\[\]'][^\s(),:;\[\]]*)")


@dataclass(frozen=True)
class Tree:
    """Nodes 0 to len(tips) - 1 are the tips. Children come before parents, and the root last.

    `parent` is -1 for the root. `length` is the branch above each node, NaN where unknown.
    """

    tips: tuple[str, ...]
    parent: Ints
    length: Floats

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
        nodes, parent, length = _restrict(self.parent, given, np.array(kept, np.int64))
        if not length.any():
            length[:-1] = 1.0
        return Tree(tuple(organisms), parent[:nodes], length)

    def depths(self) -> Floats:
        """Each node's distance from the root."""
        depth = np.zeros(len(self.parent))
        for node in range(len(depth) - 2, -1, -1):
            depth[node] = depth[self.parent[node]] + self.length[node]
        return depth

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

    def covariance(self) -> Floats:
        """The length of the path from the root that each two tips share."""
        tips, depth = len(self.tips), self.depths()
        rank = np.argsort(self.tip_order())
        first = np.concatenate([rank, np.full(len(depth) - tips, tips)])
        last = np.concatenate([rank + 1, np.zeros(len(depth) - tips, int)])
        for node, parent in enumerate(self.parent[:-1]):
            first[parent] = min(first[parent], first[node])
            last[parent] = max(last[parent], last[node])
        shared = np.diag(depth[:tips][np.argsort(rank)])
        for node, parent in enumerate(self.parent[:-1]):
            clade = slice(first[node], last[node])
            shared[clade, first[parent] : first[node]] = depth[parent]
            shared[clade, last[node] : last[parent]] = depth[parent]
        return shared[np.ix_(rank, rank)]


@compiled
def _restrict(parent: Ints, length: Floats, kept: Ints) -> tuple[int, Ints, Floats]:
    size = len(parent)
    new = np.full(size, -1)
    new[kept] = np.arange(len(kept))
    live_children = np.zeros(size, np.int64)
    nodes = len(kept)
    for node in range(size):
        if live_children[node] > 1:
            new[node] = nodes
            nodes += 1
        if (new[node] >= 0 or live_children[node] > 0) and parent[node] >= 0:
            live_children[parent[node]] += 1
    new_parent, new_length = np.full(nodes, -1), np.zeros(nodes)
    for node in range(size):
        if 0 <= new[node] < nodes - 1:
            above, total = parent[node], length[node]
            while new[above] < 0:
                above, total = parent[above], total + length[above]
            new_parent[new[node]], new_length[new[node]] = new[above], total
    return nodes, new_parent, new_length


def _quoted(word: re.Match[str]) -> str:
    """Quote a bare name with marks that Newick allows and the parser, made for NEXUS, does not."""
    if word[1] is None or set(word[1]).isdisjoint("={}\\"):
        return word[0]
    return "'" + word[1].replace("'", "''") + "'"


def parse_newick(text: str) -> Tree:
    """Read one Newick tree. Tip names are kept as they are, underscores included."""
    import dendropy

    marks = np.frombuffer(_NEWICK_WORD.sub("", text).encode(errors="replace"), np.uint8)
    nesting = int(np.cumsum((marks == ord("(")) * 1 - (marks == ord(")"))).max(initial=0))
    if nesting > MOST_NESTING:
        raise PhylomotifError(
            f"the tree is nested {nesting:,} deep, and the limit is {MOST_NESTING:,}. Root it at "
            "its midpoint, or prune it to your organisms."
        )
    # The parser recurses once for each level of nesting.
    recursion_limit = sys.getrecursionlimit()
    sys.setrecursionlimit(recursion_limit + nesting)
    try:
        trees = dendropy.TreeList.get(
            data=_NEWICK_WORD.sub(_quoted, text),
            schema="newick",
            preserve_underscores=True,
            suppress_leaf_node_taxa=True,
        )
    except dendropy.utility.error.DataParseError as error:
        raise PhylomotifError(
            f"line {error.line_num}, column {error.col_num}: not a Newick tree "
            f"({error.message}). Export the tree again as Newick, ending in ';'."
        ) from error
    finally:
        sys.setrecursionlimit(recursion_limit)
    if len(trees) != 1:
        raise PhylomotifError(f"found {len(trees)} trees. Keep exactly one in the file.")
    nodes = sorted(trees[0].postorder_node_iter(), key=lambda node: not node.is_leaf())
    tips = [node.label for node in nodes if node.is_leaf()]
    if len(tips) < 2 or not all(tips):
        raise PhylomotifError("a tree needs at least two tips, each with a name.")
    names, counts = np.unique(tips, return_counts=True)
    if (counts > 1).any():
        raise PhylomotifError(f"the tips {some(names[counts > 1])} occur twice. Rename one each.")
    index = {node: i for i, node in enumerate(nodes)}
    length = np.array([node.edge.length for node in nodes], float)
    if np.isinf(length).any():
        raise PhylomotifError("a branch has an infinite length. Give it a finite one.")
    return Tree(tuple(tips), np.array([index.get(n.parent_node, -1) for n in nodes]), length)


def to_newick(tree: Tree) -> str:
    """Write a tree with quoted tip names."""
    text = {i: "'" + tip.replace("'", "''") + "'" for i, tip in enumerate(tree.tips)}
    for node, children in enumerate(tree.children()):
        if children:
            text[node] = "(" + ",".join(text.pop(child) for child in children) + ")"
        if tree.parent[node] >= 0 and not np.isnan(tree.length[node]):
            text[node] += f":{float(tree.length[node])!r}"
    return text[len(tree.parent) - 1] + ";"
