"""Predictions in memory."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

from phylomotif.analysis.predict.find import predict_trait
from phylomotif.analysis.predict.folds import clade_groups
from phylomotif.data.profiles import Profiles
from phylomotif.errors import PhylomotifError
from tests.analysis.strains import strains

HIDDEN = np.arange(400) % 4 == 0


def predicted(values, profiles=None, **options):
    own, tree, _ = strains()
    trait = pd.Series(values, own.organisms, dtype=object).mask(HIDDEN)
    return predict_trait(profiles or own, trait, tree=tree, **options)


def test_a_cause_predicts_and_wrong_labels_are_listed():
    truth = strains()[2]["c"]
    wrong = np.isin(np.arange(400), [1, 102, 203])
    table = predicted(truth ^ wrong)
    assert ((table["prediction"] > 0.5) == truth).all()
    assert table["observed"].isna().tolist() == table["fold"].isna().tolist() == HIDDEN.tolist()
    assert (table["evidence"].str.split(",").str[0] == np.where(truth, "c", "!c")).all()
    assert table["suspect"].tolist() == wrong.tolist()
    assert table.attrs["beats_relative"] and table.attrs["auroc"] > 0.98


def test_noise_is_said_to_be_no_better_and_gets_no_confident_chance():
    table = predicted(np.random.default_rng(0).random(400) < 0.3)
    assert not table.attrs["beats_relative"] and table.attrs["auroc"] < 0.6
    assert table["prediction"].between(0.05, 0.7).mean() > 0.95


def test_no_label_of_a_fold_reaches_its_predictions():
    values = strains()[2]["c"] + np.random.default_rng(0).normal(0, 0.05, 400)
    before = predicted(values)
    own = (before["fold"] == 1).fillna(False).to_numpy(bool)
    after = predicted(values + own * np.random.default_rng(1).normal(0, 0.05, 400))
    assert after["fold"].equals(before["fold"])
    assert after["prediction"][own].equals(before["prediction"][own])
    assert not after["prediction"][~own].equals(before["prediction"][~own])


def test_groups_are_held_out_whole():
    groups = [f"g{j // 25}" for j in range(400)]
    table = predicted(strains()[2]["c"], groups=groups)
    assert table["fold"].groupby(pd.Series(groups)).nunique().eq(1).all()
    assert table["fold"].nunique() == 5
    with pytest.raises(PhylomotifError, match="needs 5 groups"):
        predicted(strains()[2]["c"], groups=["x", "y"] * 200)


def test_no_small_clade_is_split():
    tree = strains()[1]
    group, below = clade_groups(tree), [{tip} for tip in range(400)] + [set() for _ in range(399)]
    for node, parent in enumerate(tree.parent[:-1]):
        below[parent] |= below[node]
    assert all(len(set(group[list(tips)])) == 1 for tips in below if len(tips) <= 20)
    assert np.bincount(group).max() <= 20


def test_numbers_and_classes():
    genes = strains()[2]
    table = predicted(np.where(genes["c"], ">16", "<=2"))
    assert np.abs(np.log2(table["prediction"]) - np.where(genes["c"], 5, 1)).mean() < 0.2
    assert set(table["observed"].dropna()) == {">16", "<=2"} and table.attrs["r_squared"] > 0.95
    classes = np.where(genes["a"], "spiral", np.where(genes["c"], "rod", "coccus"))
    table = predicted(classes)
    assert (table["prediction"] == classes).mean() > 0.97 and table["probability"].mean() > 0.8


def test_a_strange_genome_is_far():
    profiles, _, genes = strains()
    present = profiles.present.copy()
    present[:, 0] = ~present[:, 0]
    table = predicted(genes["c"], Profiles(profiles.families, profiles.organisms, present))
    assert table["far"][0] and table["far"].mean() < 0.03
    nearest = cdist(present.T[HIDDEN], present.T[~HIDDEN], "jaccard").min(axis=1)
    assert np.allclose(table["distance"][HIDDEN], nearest, atol=1e-4)


def test_too_few_labels_or_one_value_are_refused():
    with pytest.raises(PhylomotifError, match="known in 3 organisms"):
        predicted([0, 1, 0, 1] + [None] * 396)
    with pytest.raises(PhylomotifError, match="true in all 300"):
        predicted([1] * 400)
    assert predicted(np.arange(400) == 1)["prediction"].between(0, 1).all()
