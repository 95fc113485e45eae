"""The copies of each family in each organism, which every reader of profiles gives."""

from array import array
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from phylomotif.compute.arrays import Ints
from phylomotif.errors import PhylomotifError, some
from phylomotif.loaders.genomes.descriptions import Descriptions
from phylomotif.loaders.matrices.presence import MOST_COPIES
from phylomotif.loaders.reading.source import Source
from phylomotif.notices import log

MOST_CELLS = 1_000_000_000


@dataclass(frozen=True)
class Counts:
    """`copies[i, j]` genes of the family in row i of `families` are in `organisms[j]`.

    `families` has `id`, and whatever else the file says of them. `kind` describes the file.
    """

    kind: str
    families: pd.DataFrame
    organisms: list[str]
    copies: Ints


@dataclass
class Tally:
    """Counts from a table with a row for each gene, and what its rows say of their families."""

    organisms: dict[str, int] = field(default_factory=dict)
    _families: dict[str, int] = field(default_factory=dict)
    _entries: "array[int]" = field(default_factory=lambda: array("i"))
    about: Descriptions = field(default_factory=Descriptions)

    def add(self, family: str, organism: str) -> None:
        row = self._families.setdefault(family, len(self._families))
        column = self.organisms.setdefault(organism, len(self.organisms))
        self._entries.extend((row, column))

    def counts(self, where: object, kind: str) -> Counts:
        copies = empty_matrix(where, len(self._families), len(self.organisms))
        down, across = np.frombuffer(self._entries, np.int32).reshape(-1, 2).T
        cells, totals = np.unique(down * len(self.organisms) + across, return_counts=True)
        copies.flat[cells] = totals.clip(0, MOST_COPIES)
        families = self.about.table(list(self._families))
        return Counts(kind, families, list(self.organisms), copies)


def of_same_organisms(parts: Mapping[Source, Counts]) -> Counts:
    """All families, in the organisms that all tables have. One that several name has its most."""
    listed = dict.fromkeys(organism for part in parts.values() for organism in part.organisms)
    common = set(listed).intersection(*(part.organisms for part in parts.values()))
    if not common:
        raise PhylomotifError(
            f"{some(parts)} have no organism in common, and are joined as more families of the "
            "same organisms. Check the names, or make one table of them."
        )
    if lacking := [organism for organism in listed if organism not in common]:
        log.warning("Left out %d organisms that a table lacks: %s.", len(lacking), some(lacking))
    organisms = [organism for organism in listed if organism in common]
    families = pd.concat([part.families for part in parts.values()], ignore_index=True)
    if repeated := families["id"][families["id"].duplicated()].unique().tolist():
        log.warning(
            "%s are in several tables, and count as present if any says so.", some(repeated)
        )
    families = families.groupby("id", sort=False, as_index=False).first()
    copies = empty_matrix(some(parts), len(families), len(organisms))
    for part in parts.values():
        rows = pd.Index(families["id"]).get_indexer(pd.Index(part.families["id"]))
        columns = pd.Index(part.organisms).get_indexer(pd.Index(organisms))
        copies[rows] = np.maximum(copies[rows], part.copies.take(columns, axis=1))
    return Counts(
        " and ".join({part.kind: None for part in parts.values()}), families, organisms, copies
    )


def merge_families(families: list[str], copies: Ints) -> tuple[list[str], Ints]:
    """Add up the rows that have one name."""
    sums = pd.DataFrame(copies.astype(np.uint32)).groupby(pd.Index(families), sort=False).sum()
    return sums.index.tolist(), sums.to_numpy().clip(0, MOST_COPIES).astype(np.uint16)


def empty_matrix(where: object, families: int, organisms: int) -> Ints:
    """A matrix of zeros, unless it would pass the limit."""
    if families * organisms > MOST_CELLS:
        raise _too_large(where)
    return np.zeros((families, organisms), np.uint16)


def stack(where: object, rows: Iterable[Ints], width: int) -> Ints:
    """The matrix of these rows, unless it would pass the limit."""
    cells = array("H")
    for row in rows:
        cells.frombytes(row.astype(np.uint16).tobytes())
        if len(cells) > MOST_CELLS:
            raise _too_large(where)
    return np.frombuffer(cells, np.uint16).reshape(-1, width)


def _too_large(where: object) -> PhylomotifError:
    return PhylomotifError(
        f"{where} has over {MOST_CELLS:,} pairs of a family and an organism. "
        "Split it by organism, and load the parts one by one."
    )
