"""Null traits under covariates and outbreaks, and a quick, seeded part of their validation."""

from dataclasses import replace

import numpy as np
import pytest

from phylomotif.analysis.modules.find import find_modules
from phylomotif.association.null_traits import simulate_null_traits
from phylomotif.association.strata import covariate_strata, outbreak_representatives
from phylomotif.data.networks import Networks
from phylomotif.data.newick import parse_newick
from phylomotif.data.profiles import Profiles
from phylomotif.descent.completeness import estimate_completeness
from tests.analysis.strains import blurred, strains
from validation import study_designs
from validation.error_rates import within_level
from validation.modules_calibration import LEVEL, clonal, lowest_p


@pytest.mark.parametrize("kind", study_designs.COVARIATE_KINDS)
def test_genes_confined_to_a_covariates_carriers_give_no_false_alarms(kind):
    trials = study_designs.with_covariate(clonal(200, 600, 0, (10, 60)), kind, 60, 0)
    alarms = sum(lowest_p(*trial, seed, 39) <= LEVEL for seed, trial in enumerate(trials))
    assert within_level(alarms, 60)


def test_a_second_cause_is_found_among_the_carriers_of_a_covariate():
    profiles, tree, genes = strains()
    trait, covariates = blurred(genes["c"] & genes["d"]), {"c": genes["c"]}
    table = find_modules(profiles, trait, tree=tree, covariates=covariates, replicates=99)
    assert table["families"].tolist() == ["d"]


def test_strata_part_only_where_the_covariate_matters():
    rng, dose = np.random.default_rng(0), np.arange(300.0)
    assert not covariate_strata(rng.random(300) < 0.4, dose[None]).any()
    strata = covariate_strata((dose >= 200) & (np.arange(300) % 2 == 0), dose[None])
    assert strata.tolist() == [0] * 200 + [1] * 100
    is_rare = dose < 4
    strata = covariate_strata(is_rare | (rng.random(300) < 0.05), is_rare[None] * 1.0)
    assert strata.tolist() == is_rare.tolist()


@pytest.mark.parametrize("is_numeric", [False, True])
def test_null_traits_keep_the_values_of_each_stratum(is_numeric):
    _, tree, genes = strains()
    rng, strata = np.random.default_rng(0), genes["c"] + genes["a"] * 1
    trait = rng.random(400) < strata / 3
    if is_numeric:
        trait = (strata + rng.normal(size=400)).astype(np.float32)
    nulls = simulate_null_traits(tree, trait, 20, [tree], strata, seed=0)
    assert (nulls != trait).any(axis=1).all()
    for members in strata == np.arange(3)[:, None]:
        assert (np.sort(nulls[:, members]) == np.sort(trait[members])).all()


def test_an_outbreak_shares_one_value_in_every_null_trait():
    _, tree, genes = strains()
    node = np.abs(tree.clade_sizes() - 40).argmin()
    members = tree.clade_members()
    outbreak, is_inside = members[node], ~(members & ~members[node]).any(axis=1)
    tree = replace(tree, length=np.where(is_inside, tree.length / 1000, tree.length))
    trait, no_strata = genes["c"] | outbreak, np.zeros(400, int)
    nulls = simulate_null_traits(tree, trait, 60, [tree], no_strata, seed=0)
    assert set(nulls[:, outbreak].mean(axis=1)) == {0, 1}
    assert len(set(outbreak_representatives(tree, trait[None], no_strata))) == 401 - outbreak.sum()
    # Near-clones whose labels keep changing are separate observations.
    noisy = np.random.default_rng(0).random((1, 400)) < 0.5
    assert len(set(outbreak_representatives(tree, noisy, no_strata))) == 400


def test_an_outbreak_is_found_although_the_root_lies_within_it():
    newick = "(a:100,(b:100,c:100):100):100"
    for i in range(10):
        newick = f"(clone{i}:1,{newick}):1"
    tree = parse_newick(newick + ";")
    is_clone = np.char.startswith(tree.tips, "clone")
    found = outbreak_representatives(tree, np.ones((1, 13), bool), np.zeros(13, int))
    assert len(set(found[is_clone])) == 1 and len(set(found)) == 4


def test_completeness_is_seen_although_the_most_reliable_families_have_many_copies():
    """The 100 families with three copies alone would give a correlation of 0.7."""
    tree, rng = strains()[1], np.random.default_rng(0)
    kept, copies = rng.uniform(0.7, 1, 400), np.repeat([3, 1], [100, 400])
    present = rng.binomial(copies[:, None], kept) > 0
    profiles = Profiles([f"f{i}" for i in range(500)], tree.tips, present)
    assert np.corrcoef(estimate_completeness(tree, profiles.bits), kept)[0, 1] > 0.85


def test_gene_order_alone_ranks_below_a_gene_that_fits_nearly_as_well():
    profiles, tree, genes = strains()
    trait = blurred(genes["a"], 0.04)
    everywhere = np.ones((2, 400), bool)
    profiles = Profiles(
        ["house1", "house2", *profiles.families],
        tree.tips,
        np.vstack([everywhere, profiles.present]),
    )
    linked = np.where(np.arange(400) % 16 == 0, trait, genes["a"])
    edges = [np.array([[0, 1]] * int(is_linked), int).reshape(-1, 2) for is_linked in linked]
    networks = Networks.from_edges(profiles.families, profiles.organisms, edges)
    table = find_modules(profiles, trait, tree=tree, networks=networks, replicates=99)
    assert table["families"][:2].tolist() == ["a", "house1,house2"]
    assert table["statistic"][0] < table["statistic"][1]
