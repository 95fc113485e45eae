"""The matrix of which family is present in which organism."""

from collections.abc import Sequence
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from phylomotif.arguments import Names, texts
from phylomotif.compute.arrays import (
    Bits,
    Bools,
    Ints,
    count,
    pack,
    take_columns,
    transpose,
    unpack,
)
from phylomotif.errors import PhylomotifError, some
from phylomotif.values import flag, number


class Profiles:
    """Which families occur in which organisms, held as one bit for each.

    Parameters
    ----------
    families, organisms
        The ids of the rows and of the columns.
    present
        `present[i, j]` tells whether `families[i]` occurs in `organisms[j]`.
    """

    def __init__(self, families: Names, organisms: Names, present: Bools) -> None:
        self.families, self.organisms = texts(families), texts(organisms)
        if np.shape(present) != self.shape:
            raise PhylomotifError(
                f"The matrix has the shape {np.shape(present)}, and there are {self.shape[0]} "
                f"families and {self.shape[1]} organisms. Give one row for each family."
            )
        self.bits = pack(np.asarray(present, bool))

    @classmethod
    def from_bits(cls, families: tuple[str, ...], organisms: tuple[str, ...], bits: Bits) -> Self:
        """Take rows that are packed already."""
        profiles = cls.__new__(cls)
        profiles.families, profiles.organisms, profiles.bits = families, organisms, bits
        return profiles

    @classmethod
    def from_frame(cls, counts: pd.DataFrame) -> Self:
        """Take a frame of families by organisms, in which yes or above zero means present."""
        families, organisms = texts(counts.index), texts(counts.columns)
        for labels in map(pd.Index, (families, organisms)):
            if labels.has_duplicates:
                repeated = some(labels[labels.duplicated()].tolist())
                raise PhylomotifError(f"The matrix repeats {repeated}. Give each id once.")
        if counts.isna().to_numpy().any():
            raise PhylomotifError(
                "The matrix has missing values. Write 0 for absent, or drop the organism."
            )
        if not all(map(pd.api.types.is_numeric_dtype, counts.dtypes)):
            counts = counts.map(_copies)
        return cls(families, organisms, np.asarray(counts.to_numpy() > 0, bool))

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of families and of organisms."""
        return len(self.families), len(self.organisms)

    @property
    def present(self) -> Bools:
        """A read-only copy of the matrix, with a byte for each cell."""
        present = unpack(self.bits, len(self.organisms))
        present.flags.writeable = False
        return present

    @property
    def carriers(self) -> Ints:
        """How many organisms have each family."""
        return count(self.bits)

    @cached_property
    def content(self) -> Bits:
        """A packed row of families for each organism."""
        return transpose(self.bits, len(self.organisms))

    @property
    def sizes(self) -> Ints:
        """How many families each organism has."""
        return count(self.content)

    def of_organisms(self, organisms: Sequence[str]) -> "Profiles":
        """The columns of these organisms, in the order given."""
        column = {organism: j for j, organism in enumerate(self.organisms)}
        chosen = np.array([column[organism] for organism in organisms], int)
        return self.from_bits(self.families, tuple(organisms), take_columns(self.bits, chosen))

    def of_reference(self, reference: str | None) -> "Profiles":
        """The families of one organism, or all."""
        if reference is None:
            return self
        if reference not in self.organisms:
            raise PhylomotifError(
                f"The reference {reference!r} is not in the cohort. "
                f"Give the id of one of its organisms: {some(self.organisms)}."
            )
        return self.where(self.of_organisms([reference]).carriers > 0)

    def where(self, keep: Bools | Ints) -> "Profiles":
        """The rows of the families that `keep` marks or lists."""
        rows = np.arange(len(self.families))[keep]
        return self.from_bits(
            tuple(self.families[i] for i in rows), self.organisms, self.bits[rows]
        )


def _copies(cell: object) -> float:
    text = str(cell).strip()
    if (value := number(text) if flag(text) is None else flag(text)) is None:
        raise PhylomotifError(
            f"The matrix holds {cell!r}, which is neither a count nor yes or no. Mend it, or drop "
            "a column of metadata."
        )
    return float(value)
