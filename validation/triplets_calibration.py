"""How often the tree test calls false triplets, among families that evolve independently.

Only `markov` is the model that the test simulates. In `threshold` a family is present where a
Brownian trait is high, `bursts` gives some branches many changes in all families, `incomplete`
hides up to 30% of each genome, `pairs` gives a tenth of the families a close partner, and in
`copies` half of them are noisy copies of a few systems.
"""

from dataclasses import replace

import numpy as np

from phylomotif.analysis.triplets import Settings, find_triplets
from phylomotif.analysis.triplets.logic import PREDICTS
from phylomotif.compute.arrays import Bools
from phylomotif.data.profiles import Profiles
from phylomotif.data.tree import Tree
from phylomotif.descent.simulation import evolve, random_tree
from validation import poor_trees
from validation.simulators import covariance

MODELS = ("markov", "threshold", "bursts", "incomplete", "pairs", "copies")
GENOMES = 150


def background(model: str, tree: Tree, families: int, rng: np.random.Generator) -> Bools:
    """Profiles among which no rule of three holds."""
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
            rng.uniform(0, most, (half, 1)) * (np.arange(half) % 8 > 0)[:, None]
            for most in (0.3, 0.05)
        )
        draws, own = rng.random((half, GENOMES)), systems[np.arange(half) // 8]
        present[:half] = np.where(own, draws >= lost, draws < stray)
    return present


def trial(
    model: str,
    seed: int,
    *,
    families: int,
    planted: int,
    replicates: int | None = None,
    given: str = "true",
) -> tuple[int, int, int]:
    """The planted triplets called at q <= 0.05, the false calls, and all the false ones listed.

    A planted c follows its rule in 97% of genomes. A triplet that has two planted relatives and
    an outsider is false. The test gets the tree `given`, as in `poor_trees.spoiled`.
    """
    rng = np.random.default_rng((seed, MODELS.index(model)))
    tree = random_tree(tuple(f"o{j}" for j in range(GENOMES)), rng)
    a, b = evolve(tree, np.full(2 * planted, 0.5), np.full(2 * planted, 60.0), rng).reshape(
        2, planted, GENOMES
    )
    c = PREDICTS[rng.integers(1, 9, (planted, 1)), 2 * a + b] ^ (rng.random(a.shape) < 0.03)
    present = np.vstack([a, b, c, background(model, tree, families, rng)])
    profiles = Profiles(tuple(map(str, range(len(present)))), tree.tips, present)
    settings = Settings(seed=seed, replicates=replicates)
    table = find_triplets(profiles, poor_trees.spoiled(tree, given, rng), settings)
    rows = table[["a", "b", "c"]].to_numpy(int)
    group = np.where(rows < 3 * planted, rows % max(planted, 1), rows)
    true, called = np.ptp(group, axis=1) == 0, table["q_value"].to_numpy() <= 0.05
    return len(set(group[true & called, 0])), int((called & ~true).sum()), int((~true).sum())


def calls(model: str, tree: str, trials: int, seed: int) -> dict[str, int]:
    """The calls among 400 independent families and 20 planted triplets."""
    outcomes = [trial(model, seed + i, families=400, planted=20, given=tree) for i in range(trials)]
    true, false, _ = np.sum(outcomes, axis=0).tolist()
    return {"planted": 20 * trials, "true": true, "false": false}
