"""The one rule that reads a cell as present, absent or unknown, in every layout of profiles."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

import numpy as np

from phylomotif.compute.arrays import Ints
from phylomotif.errors import PhylomotifError
from phylomotif.loaders.reading.column_roles import FAMILY_ID
from phylomotif.loaders.reading.source import Source
from phylomotif.values import flag, is_text, is_unset, whole_number

MOST_COPIES = 65_535

#: A locus tag, which is one gene whatever the table.
_LOCUS_TAG = re.compile(r"[^\s,;\"]*_\d+")
_BROKEN_REFOUND = re.compile(r"_refound_\d+.*_(stop|pseudo)")


def no_family(names: Collection[str]) -> set[str]:
    """Those of a column's distinct family names that say that there is none.

    ``NA``, ``0`` and other short ones do so only if all others are of a usual scheme, as COGs are.
    """
    others = {name for name in names if not FAMILY_ID.fullmatch(name)}
    gaps = {name for name in others if is_unset(name) or flag(name) is False} - set("FNfn")
    return gaps if gaps == others else {gap for gap in gaps if len(gap) > 2 or not gap.isalnum()}


@dataclass
class Presence:
    """Reads the cells of one table.

    A whole number counts copies, yes is one and no is none. Blank, NA and the like are unknown,
    which is refused unless the source says that they mean absent. In a table that lists genes,
    `mark` parts them, and a blank is the empty list. `numbered` says that its genes may have
    numbers for ids, and `worded` that they may have ids without digits. `broken` counts the
    pseudogenes that Panaroo refound, which are no copies.
    """

    source: Source
    mark: re.Pattern[str] | None = None
    numbered: bool = False
    worded: bool = False
    broken: int = 0
    _words: set[tuple[str, str]] = field(default_factory=set)
    _counts: dict[str, int] = field(default_factory=dict)

    def row(self, line: int, columns: Sequence[str], cells: list[str]) -> Ints:
        """The copies in each cell of one row."""
        if self.mark:
            return np.array(
                [
                    1 if _LOCUS_TAG.fullmatch(cell) else self.copies(line, column, cell)
                    for column, cell in zip(columns, cells, strict=True)
                ]
            )
        spaced = np.frombuffer(" ".join(cells).encode(), np.uint8)
        if len(spaced) == 2 * len(cells) - 1 and (digits := spaced[::2] - ord("0")).max() <= 9:
            return digits
        for cell in sorted(set(cells).difference(self._counts), key=cells.index):
            self.copies(line, columns[cells.index(cell)], cell)
        return np.fromiter(map(self._counts.__getitem__, cells), np.uint16, len(cells))

    def copies(self, line: int, column: str, cell: str) -> int:
        """The copies in one cell."""
        if (count := self._counts.get(cell)) is not None:
            return count
        if self._lists_genes(cell):
            return min(len(self._listed(line, column, cell)), MOST_COPIES)
        count = flag(cell) if (whole := whole_number(cell)) is None else whole
        if count is None and is_unset(cell):
            count = 0 if self.source.missing_as_absent or (self.mark and not cell) else None
        if count is None or count > MOST_COPIES:
            raise self._fault(line, column, cell)
        return self._counts.setdefault(cell, int(count))

    def genes(self, line: int, column: str, cell: str) -> list[str]:
        """The genes that one cell lists."""
        if not _LOCUS_TAG.fullmatch(cell):
            if self._lists_genes(cell):
                return self._listed(line, column, cell)
            if not self.copies(line, column, cell):
                return []
        return [cell]

    def _lists_genes(self, cell: str) -> bool:
        if self.mark is None or not any(map(str.isalnum, cell)):
            return False
        return is_text(cell) or (self.numbered and (whole_number(cell) or 0) > 1)

    def _listed(self, line: int, column: str, cell: str) -> list[str]:
        assert self.mark
        if not any(map(str.isdigit, cell)) and not self.source.keeps(column):
            # A genome names a gene once, so a word that comes again is a mark of unknown meaning.
            if not self.worded or (column, cell) in self._words:
                raise self._fault(line, column, cell)
            self._words.add((column, cell))
        genes = list(filter(None, self.mark.split(cell)))
        whole = [gene for gene in genes if not _BROKEN_REFOUND.search(gene)]
        self.broken += len(genes) - len(whole)
        return whole

    def _fault(self, line: int, column: str, cell: str) -> PhylomotifError:
        if is_unset(cell):
            problem = (
                "is a missing value, and not measured is not absent. Add --missing-as-absent if "
                "such cells mean absent, or leave out an organism that was not measured."
            )
        else:
            problem = (
                f"is no {'gene and no ' if self.mark else ''}count from 0 to {MOST_COPIES:,}. "
                "Mend it, or leave out a column of metadata with --ignore."
                + (" If it is a gene's id, name its column with --keep." if self.mark else "")
            )
        return self.source.fault(line, f"{cell[:80]!r} in the column {column!r} {problem}")
