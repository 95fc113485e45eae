"""Formatting columns as the lines of a CSV or TSV file, fast enough for millions of cells.

Result tables and the files for Neo4j's bulk import are written with these functions. They work on
whole columns, and produce bytes.
"""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray


def format_numbers(values: NDArray[Any]) -> list[bytes]:
    """Return the text of each number in a one-dimensional array. NaN becomes an empty cell."""
    # orjson writes the shortest exact digits of a whole array in one call, as b"[1.5,null,2.0]".
    json_list = orjson.dumps(np.ascontiguousarray(values), option=orjson.OPT_SERIALIZE_NUMPY)
    # The last slice drops the one empty cell that an empty array would give.
    cells = json_list[1:-1].replace(b"null", b"").split(b",")[: len(values)]
    # JSON has no infinity, so orjson wrote null for that too.
    for row in np.flatnonzero(np.isinf(values)):
        cells[row] = str(values[row]).encode()
    return cells


def quote_cell(text: str) -> str:
    """Return a cell in double quotes, inside which it may hold any separator."""
    return '"' + text.replace('"', '""') + '"'


def join_into_lines(columns: Sequence[Iterable[bytes]], separator: bytes) -> bytes:
    """Join columns of cells into one line for each row. Every line ends in a line feed."""
    return b"\n".join([*map(separator.join, zip(*columns, strict=True)), b""])


def format_integer_lines(columns: Sequence[NDArray[Any]], ending: bytes = b"") -> bytes:
    """Format columns of non-negative integers as comma-separated lines.

    `ending` is appended to every line, before its line feed. Leading zeros pad each column to one
    width. All lines then have the same length, so the text is a matrix of bytes, of shape (rows,
    line length), in which one decimal place of all rows is filled in at a time.
    """
    widths = [len(str(column.max(initial=0))) for column in columns]
    template = b",".join(b"0" * width for width in widths) + ending + b"\n"
    text = np.frombuffer(bytearray(template * len(columns[0])), np.uint8).reshape(-1, len(template))
    # A column's digits end just before these positions. Each column is followed by one comma.
    ends = np.cumsum(np.add(widths, 1)) - 1
    for column, width, end in zip(columns, widths, ends, strict=True):
        # Nine digits always fit into 32 bits, in which division is faster.
        remaining: NDArray[Any] = column.astype(np.uint32 if width <= 9 else np.uint64)
        for position in reversed(range(end - width, end)):
            tens = remaining // 10
            text[:, position] = (remaining - 10 * tens).astype(np.uint8) + ord("0")
            remaining = tens
    return text.tobytes()
