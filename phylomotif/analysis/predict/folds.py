"""Dividing the labelled organisms into folds for cross-validation, without splitting close kin."""

import numpy as np

from phylomotif.compute.arrays import Array, Ints
from phylomotif.data.tree import Tree

#: Five folds are the usual compromise between the size of the training set and the time to fit.
FOLDS = 5
#: A *group* is a set of organisms that are held out together. One that is cut from the tree has at
#: most a twentieth of the organisms. That gives each fold about four groups or more, so that the
#: folds can be balanced and the test against the baselines has enough clades.
MIN_GROUPS = 20


def clade_groups(tree: Tree) -> Ints:
    """Return a group for each tip, of at most 1 / `MIN_GROUPS` of the tips.

    The tree is cut into the largest clades that fit, and neighbouring small clades share a group.
    """
    tip_count, sizes = len(tree.tips), tree.clade_sizes()
    max_size, clade_root = max(tip_count // MIN_GROUPS, 1), np.arange(len(tree.parent))
    # A parent comes after its children, so this goes from the root towards the tips.
    for node in range(len(clade_root) - 2, -1, -1):
        if sizes[tree.parent[node]] <= max_size:
            clade_root[node] = clade_root[tree.parent[node]]
    group_of_tip, group, room_left, clade = np.empty(tip_count, int), -1, 0, -1
    for tip in tree.tip_order():
        if clade_root[tip] != clade:
            clade = clade_root[tip]
            if sizes[clade] > room_left:
                group, room_left = group + 1, max_size
            room_left -= sizes[clade]
        group_of_tip[tip] = group
    return group_of_tip


def assign_folds(group: Ints, classes: Array, seed: int) -> Ints:
    """Return each organism's fold, keeping groups whole and spreading each class evenly.

    `group` and `classes` have an entry for each labelled organism. The groups that hold the largest
    share of any one class are placed first, each in the fold that so far has least of that group's
    classes. The seed orders the groups whose shares are equal to two decimals.
    """
    _, class_index, class_sizes = np.unique(classes, return_inverse=True, return_counts=True)
    shares = np.zeros((group.max() + 1, len(class_sizes)))
    np.add.at(shares, (group, class_index), 1 / class_sizes[class_index])
    shuffled = np.random.default_rng(seed).permutation(len(shares))
    fold_shares = np.zeros((min(FOLDS, len(shares)), len(class_sizes)))
    fold_of_group = np.empty(len(shares), int)
    for i in shuffled[np.argsort(-shares[shuffled].max(axis=1).round(2), kind="stable")]:
        # The small constant prefers the emptier of two folds that both lack this group's classes.
        fold_of_group[i] = (fold_shares @ (shares[i] + 1e-6)).argmin()
        fold_shares[fold_of_group[i]] += shares[i]
    return fold_of_group[group]
