"""Reading a table that describes gene families: their names, gene symbols and functions."""

import re
from dataclasses import replace
from typing import Literal

import pandas as pd

from phylomotif.loaders.reading.column_roles import FAMILY_HEADINGS, name_key
from phylomotif.loaders.reading.source import Source
from phylomotif.loaders.reading.table import (
    check_ids,
    peek_rows,
    table_with_header,
    table_without_header,
)

#: A "table" has a header. "ncbi" is the COG database's ``cog-20.def.tab``, which has none.
FamilyFormat = Literal["table", "ncbi"]

#: The seven columns of NCBI's file, of which the last two are not read. A row needs only the first
#: three.
_NCBI_HEADER = ["id", "category", "name", "gene", "pathway", "", ""]
#: The headings under which each property of a family may stand, in order of preference.
_HEADINGS = {
    "name": (
        "name", "description", "annotation", "product", "function", "definition", "sequence name",
        "element name",
    ),
    "gene": ("gene", "gene name", "symbol", "preferred name"),
    "category": ("category", "cog category", "func"),
    "pathway": ("pathway",),
}  # fmt: skip


def describes_families(source: Source) -> bool:
    """Tell whether a table describes families, rather than listing the genes that belong to them.

    The answer is yes if the file's name contains ``def.tab``, as NCBI's does, or if the table has a
    heading for the families' names, such as ``description``. The first ten rows are searched for
    such a heading, since titles may stand above the header.
    """
    if _has_ncbi_name(source):
        return True
    first_rows, _ = peek_rows(source)
    cell_keys = {name_key(cell) for _, cells in first_rows[:10] for cell in cells}
    return not cell_keys.isdisjoint(map(name_key, _HEADINGS["name"]))


def read_families(
    source: Source, *, format: FamilyFormat | None = None
) -> tuple[FamilyFormat, pd.DataFrame]:
    """Read the descriptions of families. With no `format`, a leading COG id means "ncbi".

    Return the format, and a frame with the column `id` and any of `name`, `gene`, `category` and
    `pathway`. An empty cell is missing in the frame.
    """
    if not source.encoding and (format == "ncbi" or _has_ncbi_name(source)):
        source = replace(source, encoding="windows-1252")  # NCBI publishes it in this encoding.
    first_rows, rest = peek_rows(source, split_on_spaces=False)
    _, top_cells = first_rows[0]
    if format == "ncbi" or (not format and re.fullmatch(r"(ar)?[CK]OG\d+", top_cells[0])):
        header = _NCBI_HEADER + [""] * (len(top_cells) - len(_NCBI_HEADER))
        format, table = "ncbi", table_without_header(source, first_rows, rest, header, min_cells=3)
    else:
        format, table = "table", table_with_header(source, first_rows, rest)
    positions = {"id": table.require_column("id", *FAMILY_HEADINGS, "query")}
    for name, headings in _HEADINGS.items():
        if (position := table.find_column(*headings)) is not None:
            positions[name] = position
    table.report_unused(positions.values())
    lines, columns = table.read_columns()
    check_ids(source, lines, columns[positions["id"]], "family")
    # eggNOG-mapper, which is known by `query` and `seed ortholog`, writes a dash for an empty cell.
    blanks = ("", "-") if table.has_columns("query", "seed ortholog") else ("",)
    cells = {
        name: [None if cell in blanks else cell for cell in columns[position]]
        for name, position in positions.items()
    }
    return format, pd.DataFrame(cells)


def _has_ncbi_name(source: Source) -> bool:
    return "def.tab" in source.path.name.lower()
