"""Splitting a text table into rows of cells, when its separator and quoting are not known."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice

from phylomotif.loaders.reading.source import Row, Source

#: The separator and the header of a table are inferred from this many of its first lines. The
#: number is a judgement: enough that a few lines of titles are a minority.
PREVIEW_LINES = 50
_UNCLOSED_QUOTE = (
    'a cell opens with a quote (") and does not close with one. Mend it if this is a table; '
    "docs/reference/formats.md lists the other formats that are read."
)


def text_rows(source: Source, split_on_spaces: bool) -> Iterator[Row]:
    """Return the rows that are not empty, with the spaces around each cell removed.

    With `split_on_spaces`, spaces are tried as the separator if no tab, semicolon or comma fits.
    """
    lines: Iterator[str] = (text for _, text in source.lines())
    first_lines = list(islice(lines, PREVIEW_LINES))
    lines = chain(first_lines, lines)
    preview = [text for text in first_lines if text.strip()]
    # CheckM aligns its columns with runs of spaces, and puts a long rule of dashes near the top.
    has_rule = any(re.fullmatch("-{20,}", text.strip()) for text in preview[:3])
    if has_rule and "\t" not in preview[-1]:
        lines = (re.sub(r" {2,}|^-+$", "\t", text.strip()) for text in lines)
        separator = "\t"
    elif (separator := _infer_separator(preview, split_on_spaces)) == " ":
        lines = (text.replace("\t", " ").strip() for text in lines)
    return (row for row in _split_lines(source, lines, separator) if any(row[1]))


def _infer_separator(lines: list[str], split_on_spaces: bool) -> str:
    """Return the separator that more than half of the lines hold outside quotes and comments.

    The candidates are a tab, a semicolon and a comma. If none qualifies, return a space if
    `split_on_spaces` allows it and every line after the first has one, and otherwise a tab.
    """
    unquoted = [re.sub('"[^"]*"', "x", text) for text in lines if not text.startswith("# ")]

    def rank(separator: str) -> tuple[int, bool, int]:
        """Prefer what most lines hold, then a tab, then what gives most lines the same width."""
        widths = Counter(text.count(separator) for text in unquoted if separator in text)
        return widths.total(), separator == "\t", max(widths.values(), default=0)

    best = max("\t;,", key=rank)
    if sum(best in text for text in unquoted) > len(unquoted) / 2:
        return best
    return " " if split_on_spaces and all(" " in text.strip() for text in unquoted[1:]) else "\t"


def _split_lines(source: Source, lines: Iterator[str], separator: str) -> Iterator[Row]:
    """Yield each row's line number and cells. Only quotes or spacing need the slow CSV parser."""
    numbered_lines = enumerate(lines, 1)
    for line, text in numbered_lines:
        if '"' in text or separator == " ":
            cells = _split_quoted(source, line, text, numbered_lines, separator)
            needs_strip = True
        else:
            cells = text.split(separator)
            # Stripping is skipped, for speed, if the line has no space, stray tab or Unicode space.
            needs_strip = " " in text or not text.isascii() or (separator != "\t" and "\t" in text)
        yield line, [cell.strip() for cell in cells] if needs_strip else cells


def _split_quoted(
    source: Source, line: int, text: str, lines_below: Iterator[tuple[int, str]], separator: str
) -> list[str]:
    """Return the cells of the row that begins with `text`.

    A quoted cell may span several lines, which are then taken from `lines_below`.
    """
    row_lines = (f"{part}\n" for _, part in chain([(line, text)], lines_below))
    reader = csv.reader(row_lines, delimiter=separator, strict=True, skipinitialspace=True)
    try:
        cells = next(reader)
    except csv.Error as error:
        if reader.line_num > 1 or (separator != "\t" and text.count('"') % 2):
            raise source.line_error(line, _UNCLOSED_QUOTE) from error
        # The line is not strict CSV, so it is read leniently. Between tabs, such quotes are part of
        # the text: PPanGGOLiN, for one, writes "a" "b" in one cell.
        quote = None if separator == "\t" else '"'
        return next(csv.reader([text], delimiter=separator, quotechar=quote))
    # Two stray quotes make one cell of all the rows between them. The later lines of such a cell
    # hold as many separators as a whole row does.
    separator_counts = (part.count(separator) for cell in cells for part in cell.split("\n")[1:])
    if reader.line_num > 1 and any(0 < len(cells) - 1 <= count for count in separator_counts):
        raise source.line_error(line, _UNCLOSED_QUOTE)
    return cells
