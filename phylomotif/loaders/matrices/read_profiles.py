"""The entry point for reading profiles: it recognises a table's layout, and calls its reader.

The layouts are tried in this order: resistance reports, the other tools' formats that `formats.py`
lists, a long table, Coinfinder's two columns, and last a plain matrix.
"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from typing import Literal, get_args

from phylomotif.errors import PhylomotifError, quoted
from phylomotif.loaders.formats import FORMATS, Format, format_from_columns, report_format
from phylomotif.loaders.matrices.coinfinder import is_coinfinder, read_coinfinder
from phylomotif.loaders.matrices.counts import Counts, join_families
from phylomotif.loaders.matrices.long_table import is_long, read_long
from phylomotif.loaders.matrices.matrix import RowKind, StudyNames, read_matrix
from phylomotif.loaders.matrices.read_reports import read_reports
from phylomotif.loaders.organism_names import Renaming
from phylomotif.loaders.reading import ambiguous_columns, unsupported_formats
from phylomotif.loaders.reading.source import Source
from phylomotif.loaders.reading.table import Table, peek_rows, table_with_header
from phylomotif.loaders.sample_sheet import SampleSheet
from phylomotif.notices import silencing_notices

#: The values of --format: the layouts that can be mistaken for each other. "pairs" is Coinfinder's.
ProfileFormat = Literal["matrix", "long", "roary", "panaroo", "orthofinder", "pairs"]


def read_profiles(
    source: Source,
    *,
    format: ProfileFormat | None = None,
    rows: RowKind | None = None,
    count_column: str | None = None,
    merge_repeats: bool = False,
    organisms: Collection[str] = (),
    families: Collection[str] = (),
    renaming: Renaming | None = None,
) -> Counts:
    """Read a table of any layout, or a folder with a resistance report for each genome.

    Parameters
    ----------
    format
        The layout, which with None is recognised. A table from a tool that `ProfileFormat` does not
        list is unmistakable, and is read as that tool's whatever `format` says. "matrix" also
        vouches that the numbers are copies, even if they look like allele numbers.
    rows
        What the rows of a matrix are, or what the first of two columns holds.
    count_column
        The column of a long table that holds the copies.
    merge_repeats
        Whether to add up the copies of a family that a matrix names more than once.
    organisms, families
        The names that are already known. They help to tell which side of a table is which.
    renaming
        The changes to make to the organisms' names.
    """
    renaming = renaming or Renaming()
    if _holds_reports(source):
        return _check_and_rename(read_reports([source]), source, renaming)
    first_rows, later_rows = peek_rows(source)
    if refusal := unsupported_formats.unsupported_report_error(source.path, first_rows):
        raise refusal
    table = table_with_header(source, first_rows, later_rows)
    ambiguous_columns.check_ignore_patterns(table)
    tool_format = format_from_columns(table)
    if format and (tool_format is None or tool_format.name in get_args(ProfileFormat)):
        tool_format = FORMATS.get(format)
    if tool_format:
        counts = _read_tool_table(tool_format, table)
    elif format == "long" or (not format and (count_column or is_long(table))):
        counts = read_long(table, count_column)
    elif format == "pairs" or (not format and is_coinfinder(table)):
        counts = read_coinfinder(table, rows, organisms)
    else:
        study, are_copies = StudyNames(set(organisms), set(families), renaming), format == "matrix"
        counts = read_matrix(table, rows, study, merge_repeats=merge_repeats, are_copies=are_copies)
    return _check_and_rename(counts, source, renaming)


def read_and_join(
    sources: Sequence[Source],
    read: Callable[[Source], Counts],
    renaming: Renaming,
    *,
    sheet: SampleSheet | None = None,
    selected_organisms: Collection[str] | None = None,
) -> Counts:
    """Read several files or folders as one set of profiles.

    The resistance reports are read together as one table, in which each report adds organisms.
    Every other table adds families. Only the organisms that all the tables have are kept.

    Parameters
    ----------
    read
        Reads one table. It is `read_profiles` with the user's options.
    sheet
        A sample sheet. If there is one, the reports that are read are those that it names.
    selected_organisms
        The organisms that the caller will keep, or None for all. Only these are checked for
        repeated reports. The result still holds the others.
    """
    holds_reports = {source: _holds_reports(source) for source in sources}
    report_sources = [source for source in sources if holds_reports[source]]
    tables = {source: read(source) for source in sources if not holds_reports[source]}

    def is_selected(organism: str) -> bool:
        return selected_organisms is None or renaming.new_name(organism) in selected_organisms

    if report_sources or sheet:
        counts = read_reports(report_sources, sheet, is_selected)
        origin = sheet.source if sheet else report_sources[0]
        where = quoted(report_sources, 2) if len(report_sources) > 1 and not sheet else origin
        tables[origin] = _check_and_rename(counts, where, renaming)
        # The families keep the order in which the user gave the files.
        tables = {source: tables[source] for source in (*sources, origin) if source in tables}
    return join_families(tables)


def _holds_reports(source: Source) -> bool:
    """Tell whether a source is a resistance report, or a folder, which can only hold reports."""
    with silencing_notices():
        return source.path.is_dir() or report_format(source) is not None


def _check_and_rename(counts: Counts, where: object, renaming: Renaming) -> Counts:
    """Refuse counts that are all zero, and rename the organisms. Errors name `where`."""
    if not counts.copies.any():
        raise PhylomotifError(f"{where}: no family is present in any organism. Export it again.")
    return replace(counts, organisms=renaming.new_names(counts.organisms, where))


def _read_tool_table(format: Format, table: Table) -> Counts:
    """Read a table with its format's reader, or refuse a format that is for `load genes`."""
    if format.open_pangenome:
        return format.open_pangenome(table).counts(format.title)
    if format.read_report:
        return read_reports([table.source])
    if format.read_counts:
        return format.read_counts(table)
    raise unsupported_formats.wrong_command_error(table.source.path, format.title, "genes")
