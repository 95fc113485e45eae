"""Measuring the share of false calls of the method `tree` of `pairs`, on simulated data.

Each data set holds planted pairs among families that evolve independently. A planted pair is a
family and its noisy copy, and in every third pair the copy is inverted. A *call* is a significant
pair, and it is false unless it was planted with that sign. The independent families follow one of
these models, whose parameters were picked to span easy and hard cases:

- `markov`: a two-state Markov process runs along the tree.
- `uneven`: the same, on branches whose lengths differ widely from those of the given tree.
- `incomplete`: the same as `markov`, but each genome loses up to 30% of its families.
- `threshold`: a family is present where a Brownian trait is high.
- `one gain`: a family arises once, and can then only be lost.
- `one clade`: a family comes and goes, but only within one clade.
- `rare`: a family is in about two genomes.
"""

from collections.abc import Callable
from itertools import product

import numpy as np

from phylomotif.analysis.pairs.scoring import rank_pairs
from phylomotif.compute.arrays import Array, Bools, Floats, Ints
from phylomotif.data.dataset import Dataset
from phylomotif.data.profiles import Profiles
from phylomotif.data.tree import Tree
from phylomotif.descent.simulation import evolve, random_tree
from validation import poor_trees

MODELS = ("markov", "uneven", "incomplete", "threshold", "one gain", "one clade", "rare")
#: The share of genomes in which a planted copy differs from its original.
COPY_NOISE = 0.02


def markov(tree: Tree, count: int, rng: np.random.Generator) -> Bools:
    """Simulate `count` families that vary widely in prevalence and in their number of events."""
    prevalence = rng.beta(0.5, 0.9, count).clip(0.005, 0.995)
    events = np.exp(rng.uniform(np.log(2), np.log(len(tree.tips) / 3), count))
    return evolve(tree, prevalence, events, rng)


def descend(tree: Tree, at_root: Array, step: Callable[[int, Array], Array]) -> Array:
    """Return the values at the tips, where `step(node, its parent's values)` gives a node's."""
    values = {len(tree.parent) - 1: at_root}
    for node in range(len(tree.parent) - 2, -1, -1):
        values[node] = step(node, values[tree.parent[node]])
    return np.array([values[tip] for tip in range(len(tree.tips))]).T


def one_gain(tree: Tree, count: int, losses: Floats | float, rng: np.random.Generator) -> Bools:
    """Simulate families that arise once, above a clade drawn by size, and can then only be lost."""
    size = tree.clade_sizes()
    origin = rng.choice(len(size), count, p=size / size.sum())
    share = tree.length / tree.length.sum()
    return descend(
        tree,
        origin == len(size) - 1,
        lambda node, parent_values: (
            parent_values & (rng.random(count) >= losses * share[node]) | (origin == node)
        ),
    )


def independent(model: str, tree: Tree, count: int, rng: np.random.Generator) -> Bools:
    """Simulate `count` independent families under one of `MODELS`."""
    tips = len(tree.tips)
    uneven = Tree(tree.tips, tree.parent, tree.length * rng.lognormal(0, 1.5, len(tree.length)))
    match model:
        case "markov":
            return markov(tree, count, rng)
        case "uneven":
            return markov(uneven, count, rng)
        case "incomplete":
            return markov(tree, count, rng) & (
                rng.random((count, tips)) < rng.uniform(0.7, 1, tips)
            )
        case "threshold":
            liability = descend(
                tree,
                np.zeros(count),
                lambda node, parent_values: (
                    parent_values + rng.normal(0, tree.length[node] ** 0.5, count)
                ),
            )
            return liability.argsort().argsort() < tips * rng.beta(0.5, 0.9, (count, 1))
        case "one gain":
            return one_gain(tree, count, rng.uniform(2, tips / 3, count), rng)
        case "one clade":
            flicker = evolve(tree, np.full(count, 0.5), rng.uniform(2, tips, count), rng)
            return one_gain(tree, count, 0, rng) & flicker
        case "rare":
            return evolve(uneven, np.full(count, 2 / tips), rng.uniform(1, 4, count), rng)
    raise ValueError(model)


def simulate(
    model: str, tree: Tree, families: int, planted: int, rng: np.random.Generator
) -> tuple[Profiles, Ints]:
    """Return profiles in which rows i and `planted` + i are a planted pair, and their signs."""
    tips = len(tree.tips)
    originals = evolve(
        tree, rng.uniform(0.2, 0.8, planted), rng.uniform(tips / 20, tips / 3, planted), rng
    )
    signs = np.where(np.arange(planted) % 3 == 2, -1, 1)
    copies = originals ^ (rng.random(originals.shape) < COPY_NOISE) ^ (signs < 0)[:, None]
    present = np.vstack([originals, copies, independent(model, tree, families, rng)])
    names = tuple(map(str, range(len(present))))
    return Profiles(names, tree.tips, present), signs


def trial(
    model: str, *, genomes: int, families: int, planted: int, tree: str, seed: int
) -> tuple[int, int]:
    """Count the true and the false calls in one data set. `tree` names the kind of tree to give."""
    rng = np.random.default_rng([seed, genomes, MODELS.index(model)])
    truth = random_tree(tuple(f"g{j:04}" for j in range(genomes)), rng)
    profiles, signs = simulate(model, truth, families, planted, rng)
    ranking = rank_pairs(Dataset(profiles=profiles, tree=poor_trees.degrade_tree(truth, tree, rng)))
    calls = ranking.top(ranking.count_significant())
    real = {(frozenset((str(i), str(planted + i))), sign) for i, sign in enumerate(signs)}
    true = sum((frozenset(ends), sign) in real for *ends, sign in calls[["a", "b", "sign"]].values)
    return true, len(calls) - true


def calls(model: str, tree: str, trials: int, seed: int) -> dict[str, int]:
    """Count the calls among 1,500 independent families and 60 planted pairs, at three sizes."""
    outcomes = [
        trial(model, genomes=genomes, families=1500, planted=60, tree=tree, seed=seed + i)
        for genomes, i in product((60, 250, 1000), range(trials))
    ]
    true, false = np.sum(outcomes, axis=0).tolist()
    return {"planted": 60 * len(outcomes), "true": true, "false": false}
