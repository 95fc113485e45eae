"""Writing tab-separated tables, in which no cell can act as a formula in a spreadsheet."""

import gzip
import re
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pandas as pd

from phylomotif.fast_csv import format_numbers, join_into_lines, quote_cell
from phylomotif.files import open_output

#: Text that begins with =, +, - or @, after any apostrophes and spaces. A lone plus or minus, as
#: for a strand, is no formula.
_FORMULA = re.compile(r"(?![+-]\Z)'*\s*[=+\-@]")
_NEEDS_QUOTES = re.compile('[\t\r\n"]')
#: This many rows are turned into text at a time. The value only bounds the memory that is used.
_ROWS_AT_ONCE = 1 << 15


def _encode_cell(value: Any) -> bytes:
    """Return a cell's text, with an apostrophe in front if a spreadsheet would run it."""
    if isinstance(value, list | tuple):
        value = ",".join(map(str, value))
    if not isinstance(value, str):
        value = "" if pd.isna(value) is True else str(value)  # Of an array, `isna` is an array.
    elif _FORMULA.match(value):
        value = f"'{value}"
    return (quote_cell(value) if _NEEDS_QUOTES.search(value) else value).encode()


def _encode_column(column: "pd.Series[Any]") -> list[bytes]:
    """Return the text of each cell of a column, in the quickest way that its dtype allows."""
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "iuf":
        return format_numbers(column.to_numpy())
    if pd.api.types.is_object_dtype(column):
        return list(map(_encode_cell, column))
    # Each distinct value is encoded once. A missing one has the code -1, which is the last text.
    codes, values = column.factorize()
    return list(np.array([*map(_encode_cell, values.tolist()), b""], object)[codes].tolist())


def as_tsv(table: pd.DataFrame, *, header: bool = True) -> str:
    """Return a table as text. A list is joined by commas, and a missing value is an empty cell."""
    headings = [[_encode_cell(name)] for name in table.columns] if header else []
    columns = [_encode_column(column) for _, column in table.items()]
    return (join_into_lines(headings, b"\t") + join_into_lines(columns, b"\t")).decode()


def write_tsv(path: Path | str, table: pd.DataFrame | Iterable[pd.DataFrame]) -> None:
    """Write a table to a file, whole or not at all. A name that ends in `.gz` is compressed.

    A table too large for memory may come as an iterable of chunks. The first gives the header, so
    there must be at least one.
    """
    chunks = [table] if isinstance(table, pd.DataFrame) else table
    with ExitStack() as open_files:
        stream: BinaryIO | gzip.GzipFile = open_files.enter_context(open_output(path))
        if Path(path).suffix == ".gz":
            stream = open_files.enter_context(gzip.GzipFile("", "wb", 1, stream))  # 1 is fastest.
        for i, chunk in enumerate(chunks):
            for first_row in range(0, len(chunk) or 1, _ROWS_AT_ONCE):
                rows = chunk.iloc[first_row : first_row + _ROWS_AT_ONCE]
                stream.write(as_tsv(rows, header=i == first_row == 0).encode())
