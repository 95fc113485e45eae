"""Simulated traits and strains, on which the validation measures false alarms and power.

These simulators do not use the product's own null traits, and several break its assumptions on
purpose. Their ranges of parameters are meant to be wide, and were not fitted to real data.
"""

from dataclasses import replace

import numpy as np

from phylomotif.compute.arrays import Bools, Floats
from phylomotif.data.networks import Networks
from phylomotif.data.profiles import Profiles
from phylomotif.data.tree import Tree
from phylomotif.descent.parsimony import count_changes
from phylomotif.descent.simulation import evolve, random_tree

#: The models of a trait's evolution. The association test assumes the first two. In the others the
#: rate drifts between lineages, change comes with speciation and not with time, the trait is only
#: ever lost, or some labels are wrong.
MODELS = ("markov", "threshold", "varying rate", "at splits", "losses only", "mislabelled")
#: A further model, in which the state is reversed in random clades of two or more tips.
FLIPPED_CLADES = "flipped clades"


def simulate_null_trait(tree: Tree, model: str, n_changes: int, rng: np.random.Generator) -> Bools:
    """Simulate a trait that no gene causes, with about `n_changes` changes by parsimony.

    Up to 20 batches are drawn, until a trait is within 10% of that number. Otherwise the nearest
    is returned. A trait with a prevalence outside 15% to 85% is taken only as a last resort.
    """
    best, best_misfit = np.empty(0, bool), np.inf
    for _ in range(20):
        rows = _draw_batch(tree, model, n_changes, rng)
        is_lopsided = np.abs(rows.mean(axis=1) - 0.5) > 0.35
        misfits = np.abs(count_changes(tree, rows) / n_changes - 1) + np.where(is_lopsided, 100, 0)
        if misfits.min() < best_misfit:
            best, best_misfit = rows[misfits.argmin()], misfits.min()
        if best_misfit <= 0.1:
            break
    return best


def _draw_batch(tree: Tree, model: str, n_changes: int, rng: np.random.Generator) -> Bools:
    """Return 50 traits from one model, with varied parameters, as rows of tip states."""
    n_traits, n_tips = 50, len(tree.tips)
    prevalence = rng.uniform(0.2, 0.8, n_traits)
    # Parsimony misses some events, so up to twice as many are simulated as are wanted.
    events = n_changes * rng.uniform(0.8, 2, n_traits)
    if model == "threshold":
        # The rate of Brownian motion rises or falls exponentially with depth.
        depth = tree.depths()
        rate = np.exp(np.outer(depth[tree.parent] / depth.max(), -rng.uniform(-10, 30, n_traits)))
        steps = rng.normal(size=rate.shape) * np.sqrt(rate * tree.length[:, None])
        ranks = sum_from_root(tree, steps)[:n_tips].T.argsort().argsort()
        return ranks < int(prevalence[0] * n_tips)
    if model == FLIPPED_CLADES:
        chance = (np.arange(len(tree.parent)) >= n_tips) / (len(tree.parent) - n_tips)
        flips = rng.random((len(chance), n_traits)) < np.outer(chance, events)
        return sum_from_root(tree, flips.astype(float))[:n_tips].T % 2 == 1
    if model == "losses only":
        # Clades lose the trait in proportion to their size, up to a size that leaves room for more.
        weight = tree.clade_sizes().astype(float)
        weight[weight > 1.5 * n_tips / n_changes] = 0
        chance = np.outer(weight / weight.sum(), events)
        return (
            sum_from_root(tree, (rng.random(chance.shape) < chance).astype(float))[:n_tips].T == 0
        )
    if model == "mislabelled":
        # Wrong labels make a quarter of the changes.
        is_wrong = rng.random((n_traits, n_tips)) < 0.25 * n_changes / n_tips
        return evolve(tree, prevalence, 0.75 * events, rng) ^ is_wrong
    if model == "varying rate":
        drift = sum_from_root(tree, rng.normal(size=len(tree.length)) * np.sqrt(tree.length))
        tree = replace(tree, length=tree.length * np.exp(drift / drift.std()))
    if model == "at splits":
        tree = replace(tree, length=np.ones(len(tree.length)))
    return evolve(tree, prevalence, events, rng)


def sum_from_root(tree: Tree, steps: Floats) -> Floats:
    """Add up the steps on the path from the root to each node, in place, and return the sums.

    `steps` has an entry or a row for the branch above each node. That of the root is ignored.
    """
    steps[-1] = 0
    for node in range(len(steps) - 2, -1, -1):
        steps[node] += steps[tree.parent[node]]
    return steps


def clonal_species(
    strains: int, families: int, rng: np.random.Generator
) -> tuple[Profiles, Networks, Tree]:
    """Simulate strains on a coalescent tree, whose accessory genes come in linked islands of three.

    Most islands changed once or twice, and so mark lineages. The first three families are a
    plasmid, which moved about 40 times. Each gene is missed in 1% of its carriers.
    """
    names = tuple(f"strain{j}" for j in range(strains))
    tree = random_tree(names, rng, mean_wait=lambda k: 2 / k / (k - 1))
    islands = families // 3
    present = evolve(tree, rng.uniform(0.1, 0.9, islands), rng.lognormal(0.5, 1, islands), rng)
    present[0] = simulate_null_trait(tree, "markov", 40, rng)
    present = np.repeat(present, 3, axis=0) & (rng.random((3 * islands, strains)) > 0.01)
    profiles = Profiles(tuple(f"F{i:04}" for i in range(len(present))), names, present)
    links = 3 * np.arange(islands)[:, None, None] + [[0, 1], [0, 2], [1, 2]]
    return profiles, Networks.from_shared(profiles, links.reshape(-1, 2)), tree


def covariance(tree: Tree) -> Floats:
    """Return the tips' covariance under Brownian motion: the path from the root that two share."""
    members = tree.clade_members()[:-1].astype(float)
    return members.T * tree.length[:-1] @ members


def make_incomplete(profiles: Profiles, completeness: Floats, rng: np.random.Generator) -> Profiles:
    """Make genomes incomplete: genome j keeps each family with the chance `completeness[j]`."""
    present = profiles.present & (rng.random(profiles.shape) < completeness)
    return Profiles(profiles.families, profiles.organisms, present)
