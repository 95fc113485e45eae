"""Leaving out the rows of an antibiogram that a program predicted from the genome.

The BV-BRC database exports predicted and measured phenotypes in one table. To test genes against
predictions that were made from those genes would be circular.
"""

import re
from collections.abc import Sequence
from itertools import compress

from phylomotif.loaders.reading.column_roles import name_key
from phylomotif.loaders.reading.table import Table
from phylomotif.notices import log
from phylomotif.values import is_unknown_or_dash

_PREDICTION = re.compile(r"computational|predict|in[ _-]?silico|classifier|xgboost", re.IGNORECASE)


def drop_predicted_rows(
    table: Table, lines: Sequence[int], cells: list[Sequence[str]]
) -> tuple[Sequence[int], list[Sequence[str]]]:
    """Return the rows' line numbers and each column's cells, without the predicted rows.

    BV-BRC marks a prediction with "Computational Method" in the column Evidence, and names the
    program in the column Computational Method. Its older tables have "Computational Prediction" as
    the laboratory typing method. Any column whose heading ends in "evidence" or "method" is
    searched for such words. A sheet in which every row is predicted is refused.
    """
    # These are the line numbers of the predicted rows.
    predicted: set[int] = set()
    for heading, column in zip(map(name_key, table.header), cells, strict=True):
        if heading.endswith("computationalmethod"):
            marks = {cell for cell in set(column) if not is_unknown_or_dash(cell)}
        elif heading.endswith(("evidence", "method")):
            marks = set(filter(_PREDICTION.search, set(column)))
        else:
            continue
        predicted.update(line for line, cell in zip(lines, column, strict=True) if cell in marks)
    if not predicted:
        return lines, cells
    if len(predicted) == len(lines):
        problem = "every row is a computational prediction, not a measurement."
        why = "Genes would only be compared with another program's reading of them."
        raise table.source.line_error(lines[0], f"{problem} {why} Export the laboratory's results.")
    log.warning(
        f"{table.source}: {len(predicted):,} of {len(lines):,} rows are computational predictions, "
        f"not measurements, and are left out. The first is on line {min(predicted)}."
    )
    is_kept = [line not in predicted for line in lines]
    return list(compress(lines, is_kept)), [list(compress(column, is_kept)) for column in cells]
