"""Long tables, in which each row names a family and an organism that has it.

A row is one gene, unless a column gives the pair's number of copies. A pair that has no row is
absent. The table is recognised by a column with a usual name for families, such as `family` or
`ko`, beside one with a usual name for organisms, such as `genome`. PhyloProfile's input, with the
columns `geneID`, `ncbiID` and `orthoID`, is such a table.
"""

import re
from array import array
from dataclasses import replace

import numpy as np
import pandas as pd

from phylomotif.compute.arrays import Ints
from phylomotif.errors import PhylomotifError, quoted
from phylomotif.loaders import organism_names
from phylomotif.loaders.matrices.cells import MAX_COPIES, CellReader, no_family_markers
from phylomotif.loaders.matrices.counts import Counts, zero_matrix
from phylomotif.loaders.reading import column_roles
from phylomotif.loaders.reading.ambiguous_columns import rows_of_present_genes
from phylomotif.loaders.reading.column_roles import FAMILY_HEADINGS, ORGANISM_HEADINGS, name_key
from phylomotif.loaders.reading.table import Table
from phylomotif.notices import log
from phylomotif.values import is_text

#: The usual names of a column of copies, or of yes and no, in order of preference.
_COUNT_COLUMNS = (
    *("copies", "copynumber", "count", "counts", "present", "presence", "detected", "found"),
    *("hits", "freq", "value", "n"),
)


def is_long(table: Table) -> bool:
    """Tell whether a table has a column of families and one of organisms, and is not a matrix.

    A matrix too may have one heading for families and one for organisms. The table is taken for a
    matrix if it has several numeric columns, no heading such as `count` or `orthoID`, and a column
    of ids in which no id repeats. Only the first rows are examined.
    """
    names = [name_key(name) for name in table.header]
    if set(names).isdisjoint(FAMILY_HEADINGS) or set(names).isdisjoint(ORGANISM_HEADINGS):
        return False
    columns = list(zip(table.header, zip(*table.preview, strict=True), strict=True))
    maybe_data = (cells for name, cells in columns if name and not column_roles.metadata_role(name))
    numeric_count = sum(not any(map(is_text, cells)) for cells in maybe_data)
    ids = [cells for name, cells in columns if name_key(name) in column_roles.ID_HEADINGS]
    has_count_column = not {"orthoid", *_COUNT_COLUMNS}.isdisjoint(names)
    return numeric_count <= 1 or has_count_column or all(len(set(col)) < len(col) for col in ids)


