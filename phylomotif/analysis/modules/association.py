"""How strongly sets of carriers go with traits beyond descent, counted in independent events."""

from dataclasses import dataclass

import numpy as np

from phylomotif.compute.arrays import Array, Bits, Floats, Ints, batches, compiled, unpack
from phylomotif.compute.blocks import ONE_THREAD, Block, Runner
from phylomotif.descent.contrasts import Contrasts, by_step, deviate, without

#: Each organism has as much variance of its own as it has from the tree, on average.
TIP_NOISE = 1.0
#: Events are taken to be this many times larger than they look. The statistic of a null trait then
#: depends little on whether its changes are deep or shallow. It is scaled back so that an
#: association that rests on very many events keeps its plain normal deviate.
CAUTION = 4
#: The statistics of null traits are counted in so many steps of this width.
STEPS, STEP = 2000, 0.01
#: A block holds about this many numbers for its patterns, and as many for their statistics.
CELLS_PER_BLOCK = 1 << 22
EFFECT_COLUMNS = ("effect", "effect_low", "effect_high", "explained")
_NORMAL_975 = 1.959964


@dataclass(frozen=True)
class Scores:
    """`observed[i, k]` is the signed statistic of pattern i against version k of the real trait.

    `maxima` has each null trait's highest statistic, and `tally` counts all theirs by step.
    """

    observed: Floats
    maxima: Floats
    tally: Ints


def oriented(statistics: Floats, sign: int) -> Floats:
    """The strength of signed statistics: for presence (1), absence (-1) or either (0)."""
    return sign * statistics if sign else np.abs(statistics)


def score(
    patterns: Bits,
    contrasts: Contrasts,
    versions: Floats,
    nulls: Floats,
    *,
    sign: int = 0,
    runner: Runner = ONE_THREAD,
) -> Scores:
    """Score packed rows against the unit-length contrasts of a trait and of its null traits."""
    traits = np.vstack([versions, nulls])
    rows = max(CELLS_PER_BLOCK // max(traits.shape), 1)
    shared = batches(patterns, rows), contrasts, by_step(traits), len(traits), len(versions), sign
    observed, maxima, tally = [], np.zeros(len(nulls)), np.zeros(STEPS, np.int64)
    for own, highest, counted in runner("Testing", _score_block, shared, len(shared[0])):
        observed.append(own)
        maxima, tally = np.maximum(maxima, highest), tally + counted
    return Scores(np.concatenate(observed).astype(float).round(4), maxima.round(4), tally)


def _score_block(shared: tuple[list[Array], Contrasts, Floats, int, int, int], block: int) -> Block:
    parts, contrasts, strips, traits, versions, sign = shared
    correlation, coincident = contrasts.products(parts[block], strips)[:, :, :traits]
    statistics = deviate(correlation, coincident, np.float32(1 / strips.shape[1]), CAUTION)
    statistics /= float(deviate(1.0, 1.0, 1.0, CAUTION))
    null = oriented(statistics[:, versions:], sign)
    return statistics[:, :versions].copy(), null.max(axis=0, initial=0), tally(null)


@compiled
def tally(statistics: Floats) -> Ints:
    """How many entries of a matrix fall in each step. The first and last take all beyond them."""
    counts = np.zeros(STEPS, np.int64)
    for row in statistics:
        for value in row:
            counts[min(max(int(value / STEP), 0), STEPS - 1)] += 1
    return counts


def effects(carriers: Bits, contrasts: Contrasts, trait: Array, held: Floats) -> dict[str, Floats]:
    """The generalised least-squares slope of the trait on carrying, with its 95% interval.

    The standard error is White's, which lets the contrasts differ in variance, unless the
    ordinary one is larger. `explained` is the share of the trait's variance that the slope takes
    away. `held` is a basis of the covariates' contrasts.
    """
    y, parts = without(contrasts(trait[None] - trait.mean()), held)[0].astype(float), []
    for part in batches(carriers, 256):
        x = without(contrasts(unpack(part, len(trait))), held).astype(float)
        square = (x * x).sum(axis=1)
        square[square < 1e-8] = np.nan
        slope = (x * y).sum(axis=1) / square
        residual = (y - slope[:, None] * x) ** 2
        ordinary = residual.sum(axis=1) / max(len(y) - 1 - len(held), 1) * square
        error = np.sqrt(np.maximum((residual * x * x).sum(axis=1), ordinary)) / square
        margin, explained = _NORMAL_975 * error, slope**2 * square / (y @ y)
        parts.append([slope, slope - margin, slope + margin, explained])
    return dict(zip(EFFECT_COLUMNS, np.hstack(parts).round(4), strict=True))
