"""Tables of two columns, with a family and a genome on each row, as Coinfinder takes them.

Such a table has no header. It is recognised by having exactly two columns with text in the second,
where a matrix would have counts. The option ``--format pairs`` forces this reading.
"""

from collections.abc import Collection
from itertools import chain

import pandas as pd

from phylomotif.errors import quoted
from phylomotif.loaders.matrices.counts import Counts, GeneCounter
from phylomotif.loaders.matrices.matrix import RowKind, has_standard_ids
from phylomotif.loaders.reading.table import Table
from phylomotif.notices import log
from phylomotif.values import is_text


def is_coinfinder(table: Table) -> bool:
    """Tell whether a table has two columns, and the second holds names."""
    return len(table.header) == 2 and all(is_text(cells[1]) for cells in table.preview if cells[1])


def read_coinfinder(
    table: Table, first_column: RowKind | None, organisms: Collection[str]
) -> Counts:
    """Count each row as one copy of its family in its genome.

    `first_column` says whether the first column holds the families or the organisms. With None it
    is inferred, with the help of `organisms`, the names that the study already has.
    """
    if len(table.header) != 2:
        raise table.header_error(
            "--format pairs needs exactly two columns, a family and a genome, but the table has "
            f"{len(table.header):,}. Give a table of just those two, or leave out --format."
        )
    source, counter = table.source, GeneCounter()
    # What was taken for the header is the first row of data. If its first cell is blank, it is a
    # title of one cell, which was mistaken for a header that lacks its first name.
    first_row = [(table.header_line, table.header)] if table.header[0] else []
    # The rows are counted as if families came first, and the matrix is transposed if they do not.
    for line, (family, organism) in chain(first_row, table.rows):
        if not family or not organism:
            raise source.line_error(line, "the row lacks its family or its genome. Fill it in.")
        if family == organism:
            raise source.line_error(
                line,
                f"{family!r} is in both columns, as in a table of clusters and their genes, which "
                "names no genomes. Give it to `load genes` as --families, with the genomes' files.",
            )
        counter.add(family, organism)
    counts = counter.counts(source, "a family and a genome on each row")
    left_ids, right_ids = counts.families["id"].tolist(), counts.organisms
    # If neither id of the first row occurs again, that row may be a header after all.
    if counts.copies[0].sum() == counts.copies[:, 0].sum() == 1 and not first_column:
        problem = f"{quoted(table.header)} occur once, and may be a header."
        advice = "Put the header 'gene', 'genome' in its place or above it."
        raise table.header_error(f"{problem} {advice}")
    if (first_column or _infer_first_column(table, left_ids, right_ids, organisms)) == "families":
        return counts
    families = pd.DataFrame({"id": right_ids})
    return Counts("a genome and a family on each row", families, left_ids, counts.copies.T)


def _infer_first_column(
    table: Table, left: list[str], right: list[str], organisms: Collection[str]
) -> RowKind:
    """Decide what the first column holds, given the distinct ids in the left and right columns.

    The column with more of the known `organisms` holds the organisms. In a tie, standard ids such
    as ``COG0001`` decide. Failing both, families come first, unless they would be fewer than the
    organisms. That is unusual, so the table is refused with the advice to give --rows.
    """
    for_families = len(set(organisms).intersection(right)), has_standard_ids(left, right)
    for_organisms = len(set(organisms).intersection(left)), has_standard_ids(right, left)
    if for_families != for_organisms:
        return "families" if for_families > for_organisms else "organisms"
    if len(right) > len(left):
        problem = f"nothing tells whether {quoted(left, 3)} or {quoted(right, 3)} are the families."
        advice = "Say --rows families if the first column holds them, or --rows organisms."
        raise table.header_error(f"{problem} {advice}")
    log.warning(
        f"{table.source} has no header, so its first column ({quoted(left, 3)}) is taken for "
        "families, as Coinfinder takes it. Say --rows organisms if it is not."
    )
    return "families"
