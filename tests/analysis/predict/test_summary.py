"""The summary of a model, the labels that it may question, and the genomes that are far."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from phylomotif.analysis.explain.find import find_routes
from phylomotif.analysis.predict import accuracy, suspects
from phylomotif.analysis.predict.contrasting_pairs import contrasting_pairs
from phylomotif.analysis.predict.find import predict_trait
from phylomotif.analysis.predict.summary import summarise_accuracy
from phylomotif.analysis.predict.suspects import RouteCoverage
from phylomotif.data.profiles import Profiles
from phylomotif.data.traits import Trait
from phylomotif.descent.parsimony import count_changes
from phylomotif.errors import PhylomotifError
from tests.analysis.strains import blurred, strains

POSITION = np.arange(200)
CLADE = POSITION // 10
COMMON = {"labelled": 200, "held_out": "each order whole", "suspects": 0}


def kinship(labels, relative):
    """Neighbours by position whose labels differ are the contrasting pairs."""
    pairs = POSITION.reshape(-1, 2)
    return accuracy.Kinship(relative, CLADE, pairs[labels[::2] != labels[1::2]])


def summarised(labels, chances, relative):
    trait, both = Trait("t", "binary", labels), np.column_stack([1 - chances, chances])
    facts = accuracy.class_accuracy(trait, np.array([False, True]), both, kinship(labels, relative))
    return facts, summarise_accuracy("t", replace(facts, **COMMON))


def test_a_lead_in_one_clade_is_called_a_lead_that_is_not_significant():
    labels = (CLADE == 0) | (POSITION % 20 == 15)
    relative = np.where(CLADE == 0, 199, POSITION)
    facts, text = summarised(labels, np.where(labels, 0.2, 0.01), relative)
    assert facts.p_guess <= 0.05 < facts.p_relative and not facts.beats_relative
    # No chance reaches a half, so the 100% holds only at the cut-off that is stated.
    assert "accuracy 100%, calling an organism positive if that chance exceeds 0.1 " in text
    assert "relative gives 75%, and a guess 50%" in text and "do better than a guess" in text
    assert "ahead of the nearest relative, but not in enough clades" in text
    assert "(p = 0.159)" in text and "NO BETTER" not in text


def test_each_comparison_gets_its_own_verdict():
    labels = POSITION % 2 == 0
    right = np.where(labels, 0.9, 0.1)
    _, tied = summarised(labels, right, POSITION)
    assert "NO BETTER than the nearest relative" in tied and "do better than a guess (p ≤" in tied
    _, inverted = summarised(labels, 1 - right, POSITION)
    assert "WORSE than the nearest relative" in inverted and "WORSE than a guess" in inverted
    facts, best = summarised(labels, right, POSITION ^ 1)
    assert facts.beats_relative and best.count("do better") == 2 and "questioned" not in best


def test_a_lower_error_is_the_better_one():
    amounts = (POSITION % 2).astype(float)
    facts = accuracy.numeric_accuracy(
        Trait("t", "numeric", amounts), amounts + 0.25, kinship(amounts, POSITION)
    )
    text = summarise_accuracy("t", replace(facts, **COMMON))
    assert "mean error 0.25. Copying the nearest relative gives 0, and a guess 0.5." in text
    assert "WORSE than the nearest relative" in text and "do better than a guess" in text


def test_scores_that_differ_are_shown_to_differ():
    labels = POSITION % 2 == 0
    facts, _ = summarised(labels, np.where(labels, 0.9, 0.1), POSITION)
    text = summarise_accuracy("t", replace(facts, **COMMON, relative_balanced_accuracy=0.998))
    assert "accuracy 100.0%" in text and "relative gives 99.8%" in text


@pytest.mark.parametrize(
    ("seed", "reason"), [(0, "does not halve the error"), (1, "is not significantly better")]
)
def test_a_model_of_noise_questions_no_label(seed, reason):
    """With the first seed, the model beats both baselines by chance."""
    profiles, tree, _ = strains()
    labels = np.random.default_rng(seed).random(400) < 0.04
    table = predict_trait(profiles, labels, tree=tree)
    assert (table["prediction"][labels] < 0.05).sum() > 5 and not table["suspect"].any()
    assert f"No label is questioned, since the model {reason}" in table.attrs["summary"]


@pytest.mark.parametrize("wrong_labels", [0, 0.03])
def test_membership_of_a_large_clade_is_not_called_predictable(wrong_labels):
    profiles, tree, _ = strains()
    clade = tree.clade_members()[np.abs(tree.clade_sizes() - 100).argmin()]
    facts = predict_trait(profiles, blurred(clade, wrong_labels), tree=tree).attrs
    assert facts["auroc"] > 0.9 and facts["p_guess"] <= 0.05 and not facts["beats_relative"]
    assert facts["summary"].startswith("trait: NOT shown to be predictable beyond lineage.")
    assert "do better" not in facts["summary"] and "whole clades" not in facts["summary"]


def test_contrasting_pairs_are_as_many_as_the_changes_and_share_no_branch():
    _, tree, genes = strains()
    members = tree.clade_members()
    for labels in genes.values():
        first, second = contrasting_pairs(tree, labels).T
        assert (labels[first] != labels[second]).all()
        assert len(first) == count_changes(tree, labels[None])[0]
        # A path uses the branch above each node that has only one of its two tips below it.
        assert (members[:, first] ^ members[:, second]).sum(axis=1).max() == 1


def test_a_rare_label_is_not_contradicted_by_a_chance_above_its_share():
    labels, chances = POSITION < 2, np.where(POSITION == 0, 0.04, 0.001)
    both = np.column_stack([1 - chances, chances])
    found = suspects.contradicted_classes(labels, np.array([False, True]), both)
    assert np.flatnonzero(found).tolist() == [1]


@pytest.mark.parametrize("words", [(1, 0), ("R", "S"), (">16", "<=1")])
def test_the_carriers_of_a_rare_route_are_not_suspect(words):
    """The rare cause lies in one held-out group, so the model cannot have learnt it."""
    profiles, tree, genes = strains()
    susceptible = np.flatnonzero(~genes["a"])
    rare, wrong = (np.isin(np.arange(400), susceptible[at]) for at in (slice(5, None, 45), [20]))
    profiles = Profiles(
        [*profiles.families, "rare"], profiles.organisms, np.vstack([profiles.present, rare])
    )
    labels = np.where(genes["a"] | rare | wrong, *words)
    groups = np.where(rare, 0, np.arange(400) // 20)
    table = predict_trait(profiles, labels, tree=tree, groups=groups)
    assert find_routes(profiles, labels, tree=tree)["families"].tolist() == ["a", "rare"]
    assert (~table["far"][rare]).sum() > 3 and table["suspect"].tolist() == wrong.tolist()
    assert "with the given groups held out" in table.attrs["summary"]
    assert table.attrs["summary"].endswith("Labels that look wrong: 1.")


def questioned(*classes):
    """Which of the organisms a to e stay suspect, given each class's members and carriers."""
    routes = [RouteCoverage(frozenset("abcd"), *map(frozenset, sides)) for sides in classes]
    is_suspect = suspects.suspect_labels("abcde", np.ones(5, bool), lambda: routes)
    return "".join(np.array(list("abcde"))[is_suspect])


