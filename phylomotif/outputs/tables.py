"""Tab-separated tables in which no cell can act as a spreadsheet formula."""

import gzip
import re
from collections.abc import Iterable
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from phylomotif.files import writing

if TYPE_CHECKING:
    import polars as pl

#: A lone plus or minus, as for a strand, is text to a spreadsheet too.
_FORMULA = re.compile(r"(?![+-]\Z)'*\s*[=+\-@]")
_ROWS_AT_ONCE = 1 << 18


def _text(value: Any) -> str | None:
    """A cell's text, with an apostrophe in front if a spreadsheet would run it."""
    if isinstance(value, list | tuple):
        value = ",".join(map(str, value))
    if isinstance(value, str):
        return f"'{value}" if _FORMULA.match(value) else value or None
    return None if pd.isna(value) is True else str(value)


def _cells(column: "pd.Series[Any]") -> "pl.Series":
    import polars as pl

    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "iuf":
        return pl.Series(column.to_numpy(), nan_to_null=True)
    if pd.api.types.is_object_dtype(column):
        return pl.Series(list(map(_text, column)), dtype=pl.String)
    codes, distinct = column.factorize()
    # A missing value has the code -1.
    return pl.Series([*map(_text, distinct.tolist()), None], dtype=pl.String).gather(codes)


def as_tsv(table: pd.DataFrame, *, header: bool = True) -> str:
    """Lists are joined by commas, and a missing value is an empty cell."""
    import polars as pl

    cells = pl.DataFrame({_text(name) or "": _cells(column) for name, column in table.items()})
    return cells.write_csv(separator="\t", include_header=header)


def write_tsv(path: Path | str, table: pd.DataFrame | Iterable[pd.DataFrame]) -> None:
    """Write a frame, or at least one chunk of one, whole or not at all. `.gz` compresses."""
    chunks = [table] if isinstance(table, pd.DataFrame) else table
    packed = Path(path).suffix == ".gz"
    with (
        writing(path) as file,
        gzip.GzipFile("", "wb", 1, file) if packed else nullcontext(file) as stream,
    ):
        for i, chunk in enumerate(chunks):
            for row in range(0, len(chunk) or 1, _ROWS_AT_ONCE):
                part = chunk.iloc[row : row + _ROWS_AT_ONCE]
                stream.write(as_tsv(part, header=i == row == 0).encode())
