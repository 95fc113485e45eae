"""What null traits must keep of the design of a study: its strata, and its outbreaks.

A covariate can decide where a trait is free to vary, and an outbreak repeats one label many times.
Null traits that ignored either would go with genes less often than a trait with no cause does. The
constants are judgements; validation/study_designs.py measures the error rates that result.
"""

import numpy as np
from scipy.optimize import isotonic_regression

from phylomotif.compute.arrays import Array, Bools, Floats, Ints
from phylomotif.data.tree import Tree
from phylomotif.descent.parsimony import ancestral_states

#: Neighbouring strata are merged unless their means differ by this many standard errors. Needless
#: strata would chop the null traits into more and smaller clades than the real trait has.
MIN_STRATUM_DIFFERENCE = 3.0
#: The organisms of a clade are near-clones if the mean path from its root to them is at most this
#: share of the mean path in the whole tree.
MAX_CLONE_DEPTH = 0.1
#: An outbreak has at least this many organisms, and this many for each change of the trait within
#: it. Near-clones whose labels differ more often than that are separate observations.
MIN_OUTBREAK_SIZE = 8


def covariate_strata(trait: Array, covariates: Floats) -> Ints:
    """Group the organisms for which the covariates predict about the same value of the trait.

    The prediction is that of ordinary least squares, as in a propensity score. Isotonic regression
    of the trait on it gives the first strata, and the two neighbours that differ least are merged
    until all differ clearly. Strata are numbered from 0.
    """
    if not len(covariates):
        return np.zeros(len(trait), int)
    design, values = np.vstack([np.ones(len(trait)), covariates]).T, trait.astype(float)
    predicted = design @ np.linalg.lstsq(design, values, rcond=None)[0]
    level = np.unique(predicted.round(6), return_inverse=True)[1]
    sizes = np.bincount(level)
    starts = isotonic_regression(np.bincount(level, values) / sizes, weights=sizes).blocks[:-1]
    # Each row has the count, the sum and the sum of squares of the trait in one stratum.
    sums = np.add.reduceat(np.array([np.bincount(level, values**k) for k in range(3)]).T, starts)
    while len(starts) > 1:
        count, total, squares = (sums[:-1] + sums[1:]).T
        variance = (squares / count - (total / count) ** 2).clip(1e-12)
        error = np.sqrt(variance * (1 / sums[:-1, 0] + 1 / sums[1:, 0]))
        differences = np.diff(sums[:, 1] / sums[:, 0]) / error
        if differences[i := differences.argmin()] >= MIN_STRATUM_DIFFERENCE:
            break
        sums[i] += sums[i + 1]
        sums, starts = np.delete(sums, i + 1, axis=0), np.delete(starts, i + 1)
    return np.asarray(np.searchsorted(starts, level, side="right") - 1)


def stratum_means(trait: Array, strata: Ints) -> Floats:
    """Return for each organism the mean of the trait in its stratum."""
    return np.asarray((np.bincount(strata, trait) / np.bincount(strata))[strata])


def outbreak_representatives(tree: Tree, splits: Bools, strata: Ints) -> Ints:
    """Return for each tip the tip that stands for it in a simulation, which is mostly itself.

    An outbreak is a connected part of a clade of near-clones, in which parsimony puts no change of
    the trait's `binary_splits`. Its first member in each stratum represents the others there.
    """
    n_tips, parent, is_clonal = len(tree.tips), tree.parent.tolist(), _clonal_branches(tree)
    states = ancestral_states(tree, splits)
    has_change = (states != states[:, tree.parent]).any(axis=0)
    # A part is named for its top node. Going from the root to the tips hands that name down.
    part, changes_within = np.arange(len(parent)), np.zeros(len(parent), int)
    for node in range(len(parent) - 2, -1, -1):
        if is_clonal[node]:
            above = parent[node]
            changes_within[part[above]] += has_change[node]
            part[node] = node if has_change[node] else part[above]
    part = part[:n_tips]
    is_outbreak = np.bincount(part)[part] >= MIN_OUTBREAK_SIZE * changes_within[part].clip(1)
    _, first, group = np.unique(part * n_tips + strata, return_index=True, return_inverse=True)
    return np.where(is_outbreak, first[group], np.arange(n_tips))


def _clonal_branches(tree: Tree) -> Bools:
    """Tell for the branch above each node whether it lies among near-clones.

    An inferred tree can have its root among them. They are then no clade, but all the tips that lie
    outside one.
    """
    n_tips, sizes, parent = len(tree.tips), tree.clade_sizes(), tree.parent.tolist()
    # `below` adds up the paths from a node to the tips of its clade. `outside` adds up those from
    # its parent to all the other tips.
    below, outside = np.zeros(len(parent)), np.zeros(len(parent))
    for node, above in enumerate(parent[:-1]):
        below[above] += below[node] + sizes[node] * tree.length[node]
    for node in range(len(parent) - 2, -1, -1):
        above = parent[node]
        via_siblings = below[above] - below[node] - sizes[node] * tree.length[node]
        outside[node] = via_siblings + outside[above] + (n_tips - sizes[above]) * tree.length[above]
    max_depth = MAX_CLONE_DEPTH * below[-1] / n_tips
    # This is the smallest clade outside which all tips are near-clones. It may be the whole tree.
    top = np.where(outside <= max_depth * (n_tips - sizes), sizes, n_tips + 1).argmin()
    is_clonal, is_inside = np.zeros(len(parent), bool), np.arange(len(parent)) == top
    for node in range(len(parent) - 2, -1, -1):
        above = parent[node]
        is_inside[node] |= is_inside[above]
        in_clonal_clade = below[above] <= max_depth * sizes[above] or is_clonal[above]
        is_clonal[node] = in_clonal_clade and node != top
    return np.asarray(is_clonal | ~is_inside)
