"""Measuring the share of false calls of the tree test of `triplets`, on simulated data.

Each data set holds planted rules among other families, which follow one of these models. Only the
first is the model that the test's own decoys follow.

- `markov`: a two-state Markov process runs along the tree.
- `threshold`: a family is present where a Brownian trait is high.
- `bursts`: some branches have many changes in all families.
- `incomplete`: each genome loses up to 30% of its families.
- `pairs`: a tenth of the families have a close partner.
- `copies`: half of the families are noisy copies of a few systems.
"""

from dataclasses import replace

import numpy as np

from phylomotif.analysis.triplets.find import find_triplets
from phylomotif.analysis.triplets.logic import TRUTH_TABLE
from phylomotif.analysis.triplets.settings import Settings
from phylomotif.association.options import FDR_LEVEL
from phylomotif.compute.arrays import Bools
from phylomotif.data.profiles import Profiles
from phylomotif.data.tree import Tree
from phylomotif.descent.simulation import evolve, random_tree
from validation import poor_trees
from validation.simulators import covariance

MODELS = ("markov", "threshold", "bursts", "incomplete", "pairs", "copies")
GENOMES = 150


def background(model: str, tree: Tree, families: int, rng: np.random.Generator) -> Bools:
    """Simulate profiles under one of `MODELS`. No rule of three holds among them."""
    share = rng.uniform(0.15, 0.85, families)
    if model == "threshold":
        liability = (
            rng.standard_normal((families, GENOMES))
            @ np.linalg.cholesky(covariance(tree) + 1e-9 * np.eye(GENOMES)).T
        )
        return liability.argsort(axis=1).argsort(axis=1) < share[:, None] * GENOMES
    if model == "bursts":
        tree = replace(tree, length=tree.length * rng.lognormal(0, 1.5, len(tree.length)))
    present = evolve(tree, share, np.exp(rng.uniform(np.log(4), np.log(60), families)), rng)
    if model == "incomplete":
        present &= rng.random(present.shape) < rng.uniform(0.7, 1, GENOMES)
    if model == "pairs":
        tenth = families // 10
        present[:tenth] = present[-tenth:] ^ (rng.random((tenth, GENOMES)) < 0.03)
    if model == "copies":
        # Eight copies of each system: the first is exact, and the others are lost or stray.
        half = families // 2
        systems = evolve(tree, share[: half // 8 + 1], np.full(half // 8 + 1, 50.0), rng)
        lost, stray = (
            rng.uniform(0, max_rate, (half, 1)) * (np.arange(half) % 8 > 0)[:, None]
            for max_rate in (0.3, 0.05)
        )
        draws = rng.random((half, GENOMES))
        present[:half] = np.where(systems[np.arange(half) // 8], draws >= lost, draws < stray)
    return present


def trial(
    model: str,
    seed: int,
    *,
    families: int,
    planted: int,
    replicates: int | None = None,
    given: str = "true",
) -> tuple[int, int]:
    """Count the planted triplets that are significant in one data set, and the false calls.

    A planted c follows its rule in 97% of genomes. A triplet that has two planted relatives and
    an outsider is false. `given` names the kind of tree that the test gets (see `poor_trees.py`).
    """
    rng = np.random.default_rng((seed, MODELS.index(model)))
    tree = random_tree(tuple(f"o{j}" for j in range(GENOMES)), rng)
    a, b = evolve(tree, np.full(2 * planted, 0.5), np.full(2 * planted, 60.0), rng).reshape(
        2, planted, GENOMES
    )
    c = TRUTH_TABLE[rng.integers(1, 9, (planted, 1)), 2 * a + b] ^ (rng.random(a.shape) < 0.03)
    present = np.vstack([a, b, c, background(model, tree, families, rng)])
    profiles = Profiles(tuple(map(str, range(len(present)))), tree.tips, present)
    settings = Settings(seed=seed, replicates=replicates)
    table = find_triplets(profiles, poor_trees.degrade_tree(tree, given, rng), settings)
    rows = table[["a", "b", "c"]].to_numpy(int)
    # The three members of a planted triplet share a number, and every other profile has its own.
    group = np.where(rows < 3 * planted, rows % max(planted, 1), rows)
    true, called = np.ptp(group, axis=1) == 0, table["q_value"].to_numpy() <= FDR_LEVEL
    return len(set(group[true & called, 0])), int((called & ~true).sum())


def calls(model: str, tree: str, trials: int, seed: int) -> dict[str, int]:
    """Count the calls among 400 independent families and 20 planted triplets."""
    outcomes = [trial(model, seed + i, families=400, planted=20, given=tree) for i in range(trials)]
    true, false = np.sum(outcomes, axis=0).tolist()
    return {"planted": 20 * trials, "true": true, "false": false}
