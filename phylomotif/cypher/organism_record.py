"""What a load has for one organism."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from phylomotif.compute.arrays import Array, Ints
from phylomotif.data.genome import PROTEIN_PROPERTIES, Genome, Links, neighbourhood

_NUMBERS = ("position", "start", "end")


class Profile(NamedTuple):
    """An organism has `copies[i]` genes of `families[rows[i]]`. Organisms may share `families`."""

    families: Array
    rows: Ints
    copies: Ints

    @classmethod
    def of(cls, copies: Mapping[str, int]) -> Self:
        counts = np.array(list(copies.values()), np.int64)
        return cls(np.array(list(copies), object), np.arange(len(counts)), counts)

    def by_family(self) -> dict[str, int]:
        return dict(zip(self.families[self.rows], self.copies.tolist(), strict=True))


@dataclass(frozen=True)
class OrganismRecord:
    """A profile, proteins, and links between them under the network's `parameters`.

    Without a `profile`, the proteins are stored already and serve only to address the links.
    """

    organism: str
    profile: Profile | None
    proteins: pd.DataFrame | None = None
    links: Links | None = None
    parameters: Mapping[str, Any] | None = None

    @classmethod
    def of(cls, genome: Genome, parameters: Mapping[str, Any], *, links_only: bool) -> Self:
        proteins, links = genome.proteins, genome.links
        if links is None and "position" in proteins and proteins["position"].notna().any():
            links = neighbourhood(genome, parameters["window"])
        members = chain.from_iterable(proteins["families"].tolist())
        profile = None if links_only else Profile.of(Counter(members))
        return cls(genome.organism, profile, proteins, links, parameters)

    @property
    def sizes(self) -> dict[str, int]:
        """The entries of the `profile`, the `proteins` and the edges of the `network`, if given."""
        sizes = {}
        if self.profile is not None:
            sizes["profile"] = len(self.profile.rows)
        if self.profile is not None and self.proteins is not None:
            sizes["proteins"] = len(self.proteins)
        if self.links is not None:
            sizes["network"] = len(self.links.ends)
        return sizes

    @property
    def entities(self) -> int:
        """About how many nodes and relationships these make."""
        return sum(self.sizes.values()) + 2 * self.sizes.get("proteins", 0)

    @cached_property
    def columns(self) -> dict[str, list[Any] | None]:
        """Each property of the proteins as plain values; None if no protein has it."""
        columns: dict[str, list[Any] | None] = dict.fromkeys(PROTEIN_PROPERTIES)
        for name in PROTEIN_PROPERTIES:
            if self.proteins is not None and name in self.proteins:
                values = self.proteins[name].astype("Int64" if name in _NUMBERS else "str")
                if values.notna().any():
                    columns[name] = values.astype(object).where(values.notna(), None).tolist()
        return columns
