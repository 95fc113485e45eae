from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from phylomotif.analysis.modules import systems
from phylomotif.analysis.modules.diversity import diversity_columns
from phylomotif.analysis.modules.find import find_modules, modules_of_trait
from phylomotif.analysis.sweep.thresholds import compare_thresholds
from phylomotif.association import multiple_testing, significance, statistic
from phylomotif.association.module_search import FamilySets
from phylomotif.association.null_traits import simulate_null_traits
from phylomotif.association.options import Options
from phylomotif.association.strata import outbreak_representatives
from phylomotif.compute.arrays import pack, unpack
from phylomotif.compute.blocks import Threads
from phylomotif.data.dataset import Dataset
from phylomotif.data.networks import Networks
from phylomotif.data.newick import parse_newick
from phylomotif.data.traits import Trait
from phylomotif.descent.contrasts import Contrasts, normalise
from phylomotif.descent.parsimony import count_changes
from phylomotif.errors import PhylomotifError
from tests import awkward
from validation.simulators import clonal_species, covariance, make_incomplete, simulate_null_trait


@pytest.fixture(scope="module")
def species():
    return clonal_species(120, 150, np.random.default_rng(0))


def distances(tree):
    shared = covariance(tree)
    return shared.diagonal()[:, None] + shared.diagonal() - 2 * shared


def dataset(profiles, trait, **parts):
    return Dataset(profiles=profiles, traits=(Trait("t", "binary", trait),), **parts)


def naive_statistic(x, y):
    """Bennett's deviate, term by term, for two rows of contrasts."""
    if not x.any():
        return 0.0
    x, y, variance = x / np.linalg.norm(x), y / np.linalg.norm(y), 1 / len(x)

    def deviate(coincident):
        jump = statistic.EVENT_SIZE_INFLATION * coincident / abs(x @ y)
        u = jump * abs(x @ y) / variance
        return np.sqrt(2 * variance / jump**2 * ((1 + u) * np.log(1 + u) - u))

    return x @ y / variance**0.5 * deviate(max(x**2 @ y**2, variance)) / deviate(variance)


@pytest.mark.parametrize("sign", [0, 1, -1])
@pytest.mark.parametrize("size", awkward.SIZES)
def test_statistics_equal_their_definition(size, sign, monkeypatch):
    monkeypatch.setattr(statistic, "CELLS_PER_BLOCK", 500)
    contrasts, rows = (
        Contrasts.from_scaled_tree(awkward.tree(size), 1),
        awkward.profiles(30, size).present,
    )
    traits = contrasts(np.random.default_rng(0).random((9, size)) < 0.4)
    expected = np.array([[naive_statistic(x, y) for y in traits] for x in contrasts(rows)])
    normalise(traits)
    scores = statistic.score_patterns(pack(rows), contrasts, traits[:2], traits[2:], sign=sign)
    null = sign * expected[:, 2:] if sign else np.abs(expected[:, 2:])
    np.testing.assert_allclose(scores.observed, expected[:, :2], atol=2e-4)
    np.testing.assert_allclose(scores.null_maxima, null.max(axis=0), atol=2e-4)
    assert (scores.null_histogram.sum(), scores.null_histogram[100:].sum()) == (
        null.size,
        (null >= 1).sum(),
    )


def test_the_effect_is_the_generalised_least_squares_slope():
    tree, rows = awkward.tree(64), awkward.profiles(9, 64).present
    trait = rows[5] ^ (np.arange(64) % 7 == 0)
    precision = np.linalg.inv(covariance(tree) + 0.3 * np.eye(64))
    found = statistic.estimate_effects(
        pack(rows), Contrasts.from_tree(tree, tip_noise=0.3), trait, np.empty((0, 0))
    )
    assert np.isnan(found["effect"][:2]).all()
    columns = [found[name] for name in list(found)[:3]]
    for row, effect, low, high in list(zip(rows, *columns, strict=True))[2:]:
        design = np.column_stack([np.ones(64), row])
        inverse = np.linalg.inv(design.T @ precision @ design)
        fit = inverse @ design.T @ precision @ trait
        left = trait - design @ fit
        error = np.sqrt(left @ precision @ left / 62 * inverse[1, 1])
        assert effect == pytest.approx(fit[1], abs=2e-4) == (low + high) / 2
        assert 1.95 * error <= high - effect <= 3 * error


