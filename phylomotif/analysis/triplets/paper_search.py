"""The test `paper` (Cui et al. 2011): every triplet with enough ΔU, ranked by ΔU."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np
import pandas as pd

from phylomotif.analysis.triplets.delta_u_search import DeltaUSearch
from phylomotif.analysis.triplets.hits import BestHits, top_hits
from phylomotif.analysis.triplets.selection import SearchProfiles, select_profiles
from phylomotif.analysis.triplets.settings import Settings
from phylomotif.analysis.triplets.table import hit_table
from phylomotif.compute.arrays import Array
from phylomotif.compute.blocks import Block, Runner
from phylomotif.data.profiles import Profiles

#: The default threshold of ΔU is that of Cui et al. (2011).
DEFAULT_MIN_DELTA_U = 0.3


@dataclass(frozen=True)
class PaperSearch:
    """A search that is ready to run: the profiles, and the `scan` of all their triplets."""

    profiles: SearchProfiles
    scan: DeltaUSearch

    @classmethod
    def prepare(cls, all_profiles: Profiles, settings: Settings) -> Self:
        """Fill in the default settings, and select the profiles to search."""
        # Cui et al. asked for 18 of their 182 genomes in each cell, which is a tenth.
        min_cell = settings.min_cell or max(1, len(all_profiles.organisms) // 10)
        threshold = DEFAULT_MIN_DELTA_U if settings.min_delta_u is None else settings.min_delta_u
        kept = select_profiles(all_profiles, settings, min_cell)
        scan = DeltaUSearch(kept.present, kept.is_requested, min_cell, threshold, settings.raw)
        return cls(kept, scan)

    def best_hits(self, count: int, runner: Runner) -> tuple[Array, int]:
        """Run the search. Return its best `count` hits in order, and the number of all hits."""
        best, n_found = BestHits(count), 0
        summaries = self.scan.summarise(partial(_best_and_count, count), runner, "Triplets")
        for hits, n_hits in summaries:
            best.add(hits)
            n_found += int(n_hits)
        return best.ranked(), n_found

    def table(self, hits: Array, labels: Mapping[str, str]) -> pd.DataFrame:
        """Return the table of these hits, with their ranks counted from 1."""
        return hit_table(hits, self.profiles, labels, raw=self.scan.raw)


def _best_and_count(count: int, hits: Array) -> Block:
    """Reduce one block's hits to the best `count` of them, and the number of all."""
    return top_hits(hits, count) if len(hits) > count else hits, np.array(len(hits))
