"""Copies of each family in each organism, from matrices, long tables and pangenome tables."""

import re
from array import array
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from phylomotif.analysis.arrays import Ints
from phylomotif.errors import PhylomotifError, some
from phylomotif.loaders import pangenome
from phylomotif.loaders.cells import (
    FAMILY_COLUMNS,
    FAMILY_ID,
    ORGANISM_COLUMNS,
    UNKNOWN,
    flag,
    key,
    number,
    whole_number,
)
from phylomotif.loaders.names import Renaming
from phylomotif.loaders.table import Source, Table, check_ids, read_table
from phylomotif.notices import log

ProfileFormat = Literal["matrix", "long", "roary", "panaroo", "orthofinder"]
Rows = Literal["families", "organisms"]

MOST_CELLS = 1_000_000_000
MOST_COPIES = 65_535
_COUNTS = ("copies", "count", "counts", "present", "presence", "value", "n")
_METADATA = {
    *("total", "totals", "sum", "grandtotal", "mean", "average", "count", "frequency", "length"),
    *("size", "name", "description", "desc", "annotation", "product", "function", "category"),
    *("pathway", "note", "notes", "comment", "comments", "taxid", "taxonomy", "lineage", "index"),
    *("completeness", "contamination", "genomesize", "noisolates", "nosequences", "unnamed0"),
    *FAMILY_COLUMNS,
    *ORGANISM_COLUMNS,
}
_ORGANISM_ID = re.compile(r"((RS|GB)_)?GC[AF]_\d+.*")


@dataclass(frozen=True)
class Counts:
    """`copies[i, j]` genes of the family in row i of `families` are in `organisms[j]`.

    `families` has `id`, and whatever else the file says of them. `kind` describes the file.
    """

    kind: str
    families: pd.DataFrame
    organisms: list[str]
    copies: Ints


def read_profiles(
    source: Source,
    *,
    format: ProfileFormat | None = None,
    rows: Rows | None = None,
    organisms: Collection[str] = (),
    families: Collection[str] = (),
    renaming: Renaming | None = None,
) -> Counts:
    """Read a table of any layout. Known `organisms` and `families` tell a matrix's orientation."""
    renaming = renaming or Renaming()
    table = read_table(source)
    format = format or ("long" if _is_long(table) else pangenome.recognise(table)) or "matrix"
    if format == "matrix":
        counts = _matrix(table, rows, set(organisms), set(families), renaming)
    elif format == "long":
        counts = _long(table)
    else:
        counts = _gene_lists(pangenome.open_pangenome(table, format))
    if not counts.copies.any():
        raise PhylomotifError(f"{source}: no family is present in any organism. Export it again.")
    renamed = renaming.all(counts.organisms, source)
    return Counts(counts.kind, counts.families, renamed, counts.copies)


def empty_matrix(where: object, families: int, organisms: int) -> Ints:
    """A matrix of zeros, unless it would pass the limit."""
    if families * organisms > MOST_CELLS:
        raise _too_large(where)
    return np.zeros((families, organisms), np.uint16)


def _too_large(where: object) -> PhylomotifError:
    return PhylomotifError(
        f"{where} has over {MOST_CELLS:,} pairs of a family and an organism. "
        "Split it by organism, and load the parts one by one."
    )


def _copies(cell: str) -> int | None:
    value = whole_number(cell)
    value = flag(cell) if value is None else value
    return None if value is None or value > MOST_COPIES else int(value)


def _bad_count(source: Source, line: int, column: str, cell: str) -> PhylomotifError:
    if cell.lower() in UNKNOWN:
        problem = "is a missing value. Write 0 for absent, or remove an organism not measured."
    else:
        problem = f"is no count from 0 to {MOST_COPIES:,}. Mend it, or remove a column of metadata."
    return source.fault(line, f"{cell[:80]!r} in the column {column!r} {problem}")


def _count_reader(source: Source, names: Sequence[str]) -> Callable[[int, list[str]], Ints]:
    """A function from a row's line and cells to its counts, which reads each spelling once."""
    meaning: dict[str, int] = {}

    def read(line: int, cells: list[str]) -> Ints:
        spaced = np.frombuffer(" ".join(cells).encode(), np.uint8)
        if len(spaced) == 2 * len(cells) - 1 and (digits := spaced[::2] - ord("0")).max() <= 9:
            return digits
        for cell in set(cells).difference(meaning):
            if (value := _copies(cell)) is None:
                at = next(i for i, cell in enumerate(cells) if _copies(cell) is None)
                raise _bad_count(source, line, names[at], cells[at])
            meaning[cell] = value
        return np.fromiter(map(meaning.__getitem__, cells), np.uint16, len(cells))

    return read


