"""The result of the tree test, and the tables that are made from it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations
from math import sqrt

import numpy as np
import pandas as pd

from phylomotif.analysis.triplets.selection import SearchProfiles
from phylomotif.analysis.triplets.table import ROWS_PER_CHUNK, hit_table, kinds_of_rules
from phylomotif.analysis.triplets.triangles import TriangleSearch
from phylomotif.compute.arrays import Array, Floats, Ints, row_batches

#: Two inputs avoid each other if their contrasts correlate negatively by this conventional number
#: of standard errors. That only decides how an OR rule is described in the column `kind`.
MIN_AVOIDANCE_Z = 3


@dataclass(frozen=True)
class Findings:
    """The triplets that the tree test found, gathered into findings (see `variants.py`).

    Attributes
    ----------
    profiles, search
        The profiles that the hits refer to, and the search that holds their correlations.
    hits
        Every triplet whose support reached `floor`, best first. Variants are included.
    finding_of, q_values
        For each hit, the index in `hits` of its finding, and the q-value at its own support.
    """

    profiles: SearchProfiles
    search: TriangleSearch
    hits: Array
    finding_of: Ints
    q_values: Floats
    floor: float

    @cached_property
    def rows(self) -> Ints:
        """The indices in `hits` of the findings."""
        return np.flatnonzero(self.finding_of == np.arange(len(self.hits)))

    def table(self, labels: Mapping[str, str], count: int) -> pd.DataFrame:
        """Return the best `count` findings, each with the families of its variants by role."""
        rows = self.rows[:count]
        # These are the listed findings and all their variants.
        gathered = np.flatnonzero(self.finding_of <= rows.max(initial=-1))
        table_rows = np.searchsorted(rows, self.finding_of[gathered])
        members = self.hits["members"][gathered]
        finding_members = self.hits["members"][self.finding_of[gathered]]
        # Put each variant's profiles in the order that best matches its finding's a, b and c.
        orders = np.array(list(permutations(range(3))))
        match = self.search.correlation[members[:, orders], finding_members[:, None]].min(axis=2)
        members = np.take_along_axis(members, orders[match.argmax(axis=1)], axis=1)

        table = self._table_of(rows, labels)
        table["variants"] = np.bincount(table_rows, minlength=len(rows)) - 1
        for i, role in enumerate("abc"):
            differs = members[:, i] != finding_members[:, i]
            stand_ins = zip(table_rows[differs].tolist(), members[differs, i].tolist(), strict=True)
            families = defaultdict[int, list[str]](list)
            for row, profile in dict.fromkeys(stand_ins):
                families[row] += self.profiles.families[profile]
            joined = [",".join(families[row]) for row in range(len(rows))]
            table[f"{role}_variants"] = pd.array(joined, "str")
        return table

    def tables_with_variants(self, labels: Mapping[str, str]) -> Iterator[pd.DataFrame]:
        """Yield every hit in chunks, with the rank of its finding in the column `finding`."""
        for i, rows in enumerate(row_batches(np.arange(len(self.hits)), ROWS_PER_CHUNK)):
            finding_ranks = np.searchsorted(self.rows, self.finding_of[rows]) + 1
            yield self._table_of(rows, labels, i * ROWS_PER_CHUNK + 1).assign(finding=finding_ranks)

    def _table_of(self, rows: Ints, labels: Mapping[str, str], first_rank: int = 1) -> pd.DataFrame:
        """Return the table of these hits, with the tree test's columns on either side of ΔU."""
        hits, search = self.hits[rows], self.search
        table = hit_table(
            hits,
            self.profiles,
            labels,
            raw=search.settings.raw,
            first_rank=first_rank,
            min_cell=search.min_cell,
            qualified=True,
        )
        a, b, _ = hits["members"].T
        inputs_avoid = search.correlation[a, b] * sqrt(search.n_genomes) <= -MIN_AVOIDANCE_Z
        position = list(table.columns).index("delta_u")
        table.insert(position + 1, "support", hits["score"])
        table.insert(position + 2, "q_value", self.q_values[rows])
        table.insert(position, "kind", kinds_of_rules(hits["type"], inputs_avoid))
        return table
