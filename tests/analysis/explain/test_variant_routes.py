"""The choices that `explain` makes among linked variants and masked causes, and its grades."""

import numpy as np
import pandas as pd

from phylomotif.analysis.explain.evidence import RouteEvidence
from phylomotif.analysis.explain.find import explain_trait, find_routes
from phylomotif.analysis.modules.find import find_modules
from phylomotif.association import trait_tests
from phylomotif.association.options import Options
from phylomotif.compute.blocks import ONE_THREAD
from phylomotif.data.dataset import Dataset
from phylomotif.data.profiles import Profiles
from phylomotif.data.traits import Trait
from phylomotif.descent.simulation import evolve, random_tree
from tests.analysis.explain.test_grades import with_families
from tests.analysis.strains import strains


def explained(trait, consequences, without="", **variants):
    features = pd.DataFrame(
        {"kind": "variant", "consequence": pd.Series(consequences, dtype=object)}
    )
    dataset = Dataset(
        profiles=with_families(without=["a", "rider", *without], **variants),
        features=features,
        traits=(Trait("t", "binary", trait),),
        tree=strains()[1],
    )
    ((_, association),) = trait_tests.test_traits([dataset], Options(replicates=99), ONE_THREAD)
    return explain_trait(association, ONE_THREAD).table


def test_a_silent_change_gives_way_only_to_a_change_in_its_credible_set():
    allele, rng = strains()[2]["a"], np.random.default_rng(0)
    trait = allele ^ (rng.random(len(allele)) < 0.04)
    consequences = {"silent": "synonymous", "other": "missense"}
    for errors, expected in ((1, "other"), (20, "silent")):
        other = allele.copy()
        other[np.flatnonzero(allele & trait)[::3][:errors]] = False
        assert explained(trait, consequences, silent=allele, other=other).at[0, "genes"] == expected


def test_a_route_that_is_nearly_the_trait_needs_less_reliability():
    evidence = RouteEvidence(8, 3, 0.8, 0.7, 0.55, 0.65, 0.9, "", survives_gene_count=True)
    assert evidence.weaknesses(is_cause_missing=False, is_nearly_the_trait=False)
    assert not evidence.weaknesses(is_cause_missing=False, is_nearly_the_trait=True)


def test_two_causes_that_mask_each_other_are_found_together():
    rng = np.random.default_rng(10)
    tree = random_tree(tuple(f"s{j:03}" for j in range(100)), rng)
    shares, rates = (
        np.r_[0.3, 0.3, rng.uniform(0.1, 0.9, 300)],
        np.r_[12, 12, rng.uniform(2, 40, 300)],
    )
    rows = evolve(tree, shares, rates, rng)
    profiles = Profiles([f"x{i:03}" for i in range(len(rows))], tree.tips, rows)
    trait = (rows[0] | rows[1]) ^ (rng.random(100) < 0.08)
    assert find_modules(profiles, trait, tree=tree, replicates=99).empty
    routes = find_routes(profiles, trait, tree=tree, replicates=99)
    assert sorted(routes["genes"]) == ["x000", "x001"]
    markers = ",".join(row["families"] for row in routes.attrs["lineage_associated"])
    assert "x000" not in markers and "x001" not in markers


def test_lacking_a_variant_is_a_route_only_if_most_negatives_have_that_variant():
    genes = strains()[2]
    trait, consequences = ~(genes["a"] | genes["c"]), {"rare": "missense"}
    assert (
        "no rare" not in explained(trait, consequences, without="c", rare=genes["a"]).genes.values
    )
    assert explained(~genes["a"], consequences, rare=genes["a"]).at[0, "genes"] == "no rare"
    as_gene = explained(trait, {}, without="c", rare=genes["a"])
    assert "no rare" in as_gene.genes.values
