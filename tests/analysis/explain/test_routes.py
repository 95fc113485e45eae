"""Routes in memory."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from phylomotif.analysis.explain.description_length import RuleScorer
from phylomotif.analysis.explain.find import find_routes
from phylomotif.analysis.explain.search import best_rule
from phylomotif.data.dataset import Dataset
from phylomotif.data.networks import Networks
from phylomotif.data.profiles import Profiles
from tests.analysis.strains import blurred, strains
from validation import routes
from validation.modules_calibration import candidates
from validation.real_answers import shuffled


def found(trait, **options):
    profiles, tree, _ = strains()
    return find_routes(profiles, trait, tree=tree, replicates=99, **options)


def test_causes_are_told_from_a_passenger_that_beats_each_of_them():
    profiles, _, genes = strains()
    trait = blurred(genes["a"] | genes["b"])
    assert np.mean(genes["rider"] == trait) > max(np.mean(genes[g] == trait) for g in "ab")
    table = found(trait).set_index("families")
    assert sorted(table.index) == ["a", "b"]
    assert table["equivalents"].to_dict() == {"a": "", "b": "twin"}
    assert "rider" in table["passengers"].tolist()
    organisms, covered = np.array(profiles.organisms), genes["a"] | genes["b"]
    assert table.attrs["unexplained"] == organisms[trait & ~covered].tolist()
    assert table.attrs["exceptions"] == organisms[~trait & covered].tolist()
    assert table["new_positives"].sum() == (trait & covered).sum()
    assert table.loc["a", "negatives"] == (genes["a"] & ~trait).sum()
    assert (table["effect_low"] > 0.8).all() and (table["p_adjusted"] <= 0.05).all()


def test_a_route_may_need_one_family_and_the_absence_of_another():
    genes = strains()[2]
    trait = blurred(genes["a"] | genes["c"] & ~genes["d"])
    assert sorted(found(trait)["genes"]) == ["a", "c and no d"]
    assert sorted(found(trait)["families"]) == ["a", "c,!d"]
    assert not found(trait, direction="present")["families"].str.contains("!").any()


def test_a_family_that_two_exceptions_lack_does_not_join_the_route():
    profiles, tree, genes = strains()
    trait, common = genes["a"].copy(), np.ones(400, bool)
    exceptions = np.flatnonzero(trait)[[0, -1]]
    trait[exceptions] = common[exceptions] = common[np.flatnonzero(~genes["a"])[::9]] = False
    table = pd.DataFrame(profiles.present, profiles.families, profiles.organisms)
    table.loc["common"] = common
    routes = find_routes(Profiles.from_frame(table), trait, tree=tree, replicates=99)
    assert routes["families"].tolist() == ["a"]


def test_a_route_may_be_a_module():
    profiles, tree, genes = strains()
    linked = genes["c"] & genes["d"] & (np.random.default_rng(0).random(400) < 0.6)
    edges = [np.array([[2, 3]] * int(is_linked), int).reshape(-1, 2) for is_linked in linked]
    networks = Networks.from_edges(profiles.families, profiles.organisms, edges)
    table = find_routes(profiles, linked, tree=tree, networks=networks, replicates=99)
    assert table[["families", "linked", "negatives"]].to_numpy().tolist() == [["c,d", True, 0]]


def test_mics_and_classes_have_routes_too():
    genes = strains()[2]
    table = found(np.where(genes["a"], ">32", np.where(genes["b"], "32", "<=1")))
    assert sorted(table["families"]) == ["a", "b"] and table.attrs["positive_from"] == "32"
    table = found(np.where(genes["c"], "R", "S"))
    assert table[["class", "families"]].to_numpy().tolist() == [["R", "c"]]


def test_noise_has_no_route(caplog):
    table = found(np.random.default_rng(0).random(400) < 0.3)
    assert table.empty and "passengers" in table and "No routes: none of the" in caplog.text


def test_the_order_of_the_input_changes_nothing():
    profiles, tree, genes = strains()
    trait = dict(
        zip(profiles.organisms, blurred(genes["b"] | genes["c"] & genes["d"]), strict=True)
    )
    other, other_tree = shuffled(profiles, tree, np.random.default_rng(0))
    assert find_routes(other, trait, tree=other_tree, replicates=99).equals(found(trait))


def test_errors_are_the_residuals_of_least_squares_and_the_search_finds_the_best_rule():
    profiles, tree, genes = strains()
    among = candidates(Dataset(profiles=profiles.take_rows(np.arange(7)), tree=tree))
    scorer = RuleScorer.for_trait(among, blurred(genes["a"] | genes["c"] & genes["d"], 0.05), 1)
    terms = np.flatnonzero(np.isfinite(scorer.term_costs))
    y, rows = (
        scorer.scaled_contrasts(scorer.is_positive[None])[0],
        scorer.scaled_contrasts(scorer.unpacked(scorer.meeting(terms))),
    )
    naive = [((y - max(x @ y, 0) / (x @ x) * x) ** 2).sum() for x in rows]
    assert scorer.errors(scorer.meeting(terms)) == pytest.approx(naive, rel=1e-4)
    every = [route for size in (1, 2) for route in combinations(terms.tolist(), size)]
    rules = [list(rule) for size in (1, 2, 3) for rule in combinations(every, size)]
    assert sorted(best_rule(scorer)) == sorted(min(rules, key=scorer.description_length))


def test_planted_rules_are_found():
    profiles, tree, _ = strains()
    counts = routes.recovery(Dataset(profiles=profiles, tree=tree).sorted(), 8, 0, 99)
    assert (
        counts["found"] >= 0.8 * counts["planted"] and counts["false"] <= 0.1 * counts["reported"]
    )