def test_p_and_q_by_hand():
    maxima, statistics = np.array([2.0, 5.0, 4.0]), np.array([1.0, 4.0, 4.5, 9.0])
    assert multiple_testing.family_wise_p_values(statistics, maxima).tolist() == [
        1,
        0.75,
        0.5,
        0.25,
    ]
    tally = statistic.histogram_of(np.array([[0.5, 1.5, 1.5, 2.0, 4.2, 5.0]]))
    rates = multiple_testing.false_discovery_rates(statistics, tally, 3)
    assert rates == pytest.approx([6 / 4 / 4, 3 / 4 / 3, 1 / 4, 1 / 4])


@pytest.mark.parametrize("wanted", [6, 25, 60])
def test_null_traits_match_the_real_one(wanted):
    tree = awkward.tree(200)
    trait = simulate_null_trait(tree, "mislabelled", wanted, np.random.default_rng(wanted))
    no_strata = np.zeros(200, int)
    nulls = simulate_null_traits(tree, trait, 141, [tree], no_strata, seed=1)
    real = count_changes(tree, trait[None])[0]
    # An outbreak counts as one organism.
    counted = np.unique(outbreak_representatives(tree, trait[None], no_strata))
    assert np.abs(nulls[:, counted].sum(axis=1) - trait[counted].sum()).max() <= 10
    assert np.abs(count_changes(tree, nulls) - real).max() <= max(1, 0.1 * real)
    assert len(nulls) == 141 and len(np.unique(nulls, axis=0)) > 130


def test_diversity_is_half_a_tour_of_the_carriers():
    tree, rows = awkward.tree(40), awkward.profiles(12, 40).present
    trait, apart = np.arange(40) % 3 > 0, distances(tree)
    columns = diversity_columns(tree, pack(rows), trait)
    for name, side in (("diversity", trait), ("diversity_negative", ~trait)):
        tours = [tree.tip_order()[(row & side)[tree.tip_order()]] for row in rows]
        expected = [apart[t, np.roll(t, 1)].sum() / 2 / tree.length[:-1].sum() for t in tours]
        np.testing.assert_allclose(columns[name], expected, atol=1e-6)
    assert columns["gains"][:2].tolist() == [0, 1]


@pytest.mark.parametrize("given_tree", [True, False])
def test_a_plasmid_is_found_as_one_system(species, given_tree):
    profiles, networks, tree = species
    trait = profiles.present[:3].all(axis=0)
    data = dataset(profiles, trait, networks=networks, tree=tree if given_tree else None)
    findings = modules_of_trait(data, Options(replicates=99))
    best, (system,) = findings.modules.table.iloc[0], findings.systems.table.to_dict("records")
    assert (best["families"], best["effect"]) == (
        "F0000,F0001,F0002",
        pytest.approx(1, abs=1e-4),
    )
    assert (best["p_adjusted"], best["beats_best_member"]) == (0.01, True)
    assert (sorted(system["families"].split(",")), system["modules"]) == (
        best["families"].split(","),
        len(findings.modules.table),
    )
    assert len(findings.facts.null_maxima) == 99
    ranking = pd.concat(findings.ranking(), ignore_index=True)
    passed, near = (
        findings.modules.table.drop(columns=["system", "survives_gene_count"]),
        pd.DataFrame(findings.facts.near_misses),
    )
    assert len(ranking) == findings.facts.candidates and len(near) == 10
    assert ranking[: len(passed)].equals(passed)
    others = ranking[
        [{"F0000", "F0001", "F0002"}.isdisjoint(f.split(",")) for f in ranking["families"]]
    ]
    assert near["families"][0] == others["families"].iloc[0] and near["p_adjusted"].min() > 0.05
    listed = ranking.set_index("families").loc[near["families"]]
    assert listed["rank"].is_monotonic_increasing
    assert listed["statistic"].tolist() == near["statistic"].tolist()
    assert (ranking["q_value"] <= ranking["p_adjusted"]).all()
    assert ranking[["p_adjusted", "q_value"]].diff().min(axis=None) >= 0


