"""Each score other than `tree`, against a slow version that is written from its definition."""

from collections import Counter
from itertools import combinations, product
from math import comb, log2, log10

import numpy as np
import pytest
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import pdist, squareform
from scipy.stats import hypergeom

from phylomotif.analysis.pairs import scoring
from phylomotif.analysis.pairs.exact_tails import exact_tail, lower_tail_of_runs
from phylomotif.analysis.pairs.genome_order import genome_order, optimal_leaf_order
from phylomotif.analysis.pairs.options import METHODS, PairOptions
from phylomotif.analysis.pairs.scoring import find_pairs
from phylomotif.analysis.pairs.weighted import weighted_scorer
from phylomotif.compute.blocks import ONE_THREAD, Threads
from phylomotif.data.profiles import Profiles
from phylomotif.errors import PhylomotifError
from tests import awkward


def with_ids(present):
    present = np.asarray(present, bool)
    families = tuple(f"F{i:03}" for i in range(len(present)))
    return Profiles(families, awkward.organisms(present.shape[1]), present)


def by_pair(frame):
    """Return the scores of a table, keyed by the unordered pair."""
    return {frozenset(row[:2]): row[2] for row in frame[["a", "b", "score"]].to_numpy()}


def each_pair(profiles, score):
    """Apply `score` to every two profiles that have a carrier, with the keys of `by_pair`."""
    rows = [(f, x) for f, x in zip(profiles.families, profiles.present, strict=True) if x.any()]
    return {frozenset((a, b)): score(x, y) for (a, x), (b, y) in combinations(rows, 2)}


def information(x, y):
    cells = Counter(zip(x, y, strict=True))
    return sum(
        k / len(x) * log2(k / len(x) / np.mean(x == i) / np.mean(y == j))
        for (i, j), k in cells.items()
    )


DEFINITIONS = {
    "jaccard": lambda x, y: (x & y).sum() / (x | y).sum(),
    "pearson": lambda x, y: np.corrcoef(x, y)[0, 1] if x.std() and y.std() else 0,
    "mutual-information": information,
    "hypergeometric": lambda x, y: (
        -log10(hypergeom.sf((x & y).sum() - 1, len(x), x.sum(), y.sum()))
    ),
}


@pytest.mark.parametrize("size", awkward.SIZES)
@pytest.mark.parametrize("method", DEFINITIONS)
def test_baselines_equal_their_definitions(method, size):
    profiles = awkward.profiles(14, size)
    actual = by_pair(find_pairs(profiles, method=method))
    assert actual == pytest.approx(each_pair(profiles, DEFINITIONS[method]), abs=1e-10)


def runs(rows):
    return (np.diff(rows.astype(int), prepend=0) == 1).sum(axis=-1)


class Enumeration:
    """Every two profiles over a few genomes, with their probability under the weights.

    `c` counts their shared genomes, and `t` their shared runs. The methods return log10 P.
    """

    def __init__(self, weights):
        every = np.array(list(product([False, True], repeat=len(weights))))
        chance = np.where(every, weights, 1 - weights).prod(axis=1)
        self.chance = np.outer(chance, chance)
        self.x, self.y, both = every[:, None], every[None], every[:, None] & every
        self.c, self.t = both.sum(axis=-1), runs(both)

    def given(self, event, condition):
        return log10(self.chance[event & condition].sum() / self.chance[condition].sum())

    def many_genomes(self, x, y):
        same = (self.x.sum(axis=-1) == x.sum()) & (self.y.sum(axis=-1) == y.sum())
        return self.given(self.c >= (x & y).sum(), same)

    def many_runs(self, x, y):
        same = (runs(self.x) == runs(x)) & (runs(self.y) == runs(y))
        return self.given(self.t >= runs(x & y), same)

    def few_runs(self, x, y):
        return self.given(self.t <= runs(x & y), self.c == (x & y).sum())


