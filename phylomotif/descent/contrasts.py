"""Phylogenetically independent contrasts (Felsenstein 1985), and the algebra that tests do on them.

The values of a character at n tips become n - 1 contrasts, which are independent and have equal
variance if the character evolved by Brownian motion. Correlating the contrasts of two characters,
instead of their values, discounts what relatives share by descent.
"""

from dataclasses import dataclass, replace
from math import ceil
from typing import Any, Self

import numpy as np

from phylomotif.compute.arrays import Array, Bits, Floats, Ints, compiled
from phylomotif.data.tree import Tree

#: `_contrasts` works on `_ROWS_PER_BATCH` rows at once, and `_sparse_products` on a strip of at
#: most `_MAX_ROWS_PER_STRIP`. Both keep the work in the processor's cache, and affect only speed.
_ROWS_PER_BATCH, _MAX_ROWS_PER_STRIP = 64, 512
#: A vector of contrasts whose norm is at most this is taken for rounding error. Single precision
#: has about seven digits, so the value leaves a wide margin.
_MIN_NORM = 1e-4
#: Smaller entries of a unit vector are set to zero. They change no sum, and their products could be
#: subnormal numbers, with which processors are slow.
_MIN_ENTRY = 1e-9

#: A compressed sparse row matrix: the `starts`, `steps` and `values` of `_sparse_contrasts`.
_SparseRows = tuple[Ints, Ints, Floats]


@dataclass(frozen=True)
class Contrasts:
    """The steps that turn values at the tips of one tree into contrasts. Call it to apply them.

    Each step takes the difference of two sister clades, and merges them into their weighted mean.
    A polytomy merges its children one at a time. The steps within any clade are contiguous.

    Attributes
    ----------
    pairs
        An array of shape (n - 1, 2), with the two clades of each step. A clade's value is kept in
        the place of its first tip, so the entries are tip numbers. The mean overwrites the value of
        the clade in column 0.
    mean_weights
        For each step, the weight in the mean of the clade in column 1.
    scales
        For each step, one over the standard deviation of the difference.
    """

    pairs: Ints
    mean_weights: Floats
    scales: Floats

    @classmethod
    def from_tree(cls, tree: Tree, *, tip_noise: float = 0.0) -> Self:
        """Work out the steps for a tree whose branch lengths are variances.

        `tip_noise` is an independent variance that is added at each tip, as for errors of
        measurement. If it is zero, no branch may have length zero.
        """
        first_tip = {tip: tip for tip in range(len(tree.tips))}
        # The variance of the estimate at each node, from the children that are merged so far.
        variance = np.full(len(tree.parent), float(tip_noise))
        pairs, weights, scales = [], [], []
        for node in tree.postorder()[:-1]:
            parent = int(tree.parent[node])
            of_child, of_siblings = variance[node] + tree.length[node], variance[parent]
            if parent in first_tip:
                pairs.append((first_tip[parent], first_tip[node]))
                weights.append(of_siblings / (of_child + of_siblings))
                scales.append((of_child + of_siblings) ** -0.5)
                variance[parent] = of_child * of_siblings / (of_child + of_siblings)
            else:
                first_tip[parent], variance[parent] = first_tip[node], of_child
        return cls(np.array(pairs), np.array(weights), np.array(scales))

    @classmethod
    def from_scaled_tree(cls, tree: Tree, tip_noise: float) -> Self:
        """Work out the steps after scaling the tree so that its tips have a mean depth of 1."""
        depth = tree.depths()[: len(tree.tips)].mean()
        return cls.from_tree(replace(tree, length=tree.length / depth), tip_noise=tip_noise)

    def __call__(self, rows: Array) -> Floats:
        """Return the n - 1 standardised contrasts of each row of n tip values, as float32."""
        result = np.empty((len(rows), len(self.pairs)), np.float32)
        for start in range(0, len(rows), _ROWS_PER_BATCH):
            batch = slice(start, start + _ROWS_PER_BATCH)
            by_tip = np.array(rows[batch].T, float, order="C")
            _contrasts(self.pairs, self.mean_weights, self.scales, by_tip, result[batch])
        return result

    def sum_products(self, bits: Bits, strips: Floats) -> Floats:
        """Multiply the contrasts of packed profiles by other rows of contrasts, such as traits'.

        `strips` comes from `to_strips(rows)`. Let x be the contrasts of profile i, scaled to unit
        length, and y be `rows[j]`. Entry [0, i, j] of the result is the sum of x * y, and entry [1,
        i, j] is the sum of (x * y) ** 2. The last axis may be longer than `rows`, and is then
        padded with zeros.

        A profile's contrasts are zero within every clade in which it is constant. Skipping those
        saves most of the work.
        """
        bits = np.ascontiguousarray(bits)
        sparse = _sparse_contrasts(self.pairs, self.mean_weights, self.scales, bits)
        return _sparse_products(*sparse, strips)


def normalise(rows: Floats) -> Floats:
    """Scale rows to unit length, in place. A row that holds only rounding error becomes zero."""
    norm = np.sqrt(np.einsum("ij,ij->i", rows, rows))
    rows /= np.where(norm > _MIN_NORM, norm, np.inf)[:, None]
    return rows


def orthonormal_basis(rows: Floats) -> Floats:
    """Return orthonormal rows that span the same space as `rows`, which are normalised in place."""
    _, singular_values, vectors = np.linalg.svd(normalise(rows).astype(float), full_matrices=False)
    return np.asarray(vectors[singular_values > _MIN_NORM], np.float32)


