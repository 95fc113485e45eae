"""Tables as people and spreadsheets save them, read row by row with their line numbers."""

import io
import zlib
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from statistics import median_low

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from phylomotif.errors import PhylomotifError, some
from phylomotif.loaders.reading import text
from phylomotif.loaders.reading.column_roles import FAMILY_COLUMNS, ORGANISM_COLUMNS, key
from phylomotif.loaders.reading.delimited import text_rows
from phylomotif.loaders.reading.source import Row, Source
from phylomotif.loaders.traits.mlst import refuse_mlst_output
from phylomotif.notices import log
from phylomotif.values import flag, is_unknown

LARGEST_WORKBOOK = 50 << 20
_NOTE_SHEETS = ("readme", "notes", "legend", "key", "info", "about", "instructions", "contents")
MOST_CELLS = 20_000_000
_SAMPLE = 50
_TOTALS = ("total", "totals", "total:", "grand total", "sum")
_ID_NAMES = {"id", "name", "species", *FAMILY_COLUMNS, *ORGANISM_COLUMNS}
_APPENDICES = ("references", "reference", "sources", "notes", "legend", "footnotes")


@dataclass(frozen=True)
class Table:
    """A header and the rows below it, each exactly as wide. `rows` can be read once.

    `sample` holds the first rows as they stand in the file, for telling what a column contains.
    """

    source: Source
    line: int
    header: list[str]
    sample: list[list[str]]
    rows: Iterator[Row]

    def find(self, *names: str) -> int | None:
        """The column with the first of these names, whatever its letter case and punctuation."""
        keys = [key(name) for name in self.header]
        for name in map(key, names):
            if keys.count(name) > 1:
                raise self.source.fault(
                    self.line,
                    f"two columns are called {self.header[keys.index(name)]!r}. Keep one.",
                )
            if name in keys:
                return keys.index(name)
        return None

    def need(self, *names: str) -> int:
        """As `find`, for a column that must be there."""
        if (column := self.find(*names)) is None:
            raise self.source.fault(
                self.line,
                f"no column is called {names[0]!r}; the header has {some(self.header, 12)}. "
                "Name the columns on the first line.",
            )
        return column

    def has(self, *names: str) -> bool:
        """Whether each of these names heads a column."""
        return set(map(key, names)) <= set(map(key, self.header))

    def rewritten(self, header: list[str], row: Callable[[int, list[str]], list[str]]) -> "Table":
        """The same table in another layout. `row` takes a row's count from 1, and its cells."""
        sample = [row(count, cells) for count, cells in enumerate(self.sample, 1)]
        rows = ((line, row(count, cells)) for count, (line, cells) in enumerate(self.rows, 1))
        return Table(self.source, self.line, header, sample, rows)

    def unused(self, used: Collection[int | None]) -> list[str]:
        """The names of the columns other than these."""
        return [name for i, name in enumerate(self.header) if name and i not in used]

    def report_unused(self, used: Collection[int | None]) -> None:
        if unused := self.unused(used):
            log.info("%s: the columns %s are not used.", self.source, some(unused))

    def rows_with(self, columns: Sequence[int]) -> Iterator[tuple[int, list[str], list[str]]]:
        """Each row's line, its cells, and those of them that are in these rising columns."""
        first, end = columns[0], columns[-1] + 1
        together = end - first == len(columns)
        for line, cells in self.rows:
            yield line, cells, cells[first:end] if together else [cells[i] for i in columns]

    def columns(self) -> tuple[Sequence[int], list[Sequence[str]]]:
        """Read all rows, and give their line numbers and the cells of each column."""
        rows = list(islice(self.rows, MOST_CELLS // len(self.header)))
        if beyond := next(self.rows, None):
            raise self.source.fault(beyond[0], f"over {MOST_CELLS:,} cells. Split the table.")
        lines, cells = zip(*rows, strict=True)
        return lines, list(zip(*cells, strict=True))


def is_workbook(path: Path) -> bool:
    """Is this a spreadsheet's own file, by its name?"""
    return path.name.lower().removesuffix(".gz").endswith((".xlsx", ".xlsm", ".xls", ".ods"))


def read_table(source: Source, *, spaces: bool = True) -> Table:
    """Read a table with a header. `spaces` lets single spaces separate its columns."""
    return with_header(source, *peek(source, spaces=spaces))


def peek(source: Source, *, spaces: bool = True) -> tuple[list[Row], Iterator[Row]]:
    """The first rows that are not empty, and the rest. Cells lose the spaces around them."""
    rows = _sheet_rows(source) if is_workbook(source.path) else text_rows(source, spaces)
    if not (first := list(islice(rows, _SAMPLE))):
        raise source.fault(1, "the file is empty. Export it again.")
    return first, rows


def with_header(source: Source, first: list[Row], rest: Iterator[Row]) -> Table:
    """Find the header among the first rows, below any titles.

    It is the first row that is as full as the rows usually are. A header that leaves out the
    name of the first column, as R writes it, is moved one column to the right.
    """
    refuse_mlst_output(source, first)
    usual = median_low(_filled(cells) for _, cells in first[len(first) // 2 :])
    for at, (line, header) in enumerate(first):  # noqa: B007
        below = [cells for _, cells in first[at + 1 :]]
        named = any(key(name) in _ID_NAMES for name in header)
        if not named and _lacks_corner(header, below):
            log.warning(
                "%s: the header is one name short, so %r is taken to head the second column.",
                source,
                header[0],
            )
            header = ["", *header]
        heads_data = named and _filled(header) > 1 and below and any(_values(below))
        if _filled(header) + (not header[0]) >= usual or heads_data:
            break
    widths = Counter(len(cells) for cells in (header, *below))
    if len(widths) > 2 and 2 * max(widths.values()) <= widths.total():
        raise source.fault(
            line,
            f"the rows have from {min(widths):,} to {max(widths):,} cells, so this is no table. "
            "docs/reference/formats.md lists the formats that are read.",
        )
    if at:
        log.info("%s: the header is on line %d; what stands above it is skipped.", source, line)
    if not below:
        raise source.fault(line, "there are no rows below the header. Export the table again.")
    header = header[: max(i for i, name in enumerate(header) if name) + 1]
    rows = _squared(source, chain(first[at + 1 :], rest), len(header), len(header))
    sample = [(cells + [""] * len(header))[: len(header)] for cells in below]
    return Table(source, line, header, sample, rows)


def without_header(
    source: Source, first: list[Row], rest: Iterator[Row], header: list[str], *, needed: int
) -> Table:
    """Give `header` to a table that has none. Its rows may stop after `needed` cells."""
    rows = _squared(source, chain(first, rest), len(header), needed)
    return Table(source, first[0][0], header, [cells for _, cells in first], rows)


def check_ids(
    source: Source,
    lines: Iterable[int],
    ids: Collection[str],
    what: str,
    remedy: str = "Keep one, or rename one.",
) -> None:
    """Refuse an id that is empty or repeated."""
    if len(distinct := set(ids)) == len(ids) and "" not in distinct:
        return
    seen: dict[str, int] = {}
    for line, name in zip(lines, ids, strict=True):
        if not name:
            raise source.fault(
                line,
                f"the {what} has no name. Name it, or remove it if it only holds units or notes.",
            )
        if name in seen:
            where = "twice" if seen[name] == line else f"on line {seen[name]} too"
            others = [other for other, n in Counter(ids).items() if n > 1 and other != name]
            more = f" Also repeated: {some(others)}." if others else ""
            raise source.fault(line, f"the {what} {name!r} is {where}.{more} {remedy}")
        seen[name] = line


def _filled(cells: list[str]) -> int:
    return len(cells) - cells.count("")


def _values(rows: list[list[str]]) -> Iterator[bool]:
    """For each cell of the first row but its id: is it a value, and so no column's name?"""
    for i, cell in enumerate(rows[0][1:], 1):
        if cell:
            known = flag(cell) is not None or is_unknown(cell) or cell[0].isdigit()
            yield known or any(cells[i : i + 1] == [cell] for cells in rows[1:])


def _lacks_corner(header: list[str], below: list[list[str]]) -> bool:
    return (
        all(header)
        and all(len(cells) == len(header) + 1 for cells in below)
        and any(cells[-1] for cells in below)
        and any(_values(below))
    )


def _squared(source: Source, rows: Iterator[Row], width: int, needed: int) -> Iterator[Row]:
    held: Row | None = None
    earlier = False
    for line, cells in rows:
        if len(cells) != width:
            if len(cells) == 1 and cells[0].startswith(("#", "```")):
                continue
            if len(cells) < needed or any(cells[width:]):
                heads_appendix = held is not None and key("".join(cells)) in _APPENDICES
                below = [len(row[1]) for row in islice(rows, None if heads_appendix else 1)]
                if heads_appendix and width not in below:
                    log.info("%s: the %s from line %d on are left out.", source, cells[0], line)
                    break
                may_be_cut = held is not None and not below and len(cells) < width
                way = "get the file again if it was cut short" if may_be_cut else "the header"
                raise source.fault(
                    line,
                    f"{len(cells):,} cells, beginning {cells[0][:60]!r}, where the table has "
                    f"{width:,} columns. Mend the row, or {way}.",
                )
            cells = (cells + [""] * width)[:width]
        if held:
            earlier = True
            yield held
        held = line, cells
    if held is None:
        raise PhylomotifError(f"{source} has only comments below its header. Export it again.")
    if earlier and held[1][0].lower() in _TOTALS:
        log.info("%s: line %d holds totals, and is left out.", source, held[0])
    else:
        yield held


def _promise(sheet: CalamineSheet) -> tuple[int, bool]:
    """A sheet with rows and columns comes before a list, and one named for notes after others."""
    return min(sheet.height, sheet.width, 2), key(sheet.name) not in _NOTE_SHEETS


def _sheet_rows(source: Source) -> Iterator[Row]:
    try:
        with text.unpacked(source.path) as file:
            data = file.read(LARGEST_WORKBOOK + 1)
        if len(data) > LARGEST_WORKBOOK:
            raise PhylomotifError(f"{source} is over {LARGEST_WORKBOOK >> 20} MB. Save it as CSV.")
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        names = book.sheet_names
        if source.sheet is not None and source.sheet not in names:
            raise PhylomotifError(
                f"{source} has no sheet {source.sheet!r}. Give --sheet one of {some(names, 20)}."
            )
        wanted = [source.sheet] if source.sheet else names
        sheet = max(
            (book.get_sheet_by_name(n, load_merged_cells=False) for n in wanted), key=_promise
        )
        name, rows = sheet.name, sheet.to_python(skip_empty_area=False)
    except (CalamineError, EOFError, zlib.error) as error:
        raise PhylomotifError(
            f"{source} is damaged, or is no workbook ({error}). Save it again as xlsx or CSV."
        ) from error
    if source.sheet is None and len(names) > 1:
        log.info(
            "%s: reading the sheet %r of %s; --sheet picks another.", source, name, some(names)
        )
    margin = min((next(i for i, v in enumerate([*row, 0]) if v != "") for row in rows), default=0)
    for number, row in enumerate(rows, 1):
        cells = [
            str(int(value) if isinstance(value, float) and value.is_integer() else value).strip()
            for value in row[margin:]
        ]
        if any(cells):
            yield number, cells
