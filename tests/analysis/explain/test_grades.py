"""The evidence and grade of a route, its credible set, and what is said when a cause is missing."""

import numpy as np
import pandas as pd
import pytest

from phylomotif.analysis.explain.find import explain_trait, find_routes
from phylomotif.analysis.explain.wording import summarise_routes
from phylomotif.analysis.modules.find import find_modules
from phylomotif.association import trait_tests
from phylomotif.association.options import Options
from phylomotif.compute.blocks import ONE_THREAD
from phylomotif.data.dataset import Dataset
from phylomotif.data.profiles import Profiles
from phylomotif.data.traits import Trait
from phylomotif.descent.parsimony import count_gains
from phylomotif.descent.simulation import evolve
from phylomotif.errors import PhylomotifError
from tests.analysis.strains import blurred, strains
from validation.credible_sets import trials_with_cargo
from validation.error_rates import within_level


def with_families(without=(), **added):
    profiles = strains()[0]
    table = pd.DataFrame(profiles.present, profiles.families, profiles.organisms)
    added = pd.DataFrame(added, profiles.organisms, dtype=bool).T
    return Profiles.from_frame(pd.concat([table.drop(list(without)), added]))


def found(trait, profiles=None, **keywords):
    default, tree, _ = strains()
    return find_routes(profiles or default, trait, tree=tree, replicates=99, **keywords)


def summary(trait, profiles, tree):
    dataset = Dataset(profiles=profiles, traits=(Trait("t", "binary", trait),), tree=tree)
    ((_, association),) = trait_tests.test_traits([dataset], Options(replicates=99), ONE_THREAD)
    result = explain_trait(association, ONE_THREAD)
    return summarise_routes("t", result.table, result.facts)


def clade_of_about(size):
    tree = strains()[1]
    return tree.clade_members()[np.abs(tree.clade_sizes() - size).argmin()]


def test_a_cause_is_strong_and_its_origins_are_its_gains():
    profiles, tree, genes = strains()
    table = found(genes["a"])
    (route,) = table.itertuples()
    assert (route.grade, route.weak_because, route.loci) == ("strong", "", "a")
    assert route.origins == count_gains(tree, genes["a"][None])[0]
    assert 1 / route.origins < route.largest_clade_share < 0.5
    assert route.reliability == route.reliability_without_clade == route.penetrance == 1
    assert not table.attrs["cause_missing"] and not table.attrs["lineage_associated"]
    assert summary(genes["a"], profiles, tree).startswith("t goes with a. That covers 100%")


def test_scattered_wrong_labels_are_no_missing_cause():
    table = found(blurred(strains()[2]["c"], 0.08))
    assert len(table.attrs["unexplained"]) > 10 and not table.attrs["cause_missing"]


def test_a_marker_of_a_missing_cause_is_weak_and_the_answer_says_what_was_not_searched():
    _, tree, genes = strains()
    hidden = genes["c"] & genes["d"] | genes["a"]
    profiles = with_families(without=["a", "d", "rider"])
    table = found(hidden, profiles)
    assert table["families"].tolist() == ["c"] and table["grade"].tolist() == ["weak"]
    assert "among close relatives" in table["weak_because"][0] and table.attrs["cause_missing"]
    text = summary(hidden, profiles, tree)
    assert text.startswith("t has no strong route. A weak lead") and "goes with" not in text
    assert "probably missing" in text and "point mutations" in text


def test_a_missing_cause_is_not_met_with_advice_to_add_organisms():
    _, tree, genes = strains()
    text = summary(genes["a"], with_families(without=["a", "rider"]), tree)
    assert "has no route" in text and "probably missing" in text and "More organisms" not in text


def test_the_cause_of_a_correlated_trait_is_weak_but_a_cause_of_both_is_strong():
    genes, rng = strains()[2], np.random.default_rng(0)
    other = blurred(genes["c"], 0.05)
    follows_other = other & (rng.random(400) < 0.88)
    assert found(follows_other)["grade"].tolist() == ["strong"]
    table = found(follows_other, other_traits={"other": other})
    assert table[["grade", "explained_by"]].to_numpy().tolist() == [["weak", "other"]]
    follows_gene = genes["c"] & (rng.random(400) < 0.88)
    partly_known = pd.Series(other, strains()[0].organisms, object).mask(np.arange(400) < 40)
    table = found(follows_gene, other_traits={"other": partly_known})
    assert table["grade"].tolist() == ["strong"] and table.attrs["compared_with"] == ["other"]


