"""Simulated traits and strains with a known cause or none."""

from dataclasses import replace

import numpy as np

from phylomotif.compute.arrays import Bools, Floats
from phylomotif.data.networks import Networks
from phylomotif.data.profiles import Profiles
from phylomotif.data.tree import Tree
from phylomotif.descent.parsimony import changes
from phylomotif.descent.simulation import evolve

#: The test assumes the first two. In the others the rate drifts between lineages, change comes
#: with splits and not with time, the trait is only ever lost, or some labels are wrong.
MODELS = ("markov", "threshold", "varying rate", "at splits", "losses only", "mislabelled")
#: The state is reversed in random clades of two or more tips.
FLIPPED = "flipped clades"


def no_cause(tree: Tree, model: str, wanted: int, rng: np.random.Generator) -> Bools:
    """A trait of 15% to 85% of the tips, with as near `wanted` changes as 20 tries of 50 get."""
    best, gap = np.empty(0, bool), np.inf
    for _ in range(20):
        rows = _draw(tree, model, wanted, rng)
        extreme = np.abs(rows.mean(axis=1) - 0.5) > 0.35
        gaps = np.abs(changes(tree, rows) / wanted - 1) + 100 * extreme
        if gaps.min() < gap:
            best, gap = rows[gaps.argmin()], gaps.min()
        if gap <= 0.1:
            break
    return best


def _draw(tree: Tree, model: str, wanted: int, rng: np.random.Generator, size: int = 50) -> Bools:
    share, tips = rng.uniform(0.2, 0.8, size), len(tree.tips)
    events = wanted * rng.uniform(0.8, 2, size)
    if model == "threshold":
        depth = tree.depths()
        rate = np.exp(np.outer(depth[tree.parent] / depth.max(), -rng.uniform(-10, 30, size)))
        steps = rng.normal(size=rate.shape) * np.sqrt(rate * tree.length[:, None])
        return summed(tree, steps)[:tips].T.argsort().argsort() < int(share[0] * tips)
    if model == FLIPPED:
        inner = (np.arange(len(tree.parent)) >= tips) / (len(tree.parent) - tips)
        flips = rng.random((len(inner), size)) < np.outer(inner, events)
        return summed(tree, flips * 1.0)[:tips].T % 2 == 1
    if model == "losses only":
        # Clades are lost in proportion to their size, up to one that leaves room for the rest.
        clade = tree.sizes() * 1.0
        clade[clade > 1.5 * tips / wanted] = 0
        chance = np.outer(clade / clade.sum(), events)
        return summed(tree, (rng.random(chance.shape) < chance) * 1.0)[:tips].T == 0
    if model == "mislabelled":
        wrong = rng.random((size, tips)) < 0.25 * wanted / tips
        return evolve(tree, share, 0.75 * events, rng) ^ wrong
    if model == "varying rate":
        drift = summed(tree, rng.normal(size=len(tree.length)) * np.sqrt(tree.length))
        tree = replace(tree, length=tree.length * np.exp(drift / drift.std()))
    if model == "at splits":
        tree = replace(tree, length=np.ones(len(tree.length)))
    return evolve(tree, share, events, rng)


def summed(tree: Tree, steps: Floats) -> Floats:
    """Add up the steps on the path from the root to each node."""
    steps[-1] = 0
    for node in range(len(steps) - 2, -1, -1):
        steps[node] += steps[tree.parent[node]]
    return steps


def clonal_species(
    strains: int, families: int, rng: np.random.Generator
) -> tuple[Profiles, Networks, Tree]:
    """Strains on a coalescent tree, whose accessory genes come in linked islands of three.

    Most islands changed once or twice, and so mark lineages. The first three families are a
    plasmid, which moved about 40 times. Each gene is missed in 1% of its carriers.
    """
    names = tuple(f"strain{j}" for j in range(strains))
    parent, height = np.full(2 * strains - 1, -1), np.zeros(2 * strains - 1)
    lineages = list(range(strains))
    for node in range(strains, len(parent)):
        height[node] = height[node - 1] + rng.exponential(2 / len(lineages) / (len(lineages) - 1))
        for _ in range(2):
            parent[lineages.pop(rng.integers(len(lineages)))] = node
        lineages.append(node)
    tree = Tree(names, parent, height[parent] - height)
    islands = families // 3
    present = evolve(tree, rng.uniform(0.1, 0.9, islands), rng.lognormal(0.5, 1, islands), rng)
    present[0] = no_cause(tree, "markov", 40, rng)
    present = np.repeat(present, 3, axis=0) & (rng.random((3 * islands, strains)) > 0.01)
    profiles = Profiles(tuple(f"F{i:04}" for i in range(len(present))), names, present)
    links = 3 * np.arange(islands)[:, None, None] + [[0, 1], [0, 2], [1, 2]]
    return profiles, Networks.from_shared(profiles, links.reshape(-1, 2)), tree


def covariance(tree: Tree) -> Floats:
    """The length of the path from the root that each two tips share."""
    below = np.eye(len(tree.parent), len(tree.tips))
    for node, parent in enumerate(tree.parent[:-1]):
        below[parent] += below[node]
    return below[:-1].T * tree.length[:-1] @ below[:-1]


def thinned(profiles: Profiles, completeness: Floats, rng: np.random.Generator) -> Profiles:
    """Each genome keeps each of its families with a chance of its `completeness`."""
    kept = profiles.present & (rng.random(profiles.shape) < completeness)
    return Profiles(profiles.families, profiles.organisms, kept)
