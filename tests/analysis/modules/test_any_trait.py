"""Numbers, classes, covariates and several traits."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from phylomotif.analysis.modules.find import find_modules
from phylomotif.analysis.modules.shared_systems import systems_by_trait
from phylomotif.association.multiple_testing import CrossTraitCorrection
from phylomotif.association.null_traits import simulate_null_traits
from phylomotif.data.traits import Trait
from phylomotif.descent.parsimony import count_changes
from phylomotif.errors import PhylomotifError
from phylomotif.values import parse_measurement
from tests.analysis.strains import blurred, strains
from validation import any_trait
from validation.modules_calibration import clonal


def found(trait, **options):
    profiles, tree, _ = strains()
    return find_modules(profiles, trait, tree=tree, replicates=99, **options)


def test_censored_numbers_rank_by_what_is_surely_below_and_above():
    rng = np.random.default_rng(0)
    cells = [
        f"{rng.choice(['', '', '<', '<=', '>', '>='])}{2 ** rng.integers(5)}" for _ in range(60)
    ]
    bounds = [parse_measurement(cell).bounds for cell in cells]
    gehan = [sum((b[1] < a[0]) - (b[0] > a[1]) for b in bounds) for a in bounds]
    scores = Trait.from_values("mic", list(map(parse_measurement, cells))).scores
    assert np.allclose(scores, stats.norm.ppf(stats.rankdata(gehan) / 61))


def test_numbers_are_split_between_their_two_groups():
    mic = Trait.from_values(
        "mic", list(map(parse_measurement, ["<=2"] * 9 + ["4", "4", "16", ">16", ">16", ">16"]))
    )
    assert (mic.split_value, mic.positive.sum(), mic.unit) == ("16", 4, "doublings")
    lone = Trait("t", "numeric", np.array([-3, -2, -2, -1, 5, 6, 7, 1000.0]))
    assert (lone.positive.sum(), lone.unit) == (4, "value")


def test_null_numbers_are_the_real_ones_in_another_order_with_as_many_changes():
    _, tree, _ = strains()
    scores = any_trait.number_with_no_cause(tree, "brownian", np.random.default_rng(3)).scores
    nulls = simulate_null_traits(tree, scores, 40, [tree], np.zeros(len(scores), int), seed=0)
    assert np.allclose(np.sort(nulls), np.sort(scores), atol=1e-6)
    own, theirs = (count_changes(tree, rows > np.median(scores)) for rows in (scores[None], nulls))
    assert theirs.mean() == pytest.approx(own[0], rel=0.15)


def test_the_effect_on_a_number_is_in_its_own_unit():
    noise = np.random.default_rng(0).normal(size=400)
    first = found(30 + 5 * strains()[2]["c"] + 2 * noise).iloc[0]
    assert (first["families"], first["effect_unit"]) == ("c", "value")
    assert first["effect_low"] < 5 < first["effect_high"] < first["effect_low"] + 1.5
    first = found(2 ** (3 * strains()[2]["c"] + 2 * noise)).iloc[0]
    assert first["effect_unit"] == "doublings" and first["effect_low"] < 3 < first["effect_high"]


def test_an_outlier_gives_no_hit():
    profiles, _, _ = strains()
    values = np.random.default_rng(0).normal(size=400)
    values[
        profiles.present[
            profiles.carrier_counts == profiles.carrier_counts[profiles.carrier_counts > 2].min()
        ][0].argmax()
    ] = 1e6
    assert found(values).empty


def test_each_class_is_told_from_the_rest():
    genes = strains()[2]
    table = found(np.where(genes["a"], "spiral", np.where(genes["c"], "rod", "coccus")))
    best = table[table["rank"] == 1].set_index("class")
    assert best["families"].to_dict() == {"spiral": "a", "rod": "c", "coccus": "c"}
    assert best.loc["coccus", "direction"] == "absent" and len(table.attrs["classes"]) == 3
    assert best.loc["spiral", ["sensitivity", "specificity"]].tolist() == [1, 1]
    assert best.loc["coccus", "sensitivity"] == 1 > best.loc["coccus", "specificity"]
    assert (table["p_across_traits"] >= table["p_adjusted"]).all()


def test_a_covariate_takes_away_what_only_follows_it():
    genes = strains()[2]
    trait = blurred(genes["a"] | genes["b"])
    assert {"a", "b", "rider"} <= set(found(trait)["families"])
    both = np.char.add(genes["a"].astype(str), genes["b"].astype(str))
    assert found(trait, covariates={"both": both}).empty
    given_a = found(trait, covariates={"a": genes["a"]})
    assert "a" not in set(given_a["families"]) and given_a["families"][0] == "b"
    with pytest.raises(PhylomotifError, match="Nothing of 'trait' is left once 'same'"):
        found(trait, covariates={"same": trait})


def test_traits_are_chosen_by_benjamini_and_hochberg():
    best = [0.001, 0.3, 0.02, 0.04, 0.9]
    across = CrossTraitCorrection.for_traits(best, 0.05)
    assert np.allclose([each.trait_q_value for each in across], stats.false_discovery_control(best))
    assert across[0].apply(np.array([0.001, 0.02, 0.021])) == pytest.approx([0.005, 0.05, 0.0525])
    assert across[3].apply(np.array(0.04)) == pytest.approx(0.1)


def test_traits_share_a_row_only_if_its_name_is_true_of_each():
    def table(*systems):
        rows = [(name, [*ids], ", ".join(ids), *rest) for name, ids, *rest in systems]
        return pd.DataFrame(
            rows, columns=["name", "families", "genes", "direction", "statistic"]
        ).assign(rank=1)

    first = table(
        ("a, b", "ab", "present", 9),
        ("pump: p, q, r and 2 more", "pqrst", "present", 8),
        ("z", "z", "present", 3),
    )
    second = table(
        ("b, c", "bc", "absent", 7),
        ("pump: q, p, r and 2 more", "qprsu", "absent", 6),
        ("pump: p, q, r and 1 more", "pqrs", "present", 5),
        ("z", "z", "present", 2),
    )
    third = table(("a", "a", "present", 4.5), ("pump: p, q, v and 2 more", "pqrsv", "present", 4))
    shared = systems_by_trait({"x": first, "y": second, "z": third, "none": table()})
    assert shared.fillna(0).to_numpy().tolist() == [
        ["a, b", "a,b", 1, 9, 0, 0, 0],
        ["pump: p, q, r and 2 more", "p,q,r,s", 2, 8, -6, 0, 0],
        ["b, c", "b,c", 1, 0, -7, 0, 0],
        ["pump: p, q, r and 1 more", "p,q,r,s", 1, 0, 5, 0, 0],
        ["a", "a", 1, 0, 0, 4.5, 0],
        ["pump: p, q, v and 2 more", "p,q,r,s,v", 1, 0, 0, 4, 0],
        ["z", "z", 2, 3, 2, 0, 0],
    ]


@pytest.mark.parametrize("kind", any_trait.KINDS)
def test_traits_with_no_cause_give_results_at_most_at_the_level(kind):
    alarms = any_trait.false_alarms(clonal(120, 300, 0, (8, 40)), kind, 60, 0)
    assert stats.binom.sf(alarms - 1, 60, 0.05) > 0.05
