"""Finding the column of a trait sheet that names the organisms."""

import re
from collections.abc import Collection, Sequence

from phylomotif.errors import some
from phylomotif.loaders.organism_names import Renaming
from phylomotif.loaders.reading.column_roles import ORGANISM_COLUMNS, key
from phylomotif.loaders.reading.table import Table
from phylomotif.loaders.traits.long_traits import trait_column
from phylomotif.notices import log
from phylomotif.values import flag, is_text, is_unknown, measured

_ID_NAMES = (*ORGANISM_COLUMNS, "id", "name")
_SPECIES = re.compile(r"[A-Z](\. ?|[a-z]+[ _])[a-z]+\.?")


def id_column(
    table: Table, cells: list[Sequence[str]], organisms: Collection[str], renaming: Renaming
) -> int:
    """The column that holds most of `organisms`, or else the one that looks most like ids."""
    known = set(organisms)
    shared = [len(known.intersection(map(renaming.one, set(column)))) for column in cells]
    ids = (table.find(*_ID_NAMES) if table.header[0] else 0) or 0
    if not any(shared):
        ids = _telling_rows_apart(table, cells, ids)
    elif shared[ids] < max(shared):
        ids = shared.index(max(shared))
    names = [name for i, name in enumerate(table.header) if i != ids]
    are_values = names and all(is_unknown(name) or flag(name) is not None for name in names)
    are_values = are_values or not {"0", "1"}.isdisjoint(names)
    is_named = key(table.header[ids]) in ("", *_ID_NAMES)
    if (are_values and not is_named) or renaming.one(table.header[ids]) in known:
        raise table.source.fault(
            table.line,
            f"{some(table.header)} is a row of values. Put a header above it that names the "
            "traits, such as: organism, motile.",
        )
    return ids


def _telling_rows_apart(table: Table, cells: list[Sequence[str]], expected: int) -> int:
    """The `expected` column, unless it holds groups, as species or sites are, and another has ids.

    In a long sheet, ids tell apart the rows of each drug.
    """
    rows, drugs = len(cells[0]), trait_column(table)

    def distinct_rows(column: int) -> int:
        return len(set(zip(cells[column], cells[column if drugs is None else drugs], strict=True)))

    holds_species = all(map(_SPECIES.fullmatch, filter(None, set(cells[expected]))))
    is_named = key(table.header[expected]) in ("", *_ID_NAMES)
    distinct = distinct_rows(expected)
    if distinct == rows or (2 * distinct > rows and is_named and not holds_species):
        return expected

    def may_hold_ids(column: int) -> bool:
        name, values = key(table.header[column]), set(cells[column])
        if column == drugs or "" in values or distinct_rows(column) <= distinct:
            return False
        if name in _ID_NAMES or name.endswith(("id", "sample", "accession")):
            return holds_species or distinct_rows(column) >= max(0.9 * rows, 2 * distinct)
        are_names = all(is_text(value) and measured(value) is None for value in values)
        return are_names and distinct_rows(column) == rows and (holds_species or not is_named)

    # A column that is named as ids are goes before one that only looks like them.
    others = sorted(range(len(cells)), key=lambda i: key(table.header[i]) not in _ID_NAMES)
    if (ids := next(filter(may_hold_ids, others), None)) is not None:
        log.info(
            "%s: the column %r repeats its values, so %r is taken to name the organisms.",
            *(table.source, table.header[expected], table.header[ids]),
        )
        return ids
    if holds_species and drugs is not None and 2 * distinct <= rows:
        raise table.source.fault(
            table.line,
            f"the column {table.header[expected]!r} holds species ({some(set(cells[expected]))}), "
            "and no column tells their isolates apart. Add one that is called 'isolate'.",
        )
    return expected
