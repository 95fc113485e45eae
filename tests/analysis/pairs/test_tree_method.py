"""The tree method against dense linear algebra, and its q-values against simulation."""

from dataclasses import replace

import numpy as np
import pytest

from phylomotif.analysis.pairs import coevolution
from phylomotif.analysis.pairs.scoring import find_pairs, rank_pairs
from phylomotif.data.dataset import Dataset
from phylomotif.data.profiles import Profiles
from phylomotif.data.tree import Tree
from phylomotif.descent.contrasts import Contrasts
from phylomotif.descent.model import Descent
from phylomotif.descent.parsimony import ancestral_states
from phylomotif.descent.simulation import evolve
from tests import awkward
from validation import pairs_accuracy, pairs_calibration
from validation.simulators import covariance


def precision_matrix(tree):
    """Generalised least squares about an unknown mean, under the tree's covariance."""
    inverse = np.linalg.inv(covariance(tree) + coevolution.TIP_NOISE * np.eye(len(tree.tips)))
    return inverse - np.outer(inverse.sum(axis=0), inverse.sum(axis=0)) / inverse.sum()


@pytest.mark.parametrize("name", awkward.TREES)
def test_contrasts_whiten_by_the_tree(name):
    tree, rows = awkward.odd_tree(name), awkward.profiles(12, 6).present
    actual = Contrasts.from_tree(tree, tip_noise=coevolution.TIP_NOISE)(rows)
    assert actual @ actual.T == pytest.approx(rows @ precision_matrix(tree) @ rows.T, abs=1e-4)


def unit(rows):
    length = np.linalg.norm(rows, axis=1, keepdims=True)
    return np.divide(rows, length, out=np.zeros_like(rows), where=length > 1e-6)


def naive_correlations(present, tree):
    states = ancestral_states(tree, present)
    length = np.append(1 + (states[:, :-1] != states[:, tree.parent[:-1]]).sum(axis=0), 0)
    depth = covariance(Tree(tree.tips, tree.parent, length)).diagonal().mean()
    values, vectors = np.linalg.eigh(precision_matrix(Tree(tree.tips, tree.parent, length / depth)))
    rows = present @ (vectors[:, 1:] * np.sqrt(values[1:]))
    if len(rows) >= coevolution.MIN_FAMILIES_FOR_GENOME_SIZE:
        others = rows.sum(axis=0) - rows
        rows = np.array([x - (x @ s) / (s @ s) * s for x, s in zip(rows, others, strict=True)])
    left, singular, _ = np.linalg.svd(unit(rows), full_matrices=False)
    k = max(10, (1 + np.sqrt((present.std(axis=1) > 0).sum() / rows.shape[1])) ** 2)
    damped = unit(left * singular / np.sqrt(singular**2 + k))
    return damped @ damped.T


@pytest.mark.parametrize(("families", "genomes"), [(20, 63), (90, 64), (220, 30)])
def test_damped_contrasts_equal_their_definition(families, genomes):
    profiles, tree = awkward.profiles(families, genomes), awkward.tree(genomes)
    present, tree = profiles.present, replace(tree, trusted=True)
    actual = coevolution.damped_contrasts(present, Descent.fit(profiles, tree))
    assert actual @ actual.T == pytest.approx(naive_correlations(present, tree), abs=1e-4)


def test_z_scores_equal_their_definition():
    rng = np.random.default_rng(0)
    rows = unit(rng.normal(size=(12, 96)) ** 3 * rng.lognormal(size=(12, 3)).repeat(32, axis=1))
    pairs = [(i, j) for i in range(12) for j in range(12) if i != j]
    typical = max(np.mean([rows[i] ** 2 @ rows[j] ** 2 for i, j in pairs]), 1 / 96)
    same_stretch = np.kron(np.eye(3), np.ones((32, 32))) - np.eye(96)
    actual = coevolution.coevolution_scorer(rows)(slice(None), slice(None))
    for i, j in pairs:
        x, y = rows[i], rows[j]
        variance = max(typical, x**2 @ same_stretch @ y**2 / 31)
        jump = max(x**2 @ y**2, variance) / abs(x @ y)
        u = jump * abs(x @ y) / variance
        events = (x @ y) ** 2 / (x**2 @ y**2)
        exponent = variance / jump**2 * ((1 + u) * np.log(1 + u) - u)
        assert actual[i, j] == pytest.approx(
            np.sign(x @ y) * np.sqrt(2 * exponent * events / (events + 1))
        )


@pytest.mark.parametrize("name", awkward.TREES)
def test_odd_trees_give_finite_scores(name):
    tree = awkward.odd_tree(name)
    profiles = awkward.profiles(12, 6)
    actual = find_pairs(Profiles(profiles.families, tree.tips, profiles.present), tree=tree)
    assert np.isfinite(actual["score"]).all()
    assert actual["q_value"].between(0.05, 1).all()


@pytest.mark.parametrize("families", [0, 20, 400])
def test_repeated_events_count_and_one_shared_ancestor_does_not(families):
    rng, tree = np.random.default_rng(1), awkward.tree(200)
    marker = covariance(tree)[0] > 0
    x, y = evolve(tree, np.full(2, 0.5), np.full(2, 70.0), rng)
    rest = pairs_calibration.markov(tree, families, rng)
    names = ("m1", "m2", "x1", "x2", "y1", "y2", *map(str, range(families)))
    profiles = Profiles(names, tree.tips, np.vstack([marker, marker, x, x, y, ~y, rest]))
    calls = find_pairs(profiles, tree=tree).query("q_value <= 0.01")
    assert set(calls[["a", "b", "sign"]].itertuples(index=False)) == {
        ("x1", "x2", 1),
        ("y1", "y2", -1),
    }


@pytest.mark.parametrize("tree", ["true", "inferred", "phyla", "shuffled", "tenth swapped"])
@pytest.mark.parametrize("model", pairs_calibration.MODELS)
def test_few_calls_are_false(model, tree):
    true, false = pairs_calibration.trial(
        model, genomes=250, families=600, planted=40, tree=tree, seed=0
    )
    assert true >= 20
    assert false <= 0.05 * (true + false)


def test_real_pathways_are_recovered(shared):
    folder = shared / "cog2020"
    profiles, tree = pairs_accuracy.read_cohort(folder, "profiles-985")
    truth = {"all": pairs_accuracy.pathway_annotations(folder, profiles)["all"]}
    assert len(truth["all"]) == 715
    assert (
        pairs_accuracy.average_precisions(rank_pairs(Dataset(profiles=profiles, tree=tree)), truth)[
            "all"
        ]
        >= 0.26
    )
