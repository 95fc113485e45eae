"""The exhaustive search for triplets with a high ΔU, cut into blocks of work.

The paper's test uses it for all types, and the tree test for XOR and XNOR. Each block passes its
triplets through the quick screen of `screen.py`, and computes the exact ΔU of the few that remain.
How the work is cut into blocks never changes which triplets are found. `logic.py` defines ΔU and
cells, `hits.py` defines a hit, and `screen.py` defines tiles and spans.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from phylomotif.analysis.triplets import logic, screen
from phylomotif.analysis.triplets.hits import score_triplets
from phylomotif.compute.arrays import Array, Bits, Bools, Floats, Ints, pack
from phylomotif.compute.blocks import Block, Runner

#: A function that reduces one block's hits to the arrays that its caller needs.
Summarise = Callable[[Array], Block]

#: A block stops early once this many triplets have passed the screen, which bounds its memory.
#: `DeltaUSearch.max_block_hits` lowers the limit for large cohorts.
MAX_BLOCK_HITS = 1 << 18
#: A block is planned to take about this long, so that Ctrl-C and the progress bar respond quickly.
BLOCK_SECONDS = 0.25
#: The number of hits is estimated from this many random triplets, which take well under a second.
_SAMPLE_SIZE = 400_000


@dataclass(frozen=True)
class DeltaUSearch:
    """A search for all triplets that have a ΔU of at least `threshold`.

    Attributes
    ----------
    present
        A row for each profile, and a column for each genome. No row may be constant.
    is_requested
        Only triplets that include a row that is marked here are searched.
    min_cell
        Only triplets with at least this many genomes in each cell are scored.
    raw
        Whether ΔU is raw or balanced (see `logic.py`).
    xor_only
        Whether to seek only XOR and XNOR. Such a rule holds whichever of its three profiles is the
        output, so three profiles are then tried in one order only.
    """

    present: Bools
    is_requested: Bools
    min_cell: int
    threshold: float
    raw: bool = False
    xor_only: bool = False

    @cached_property
    def bits(self) -> Bits:
        """The rows of `present`, packed."""
        return pack(self.present)

    @cached_property
    def layout(self) -> screen.Layout:
        """The profiles, arranged for the screen."""
        layout = screen.lay_out(self.present, self.is_requested, self.threshold, self.raw)
        if self.xor_only:
            # No triplet can then pass as any other type of rule.
            layout.limits[screen.MIN_CORNER_STEP] = np.inf
        return layout

    @cached_property
    def _triplets_by_tile(self) -> dict[int, Ints]:
        """The number of triplets to score, by the first column of b's tile and the column of a."""
        n_rows, n_requested = len(self.present), self.layout.n_requested
        triplets = {}
        for tile in range(0, n_rows, screen.TILE):
            n_pairs = screen.count_input_pairs(self.layout, self.min_cell, tile)
            is_requested = np.arange(len(n_pairs)) < n_requested
            if self.xor_only:
                # c comes after b, which lies on average in the middle of its tile.
                triplets[tile] = n_pairs * is_requested * max(n_rows - tile - screen.TILE // 2, 1)
            else:
                triplets[tile] = n_pairs * np.where(is_requested, n_rows - 2, n_requested)
        return triplets

    @property
    def n_scored(self) -> int:
        """The number of triplets whose cells all reach `min_cell`. It is rough if `xor_only`."""
        return sum(int(triplets.sum()) for triplets in self._triplets_by_tile.values())

    @property
    def seconds_per_triplet(self) -> float:
        """The screen's rough time on one core, which serves to size blocks and to foresee time."""
        return (0.4 + self.layout.n_genomes / 2500) * 1e-9

    @cached_property
    def spans(self) -> list[tuple[int, int, int]]:
        """The (tile, start, stop) of each block, as `screen.screen_span` takes them."""
        return [
            (tile, start * screen.TILE, stop * screen.TILE)
            for tile, triplets in self._triplets_by_tile.items()
            for start, stop in pairwise(_block_edges(triplets * self.seconds_per_triplet))
        ]

    @property
    def max_block_hits(self) -> int:
        """The number of screened triplets at which a block stops.

        It falls as the genomes grow in number, since each triplet then takes longer to score.
        """
        return MAX_BLOCK_HITS // (1 + self.layout.n_genomes // 500)

    @cached_property
    def expected_hits(self) -> float:
        """An estimate of the number of hits, from a sample. It serves only to foresee the cost."""
        if not self.n_scored:
            return 0.0
        # The seed is fixed, so that the same search is always accepted or always refused.
        rng = np.random.default_rng(0)
        columns = rng.integers(len(self.present), size=(min(_SAMPLE_SIZE, self.n_scored), 3))
        # One member is made a requested profile, and the shuffle then gives it any of the roles.
        columns[:, 0] %= self.layout.n_requested
        triplets = self.layout.rows[rng.permuted(columns, axis=1)].astype(np.int32)
        counts = logic.count_states(self.bits, self.layout.n_genomes, triplets)
        counts = counts[logic.cell_sizes(counts).min(axis=1) >= self.min_cell]
        passes = logic.best_rules(counts, self.raw)[1][:, 0] >= self.threshold
        return float(self.n_scored * passes.sum() / max(len(passes), 1))

    def hits(self, runner: Runner, label: str = "Triplets") -> Iterator[Array]:
        """Yield every hit once, in unsorted batches.

        The input in the earlier row is a, except in the types 5 and 6, which order their inputs.
        """
        return (hits for (hits,) in self.summarise(_all_hits, runner, label))

    def summarise(self, summarise: Summarise, runner: Runner, label: str) -> Iterator[Block]:
        """Yield a summary of each batch of hits. Only the summaries are sent back and saved.

        A summary is the tuple of arrays that `summarise` returns, and `label` names the progress
        bar. If a block stops early, the rest of its span is cut into blocks for another pass.
        """
        spans, pass_number = self.spans, 1
        while spans:
            name = label if pass_number == 1 else f"{label}, pass {pass_number} over dense blocks"
            blocks = runner(name, _search_block, (self, np.array(spans), summarise), len(spans))
            unfinished = []
            for (reached, *summary), (tile, start, stop) in zip(blocks, spans, strict=True):
                yield tuple(summary)
                # A block that covers three quarters as much as this one did should not fill up.
                length = max(1, (reached.item() - start) * 3 // 4)
                edges = [*range(reached.item(), stop, length), stop]
                unfinished += [(tile, first, last) for first, last in pairwise(edges)]
            spans, pass_number = unfinished, pass_number + 1


def _all_hits(hits: Array) -> Block:
    return (hits,)


def _block_edges(seconds: Floats) -> list[int]:
    """Return the edges that cut items with these costs into blocks of about `BLOCK_SECONDS`."""
    with_work = np.flatnonzero(seconds)
    if not len(with_work):
        return []
    elapsed = np.cumsum(seconds[with_work])
    starts = np.linspace(0, elapsed[-1], int(elapsed[-1] / BLOCK_SECONDS) + 1, endpoint=False)
    first_items = np.unique(with_work[np.searchsorted(elapsed, starts)])
    return [*first_items.tolist(), int(with_work[-1]) + 1]


def _search_block(job: tuple[DeltaUSearch, Ints, Summarise], block: int) -> Block:
    """Search one span. Return the position that was reached, and then the summary of the hits."""
    search, spans, summarise = job
    layout, span, max_hits = search.layout, spans[block], search.max_block_hits
    columns, reached = screen.screen_span(layout, search.min_cell, search.xor_only, span, max_hits)
    a, b, c = layout.rows[columns].T
    triplets = np.column_stack([np.minimum(a, b), np.maximum(a, b), c]).astype(np.int32)
    hits = score_triplets(search.bits, layout.n_genomes, triplets, raw=search.raw)
    hits = hits[hits["delta_u"] >= search.threshold]
    if search.xor_only:
        hits = hits[hits["type"] >= logic.XOR]
    return np.array([reached]), *summarise(hits)
