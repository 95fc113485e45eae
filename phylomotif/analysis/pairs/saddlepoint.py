"""Approximating the tails of `exact_tails.py`, for cohorts whose exact tables would not fit.

This is the double saddlepoint approximation with a continuity correction. Let A and B be the two
families' counts of genomes (or runs), S their shared count, and K(x, y, t) the cumulant generating
function ln E exp(xA + yB + tS) under the null model. For each *tilt* t, x and y are chosen so that
A and B have the observed means a and b. Each t then gives a mean of S and a z-score for it, so the
tilts trace a curve from shared counts to z-scores. Curves are computed on a grid of (a, b), and
interpolated. docs/methods/pairs.md has the formulas.

The constants here are numerical settings that trade time for accuracy, and were set by judgement.
docs/validation/pairs.md has the error that was measured with them.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, log_ndtr

from phylomotif.analysis.pairs.exact_tails import ExactTail, exact_tail
from phylomotif.compute.arrays import Floats, Ints, compiled
from phylomotif.compute.blocks import Block, Runner

#: Where both counts are small, the approximation is at its worst and the exact table is cheap. So
#: that table is used for counts up to this one, or to a sixteenth of the genomes if that is less.
_MAX_EXACT_COUNT = 64
#: The spacing of the grid of counts, in log odds of count / genomes.
_GRID_STEP = 0.15
#: The spacing of the tilts along a curve.
_TILT_STEP = 0.5
#: Finite differences cannot resolve a smaller variance of the shared count.
_MIN_VARIANCE = 1e-3
#: Below this z-score, the upper tail differs from 1 by less than 1e-15.
_MIN_Z = -8.0
#: If Newton's method has not converged after this many steps, its last point is used.
_MAX_NEWTON_STEPS = 100
#: The derivatives of K are central differences with the step `_H`. The stencil holds the centre, a
#: step forward in each of six directions, a step back in each, and three rows that pad it to the 16
#: that suit vector instructions.
_H = 2e-3
_DIRECTIONS = np.array([[1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 0], [1, 0, 1], [0, 1, 1]])
_STENCIL = _H * np.vstack([np.zeros((1, 3)), _DIRECTIONS, -_DIRECTIONS, np.zeros((3, 3))])
#: The positions of the shared count and of its z-score on the last axis of a curve.
_COUNT, _Z = range(2)


@dataclass(frozen=True)
class ApproximateTail:
    """Approximate upper tail probabilities. It is called like an `ExactTail`.

    `curves[i, j, t]` holds a shared count and its z-score, at the t-th tilt, for families whose
    counts are `grid[i]` and `grid[j]`. `exact` serves the pairs in which both counts are small.
    """

    grid: Ints
    curves: Floats
    exact: ExactTail

    def __call__(self, a: Ints, b: Ints, shared: Ints) -> Floats:
        """Return ln P(statistic >= shared[i, j]) for families with the counts a[i] and b[j]."""
        # These are the counts as fractional positions on the grid.
        first, second = (np.interp(x, self.grid, np.arange(len(self.grid))) for x in (a, b))
        log_tail = np.asarray(log_ndtr(-_z_scores(self.curves, first, second, shared)))
        small_a, small_b = a < len(self.exact.offsets), b < len(self.exact.offsets)
        both_small = np.ix_(small_a, small_b)
        log_tail[both_small] = self.exact(a[small_a], b[small_b], shared[both_small])
        return log_tail


def approximate_tail(weights: Floats, counts: Ints, runs: bool, runner: Runner) -> ApproximateTail:
    """Approximate the upper tail. `counts` has each family's number of genomes, or of runs."""
    low, high = counts.min(), counts.max()
    # These log odds are about those of half a genome, so the grid can reach every count.
    max_log_odds = np.log(2 * len(weights))
    spaced = np.rint(len(weights) * expit(np.arange(-max_log_odds, max_log_odds, _GRID_STEP)))
    grid = np.unique(np.clip([low, *spaced.astype(np.int64), high], low, high))
    # A count at the very edge of what is possible has no saddlepoint, so the ends move in a little.
    means = np.clip(grid, low + 0.02, high - 0.02)
    # The tilts reach far into the upper tail, and avoid 0, where the formula for z is 0 / 0.
    tilts = np.arange(-4 + _TILT_STEP / 2, 3 * max_log_odds + 4, _TILT_STEP)
    curves = np.empty((len(grid), len(grid), len(tilts), 2))
    label = f"Approximating shared {'runs' if runs else 'genomes'}"
    blocks = runner(label, _curves_block, (weights, runs, means, tilts), len(grid))
    for i, (row,) in enumerate(blocks):
        curves[i, : i + 1] = curves[: i + 1, i] = row
    exact = exact_tail(weights, min(_MAX_EXACT_COUNT, len(weights) // 16), runs=runs)
    return ApproximateTail(grid, curves, exact)


def _curves_block(job: tuple[Floats, bool, Floats, Floats], i: int) -> Block:
    """Compute the curves of the grid points (i, 0) to (i, i).

    Neither the count nor the z-score may fall along a curve, because `_z_scores` bisects it.
    """
    weights, runs, means, tilts = job
    row = np.array([_curve(weights, runs, means[i], b, tilts) for b in means[: i + 1]])
    return (np.maximum.accumulate(row, axis=1),)


@compiled
def _curve(weights: Floats, runs: bool, a: float, b: float, tilts: Floats) -> Floats:
    """Return the mean shared count and its z-score at each tilt, for the counts a and b."""
    null_point = np.zeros(3)
    null_value, _, null_det, _ = _solve_saddlepoint(weights, runs, a, b, null_point)
    curve = np.empty((len(tilts), 2))
    middle = np.searchsorted(tilts, 0)
    # Walk away from t = 0 in both directions, so that each solution is a good start for the next.
    for start, stop, step in ((middle, len(tilts), 1), (middle - 1, -1, -1)):
        point = null_point.copy()
        for i in range(start, stop, step):
            point[2] = tilt = tilts[i]
            value, mean, det, variance = _solve_saddlepoint(weights, runs, a, b, point)
            # w is the root of the likelihood ratio statistic, and u is the Wald statistic.
            w = np.sqrt(max(2 * (tilt * mean - value + null_value), 1e-12))
            u = 2 * np.sinh(abs(tilt) / 2) * np.sqrt(variance * det / null_det)
            curve[i, _COUNT], curve[i, _Z] = mean, step * (w + np.log(u / w) / w)
            # With the variance at its floor, z is unreliable. If that is so from the first tilt,
            # the count is all but fixed, and z is set to the lowest value. Further out, z stays
            # as it was wherever the mean count has moved by less than 0.1.
            if variance == _MIN_VARIANCE and i == start:
                curve[i, _Z] = -np.inf
            elif variance == _MIN_VARIANCE and abs(mean - curve[i - step, _COUNT]) < 0.1:
                curve[i, _Z] = curve[i - step, _Z]
    curve[:, _Z] = np.maximum(curve[:, _Z], _MIN_Z)
    return curve


@compiled
def _solve_saddlepoint(
    weights: Floats, runs: bool, a: float, b: float, point: Floats
) -> tuple[float, float, float, float]:
    """Minimise K(x, y, t) - ax - by over x and y by Newton's method.

    `point` = (x, y, t) gives the start, and is overwritten with the solution.

    At the minimum, A and B have the means a and b. Return the minimum, the mean of S, the
    determinant of the covariance matrix of A and B, and the variance of S given A and B.
    """
    cgf = _cumulant_function(weights, runs, point)
    for iteration in range(_MAX_NEWTON_STEPS):
        value = cgf[0] - a * point[0] - b * point[1]
        # These follow `_DIRECTIONS`, so they are for A, B, S, A + B, A + S and B + S.
        forward, backward = cgf[1:7], cgf[7:13]
        means = (forward - backward) / (2 * _H)
        variances = (forward + backward - 2 * cgf[0]) / _H**2
        # aa, ab, ... are the covariances of A, B and S. The floors keep the matrix invertible.
        aa, bb, ss = max(variances[0], 1e-6), max(variances[1], 1e-6), variances[2]
        ab = (variances[3] - aa - bb) / 2
        sa, sb = (variances[4] - aa - ss) / 2, (variances[5] - bb - ss) / 2
        det = max(aa * bb - ab * ab, 1e-7 * aa * bb)
        excess_a, excess_b = means[0] - a, means[1] - b
        step = np.array([ab * excess_b - bb * excess_a, ab * excess_a - aa * excess_b, 0]) / det
        # This tests twice the fall in value that the step promises (the squared Newton decrement).
        has_converged = -(step[0] * excess_a + step[1] * excess_b) < 1e-8
        if has_converged or iteration == _MAX_NEWTON_STEPS - 1:
            break
        # Move each coordinate by at most 5, and halve the step until the value falls.
        length = min(1.0, 5 / np.abs(step).max())
        for _ in range(20):
            trial = point + length * step
            trial_cgf = _cumulant_function(weights, runs, trial)
            if trial_cgf[0] - a * trial[0] - b * trial[1] < value:
                point[:], cgf = trial, trial_cgf
                break
            length /= 2
        else:
            break
    variance = ss - (bb * sa * sa - 2 * ab * sa * sb + aa * sb * sb) / det
    return value, means[2], det, max(variance, _MIN_VARIANCE)


@compiled
def _cumulant_function(weights: Floats, runs: bool, point: Floats) -> Floats:
    """Return K at each point of the stencil around `point`."""
    # Here x, y and z are the exponentials of the three arguments of K. They are the factors that
    # one more count of A, B and S brings.
    x, y = np.exp(point[0] + _STENCIL[:, 0]), np.exp(point[1] + _STENCIL[:, 1])
    z = np.exp(point[2] + _STENCIL[:, 2])
    size = len(x)
    log_total, product = np.zeros(size), np.ones(size)
    # For runs, these are the shares of `product` in which the previous genome had neither family,
    # only the first, only the second, or both. A run starts after a genome without the family.
    neither, first, second, both = np.ones(size), np.zeros(size), np.zeros(size), np.zeros(size)
    for w in weights:
        p_none, p_one, p_both = (1 - w) ** 2, w * (1 - w), w * w
        if runs:
            for k in range(size):
                s00, s10, s01, s11 = neither[k], first[k], second[k], both[k]
                to_first = p_one * (x[k] * (s00 + s01) + s10 + s11)
                to_second = p_one * (y[k] * (s00 + s10) + s01 + s11)
                to_both = p_both * (z[k] * (x[k] * y[k] * s00 + y[k] * s10 + x[k] * s01) + s11)
                growth = p_none + to_first + to_second + to_both
                scale = 1 / growth
                neither[k], first[k] = p_none * scale, to_first * scale
                second[k], both[k] = to_second * scale, to_both * scale
                product[k] *= growth
        else:
            for k in range(size):
                product[k] *= p_none + p_one * (x[k] + y[k]) + p_both * x[k] * y[k] * z[k]
        # Logarithms are slow, so one is taken only when the product might soon leave the doubles.
        if not 1e-150 < product[0] < 1e150:
            log_total += np.log(product)
            product[:] = 1
    return log_total + np.log(product)


@compiled
def _z_scores(curves: Floats, first: Floats, second: Floats, shared: Ints) -> Floats:
    """Read off the z-score of each shared count. `first` and `second` are positions on the grid."""
    z_scores = np.empty(shared.shape)
    for i in range(len(first)):
        for j in range(len(second)):
            a, b = max(first[i], second[j]), min(first[i], second[j])
            count = shared[i, j] - 0.5  # This is the continuity correction.
            low, high = 0, curves.shape[2] - 1
            if count <= _interpolate(curves, a, b, low, _COUNT):
                z_scores[i, j] = -np.inf
                continue
            while high - low > 1:
                middle = (low + high) // 2
                if _interpolate(curves, a, b, middle, _COUNT) < count:
                    low = middle
                else:
                    high = middle
            below = _interpolate(curves, a, b, low, _COUNT)
            above = _interpolate(curves, a, b, high, _COUNT)
            fraction = (count - below) / (above - below) if count < above else 1.0
            z_scores[i, j] = (1 - fraction) * _interpolate(curves, a, b, low, _Z)
            z_scores[i, j] += fraction * _interpolate(curves, a, b, high, _Z)
    return z_scores


@compiled
def _interpolate(curves: Floats, a: float, b: float, tilt: int, item: int) -> float:
    """Interpolate a count or a z-score at the grid positions a >= b.

    `tilt` is an index into the tilts, and `item` is `_COUNT` or `_Z`.

    The interpolation is bilinear, but it does not smooth the crease that runs along a = b.
    """
    i, j = int(a), int(b)
    u, v = a - i, b - j
    far_corner = min(u, v) if i == j else u * v
    next_i, next_j = min(i + 1, len(curves) - 1), min(j + 1, len(curves) - 1)
    value = (1 - u - v + far_corner) * curves[i, j, tilt, item]
    value += (u - far_corner) * curves[next_i, j, tilt, item]
    value += (v - far_corner) * curves[i, next_j, tilt, item]
    return float(value + far_corner * curves[next_i, next_j, tilt, item])
