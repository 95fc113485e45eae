"""The presence/absence matrix of gene families in organisms. One row is a family's *profile*."""

from collections.abc import Sequence
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from phylomotif.arguments import Names, as_names
from phylomotif.compute import arrays
from phylomotif.compute.arrays import Bits, Bools, Ints
from phylomotif.errors import PhylomotifError, quoted
from phylomotif.values import parse_number, parse_yes_no

#: The ids of families or of organisms, in order.
Ids = Sequence[str]


class Profiles:
    """A matrix that says which families occur in which organisms.

    It is stored in `bits`, which has a row of 64-bit words for each family and one bit for each
    organism (see `arrays.pack`).

    Parameters
    ----------
    families, organisms
        The ids of the rows and of the columns.
    present
        `present[i, j]` tells whether `families[i]` occurs in `organisms[j]`.
    """

    def __init__(self, families: Names, organisms: Names, present: Bools) -> None:
        self.families, self.organisms = as_names(families), as_names(organisms)
        if np.shape(present) != self.shape:
            expected = f"{len(self.families)} families and {len(self.organisms)} organisms"
            problem = f"The matrix has the shape {np.shape(present)}, and there are {expected}."
            raise PhylomotifError(f"{problem} Give one row for each family.")
        self.bits = arrays.pack(np.asarray(present, bool))

    @classmethod
    def from_bits(cls, families: tuple[str, ...], organisms: tuple[str, ...], bits: Bits) -> Self:
        """Build profiles from rows that are already packed, without checking or copying them."""
        profiles = cls.__new__(cls)
        profiles.families, profiles.organisms, profiles.bits = families, organisms, bits
        return profiles

    @classmethod
    def from_frame(cls, counts: pd.DataFrame) -> Self:
        """Build profiles from a frame of families by organisms. Yes or above zero means present."""
        families, organisms = as_names(counts.index), as_names(counts.columns)
        for ids in map(pd.Index, (families, organisms)):
            if ids.has_duplicates:
                repeated = quoted(ids[ids.duplicated()].tolist())
                raise PhylomotifError(f"The matrix repeats {repeated}. Give each id once.")
        if counts.isna().to_numpy().any():
            way_out = "Write 0 for absent, or drop the organism."
            raise PhylomotifError(f"The matrix has missing values. {way_out}")
        if not all(map(pd.api.types.is_numeric_dtype, counts.dtypes)):
            counts = counts.map(_parse_count)
        return cls(families, organisms, np.asarray(counts.to_numpy() > 0, bool))

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of families and of organisms."""
        return len(self.families), len(self.organisms)

    @property
    def present(self) -> Bools:
        """The matrix as a read-only boolean array. It is unpacked anew on every use."""
        present = arrays.unpack(self.bits, len(self.organisms))
        present.flags.writeable = False
        return present

    @property
    def carrier_counts(self) -> Ints:
        """The number of organisms that have each family."""
        return arrays.count_bits(self.bits)

    @cached_property
    def by_organism(self) -> Bits:
        """The transposed matrix, which has a packed row of families for each organism."""
        return arrays.transpose(self.bits, len(self.organisms))

    @property
    def family_counts(self) -> Ints:
        """The number of families that each organism has."""
        return arrays.count_bits(self.by_organism)

    def of_organisms(self, organisms: Ids) -> "Profiles":
        """Return the columns of these organisms, in the order given."""
        column_of = {organism: j for j, organism in enumerate(self.organisms)}
        bits = arrays.take_columns(self.bits, np.array([column_of[o] for o in organisms], int))
        return self.from_bits(self.families, tuple(organisms), bits)

    def of_reference(self, reference: str | None) -> "Profiles":
        """Return the rows of the families that the `reference` organism has, or all for None."""
        if reference is None:
            return self
        if reference not in self.organisms:
            way_out = f"Give the id of one of its organisms: {quoted(self.organisms)}."
            raise PhylomotifError(f"The reference {reference!r} is not in the cohort. {way_out}")
        return self.take_rows(self.of_organisms([reference]).carrier_counts > 0)

    def take_rows(self, rows: Bools | Ints) -> "Profiles":
        """Return the rows that a boolean mask or an array of positions selects."""
        positions = np.arange(len(self.families))[rows]
        families = tuple(self.families[i] for i in positions)
        return self.from_bits(families, self.organisms, self.bits[positions])


def _parse_count(cell: object) -> float:
    """Return the number in a cell, with 1 for yes and 0 for no."""
    text = str(cell).strip()
    value = parse_number(text) if parse_yes_no(text) is None else parse_yes_no(text)
    if value is None:
        problem = f"The matrix holds {cell!r}, which is neither a count nor yes or no."
        raise PhylomotifError(f"{problem} Mend it, or drop a column of metadata.")
    return float(value)
