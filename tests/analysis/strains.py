"""Simulated strains whose first families are mobile genes, for traits to be planted on."""

from functools import cache

import numpy as np

from phylomotif.data.profiles import Profiles
from phylomotif.descent.simulation import evolve, random_tree


@cache
def strains():
    """The profiles, the tree, and each mobile gene's carriers.

    `twin` has the carriers of `b`, and `rider` those of most of `a` and `b`, and a few more.
    """
    rng = np.random.default_rng(5)
    tree = random_tree(tuple(f"s{j:03}" for j in range(400)), rng)
    shares = {"a": 0.15, "b": 0.15, "c": 0.4, "d": 0.5}
    mobile = evolve(tree, np.array([*shares.values()]), np.full(len(shares), 150.0), rng)
    genes = dict(zip(shares, mobile, strict=True))
    genes["twin"] = genes["b"]
    genes["rider"] = (genes["a"] | genes["b"]) & (rng.random(400) < 0.9) | (rng.random(400) < 0.04)
    others = evolve(tree, rng.uniform(0.1, 0.9, 300), rng.uniform(2, 40, 300), rng)
    names = [*genes, *(f"x{i:03}" for i in range(len(others)))]
    return Profiles(names, tree.tips, np.vstack([*genes.values(), others])), tree, genes


def blurred(trait, share=0.02):
    return trait ^ (np.random.default_rng(1).random(len(trait)) < share)