@pytest.mark.parametrize("seed", range(12))
def test_weighted_scores_equal_full_enumeration(seed):
    rng = np.random.default_rng(seed)
    present = rng.random((14, 3 + seed % 6)) < rng.uniform(0.1, 0.9, (14, 1))
    if seed % 3 == 0:
        present[:, 0], present[:, 1] = True, False
    profiles = with_ids(present[present.any(axis=1)])
    ordered = with_ids(profiles.present[:, genome_order(profiles)])
    null = Enumeration(ordered.present.mean(axis=0))
    twins = {
        "weighted": lambda x, y: -null.many_genomes(x, y),
        "modified-runs": lambda x, y: -null.many_genomes(x, y) - null.many_runs(x, y),
        "runs": lambda x, y: -null.many_genomes(x, y) + null.few_runs(x, y),
    }
    for method, twin in twins.items():
        actual = by_pair(find_pairs(profiles, method=method))
        assert actual == pytest.approx(each_pair(ordered, twin), abs=1e-10)


@pytest.mark.parametrize("genomes", [6, 7])
def test_the_tails_hold_for_every_two_profiles(genomes):
    weights = np.random.default_rng(genomes).uniform(0.05, 0.95, genomes)
    null = Enumeration(weights)
    for by_runs, totals, shared in ((False, null.x.sum(-1), null.c), (True, runs(null.x), null.t)):
        totals = totals[:, 0]
        actual = exact_tail(weights, totals.max(), runs=by_runs)(totals, totals, shared) / np.log(
            10
        )
        for a, b, k in {(totals[i], totals[j], k) for (i, j), k in np.ndenumerate(shared)}:
            same = np.outer(totals == a, totals == b)
            expected = null.given(shared >= k, same)
            assert actual[same & (shared == k)] == pytest.approx(expected, abs=1e-10)


@pytest.mark.parametrize("size", awkward.SIZES)
def test_equal_weights_give_the_hypergeometric(size):
    half = awkward.profiles(12, size).present[2:]
    profiles = with_ids(np.vstack([half, ~half]))
    plain = by_pair(find_pairs(profiles, method="hypergeometric"))
    assert by_pair(find_pairs(profiles, method="weighted")) == pytest.approx(plain, abs=1e-9)


@pytest.mark.parametrize(("genomes", "count"), [(305, 152), (985, 150)])
def test_nothing_underflows(genomes, count):
    a = np.array([count])
    actual = exact_tail(np.full(genomes, 1e-3), count, runs=False)(a, a, a[None])
    assert actual / np.log(10) == pytest.approx(-log10(comb(genomes, count)))
    one_run = lower_tail_of_runs(np.full(genomes, 1e-3), count, 2)[count, 1] / np.log(10)
    assert one_run == pytest.approx(log10(genomes - count + 1) - log10(comb(genomes, count)))
    # With weights of one half, r runs lie in comb(genomes + 1, 2r) equally likely ways. One run
    # meets all 60 of another if its ends lie on or beside their two outermost switches.
    actual = exact_tail(np.full(genomes, 0.5), 60, runs=True)
    ways = 4 * comb(genomes + 1, 122) + 4 * comb(genomes + 1, 121) + comb(genomes + 1, 120)
    expected = log10(ways) - log10(comb(genomes + 1, 120) * comb(genomes + 1, 2))
    log_tail = actual(np.array([60]), np.array([1]), np.array([[60]]))
    assert log_tail / np.log(10) == pytest.approx(expected)


def test_the_hypergeometric_reaches_past_the_smallest_double():
    x = np.arange(3000) < 1500
    score = find_pairs(with_ids([x, x]), method="hypergeometric")["score"]
    assert score.item() == pytest.approx(log10(comb(3000, 1500)))


@pytest.mark.parametrize("reference", [None, "o000"])
def test_the_approximation_is_close_to_the_exact_score(reference):
    rng = np.random.default_rng(0)
    odds = np.exp(rng.normal(0, 1.5, (60, 1)) + rng.normal(0, 0.7, 120))
    present = rng.random(odds.shape) < odds / (1 + odds)
    present = np.vstack([present, present ^ (rng.random(odds.shape) < 0.03), np.ones((1, 120))])
    profiles = scoring.scorable_profiles(with_ids(present), PairOptions(reference=reference))
    exact, approximate = (
        weighted_scorer(profiles, "modified-runs", runner=ONE_THREAD, max_exact_genomes=limit)(
            *[slice(None)] * 2
        )
        for limit in (120, 0)
    )
    assert exact.max() > 30
    assert approximate == pytest.approx(exact, rel=0.05, abs=0.3)


