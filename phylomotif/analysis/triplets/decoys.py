"""The tree test's false discovery rate, estimated from decoy profiles.

A *decoy* is a profile that is simulated on the tree to resemble a real one, independently of all
others. A triplet is false if one member has nothing to do with the other two, which may well be a
real pair. So decoys are searched among the real profiles, and the findings with exactly one decoy
stand for the false ones. A triplet of three unrelated profiles is thereby counted three times, once
for each member, which errs on the safe side. docs/methods/triplets.md has the formulas.

The constants are judgements. docs/validation/accuracy.md has the false calls that they give.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from phylomotif.compute.arrays import Bools, Floats, Ints, pack
from phylomotif.data.tree import Tree
from phylomotif.descent.matched_traits import simulate_matched_traits
from phylomotif.descent.model import Descent
from phylomotif.descent.parsimony import changes_per_branch, count_changes

#: Supports are counted in this many equal bins from -1 to 1, so that memory stays fixed.
N_BINS = 4000
#: A *replicate* is one search with decoys, and a *round* of this many gives every profile one
#: decoy. A replicate has decoys for only a part of the profiles, because the work on triplets with
#: two decoys would be wasted.
REPLICATES_PER_ROUND = 3
#: The estimate of false findings is multiplied by this. They come in clusters that share families,
#: so one search can have well over the mean.
SAFETY_FACTOR = 1.5
#: Profiles are sorted into equal rate classes. `_MIN_CLASS_SIZE` keeps a class large enough to
#: estimate branch lengths from. `_MAX_CLASSES` bounds the trees to fit and to simulate on, so that
#: further profiles go to better estimates and not to more classes.
_MIN_CLASS_SIZE, _MAX_CLASSES = 50, 8
#: A tail is fitted only if there are this many decoy findings. The fit uses their upper half, and
#: a mean of fewer than about ten values would be too noisy to extrapolate from.
_MIN_FINDINGS_FOR_TAIL = 20


@dataclass(frozen=True)
class DecoySimulator:
    """Simulates a decoy for any real profile.

    Slowly changing families change on other branches than fast ones do. So the profiles are sorted
    into rate classes by their number of changes, and each class has its own branch lengths.

    Attributes
    ----------
    n_carriers, n_changes, rate_class
        For each profile, its number of genomes, its gains and losses on `tree`, and its class.
    class_trees
        `class_trees[h][k]` is history h with the branch lengths of class k. The *histories* are
        `Descent.simulation_trees`, which differ from each other where the true tree is in doubt.
    """

    tree: Tree
    n_carriers: Ints
    n_changes: Ints
    rate_class: Ints
    class_trees: list[list[Tree]]

    @classmethod
    def fit(cls, descent: Descent, present: Bools) -> Self:
        """Measure the real profiles, which are the rows of `present`."""
        n_changes = count_changes(descent.tree, present)
        n_classes = min(max(len(present) // _MIN_CLASS_SIZE, 1), _MAX_CLASSES)
        classes = np.array_split(np.argsort(n_changes, kind="stable"), n_classes)
        rate_class = np.zeros(len(present), int)
        for k, rows in enumerate(classes):
            rate_class[rows] = k
        histories = descent.simulation_trees
        trees = [[_fit_branches(tree, present[rows]) for rows in classes] for tree in histories]
        return cls(descent.tree, present.sum(axis=1), n_changes, rate_class, trees)

    def draw(self, rows: Ints, round_number: int, rng: np.random.Generator) -> Bools:
        """Return a decoy for each of these real profiles, with about as many carriers and changes.

        The rounds take the histories in turn. A decoy evolves on the tree of its rate class k.
        """
        decoys = np.zeros((len(rows), len(self.tree.tips)), np.bool_)
        for k, tree_k in enumerate(self.class_trees[round_number % len(self.class_trees)]):
            in_class = self.rate_class[rows] == k
            imitated = rows[in_class]
            counts = self.n_carriers[imitated], self.n_changes[imitated]
            decoys[in_class] = simulate_matched_traits(self.tree, tree_k, "markov", *counts, rng)
        return decoys


def _fit_branches(tree: Tree, present: Bools) -> Tree:
    """Return the tree with branch lengths that fit how often these profiles change on each."""
    # One imaginary profile is added, which changes on each branch with probability 0.2. Without
    # it, a branch on which nothing changed would have no length, and no decoy could change there.
    change_prob = (changes_per_branch(tree, pack(present.T)) + 0.2) / (len(present) + 1)
    # A symmetric two-state process changes with probability (1 - exp(-length)) / 2, which never
    # reaches one half. So exp(-length) is kept at 0.1 or more, which caps the probability at 0.45.
    lengths = -np.log(np.maximum(1 - 2 * change_prob, 0.1))
    # The last node is the root, which has no branch.
    return replace(tree, length=np.append(lengths, 0.0))


def bin_of(supports: Floats) -> Ints:
    """Return the bin in which each support falls."""
    return np.clip(((supports + 1) * (N_BINS / 2)).astype(np.int64), 0, N_BINS - 1)


def histogram(supports: Floats) -> Ints:
    """Count the supports in each bin."""
    return np.bincount(bin_of(supports), minlength=N_BINS)


def q_values(real: Ints, decoy: Ints, n_rounds: float) -> Floats:
    """Return each bin's q-value, from the histograms of the real and of all decoy findings.

    `n_rounds` is the mean number of decoys per profile, and may be a fraction. The false discovery
    rate at a bin is the estimated number of false findings in or above it, divided by the number of
    real findings there. A bin's q-value is the lowest rate at that bin or any below it.

    The estimate is the number of decoy findings per round, with three corrections:

    - Real profiles mark clades more often than decoys do, and so give more false findings. The real
      findings up to the decoys' median are therefore taken to be false, and the decoy counts are
      multiplied by an `inflation` that matches them, but is at least 1.
    - The decoy counts are also multiplied by `SAFETY_FACTOR`.
    - One unseen decoy finding is added, so that no rate is zero. It is inflated too, but beyond the
      best decoy finding its weight decays from `inflation` to 1 (see `_unseen_tail`).
    """
    decoy_below = np.cumsum(decoy)
    median = int(np.searchsorted(decoy_below, decoy_below[-1] / 2)) if decoy.any() else N_BINS // 2
    inflation = max(1.0, real[: median + 1].sum() / (decoy_below[median] / n_rounds + 1))
    decoy_above, real_above = np.cumsum(decoy[::-1])[::-1], np.cumsum(real[::-1])[::-1]
    # The unseen finding weighs `inflation`. The "+ 1" of `n_false` is the part that never decays.
    unseen = (inflation - 1) * _unseen_tail(decoy, median)
    n_false = (SAFETY_FACTOR * inflation * decoy_above + unseen + 1) / n_rounds
    return np.asarray(np.minimum.accumulate(np.minimum(n_false / np.maximum(real_above, 1), 1.0)))


def _unseen_tail(decoy: Ints, median: int) -> Floats:
    """Return, for each bin, the weight of one more decoy finding that a longer run might show.

    The weight is 1 up to the best decoy finding. Beyond that it decays like an exponential tail
    that is fitted to the bins from the bin `median` up. That is cautious, because a correlation has
    a lighter tail. With too few findings for a fit, the weight is 1 everywhere.
    """
    if decoy.sum() < _MIN_FINDINGS_FOR_TAIL:
        return np.ones(N_BINS)
    scale = np.average(np.arange(N_BINS - median) + 1, weights=decoy[median:])
    bins_past_best = np.maximum(np.arange(N_BINS) - np.flatnonzero(decoy)[-1], 0)
    return np.asarray(np.exp(-bins_past_best / scale))
