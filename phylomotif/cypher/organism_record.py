"""The gene content that a load has for one organism, ready to compare with the graph or to write.

A record has up to three parts, which are compared and replaced separately: the "profile" (the
copies of each family), the "proteins", and the "network" (the links between those proteins).
"""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from phylomotif.compute.arrays import Array, Ints
from phylomotif.cypher.connection import Parameters
from phylomotif.data.genome import PROTEIN_PROPERTIES, Genome, Links, neighbourhood_links

_INT_PROPERTIES = ("position", "start", "end")


class Profile(NamedTuple):
    """The families of one organism: it has ``copies[i]`` genes of the family ``families[rows[i]]``.

    `families` is an array of ids, which all organisms that come from one matrix share.
    """

    families: Array
    rows: Ints
    copies: Ints

    @classmethod
    def from_copies(cls, copies: Mapping[str, int]) -> Self:
        """Make a profile from the number of copies of each family that is present."""
        counts = np.array(list(copies.values()), np.int64)
        return cls(np.array(list(copies), object), np.arange(len(counts)), counts)

    def by_family(self) -> dict[str, int]:
        """Return the number of copies of each family that is present."""
        return dict(zip(self.families[self.rows], self.copies.tolist(), strict=True))


@dataclass(frozen=True)
class OrganismRecord:
    """What a load has for one organism.

    Attributes
    ----------
    profile
        The copies of each family, or None if only links are loaded. The `proteins` are then stored
        already, and serve only to say which proteins the links join.
    proteins
        A table as in `Genome`, or None if the load is of a matrix of families.
    links
        The edges between the proteins, or None if no network was measured.
    parameters
        The settings with which the network was made, such as `window` or `min_score`.
    """

    organism: str
    profile: Profile | None
    proteins: pd.DataFrame | None = None
    links: Links | None = None
    parameters: Parameters | None = None

    @classmethod
    def from_genome(cls, genome: Genome, parameters: Parameters, *, links_only: bool) -> Self:
        """Make a genome's record. With `links_only`, the record has no profile.

        If the genome has positions but no links, the genes that lie at most
        ``parameters["window"]`` positions apart are linked.
        """
        proteins, links = genome.proteins, genome.links
        if links is None and "position" in proteins and proteins["position"].notna().any():
            links = neighbourhood_links(genome, parameters["window"])
        families = chain.from_iterable(proteins["families"].tolist())
        profile = None if links_only else Profile.from_copies(Counter(families))
        return cls(genome.organism, profile, proteins, links, parameters)

    @property
    def sizes(self) -> dict[str, int]:
        """The number of families in "profile", proteins in "proteins" and edges in "network".

        Only the parts that are to be stored have a key.
        """
        sizes = {}
        if self.profile is not None:
            sizes["profile"] = len(self.profile.rows)
            if self.proteins is not None:
                sizes["proteins"] = len(self.proteins)
        if self.links is not None:
            sizes["network"] = len(self.links.ends)
        return sizes

    @property
    def entities(self) -> int:
        """The approximate number of nodes and relationships that the record becomes."""
        # Besides its node, a protein has an IN_ORGANISM and usually one IN_FAMILY relationship.
        return sum(self.sizes.values()) + 2 * self.sizes.get("proteins", 0)

    @cached_property
    def columns(self) -> dict[str, list[Any] | None]:
        """For each of `PROTEIN_PROPERTIES`, a list with each protein's value as an int or a str.

        A missing value is None. A property that no protein has is None in place of the list.
        """
        columns: dict[str, list[Any] | None] = dict.fromkeys(PROTEIN_PROPERTIES)
        for name in PROTEIN_PROPERTIES:
            if self.proteins is not None and name in self.proteins:
                values = self.proteins[name].astype("Int64" if name in _INT_PROPERTIES else "str")
                if values.notna().any():
                    columns[name] = values.astype(object).where(values.notna(), None).tolist()
        return columns