def _stack(source: Source, rows: Iterable[Ints], width: int) -> Ints:
    cells = array("H")
    for row in rows:
        cells.frombytes(row.astype(np.uint16).tobytes())
        if len(cells) > MOST_CELLS:
            raise _too_large(source)
    return np.frombuffer(cells, np.uint16).reshape(-1, width)


def _matrix(
    table: Table, rows: Rows | None, organisms: set[str], families: set[str], renaming: Renaming
) -> Counts:
    source = table.source
    ids, columns = _matrix_columns(table, organisms | families)
    across = [table.header[column] for column in columns]
    if len(across) > 1 and set(across) <= {"0", "1"}:
        raise source.fault(table.line, "this is a row of values. Put a header of names above it.")
    check_ids(source, [table.line] * len(across), across, "column")
    read = _count_reader(source, across)
    lines, down = [], []
    together = slice(columns[0], columns[-1] + 1) if np.ptp(columns) < len(columns) else None

    def counts(line: int, cells: list[str]) -> Ints:
        lines.append(line)
        down.append(cells[ids])
        return read(line, cells[together] if together else [cells[i] for i in columns])

    copies = _stack(source, (counts(*row) for row in table.rows), len(columns))
    check_ids(source, lines, down, "row")
    for j, others in ((-1, slice(None, -1)), (0, slice(1, None))):
        if across[j] not in organisms | families and _is_margin(copies[:, j], copies[:, others]):
            log.warning("%s: the column %r sums up the others, and is left out.", source, across[j])
            across, copies = across[others], copies[:, others]
    rows = rows or _orientation(table, ids, down, across, organisms, families, renaming)
    if rows == "organisms":
        down, across, copies = across, down, copies.T
    return Counts(f"a matrix with {rows} as rows", pd.DataFrame({"id": down}), across, copies)


def _is_margin(column: Ints, others: Ints) -> bool:
    """Does a column give each row's total, or its cells above zero, in too many rows for chance?"""
    if others.shape[1] < 3 or np.count_nonzero(column > 1) < 10:
        return False
    return any(
        all(value == summary(row) for value, row in zip(column, others, strict=True))
        for summary in (np.sum, np.count_nonzero)
    )


def _matrix_columns(table: Table, known: set[str]) -> tuple[int, list[int]]:
    """The column of ids, and those of counts. The rest are metadata, by name or by their text."""
    header = table.header
    sample = list(zip(*table.sample, strict=True))

    def is_text(cells: Sequence[str]) -> bool:
        filled = {cell for cell in cells if cell.lower() not in UNKNOWN}
        return bool(filled) and all(number(c) is None and flag(c) is None for c in filled)

    texts = {i for i, cells in enumerate(sample) if is_text(cells)}
    ids = 0
    if 0 not in texts and key(header[0]) not in ("id", *FAMILY_COLUMNS, *ORGANISM_COLUMNS):
        named = table.find(*FAMILY_COLUMNS, *ORGANISM_COLUMNS, "id")
        ids = named if named is not None and (header[0] or named in texts) else 0
    columns, skipped = [], []
    for i, name in enumerate(header):
        is_metadata = (
            i in texts or key(name) in _METADATA or (not name and not (i and any(sample[i])))
        )
        if i != ids and (name in known or not is_metadata):
            columns.append(i)
        elif i != ids and name:
            skipped.append(name)
    if not columns:
        raise table.source.fault(
            table.line,
            f"no column holds counts; the header has {some(header)}. Give a matrix of numbers, or "
            "name the layout with --format.",
        )
    if skipped:
        log.warning(
            "%s: the columns %s are metadata, and are left out.", table.source, some(skipped, 20)
        )
    return ids, columns


def _orientation(
    table: Table,
    ids: int,
    down: list[str],
    across: list[str],
    organisms: set[str],
    families: set[str],
    renaming: Renaming,
) -> Rows:
    """Go by the names that the study knows, then by the corner cell, then by the look of ids.

    Failing those, rows are families if they are the longer side, as families nearly always are.
    """

    def known(names: list[str], others: list[str]) -> int:
        return len(organisms.intersection(map(renaming.one, names))) + len(families & set(others))

    def looks(names: list[str], others: list[str]) -> bool:
        return all(map(_ORGANISM_ID.fullmatch, names)) or all(map(FAMILY_ID.fullmatch, others))

    corner = key(table.header[ids])
    for as_families, as_organisms in (
        (known(across, down), known(down, across)),
        (corner in FAMILY_COLUMNS, corner in (*ORGANISM_COLUMNS, "species")),
        (looks(across, down), looks(down, across)),
    ):
        if as_families != as_organisms:
            return "families" if as_families > as_organisms else "organisms"
    if len(across) > len(down):
        raise table.source.fault(
            table.line,
            f"nothing tells whether the {len(down):,} rows ({some(down, 3)}) or the "
            f"{len(across):,} columns ({some(across, 3)}) are the families. Say --rows families "
            "or --rows organisms.",
        )
    log.warning(
        "%s: nothing tells which side is which, so the rows (%s) are taken for families. "
        "Say --rows organisms if they are not.",
        table.source,
        some(down, 3),
    )
    return "families"


