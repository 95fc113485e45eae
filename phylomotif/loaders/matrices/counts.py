"""`Counts`, which every reader of profiles returns, and the ways to build and join them.

Several functions take `where`, which is the file or other text that an error message should name.
"""

from array import array
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from phylomotif.compute.arrays import Ints
from phylomotif.errors import PhylomotifError, quoted
from phylomotif.loaders.genomes.descriptions import FamilyDescriptions
from phylomotif.loaders.matrices.cells import MAX_COPIES
from phylomotif.loaders.reading.source import Source
from phylomotif.notices import log

#: The largest matrix of families by organisms that one load takes. A cell takes 2 bytes, so this
#: is 2 GB of memory. The value is a judgement.
MAX_MATRIX_CELLS = 1_000_000_000
#: A row of a table: its line number, its id and its copies.
_ParsedRow = tuple[int, str, Ints]


@dataclass(frozen=True)
class Counts:
    """The number of genes (copies) that each organism has of each family.

    Attributes
    ----------
    description
        What kind of file was read, for the user, such as "a table from Roary".
    families
        A row for each family. It has the column `id`, and any of `name`, `gene` and `pathway`
        that the file gives.
    organisms
        The organisms' names.
    copies
        An array of shape (families, organisms), aligned with `families` and `organisms`. It holds
        unsigned 16-bit integers, so no count is above `MAX_COPIES`.
    """

    description: str
    families: pd.DataFrame
    organisms: list[str]
    copies: Ints


class GeneCounter:
    """Builds `Counts` from a table that has a row for each gene.

    A reader may add what the rows say about their families to `descriptions`.
    """

    def __init__(self) -> None:
        self.descriptions = FamilyDescriptions()
        self._family_rows: dict[str, int] = {}
        self._organism_columns: dict[str, int] = {}
        # Each gene adds its row and its column. An `array` takes far less memory than a list.
        self._positions = array("i")

    def add(self, family: str, organism: str) -> None:
        """Count one gene of this family in this organism."""
        row = self._family_rows.setdefault(family, len(self._family_rows))
        column = self._organism_columns.setdefault(organism, len(self._organism_columns))
        self._positions.extend((row, column))

    def counts(self, where: object, description: str) -> Counts:
        """Return the counts, with families and organisms in the order of their first genes."""
        families, organisms = list(self._family_rows), list(self._organism_columns)
        copies = zero_matrix(where, len(families), len(organisms))
        rows, columns = np.frombuffer(self._positions, np.int32).reshape(-1, 2).T
        flat_indices, totals = np.unique(rows * len(organisms) + columns, return_counts=True)
        copies.flat[flat_indices] = totals.clip(0, MAX_COPIES)
        return Counts(description, self.descriptions.table(families), organisms, copies)


def join_families(tables: Mapping[Source, Counts]) -> Counts:
    """Join the families of several tables, for the organisms that all the tables have.

    An organism that one table lacks was not measured for its families, and so is left out. A
    family that several tables name gets the highest of their counts in each organism, and takes
    each property, such as its name, from the first table that gives it.
    """
    parts = list(tables.values())
    if len(parts) == 1:
        return parts[0]
    all_organisms = dict.fromkeys(organism for part in parts for organism in part.organisms)
    shared = set(all_organisms).intersection(*(part.organisms for part in parts))
    if not shared:
        raise PhylomotifError(
            f"{quoted(tables)} have no organism in common, and are joined as more families of the "
            "same organisms. Check the names, or make one table of them."
        )
    if lost := [organism for organism in all_organisms if organism not in shared]:
        log.warning("Left out %d organisms that a table lacks: %s.", len(lost), quoted(lost))
    organisms = [organism for organism in all_organisms if organism in shared]
    families = pd.concat([part.families for part in parts], ignore_index=True)
    if repeats := repeated_ids(families["id"]):
        names = quoted(repeats)
        log.warning("%s are in several tables, and count as present if any says so.", names)
    families = families.groupby("id", sort=False, as_index=False).first()
    copies = zero_matrix(quoted(tables), len(families), len(organisms))
    for part in parts:
        rows = pd.Index(families["id"]).get_indexer(pd.Index(part.families["id"]))
        columns = pd.Index(part.organisms).get_indexer(pd.Index(organisms))
        copies[rows] = np.maximum(copies[rows], part.copies.take(columns, axis=1))
    description = " and ".join(dict.fromkeys(part.description for part in parts))
    return Counts(description, families, organisms, copies)


def repeated_ids(ids: Iterable[str]) -> list[str]:
    """Return the ids that occur more than once."""
    index = pd.Index(list(ids))
    return index[index.duplicated()].unique().tolist()


def sum_repeats(families: list[str], copies: Ints) -> tuple[list[str], Ints]:
    """Add up the rows of `copies` that have the same family, and return the families and sums."""
    sums = pd.DataFrame(copies.astype(np.uint32)).groupby(pd.Index(families), sort=False).sum()
    return sums.index.tolist(), sums.to_numpy().clip(0, MAX_COPIES).astype(np.uint16)


def zero_matrix(where: object, family_count: int, organism_count: int) -> Ints:
    """Return a matrix of zeros to hold copies, or refuse one that is too large."""
    _check_size(where, family_count * organism_count)
    return np.zeros((family_count, organism_count), np.uint16)


def stack_rows(where: object, rows: Iterable[_ParsedRow]) -> tuple[list[int], list[str], Ints]:
    """Collect a table's rows into a matrix, and stop as soon as it grows too large.

    Return all the line numbers, all the ids, and the matrix, which has a row for each of `rows`.
    """
    # "H" is the type code of unsigned 16-bit integers.
    lines, ids, cells = [], [], array("H")
    for line, row_id, copies in rows:
        lines.append(line)
        ids.append(row_id)
        cells.frombytes(copies.astype(np.uint16).tobytes())
        _check_size(where, len(cells))
    return lines, ids, np.frombuffer(cells, np.uint16).reshape(len(ids), -1)


def _check_size(where: object, cell_count: int) -> None:
    if cell_count > MAX_MATRIX_CELLS:
        problem = f"{where} has over {MAX_MATRIX_CELLS:,} pairs of a family and an organism."
        raise PhylomotifError(f"{problem} Split it by organism, and load the parts one by one.")
