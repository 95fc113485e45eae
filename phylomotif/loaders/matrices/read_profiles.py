"""Telling a matrix, a long table and a tool's table apart, and reading any of them."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from typing import Literal

from phylomotif.errors import PhylomotifError, some
from phylomotif.loaders.formats import FORMATS, Format, by_columns, report_format
from phylomotif.loaders.matrices import two_columns
from phylomotif.loaders.matrices.counts import Counts, of_same_organisms
from phylomotif.loaders.matrices.long_table import is_long, read_long
from phylomotif.loaders.matrices.matrix import Rows, read_matrix
from phylomotif.loaders.matrices.read_reports import read_reports
from phylomotif.loaders.organism_names import Renaming
from phylomotif.loaders.reading import ambiguous_columns, unsupported_formats
from phylomotif.loaders.reading.source import Source
from phylomotif.loaders.reading.table import Table, peek, with_header
from phylomotif.loaders.sample_sheet import SampleSheet
from phylomotif.notices import silenced

ProfileFormat = Literal["matrix", "long", "roary", "panaroo", "orthofinder", "pairs"]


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
    """Read a table of any layout, or a folder with a report for each genome.

    Known `organisms` and `families` tell a matrix's orientation. `count_column` is the column of a
    long table that holds copies. `merge_repeats` adds up the copies of a family that a matrix
    names more than once. `format` settles the layouts that can be taken for each other.
    """
    renaming = renaming or Renaming()
    if _is_reports(source):
        return _checked(read_reports([source]), source, renaming)
    first, rest = peek(source)
    if refusal := unsupported_formats.unread_report(source.path, first):
        raise refusal
    table = with_header(source, first, rest)
    ambiguous_columns.check_settled(table)
    tool = by_columns(table)
    if format and (tool is None or tool.name in ("roary", "panaroo", "orthofinder")):
        tool = FORMATS.get(format)
    if tool:
        counts = _from_tool(tool, table)
    elif format == "long" or (not format and (count_column or is_long(table))):
        counts = read_long(table, count_column)
    elif format == "pairs" or (not format and two_columns.is_pairs(table)):
        counts = two_columns.read_carriers(table, rows, organisms)
    else:
        counts = read_matrix(
            table,
            rows,
            set(organisms),
            set(families),
            renaming,
            merge_repeats=merge_repeats,
            holds_copies=format == "matrix",
        )
    return _checked(counts, source, renaming)


def read_together(
    sources: Sequence[Source],
    read: Callable[[Source], Counts],
    renaming: Renaming,
    *,
    sheet: SampleSheet | None = None,
    chosen: Collection[str] | None = None,
) -> Counts:
    """Join resistance reports as more organisms, and other tables as more families of them.

    With a `sheet`, the reports are those that it names. `chosen` are the organisms that are wanted.
    """
    holds_reports = {source: _is_reports(source) for source in sources}
    reports = [source for source in sources if holds_reports[source]]
    parts = {source: read(source) for source in sources if not holds_reports[source]}

    def is_chosen(organism: str) -> bool:
        return chosen is None or renaming.one(organism) in chosen

    if reports or sheet:
        counts = read_reports(reports, sheet, is_chosen)
        where = sheet.source if sheet else reports[0]
        named = some(reports, 2) if len(reports) > 1 and not sheet else where
        parts[where] = _checked(counts, named, renaming)
        parts = {source: parts[source] for source in (*sources, where) if source in parts}
    return of_same_organisms(parts) if len(parts) > 1 else next(iter(parts.values()))


def _is_reports(source: Source) -> bool:
    with silenced():
        return source.path.is_dir() or report_format(source) is not None


def _checked(counts: Counts, where: object, renaming: Renaming) -> Counts:
    if not counts.copies.any():
        raise PhylomotifError(f"{where}: no family is present in any organism. Export it again.")
    return replace(counts, organisms=renaming.all(counts.organisms, where))


def _from_tool(tool: Format, table: Table) -> Counts:
    if tool.gene_lists:
        return tool.gene_lists(table).counts(tool.title)
    if tool.reports:
        return read_reports([table.source])
    if tool.counts:
        return tool.counts(table)
    raise unsupported_formats.misplaced(table.source.path, tool.title, "genes")
