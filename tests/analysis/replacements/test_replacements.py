"""Replacements, and groups that travel together, in memory."""

from functools import cache

import numpy as np
import pytest

from phylomotif.analysis.pairs.scoring import find_pairs
from phylomotif.analysis.replacements.find import find_replacements
from phylomotif.data.profiles import Profiles
from phylomotif.descent.simulation import evolve, random_tree
from phylomotif.errors import PhylomotifError


@cache
def planted():
    """Return simulated profiles, their tree, and the rows of the planted genes by name.

    `needs` always comes with one of `old`, `new` and `third`. Every genome has `thyA` or `thyX`,
    and the pathway `p` or the pathway `q`. The 60 `phage` families travel together.
    """
    rng = np.random.default_rng(0)
    tree = random_tree(tuple(f"o{j:03}" for j in range(500)), rng)
    shares = np.array([0.8, 0.5, 0.1, 0.5, 0.5, 0.3])
    needs, side, rare, thy, way, phage = evolve(
        tree, shares, np.array([70, 200, 50, 150, 150, 90.0]), rng
    )
    genes = {"needs": needs, "old": needs & side & ~rare, "new": needs & ~side & ~rare}
    genes |= {"third": needs & rare, "thyA": thy, "thyX": ~thy}
    for name, carriers, size in (("p", way, 3), ("q", ~way, 3), ("phage", phage, 60)):
        genes |= {f"{name}{i}": carriers ^ (rng.random(500) < 0.01) for i in range(size)}
    others = evolve(tree, rng.uniform(0.1, 0.9, 600), rng.uniform(2, 90, 600), rng)
    names = [*genes, *(f"x{i:03}" for i in range(len(others)))]
    return Profiles(names, tree.tips, np.vstack([*genes.values(), others])), tree, genes


def test_pairs_come_with_their_partner_their_group_and_a_third_gene():
    profiles, tree, genes = planted()
    table = find_replacements(profiles, tree=tree)
    rows = {frozenset((row.a, row.b)): row for row in table.query("q_value <= 0.05").itertuples()}
    assert sum(any(name[0] == "x" for name in pair) for pair in rows) <= 0.1 * len(rows)
    row = rows[frozenset(("old", "new"))]
    assert (row.c, row.both, row.candidates.split(",")[0]) == ("needs", 0, "third")
    assert row.gap_organisms.split(",") == np.array(profiles.organisms)[genes["third"]].tolist()
    assert table.loc[rows[frozenset(("thyA", "thyX"))].Index, ["c"]].isna().all()
    ways = table[table["group"] == rows[frozenset(("p0", "q0"))].group]
    assert len(ways) == 9 and ways["a"].str[0].nunique() == ways["b"].str[0].nunique() == 1
    requested = find_replacements(profiles, tree=tree, families="thyX", top=1)
    assert requested[["a", "b"]].to_numpy().tolist() == [["thyX", "thyA"]]


def test_a_sign_keeps_its_pairs_in_their_order():
    profiles, tree, _ = planted()
    few = profiles.take_rows(np.arange(12))
    all_pairs = find_pairs(few, tree=tree)
    for sign in (1, -1):
        of_sign = all_pairs[all_pairs["sign"] == sign][["a", "b", "score"]].reset_index(drop=True)
        assert find_pairs(few, tree=tree, sign=sign)[["a", "b", "score"]].equals(of_sign)
    with pytest.raises(PhylomotifError, match="method tree only"):
        find_pairs(few, method="jaccard", sign=1)


def test_a_prophage_is_one_group():
    profiles, tree, genes = planted()
    (group,) = find_pairs(profiles, tree=tree, top=1).attrs["groups"]
    assert group["families"] == sorted(name for name in genes if name.startswith("phage"))
    assert group["changes"] > 30
