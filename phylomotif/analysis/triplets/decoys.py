"""A false discovery rate for support, from decoy profiles that evolve independently on the tree.

A triplet is false if a member has nothing to do with the other two, which may well be a real
pair. So decoys are searched among the real profiles, and triplets with exactly one decoy stand
for the false ones. That counts a triplet of three strangers three times, which errs on the safe
side.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from phylomotif.compute.arrays import Bools, Floats, Ints, pack
from phylomotif.data.tree import Tree
from phylomotif.descent.matched_traits import imitate
from phylomotif.descent.model import Descent
from phylomotif.descent.parsimony import changes, turnover

#: Support is counted in this many equal steps from -1 to 1, so that memory stays fixed.
STEPS = 4000

#: One replicate has decoys for one profile in so many, as triplets with two decoys are wasted.
PARTS = 3

#: False triplets come in clusters that share families, so one search can have well over the mean.
MARGIN = 1.5

_FEWEST_IN_GROUP, _MOST_GROUPS = 50, 8
_FEWEST_TO_FIT = 20


@dataclass(frozen=True)
class Decoys:
    """What a decoy of profile i imitates: its `carriers`, its `changes` on `tree`, and where.

    Slow families change on other branches than fast ones. So profiles are grouped by their number
    of changes, and `histories[h][pace[i]]` has branches as long as that group's changes make them.
    """

    tree: Tree
    carriers: Ints
    changes: Ints
    pace: Ints
    histories: list[list[Tree]]

    @classmethod
    def of(cls, descent: Descent, present: Bools) -> Self:
        counts, pace = changes(descent.tree, present), np.zeros(len(present), int)
        size = min(max(len(present) // _FEWEST_IN_GROUP, 1), _MOST_GROUPS)
        groups = np.array_split(np.argsort(counts, kind="stable"), size)
        for group, rows in enumerate(groups):
            pace[rows] = group
        histories = [[_paced(h, present[rows]) for rows in groups] for h in descent.histories]
        return cls(descent.tree, present.sum(axis=1), counts, pace, histories)

    def draw(self, models: Ints, turn: int, rng: np.random.Generator) -> Bools:
        """An independent decoy for each of these profiles. The histories take turns."""
        rows = np.zeros((len(models), len(self.tree.tips)), np.bool_)
        for group, history in enumerate(self.histories[turn % len(self.histories)]):
            own = np.flatnonzero(self.pace[models] == group)
            carriers, wanted = self.carriers[models[own]], self.changes[models[own]]
            rows[own] = imitate(self.tree, history, "markov", carriers, wanted, rng)
        return rows


def _paced(tree: Tree, rows: Bools) -> Tree:
    share = (turnover(tree, pack(rows.T)) + 0.2) / (len(rows) + 1)
    # However long a branch is, it changes a profile at most half of the time.
    return replace(tree, length=np.append(-np.log(np.maximum(1 - 2 * share, 0.1)), 0.0))


def step_of(support: Floats) -> Ints:
    """The step in which each support falls."""
    return np.clip(((support + 1) * (STEPS / 2)).astype(np.int64), 0, STEPS - 1)


def histogram(support: Floats) -> Ints:
    """How many supports fall in each step."""
    return np.bincount(step_of(support), minlength=STEPS)


def q_values(observed: Ints, simulated: Ints, copies: float) -> Floats:
    """The q-value of each step, from the histograms of real and of all simulated triplets.

    Each profile had `copies` decoys. The rate at a cut is the simulated triplets above it, per
    copy, over the real ones above it.

    Real profiles mark clades more often than decoys do, and so give more false triplets. Real
    triplets below the simulated median are taken to be false, and the simulated counts are scaled
    up to match them, never down, and then by `MARGIN`. One is added to each count, so that no rate
    is zero.
    """
    below = np.cumsum(simulated)
    median = int(np.searchsorted(below, below[-1] / 2)) if below[-1] else STEPS // 2
    excess = max(1.0, observed[: median + 1].sum() / (below[median] / copies + 1))
    above = np.cumsum(simulated[::-1])[::-1]
    false = (MARGIN * excess * above + (excess - 1) * _unseen(simulated) + 1) / copies
    called = np.cumsum(observed[::-1])[::-1]
    return np.asarray(np.minimum.accumulate(np.minimum(false / np.maximum(called, 1), 1.0)))


def _unseen(simulated: Ints) -> Floats:
    """The one triplet that a longer simulation might have shown, fading beyond the best seen.

    It fades as an exponential tail fitted to the upper half, which is heavier than the tail of a
    correlation. With too few triplets to fit, it does not fade.
    """
    steps = np.arange(STEPS)
    if simulated.sum() < _FEWEST_TO_FIT:
        return np.ones(STEPS)
    upper = steps >= np.searchsorted(np.cumsum(simulated), simulated.sum() / 2)
    scale = np.average(np.arange(upper.sum()) + 1, weights=simulated[upper])
    return np.asarray(np.exp(-np.maximum(steps - steps[simulated > 0][-1], 0) / scale))
