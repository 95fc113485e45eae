"""`find_triplets`: the wording of rules, the settings, and thinning."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from phylomotif.analysis.triplets.find import find_triplets
from phylomotif.analysis.triplets.settings import Settings
from phylomotif.analysis.triplets.thinning import distant_organisms, one_per_taxon
from phylomotif.compute.blocks import ONE_THREAD
from phylomotif.data.profiles import Profiles
from phylomotif.descent.simulation import random_tree
from phylomotif.errors import PhylomotifError
from tests import awkward
from tests.analysis.triplets import naive
from validation import cog

PAPER = Settings(test="paper")
A, B = np.repeat([0, 0, 1, 1], 20), np.repeat([0, 1, 0, 1], 20)


def matrix(**rows):
    return Profiles.from_frame(pd.DataFrame(rows).T)


@pytest.mark.parametrize(
    ("kind", "rule"),
    [
        (1, "kdsA iff gutQ and y"),
        (2, "kdsA iff not (gutQ and y)"),
        (3, "kdsA iff gutQ or y"),
        (4, "kdsA iff neither gutQ nor y"),
        (5, "kdsA iff gutQ and not y"),
        (6, "kdsA iff (not gutQ) or y"),
        (7, "kdsA iff exactly one of gutQ and y"),
        (8, "kdsA iff both or neither of gutQ and y"),
    ],
)
def test_each_type_is_found_and_reads_as_a_rule(kind, rule):
    profiles = matrix(x=A, y=B, z=naive.RULES[kind](A, B))
    table = find_triplets(profiles, settings=PAPER, names={"x": "gutQ", "z": "kdsA"})
    (row,) = table[table["c"] == "z"].itertuples()
    assert (row.type, row.rule, row.u_f, row.holds, row.breaks) == (kind, rule, 1, "iff", "none")


@pytest.mark.parametrize("test", ["paper", "tree"])
@pytest.mark.parametrize("kind", range(1, 9))
def test_a_rule_names_c_a_and_b_in_that_order_and_its_counts_agree(kind, test):
    rng = np.random.default_rng(kind)
    rows = dict(zip([f"g{i}" for i in range(40)], rng.random((40, 160)) < 0.5, strict=True))
    rows["g2"] = np.array(naive.RULES[kind](rows["g7"], rows["g4"]), bool) ^ (
        rng.random(160) < 0.02
    )
    profiles = matrix(**rows)
    tree = replace(random_tree(profiles.organisms, rng), trusted=True) if test == "tree" else None
    table = find_triplets(profiles, tree, settings=Settings(test=test))
    assert {"g2", "g4", "g7"} == set(table.loc[0, ["a", "b", "c"]])
    for row in table.itertuples():
        assert re.findall(r"g\d+", row.rule) == [row.c, row.a, row.b]
        a, b, c = rows[row.a], rows[row.b], rows[row.c]
        states = np.bincount(4 * a + 2 * b + c, minlength=8).tolist()
        assert [getattr(row, f"n{state:03b}") for state in range(8)] == states
        is_met = np.array(naive.RULES[row.type](a, b), bool)
        claim = re.search("only if|iff?", row.rule)[0]
        broken = {"iff": is_met != c, "if": is_met & ~c, "only if": c & ~is_met}[claim]
        assert sum(map(int, re.findall(r"=(\d+)", row.breaks))) == broken.sum()


@pytest.mark.parametrize(
    ("flipped", "holds", "breaks"),
    [
        ([0, 1, 79], "iff", "n001=2, n110=1"),
        ([0, 1, 2], "if", "n001=3"),
        ([20, 21, 22], "only if", "n010=3"),
        ([0, 1, 2, 40, 41, 42], "loosely", "n001=3, n100=3"),
    ],
)
def test_the_counts_that_break_a_rule_tell_if_from_iff(flipped, holds, breaks):
    c = A | B
    c[flipped] ^= 1
    table = find_triplets(matrix(x=A, y=B, z=c), settings=Settings(test="paper", min_delta_u=0.1))
    assert table[["type", "holds", "breaks"]].to_numpy().tolist() == [[3, holds, breaks]]


def test_identical_profiles_are_merged_and_a_chosen_family_names_its_profile():
    profiles = matrix(x=A, x2=A, y=B, z=A & B, z2=A & B)
    columns = ["a", "c", "a_members", "b_members", "c_members"]
    merged = find_triplets(profiles, settings=PAPER)
    assert merged[columns].to_numpy().tolist() == [["x", "z", "x,x2", "y", "z,z2"]]
    requested = find_triplets(profiles, settings=Settings(test="paper", families=("z2",)))
    assert requested[columns].to_numpy().tolist() == [["x", "z2", "x,x2", "y", "z2,z"]]
    assert len(find_triplets(profiles, settings=Settings(test="paper", keep_identical=True))) == 4


@pytest.mark.parametrize("test", ["tree", "paper"])
@pytest.mark.parametrize("rows", [{"x": A * 0}, {"x": A}, {"x": A, "y": B}])
def test_too_few_profiles_give_an_empty_table(rows, test):
    table = find_triplets(matrix(**rows), settings=Settings(test=test))
    assert table.empty
    assert {"a", "b", "c", "type", "delta_u"} <= set(table)


def test_a_cut_ranking_says_so(caplog):
    table = find_triplets(matrix(x=A, y=B, z=A ^ B), settings=PAPER, top=2)
    assert (len(table), table.attrs["found"]) == (2, 3)
    assert "best 2 of 3" in caplog.text


def test_blocks_give_only_their_best_and_the_ranking_is_the_same():
    profiles, settings, sizes = awkward.profiles(60, 12), PAPER, []

    def runner(*arguments):
        for block in ONE_THREAD(*arguments):
            sizes.extend(len(part) for part in block if part.dtype.names)
            yield block

    whole = find_triplets(profiles, settings=settings)
    cut = find_triplets(profiles, settings=settings, top=25, runner=runner)
    assert len(whole) > 1000
    assert max(sizes) == 25
    pd.testing.assert_frame_equal(cut, whole[:25], check_exact=True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"min_delta_u": 1.5}, "from -1 to 1"),
        ({"min_delta_u": float("nan")}, "from -1 to 1"),
        ({"min_cell": 0}, "1 or more"),
        ({"min_cell": 21}, "need 84 organisms"),
        ({"test": "other"}, "'tree' or 'paper'"),
        ({"replicates": 0}, "1 to 1,000"),
        ({"replicates": 5, "test": "paper"}, "simulates nothing"),
        ({"families": ("w",)}, "no family 'w'"),
        ({"families": ("core",)}, "fewer than 5 organisms"),
        ({"reference": "nobody"}, "not in the cohort"),
    ],
)
def test_bad_settings_are_refused(options, message):
    with pytest.raises(PhylomotifError, match=message):
        find_triplets(matrix(x=A, y=B, core=A | 1), settings=Settings(**options))


def test_one_genome_of_each_taxon_is_kept():
    profiles = Profiles(
        ("f", "g"), tuple("abcde"), np.array([[1, 1, 1, 1, 0], [0, 1, 0, 0, 0]]) > 0
    )
    taxa = {"a": "X", "b": "X", "c": "Y", "d": "Y"}
    assert one_per_taxon(profiles, taxa) == set("bce")
    assert one_per_taxon(profiles, taxa, gene_counts=np.array([9, 1, 1, 9, 1])) == set("ade")


def test_thinning_leaves_distant_genomes_and_drops_only_the_poorer_of_close_ones():
    profiles = awkward.profiles(21, 65)
    remaining = [profiles.organisms.index(name) for name in distant_organisms(profiles, 0.25)]
    columns, sizes = profiles.present.T, profiles.present.sum(axis=0)
    assert 2 < len(remaining) < 65
    for j in range(65):
        close = [k for k in remaining if k != j and (columns[j] != columns[k]).sum() < 0.25 * 20]
        assert not close if j in remaining else any(sizes[k] >= sizes[j] for k in close)


@pytest.fixture(scope="module")
def real(shared):
    folder = shared / "cog2020"
    return folder, cog.profiles(folder, cog.cohort(folder, "profiles-182"))


def test_the_papers_search_on_real_profiles(real):
    assert (
        len(find_triplets(real[1], settings=Settings(test="paper", keep_identical=True))) == 64352
    )
