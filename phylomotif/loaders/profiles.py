"""Telling a matrix, a long table and a pangenome table apart, and reading any of them."""

from collections.abc import Collection
from dataclasses import replace
from typing import Literal

from phylomotif.errors import PhylomotifError
from phylomotif.loaders import doubts, pangenome
from phylomotif.loaders.counts import Counts
from phylomotif.loaders.long_table import is_long, read_long
from phylomotif.loaders.matrix import Rows, read_matrix
from phylomotif.loaders.names import Renaming
from phylomotif.loaders.source import Source
from phylomotif.loaders.table import read_table

ProfileFormat = Literal["matrix", "long", "roary", "panaroo", "orthofinder"]


def read_profiles(
    source: Source,
    *,
    format: ProfileFormat | None = None,
    rows: Rows | None = None,
    count_column: str | None = None,
    merge_repeats: bool = False,
    organisms: Collection[str] = (),
    families: Collection[str] = (),
    renaming: Renaming | None = None,
) -> Counts:
    """Read a table of any layout. Known `organisms` and `families` tell a matrix's orientation.

    `count_column` is the column of a long table that holds copies. `merge_repeats` adds up the
    copies of a family that a matrix names more than once.
    """
    renaming = renaming or Renaming()
    table = read_table(source)
    doubts.check_settled(table)
    format = format or pangenome.recognise(table)
    format = format or ("long" if count_column or is_long(table) else "matrix")
    if format == "matrix":
        counts = read_matrix(
            table, rows, set(organisms), set(families), renaming, merge_repeats=merge_repeats
        )
    elif format == "long":
        counts = read_long(table, count_column)
    else:
        counts = pangenome.open_pangenome(table, format).counts()
    if not counts.copies.any():
        raise PhylomotifError(f"{source}: no family is present in any organism. Export it again.")
    return replace(counts, organisms=renaming.all(counts.organisms, source))