def test_only_labels_that_disagree_with_the_routes_stay_suspect():
    assert questioned(("ab", "ac")) == "bc"
    assert questioned(("ab", "")) == "abcd"
    assert questioned(("ab", "ac"), ("cd", "c")) == "bd"


def test_no_label_is_suspect_if_the_routes_cannot_be_sought(caplog):
    def refuse():
        raise PhylomotifError("It needs more memory.")

    assert not suspects.suspect_labels("ab", np.zeros(2, bool), refuse).any() and not caplog.text
    assert not suspects.suspect_labels("ab", np.ones(2, bool), refuse).any()
    assert "It needs more memory." in caplog.text


@pytest.mark.parametrize("strays", [1, 3])
def test_labelled_genomes_of_wrong_species_hide_no_far_genome(strays):
    profiles, _, genes = strains()
    present, rng = profiles.present[:, :80].copy(), np.random.default_rng(0)
    labels = pd.Series(genes["c"][:80], dtype=object).mask(np.arange(80) >= 70).tolist()

    def far():
        few = Profiles(profiles.families, profiles.organisms[:80], present)
        return set(np.flatnonzero(predict_trait(few, labels)["far"]))

    present[:, 79] ^= rng.random(len(present)) < 0.3
    before = far()
    assert 79 in before and len(before) < 4
    present[:, :strays] = rng.random((len(present), strays)) < 0.2
    present[:, 78] = present[:, 0]
    assert far() == before | {*range(strays), 78}
