"""Listing scored pairs best first, with their p-values and q-values.

There can be billions of pairs. So they are put in order a chunk at a time, and no table of all of
them, nor an array of all their ranks, is ever made.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from math import erfc, sqrt

import numpy as np
import pandas as pd

from phylomotif.association.options import FDR_LEVEL
from phylomotif.compute.arrays import Bools, Floats, Ints, compiled
from phylomotif.descent.model import Descent

#: This explains the column `sign`, in the terminal and in the report.
SIGN_NOTE = "Sign 1 means gained and lost together; -1 means that one family replaces the other."
#: A chunk has `CHUNK_SIZE` pairs, and one pass over the scores puts `_CHUNKS_PER_PASS` chunks in
#: order. Both trade memory for speed, and neither affects the result.
CHUNK_SIZE, _CHUNKS_PER_PASS = 1 << 20, 8


def row_starts(n_families: int) -> Ints:
    """Return the position in `Ranking.values` of each family's first pair with a later family."""
    return np.append(0, np.cumsum(np.arange(n_families - 1, 0, -1)))


@dataclass(frozen=True)
class Ranking:
    """The scores of pairs of families. Tied pairs are listed in the order of `values`.

    Attributes
    ----------
    values
        The upper triangle of the matrix of scores, row by row: family 0 against 1, 2, ..., then
        family 1 against 2, 3, ..., and so on. It ends after an early row if only the pairs of
        some families were scored.
    signed
        Whether the values are z-scores, which are ranked by their absolute value.
    descent, groups
        The model of descent that the method `tree` fitted, and the table of
        `coevolution.find_groups` if that was asked for. Both are None under any other method.
    n_unlisted
        The number of pairs that `of_sign` has set to zero. They rank last, and are never listed.
    """

    families: tuple[str, ...]
    values: Floats
    signed: bool
    descent: Descent | None = None
    groups: pd.DataFrame | None = None
    n_unlisted: int = 0

    def __len__(self) -> int:
        return len(self.values)

    @property
    def n_listed(self) -> int:
        """The number of pairs in the complete table."""
        return len(self) - self.n_unlisted

    def of_sign(self, sign: int) -> "Ranking":
        """Return a ranking that lists only pairs of one sign. q-values still allow for all."""
        values = np.where(self.values * sign > 0, self.values, 0)
        return replace(self, values=values, n_unlisted=len(values) - int(np.count_nonzero(values)))

    def restricted_to(self, keep: Bools) -> "Ranking":
        """Return the ranking of the pairs whose two families are both marked in `keep`.

        It has no `descent` or `groups`. Pairs that `of_sign` set to zero are listed again, last.
        """
        starts = row_starts(len(self.families))
        scored_rows = np.flatnonzero(keep & (starts < len(self)))
        rows = [self.values[starts[i] : starts[i + 1]][keep[i + 1 :]] for i in scored_rows]
        families = tuple(compress(self.families, keep))
        return Ranking(families, np.concatenate([self.values[:0], *rows]), self.signed)

    def top(self, count: int | None = None) -> pd.DataFrame:
        """Return the best `count` pairs, or all, in one table with the columns of `frames`."""
        return pd.concat(self.frames(count), ignore_index=True)

    def frames(self, count: int | None = None) -> Iterator[pd.DataFrame]:
        """Yield the best `count` pairs, or all, as one table for each chunk.

        The columns are `a`, `b`, `score` and `rank`. A signed ranking adds `sign`, the two-sided
        `p_value`, and the `q_value` over all scored pairs (Benjamini and Hochberg 1995).
        """
        ids = pd.array(self.families, "str")
        start = 0
        for a, b, values in self.chunks(count):
            score = np.abs(values) if self.signed else values
            frame = pd.DataFrame({"a": ids[a], "b": ids[b], "score": score.astype(float)})
            frame["rank"] = np.arange(start, start + len(values)) + 1
            if self.signed:
                # The z-scores are single precision, so further decimals would be noise.
                frame["score"] = frame["score"].round(5)
                frame["sign"] = np.where(values < 0, -1, 1)
                p_values, q_values = self._p_and_q_values(start)
                frame["p_value"], frame["q_value"] = p_values[: len(a)], q_values[: len(a)]
            yield frame
            start += len(values)

    def chunks(self, count: int | None = None) -> Iterator[tuple[Ints, Ints, Floats]]:
        """Yield the best `count` pairs, or all, in chunks. An empty ranking yields one empty chunk.

        A chunk is (a, b, values), where a and b index `families`, and a < b in each pair.
        """
        count = self.n_listed if count is None else min(count, self.n_listed)
        starts = row_starts(len(self.families))
        if not count:
            yield starts[:0], starts[:0], self.values[:0]
        pass_size = _CHUNKS_PER_PASS * CHUNK_SIZE
        for first_rank in range(0, count, pass_size):
            ranked = self._positions_of_ranks(first_rank, min(first_rank + pass_size, count))
            for first in range(0, len(ranked), CHUNK_SIZE):
                positions = ranked[first : first + CHUNK_SIZE]
                a = np.searchsorted(starts, positions, side="right") - 1
                yield a, positions - starts[a] + a + 1, self.values[positions]

    def count_significant(self, level: float = FDR_LEVEL) -> int:
        """Count the pairs of a signed ranking that have a q-value of at most `level`."""
        last_chunk = int(np.count_nonzero(self._first_q_values <= level)) - 1
        if last_chunk < 0:
            return 0
        _, q_values = self._p_and_q_values(last_chunk * CHUNK_SIZE)
        return last_chunk * CHUNK_SIZE + int(np.count_nonzero(q_values <= level))

    @cached_property
    def _ascending(self) -> Floats:
        """All scores, without their signs, in rising order."""
        scores = np.abs(self.values) if self.signed else self.values.copy()
        scores.sort()
        return scores

    def _positions_of_ranks(self, start: int, stop: int) -> Ints:
        """Return the positions in `values` of the ranks in `range(start, stop)`; 0 is the best."""
        high, low = self._ascending[len(self) - 1 - start], self._ascending[len(self) - stop]
        above_high, above_low = len(self) - np.searchsorted(self._ascending, (high, low), "right")
        # These are the arguments `n_skip`, `n_keep` and `size` of `_select_scores`.
        counts = start - above_high, stop - above_low, stop - start
        positions, scores = _select_scores(self.values, self.signed, low, high, *counts)
        return positions[np.argsort(-scores, kind="stable")]

    @cached_property
    def _first_q_values(self) -> Floats:
        """The q-value of the first pair of each chunk, followed by 1."""
        q_values = [1.0]
        for start in reversed(range(0, len(self), CHUNK_SIZE)):
            q_values.append(_q_value_at(self._ascending, start, start + CHUNK_SIZE, q_values[-1]))
        return np.array(q_values[::-1])

    def _p_and_q_values(self, start: int) -> tuple[Floats, Floats]:
        """Return the p-values and q-values of the chunk that begins at the rank `start`."""
        from scipy.special import ndtr

        p_values = 2 * ndtr(-self._ascending[::-1][start : start + CHUNK_SIZE].astype(float))
        adjusted = p_values * len(self) / np.arange(start + 1, start + len(p_values) + 1)
        next_q = self._first_q_values[min(start // CHUNK_SIZE + 1, len(self._first_q_values) - 1)]
        return p_values, np.minimum(np.minimum.accumulate(adjusted[::-1])[::-1], next_q)


@compiled
def _select_scores(
    values: Floats, signed: bool, low: float, high: float, n_skip: int, n_keep: int, size: int
) -> tuple[Ints, Floats]:
    """Return the positions and the scores of the `size` pairs that score from `low` to `high`.

    Ties can straddle either end. So the first `n_skip` pairs that score exactly `high` are left
    out, and only the first `n_keep` that score exactly `low` are taken.
    """
    positions, scores = np.empty(size, np.int64), np.empty(size, values.dtype)
    n_selected = 0
    for i in range(len(values)):
        score = abs(values[i]) if signed else values[i]
        if low <= score <= high:
            n_skip -= score == high
            n_keep -= score == low
            if (score < high or n_skip < 0) and (score > low or n_keep >= 0):
                positions[n_selected], scores[n_selected] = i, score
                n_selected += 1
    return positions, scores


@compiled
def _q_value_at(ascending: Floats, start: int, stop: int, q_at_stop: float) -> float:
    """Return the q-value of the pair that has `start` better ones.

    That is the least p × pairs / rank from this pair on. Only the pairs up to `stop` are read,
    because `q_at_stop` is the least value among all the rest.
    """
    n_pairs = len(ascending)
    q_value = q_at_stop
    for rank in range(start + 1, min(stop, n_pairs) + 1):
        q_value = min(q_value, erfc(ascending[n_pairs - rank] / sqrt(2)) * n_pairs / rank)
    return q_value
