"""Independent contrasts (Felsenstein 1985), and how strongly two sets of them agree."""

from dataclasses import dataclass, replace
from math import ceil
from typing import Any, Self

import numpy as np

from phylomotif.compute.arrays import Array, Bits, Floats, Ints, batches, compiled
from phylomotif.data.tree import Tree

_STRIP = 512


@dataclass(frozen=True)
class Contrasts:
    """Step i compares the nodes `pairs[i]`, and then replaces the first by their mean.

    A node is named by the first tip below it. `shares[i]` is the second node's part of the mean,
    and `scales[i]` gives their difference unit variance. A polytomy takes its children in turn,
    and the steps of any clade lie side by side.
    """

    pairs: Ints
    shares: Floats
    scales: Floats

    @classmethod
    def of(cls, tree: Tree, *, tip_noise: float = 0.0) -> Self:
        """`tip_noise` is variance of each tip's own. Without it, no branch may have length zero."""
        children, stack, walk = tree.children(), [len(tree.parent) - 1], []
        while stack:
            walk.append(stack.pop())
            stack += children[walk[-1]]
        name = {tip: tip for tip in range(len(tree.tips))}
        variance = np.full(len(tree.parent), float(tip_noise))
        pairs, shares, scales = [], [], []
        for node in walk[:0:-1]:
            parent = int(tree.parent[node])
            own, other = variance[node] + tree.length[node], variance[parent]
            if parent in name:
                pairs.append((name[parent], name[node]))
                shares.append(other / (own + other))
                scales.append((own + other) ** -0.5)
                variance[parent] = own * other / (own + other)
            else:
                name[parent], variance[parent] = name[node], own
        return cls(np.array(pairs), np.array(shares), np.array(scales))

    @classmethod
    def scaled(cls, tree: Tree, tip_noise: float) -> Self:
        """The contrasts of a tree that is scaled to a mean depth of 1."""
        depth = tree.depths()[: len(tree.tips)].mean()
        return cls.of(replace(tree, length=tree.length / depth), tip_noise=tip_noise)

    def __call__(self, rows: Array) -> Floats:
        """The standardised contrasts of each row of tip values, in single precision."""
        result = np.empty((len(rows), len(self.pairs)), np.float32)
        for batch, out in zip(batches(rows, 64), batches(result, 64), strict=True):
            _contrasts(
                self.pairs, self.shares, self.scales, np.array(batch.T, float, order="C"), out
            )
        return result

    def products(self, bits: Bits, strips: Floats) -> Floats:
        """Multiply the unit-length contrasts of packed rows by each row given to `by_step`.

        The first matrix has the sums of the products, and the second those of their squares. A
        profile's contrasts are zero within every clade that it fills or misses, which saves most
        of the work.
        """
        rows = _sparse(self.pairs, self.shares, self.scales, np.ascontiguousarray(bits))
        return _products(*rows, strips)


@compiled
def _contrasts(pairs: Ints, shares: Floats, scales: Floats, values: Floats, out: Floats) -> None:
    for step in range(len(pairs)):
        one, other = values[pairs[step, 0]], values[pairs[step, 1]]
        for row in range(len(out)):
            difference = other[row] - one[row]
            one[row] += shares[step] * difference
            out[row, step] = scales[step] * difference


def normalise(rows: Floats) -> Floats:
    """Scale rows to unit length in place. One that holds only rounding error becomes zero."""
    length = np.sqrt(np.einsum("ij,ij->i", rows, rows))
    rows /= np.where(length > 1e-4, length, np.inf)[:, None]
    return rows


def span(rows: Floats) -> Floats:
    """Orthonormal rows that span the same space."""
    _, sizes, directions = np.linalg.svd(normalise(rows).astype(float), full_matrices=False)
    return np.asarray(directions[sizes > 1e-4], np.float32)


def without(rows: Floats, basis: Floats) -> Floats:
    """What is left of rows once their fit on an orthonormal `basis` is taken out."""
    return rows - (rows @ basis.T) @ basis if len(basis) else rows


def by_step(rows: Floats) -> Floats:
    """Rows of contrasts for `Contrasts.products`, in strips that fit the processor's cache."""
    width = ceil(len(rows) / ceil(len(rows) / _STRIP))
    padded = np.pad(rows.astype(np.float32), ((0, -len(rows) % width), (0, 0)))
    return np.ascontiguousarray(padded.reshape(-1, width, rows.shape[1]).swapaxes(1, 2))


@compiled
def _sparse(pairs: Ints, shares: Floats, scales: Floats, bits: Bits) -> tuple[Ints, Ints, Floats]:
    """The unit-length contrasts that are not zero, as the end of each row, steps and values.

    Zeros pad each row to a multiple of four.
    """
    ends, tips = np.zeros(len(bits) + 1, np.int64), np.empty(64 * bits.shape[1])
    steps = np.empty(len(bits) * (len(pairs) + 3), np.uint32)
    values = np.empty(len(steps), np.float32)
    for r in range(len(bits)):
        for w in range(bits.shape[1]):
            for bit in range(64):
                tips[64 * w + bit] = np.int32(bits[r, w] >> np.uint64(bit) & np.uint64(1))
        end, length = ends[r], 0.0
        for step in range(len(pairs)):
            one = np.uint32(pairs[step, 0])
            difference = tips[np.uint32(pairs[step, 1])] - tips[one]
            if difference != 0:
                tips[one] += shares[step] * difference
                steps[end], values[end] = step, scales[step] * difference
                length, end = length + (scales[step] * difference) ** 2, end + 1
        factor = length**-0.5 if length > 1e-8 else 0.0
        for i in range(ends[r], end):
            # Smaller numbers would be slow to square, and change nothing.
            values[i] = values[i] * factor if abs(values[i] * factor) > 1e-9 else 0.0
        while end % 4:
            steps[end], values[end], end = 0, 0.0, end + 1
        ends[r + 1] = end
    return ends, steps, values


@compiled
def _products(ends: Ints, steps: Ints, values: Floats, strips: Floats) -> Floats:
    width = strips.shape[2]
    sums = np.zeros((2, len(ends) - 1, len(strips) * width), np.float32)
    for s in range(len(strips)):
        strip = strips[s]
        for r in range(len(ends) - 1):
            plain, squared = sums[0, r, s * width :], sums[1, r, s * width :]
            for i in range(ends[r], ends[r + 1], 4):
                x0, x1, x2, x3 = values[i], values[i + 1], values[i + 2], values[i + 3]
                y0, y1 = strip[steps[i]], strip[steps[i + 1]]
                y2, y3 = strip[steps[i + 2]], strip[steps[i + 3]]
                for k in range(width):
                    a, b, c, d = x0 * y0[k], x1 * y1[k], x2 * y2[k], x3 * y3[k]
                    plain[k] += (a + b) + (c + d)
                    squared[k] += (a * a + b * b) + (c * c + d * d)
    return sums


def deviate(correlation: Any, coincident: Any, variance: Any, caution: float = 1) -> Any:
    """The normal deviate of a correlation of contrasts, lowered if it rests on few events.

    `coincident` is the sum of the products of the squared contrasts, and `variance` that of the
    correlation by chance. The tail is Bennett's (1962) for a sum of rare jumps, whose size is
    estimated from the pair and multiplied by `caution`. Takes numbers or arrays.
    """
    jump = caution * np.maximum(coincident / variance, 1)
    return correlation / jump * np.sqrt(2 * ((1 + jump) * np.log1p(jump) - jump) / variance)
