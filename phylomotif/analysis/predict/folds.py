"""Folds that hold out whole clades."""

import numpy as np

from phylomotif.compute.arrays import Array, Ints
from phylomotif.data.tree import Tree

FOLDS = 5
#: A clade that is held out has at most one in so many of the organisms.
CLADES = 20


def clades(tree: Tree) -> Ints:
    """A group for each tip: a largest clade within the limit, or small neighbouring ones."""
    tips, sizes = len(tree.tips), tree.sizes()
    limit, top = max(tips // CLADES, 1), np.arange(len(tree.parent))
    for node in range(len(top) - 2, -1, -1):
        if sizes[tree.parent[node]] <= limit:
            top[node] = top[tree.parent[node]]
    group, groups, room, last = np.empty(tips, int), -1, 0, -1
    for tip in tree.tip_order():
        if top[tip] != last:
            last = top[tip]
            if sizes[last] > room:
                groups, room = groups + 1, limit
            room -= sizes[last]
        group[tip] = groups
    return group


def folds(group: Ints, strata: Array, seed: int) -> Ints:
    """Deal whole groups into folds that are alike in their `strata`."""
    _, stratum, totals = np.unique(strata, return_inverse=True, return_counts=True)
    shares = np.zeros((group.max() + 1, len(totals)))
    np.add.at(shares, (group, stratum), 1 / totals[stratum])
    shuffled = np.random.default_rng(seed).permutation(len(shares))
    filled, fold = np.zeros((min(FOLDS, len(shares)), len(totals))), np.empty(len(shares), int)
    for each in shuffled[np.argsort(-shares[shuffled].max(axis=1).round(2), kind="stable")]:
        fold[each] = (filled @ (shares[each] + 1e-6)).argmin()
        filled[fold[each]] += shares[each]
    return fold[group]
