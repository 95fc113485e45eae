"""The rule that reads a table's cell as a number of gene copies, in every layout of profiles."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

import numpy as np

from phylomotif.compute.arrays import Ints
from phylomotif.errors import PhylomotifError
from phylomotif.loaders.reading.column_roles import FAMILY_ID
from phylomotif.loaders.reading.source import Source
from phylomotif.values import (
    is_text,
    is_unknown_or_dash,
    parse_number,
    parse_whole_number,
    parse_yes_no,
)

#: Copies are held as unsigned 16-bit integers, and this is the largest of those.
MAX_COPIES = 65_535

#: A cell that is a single locus tag, such as ``ECO_00123``, needs no further checks.
_LOCUS_TAG = re.compile(r"[^\s,;\"]*_\d+")
#: Panaroo's id for a gene that the annotation missed and Panaroo "refound" as a pseudogene.
_REFOUND_PSEUDOGENE = re.compile(r"_refound_\d+.*_(stop|pseudo)")


def means_nothing(cell: str) -> bool:
    """Tell whether a cell is blank, a dash, a mark for unknown or a word for no."""
    return is_unknown_or_dash(cell) or parse_yes_no(cell) is False


def no_family_markers(names: Collection[str]) -> set[str]:
    """Return those of a column's family names that mean "no family", such as ``-`` or ``none``.

    A marker of one or two letters or digits, such as ``NA`` or ``0``, could be a family's real
    name. It counts as a marker only if all the real names are standard ids, such as ``COG0001``.
    The letters F and N, which elsewhere mean false and no, always count as names.
    """
    nonstandard = {name for name in names if not FAMILY_ID.fullmatch(name)}
    markers = {name for name in nonstandard if means_nothing(name)} - set("FNfn")
    if markers == nonstandard:
        return markers
    return {marker for marker in markers if len(marker) > 2 or not marker.isalnum()}


@dataclass
class CellReader:
    """Reads the cells of one table as numbers of copies.

    A whole number is that many copies, a word for yes is one copy, and a word for no is none. A
    missing value, such as a blank or ``NA``, is refused unless the user has said that it means
    absent. In a table that lists genes, each gene is a copy, and a blank is an empty list.

    The methods take a cell's line number and column name in order to put them in error messages.

    Attributes
    ----------
    gene_separator
        What separates the genes in a cell. It is None if the table does not list genes.
    has_numeric_ids
        Whether a number above 1 is a gene's id, and so one copy.
    has_ids_without_digits
        Whether a word without any digit may be a gene's id.
    pseudogene_count
        How many of Panaroo's refound pseudogenes have been left out so far.
    """

    source: Source
    gene_separator: re.Pattern[str] | None = None
    has_numeric_ids: bool = False
    has_ids_without_digits: bool = False
    pseudogene_count: int = 0
    _seen_words: set[tuple[str, str]] = field(default_factory=set)
    _copies_by_cell: dict[str, int] = field(default_factory=dict)

    def row_copies(self, line: int, columns: Sequence[str], cells: list[str]) -> Ints:
        """Return the copies in each cell of one row, given the names of the cells' columns."""
        if self.gene_separator:
            copies = [
                1 if _LOCUS_TAG.fullmatch(cell) else self.copies(line, column, cell)
                for column, cell in zip(columns, cells, strict=True)
            ]
            return np.array(copies)
        # If every cell is a single digit, then every second byte of the joined row is a digit. The
        # bytes are unsigned, so subtracting "0" from any other character leaves more than 9.
        joined = np.frombuffer(" ".join(cells).encode(), np.uint8)
        if len(joined) == 2 * len(cells) - 1 and (digits := joined[::2] - ord("0")).max() <= 9:
            return digits
        # Each new text is parsed once, from left to right, so that an error names the first.
        for cell in sorted(set(cells).difference(self._copies_by_cell), key=cells.index):
            self.copies(line, columns[cells.index(cell)], cell)
        return np.fromiter(map(self._copies_by_cell.__getitem__, cells), np.uint16, len(cells))

    def copies(self, line: int, column: str, cell: str) -> int:
        """Return the copies in one cell."""
        if (count := self._copies_by_cell.get(cell)) is not None:
            return count
        if self._is_gene_list(cell):
            return min(len(self._split_gene_list(line, column, cell)), MAX_COPIES)
        if (count := parse_whole_number(cell)) is None:
            count = parse_yes_no(cell)
        if count is None and is_unknown_or_dash(cell):
            is_empty_list = self.gene_separator is not None and not cell
            count = 0 if self.source.missing_as_absent or is_empty_list else None
        if count is None or count > MAX_COPIES:
            raise self._cell_error(line, column, cell)
        return self._copies_by_cell.setdefault(cell, int(count))

    def genes(self, line: int, column: str, cell: str) -> list[str]:
        """Return the ids of the genes that one cell lists.

        A cell that holds a count above 0 or a word for yes is returned as if it were one id.
        """
        if _LOCUS_TAG.fullmatch(cell):
            return [cell]
        if self._is_gene_list(cell):
            return self._split_gene_list(line, column, cell)
        return [cell] if self.copies(line, column, cell) else []

    def _is_gene_list(self, cell: str) -> bool:
        if self.gene_separator is None or not any(map(str.isalnum, cell)):
            return False
        return is_text(cell) or (self.has_numeric_ids and (parse_whole_number(cell) or 0) > 1)

    def _split_gene_list(self, line: int, column: str, cell: str) -> list[str]:
        """Return the genes of a list, without Panaroo's pseudogenes, which are counted.

        A cell without a digit is refused unless --keep names its column, or the table has ids of
        that kind and the cell is new to its column.
        """
        assert self.gene_separator
        if not any(map(str.isdigit, cell)) and not self.source.keeps(column):
            # A gene's id occurs once in its genome. A word that recurs in a column is therefore
            # some marker, such as "nil", whose meaning we do not know.
            if not self.has_ids_without_digits or (column, cell) in self._seen_words:
                raise self._cell_error(line, column, cell)
            self._seen_words.add((column, cell))
        genes = list(filter(None, self.gene_separator.split(cell)))
        intact = [gene for gene in genes if not _REFOUND_PSEUDOGENE.search(gene)]
        self.pseudogene_count += len(genes) - len(intact)
        return intact

    def _cell_error(self, line: int, column: str, cell: str) -> PhylomotifError:
        advice = "Mend it, or leave out a column of metadata with --ignore."
        problem = f"no count from 0 to {MAX_COPIES:,}. {advice}"
        if is_unknown_or_dash(cell):
            problem = (
                "a missing value, and not measured is not absent. Add --missing-as-absent if "
                "such cells mean absent, or leave out an organism that was not measured."
            )
        elif (parse_number(cell) or 0) % 1:
            problem += " Fractional copy numbers and depths are for `load variants`."
        elif self.gene_separator:
            problem = f"no gene and {problem} If it is a gene's id, name its column with --keep."
        return self.source.line_error(line, f"{cell[:80]!r} in the column {column!r} is {problem}")