def test_a_loss_is_found_as_absence(species):
    profiles, networks, tree = species
    trait = profiles.present[:3].all(axis=0)

    def run(trait, **options):
        return find_modules(profiles, trait, networks=networks, tree=tree, replicates=99, **options)

    gained, lost = run(trait), run(~trait)
    assert set(gained["direction"]) == {"present"} and set(lost["direction"]) == {"absent"}
    for column in ("families", "statistic", "best_member_statistic"):
        assert lost[column].tolist() == gained[column].tolist()
    assert lost["p_value"].tolist() == pytest.approx(gained["p_value"].tolist(), abs=0)
    assert lost["effect"].tolist() == (-gained["effect"]).tolist()
    assert run(~trait, direction="present").empty and len(run(~trait, direction="absent"))


def test_a_rare_cause_is_tested():
    profiles, _, tree = clonal_species(800, 300, np.random.default_rng(0))
    rare = np.arange(800) % 67 == 0
    profiles = awkward.changed(profiles, {9: rare})
    assert rare.sum() < Options().min_module_carriers(800, 60)
    trait = rare | (np.arange(800) % 17 == 1)
    assert find_modules(profiles, trait, tree=tree, replicates=99)["families"].tolist() == ["F0009"]


def test_the_seed_alone_decides_the_result(species):
    profiles, networks, _ = species
    trait = pd.Series(profiles.present[0], profiles.organisms)

    def run(trait, **options):
        return find_modules(profiles, trait, networks=networks, replicates=120, **options)

    first, again = run(trait, seed=1), run(trait[::-1], seed=1, runner=Threads(3))
    assert len(first) and first.equals(again) and first.attrs == again.attrs
    assert run(trait, seed=2).attrs["null_maxima"] != first.attrs["null_maxima"]


def test_a_trait_of_one_clade_gives_nothing_and_says_why(caplog):
    tree = awkward.tree(64)
    trait = covariance(tree)[0] > 0
    profiles = awkward.changed(awkward.profiles(20, 64), {5: trait})
    findings = modules_of_trait(dataset(profiles, trait, tree=tree), Options(replicates=99))
    assert findings.modules.table.empty and findings.systems.table.empty
    assert (
        pd.DataFrame(findings.facts.near_misses)["families"][0] == "F005"
        and findings.facts.too_few_changes
    )
    assert "changed only once" in caplog.text and "No modules: none of the 19" in caplog.text


def test_completeness_removes_families_that_only_follow_it(caplog):
    rng, tree = np.random.default_rng(0), awkward.tree(200)
    completeness = rng.uniform(20, 100, 200)
    profiles = awkward.changed(
        awkward.profiles(60, 200), {...: rng.random((60, 200)) < completeness / 100}
    )
    trait = completeness + rng.normal(0, 8, 200) > 60
    found = find_modules(profiles, trait, tree=tree, replicates=99)
    assert len(found) > 30 and not found["survives_gene_count"].any()
    assert "may only reflect how many genes a genome has" in caplog.text
    completeness[:3] = np.nan
    assert find_modules(profiles, trait, tree=tree, completeness=completeness, replicates=99).empty


def test_completeness_is_estimated_and_spares_a_real_cause(monkeypatch):
    rng = np.random.default_rng(0)
    profiles, _, tree = clonal_species(200, 900, rng)
    plasmid, poor = profiles.present[:3].all(axis=0), rng.random(200) < 0.4
    profiles = make_incomplete(profiles, np.where(poor, 0.75, 0.95), rng)
    assert find_modules(profiles, poor, tree=tree, replicates=99).empty
    caused = find_modules(profiles, plasmid, tree=tree, replicates=99)
    assert sorted(caused["families"]) == ["F0000", "F0001", "F0002"]
    assert caused.attrs["adjusted_for"] == ["estimated completeness"]
    monkeypatch.setattr(significance, "QUALITY_OVERCORRECTION", 0)
    assert len(find_modules(profiles, poor, tree=tree, replicates=99))


