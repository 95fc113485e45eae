"""Tab-separated tables in which no cell can act as a spreadsheet formula."""

import gzip
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TextIO

import numpy as np
import pandas as pd

from phylomotif.files import replacing

_FORMULA = re.compile(r"'*\s*[=+\-@]")


def defuse(value: object) -> object:
    """Put an apostrophe before text that a spreadsheet would run. Lists are joined by commas."""
    if isinstance(value, list | tuple):
        value = ",".join(map(str, value))
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def _defused(column: "pd.Series[Any]") -> "pd.Series[Any]":
    if pd.api.types.is_numeric_dtype(column):
        return column
    if pd.api.types.is_object_dtype(column):
        return column.map(defuse)
    codes, distinct = column.factorize()
    values = np.array([*map(defuse, distinct), None], object)
    return pd.Series(values[codes], column.index, object)


def print_tsv(table: pd.DataFrame, stream: TextIO, *, header: bool = True) -> None:
    safe = pd.DataFrame({defuse(name): _defused(column) for name, column in table.items()})
    safe.to_csv(stream, sep="\t", index=False, header=header, lineterminator="\n")


def write_tsv(path: Path | str, table: pd.DataFrame | Iterable[pd.DataFrame]) -> None:
    """Write a frame, or at least one chunk of one, whole or not at all. `.gz` compresses."""
    chunks = [table] if isinstance(table, pd.DataFrame) else table
    opener = gzip.open if Path(path).suffix == ".gz" else open
    with replacing(path) as draft, opener(draft, "wt", encoding="utf-8", newline="") as stream:
        for i, chunk in enumerate(chunks):
            print_tsv(chunk, stream, header=i == 0)
