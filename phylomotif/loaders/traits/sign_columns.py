"""Sheets that keep the signs of MICs, such as <= and >, in a column beside the numbers."""

from collections.abc import Mapping
from dataclasses import replace
from difflib import SequenceMatcher

from phylomotif.loaders.reading.column_roles import key
from phylomotif.loaders.traits.trait_columns import Column
from phylomotif.notices import log
from phylomotif.values import SIGNS, is_unknown, measured


def with_sign(sign: str, cell: str) -> str:
    """A number with its sign before it. Any other cell is returned as it is."""
    return sign + cell if measured(cell) is not None and measured(sign + cell) else cell


def with_signs_joined(columns: Mapping[int, Column], header_line: int) -> dict[int, Column]:
    """The columns by position, with each column of signs merged into the numbers beside it."""
    joined = dict(columns)
    for position, signs in columns.items():
        if not (all(cell in SIGNS or is_unknown(cell) for cell in signs.cells) and signs.known):
            continue
        if (partner := _partner(columns, position, header_line)) is not None:
            numbers = joined[partner]
            joined[partner] = replace(
                numbers, cells=list(map(with_sign, signs.cells, numbers.cells))
            )
            del joined[position]
            log.info("%s: %r gives the signs of %r.", signs.source, signs.name, numbers.name)
    return joined


def _partner(columns: Mapping[int, Column], position: int, header_line: int) -> int | None:
    """The neighbour that holds numbers. Of two, it is the one that the signs are named for."""
    signs = columns[position]
    likeness = {
        at: _shared_length(key(signs.name), key(columns[at].name))
        for at in (position - 1, position + 1)
        if at in columns and columns[at].kind == "numeric" and not columns[at].numbers_the_rows
    }
    if len(likeness) == 2 and len(set(likeness.values())) == 1:
        before, after = (columns[at].name for at in likeness)
        raise signs.source.fault(
            header_line,
            f"the signs in the column {signs.name!r} may belong to {before!r} or to {after!r}. "
            f"Name it for its numbers, as in {after + ' sign'!r}.",
        )
    return max(likeness, key=likeness.__getitem__, default=None)


def _shared_length(first: str, second: str) -> int:
    """The length of the longest text in both names, unless it is short enough to be chance."""
    length = SequenceMatcher(None, first, second).find_longest_match().size
    return length if length >= min(3, len(second)) else 0
