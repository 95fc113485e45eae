"""Long tables, in which a row names a family and an organism that has it."""

import re
from array import array
from dataclasses import replace

import numpy as np
import pandas as pd

from phylomotif.compute.arrays import Ints
from phylomotif.errors import PhylomotifError, some
from phylomotif.loaders import organism_names
from phylomotif.loaders.matrices.counts import Counts, empty_matrix
from phylomotif.loaders.matrices.presence import MOST_COPIES, Presence, no_family
from phylomotif.loaders.reading import ambiguous_columns
from phylomotif.loaders.reading.column_roles import FAMILY_COLUMNS, ORGANISM_COLUMNS, key, role
from phylomotif.loaders.reading.table import Table
from phylomotif.notices import log
from phylomotif.values import is_text

_COUNTS = (
    *("copies", "copynumber", "count", "counts", "present", "presence", "detected", "found"),
    *("hits", "freq", "value", "n"),
)
_IDS = FAMILY_COLUMNS + ORGANISM_COLUMNS
_PHYLOPROFILE = ["geneid", "ncbiid", "orthoid"]


def is_long(table: Table) -> bool:
    """Whether a table has a column of families and one of organisms, and is no matrix.

    A matrix may have both too, but it has several columns of counts and names each row once.
    """
    keys = [key(name) for name in table.header]
    if set(keys).isdisjoint(FAMILY_COLUMNS) or set(keys).isdisjoint(ORGANISM_COLUMNS):
        return False
    sample = list(zip(*table.sample, strict=True))
    counted = [
        name
        for name, cells in zip(table.header, sample, strict=True)
        if name and role(name) is None and not any(map(is_text, cells))
    ]
    ids = [cells for name, cells in zip(keys, sample, strict=True) if name in _IDS]
    return (
        len(counted) <= 1
        or not {"orthoid", *_COUNTS}.isdisjoint(keys)
        or all(len(set(cells)) < len(cells) for cells in ids)
    )


def read_long(table: Table, count_column: str | None) -> Counts:
    """Read a row for each gene, or a row for each pair with its copies. No row is absent."""
    source = table.source
    family = table.need(*_unless_ignored(table, FAMILY_COLUMNS))
    organism = table.need(*_unless_ignored(table, ORGANISM_COLUMNS))
    if [key(name) for name in table.header[:3]] == _PHYLOPROFILE and not count_column:
        # PhyloProfile writes NA where it found no ortholog, and then scores of its own choosing.
        value: int | None = 2
        presence = Presence(
            replace(source, missing_as_absent=True), re.compile("\t"), numbered=True, worded=True
        )
        rows = table.rows
    else:
        named = _unless_ignored(table, _COUNTS)
        value = table.need(count_column) if count_column else table.find(*named)
        presence = Presence(source)
        rows = ambiguous_columns.rows_that_stand(
            table, (family, organism, value), strict=True, counted=value is not None
        )
    families: dict[str, int] = {}
    organisms: dict[str, int] = {}
    entries = array("i")
    for line, cells in rows:
        if not cells[family] or not cells[organism]:
            raise source.fault(line, "the row lacks its family or its organism. Fill it in.")
        count = 1 if value is None else presence.copies(line, table.header[value], cells[value])
        i = families.setdefault(cells[family], len(families))
        entries.extend((i, organisms.setdefault(cells[organism], len(organisms)), count, line))
    copies = empty_matrix(source, len(families), len(organisms))
    down, across, counts, lines = np.frombuffer(entries, np.int32).reshape(-1, 4).T
    table.report_unused((family, organism, value))
    _point_out_twins(table, "family", list(families), down, lines)
    _point_out_twins(table, "organism", list(organisms), across, lines)
    codes, which = np.unique(down * len(organisms) + across, return_inverse=True)
    if value is not None and not presence.mark and len(codes) < len(down):
        at = int(pd.Series(which).duplicated().argmax())
        raise source.fault(
            lines[at],
            f"{list(families)[down[at]]!r} in {list(organisms)[across[at]]!r} is on line "
            f"{lines[np.argmax(which == which[at])]} too. Give each pair one count.",
        )
    rivals = [name for name in table.header if key(name) in FAMILY_COLUMNS]
    if len(rivals) > 1 and len(codes) == len(organisms) < len(down) and not source.ignore:
        raise source.fault(
            table.line,
            f"each organism has one {table.header[family]!r}, so that column may describe it. Say "
            f"--ignore with whichever of {some(rivals)} does not hold the gene families.",
        )
    totals = np.bincount(which, counts)
    if totals.max() > MOST_COPIES:
        raise PhylomotifError(f"{source} lists one pair over {MOST_COPIES:,} times. Keep fewer.")
    copies.flat[codes] = totals
    kind = f"a long table of {table.header[family]!r} in {table.header[organism]!r}"
    ids = pd.Index(list(families))
    if gaps := no_family(families):
        log.info("%s: rows with the family %s count as no gene.", source, some(sorted(gaps)))
        kept = ~ids.isin(gaps)
        ids, copies = ids[kept], copies[kept]
    return Counts(kind, pd.DataFrame({"id": ids}), list(organisms), copies)


def _unless_ignored(table: Table, spellings: tuple[str, ...]) -> list[str]:
    """A wildcard is for the columns without a role, so only its name sets one of these aside."""
    ignored = set(map(key, table.source.ignore))
    return [name for name in spellings if name not in ignored]


def _point_out_twins(table: Table, what: str, ids: list[str], of_rows: Ints, lines: Ints) -> None:
    first_lines = lines[np.unique(of_rows, return_index=True)[1]].tolist()
    if twins := organism_names.twins(first_lines, ids):
        line, spellings = twins
        log.warning(
            "%s, line %d: the %s %s. They count as two.", table.source, line, what, spellings
        )