def residualise(rows: Floats, basis: Floats) -> Floats:
    """Return the residuals of rows after a least-squares fit on the orthonormal rows of `basis`."""
    return rows - (rows @ basis.T) @ basis if len(basis) else rows


def to_strips(rows: Floats) -> Floats:
    """Lay out rows of contrasts for `Contrasts.sum_products`.

    The rows are split into equal strips, padded with zeros. The result is indexed by strip, then by
    contrast, and then by row within the strip.
    """
    width = ceil(len(rows) / ceil(len(rows) / _MAX_ROWS_PER_STRIP))
    padded = np.pad(rows.astype(np.float32), ((0, -len(rows) % width), (0, 0)))
    return np.ascontiguousarray(padded.reshape(-1, width, rows.shape[1]).swapaxes(1, 2))


def bennett_z_score(
    correlation: Any, squared_products: Any, variance: Any, jump_factor: float = 1
) -> Any:
    """Turn a correlation of contrasts into a z-score, which is lowered if few events carry it.

    With r the correlation, v its variance, u = jump_factor * max(squared_products / v, 1) and
    h(u) = (1 + u) ln(1 + u) - u, the score is (r / u) sqrt(2 h(u) / v). Then exp(-z^2 / 2) has the
    form of Bennett's (1962) bound on the tail of a sum of rare jumps. Arguments may be arrays.

    Parameters
    ----------
    correlation
        The sum of x * y over the contrasts x and y of two characters, each of unit length.
    squared_products
        The sum of (x * y) ** 2. It is large if a few contrasts make up the correlation.
    variance
        The variance of the correlation between independent characters.
    jump_factor
        A value above 1 assumes larger jumps than were seen, which lowers the score further.
    """
    u = jump_factor * np.maximum(squared_products / variance, 1)
    return correlation / u * np.sqrt(2 * ((1 + u) * np.log1p(u) - u) / variance)


@compiled
def _contrasts(pairs: Ints, weights: Floats, scales: Floats, by_tip: Floats, out: Floats) -> None:
    """Write the contrasts of each column of `by_tip`, which is overwritten, to a row of `out`."""
    for step in range(len(pairs)):
        first, second = by_tip[pairs[step, 0]], by_tip[pairs[step, 1]]
        for row in range(len(out)):
            difference = second[row] - first[row]
            first[row] += weights[step] * difference
            out[row, step] = scales[step] * difference


@compiled
def _sparse_contrasts(pairs: Ints, weights: Floats, scales: Floats, bits: Bits) -> _SparseRows:
    """Return the unit-length contrasts of packed profiles as a compressed sparse row matrix.

    For i in `starts[r]:starts[r + 1]`, profile r has the contrast `values[i]` at step `steps[i]`.
    Zeros pad each row to a multiple of four, because `_sparse_products` takes four at a time.
    """
    starts = np.zeros(len(bits) + 1, np.int64)
    steps = np.empty(len(bits) * (len(pairs) + 3), np.uint32)
    values = np.empty(len(steps), np.float32)
    by_tip = np.empty(64 * bits.shape[1])
    for r in range(len(bits)):
        for w in range(bits.shape[1]):
            for bit in range(64):
                by_tip[64 * w + bit] = np.int32(bits[r, w] >> np.uint64(bit) & np.uint64(1))
        end, squared_norm = starts[r], 0.0
        for step in range(len(pairs)):
            # An unsigned index spares Numba its check for a negative one.
            first = np.uint32(pairs[step, 0])
            difference = by_tip[np.uint32(pairs[step, 1])] - by_tip[first]
            if difference != 0:
                by_tip[first] += weights[step] * difference
                steps[end], values[end] = step, scales[step] * difference
                squared_norm += (scales[step] * difference) ** 2
                end += 1
        factor = squared_norm**-0.5 if squared_norm > _MIN_NORM**2 else 0.0
        for i in range(starts[r], end):
            values[i] = values[i] * factor if abs(values[i] * factor) > _MIN_ENTRY else 0.0
        while end % 4:
            steps[end], values[end] = 0, 0.0
            end += 1
        starts[r + 1] = end
    return starts, steps, values


@compiled
def _sparse_products(starts: Ints, steps: Ints, values: Floats, strips: Floats) -> Floats:
    """Return the sums of `Contrasts.sum_products`, for x from `_sparse_contrasts`."""
    width = strips.shape[2]
    sums = np.zeros((2, len(starts) - 1, len(strips) * width), np.float32)
    for s in range(len(strips)):
        strip = strips[s]
        for r in range(len(starts) - 1):
            plain, squared = sums[0, r, s * width :], sums[1, r, s * width :]
            # Taking four contrasts at a time saves three in four of the writes to the sums.
            for i in range(starts[r], starts[r + 1], 4):
                x0, x1, x2, x3 = values[i], values[i + 1], values[i + 2], values[i + 3]
                y0, y1 = strip[steps[i]], strip[steps[i + 1]]
                y2, y3 = strip[steps[i + 2]], strip[steps[i + 3]]
                for k in range(width):
                    a, b, c, d = x0 * y0[k], x1 * y1[k], x2 * y2[k], x3 * y3[k]
                    plain[k] += (a + b) + (c + d)
                    squared[k] += (a * a + b * b) + (c * c + d * d)
    return sums
