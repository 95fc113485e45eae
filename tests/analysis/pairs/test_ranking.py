"""Chunked ranking and its evaluation, against one plain sort."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy.stats import false_discovery_control, norm

from phylomotif.analysis.pairs import evaluation, ranking
from phylomotif.analysis.pairs.ranking import Ranking

FAMILIES = tuple(f"F{i:02}" for i in range(30))


@pytest.fixture(params=[7, 1000], autouse=True)
def chunk(request, monkeypatch):
    monkeypatch.setattr(ranking, "CHUNK_SIZE", request.param)


@pytest.fixture(params=[0, 3], ids=["many ties", "few ties"])
def values(request):
    return np.random.default_rng(0).normal(0, 2, 435).round(request.param)


def naive(values, signed):
    """Return the whole ranking, made by one sort of a table of all pairs."""
    table = pd.DataFrame(combinations(FAMILIES, 2), columns=["a", "b"]).head(len(values))
    table["score"] = np.abs(values) if signed else values
    if signed:
        table["sign"] = np.where(values < 0, -1, 1)
        table["p_value"] = 2 * norm.sf(table["score"])
        table["q_value"] = false_discovery_control(table["p_value"])
    table = table.sort_values("score", ascending=False, kind="stable", ignore_index=True)
    table.insert(3, "rank", table.index + 1)
    return table


@pytest.mark.parametrize("signed", [False, True])
@pytest.mark.parametrize("count", [None, 0, 1, 56, 100, 999])
@pytest.mark.parametrize("pairs", [57, 435])
def test_chunks_equal_one_sort(values, signed, count, pairs):
    actual = Ranking(FAMILIES, values[:pairs], signed).top(count)
    pd.testing.assert_frame_equal(actual, naive(values[:pairs], signed)[:count])


@pytest.mark.parametrize("level", [1e-20, 0.05, 0.9])
def test_significant_counts_the_whole_ranking(values, level):
    expected = (naive(values, True)["q_value"] <= level).sum()
    assert Ranking(FAMILIES, values, True).count_significant(level) == expected


@pytest.mark.parametrize("pairs", [57, 435])
def test_a_restriction_keeps_the_pairs_of_two_kept_families(values, pairs):
    keep = np.arange(30) % 3 > 0
    table = naive(values[:pairs], False).drop(columns="rank")
    expected = table[table[["a", "b"]].isin(np.array(FAMILIES)[keep]).all(axis=1)]
    actual = Ranking(FAMILIES, values[:pairs], False).restricted_to(keep).top().drop(columns="rank")
    assert actual.to_numpy().tolist() == expected.to_numpy().tolist()


def running_mean_with_ties(table, column):
    """Return the running mean of a column, when tied scores share their sum equally."""
    return table.groupby("score")[column].transform("mean").expanding().mean().to_numpy()


def test_precision_equals_its_definition(values):
    terms = {family: {f"t{i % 4}", f"u{i % 7}"} for i, family in enumerate(FAMILIES[5:])}
    table = naive(values, True).query("a in @terms and b in @terms")
    table["hit"] = [bool(terms[a] & terms[b]) for a, b in table[["a", "b"]].to_numpy()]
    actual = evaluation.precision_by_rank(Ranking(FAMILIES, values, True), terms)
    assert actual["pairs"].tolist() == [10, 20, 50, 100, 200, 300]
    assert actual["precision"].tolist() == pytest.approx(
        running_mean_with_ties(table, "hit")[actual["pairs"] - 1]
    )
    at_hits = [table["hit"][table["score"] >= s].mean() for s in table["score"][table["hit"]]]
    last = actual.iloc[-1]
    assert last["average_precision"] == pytest.approx(np.mean(at_hits))
    assert (last["recall"], last["chance"]) == pytest.approx((1, table["hit"].mean()))


def test_mean_score_equals_its_definition(values):
    rows = [(FAMILIES[i], FAMILIES[i - 3], 10 * i) for i in range(8, 30)]
    extra = [("F05", "F08", 1), ("F04", "elsewhere", 999), ("F09", "F09", 999)]
    links = pd.DataFrame(rows + extra, columns=["a", "b", "score"])
    scores = {(b, a): score for a, b, score in rows}
    table = naive(values, False).query("a >= 'F04'")
    table["link"] = [scores.get((a, b), 0) for a, b in table[["a", "b"]].to_numpy()]
    actual = evaluation.network_score_by_rank(Ranking(FAMILIES, values, False), links)
    assert actual["pairs"].iloc[-1] == len(table)
    expected = running_mean_with_ties(table, "link")[actual["pairs"] - 1]
    assert actual["mean_score"].tolist() == pytest.approx(expected)


def test_no_common_ground_gives_empty_tables(values):
    scored = Ranking(FAMILIES, values, False)
    assert evaluation.precision_by_rank(scored, {"F01": ["x"], "F02": ["y"]}).empty
    assert evaluation.network_score_by_rank(
        scored, pd.DataFrame({"a": ["x"], "b": ["y"], "score": 1})
    ).empty


def test_degrees():
    star_and_edge = Ranking(("a", "b", "c", "d"), np.array([5.0, 4, 3, 2, 0, 0]), False)
    assert evaluation.degree_distribution(star_and_edge, 4).to_numpy().tolist() == [
        [1, 1],
        [2, 2],
        [3, 1],
    ]
