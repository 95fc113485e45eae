"""The search by ΔU and its screen, against a search that scores every triplet."""

from itertools import permutations

import numpy as np
import pytest
from numba import njit

from phylomotif.analysis.triplets import delta_u_search, logic, screen, simd
from phylomotif.analysis.triplets.delta_u_search import DeltaUSearch
from phylomotif.analysis.triplets.find import find_triplets
from phylomotif.analysis.triplets.hits import BestHits, best_first, score_triplets, sort_key
from phylomotif.analysis.triplets.selection import varies_enough
from phylomotif.analysis.triplets.settings import Settings
from phylomotif.compute import sorting
from phylomotif.compute.arrays import pack
from phylomotif.compute.blocks import ONE_THREAD, Threads
from phylomotif.data.profiles import Profiles
from tests import awkward
from tests.analysis.triplets import naive


def rule_profiles(rows, genomes, seed):
    """Return profiles of which most follow a rule of two earlier ones, in part or with noise."""
    rng = np.random.default_rng(seed)
    present = rng.random((rows, genomes)) < rng.uniform(0.15, 0.85, (rows, 1))
    for c in range(4, rows):
        a, b = present[rng.choice(min(c, 8), 2, replace=False)].astype(int)
        follows = naive.RULES[rng.integers(1, 9)](a, b) == 1
        lost, gained = rng.choice([0, 0, 0.05, 0.2, 0.7], 2)
        present[c] = np.where(follows, rng.random(genomes) >= lost, rng.random(genomes) < gained)
    return present


def search_of(present, *, is_requested=None, **options):
    is_requested = np.ones(len(present), bool) if is_requested is None else is_requested
    return DeltaUSearch(present, is_requested, **options)


def all_hits(search):
    return best_first(list(search.hits(ONE_THREAD)))


def unscreened(present, min_cell, raw):
    triplets = np.array([t for t in permutations(range(len(present)), 3) if t[0] < t[1]], np.int32)
    counts = logic.count_states(pack(present), present.shape[1], triplets)
    filled = (counts[:, ::2] + counts[:, 1::2]).min(axis=1) >= min_cell
    return best_first([score_triplets(pack(present), present.shape[1], triplets[filled], raw=raw)])


