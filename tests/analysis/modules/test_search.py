from itertools import combinations

import numpy as np
import pytest
from scipy.stats import hypergeom

from phylomotif.analysis.modules.thresholds import (
    hypergeometric_p,
    log_p_values,
    min_positives_for_pairs,
    significant_pairs,
)
from phylomotif.association import module_search
from phylomotif.association.module_search import TooManyModules, search_modules
from phylomotif.compute.arrays import unpack
from phylomotif.compute.blocks import Threads
from phylomotif.data.networks import Networks
from phylomotif.data.profiles import Profiles
from tests import awkward
from tests.analysis.modules import naive


def found(networks, positive=None, pairs=None, **options):
    size = len(networks.organisms)
    positive = np.ones(size, bool) if positive is None else positive
    sets, narrowed = search_modules(
        networks, positive, min_positives_for_pairs(pairs or [(1, 0)], size), **options
    )
    modules = {
        tuple(sets[i].tolist()): frozenset(np.flatnonzero(unpack(sets.carriers[i], size)).tolist())
        for i in range(len(sets))
    }
    assert len(modules) == len(sets)
    return modules, narrowed


def meeting(modules, positive, pairs):
    return {
        members: held
        for members, held in modules.items()
        if any(
            positive[[*held]].sum() >= alpha and (~positive[[*held]]).sum() <= beta
            for alpha, beta in pairs
        )
    }


@pytest.mark.parametrize("support", ["whole", "partial"])
def test_search_equals_the_definition_under_any_bounds(support):
    rng, seen = np.random.default_rng(1), 0
    for _ in range(150):
        size = int(rng.integers(2, 9))
        networks = naive.random_networks(rng, int(rng.integers(2, 9)), size)
        expected = getattr(naive, support)(networks)
        assert found(networks, support=support) == (expected, ())
        for _ in range(3):
            positive = rng.random(size) < 0.6
            pairs = [(int(rng.integers(1, 5)), int(rng.integers(3))) for _ in range(2)]
            wanted = meeting(expected, positive, pairs)
            assert found(networks, positive, pairs, support=support) == (wanted, ())
            seen += len(wanted)
    assert seen > 500


@pytest.mark.parametrize("support", ["whole", "partial"])
@pytest.mark.parametrize("size", awkward.SIZES)
def test_cohorts_around_a_word(size, support):
    rng = np.random.default_rng(size)
    networks = naive.random_networks(rng, 5, size)
    positive, pairs = np.arange(size) % 3 > 0, [(2, 2), (5, 20)]
    expected = meeting(getattr(naive, support)(networks), positive, pairs)
    assert expected and found(networks, positive, pairs, support=support)[0] == expected


def scattered_clique(families, organisms):
    """One clique, of which organism i lacks family i: each subset is a module."""
    profiles = awkward.profiles(families, organisms)
    profiles = Profiles(
        profiles.families, profiles.organisms, ~np.eye(families, organisms, dtype=bool)
    )
    return Networks.from_shared(profiles, np.array(list(combinations(range(families), 2))))


@pytest.mark.parametrize("support", ["whole", "partial"])
def test_a_narrowed_search_keeps_true_modules_and_says_where(support):
    networks = scattered_clique(12, 20)
    everything, narrowed = found(networks, support=support)
    assert (len(everything), narrowed) == (2**12 - 13, ())
    kept, narrowed = found(networks, support=support, budget=100_000)
    assert kept.items() < everything.items()
    assert {*combinations(range(12), 2), tuple(range(12))} <= kept.keys()
    assert {networks.families[m[0]] for m in everything.keys() - kept.keys()} == set(narrowed)


@pytest.mark.parametrize("support", ["whole", "partial"])
def test_any_budget_gives_only_true_modules(support):
    rng, narrowings = np.random.default_rng(2), 0
    for _ in range(50):
        networks = naive.random_networks(rng, 9, 8)
        kept, narrowed = found(networks, support=support, budget=int(rng.integers(1, 9000)))
        assert kept.items() <= found(networks, support=support)[0].items()
        narrowings += len(narrowed)
    assert narrowings > 20


def test_families_that_cost_no_organism_cost_no_search():
    networks = Networks.from_edges(
        [f"F{i}" for i in range(80)], "ab", [np.array(list(combinations(range(80), 2)))] * 2
    )
    assert found(networks) == ({tuple(range(80)): {0, 1}}, ())


def test_blocks_and_threads_do_not_change_the_result(monkeypatch):
    networks = naive.random_networks(np.random.default_rng(3), 12, 10)
    expected = found(networks, support="partial")
    monkeypatch.setattr(module_search, "_NEIGHBOURHOODS_PER_BLOCK", 2)
    assert expected[0] and found(networks, support="partial", runner=Threads(3)) == expected


def test_too_many_modules_are_refused(monkeypatch):
    monkeypatch.setattr(module_search, "MAX_MODULES", 100)
    with pytest.raises(TooManyModules, match="more than 100 modules"):
        found(scattered_clique(8, 10))


def test_the_papers_pairs():
    assert significant_pairs(9, 8, 0.005) == [(7, 0), (8, 1), (9, 2)]
    assert significant_pairs(3, 3, 0.05) == [(3, 0)]
    assert significant_pairs(3, 3, 0.049) == []
    assert significant_pairs(2, 9, 1) == [(1, 0), (1, 1), (2, 2)]


@pytest.mark.parametrize(("positives", "negatives"), [(1, 1), (9, 8), (40, 3), (85, 56)])
def test_p_values_equal_scipys(positives, negatives):
    a, b = np.indices((positives + 1, negatives + 1))
    expected = hypergeom.sf(a - 1, positives + negatives, positives, a + b)
    np.testing.assert_allclose(
        np.vectorize(hypergeometric_p)(positives, negatives, a, b), expected, 1e-9
    )
    np.testing.assert_allclose(np.exp(log_p_values(positives, negatives)), expected, rtol=1e-9)
