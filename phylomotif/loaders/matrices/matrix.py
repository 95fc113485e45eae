"""Matrices of counts or flags, with families as their rows or as their columns."""

from collections.abc import Sequence
from pathlib import PurePath
from typing import Literal

import numpy as np
import pandas as pd

from phylomotif.compute.arrays import Ints
from phylomotif.errors import some
from phylomotif.loaders.file_names import GENOME_FILES, REPORTS, ends_in
from phylomotif.loaders.matrices import alleles
from phylomotif.loaders.matrices.counts import Counts, merge_families, stack
from phylomotif.loaders.matrices.presence import Presence
from phylomotif.loaders.organism_names import Renaming
from phylomotif.loaders.reading import ambiguous_columns
from phylomotif.loaders.reading.column_roles import (
    FAMILY_COLUMNS,
    FAMILY_ID,
    ORGANISM_COLUMNS,
    ORGANISM_ID,
    key,
    role,
)
from phylomotif.loaders.reading.table import Table, check_ids
from phylomotif.notices import log
from phylomotif.values import flag, is_text, is_unset

Rows = Literal["families", "organisms"]

#: A column that sums up the others in so many rows does not do so by chance.
_BEYOND_CHANCE = 10


def read_matrix(
    table: Table,
    rows: Rows | None,
    organisms: set[str],
    families: set[str],
    renaming: Renaming,
    *,
    merge_repeats: bool,
    holds_copies: bool,
) -> Counts:
    """Read a matrix. The `organisms` and `families` that are known tell its orientation.

    Numbers that look like those of alleles are refused, unless the matrix `holds_copies`.
    """
    source, known = table.source, organisms | families
    alleles.refuse_allele_calls(table)
    ids, columns = _columns(table, known)
    across = [table.header[column] for column in columns]
    if len(across) > 1 and set(across) <= {"0", "1"}:
        raise source.fault(table.line, "this is a row of values. Put a header of names above it.")
    presence = Presence(source)
    lines, down = [], []

    def counts(line: int, cells: list[str], chosen: list[str]) -> Ints:
        lines.append(line)
        down.append(cells[ids])
        return presence.row(line, across, chosen)

    copies = stack(source, (counts(*row) for row in table.rows_with(columns)), len(columns))
    for j, others in ((-1, slice(None, -1)), (0, slice(1, None))):
        is_settled = across[j] in known or source.keeps(across[j])
        if not is_settled and _is_margin(copies[:, j], copies[:, others]):
            if np.count_nonzero(copies[:, j] > 1) < _BEYOND_CHANCE:
                ambiguous_columns.refuse_uncertain(
                    table, [across[j]], "it sums up the other columns"
                )
            log.warning("%s: the column %r sums up the others, and is left out.", source, across[j])
            across, copies = across[others], copies[:, others]
    if not holds_copies and not all(map(source.keeps, across)):
        alleles.refuse_allele_numbers(table, table.header[ids], down, across, copies)
    ambiguous_columns.refuse_outsized(table, across, copies, known)
    _refuse_strangers(table, across, known)
    for line, name in zip(lines, down, strict=True):
        if name not in known and role(name) == "measure" and not source.keeps(name):
            raise source.fault(
                line, f"the row {name!r} looks like metadata. Remove it, or say --keep {name!r}."
            )
    rows = rows or _orientation(table, ids, down, across, organisms, families, renaming)
    sides = [(lines, down, "row"), ([table.line] * len(across), across, "column")]
    if rows == "organisms":
        sides, copies = sides[::-1], copies.T
    check_ids(source, *sides[1])
    lines, names, what = sides[0]
    if merge_repeats and "" not in names:
        names, copies = _merged(table, names, copies)
    else:
        check_ids(source, lines, names, what, "Keep one, or add them up with --merge-repeats.")
    return Counts(f"a matrix with {rows} as rows", pd.DataFrame({"id": names}), sides[1][1], copies)


def _merged(table: Table, families: list[str], copies: Ints) -> tuple[list[str], Ints]:
    index = pd.Index(families)
    if repeated := index[index.duplicated()].unique().tolist():
        log.info("%s: added up the repeats of %s.", table.source, some(repeated))
    return merge_families(families, copies)


