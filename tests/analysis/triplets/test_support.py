"""The tree test: support, the search for triangles, variants, decoys and q-values."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

from phylomotif.analysis.triplets import decoys, tree_search, triangles, variants
from phylomotif.analysis.triplets.find import find_triplets
from phylomotif.analysis.triplets.hits import HIT
from phylomotif.analysis.triplets.selection import SearchProfiles
from phylomotif.analysis.triplets.settings import Settings
from phylomotif.analysis.triplets.support import support
from phylomotif.analysis.triplets.tree_search import TreeSearch
from phylomotif.compute.blocks import ONE_THREAD, Threads
from phylomotif.data.dataset import Dataset
from phylomotif.data.profiles import Profiles
from phylomotif.descent.model import Descent
from phylomotif.descent.parsimony import count_changes
from phylomotif.descent.simulation import evolve
from tests import awkward
from tests.analysis.triplets import naive
from validation.error_rates import within_level
from validation.triplets_calibration import MODELS, trial


@pytest.mark.parametrize("name", [*awkward.TREES, *awkward.SIZES])
def test_support_equals_generalised_least_squares(name):
    tree = awkward.odd_tree(name) if name in awkward.TREES else awkward.tree(name)
    profiles = awkward.changed(awkward.profiles(9, len(tree.tips), seed=1), {}, tree.tips)
    table = find_triplets(profiles, settings=Settings(test="paper", min_delta_u=-1))
    descent, present = Descent.fit(profiles, tree), profiles.present
    rows = table[["a", "b", "c"]].map(profiles.families.index).to_numpy(np.int32).copy()
    hits = np.zeros(len(rows), HIT)
    hits["members"], hits["type"], hits["delta_u"] = rows, table["type"], np.arange(len(rows)) % 2
    actual = support(descent.contrasts(0.1), profiles.bits, hits)
    is_small = len(tree.tips) < 400
    expected = [
        naive.support(descent.tree, *present[members], kind, sharp and is_small)
        for members, kind, sharp, _ in hits
    ]
    assert len(expected) > 5
    np.testing.assert_allclose(actual, expected, atol=1e-5)


def entangled(genomes=120):
    """Return sixteen profiles, of which half are noisy rules of the others, and their tree."""
    rng = np.random.default_rng(2)
    rows = rng.random((16, genomes)) < rng.uniform(0.25, 0.6, (16, 1))
    for i in range(8):
        a, b = rows[rng.choice(np.arange(i + 1, 16), 2, replace=False)] * 1
        rows[i] = naive.RULES[1 + i](a, b) ^ (rng.random(genomes) < 0.05)
    tree = awkward.tree(genomes)
    return Profiles([f"f{i:02}" for i in range(16)], tree.tips, rows), replace(tree, trusted=True)


@pytest.mark.parametrize("max_triangles", [1 << 17, 8])
def test_the_search_finds_every_triangle_from_its_floor_up(max_triangles, monkeypatch):
    monkeypatch.setattr(triangles, "_MAX_BLOCK_TRIANGLES", max_triangles)
    monkeypatch.setattr(tree_search, "MIN_SUPPORT_Z", 1.0)
    monkeypatch.setattr(triangles, "LARGE_COHORT", 0)
    monkeypatch.setattr(triangles.TriangleSearch, "as_rules", as_untyped_hits)
    profiles, tree = entangled()
    search = TreeSearch.prepare(Dataset(profiles=profiles, tree=tree), Settings(replicates=1))
    findings, present = search.run(ONE_THREAD), search.profiles.present
    actual = {tuple(hit["members"]): hit["score"] for hit in findings.hits if hit["type"] == 0}
    expected = {
        rows: value * naive.discount(search.contrasts(present[list(rows)]).astype(float))
        for rows in combinations(range(len(present)), 3)
        if (value := naive.support(search.descent.tree, *present[list(rows)], 1)) >= findings.floor
    }
    assert len(expected) >= 3 and (findings.floor > search.initial_floor) == (max_triangles == 8)
    assert actual == pytest.approx(expected, abs=1e-3)


def as_untyped_hits(search, members):
    """Stand in for `as_rules`: keep every triangle, with type 0 and its triangle support."""
    hits = np.zeros(len(members), HIT)
    hits["members"] = members
    hits["score"] = triangles.triangle_supports(search.correlation, members)
    return hits


def test_the_search_loses_no_rule_that_every_triplet_would_give():
    profiles, tree = entangled()
    prepared = TreeSearch.prepare(Dataset(profiles=profiles, tree=tree), Settings())
    search, floor = prepared.triangles, prepared.initial_floor
    expected = search.as_rules(np.array([*combinations(range(search.n_real), 3)], np.int32))
    expected = expected[expected["score"] >= floor]
    ((actual, _),) = search.hits(floor, ONE_THREAD)
    assert sorted(actual.tobytes()) == sorted(expected.tobytes())
    from_triangles = triangles.triangle_supports(search.correlation, expected["members"].copy())
    assert (expected["score"] > from_triangles).any()


@pytest.mark.parametrize(
    ("n_profiles", "n_genomes", "replicates"),
    [(100, 150, 150), (460, 150, 86), (1000, 500, 50), (4000, 150, 2)],
)
def test_the_default_replicates_follow_from_the_size_alone(n_profiles, n_genomes, replicates):
    profiles = SearchProfiles((), np.zeros((n_profiles, n_genomes), bool), np.ones(0, bool))
    assert TreeSearch(Settings(), profiles, None, 5).replicates == replicates
    assert TreeSearch(Settings(replicates=7), profiles, None, 5).replicates == 7


def test_counts_differ_from_copies_as_mantel_and_haenszel_say():
    present = entangled()[0].present[3:]
    triplets = [present[list(rows)] for rows in combinations(range(len(present)), 3)]
    counts = np.array([np.bincount([4, 2, 1] @ rows, minlength=8) for rows in triplets], np.int32)
    expected = list(map(naive.differ_from_copies, triplets))
    assert triangles.differ_from_copies(counts).tolist() == expected and 0 < sum(expected) < 100


def test_variants_follow_their_definition():
    rng = np.random.default_rng(0)
    correlation = np.corrcoef(rng.normal(size=(30, 9))).astype(np.float32)
    triplets = np.array([rng.choice(30, 3, replace=False) for _ in range(300)], np.int32)
    expected = naive.assign_findings(triplets, correlation, variants.MIN_CORRELATION_TO_MERGE)
    assert 64 < len(set(expected)) < 250
    assert variants.assign_findings(triplets, correlation).tolist() == expected


def rules(**rows):
    tree = replace(awkward.tree(400), trusted=True)
    return find_triplets(Profiles(list(rows), tree.tips, np.array([*rows.values()])), tree)


def test_alternatives_that_never_meet_are_one_finding_with_its_copies():
    step, side, *noise = np.random.default_rng(0).random((5, 400)) < [[0.7], [0.5], *[[0.02]] * 3]
    table = rules(a=step & side, b=step & ~side, c=step ^ noise[0], d=step ^ noise[1] ^ noise[2])
    (row,) = table.itertuples()
    assert (row.rule, row.kind, row.n110 + row.n111) == (
        "c iff a or b",
        "alternatives for one step",
        0,
    )
    assert (row.variants, row.a_variants, row.c_variants) == (1, "", "d") and row.q_value <= 0.05


def test_the_kinds_and_partial_rules_are_named():
    a, b, other = np.random.default_rng(0).random((3, 400)) < [[0.4], [0.4], [0.2]]
    for c, rule, kind in (
        (a | b, "c iff a or b", "a part shared by two systems"),
        (a & b, "c iff a and b", "parts needed together"),
        (a | b | other, "c if a or b", "a part shared by two systems"),
        (a & b & ~other, "c only if a and b", "parts needed together"),
    ):
        assert rules(a=a, b=b, c=c)[["rule", "kind"]].to_numpy().tolist() == [[rule, kind]]


def test_noisy_copies_of_one_system_give_no_rule():
    rng = np.random.default_rng(0)
    system = rng.random(400) < 0.5
    copies = {f"fli{i}": system & (rng.random(400) > 0.03 * i) for i in range(10)}
    assert not (rules(**copies)["q_value"] <= 0.05).any()


def test_a_rule_that_arose_often_outranks_markers_of_clades():
    rng = np.random.default_rng(0)
    tree = awkward.tree(200)
    a, b, c = rng.random((3, 200)) < [[0.5], [0.5], [0.04]]
    quarter = np.argsort(tree.tip_order()) // 50
    rows = np.array([a, b, (a | b) ^ c, quarter >= 2, quarter % 2 == 1, quarter == 3])
    profiles = Profiles(("a", "b", "c", "x", "y", "z"), tree.tips, rows)
    assert find_triplets(profiles, settings=Settings(test="paper"))["c"].tolist() == ["z", "c"]
    table = find_triplets(profiles, tree)
    assert table.query("q_value <= 0.05")["c"].tolist() == ["c"]


def test_decoys_match_prevalence_and_changes_but_not_the_profiles():
    rng = np.random.default_rng(0)
    tree = awkward.tree(150)
    present = evolve(tree, rng.uniform(0.3, 0.7, 200), rng.uniform(10, 100, 200), rng)
    descent = Descent.fit(Profiles(range(200), tree.tips, present), tree)
    twins = decoys.DecoySimulator.fit(descent, present).draw(np.arange(200), 0, rng)
    rarer = [np.minimum(rows.sum(axis=1), (~rows).sum(axis=1)) for rows in (present, twins)]
    assert np.median(np.abs(rarer[1] / rarer[0] - 1)) < 0.15
    assert np.median(np.abs(count_changes(tree, twins) / count_changes(tree, present) - 1)) < 0.15
    assert (
        abs(np.mean([np.corrcoef(x, y)[0, 1] for x, y in zip(present, twins, strict=True)])) < 0.1
    )


def test_q_values_by_hand():
    def q(observed, simulated, replicates):
        tallies = (decoys.histogram(np.array(support, float)) for support in (observed, simulated))
        return decoys.q_values(*tallies, replicates)[decoys.bin_of(np.array(observed))].tolist()

    assert q([0.9], [], 50) == pytest.approx([1 / 50])
    assert q([0.9, 0.8, 0.3], [0.1, 0.1, 0.5], 10) == pytest.approx([0.05, 0.05, 0.25 / 3])
    # Six real triplets lie where one simulated one does, so each simulated one stands for three,
    # and with the margin for 4.5.
    assert q([0.9] * 30 + [0.0] * 6, [0.0], 1) == pytest.approx([3 / 30] * 30 + [7.5 / 36] * 6)


def test_results_depend_on_the_seed_and_not_on_threads():
    profiles, settings = awkward.profiles(90, 80), Settings(replicates=12)
    rows = profiles.present[12:20] & profiles.present[20:28]
    profiles = awkward.changed(profiles, dict(enumerate(rows, 4)))
    one = find_triplets(profiles, settings=settings)
    assert one.equals(find_triplets(profiles, settings=settings, runner=Threads(3)))
    other = find_triplets(profiles, settings=replace(settings, seed=1))
    assert one["support"].equals(other["support"])
    assert not one["q_value"].equals(other["q_value"])


@pytest.mark.parametrize(
    ("model", "tree"),
    [*((model, "true") for model in MODELS), ("markov", "star"), ("bursts", "shuffled")],
)
def test_planted_triplets_are_called_and_few_others(model, tree):
    outcomes = [
        trial(model, s, families=150, planted=10, replicates=15, given=tree) for s in range(3)
    ]
    true, false = np.sum(outcomes, axis=0)
    assert true >= 20
    assert within_level(false, true + false)
