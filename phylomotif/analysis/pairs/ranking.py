"""Every scored pair in order, drawn in chunks so that no table of all pairs need exist."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from math import erfc, sqrt

import numpy as np
import pandas as pd

from phylomotif.compute.arrays import Bools, Floats, Ints, compiled
from phylomotif.descent.model import Descent

CHUNK = 1 << 20
#: Chunks that one pass over the scores puts in order.
_BAND = 8


def row_starts(families: int) -> Ints:
    """Where each family's pairs with all later families start, when laid end to end."""
    return np.append(0, np.cumsum(np.arange(families - 1, 0, -1)))


@dataclass(frozen=True)
class Ranking:
    """`values` scores family 0 against 1, 2, ..., then family 1 against 2, 3, ..., and so on.

    It may stop after any family. If `signed`, values are normal deviates, whose size is the
    score. Equal scores keep the order of `values`. The tree method keeps its `descent`.
    Those that are `left_out` score zero, and are not listed.
    """

    families: tuple[str, ...]
    values: Floats
    signed: bool
    descent: Descent | None = None
    groups: pd.DataFrame | None = None
    left_out: int = 0

    def __len__(self) -> int:
        return len(self.values)

    def of_sign(self, sign: int) -> "Ranking":
        """Only the pairs of one sign. Their q-values still allow for all pairs."""
        values = np.where(self.values * sign > 0, self.values, 0)
        return replace(self, values=values, left_out=len(values) - int(np.count_nonzero(values)))

    @property
    def listed(self) -> int:
        return len(self) - self.left_out

    def among(self, keep: Bools) -> "Ranking":
        """The pairs of two families marked in `keep`, as a ranking of their own."""
        starts = row_starts(len(self.families))
        rows = np.flatnonzero(keep & (starts < len(self)))
        kept = [self.values[starts[i] : starts[i + 1]][keep[i + 1 :]] for i in rows]
        families = tuple(compress(self.families, keep))
        return Ranking(families, np.concatenate([self.values[:0], *kept]), self.signed)

    def top(self, count: int | None = None) -> pd.DataFrame:
        """The best `count` pairs, or all, in one frame."""
        return pd.concat(self.frames(count), ignore_index=True)

    def frames(self, count: int | None = None) -> Iterator[pd.DataFrame]:
        """The best `count` pairs, or all, as at least one frame.

        Columns are `a`, `b`, `score` and `rank`, and if signed `sign`, `p_value` (two-sided)
        and `q_value` (Benjamini and Hochberg's, over all of `values`).
        """
        names, start = pd.array(self.families, "str"), 0
        for a, b, values in self.chunks(count):
            stop = start + len(values)
            score = np.abs(values) if self.signed else values
            frame = pd.DataFrame({"a": names[a], "b": names[b], "score": score.astype(float)})
            frame["rank"] = np.arange(start, stop) + 1
            if self.signed:
                frame["score"] = frame["score"].round(5)
                frame["sign"] = np.where(values < 0, -1, 1)
                p_values, q_values = self._significance(start)
                frame["p_value"], frame["q_value"] = p_values[: len(a)], q_values[: len(a)]
            yield frame
            start = stop

    def chunks(self, count: int | None = None) -> Iterator[tuple[Ints, Ints, Floats]]:
        """Indices into `families` and the pairs' values, best first, at most `CHUNK` at a time."""
        count = self.listed if count is None else min(count, self.listed)
        starts, done = row_starts(len(self.families)), 0
        if not count:
            yield starts[:0], starts[:0], self.values[:0]
        while done < count:
            band = self._band(done, min(done + _BAND * CHUNK, count))
            for first in range(0, len(band), CHUNK):
                index = band[first : first + CHUNK]
                a = np.searchsorted(starts, index, side="right") - 1
                yield a, index - starts[a] + a + 1, self.values[index]
            done += len(band)

    def significant(self, level: float) -> int:
        """How many pairs of a signed ranking have a q-value of at most `level`."""
        chunk = int(np.count_nonzero(self._least_q <= level)) - 1
        if chunk < 0:
            return 0
        return chunk * CHUNK + int(np.count_nonzero(self._significance(chunk * CHUNK)[1] <= level))

    @cached_property
    def _ascending(self) -> Floats:
        scores = np.abs(self.values) if self.signed else self.values.copy()
        scores.sort()
        return scores

    def _band(self, start: int, stop: int) -> Ints:
        """The positions in `values` of the pairs from rank `start` up to `stop`, counted from 0."""
        high, low = self._ascending[len(self) - 1 - start], self._ascending[len(self) - stop]
        above_high, above_low = len(self) - np.searchsorted(self._ascending, (high, low), "right")
        index, scores = _select(
            self.values, self.signed, low, high, start - above_high, stop - above_low, stop - start
        )
        return index[np.argsort(-scores, kind="stable")]

    @cached_property
    def _least_q(self) -> Floats:
        """The q-value at the start of each chunk, followed by 1."""
        least = [1.0]
        for start in reversed(range(0, len(self), CHUNK)):
            least.append(_least_ratio(self._ascending, start, start + CHUNK, least[-1]))
        return np.array(least[::-1])

    def _significance(self, start: int) -> tuple[Floats, Floats]:
        """The p-values and q-values of the chunk that begins at rank `start`."""
        from scipy.special import ndtr

        p_values = 2 * ndtr(-self._ascending[::-1][start : start + CHUNK].astype(float))
        ratios = p_values * len(self) / np.arange(start + 1, start + len(p_values) + 1)
        later = self._least_q[min(start // CHUNK + 1, len(self._least_q) - 1)]
        return p_values, np.minimum(np.minimum.accumulate(ratios[::-1])[::-1], later)


@compiled
def _select(
    values: Floats, signed: bool, low: float, high: float, skip: int, keep: int, size: int
) -> tuple[Ints, Floats]:
    """Scores from `low` to `high`, less the first `skip` at `high` and any past `keep` at `low`."""
    index, scores, found = np.empty(size, np.int64), np.empty(size, values.dtype), 0
    for i in range(len(values)):
        score = abs(values[i]) if signed else values[i]
        if low <= score <= high:
            skip -= score == high
            keep -= score == low
            if (score < high or skip < 0) and (score > low or keep >= 0):
                index[found], scores[found] = i, score
                found += 1
    return index, scores


@compiled
def _least_ratio(ascending: Floats, start: int, stop: int, least: float) -> float:
    """The least of `least` and of p * pairs / rank over these ranks."""
    pairs = len(ascending)
    for rank in range(start + 1, min(stop, pairs) + 1):
        least = min(least, erfc(ascending[pairs - rank] / sqrt(2)) * pairs / rank)
    return least
