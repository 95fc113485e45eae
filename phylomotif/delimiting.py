"""Millions of cells as lines of delimited text, quickly."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray


def number_cells(values: NDArray[Any]) -> list[bytes]:
    """The text of each number. NaN is an empty cell."""
    # orjson writes the shortest exact digits of a whole array, in one call.
    listed = orjson.dumps(np.ascontiguousarray(values), option=orjson.OPT_SERIALIZE_NUMPY)
    cells = listed[1:-1].replace(b"null", b"").split(b",")[: len(values)]
    for row in np.flatnonzero(np.isinf(values)):
        cells[row] = str(values[row]).encode()
    return cells


def quoted(text: str) -> str:
    """A cell in quotes, which may then hold any separator."""
    return '"' + text.replace('"', '""') + '"'


def lines(columns: Sequence[Iterable[bytes]], separator: bytes) -> bytes:
    """A line for each row of these columns of cells."""
    return b"\n".join([*map(separator.join, zip(*columns, strict=True)), b""])


def number_lines(columns: Sequence[NDArray[Any]], ending: bytes = b"") -> bytes:
    """A line for each row of whole numbers from 0 up, parted by commas and followed by `ending`.

    Zeros pad each column to one width, so that all its rows are written at once.
    """
    widths = [len(str(column.max(initial=0))) for column in columns]
    blank = b",".join(b"0" * width for width in widths) + ending + b"\n"
    text = np.frombuffer(bytearray(blank * len(columns[0])), np.uint8).reshape(-1, len(blank))
    for column, width, end in zip(columns, widths, np.cumsum(np.add(widths, 1)) - 1, strict=True):
        rest: NDArray[Any] = column.astype(np.uint32 if width < 10 else np.uint64)
        for place in range(end - 1, end - 1 - width, -1):
            tens = rest // 10
            text[:, place], rest = (rest - 10 * tens).astype(np.uint8) + ord("0"), tens
    return text.tobytes()
