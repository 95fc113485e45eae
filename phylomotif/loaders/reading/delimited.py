"""The rows of a text table whose separator and quoting are not known beforehand."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice

from phylomotif.loaders.reading.source import Row, Source

_SAMPLE = 50


def text_rows(source: Source, spaces: bool) -> Iterator[Row]:
    """The rows that are not empty. `spaces` lets single spaces separate the columns."""
    rest = (line for _, line in source.lines())
    first = list(islice(rest, _SAMPLE))
    lines: Iterator[str] = chain(first, rest)
    filled = [line for line in first if line.strip()]
    if any(re.fullmatch("-{20,}", line.strip()) for line in filled[:3]) and "\t" not in filled[-1]:
        # CheckM prints its columns aligned, between rules of dashes.
        lines = (re.sub(r" {2,}|^-+$", "\t", line.strip()) for line in lines)
        separator = "\t"
    elif (separator := _separator(filled, spaces)) == " ":
        lines = (line.replace("\t", " ").strip() for line in lines)
    return (row for row in _parsed(source, lines, separator) if any(row[1]))


def _separator(lines: list[str], spaces: bool) -> str:
    """The mark that most lines hold outside quotes. A tab wins ties, then the more regular."""
    bare = [re.sub('"[^"]*"', "x", line) for line in lines if not line.startswith("# ")]

    def merit(mark: str) -> tuple[int, bool, int]:
        widths = Counter(line.count(mark) for line in bare if mark in line)
        return widths.total(), mark == "\t", max(widths.values(), default=0)

    best = max("\t;,", key=merit)
    if 2 * merit(best)[0] > len(bare):
        return best
    return " " if spaces and all(" " in line.strip() for line in bare[1:]) else "\t"


def _parsed(source: Source, lines: Iterator[str], separator: str) -> Iterator[Row]:
    numbered = enumerate(lines, 1)
    for line, text in numbered:
        if '"' in text or separator == " ":
            yield line, [cell.strip() for cell in _quoted(source, line, text, numbered, separator)]
        else:
            cells = text.split(separator)
            is_padded = " " in text or not text.isascii() or (separator != "\t" and "\t" in text)
            yield line, [cell.strip() for cell in cells] if is_padded else cells


def _quoted(
    source: Source, line: int, text: str, below: Iterator[tuple[int, str]], separator: str
) -> list[str]:
    """The cells of a row that begins with this line, and whose quotes may take in those below."""
    ended = (f"{each}\n" for _, each in chain([(line, text)], below))
    reader = csv.reader(ended, delimiter=separator, strict=True, skipinitialspace=True)
    try:
        cells = next(reader)
    except csv.Error as error:
        if reader.line_num > 1 or (separator != "\t" and text.count('"') % 2):
            raise _unclosed(source, line) from error
        # Programs that write tabs never quote, and PPanGGOLiN writes "a" "b" in one cell.
        quote = None if separator == "\t" else '"'
        return next(csv.reader([text], delimiter=separator, quotechar=quote))
    if reader.line_num > 1 and any(_holds_a_row(c, separator, len(cells)) for c in cells):
        raise _unclosed(source, line)
    return cells


def _holds_a_row(cell: str, separator: str, width: int) -> bool:
    """Whether two stray quotes have made one cell of the rows between them."""
    return any(0 < width - 1 <= part.count(separator) for part in cell.split("\n")[1:])


def _unclosed(source: Source, line: int) -> Exception:
    return source.fault(
        line,
        'a cell opens with a quote (") and does not close with one. Mend it if this is a table; '
        "docs/reference/formats.md lists the other formats that are read.",
    )
