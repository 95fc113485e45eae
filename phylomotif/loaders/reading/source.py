"""A file to read, and what its owner has said about reading it."""

import csv
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from pathlib import Path

from phylomotif.errors import PhylomotifError
from phylomotif.loaders.reading import text

#: A line number, and the cells that begin on that line.
Row = tuple[int, list[str]]

csv.field_size_limit(max(csv.field_size_limit(), text.LONGEST_LINE))


@dataclass(frozen=True)
class Source:
    """`encoding` applies to text, and `sheet` to a workbook. The rest settle a table's doubts.

    `ignore` names columns to leave out and `keep` columns that are data; both take wildcards.
    """

    path: Path
    encoding: str | None = None
    sheet: str | None = None
    ignore: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    missing_as_absent: bool = False

    def __str__(self) -> str:
        return str(self.path)

    def at(self, path: Path | str) -> "Source":
        """Another file, read in the same way."""
        return replace(self, path=Path(path))

    def fault(self, line: int, problem: str) -> PhylomotifError:
        """The error for a problem on one line of this file."""
        return text.fault(self.path, line, problem)

    def ignores(self, column: str) -> bool:
        return any(matches(column, pattern) for pattern in self.ignore) and not self.keeps(column)

    def keeps(self, column: str) -> bool:
        return any(matches(column, pattern) for pattern in self.keep)

    def lines(self, *, whole: bool = False, is_table: bool = True) -> Iterator[tuple[int, str]]:
        """The numbered lines of a text file."""
        return text.lines(self.path, encoding=self.encoding, whole=whole, is_table=is_table)

    def records(self, delimiter: str = "\t") -> Iterator[Row]:
        """The rows of a table as a program writes it: one delimiter, and no quoting."""
        lines = (line for _, line in self.lines(whole=True))
        rows = enumerate(csv.reader(lines, delimiter=delimiter, quoting=csv.QUOTE_NONE), 1)
        return (row for row in rows if any(map(str.strip, row[1])))


def matches(name: str, pattern: str) -> bool:
    """Whether a name is the one given, or fits it as a pattern with wildcards."""
    return name == pattern or fnmatchcase(name, pattern)
