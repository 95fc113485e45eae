"""The search of Cui et al. (2011): every triplet with enough ΔU, by falling ΔU."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np
import pandas as pd

from phylomotif.analysis.triplets import ranking, table
from phylomotif.analysis.triplets.prepare import Usable, usable
from phylomotif.analysis.triplets.search import Search, hits, summaries
from phylomotif.analysis.triplets.settings import Settings
from phylomotif.compute.arrays import Array, Ints
from phylomotif.compute.blocks import Block, Runner
from phylomotif.data.profiles import Profiles

DELTA_U = 0.3


@dataclass(frozen=True)
class PaperSearch:
    """A search that is checked, counted and ready."""

    usable: Usable
    search: Search
    expected_hits: float

    @classmethod
    def of(cls, profiles: Profiles, settings: Settings) -> Self:
        min_cell = settings.min_cell or max(1, len(profiles.organisms) // 10)
        rows = usable(profiles, settings, min_cell)
        threshold = DELTA_U if settings.min_delta_u is None else settings.min_delta_u
        search = Search.plan(
            rows.present,
            min_cell=min_cell,
            threshold=threshold,
            raw=settings.raw,
            chosen=rows.chosen,
        )
        return cls(rows, search, search.expected_hits())

    @property
    def seconds(self) -> float:
        """A rough estimate of the work for one core."""
        return self.search.seconds + 2e-6 * self.expected_hits

    def hits(self, runner: Runner, total: Ints) -> Iterator[Array]:
        """Every triplet that passes, in no order. They are counted into `total`."""
        for found in hits([self.search], runner):
            total += len(found)
            yield found

    def best(self, most: int, runner: Runner, total: Ints) -> Array:
        """The first `most` triplets of the ranking. All are counted into `total`."""
        leaders = ranking.Leaders(most)
        for found, counted in summaries([self.search], partial(_best_and_count, most), runner):
            leaders.add(found)
            total += counted
        return leaders.ranked()

    def frame(self, found: Array, names: Mapping[str, str], first_rank: int = 1) -> pd.DataFrame:
        """The table of consecutive hits of the ranking."""
        return table.frame(found, self.usable, names, raw=self.search.raw, first_rank=first_rank)


def _best_and_count(most: int, found: Array) -> Block:
    return ranking.first(found, most) if len(found) > most else found, np.array(len(found))