def read_long(table: Table, count_column: str | None) -> Counts:
    """Read a long table. `count_column` names its column of copies, if that has no usual name.

    Repeated rows of a family and an organism are added up if each row is a gene, and are refused if
    the rows give counts. A family such as ``-`` or ``none`` is dropped, but its organism is kept.
    """
    source, header = table.source, table.header
    family_column = table.require_column(*_not_ignored(table, FAMILY_HEADINGS))
    organism_column = table.require_column(*_not_ignored(table, ORGANISM_HEADINGS))
    is_phyloprofile = list(map(name_key, header[:3])) == ["geneid", "ncbiid", "orthoid"]
    if is_phyloprofile and not count_column:
        # The third column has one ortholog's id, or NA for none. Later columns hold scores.
        value_column: int | None = 2
        lenient, tab = replace(source, missing_as_absent=True), re.compile("\t")
        reader = CellReader(lenient, tab, has_numeric_ids=True, has_ids_without_digits=True)
        rows = table.rows
    else:
        if count_column:
            value_column = table.require_column(count_column)
        else:
            value_column = table.find_column(*_not_ignored(table, _COUNT_COLUMNS))
        reader = CellReader(source)
        used, has_counts = (family_column, organism_column, value_column), value_column is not None
        rows = rows_of_present_genes(table, used, strict=True, has_count_column=has_counts)

    family_index: dict[str, int] = {}
    organism_index: dict[str, int] = {}
    # Each row adds its family's index, its organism's index, its count and its line number. An
    # `array` takes far less memory than a list.
    entries = array("i")
    for line, cells in rows:
        family, organism, count = cells[family_column], cells[organism_column], 1
        if not family or not organism:
            raise source.line_error(line, "the row lacks its family or its organism. Fill it in.")
        if value_column is not None:
            count = reader.copies(line, header[value_column], cells[value_column])
        i = family_index.setdefault(family, len(family_index))
        j = organism_index.setdefault(organism, len(organism_index))
        entries.extend((i, j, count, line))
    families, organisms = list(family_index), list(organism_index)
    copies = zero_matrix(source, len(families), len(organisms))
    # Each of these four arrays has an element for each row of the file.
    family_of, organism_of, counts, lines = np.frombuffer(entries, np.int32).reshape(-1, 4).T
    table.report_unused((family_column, organism_column, value_column))
    _warn_of_spellings(table, "family", families, family_of, lines)
    _warn_of_spellings(table, "organism", organisms, organism_of, lines)

    # A pair of a family and an organism is known by its index in the flattened matrix.
    pairs, pair_of = np.unique(family_of * len(organisms) + organism_of, return_inverse=True)
    has_repeats = len(pairs) < len(lines)
    # Only PhyloProfile's reader has a `gene_separator`, and its rows are genes, which may repeat.
    if has_repeats and value_column is not None and not reader.gene_separator:
        repeat = int(pd.Series(pair_of).duplicated().argmax())
        pair = f"{families[family_of[repeat]]!r} in {organisms[organism_of[repeat]]!r}"
        first_line = lines[np.argmax(pair_of == pair_of[repeat])]
        problem = f"{pair} is on line {first_line} too. Give each pair one count."
        raise source.line_error(lines[repeat], problem)
    # Of the columns `group` and `gene`, say, `group` is taken for the families. If every organism
    # has just one value there, the column may instead sort the organisms, as into case and control.
    candidates = [name for name in header if name_key(name) in FAMILY_HEADINGS]
    if len(candidates) > 1 and has_repeats and len(pairs) == len(organisms) and not source.ignore:
        raise table.header_error(
            f"each organism has one {header[family_column]!r}, so that column may describe it. Say "
            f"--ignore with whichever of {quoted(candidates)} does not hold the gene families."
        )
    totals = np.bincount(pair_of, counts)
    if totals.max() > MAX_COPIES:
        raise PhylomotifError(f"{source} lists one pair over {MAX_COPIES:,} times. Keep fewer.")
    copies.flat[pairs] = totals

    family_ids = pd.Index(families)
    if markers := no_family_markers(families):
        log.info("%s: rows with the family %s count as no gene.", source, quoted(sorted(markers)))
        is_family = ~family_ids.isin(markers)
        family_ids, copies = family_ids[is_family], copies[is_family]
    description = f"a long table of {header[family_column]!r} in {header[organism_column]!r}"
    return Counts(description, pd.DataFrame({"id": family_ids}), organisms, copies)


def _not_ignored(table: Table, names: tuple[str, ...]) -> list[str]:
    """Return the column names that --ignore does not spell out.

    Wildcards do not count here, so that ``--ignore '*'`` never hides the ids or the counts.
    """
    ignored = set(map(name_key, table.source.ignore))
    return [name for name in names if name not in ignored]


def _warn_of_spellings(table: Table, noun: str, ids: list[str], codes: Ints, lines: Ints) -> None:
    """Warn of two ids that look like spellings of one name, such as ``narG`` and ``NARG``.

    For each row of the file, `codes` holds an index into `ids`, and `lines` the line number.
    """
    _, first_rows = np.unique(codes, return_index=True)
    if clash := organism_names.find_second_spelling(lines[first_rows].tolist(), ids):
        line, problem = clash
        log.warning("%s, line %d: the %s %s. They count as two.", table.source, line, noun, problem)