def _is_long(table: Table) -> bool:
    """A long table names an organism and a family on each row, beside few other columns."""
    names = [key(name) for name in table.header]
    if set(names).isdisjoint(FAMILY_COLUMNS) or set(names).isdisjoint(ORGANISM_COLUMNS):
        return False
    others = [i for i, name in enumerate(names) if name not in FAMILY_COLUMNS + ORGANISM_COLUMNS]
    counted = [i for i in others if all(_copies(row[i]) is not None for row in table.sample)]
    return len(counted) <= 1 or not {"orthoid", *_COUNTS}.isdisjoint(names)


def _long(table: Table) -> Counts:
    source = table.source
    family, organism = table.need(*FAMILY_COLUMNS), table.need(*ORGANISM_COLUMNS)
    value, ortholog = table.find(*_COUNTS), table.find("ortho id")
    if value is None and len(table.header) == 3:
        third = 3 - family - organism
        named = key(table.header[third]) in (*FAMILY_COLUMNS, "protein", "orthoid")
        if not named and all(_copies(row[third]) is not None for row in table.sample):
            value = third
    families: dict[str, int] = {}
    organisms: dict[str, int] = {}
    meaning: dict[str, int | None] = {}
    entries = array("i")
    for line, cells in table.rows:
        if not cells[family] or not cells[organism]:
            raise source.fault(line, "the row lacks its family or its organism. Fill it in.")
        count: int | None = ortholog is None or cells[ortholog] not in ("", "NA")
        if value is not None:
            if (cell := cells[value]) not in meaning:
                meaning[cell] = _copies(cell)
            count = meaning[cell]
        if count is None:
            raise _bad_count(source, line, table.header[value or 0], cell)
        i = families.setdefault(cells[family], len(families))
        entries.extend((i, organisms.setdefault(cells[organism], len(organisms)), count, line))
    copies = empty_matrix(source, len(families), len(organisms))
    rows, columns, counts, lines = np.frombuffer(entries, np.int32).reshape(-1, 4).T
    codes, which = np.unique(rows * len(organisms) + columns, return_inverse=True)
    if value is not None and len(codes) < len(rows):
        at = int(pd.Series(which).duplicated().argmax())
        raise source.fault(
            lines[at],
            f"{list(families)[rows[at]]!r} in {list(organisms)[columns[at]]!r} is on line "
            f"{lines[np.argmax(which == which[at])]} too. Give each pair one count.",
        )
    totals = np.bincount(which, counts)
    if totals.max() > MOST_COPIES:
        raise PhylomotifError(f"{source} lists one pair over {MOST_COPIES:,} times. Keep fewer.")
    copies.flat[codes] = totals
    kind = f"a long table of {table.header[family]!r} in {table.header[organism]!r}"
    return Counts(kind, pd.DataFrame({"id": list(families)}), list(organisms), copies)


def _gene_lists(genomes: pangenome.Pangenome) -> Counts:
    """Count the genes in each cell. Scoary's variant of Roary's table has the counts instead."""
    table = genomes.table
    cells = [row[column] for row in table.sample for column in genomes.columns]
    numeric = all(cell.isdigit() for cell in cells) and not {"0", "1"}.isdisjoint(cells)
    numbers = _count_reader(table.source, genomes.organisms)

    def read(line: int, cells: list[str]) -> Ints:
        if numeric:
            return numbers(line, cells)
        counts = [
            len(genomes.genes(cell))
            if "," in cell or ";" in cell or "\t" in cell
            else cell not in ("", "0", "-")
            for cell in cells
        ]
        return np.minimum(counts, MOST_COPIES)

    families: list[dict[str, str | None]] = []
    rows = (read(line, cells) for line, _, cells in genomes.rows(families))
    copies = _stack(table.source, rows, len(genomes.columns))
    kind = f"a table from {pangenome.TOOLS[genomes.format]}"
    return Counts(kind, pangenome.definitions(families), genomes.organisms, copies)