def test_a_conjunction_does_not_carry_the_p_value_of_one_term():
    """The second term puts only four organisms right, so it is far less certain than the first."""
    genes = strains()[2]
    blocker = np.zeros(400, bool)
    blocker[np.flatnonzero(genes["c"])[::30][:4]] = True
    trait = blurred(genes["c"], 0.03) & ~blocker
    keywords = {"tree": strains()[1], "replicates": 9999}
    alone = find_routes(strains()[0], trait, **keywords)
    both = find_routes(with_families(blocker=blocker), trait, **keywords)
    assert alone["families"].tolist() == ["c"] and both["families"].tolist() == ["c,!blocker"]
    assert both["p_adjusted"][0] > 10 * alone["p_adjusted"][0]


def test_a_separate_cause_of_the_same_size_is_no_equivalent():
    genes = strains()[2]
    free = np.flatnonzero(~genes["a"])
    first, second = (np.isin(np.arange(400), free[start::40]) for start in (0, 7))
    table = found(genes["a"] | first | second, with_families(first=first, second=second))
    assert {"first", "second"} & set(table["families"]) and not table["equivalents"].any()


def test_an_answer_names_its_covariates_and_a_name_alone_is_refused():
    genes = strains()[2]
    covariate = pd.Series(genes["a"], strains()[0].organisms, name="known cause")
    table = found(blurred(genes["a"]), covariates=covariate)
    assert "with 'known cause' held constant" in table.attrs["empty"]
    with pytest.raises(PhylomotifError, match="`covariates` is a str"):
        found(genes["a"], covariates="gene count")


def test_no_cause_is_called_missing_if_presence_was_not_tested():
    table = found(strains()[2]["a"], direction="absent")
    assert not table.attrs["cause_missing"] and "Only the absence" in table.attrs["empty"]


def test_credible_sets_hold_a_cause_among_its_cargo_and_no_term_is_needless():
    profiles, tree, _ = strains()
    counts, sizes = trials_with_cargo(Dataset(profiles=profiles, tree=tree), 40, 0)
    assert counts["routes"] >= 30 and counts["held"] >= 0.9 * counts["routes"]
    assert 1 < np.mean(sizes) < 10 and within_level(counts["needless"], counts["routes"])


@pytest.mark.parametrize("find", [find_routes, find_modules])
def test_the_markers_of_a_lineage_are_listed_apart(find):
    clade = clade_of_about(120)
    profiles = with_families(ureA=clade, ureB=clade ^ (np.arange(400) == 7), lost=~clade)
    table = find(profiles, clade, tree=strains()[1], replicates=99)
    rows = {row["direction"]: row for row in reversed(table.attrs["lineage_associated"])}
    assert table.empty and not table.attrs["too_few_families"]
    assert {"ureA", "ureB"} <= set(rows["present"]["families"].split(","))
    assert (rows["present"]["positives"], rows["present"]["negatives"]) == (clade.sum(), 0)
    assert "lost" in rows["absent"]["families"].split(",")
    assert "probably missing" not in table.attrs["empty"]


def test_a_lineage_that_a_covariate_accounts_for_has_no_marker():
    clade = clade_of_about(120)
    table = found(blurred(clade), with_families(ureA=clade), covariates={"lineage": clade})
    assert table.empty and not table.attrs["lineage_associated"]


def test_a_few_families_are_said_to_give_no_tree():
    rng, cause = np.random.default_rng(0), np.arange(40) % 2 == 0
    present = np.vstack([cause, cause & (rng.random((2, 40)) < 0.5), rng.random((2, 40)) < 0.3])
    profiles = Profiles(["tetA", *"wxyz"], [f"i{j:02}" for j in range(40)], present)
    text = summary(cause, profiles, None)
    assert "cannot give a tree" in text and "--tree" in text and "More organisms" not in text
    assert "tetA (present in 20 positives and 0 negatives)" in text


def test_a_cause_survives_gene_count_although_the_trait_tracks_it(caplog):
    _, tree, genes = strains()
    rng = np.random.default_rng(0)
    cargo = evolve(tree, np.full(30, 0.5), np.full(30, 200.0), rng) & genes["c"]
    profiles = with_families(**{f"cargo{i}": row for i, row in enumerate(cargo)})
    assert np.corrcoef(profiles.family_counts, genes["c"])[0, 1] > 0.4
    table = found(blurred(genes["c"]), profiles)
    assert table[["families", "survives_gene_count"]].to_numpy().tolist() == [["c", True]]
    assert "gene count" not in caplog.text
