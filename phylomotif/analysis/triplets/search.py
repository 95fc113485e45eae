"""The exhaustive search, cut into blocks of equal cost and bounded size."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count, pairwise
from typing import Self

import numpy as np

from phylomotif.analysis.arrays import Array, Bits, Bools, Floats, Ints, pack
from phylomotif.analysis.blocks import Block, Runner
from phylomotif.analysis.triplets import logic, screen
from phylomotif.analysis.triplets.screen import TILE

#: A triplet that passed: rows of the profiles, its type, its ΔU and the score it is ranked by.
HIT = np.dtype([("members", np.int32, 3), ("type", np.int8), ("delta_u", float), ("score", float)])

#: A block stops when this many triplets have passed the screen, and leaves the rest for later.
ROOM = 1 << 19
BLOCK_SECONDS = 0.25


@dataclass(frozen=True)
class Search:
    """All triplets of some profiles that have a ΔU of at least `threshold`.

    The scan sees profile `order[i]` as column i of `words`. `spans` are its blocks, and `scored`
    counts the triplets in them whose four cells all reach `min_cell`.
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

    @classmethod
    def plan(
        cls,
        present: Bools,
        *,
        min_cell: int,
        threshold: float,
        raw: bool = False,
        chosen: Bools | None = None,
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
        first = int(chosen.sum())
        spans, scored = [], 0
        for tile in range(0, rows, TILE):
            pairs = screen.partners(words, limits, genomes, min_cell, tile)
            triplets = pairs * np.where(np.arange(len(pairs)) < first, rows - 2, first)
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
        )

    @property
    def seconds(self) -> float:
        """A rough estimate for one core, if few triplets pass."""
        return self.scored * _seconds_each(self.genomes)

    def hits(self, runner: Runner, label: str = "Triplets") -> Iterator[Array]:
        """Every triplet that passes, once, in arrays of `HIT` that are scored by ΔU.

        The input in the earlier row is a, except that types 5 and 6 order their inputs.
        """
        search = self
        for turn in count(1):
            name = label if turn == 1 else f"{label}, dense blocks, pass {turn}"
            left: list[tuple[int, int, int]] = []
            blocks = runner(name, _search_block, search, len(search.spans))
            for block, (hits, reached) in enumerate(blocks):
                yield hits
                tile, start, stop = search.spans[block].tolist()
                stride = max(1, (int(reached[0]) - start) * 3 // 4)
                edges = [*range(reached[0], stop, stride), stop]
                left += [(tile, *ends) for ends in pairwise(edges)]
            if not left:
                return
            search = replace(search, spans=np.array(left, np.int64))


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


def _search_block(search: Search, block: int) -> Block:
    columns, reached = screen.scan(
        search.words,
        search.limits,
        search.genomes,
        search.min_cell,
        search.threshold,
        search.raw,
        search.chosen,
        search.spans[block],
        ROOM,
    )
    members = search.order[columns].astype(np.int32)
    members[:, :2] = np.sort(members[:, :2], axis=1)
    types, values = logic.score(logic.tabulate(search.bits, search.genomes, members), search.raw)
    members[types < 0, :2] = members[types < 0, 1::-1]
    passed = values[:, 0] >= search.threshold
    hits = np.empty(int(passed.sum()), HIT)
    hits["members"], hits["type"] = members[passed], np.abs(types[passed])
    hits["delta_u"] = hits["score"] = values[passed, 0]
    return hits, np.array([reached])