def _is_margin(column: Ints, others: Ints) -> bool:
    """Does a column give each row's total, or its cells above zero, and not only as 0 or 1?"""
    if others.shape[1] < 3 or np.count_nonzero(column > 1) < 2:
        return False
    return any(
        all(value == summary(row) for value, row in zip(column, others, strict=True))
        for summary in (np.sum, np.count_nonzero)
    )


def _refuse_strangers(table: Table, names: list[str], known: set[str]) -> None:
    """Stop at a plain word among ids such as K00001, which is likely a trait."""
    words = [name for name in names if not any(map(str.isdigit, name)) and name not in known]
    schemed = [name for name in names if FAMILY_ID.fullmatch(name) and "group_" not in name]
    if len(schemed) > max(1, len(words)) and len(schemed) + len(words) == len(names):
        ambiguous_columns.refuse_uncertain(
            table, words, f"the other columns are ids such as {schemed[0]!r}"
        )


def _holds_text(cells: Sequence[str]) -> bool:
    filled = {cell for cell in set(cells) if not is_unset(cell)}
    return bool(filled) and all(map(is_text, filled))


def _columns(table: Table, known: set[str]) -> tuple[int, list[int]]:
    """The column of ids, and those of counts.

    Any other is left out as metadata only if both its name and its cells say so, or if it holds
    plain words beside more columns of counts.
    """
    source, header = table.source, table.header
    sample = list(zip(*table.sample, strict=True))
    texts = {i for i, cells in enumerate(sample) if _holds_text(cells)}
    ids = 0
    if 0 not in texts and key(header[0]) not in ("id", *FAMILY_COLUMNS, *ORGANISM_COLUMNS):
        named = table.find(*FAMILY_COLUMNS, *ORGANISM_COLUMNS, "id")
        ids = named if named is not None and (header[0] or named in texts) else 0
    columns, metadata, odd_cells, odd_names = [], [], [], []
    for i, name in enumerate(header):
        if i == ids or source.ignores(name) or not (name or (i and any(sample[i]))):
            continue
        if name in known or source.keeps(name) or (role(name) is None and i not in texts):
            columns.append(i)
        elif role(name) is None:
            odd_cells.append(i)
        elif i in texts or _holds_metadata(name, sample[i]):
            metadata.append(name)
        else:
            odd_names.append(name)
    if not columns and not odd_names:
        raise source.fault(table.line, _no_counts(header))
    if len(odd_cells) < len(columns) and all(_holds_words(sample[i]) for i in odd_cells):
        metadata, odd_cells = metadata + [header[i] for i in odd_cells], []
    odd = [header[i] for i in odd_cells]
    ambiguous_columns.refuse_uncertain(
        table, odd, "the cells hold text (gene lists need --format roary)"
    )
    ambiguous_columns.refuse_uncertain(
        table, odd_names, "the name suggests metadata and the cells do not"
    )
    ambiguous_columns.report_metadata(table, metadata)
    return ids, columns


def _holds_words(cells: Sequence[str]) -> bool:
    """Whether text is neither gene ids, which have digits, nor short marks such as X."""
    words = [word for cell in cells for word in cell.split()]
    return 2 * sum(len(w) > 4 and not any(map(str.isdigit, w)) for w in words) >= len(words)


def _holds_metadata(name: str, cells: Sequence[str]) -> bool:
    filled = [cell for cell in cells if not is_unset(cell)]
    return not filled or (role(name) == "measure" and any(flag(cell) is None for cell in filled))


def _no_counts(header: list[str]) -> str:
    advice = "If its cells list genes, say --format roary or --format orthofinder."
    return f"no column holds counts; the header has {some(header)}. {advice}"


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
        return all(map(ORGANISM_ID.fullmatch, names)) or all(map(FAMILY_ID.fullmatch, others))

    def are_files(names: list[str]) -> bool:
        return all(ends_in(PurePath(name), GENOME_FILES + REPORTS) for name in names)

    corner = key(table.header[ids])
    for as_families, as_organisms in (
        (known(across, down), known(down, across)),
        (corner in FAMILY_COLUMNS, corner in (*ORGANISM_COLUMNS, "species", "file")),
        (looks(across, down), looks(down, across)),
        (are_files(across), are_files(down)),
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
