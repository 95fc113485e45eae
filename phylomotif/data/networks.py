"""The networks in which modules are searched: one of gene families for each organism."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np

from phylomotif.arguments import as_name
from phylomotif.compute.arrays import Bits, Ints, count_bits, take_columns, unpack
from phylomotif.data.profiles import Ids, Profiles
from phylomotif.errors import quoted
from phylomotif.notices import log


@dataclass(frozen=True)
class Networks:
    """An undirected network of families for each organism, stored edge by edge.

    Attributes
    ----------
    families, organisms
        The ids, in the order of the profiles.
    pairs
        A row for each edge, with the indices of its two families, the smaller first. The rows are
        sorted and distinct.
    carriers
        A packed row for each edge: bit j % 64 of word j // 64 is set if organism j has the edge.
        Every edge has at least one carrier.
    """

    families: tuple[str, ...]
    organisms: tuple[str, ...]
    pairs: Ints
    carriers: Bits

    @classmethod
    def from_edges(cls, families: Ids, organisms: Ids, edges: Iterable[Ints]) -> Self:
        """Build the networks from one (k, 2) array of family indices for each organism.

        Repeated edges, and those from a family to itself, are dropped.
        """
        codes_by_organism = [_encode(pairs, len(families)) for pairs in edges]
        all_codes = _sorted_unique(np.concatenate(codes_by_organism))
        carriers = np.zeros((len(all_codes), (len(organisms) + 63) // 64), np.uint64)
        for j, codes in enumerate(codes_by_organism):
            carriers[np.searchsorted(all_codes, codes), j // 64] |= np.uint64(1 << j % 64)
        pairs = _decode(all_codes, len(families))
        return cls(tuple(map(as_name, families)), tuple(map(as_name, organisms)), pairs, carriers)

    @classmethod
    def from_shared(cls, profiles: Profiles, links: Ints) -> Self:
        """Build the networks from one (k, 2) array of family indices for all organisms.

        An organism has an edge if it has the families at both ends.
        """
        pairs = _decode(_encode(links, len(profiles.families)), len(profiles.families))
        carriers = profiles.bits[pairs[:, 0]] & profiles.bits[pairs[:, 1]]
        is_carried = count_bits(carriers) > 0
        return cls(profiles.families, profiles.organisms, pairs[is_carried], carriers[is_carried])

    def restricted_to(self, profiles: Profiles) -> "Networks":
        """Keep each edge only in the organisms that have both its families, and warn of losses."""
        carriers = self.carriers & profiles.bits[self.pairs[:, 0]] & profiles.bits[self.pairs[:, 1]]
        if np.array_equal(carriers, self.carriers):
            return self
        affected = unpack(np.bitwise_or.reduce(carriers ^ self.carriers), len(self.organisms))
        log.warning(
            "%s edges are not counted, since they join a family that the profile lacks, in %s.",
            f"{count_bits(carriers ^ self.carriers).sum():,}",
            quoted([self.organisms[j] for j in np.flatnonzero(affected)]),
        )
        is_carried = count_bits(carriers) > 0
        return Networks(self.families, self.organisms, self.pairs[is_carried], carriers[is_carried])

    def take(self, families: Ints, organisms: Ints) -> "Networks":
        """Return the networks of the families and organisms at these positions, in this order.

        An edge is dropped if it loses one of its families, or all of its carriers.
        """
        new_index = np.full(len(self.families), -1)  # A family that is dropped keeps -1.
        new_index[families] = np.arange(len(families))
        pairs = np.sort(new_index[self.pairs], axis=1)
        carriers = take_columns(self.carriers, organisms)
        edges = np.flatnonzero((pairs[:, 0] >= 0) & carriers.any(axis=1))
        edges = edges[np.lexsort(pairs[edges].T[::-1])]
        family_ids = tuple(self.families[i] for i in families)
        organism_ids = tuple(self.organisms[j] for j in organisms)
        return Networks(family_ids, organism_ids, pairs[edges].astype(np.int32), carriers[edges])

    def edges_of(self, organism: str) -> Ints:
        """Return the rows of `pairs` that are linked in one organism."""
        j = self.organisms.index(organism)
        return np.asarray(self.pairs[self.carriers[:, j // 64] & np.uint64(1 << j % 64) != 0])


def _encode(pairs: Ints, n_families: int) -> Ints:
    """Code each pair a < b as the number a * n_families + b, and return the distinct codes."""
    a, b = np.asarray(pairs, np.int64).reshape(-1, 2).T
    return _sorted_unique((np.minimum(a, b) * n_families + np.maximum(a, b))[a != b])


def _decode(codes: Ints, n_families: int) -> Ints:
    """Return the pairs that `_encode` turned into these codes."""
    return np.column_stack(np.divmod(codes, max(n_families, 1))).astype(np.int32)


def _sorted_unique(codes: Ints) -> Ints:
    # Sorting in place is several times faster than the hash table behind numpy.unique.
    codes.sort()
    return np.asarray(codes[np.diff(codes, prepend=-1) != 0])
