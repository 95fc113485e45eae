"""Reading tables as people and spreadsheets save them, row by row and with line numbers.

`read_table` is the usual entry point. A reader that must first see whether its file has a header
calls `peek_rows`, and passes the result to `table_with_header` or `table_without_header`.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from statistics import median_low

from phylomotif.errors import PhylomotifError, quoted
from phylomotif.loaders.reading.column_roles import ID_HEADINGS, name_key
from phylomotif.loaders.reading.delimited import PREVIEW_LINES, text_rows
from phylomotif.loaders.reading.source import Row, Source
from phylomotif.loaders.reading.workbook import workbook_rows
from phylomotif.loaders.traits.mlst import refuse_mlst_output
from phylomotif.notices import log
from phylomotif.values import is_unknown, parse_yes_no

#: The largest table that is held in memory whole. The limit is a judgement, and is there so that
#: a wrong file gives an error before it exhausts the memory.
MAX_CELLS = 20_000_000
#: A row with one of these cells, as `name_key` writes them, is likely to be the header.
_HEADER_CLUES = {"id", "name", "species", *ID_HEADINGS}
#: A last row that begins with one of these holds the sums of the columns.
_TOTAL_LABELS = ("total", "totals", "total:", "grand total", "sum")
#: A short row with only one of these words ends the table, if no full row follows it.
_APPENDIX_TITLES = ("references", "reference", "sources", "notes", "legend", "footnotes")
#: The usual way out when an id is repeated.
_KEEP_ONE = "Keep one, or rename one."
#: A row's line number, all its cells, and the cells of some chosen columns.
_RowWithSelection = tuple[int, list[str], list[str]]
#: Takes a row's ordinal number, from 1, and its cells, and returns the new cells.
_RowAdapter = Callable[[int, list[str]], list[str]]


@dataclass(frozen=True)
class Table:
    """A header and the rows below it.

    Attributes
    ----------
    header_line
        The number of the header's line, or of the first row's if the file has no header.
    header
        The name of each column.
    preview
        The cells of the first rows, for judging what a column holds without consuming `rows`.
        They may include comments or totals, and are ragged if the file has no header.
    rows
        All rows below the header, each exactly as wide as it. They can be read only once.
    """

    source: Source
    header_line: int
    header: list[str]
    preview: list[list[str]]
    rows: Iterator[Row]

    def header_error(self, problem: str) -> PhylomotifError:
        """Return the error for a problem with the header or with whole columns."""
        return self.source.line_error(self.header_line, problem)

    def find_column(self, *names: str) -> int | None:
        """Try these names in order, and return the position of the first that heads a column.

        Return None if none does. Letter case, spaces and punctuation do not matter. A table with
        two columns of the matching name is refused.
        """
        headings = [name_key(heading) for heading in self.header]
        for name in map(name_key, names):
            if headings.count(name) > 1:
                repeated = self.header[headings.index(name)]
                raise self.header_error(f"two columns are called {repeated!r}. Keep one.")
            if name in headings:
                return headings.index(name)
        return None

    def require_column(self, *names: str) -> int:
        """Return a column's position as `find_column` does, but refuse a table that lacks it."""
        if (position := self.find_column(*names)) is None:
            raise self.header_error(
                f"no column is called {names[0]!r}; the header has {quoted(self.header, 12)}. "
                "Name the columns on the first line."
            )
        return position

    def has_columns(self, *names: str) -> bool:
        """Tell whether every one of these names heads a column."""
        return set(map(name_key, names)) <= set(map(name_key, self.header))

    def check_headings(self, headings: Collection[str], noun: str) -> None:
        """Refuse an empty or repeated heading. `noun`, such as "gene", is for the message."""
        check_ids(self.source, [self.header_line] * len(headings), headings, noun)

    def with_layout(self, header: list[str], adapt: _RowAdapter) -> "Table":
        """Return this table with a new header, and with each row converted to fit it by `adapt`."""
        first_rows = [adapt(i, cells) for i, cells in enumerate(self.preview, 1)]
        rows = ((line, adapt(i, cells)) for i, (line, cells) in enumerate(self.rows, 1))
        return Table(self.source, self.header_line, header, first_rows, rows)

    def unused_columns(self, used: Collection[int | None]) -> list[str]:
        """Return the names of the named columns whose positions are not in `used`."""
        return [name for i, name in enumerate(self.header) if name and i not in used]

    def report_unused(self, used: Collection[int | None]) -> None:
        """Tell the user which columns are not read, given the positions of those that are."""
        if names := self.unused_columns(used):
            log.info("%s: the columns %s are not used.", self.source, quoted(names))

    def rows_with_selection(self, positions: Sequence[int]) -> Iterator[_RowWithSelection]:
        """Yield each row's line number, all its cells, and those at the ascending `positions`."""
        start, stop = positions[0], positions[-1] + 1
        # Adjacent columns are taken as a slice, which is faster in a wide matrix.
        are_adjacent = stop - start == len(positions)
        for line, cells in self.rows:
            yield line, cells, cells[start:stop] if are_adjacent else [cells[i] for i in positions]

    def read_columns(self) -> tuple[Sequence[int], list[Sequence[str]]]:
        """Read all rows, and return their line numbers and the cells of each column.

        A table of over `MAX_CELLS` cells is refused.
        """
        rows = list(islice(self.rows, MAX_CELLS // len(self.header)))
        if excess_row := next(self.rows, None):
            problem = f"over {MAX_CELLS:,} cells. Split the table."
            raise self.source.line_error(excess_row[0], problem)
        lines, cells = zip(*rows, strict=True)
        return lines, list(zip(*cells, strict=True))


def is_workbook(path: Path) -> bool:
    """Tell by its extension whether a file is an Excel or OpenDocument workbook."""
    return path.name.lower().removesuffix(".gz").endswith((".xlsx", ".xlsm", ".xls", ".ods"))


def read_table(source: Source, *, split_on_spaces: bool = True) -> Table:
    """Open a table that has a header. With `split_on_spaces`, spaces may separate its columns."""
    return table_with_header(source, *peek_rows(source, split_on_spaces=split_on_spaces))


def peek_rows(source: Source, *, split_on_spaces: bool = True) -> tuple[list[Row], Iterator[Row]]:
    """Return a list of the first rows of a text table or workbook, and an iterator over the rest.

    Empty rows are skipped, and cells lose the spaces around them. With `split_on_spaces`, spaces
    may separate the columns of a text table.
    """
    rows = workbook_rows(source) if is_workbook(source.path) else text_rows(source, split_on_spaces)
    if not (first_rows := list(islice(rows, PREVIEW_LINES))):
        raise source.line_error(1, "the file is empty. Export it again.")
    return first_rows, rows


def table_with_header(source: Source, first_rows: list[Row], rest: Iterator[Row]) -> Table:
    """Make a table from the result of `peek_rows`, finding the header below any titles.

    The header is the first row that has as many filled cells as the rows usually have, or that
    names an id column and stands above values. A header that leaves out the name of the first
    column, as R writes it, is moved one column to the right. The headerless output of the program
    mlst is refused.
    """
    refuse_mlst_output(source, first_rows)
    # Titles stand at the top, so the lower half of the first rows shows what is usual.
    lower_half = first_rows[len(first_rows) // 2 :]
    usual_filled = median_low(_count_filled(cells) for _, cells in lower_half)
    # The loop stops at the header, and leaves its variables set for the code below.
    for index in range(len(first_rows)):
        line, header = first_rows[index]
        below = [cells for _, cells in first_rows[index + 1 :]]
        has_id_heading = any(name_key(name) in _HEADER_CLUES for name in header)
        if not has_id_heading and _lacks_first_heading(header, below):
            guess = f"{header[0]!r} is taken to head the second column"
            log.warning(f"{source}: the header is one name short, so {guess}.")
            header = ["", *header]
        heads_values = has_id_heading and _count_filled(header) > 1 and _begins_with_values(below)
        # The first cell counts as filled, because a matrix often has an empty corner.
        if 1 + _count_filled(header[1:]) >= usual_filled or heads_values:
            break
    widths = Counter(len(cells) for cells in (header, *below))
    # A table may have a few odd rows, but not three widths of which none has a majority.
    if len(widths) > 2 and max(widths.values()) <= widths.total() / 2:
        problem = f"the rows have from {min(widths):,} to {max(widths):,} cells"
        advice = "docs/reference/formats.md lists the formats that are read."
        raise source.line_error(line, f"{problem}, so this is no table. {advice}")
    if index > 0:
        log.info("%s: the header is on line %d; what stands above it is skipped.", source, line)
    if not below:
        raise source.line_error(line, "there are no rows below the header. Export the table again.")
    # Trailing separators give the header empty cells, which are no columns.
    width = max(i for i, name in enumerate(header) if name) + 1
    rows = _data_rows(source, chain(first_rows[index + 1 :], rest), width, min_cells=width)
    return Table(source, line, header[:width], [_fit_width(cells, width) for cells in below], rows)


def table_without_header(
    source: Source, first_rows: list[Row], rest: Iterator[Row], header: list[str], *, min_cells: int
) -> Table:
    """Make a table from the result of `peek_rows` for a file that has no header of its own.

    `header` names the columns. A row may end after `min_cells` cells, and is then padded.
    """
    rows = _data_rows(source, chain(first_rows, rest), len(header), min_cells)
    return Table(source, first_rows[0][0], header, [cells for _, cells in first_rows], rows)


def check_ids(
    source: Source, lines: Iterable[int], ids: Collection[str], noun: str, remedy: str = _KEEP_ONE
) -> None:
    """Refuse an id that is empty or repeated.

    `lines` gives the line number of each id. `noun` says what an id names, such as "organism", and
    `remedy` ends the message about a repeat.
    """
    if len(set(ids)) == len(ids) and "" not in ids:
        return
    line_by_id: dict[str, int] = {}
    for line, name in zip(lines, ids, strict=True):
        if not name:
            advice = "Name it, or remove it if it only holds units or notes."
            raise source.line_error(line, f"the {noun} has no name. {advice}")
        if name in line_by_id:
            place = "twice" if line_by_id[name] == line else f"on line {line_by_id[name]} too"
            others = [other for other, count in Counter(ids).items() if count > 1 and other != name]
            also = f" Also repeated: {quoted(others)}." if others else ""
            raise source.line_error(line, f"the {noun} {name!r} is {place}.{also} {remedy}")
        line_by_id[name] = line


def _count_filled(cells: list[str]) -> int:
    return len(cells) - cells.count("")


def _fit_width(cells: list[str], width: int) -> list[str]:
    """Return a row cut, or padded with empty cells, to this width."""
    return (cells + [""] * width)[:width]


def _begins_with_values(rows: list[list[str]]) -> bool:
    """Tell whether the first of these rows holds a value after its id, and so is no header.

    A value is yes or no, a mark for unknown, a cell that begins with a digit, or a cell that recurs
    lower in its column.
    """
    for i, cell in enumerate(rows[0][1:] if rows else [], 1):
        is_value = parse_yes_no(cell) is not None or is_unknown(cell) or cell[0].isdigit()
        if cell and (is_value or any(cells[i : i + 1] == [cell] for cells in rows[1:])):
            return True
    return False


def _lacks_first_heading(header: list[str], below: list[list[str]]) -> bool:
    """Tell whether a header is one cell shorter than every row of values, as R writes it."""
    is_one_short = all(header) and all(len(cells) == len(header) + 1 for cells in below)
    return is_one_short and any(cells[-1] for cells in below) and _begins_with_values(below)


def _data_rows(source: Source, rows: Iterator[Row], width: int, min_cells: int) -> Iterator[Row]:
    """Yield the rows at exactly `width` cells, without comments, an appendix or a row of totals.

    A comment is a single cell that begins with ``#`` or a Markdown fence, and is recognised only if
    `width` is above 1. An appendix begins with one of `_APPENDIX_TITLES`. Any other row is refused
    if it has fewer than `min_cells` cells, or a filled cell beyond `width`.
    """
    # Each row is yielded only when the next has been read, since the last one may hold totals.
    previous: Row | None = None
    has_several_rows = False
    for line, cells in rows:
        if len(cells) != width:
            if len(cells) == 1 and cells[0].startswith(("#", "```")):
                continue
            if len(cells) < min_cells or any(cells[width:]):
                is_title = previous is not None and name_key("".join(cells)) in _APPENDIX_TITLES
                # Below a title all the rows are looked at, and otherwise only the next one.
                widths_below = [len(row[1]) for row in islice(rows, None if is_title else 1)]
                if is_title and width not in widths_below:
                    log.info("%s: the %s from line %d on are left out.", source, cells[0], line)
                    break
                may_be_cut = previous is not None and not widths_below and len(cells) < width
                remedy = "get the file again if it was cut short" if may_be_cut else "the header"
                row_text = f"{len(cells):,} cells, beginning {cells[0][:60]!r}"
                problem = f"{row_text}, where the table has {width:,} columns."
                raise source.line_error(line, f"{problem} Mend the row, or {remedy}.")
            cells = _fit_width(cells, width)
        if previous:
            has_several_rows = True
            yield previous
        previous = line, cells
    if previous is None:
        raise PhylomotifError(f"{source} has only comments below its header. Export it again.")
    line, cells = previous
    if has_several_rows and cells[0].lower() in _TOTAL_LABELS:
        log.info("%s: line %d holds totals, and is left out.", source, line)
    else:
        yield previous
