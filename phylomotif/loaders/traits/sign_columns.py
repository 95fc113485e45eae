"""Joining a column of censoring signs, such as <= and >, to the column of numbers beside it.

Some laboratories write a minimum inhibitory concentration of ``<=0.5`` in two cells, under
headings such as "CIP sign" and "CIP MIC".
"""

from collections.abc import Mapping
from dataclasses import replace
from difflib import SequenceMatcher

from phylomotif.loaders.reading.column_roles import name_key
from phylomotif.loaders.reading.table import Table
from phylomotif.loaders.traits.trait_columns import Column
from phylomotif.notices import log
from phylomotif.values import CENSORING_SIGNS, is_unknown, parse_measurement

#: Two headings are related if they share a run of this many characters, which is the length of a
#: drug's usual code, such as CIP. A shorter run is often shared by chance. This is a judgement.
_MIN_SHARED_LENGTH = 3


def prepend_sign(sign: str, cell: str) -> str:
    """Return the cell with `sign` before it, or unchanged unless both forms are measurements."""
    return sign + cell if parse_measurement(cell) and parse_measurement(sign + cell) else cell


def join_sign_columns(table: Table, columns: Mapping[int, Column]) -> dict[int, Column]:
    """Return the columns by their position, with each column of signs merged into its numbers."""
    joined = dict(columns)
    for position, signs in columns.items():
        has_only_signs = all(cell in CENSORING_SIGNS or is_unknown(cell) for cell in signs.cells)
        if not has_only_signs or not signs.cell_counts:
            continue
        if (neighbour := _find_numbers(table, columns, position)) is not None:
            numbers = joined[neighbour]
            signed_cells = list(map(prepend_sign, signs.cells, numbers.cells))
            joined[neighbour] = replace(numbers, cells=signed_cells)
            del joined[position]
            log.info("%s: %r gives the signs of %r.", signs.source, signs.name, numbers.name)
    return joined


def _find_numbers(table: Table, columns: Mapping[int, Column], sign_position: int) -> int | None:
    """Return the position of the column of numbers next to a column of signs, if there is one.

    If both neighbours hold numbers, the one whose heading shares the longer text with the signs'
    heading is chosen. A tie is refused.
    """
    sign_heading = columns[sign_position].name
    similarity = {
        i: _shared_length(name_key(sign_heading), name_key(columns[i].name))
        for i in (sign_position - 1, sign_position + 1)
        if i in columns and columns[i].kind == "numeric" and not columns[i].holds_row_numbers
    }
    if len(similarity) == 2 and len(set(similarity.values())) == 1:
        before, after = (columns[i].name for i in similarity)
        raise table.header_error(
            f"the signs in the column {sign_heading!r} may belong to {before!r} or to {after!r}. "
            f"Name it for its numbers, as in {after + ' sign'!r}."
        )
    return max(similarity, key=lambda i: similarity[i], default=None)


def _shared_length(sign_heading: str, number_heading: str) -> int:
    """Return the length of the longest text in both headings, or 0 if it may be there by chance.

    A short text still counts if it is the whole heading of the numbers.
    """
    length = SequenceMatcher(None, sign_heading, number_heading).find_longest_match().size
    return length if length >= min(_MIN_SHARED_LENGTH, len(number_heading)) else 0
