"""The record of a scored triplet, the order of such records, and keeping the best of very many."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from phylomotif.analysis.triplets import logic
from phylomotif.compute.arrays import Array, Bits, Ints
from phylomotif.compute.sorting import sort_in_memory

#: A *hit* is a scored triplet. `members` holds the rows of the profiles a, b and c, and `type` is
#: the logic type from 1 to 8. Hits are ranked by `score`, which is the support under the tree test
#: and ΔU under the paper's.
HIT = np.dtype([("members", np.int32, 3), ("type", np.int8), ("delta_u", float), ("score", float)])


def score_triplets(
    bits: Bits, n_genomes: int, triplets: Ints, *, raw: bool, min_cell: int = 0
) -> Array:
    """Return a hit for each row (a, b, c) of `triplets`, with its best type, scored by ΔU.

    `triplets` indexes the packed profiles `bits`. a and b change places if the best rule is "b and
    not a" or its negation. A cell "both" or "neither" with fewer than `min_cell` genomes is filled
    in by `logic.fill_small_cells`.
    """
    counts = logic.count_states(bits, n_genomes, triplets)
    if min_cell:
        counts = logic.fill_small_cells(counts, min_cell)
    types, coefficients = logic.best_rules(counts, raw)
    hits = np.empty(len(triplets), HIT)
    # A negative type asks for the swap, and the first coefficient is ΔU.
    hits["members"] = np.where(types[:, None] < 0, triplets[:, [1, 0, 2]], triplets)
    hits["type"] = np.abs(types)
    hits["delta_u"] = hits["score"] = coefficients[:, 0]
    return hits


def sort_key(hits: Array) -> tuple[Array, ...]:
    """Return the keys that sort hits by falling score, falling ΔU, and the rows of c, a and b."""
    a, b, c = hits["members"].T
    return -hits["score"], -hits["delta_u"], c, a, b


def best_first(batches: Sequence[Array]) -> Array:
    """Join arrays of hits, and sort them by `sort_key`."""
    return sort_in_memory([np.empty(0, HIT), *batches], sort_key)


def top_hits(hits: Array, count: int) -> Array:
    """Return the best `count` hits in order, without sorting the rest."""
    if 0 < count < len(hits):
        hits = hits[hits["score"] >= np.partition(hits["score"], -count)[-count]]
    return best_first([hits])[:count]


class BestHits:
    """Keeps the best `count` of the hits that arrive in batches. `n_added` counts all of them."""

    def __init__(self, count: int) -> None:
        self.n_added = self._n_stored = 0
        self._count = count
        self._batches: list[Array] = []
        self._min_score = -np.inf

    def add(self, hits: Array) -> None:
        """Take one batch. Once over twice `count` hits are stored, the worse ones are dropped."""
        self.n_added += len(hits)
        self._batches.append(hits[hits["score"] >= self._min_score])
        self._n_stored += len(self._batches[-1])
        if self._n_stored > 2 * self._count:
            self._batches, self._n_stored = [self.ranked()], self._count
            self._min_score = self._batches[0]["score"].min(initial=np.inf)

    def add_and_yield(self, batches: Iterable[Array]) -> Iterator[Array]:
        """Add each batch, and pass it on whole."""
        for hits in batches:
            self.add(hits)
            yield hits

    def ranked(self) -> Array:
        """Return the best hits so far, in order."""
        return top_hits(np.concatenate([np.empty(0, HIT), *self._batches]), self._count)