@pytest.mark.parametrize("name", awkward.TREES)
def test_odd_trees(name):
    trait = np.array([1, 0, 1, 0, 1, 0], bool)
    profiles = awkward.changed(awkward.profiles(8, 6), {4: trait}, tuple("abcdef"))
    tree = parse_newick(awkward.TREES[name])
    table = find_modules(profiles, trait, tree=tree, p_value=1, replicates=19)
    assert table["families"][0] == "F004" and table["effect"][0] == pytest.approx(1, abs=1e-4)
    assert (
        table[table["families"] != "F001"].notna().all(axis=None)
        and (table["p_adjusted"] >= 1 / 8).all()
    )


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"min_support": 99}, "no family is in 99 or more"),
        ({"test": "paper"}, "no p is below 0.05"),
        ({"test": "paper", "alpha": 4, "beta": 3}, "linked in more than 3 of the 3 positives"),
        ({"test": "paper", "alpha": 3, "beta": 2}, "too many negatives"),
    ],
)
def test_empty_results_say_why(options, reason, caplog):
    profiles = awkward.changed(awkward.profiles(4, 6), {...: True})
    networks = Networks.from_shared(profiles, np.array(list(combinations(range(4), 2))))
    table = find_modules(profiles, [1, 1, 1, 0, 0, 0], networks=networks, **options)
    assert table.empty and "families" in table and reason in caplog.text


@pytest.mark.parametrize(
    ("trait", "options", "message"),
    [
        ([1, 1, 1], {}, "true in all 3"),
        ([1, 0], {}, "one trait value for each of 3"),
        ([1, 0, None], {}, "true or false in every"),
        ([1, 0, 1], {"test": "paper"}, "needs a network"),
        ([1, 0, 1], {"test": "best"}, "`test` is 'best'"),
        ([1, 0, 1], {"alpha": 2}, "go together"),
        ([1, 0, 1], {"alpha": 2, "beta": 0}, "Add `test` paper"),
        ([1, 0, 1], {"p_value": 1e-5}, "999 replicates cannot give"),
        ([1, 0, 1], {"p_value": float("nan")}, "`p_value` is nan"),
        ([1, 0, 1], {"replicates": 10**9}, "at most 100,000"),
        ([1, 0, 1], {"test": "paper", "min_support": 3}, "belong to `test` tree"),
        ([1, 0, 1], {"test": "paper", "direction": "absent"}, "presence only"),
        ([1, 0, 1], {"direction": "up"}, "both or present or absent"),
    ],
)
def test_bad_input(trait, options, message):
    with pytest.raises(PhylomotifError, match=message):
        find_modules(awkward.profiles(4, 3), trait, **options)


def test_the_support_floor_follows_the_cohort_and_spares_a_rare_trait():
    floors = [
        Options().min_module_carriers(*cohort)
        for cohort in [(17, 9), (487, 200), (5000, 900), (5000, 12)]
    ]
    assert floors == [3, 16, 50, 6]


def test_systems_join_by_families_and_carriers():
    tips = np.arange(100)
    half, most_of_it, even = tips < 50, tips < 35, tips % 2 == 0
    rows = [([0, 1], half), ([5, 6, 7], even), ([1, 2], most_of_it), ([9], half), ([1, 5, 6], even)]
    modules = FamilySets.from_parts([([len(m)], m, pack(carriers[None])) for m, carriers in rows])
    system = systems.group_overlapping(modules, np.ones(5, int), 100)
    assert systems.group_overlapping(modules, np.array([1, 1, -1, -1, 1]), 100).tolist() == [
        0,
        1,
        2,
        3,
        1,
    ]
    assert system.tolist() == [0, 1, 0, 0, 1]
    outline = systems.merge_modules(modules, system, 100)
    assert (
        outline[0].tolist() == [0, 1, 2, 9]
        and (unpack(outline.carriers, 100) == [half, even]).all()
    )


def test_the_sweep_marks_the_first_sufficient_threshold_and_the_largest_change():
    modules = {900: ["abc"], 999: ["a", "b", "c"], 950: ["ab"], 850: ["abcd", "wxyz"]}
    table = compare_thresholds(modules, "abcd")
    assert table["known"].tolist() == [0, 2, 3, 4]
    assert table["min_score"][table["chosen"]].tolist() == [900]
    assert table["min_score"][table["largest_change"]].tolist() == [850]
    assert not compare_thresholds(modules, "mn")["chosen"].any()