def all_leaf_orders(merges, node):
    if node <= len(merges):
        return [[node]]
    left, right = (all_leaf_orders(merges, child) for child in merges[node - len(merges) - 1])
    return [order for x, y in product(left, right) for order in (x + y, y + x)]


def test_the_leaf_order_equals_brute_force():
    rng = np.random.default_rng(0)
    for trial in range(150):
        points = rng.random((2 + trial % 8, 4))
        distance = pdist(points.round() if trial % 3 == 0 else points)
        merges, cost = linkage(distance, "complete")[:, :2].astype(int), squareform(distance) ** 2
        orders = all_leaf_orders(merges, 2 * len(merges))
        actual = optimal_leaf_order(merges, cost).tolist()
        assert actual in orders
        lowest_cost = min(cost[order[:-1], order[1:]].sum() for order in orders)
        assert cost[actual[:-1], actual[1:]].sum() == pytest.approx(lowest_cost)


def test_the_order_is_the_best_leaf_order_of_complete_linkage_on_jaccard():
    profiles = awkward.profiles(300, 8)
    distance = pdist(profiles.present.T, "jaccard")
    merges, cost = linkage(distance, "complete")[:, :2].astype(int), squareform(distance) ** 2
    best = min(all_leaf_orders(merges, 14), key=lambda order: cost[order[:-1], order[1:]].sum())
    assert genome_order(profiles).tolist() in (best, best[::-1])


@pytest.mark.parametrize("method", METHODS)
def test_choosing_families_changes_no_score(method):
    profiles = awkward.profiles(20, 40)
    every = by_pair(find_pairs(profiles, method=method))
    requested = find_pairs(profiles, method=method, families=["F019", "F007"])
    assert set(requested["a"]) == {"F007", "F019"}
    expected = {pair: score for pair, score in every.items() if pair & {"F007", "F019"}}
    assert len(requested) == len(expected)
    assert by_pair(requested) == pytest.approx(expected, abs=1e-4)


def test_a_reference_applies_before_weights_and_order():
    profiles = awkward.profiles(30, 20)
    of_reference = profiles.take_rows(profiles.present[:, 4])
    actual = find_pairs(profiles, method="modified-runs", reference="o004")
    assert actual.equals(find_pairs(of_reference, method="modified-runs"))


@pytest.mark.parametrize("method", METHODS)
def test_blocks_and_threads_change_nothing(method, monkeypatch):
    profiles = awkward.profiles(30, 20)
    whole = by_pair(find_pairs(profiles, method=method))
    monkeypatch.setattr(scoring, "MAX_BLOCK_PAIRS", 50)
    actual = find_pairs(profiles, method=method, runner=Threads(3))
    assert actual.equals(find_pairs(profiles, method=method))
    assert by_pair(actual) == pytest.approx(whole, abs=1e-4)


@pytest.mark.parametrize("method", METHODS)
def test_families_that_never_vary_score_without_error(method):
    actual = find_pairs(with_ids(np.ones((3, 4))), method=method)
    assert actual["score"].tolist() == pytest.approx([float(method == "jaccard")] * 3, abs=1e-10)


@pytest.mark.parametrize(
    ("shape", "options", "message"),
    [
        ((9, 9), {"method": "best"}, "no method 'best'"),
        ((9, 9), {"reference": "x"}, "reference 'x' is not in the cohort"),
        ((9, 9), {"families": ["F000"]}, "No family 'F000' occurs in the cohort"),
        ((9, 9), {"top": -1}, "`top` is -1"),
        ((9, 9), {"tree": awkward.odd_tree("star")}, "tree lacks 'o000'"),
        ((9, 2), {}, "at least 3 organisms"),
        ((2, 9), {}, "needs two families"),
    ],
)
def test_refusals(shape, options, message):
    profiles = with_ids(awkward.profiles(9, 9).present[: shape[0], : shape[1]])
    with pytest.raises(PhylomotifError, match=message):
        find_pairs(profiles, **options)
