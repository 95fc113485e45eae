"""Building a *backbone*: the clades that the user supplies, which tree inference must keep.

They come from a tree, or from columns such as genus and ST. A backbone may have polytomies and may
lack organisms. Gene content fills in both.
"""

from collections import Counter, defaultdict
from collections.abc import Collection

import numpy as np
import pandas as pd

from phylomotif.data.dataset import LINEAGE_COLUMNS
from phylomotif.data.tree import Tree

#: A branch of at most this share of the longest one counts as zero, with room for rounding. Such a
#: branch is how programs write a polytomy as a binary tree, so its clade is arbitrary.
_ZERO_LENGTH_SHARE = 1e-9

#: The (column, value) pairs that are known for an organism, from the largest clade to the smallest.
_Lineage = tuple[tuple[str, str], ...]


def backbone_of(tree: Tree, organisms: Collection[str]) -> Tree | None:
    """Prune a tree to these organisms, and collapse its inner branches of length zero.

    The result's tips are sorted by name, and it is not marked as `trusted`. Return None if the tree
    has fewer than three of the organisms, since it then has no clade to offer.
    """
    tips = sorted(set(tree.tips).intersection(organisms))
    if len(tips) < 3:
        return None
    tree = tree.of_organisms(tips)
    is_kept = tree.length > _ZERO_LENGTH_SHARE * tree.length.max()
    is_kept[: len(tips)] = is_kept[-1] = True  # The tips and the root always stay.
    parent = tree.parent.copy()
    for node in range(len(parent) - 2, -1, -1):
        if not is_kept[parent[node]]:
            parent[node] = parent[parent[node]]
    # The appended entry keeps the root's parent at -1.
    new_number = np.append(np.cumsum(is_kept) - 1, -1)
    return Tree(tree.tips, new_number[parent[is_kept]], tree.length[is_kept])


def lineage_tree(organisms: pd.DataFrame) -> Tree | None:
    """Return the tree that the organisms' `LINEAGE_COLUMNS` describe, or None if it has no clade.

    A clade that is filed under several parents, such as an ST under two phylogroups, goes under the
    parent that most of its organisms state. An organism that is known only down to a clade that
    others subdivide is left out, since it may belong to any of the parts. The table's index has the
    organisms' ids.
    """
    table = organisms.reindex(columns=LINEAGE_COLUMNS).itertuples(name=None)
    rows = {str(name): zip(LINEAGE_COLUMNS, row, strict=True) for name, *row in table}
    stated = {name: tuple((c, str(v)) for c, v in row if pd.notna(v)) for name, row in rows.items()}
    # For each smallest clade, count the organisms that state each full lineage for it.
    votes = defaultdict[_Lineage, Counter[_Lineage]](Counter)
    for lineage in stated.values():
        votes[_clade_key(lineage)][lineage] += 1
    # On a tie the more complete lineage wins, and then the first in alphabetical order.
    commonest = {key: min(n, key=lambda x: (-n[x], -len(x), x)) for key, n in votes.items()}
    subdivided = {lineage[:size] for lineage in commonest.values() for size in range(len(lineage))}
    agreed = {name: commonest[_clade_key(lineage)] for name, lineage in stated.items()}
    tips = {name: lineage for name, lineage in agreed.items() if lineage not in subdivided}
    clades = sorted(subdivided.union(tips.values()), key=lambda lineage: (-len(lineage), lineage))
    # Longer lineages come first, so children precede their parents. The empty lineage is the root.
    node_of = {lineage: len(tips) + i for i, lineage in enumerate(clades)}
    parent = [node_of[lineage] for lineage in tips.values()]
    parent += [node_of[lineage[:-1]] if lineage else -1 for lineage in clades]
    tree = backbone_of(Tree(tuple(tips), np.array(parent), np.ones(len(parent))), tips)
    return tree if tree and len(tree.parent) > len(tree.tips) + 1 else None


def _clade_key(lineage: _Lineage) -> _Lineage:
    """Return what identifies the smallest clade of a lineage: its name, genus and species.

    The name alone will not do, because sequence types are numbered anew in each species.
    """
    return (*(rank for rank in lineage[:-1] if rank[0] in ("genus", "species")), *lineage[-1:])
