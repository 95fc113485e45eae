"""The statistic of the tree test, and the size of an effect.

The statistic is the correlation between the independent contrasts of a candidate's carriers and
those of a trait, expressed as a normal deviate that is lowered if few events support it.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from phylomotif.compute.arrays import Array, Bits, Floats, Ints, compiled, row_batches, unpack
from phylomotif.compute.blocks import ONE_THREAD, Block, Runner
from phylomotif.descent.contrasts import Contrasts, bennett_z_score, residualise, to_strips

#: The variance that each organism has independently of the tree, relative to the mean variance
#: that it inherits. Without it, one wrong label or missed gene between two close relatives would
#: give a huge contrast. Equal parts are a neutral choice, and were not fitted to any data.
TIP_NOISE = 1.0
#: Bennett's bound takes the evolutionary events to be this many times larger than they appear.
#: The statistic of a null trait then depends little on whether its changes are deep or shallow.
#: The value is a judgement; validation/modules_calibration.py measures the resulting error rate.
EVENT_SIZE_INFLATION = 4
#: The statistics of the null traits are kept as a histogram from 0 to 20, for the q-values.
HISTOGRAM_BINS, BIN_WIDTH = 2000, 0.01
#: One block of parallel work has about this many entries in its largest matrix.
CELLS_PER_BLOCK = 1 << 22
#: These are the slope, the ends of its 95% interval, and the share of variance that it explains.
EFFECT_COLUMNS = ("effect", "effect_low", "effect_high", "explained")
#: The 97.5th percentile of the standard normal distribution, for 95% intervals.
_NORMAL_975 = 1.959964


@dataclass(frozen=True)
class PatternScores:
    """The statistics of all patterns of carriers, against a trait and against its null traits.

    ``observed[i, k]`` is the signed statistic of pattern i against version k of the real trait.
    `null_maxima` has the highest statistic of each null trait, and `null_histogram` counts the
    statistics of all patterns against all null traits. Both use `strength_in_direction`.
    """

    observed: Floats
    null_maxima: Floats
    null_histogram: Ints


class _ScoringInputs(NamedTuple):
    """What every block reads.

    `traits` has the contrasts of the real trait's `version_count` versions and then those of the
    null traits, `trait_count` rows in all. `to_strips` has laid them out, so axis 1 runs over the
    contrasts, and rows of zeros may follow the last trait.
    """

    pattern_batches: list[Array]
    contrasts: Contrasts
    traits: Floats
    trait_count: int
    version_count: int
    sign: int


def strength_in_direction(statistics: Floats, sign: int) -> Floats:
    """Turn signed statistics into evidence for presence (sign 1), absence (-1) or either (0)."""
    return sign * statistics if sign else np.abs(statistics)


def score_patterns(
    patterns: Bits,
    contrasts: Contrasts,
    trait_versions: Floats,
    null_traits: Floats,
    *,
    sign: int = 0,
    runner: Runner = ONE_THREAD,
) -> PatternScores:
    """Score packed patterns of carriers against a trait and against its null traits.

    Each row of `trait_versions` and `null_traits` holds contrasts of unit length. The versions are
    the real trait under different adjustments, such as with and without genome completeness.
    """
    traits = np.vstack([trait_versions, null_traits])
    parts = row_batches(patterns, max(CELLS_PER_BLOCK // max(traits.shape), 1))
    strips = to_strips(traits)
    inputs = _ScoringInputs(parts, contrasts, strips, len(traits), len(trait_versions), sign)
    blocks = runner("Testing", _score_block, inputs, len(parts))
    observed, maxima, histograms = zip(*blocks, strict=True)
    statistics = np.concatenate(observed).astype(float).round(4)
    null_maxima = np.max(maxima, axis=0).astype(float).round(4)
    return PatternScores(statistics, null_maxima, np.sum(histograms, axis=0))


def _score_block(inputs: _ScoringInputs, block: int) -> Block:
    """Return the fields of `PatternScores` for one batch of patterns."""
    products = inputs.contrasts.sum_products(inputs.pattern_batches[block], inputs.traits)
    # These are the sums of x * y and of (x * y) ** 2, with a row for each pattern x and a column
    # for each trait y.
    correlation, sum_squares = products[:, :, : inputs.trait_count]
    # The correlation of n independent contrasts has a variance of 1 / n.
    chance_variance = np.float32(1 / inputs.traits.shape[1])
    statistics = bennett_z_score(correlation, sum_squares, chance_variance, EVENT_SIZE_INFLATION)
    # After this scaling, an association that rests on very many events has its plain deviate.
    statistics /= float(bennett_z_score(1.0, 1.0, 1.0, EVENT_SIZE_INFLATION))
    null = strength_in_direction(statistics[:, inputs.version_count :], inputs.sign)
    observed = statistics[:, : inputs.version_count].copy()
    return observed, null.max(axis=0, initial=0), histogram_of(null)


@compiled
def histogram_of(statistics: Floats) -> Ints:
    """Count the entries of a matrix by bin. The first and last bins take all values beyond them."""
    counts = np.zeros(HISTOGRAM_BINS, np.int64)
    for row in statistics:
        for value in row:
            counts[min(max(int(value / BIN_WIDTH), 0), HISTOGRAM_BINS - 1)] += 1
    return counts


def estimate_effects(
    carriers: Bits, contrasts: Contrasts, trait: Array, covariate_basis: Floats
) -> dict[str, Floats]:
    """Return the `EFFECT_COLUMNS`, with a value for each packed row of carriers.

    The effect is the slope of the trait y on carrier status x by generalised least squares, given
    the covariates, with its 95% confidence interval. The standard error is White's (1980), which
    lets the contrasts differ in variance, unless the ordinary one is larger. `explained` is the
    share of the variance of y that the slope accounts for.
    """
    y = residualise(contrasts(trait[None] - trait.mean()), covariate_basis)[0].astype(float)
    degrees_of_freedom, parts = max(len(y) - 1 - len(covariate_basis), 1), []
    # A chance cannot change by more than 1, although a straight line can say so.
    limit = 1 if np.isin(trait, (0, 1)).all() else np.inf
    for batch in row_batches(carriers, 256):
        x = residualise(contrasts(unpack(batch, len(trait))), covariate_basis).astype(float)
        sum_of_squares = (x * x).sum(axis=1)
        # Carriers that the covariates account for entirely have no slope.
        sum_of_squares[sum_of_squares < 1e-8] = np.nan
        slope = (x * y).sum(axis=1) / sum_of_squares
        squared_residuals = (y - slope[:, None] * x) ** 2
        ordinary = squared_residuals.sum(axis=1) / degrees_of_freedom * sum_of_squares
        robust = (squared_residuals * x * x).sum(axis=1)
        margin = _NORMAL_975 * (np.sqrt(np.maximum(robust, ordinary)) / sum_of_squares)
        interval = np.clip([slope, slope - margin, slope + margin], -limit, limit)
        parts.append([*interval, slope**2 * sum_of_squares / (y @ y or np.nan)])
    return dict(zip(EFFECT_COLUMNS, np.hstack(parts).round(4), strict=True))
