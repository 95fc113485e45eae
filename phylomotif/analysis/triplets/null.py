"""A false discovery rate for support, from decoy profiles that evolve independently on the tree.

A triplet is false if a member has nothing to do with the other two, which may well be a real
pair. So decoys are searched among the real profiles, and triplets with exactly one decoy stand
for the false ones. That counts a triplet of three strangers three times, which errs on the safe
side.
"""

import numpy as np

from phylomotif.analysis.arrays import Bools, Floats, Ints
from phylomotif.analysis.descent import changes, evolve
from phylomotif.analysis.tree import Tree

#: Support is counted in this many equal steps from -1 to 1, so that memory stays fixed.
STEPS = 4000

#: One replicate has decoys for one profile in so many, as triplets with two decoys are wasted.
PARTS = 3

_TRIES = 12
_FEWEST_TO_FIT = 20


def lookalikes(tree: Tree, present: Bools, rng: np.random.Generator) -> Bools:
    """For each profile, an independent one with about its prevalence and number of changes.

    Each is the closest of a few two-state Markov simulations. The rate is adjusted between them,
    as parsimony sees fewer changes than happened. No score depends on which state is presence,
    so only the count of the rarer state is matched.
    """
    genomes = present.shape[1]

    def rarer(rows: Bools) -> Ints:
        ones = rows.sum(axis=1)
        return np.asarray(np.minimum(ones, genomes - ones))

    carriers, wanted = rarer(present), changes(tree, present)
    events, closest = wanted * 1.5, np.full(len(present), np.inf)
    best = np.zeros_like(present)
    for attempt in range(_TRIES):
        rows = evolve(tree, carriers / genomes, events, rng)
        shortfall = np.log((wanted + 1) / (changes(tree, rows) + 1))
        miss = np.abs(shortfall) + np.abs(np.log((carriers + 1) / (rarer(rows) + 1)))
        closer = miss < closest
        best[closer], closest[closer] = rows[closer], miss[closer]
        events = events * np.exp(shortfall / (1 + attempt / 2))
    return best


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
    up to match them, never down. One is added to each count, so that no rate is zero.
    """
    below = np.cumsum(simulated)
    median = int(np.searchsorted(below, below[-1] / 2)) if below[-1] else STEPS // 2
    excess = max(1.0, observed[: median + 1].sum() / (below[median] / copies + 1))
    above = np.cumsum(simulated[::-1])[::-1]
    false = (excess * above + (excess - 1) * _unseen(simulated) + 1) / copies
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
