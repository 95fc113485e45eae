"""All variants of one set as a packed matrix, from which each cohort takes its rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import cast

import numpy as np
import pandas as pd

from phylomotif.compute.arrays import Bits, Bools, Ints, count_bits, take_columns, unpack
from phylomotif.data.names import Term
from phylomotif.data.profiles import Profiles

#: A variant is a row of a cohort's matrix only if this many of its organisms carry it. A rarer one
#: can say nothing by itself, and counts in its gene's pools.
MIN_CARRIERS = 2


@dataclass(frozen=True, eq=False)
class VariantCalls:
    """The variants of one set, in all organisms that it was called in.

    Attributes
    ----------
    features
        A table like `Dataset.features`, sorted by id, with `consequence`, and a pool's `members`.
    carriers
        A packed row for each variant, in which the missing calls have been filled in.
    missing
        The calls that were filled in.
    is_tested
        Whether each variant was called in enough organisms to be tested.
    """

    name: str
    organisms: tuple[str, ...]
    features: pd.DataFrame
    carriers: Bits
    missing: Bits
    is_tested: Bools

    def of_cohort(self, cohort: Sequence[str]) -> tuple[Profiles, pd.DataFrame]:
        """Return the matrix and the table of the variants that can be tested in these organisms."""
        rows = self._shared_rows
        bits = self.carriers[rows]
        if tuple(cohort) != self.organisms:
            bits = take_columns(bits, self._columns(cohort))
        counts = count_bits(bits)
        varies = (counts >= MIN_CARRIERS) & (counts < len(cohort))
        features = self.features.iloc[rows[varies]].drop(columns="members")
        return Profiles.from_bits(
            tuple(features.index.tolist()), tuple(cohort), bits[varies]
        ), features

    def members_of(self, variant: str) -> list[Term]:
        """Return the members of a pool that the set still has. Any other variant has none."""
        ids, members = (
            self.features.index,
            cast(list[str] | None, self.features.at[variant, "members"]),
        )
        terms = (Term.from_signed_id(member, ids) for member in members or ())
        return [term for term in terms if term.family in ids]

    def calls_of(self, variant: str, cohort: Sequence[str]) -> tuple[Bools, Bools]:
        """Mark the organisms that carry a variant, and those whose call was filled in.

        An organism that is not in this set is neither.
        """
        row, columns = self.features.index.get_loc(variant), self._columns(cohort)
        carriers, missing = (
            unpack(bits[row], len(self.organisms)) for bits in (self.carriers, self.missing)
        )
        return carriers[columns] & (columns >= 0), missing[columns] & (columns >= 0)

    @cached_property
    def _shared_rows(self) -> Ints:
        return np.flatnonzero(self.is_tested & (count_bits(self.carriers) >= MIN_CARRIERS))

    def _columns(self, cohort: Sequence[str]) -> Ints:
        return np.fromiter((self._column_of.get(name, -1) for name in cohort), int, len(cohort))

    @cached_property
    def _column_of(self) -> dict[str, int]:
        return {organism: j for j, organism in enumerate(self.organisms)}
