"""Whether a trait's associations are stronger than those of traits with no cause."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from phylomotif.analysis.modules import association
from phylomotif.analysis.modules.candidates import Candidates
from phylomotif.compute.arrays import Array, Bools, Floats, Ints
from phylomotif.compute.blocks import ONE_THREAD, Block, Runner
from phylomotif.data.tree import Tree
from phylomotif.descent.contrasts import Contrasts, normalise, span, without
from phylomotif.descent.matched_traits import MODELS, Model, imitate, imitate_ranks
from phylomotif.descent.parsimony import changes

#: Statistics are computed in single precision. Closer ones than this count as equal.
ROUNDING = 2e-4
#: A quality is measured with error, so taking out its fitted share would leave some of it in.
OVER_ADJUSTMENT = 1.5
MOST_TRAITS_PER_BLOCK = 100
#: The changes of a number are counted where it crosses these quantiles.
_QUANTILES = np.array([0.1, 0.3, 0.5, 0.7, 0.9])


@dataclass(frozen=True)
class Verdict:
    """Each candidate's signed statistic and its significance, and what those rest on.

    `changes` counts the trait's gains and losses. `size_correlation` and `size_p` say how it goes
    with the number of families in a genome.
    """

    statistics: Floats
    p_adjusted: Floats
    q_values: Floats
    null_maxima: Floats
    changes: int
    size_correlation: float
    size_p: float


def judge(
    among: Candidates,
    trait: Array,
    *,
    sign: int = 0,
    replicates: int,
    seed: int,
    runner: Runner = ONE_THREAD,
) -> Verdict:
    """Score the candidates against a trait's `scores`, and `replicates` null traits like it.

    Covariates are taken out of all of these. A candidate's statistic is its weakest: against the
    trait so, with each quality taken out too, and on each alternative tree. `sign` is as in
    `association.oriented`.

    References
    ----------
    Westfall and Young (1993), Resampling-based multiple testing: the single-step maximum.
    """
    tree, contrasts = among.descent.tree, among.contrasts
    rows = null_traits(tree, trait, replicates, among.descent.histories, seed=seed, runner=runner)
    own, nulls, known = (
        normalise(without(normalise(contrasts(each)), among.held))
        for each in (trait[None], rows, among.qualities)
    )
    adjusted = normalise(own - OVER_ADJUSTMENT * (known * own).sum(axis=1, keepdims=True) * known)
    scores = association.score(
        among.patterns, contrasts, np.vstack([own, adjusted]), nulls, sign=sign, runner=runner
    )
    alternatives = among.descent.alternatives
    elsewhere = [_on_tree(among, other, trait, runner) for other in alternatives]
    observed = np.hstack([scores.observed, *elsewhere])
    # The weakest is zero if the signs disagree.
    statistics = observed.min(axis=1).clip(min=0) + observed.max(axis=1).clip(max=0)
    strength = association.oriented(statistics, sign)
    events = min(
        int(changes(each, _splits(trait)).max(initial=0)) for each in (tree, *alternatives)
    )
    # Each of the trait's changes is at best one toss of a coin.
    least = 0.5**events
    p_adjusted = family_wise(strength, scores.maxima).clip(min=least)
    q_values = false_discovery(strength, scores.tally, replicates).clip(least, p_adjusted)
    size = normalise(contrasts(among.descent.profiles.sizes[None]))
    correlations = (np.vstack([own, nulls]) * size).sum(axis=1)
    return Verdict(
        statistics[among.pattern],
        p_adjusted[among.pattern],
        q_values[among.pattern],
        scores.maxima,
        events,
        round(float(correlations[0]), 4),
        float((np.abs(correlations) >= abs(correlations[0]) - ROUNDING).mean()),
    )


def _splits(trait: Array) -> Bools:
    """The flags; or for scores, the organisms above the gaps that lie nearest to `_QUANTILES`."""
    if trait.dtype == bool:
        return trait[None]
    values, below = np.unique(np.sort(trait), return_index=True)
    nearest = np.abs(below[1:, None] / len(trait) - _QUANTILES).argmin(axis=0)
    return np.asarray(trait >= values[1:][np.unique(nearest), None])


def _on_tree(among: Candidates, tree: Tree, trait: Array, runner: Runner) -> Floats:
    contrasts = Contrasts.scaled(tree, association.TIP_NOISE)
    own = normalise(without(normalise(contrasts(trait[None])), span(contrasts(among.covariates))))
    return association.score(among.patterns, contrasts, own, own[:0], runner=runner).observed


def family_wise(strength: Floats, null_maxima: Floats) -> Floats:
    """How often a null trait's best candidate is at least as strong."""
    higher = len(null_maxima) - np.searchsorted(np.sort(null_maxima), strength - ROUNDING)
    return np.asarray((1 + higher) / (1 + len(null_maxima)))


def false_discovery(strength: Floats, null_tally: Ints, replicates: int) -> Floats:
    """The mean number of patterns this strong for a null trait, over that for the real one.

    Each takes the lowest rate of any cut that it passes.
    """
    called, false = (
        np.cumsum(t[::-1])[::-1] for t in (association.tally(strength[None]), null_tally)
    )
    rate = np.minimum.accumulate((false + 1) / (replicates + 1) / np.maximum(called, 1))
    step = (strength / association.STEP).astype(int).clip(0, association.STEPS - 1)
    return np.asarray(rate[step])


def null_traits(
    tree: Tree,
    trait: Array,
    replicates: int,
    histories: Sequence[Tree],
    *,
    seed: int,
    runner: Runner = ONE_THREAD,
) -> Array:
    """Traits with about the positives of `trait`, or its very scores, and its changes on `tree`.

    Each model on each of the `histories` gives an equal part.
    """
    sources = [(history, model) for history in histories for model in MODELS]
    blocks = -(-replicates // (MOST_TRAITS_PER_BLOCK * len(sources))) * len(sources)
    sizes = [len(part) for part in np.array_split(np.arange(replicates), blocks)]
    parts = runner("Simulating traits", _null_block, (tree, trait, sources, sizes, seed), blocks)
    return np.concatenate([rows for (rows,) in parts])


def _null_block(
    shared: tuple[Tree, Array, list[tuple[Tree, Model]], list[int], int], block: int
) -> Block:
    tree, trait, sources, sizes, seed = shared
    history, model = sources[block % len(sources)]
    splits, size, rng = _splits(trait), sizes[block], np.random.default_rng([seed, block])
    events = changes(tree, splits)
    if trait.dtype == bool:
        return (
            imitate(tree, history, model, np.full(size, trait.sum()), events.repeat(size), rng),
        )
    ranks = imitate_ranks(tree, history, model, size, (~splits).sum(axis=1), events, rng)
    return (np.sort(trait).astype(np.float32)[ranks],)
