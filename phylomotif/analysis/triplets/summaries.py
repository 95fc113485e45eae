"""What Cui et al. (2011) count over all triplets: types, genes, terms, and the chance of a ΔU."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from phylomotif.analysis.triplets import logic
from phylomotif.analysis.triplets.paper import PaperSearch
from phylomotif.analysis.triplets.search import Search, summaries
from phylomotif.compute.arrays import Array, Ints
from phylomotif.compute.blocks import Block, Runner

#: ΔU is binned in twentieths from -1 to 1.
PER_UNIT = 20
BINS = 2 * PER_UNIT + 1


def bins(found: Array) -> Ints:
    return np.asarray(np.floor(found["delta_u"] * PER_UNIT + 1e-9) + PER_UNIT, np.int64)


def _by_bin(found: Array) -> Block:
    return (np.bincount(bins(found), minlength=BINS),)


@dataclass(frozen=True)
class Census:
    """The triplets that pass: `types[bin, type]`, and `roles[profile]` as input and output."""

    plan: PaperSearch
    types: Ints
    roles: Ints

    @classmethod
    def empty(cls, plan: PaperSearch) -> "Census":
        return cls(plan, np.zeros((BINS, 9), int), np.zeros((len(plan.usable.members), 2), int))

    def add(self, found: Array) -> None:
        np.add.at(self.types, (bins(found), found["type"]), 1)
        np.add.at(self.roles, (found["members"], np.array([0, 0, 1])), 1)

    def by_type(self) -> pd.DataFrame:
        """A row for each bin of ΔU, and a column for each type."""
        used = np.flatnonzero(self.types.any(axis=1))
        table = pd.DataFrame(self.types[used, 1:], columns=[f"type_{t}" for t in logic.CONDITIONS])
        table.insert(0, "from_delta_u", (used - PER_UNIT) / PER_UNIT)
        return table

    def by_family(self, names: Mapping[str, str]) -> pd.DataFrame:
        """The families in the most triplets."""
        rows = [
            (family, names.get(family, family), *counts, sum(counts))
            for members, counts in zip(self.plan.usable.members, self.roles.tolist(), strict=True)
            for family in members
        ]
        return _most(
            pd.DataFrame(rows, columns=["family", "gene", "as_input", "as_output", "triplets"])
        )

    def by_term(self, truths: Mapping[str, Mapping[str, Collection[str]]]) -> pd.DataFrame:
        """The terms whose profiles are most often in a triplet, and how many profiles each has."""
        profiles, triplets = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
        for members, times in zip(
            self.plan.usable.members, self.roles.sum(axis=1).tolist(), strict=True
        ):
            own = sorted(
                {
                    (truth, t)
                    for truth, terms in truths.items()
                    for f in members
                    for t in terms.get(f, ())
                }
            )
            profiles.update(own)
            triplets.update(dict.fromkeys(own, times))
        rows = [(*key, profiles[key], triplets[key]) for key in profiles]
        return _most(pd.DataFrame(rows, columns=["truth", "term", "profiles", "triplets"]))

    def p_values(self, seed: int, runner: Runner) -> pd.DataFrame:
        """For each ΔU, the share of triplets that reach it once each profile is shuffled.

        That keeps each family's carriers and destroys descent too, as the paper's test does.
        """
        search, usable = self.plan.search, self.plan.usable
        shuffled = Search.plan(
            np.random.default_rng(seed).permuted(usable.present, axis=1),
            min_cell=search.min_cell,
            threshold=search.threshold,
            raw=search.raw,
            chosen=usable.chosen,
        )
        counted = (own for (own,) in summaries([shuffled], _by_bin, runner, "Shuffled triplets"))
        real, chance = (
            np.cumsum(n[::-1])[::-1]
            for n in (self.types.sum(axis=1), sum(counted, np.zeros(BINS, int)))
        )
        used = np.flatnonzero(self.types.any(axis=1))
        return pd.DataFrame(
            {
                "from_delta_u": np.maximum((used - PER_UNIT) / PER_UNIT, search.threshold),
                "triplets": real[used],
                "shuffled": chance[used],
                "p_value": (chance[used] + 1) / (shuffled.scored + 1),
            }
        )


def _most(table: pd.DataFrame) -> pd.DataFrame:
    table = table[table["triplets"] > 0].sort_values("triplets", ascending=False, kind="stable")
    return table.reset_index(drop=True)
