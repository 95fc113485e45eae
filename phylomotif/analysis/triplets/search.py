"""The exhaustive search, cut into blocks of equal cost and bounded size."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np

from phylomotif.analysis.triplets import logic, screen
from phylomotif.analysis.triplets.screen import TILE
from phylomotif.analysis.triplets.support import support
from phylomotif.compute.arrays import Array, Bits, Bools, Floats, Ints, pack
from phylomotif.compute.blocks import Block, Runner
from phylomotif.descent.contrasts import Contrasts

#: A triplet that passed: rows of the profiles, its type, its ΔU and the score it is ranked by.
HIT = np.dtype([("members", np.int32, 3), ("type", np.int8), ("delta_u", float), ("score", float)])

Summarise = Callable[[Array], Block]

#: A block stops when at most this many triplets have passed the screen, and leaves the rest.
ROOM = 1 << 18
BLOCK_SECONDS = 0.25
_SAMPLE = 400_000


@dataclass(frozen=True)
class Search:
    """All triplets of some profiles that have a ΔU of at least `threshold`.

    The scan sees profile `order[i]` as column i of `words`. `spans` are its blocks, and `scored`
    counts the triplets in them whose four cells all reach `min_cell`. A triplet's score is its
    ΔU. With `contrasts`, only types 7 and 8 are sought, and the score is their support. Those hold
    whichever profile is c, so each three are tried in one order.
    """

    bits: Bits
    genomes: int
    min_cell: int
    threshold: float
    raw: bool
    chosen: int
    order: Ints
    words: Array
    limits: Floats
    spans: Ints
    scored: int
    contrasts: Contrasts | None

    @classmethod
    def plan(
        cls,
        present: Bools,
        *,
        min_cell: int,
        threshold: float,
        raw: bool = False,
        chosen: Bools | None = None,
        contrasts: Contrasts | None = None,
    ) -> Self:
        """Count the triplets and cut them into blocks; with `chosen`, those with such a row.

        Every row must have both states.
        """
        rows, genomes = present.shape
        chosen = np.ones(rows, np.bool_) if chosen is None else chosen
        rarer = present ^ (2 * present.sum(axis=1) > genomes)[:, None]
        ones = rarer.sum(axis=1)
        order = np.lexsort((ones, ~chosen))
        words = np.zeros(((genomes + 31) // 32, screen.padded(rows)), np.uint32)
        words[:, :rows] = pack(rarer[order]).view(np.uint32).T[: len(words)]
        limits = screen.limits(ones[order], genomes, threshold=threshold, raw=raw)
        if contrasts:
            limits[screen.CORNER] = np.inf
        first = int(chosen.sum())
        spans, scored = [], 0
        for tile in range(0, rows, TILE):
            pairs = screen.partners(words, limits, genomes, min_cell, tile)
            triplets = pairs * np.where(np.arange(len(pairs)) < first, rows - 2, first)
            if contrasts:
                triplets = pairs * (np.arange(len(pairs)) < first) * max(rows - tile - TILE // 2, 1)
            scored += int(triplets.sum())
            edges = _equal_parts(triplets * _seconds_each(genomes))
            spans += [(tile, start * TILE, stop * TILE) for start, stop in pairwise(edges)]
        return cls(
            pack(present),
            genomes,
            min_cell,
            threshold,
            raw,
            first,
            order,
            words,
            limits,
            np.array(spans, np.int64).reshape(-1, 3),
            scored,
            contrasts,
        )

    @property
    def room(self) -> int:
        """The most triplets that one block passes. Each costs more with more genomes."""
        return ROOM // (1 + self.genomes // 500)

    @property
    def seconds(self) -> float:
        """A rough estimate of the scan for one core, if few triplets pass."""
        return self.scored * _seconds_each(self.genomes)

    def expected_hits(self) -> float:
        """About how many triplets will pass, from a sample. It serves only to foresee the cost."""
        if not self.scored:
            return 0.0
        rng = np.random.default_rng(0)
        columns = rng.integers(len(self.order), size=(min(_SAMPLE, self.scored), 3))
        columns[:, 0] %= self.chosen
        triplets = self.order[rng.permuted(columns, axis=1)].astype(np.int32)
        counts = logic.tabulate(self.bits, self.genomes, triplets)
        filled = (counts[:, ::2] + counts[:, 1::2]).min(axis=1) >= self.min_cell
        passed = logic.score(counts[filled], self.raw)[1][:, 0] >= self.threshold
        return float(self.scored * passed.sum() / max(len(passed), 1))


def hits(searches: Sequence[Search], runner: Runner, label: str = "Triplets") -> Iterator[Array]:
    """Every triplet that passes in each search, once, in arrays of `HIT`.

    The input in the earlier row is a, except that types 5 and 6 order their inputs.
    """
    return (found for (found,) in summaries(searches, _whole, runner, label))


def _whole(found: Array) -> Block:
    return (found,)


def summaries(
    searches: Sequence[Search], summarise: Summarise, runner: Runner, label: str = "Triplets"
) -> Iterator[Block]:
    """A summary of each array of `hits`, made in its block so that no more is sent or saved.

    What a full block leaves is cut into smaller blocks for a further pass.
    """
    spans = [(i, *span) for i, search in enumerate(searches) for span in search.spans.tolist()]
    passes = 0
    while spans:
        passes += 1
        name = label if passes == 1 else f"{label}, pass {passes} over dense blocks"
        left: list[tuple[int, ...]] = []
        shared = tuple(searches), np.array(spans), summarise
        blocks = runner(name, _search_block, shared, len(spans))
        for (reached, *summary), (i, tile, start, stop) in zip(blocks, spans, strict=True):
            yield tuple(summary)
            stride = max(1, (reached.item() - start) * 3 // 4)
            edges = [*range(reached.item(), stop, stride), stop]
            left += [(i, tile, *ends) for ends in pairwise(edges)]
        spans = left


def _seconds_each(genomes: int) -> float:
    return (0.4 + genomes / 2500) * 1e-9


def _equal_parts(seconds: Floats) -> list[int]:
    """Edges that cut the items with a cost into parts of about `BLOCK_SECONDS`."""
    busy = np.flatnonzero(seconds)
    if not len(busy):
        return []
    spent = np.cumsum(seconds[busy])
    marks = np.linspace(0, spent[-1], int(spent[-1] / BLOCK_SECONDS) + 1, endpoint=False)
    return [*np.unique(busy[np.searchsorted(spent, marks)]).tolist(), int(busy[-1]) + 1]


def scored_hits(bits: Bits, genomes: int, triplets: Ints, *, raw: bool, min_cell: int = 0) -> Array:
    """These rows (a, b, c) as `HIT`, with their best type and ΔU as their score."""
    counts = logic.tabulate(bits, genomes, triplets)
    types, values = logic.score(logic.filled(counts, min_cell) if min_cell else counts, raw)
    found = np.empty(len(triplets), HIT)
    found["members"] = np.where(types[:, None] < 0, triplets[:, [1, 0, 2]], triplets)
    found["type"] = np.abs(types)
    found["delta_u"] = found["score"] = values[:, 0]
    return found


def _search_block(shared: tuple[tuple[Search, ...], Ints, Summarise], block: int) -> Block:
    searches, spans, summarise = shared
    search = searches[spans[block, 0]]
    columns, reached = screen.scan(
        search.words,
        search.limits,
        search.genomes,
        search.min_cell,
        search.threshold,
        search.raw,
        search.contrasts is not None,
        search.chosen,
        spans[block, 1:],
        search.room,
    )
    a, b, c = search.order[columns].T
    triplets = np.column_stack([np.minimum(a, b), np.maximum(a, b), c]).astype(np.int32)
    found = scored_hits(search.bits, search.genomes, triplets, raw=search.raw)
    found = found[found["delta_u"] >= search.threshold]
    if search.contrasts:
        found = found[found["type"] >= 7]
        found["score"] = support(search.contrasts, search.bits, found)
    return np.array([reached]), *summarise(found)
