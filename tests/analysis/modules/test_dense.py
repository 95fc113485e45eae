"""DENSE, against trying every set of families."""

from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest

from phylomotif.analysis.extend.dense import find_extensions
from phylomotif.analysis.extend.options import ExtendOptions
from phylomotif.data.networks import Networks
from phylomotif.errors import PhylomotifError


def brute_force(names, edges, query, gamma, mu):
    neighbours = {a: {b for b in names if (a, b) in edges or (b, a) in edges} for a in names}
    qualifying = [
        set(members)
        for size in range(2, len(names) + 1)
        for members in combinations(names, size)
        if len(query.intersection(members)) >= Fraction(mu) * size
        and min(len(neighbours[a].intersection(members)) for a in members)
        >= Fraction(gamma) * (size - 1)
    ]
    return sorted(
        tuple(sorted(s)) for s in qualifying if not any(s < other for other in qualifying)
    )


def one_network(names, edges):
    pairs = np.array([[names.index(a), names.index(b)] for a, b in edges])
    return Networks.from_edges(names, ["o"], [pairs])


def random_case(rng, size):
    names, density = list("abcdefghijklmnop"[:size]), rng.uniform(0.15, 0.85)
    edges = {pair for pair in combinations(names, 2) if rng.random() < density}
    return names, edges, {name for name in names if rng.random() < 0.5}


def test_extensions_equal_brute_force():
    rng, n_extensions = np.random.default_rng(0), 0
    for _ in range(400):
        names, edges, query = random_case(rng, rng.integers(2, 11))
        gamma, mu = rng.choice(["0.5", "0.5", "0.6", "0.7", "1"]), rng.choice(["0.1", "0.5", "1"])
        options = ExtendOptions(gamma=float(gamma), mu=float(mu))
        table, is_complete = find_extensions(one_network(names, edges), "o", query, options)
        assert sorted(table["families"]) == brute_force(names, edges, query, gamma, mu)
        assert is_complete and table["size"].is_monotonic_decreasing
        n_extensions += len(table)
    assert n_extensions > 500


def test_maximality_needs_more_than_single_additions():
    # No one family can join the path b-a-c, but two together close a ring of five.
    ring = [("a", "b"), ("a", "c"), ("b", "d"), ("c", "e"), ("d", "e")]
    table, _ = find_extensions(one_network(list("abcde"), ring), "o", set("abc"), ExtendOptions())
    (row,) = table.to_dict("records")
    assert (row["added"], row["density"], row["enrichment"]) == (("d", "e"), 0.5, 0.6)


def test_the_work_limit_is_reported_and_leaves_only_maximal_sets(caplog):
    names, edges, query = random_case(np.random.default_rng(1), 16)
    networks = one_network(names, edges)
    everything = set(find_extensions(networks, "o", query, ExtendOptions())[0]["families"])
    truncated, is_complete = find_extensions(networks, "o", query, ExtendOptions(work_limit=3000))
    assert set() < set(truncated["families"]) < everything
    assert not is_complete and "work limit was hit" in caplog.text


@pytest.mark.parametrize(
    "option", [{"gamma": 0.4}, {"gamma": float("nan")}, {"mu": 0}, {"mu": 2}, {"work_limit": 0}]
)
def test_bad_options(option):
    with pytest.raises(PhylomotifError, match=f"`{next(iter(option))}`"):
        ExtendOptions(**option)
