"""Definitions of gene families."""

import re
from dataclasses import replace
from typing import Literal

import pandas as pd

from phylomotif.loaders.reading.column_roles import FAMILY_COLUMNS, key
from phylomotif.loaders.reading.source import Source
from phylomotif.loaders.reading.table import check_ids, peek, with_header, without_header

FamilyFormat = Literal["table", "ncbi"]

_NCBI = ["id", "category", "name", "gene", "pathway"]
_COLUMNS = {
    "name": (
        "name",
        "description",
        "annotation",
        "product",
        "function",
        "definition",
        "sequence name",
        "element name",
    ),
    "gene": ("gene", "gene name", "symbol", "preferred name"),
    "category": ("category", "cog category", "func"),
    "pathway": ("pathway",),
}


def describes_families(source: Source) -> bool:
    """Whether a table says what families are, where another might say which genes they have."""
    if "def.tab" in source.path.name.lower():
        return True
    heads = {key(cell) for _, cells in peek(source)[0][:10] for cell in cells}
    return not heads.isdisjoint(map(key, _COLUMNS["name"]))


def read_families(
    source: Source, *, format: FamilyFormat | None = None
) -> tuple[FamilyFormat, pd.DataFrame]:
    """The format, and a table with `id` and any of `name`, `gene`, `category` and `pathway`."""
    if not source.encoding and (format == "ncbi" or "def.tab" in source.path.name.lower()):
        source = replace(source, encoding="windows-1252")  # As NCBI publishes it.
    first, rest = peek(source, spaces=False)
    if format == "ncbi" or (not format and re.fullmatch(r"(ar)?[CK]OG\d+", first[0][1][0])):
        format, width = "ncbi", max(7, len(first[0][1]))
        header = _NCBI + [""] * (width - len(_NCBI))
        table = without_header(source, first, rest, header, needed=3)
    else:
        format, table = "table", with_header(source, first, rest)
    used = {"id": table.need("id", *FAMILY_COLUMNS, "query")}
    for name, spellings in _COLUMNS.items():
        if (column := table.find(*spellings)) is not None:
            used[name] = column
    table.report_unused(used.values())
    lines, columns = table.columns()
    check_ids(source, lines, columns[used["id"]], "family")
    cells = {name: [cell or None for cell in columns[column]] for name, column in used.items()}
    if table.has("query", "seed ortholog"):  # eggNOG-mapper writes a dash for nothing.
        cells = {name: [None if c == "-" else c for c in own] for name, own in cells.items()}
    return format, pd.DataFrame(cells)
