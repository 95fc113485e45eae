"""Independent contrasts (Felsenstein 1985), and how strongly two sets of them agree."""

from dataclasses import dataclass, replace
from math import ceil
from typing import Any, Self

import numpy as np

from phylomotif.compute.arrays import Array, Floats, Ints, batches, compiled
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


def by_step(rows: Floats) -> Floats:
    """Rows of contrasts as `products` takes them: in strips that stay in the processor's cache."""
    width = ceil(len(rows) / ceil(len(rows) / _STRIP))
    padded = np.pad(rows.astype(np.float32), ((0, -len(rows) % width), (0, 0)))
    return np.ascontiguousarray(padded.reshape(-1, width, rows.shape[1]).swapaxes(1, 2))


@compiled
def products(rows: Floats, strips: Floats) -> Floats:
    """For each row and each row of `by_step`: the sums of their products, and of those squared.

    A profile's contrasts are zero within every clade that it fills or misses. Those are skipped.
    """
    width, ends = strips.shape[2], np.zeros(len(rows) + 1, np.int64)
    sums = np.zeros((2, len(rows), len(strips) * width), np.float32)
    steps = np.zeros(rows.size + 4 * len(rows) + 1, np.int32)
    values = np.zeros(len(steps), np.float32)
    for r in range(len(rows)):
        end = ends[r]
        for step in range(rows.shape[1]):
            steps[end], values[end] = step, rows[r, step]
            end += rows[r, step] != 0
        ends[r + 1] = (end + 3) // 4 * 4
    for s in range(len(strips)):
        strip = strips[s]
        for r in range(len(rows)):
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