@pytest.mark.parametrize("raw", [False, True])
@pytest.mark.parametrize("genomes", [9, *awkward.SIZES, 985])
def test_every_score_equals_the_definition(genomes, raw):
    base = awkward.profiles(5, genomes, genomes)
    present = np.vstack([base.present, rule_profiles(8, genomes, genomes)])
    profiles = Profiles(tuple(map(str, range(len(present)))), base.organisms, present)
    settings = Settings(test="paper", min_delta_u=-1, raw=raw, keep_identical=True)
    table = find_triplets(profiles, settings=settings)
    expected = naive.triplets(present, max(1, genomes // 10), raw)
    keys = [tuple(map(int, row)) for row in table[["a", "b", "c"]].to_numpy()]
    assert sorted(keys) == sorted(expected)
    assert len(keys) > 20
    np.testing.assert_allclose(
        table[["type", "delta_u", "u_f", "u_a", "u_b"]], [expected[key] for key in keys], atol=1e-9
    )
    assert table.filter(regex=r"^n[01]{3}$").to_numpy().tolist() == [
        list(naive.counts(*present[list(key)]).values()) for key in keys
    ]
    assert table["delta_u"].is_monotonic_decreasing


@pytest.mark.parametrize("raw", [False, True])
@pytest.mark.parametrize(("genomes", "min_cell"), [(8, 1), (33, 1), (65, 6), (182, 2), (3000, 30)])
def test_the_screen_loses_nothing_at_any_threshold(genomes, min_cell, raw):
    present = rule_profiles(36, genomes, genomes)
    present = present[varies_enough(present, min_cell)]
    whole = unscreened(present, min_cell, raw)
    # A threshold that equals a score is where a bound that is too tight would show.
    met = np.random.default_rng(0).choice(np.unique(whole["delta_u"])[-300:], 12)
    for threshold in [-1, 0, 1e-9, 0.05, 0.1, 0.2, 0.25, 0.3, 0.4, 0.5, 0.6, 0.7, 1, *met]:
        search = search_of(present, min_cell=min_cell, threshold=threshold, raw=raw)
        assert search.n_scored == len(whole)
        assert np.array_equal(all_hits(search), whole[whole["delta_u"] >= threshold]), threshold


@pytest.mark.parametrize("raw", [False, True])
@pytest.mark.parametrize("cells", [(6, 6, 6, 6), (2, 9, 4, 13), (40, 3, 2, 3)])
def test_the_screen_keeps_every_possible_table(cells, raw):
    cell = np.repeat(np.arange(4), cells)
    place = np.concatenate([np.arange(size) for size in cells])
    tables = np.array(list(np.ndindex(*(size + 1 for size in cells))))[1:-1]
    present = np.vstack([cell >= 2, cell % 2 == 1, place < tables[:, cell]])
    triplets = np.array([(0, 1, c) for c in range(2, len(present))], np.int32)
    whole = best_first([score_triplets(pack(present), len(cell), triplets, raw=raw)])
    for threshold in np.quantile(whole["delta_u"], np.linspace(0.5, 1, 12), method="nearest"):
        inputs = np.arange(len(present)) < 2
        search = search_of(present, min_cell=1, threshold=threshold, raw=raw, is_requested=inputs)
        vars(search)["spans"] = [
            (0, 1, 2)
        ]  # This span holds only the first two profiles as inputs.
        assert np.array_equal(all_hits(search), whole[whole["delta_u"] >= threshold])


def test_the_series_bound_their_entropies():
    x = np.linspace(0, 1, 2001)
    h = np.vectorize(logic.entropy)
    assert (screen._information_bound.py_func(x) >= h(x / 2) - h(x) / 2 - 1e-12).all()
    assert (screen._entropy_loss_bound.py_func((1 - 2 * x) ** 2) >= 1 - h(x) - 1e-12).all()


@pytest.mark.parametrize("requested", [[0], [3, 17], list(range(5, 25))])
def test_requested_rows_give_exactly_the_triplets_that_hold_one(requested):
    present = rule_profiles(30, 70, 1)
    present = present[varies_enough(present, 5)]
    whole = unscreened(present, 5, False)
    whole = whole[np.isin(whole["members"], requested).any(axis=1)]
    marked = np.isin(np.arange(len(present)), requested)
    search = search_of(present, min_cell=5, threshold=0.05, is_requested=marked)
    assert search.n_scored == len(whole)
    assert np.array_equal(all_hits(search), whole[whole["delta_u"] >= 0.05])


def test_the_order_of_rows_tiles_blocks_and_threads_change_nothing(monkeypatch):
    present = rule_profiles(300, 60, 2)
    present = present[varies_enough(present, 6)]
    search = search_of(present, min_cell=6, threshold=0.55)
    expected = all_hits(search)
    assert len({tile for tile, _, _ in search.spans}) == 2
    few = np.r_[0:8, 8 : len(present) : 7]
    of_few = expected[np.isin(expected["members"], few).all(axis=1)]
    of_few["members"] = np.searchsorted(few, of_few["members"])
    whole = unscreened(present[few], 6, False)
    assert len(of_few) > 0
    assert np.array_equal(of_few, whole[whole["delta_u"] >= 0.55])

    monkeypatch.setattr(delta_u_search, "BLOCK_SECONDS", 2e-4)
    monkeypatch.setattr(delta_u_search, "MAX_BLOCK_HITS", 20)
    small = search_of(present, min_cell=6, threshold=0.55)
    batches = list(small.hits(Threads(3)))
    assert len(batches) > len(small.spans) > len(search.spans)
    assert max(map(len, batches)) <= 20 + len(present)
    assert np.array_equal(best_first(batches), expected)


@pytest.mark.parametrize("count", [0, 1, 50, 10**6])
def test_the_best_hits_and_merged_runs_equal_one_sort(monkeypatch, tmp_path, count):
    present = rule_profiles(14, 12, 3)
    whole = unscreened(present[varies_enough(present, 1)], 1, False)
    batches = np.array_split(np.random.default_rng(0).permutation(whole), 40)
    best = BestHits(count)
    monkeypatch.setattr(sorting, "RECORDS_PER_RUN", 100)
    with sorting.sorted_on_disk(best.add_and_yield(batches), sort_key, tmp_path) as pieces:
        assert np.array_equal(np.concatenate(list(pieces)), whole)
    assert len(whole) > 4 * sorting.RECORDS_PER_RUN
    assert np.array_equal(best.ranked(), whole[:count])


def test_the_number_of_hits_is_foreseen():
    present = rule_profiles(60, 80, 4)
    search = search_of(present[varies_enough(present, 8)], min_cell=8, threshold=0.1)
    assert search.expected_hits == pytest.approx(len(all_hits(search)), rel=0.2)


@pytest.mark.parametrize("depth", [0, 1, 31, 32, 70])
def test_vectors_count_common_bits_however_many_words_there_are(depth):
    words = np.random.default_rng(depth).integers(1 << 32, size=(70, simd.WIDTH), dtype=np.uint32)
    words[:, :2], counts = 0xFFFFFFFF, np.empty((1, simd.WIDTH), np.float32)
    _count_common(words, depth, counts)
    assert counts[0].tolist() == np.bitwise_count(words[:depth]).sum(axis=0).tolist()


@njit
def _count_common(words, depth, counts):
    simd.store(counts, 0, 0, simd.common_bits(words, 0, words, 0, depth))
