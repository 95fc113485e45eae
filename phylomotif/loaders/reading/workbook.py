"""Reading one sheet of an Excel or OpenDocument workbook as rows of text cells."""

import io
import zlib
from collections.abc import Iterator

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from phylomotif.errors import PhylomotifError, quoted
from phylomotif.loaders.reading.column_roles import name_key
from phylomotif.loaders.reading.source import Row, Source
from phylomotif.loaders.reading.text import open_unpacked
from phylomotif.notices import log

#: A workbook is compressed and is read into memory whole, so its size is limited. The number of
#: bytes is a judgement. Larger tables can be saved as text, which is read line by line.
_MAX_BYTES = 50 * 2**20
#: The names of sheets that usually explain the data rather than hold it.
_NOTE_SHEETS = ("readme", "notes", "legend", "key", "info", "about", "instructions", "contents")


def workbook_rows(source: Source) -> Iterator[Row]:
    """Yield the non-empty rows of the sheet that the source names, or else of the likeliest one.

    The likeliest sheet is the first of those that `_rank_sheet` ranks highest.

    Empty columns on the left are dropped. A row's number is the one that the spreadsheet shows.
    """
    try:
        with open_unpacked(source.path) as file:
            data = file.read(_MAX_BYTES + 1)
        if len(data) > _MAX_BYTES:
            raise PhylomotifError(f"{source} is over {_MAX_BYTES // 2**20} MB. Save it as CSV.")
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        names = workbook.sheet_names
        if source.sheet is not None and source.sheet not in names:
            advice = f"Give --sheet one of {quoted(names, 20)}."
            raise PhylomotifError(f"{source} has no sheet {source.sheet!r}. {advice}")
        candidates = [source.sheet] if source.sheet else names
        sheets = (workbook.get_sheet_by_name(name, load_merged_cells=False) for name in candidates)
        sheet = max(sheets, key=_rank_sheet)
        rows = sheet.to_python(skip_empty_area=False)
    except (CalamineError, EOFError, zlib.error) as error:
        problem = f"{source} is damaged, or is no workbook ({error})."
        raise PhylomotifError(f"{problem} Save it again as xlsx or CSV.") from error
    if source.sheet is None and len(names) > 1:
        choice = f"{sheet.name!r} of {quoted(names)}"
        log.info("%s: reading the sheet %s; --sheet picks another.", source, choice)
    indents = (next((i for i, value in enumerate(row) if value != ""), len(row)) for row in rows)
    margin = min(indents, default=0)
    for line, row in enumerate(rows, 1):
        cells = [_cell_text(value) for value in row[margin:]]
        if any(cells):
            yield line, cells


def _rank_sheet(sheet: CalamineSheet) -> tuple[int, bool]:
    """Prefer a sheet with two or more rows and columns, and then one not named for notes."""
    return min(sheet.height, sheet.width, 2), name_key(sheet.name) not in _NOTE_SHEETS


def _cell_text(value: object) -> str:
    """Return a cell as text. A workbook stores the id 562 as 562.0, which becomes "562" again."""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value).strip()
