"""Leaving out the rows of an antibiogram that a program predicted from the genome."""

import re
from collections.abc import Sequence
from itertools import compress

from phylomotif.loaders.reading.column_roles import key
from phylomotif.loaders.reading.table import Table
from phylomotif.notices import log
from phylomotif.values import is_unset

_PREDICTION = re.compile(r"computational|predict|in[ _-]?silico|classifier|xgboost", re.IGNORECASE)


def measured_rows(
    table: Table, lines: Sequence[int], cells: list[Sequence[str]]
) -> tuple[Sequence[int], list[Sequence[str]]]:
    """The line numbers and columns of the rows that were measured in a laboratory.

    BV-BRC marks a prediction as "Computational Method" under Evidence, and names the program
    under Computational Method. Its older tables have "Computational Prediction" as typing method.
    """
    predicted: set[int] = set()
    for name, column in zip(map(key, table.header), cells, strict=True):
        if name.endswith("computationalmethod"):
            marks = {cell for cell in set(column) if not is_unset(cell)}
        elif name.endswith(("evidence", "method")):
            marks = set(filter(_PREDICTION.search, set(column)))
        else:
            continue
        predicted.update(line for line, cell in zip(lines, column, strict=True) if cell in marks)
    if not predicted:
        return lines, cells
    if len(predicted) == len(lines):
        raise table.source.fault(
            lines[0],
            "every row is a computational prediction, not a measurement. Genes would only be "
            "compared with another program's reading of them. Export the laboratory's results.",
        )
    log.warning(
        "%s: %s of %s rows are computational predictions, not measurements, and are left out. The "
        "first is on line %d.",
        *(table.source, f"{len(predicted):,}", f"{len(lines):,}", min(predicted)),
    )
    kept = [line not in predicted for line in lines]
    return list(compress(lines, kept)), [list(compress(column, kept)) for column in cells]
