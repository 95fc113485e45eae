"""The matrix of which family is present in which organism."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from phylomotif.analysis.arrays import Bools
from phylomotif.errors import PhylomotifError, some


@dataclass(frozen=True)
class Profiles:
    """`present[i, j]` tells whether `families[i]` occurs in `organisms[j]`."""

    families: tuple[str, ...]
    organisms: tuple[str, ...]
    present: Bools

    @classmethod
    def from_frame(cls, counts: pd.DataFrame) -> Self:
        """Take a frame of families by organisms, in which a value above zero means present."""
        for labels in (counts.index, counts.columns):
            if labels.has_duplicates:
                repeated = some(labels[labels.duplicated()].tolist())
                raise PhylomotifError(f"The matrix repeats {repeated}. Give each id once.")
        if counts.isna().to_numpy().any():
            raise PhylomotifError(
                "The matrix has missing values. Write 0 for absent, or drop the organism."
            )
        return cls(
            tuple(map(str, counts.index)), tuple(map(str, counts.columns)), counts.to_numpy() > 0
        )

    def of_organisms(self, organisms: Sequence[str]) -> "Profiles":
        """The columns of these organisms, in the order given."""
        column = {organism: j for j, organism in enumerate(self.organisms)}
        chosen = self.present[:, [column[organism] for organism in organisms]]
        return Profiles(self.families, tuple(organisms), np.ascontiguousarray(chosen))

    def where(self, keep: Bools) -> "Profiles":
        """The rows of the families marked in `keep`."""
        families = tuple(self.families[i] for i in np.flatnonzero(keep))
        return Profiles(families, self.organisms, self.present[keep])
