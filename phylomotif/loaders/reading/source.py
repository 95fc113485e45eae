"""An input file, together with the options that say how to read it."""

import csv
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from pathlib import Path

from phylomotif.errors import PhylomotifError
from phylomotif.loaders.reading import text

#: A row of a table: the number of the line on which it begins, counted from 1, and its cells.
Row = tuple[int, list[str]]

# A cell that lists a family's genes can exceed the csv module's default limit.
csv.field_size_limit(max(csv.field_size_limit(), text.MAX_LINE_LENGTH))


@dataclass(frozen=True)
class Source:
    """A file to read. Every reader takes one in place of a path, and it prints as its path.

    Attributes
    ----------
    encoding
        The encoding of a text file that has no byte-order mark. None means UTF-8.
    sheet
        The name of the sheet to read from a workbook. With None, the reader chooses one.
    ignore
        The names of columns to leave out. They may hold wildcards such as ``*``.
    keep
        The names of columns that are data though they look like metadata. They may hold wildcards
        too, and they override `ignore`.
    missing_as_absent
        Whether a blank or NA in a table of profiles means that the family is absent.
    """

    path: Path
    encoding: str | None = None
    sheet: str | None = None
    ignore: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    missing_as_absent: bool = False

    def __str__(self) -> str:
        return str(self.path)

    def with_path(self, path: Path | str) -> "Source":
        """Return a source for another file, with the same options."""
        return replace(self, path=Path(path))

    def line_error(self, line: int, problem: str) -> PhylomotifError:
        """Return the error for a problem on one line of this file, for the caller to raise."""
        return text.line_error(self.path, line, problem)

    def ignores(self, column: str) -> bool:
        """Tell whether the user asked to leave out the column of this name."""
        is_named = any(matches_pattern(column, pattern) for pattern in self.ignore)
        return is_named and not self.keeps(column)

    def keeps(self, column: str) -> bool:
        """Tell whether the user declared that the column of this name is data."""
        return any(matches_pattern(column, pattern) for pattern in self.keep)

    def lines(
        self, *, require_line_end: bool = False, is_table: bool = True
    ) -> Iterator[tuple[int, str]]:
        """Return each line's number and text. `text.read_blocks` explains the options."""
        return text.read_lines(
            self.path, encoding=self.encoding, require_line_end=require_line_end, is_table=is_table
        )

    def unquoted_rows(self, delimiter: str = "\t") -> Iterator[Row]:
        """Return the non-empty rows of a table that a program wrote without any quoting.

        Unlike `table.read_table`, this infers nothing, does not look for a header, and leaves the
        spaces around cells. A last line without a line end is refused as a sign of truncation.
        """
        lines = (line for _, line in self.lines(require_line_end=True))
        rows = enumerate(csv.reader(lines, delimiter=delimiter, quoting=csv.QUOTE_NONE), 1)
        return (row for row in rows if any(map(str.strip, row[1])))


def matches_pattern(name: str, pattern: str) -> bool:
    """Tell whether a name equals a pattern, or fits it when its wildcards are expanded."""
    return name == pattern or fnmatchcase(name, pattern)
