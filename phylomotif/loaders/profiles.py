"""Telling a matrix, a long table and a tool's table apart, and reading any of them."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from typing import Literal

from phylomotif.errors import PhylomotifError, some
from phylomotif.loaders import doubts, foreign, two_columns
from phylomotif.loaders.counts import Counts, of_same_organisms
from phylomotif.loaders.folders import TABLES, ends_in, files_in
from phylomotif.loaders.formats import FORMATS, Format, by_columns
from phylomotif.loaders.long_table import is_long, read_long
from phylomotif.loaders.matrix import Rows, read_matrix
from phylomotif.loaders.names import Renaming
from phylomotif.loaders.source import Source
from phylomotif.loaders.table import Table, peek, with_header
from phylomotif.notices import log, silenced, track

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
    if source.path.is_dir():
        counts = _read_reports(source)
    else:
        table = _table(source)
        doubts.check_settled(table)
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
                table, rows, set(organisms), set(families), renaming, merge_repeats=merge_repeats
            )
    if not counts.copies.any():
        raise PhylomotifError(f"{source}: no family is present in any organism. Export it again.")
    return replace(counts, organisms=renaming.all(counts.organisms, source))


def read_together(
    sources: Sequence[Source], read: Callable[[Source], Counts], renaming: Renaming
) -> Counts:
    """Join the reports of one tool on several genomes, or the families of several tables."""
    if len(sources) == 1:
        return read(sources[0])
    with silenced():
        (tool, *others) = dict.fromkeys(map(report_format, sources))
    if tool and tool.reports and not others:
        counts = tool.reports(map(_table, sources))
        return replace(counts, organisms=renaming.all(counts.organisms, some(sources, 2)))
    return of_same_organisms(dict(zip(sources, map(read, sources), strict=True)))


def report_format(source: Source) -> Format | None:
    """The tool whose report of a genome this is, if it is one."""
    with suppress(PhylomotifError):
        tool = None if source.path.is_dir() else by_columns(_table(source))
        return tool if tool and tool.reports else None
    return None


def _from_tool(tool: Format, table: Table) -> Counts:
    if tool.gene_lists:
        return tool.gene_lists(table).counts(tool.title)
    if tool.reports:
        return tool.reports([table])
    if tool.counts:
        return tool.counts(table)
    raise foreign.misplaced(table.source.path, tool.title, "genes")


def _table(source: Source) -> Table:
    """A table with rows, or the report of a genome that has no hit."""
    first, rest = peek(source)
    bare = Table(source, *first[0], [], iter(()))
    if len(first) == 1 and any(f.reports and f.has and f.has(bare) for f in FORMATS.values()):
        return bare
    return with_header(source, first, rest)


def _read_reports(folder: Source) -> Counts:
    everything = files_in(folder.path, deep=True)
    paths = [path for path in everything if ends_in(path, (*TABLES, ".out"))]
    others = [path.name for path in set(everything).difference(paths)]

    def reports() -> Iterator[tuple[Format, Table]]:
        for path in track(paths, "Reading reports", len(paths)):
            table = None if "readme" in path.name.lower() else _table(folder.at(path))
            if table and (tool := by_columns(table)) and tool.reports:
                yield tool, table
            else:
                others.append(path.name)

    found = reports()
    if (first := next(found, None)) is None:
        raise PhylomotifError(
            f"{folder} holds no report from AMRFinderPlus or abricate. Name the one file of a "
            "matrix, or give a folder of genomes to `load genes`."
        )

    def alike() -> Iterator[Table]:
        for tool, table in chain([first], found):
            if tool is not first[0]:
                raise PhylomotifError(
                    f"{table.source} is {tool.title}, and {first[1].source} is {first[0].title}. "
                    "Keep one tool's reports in a folder."
                )
            yield table

    assert first[0].reports
    counts = first[0].reports(alike())
    if others:
        log.warning(
            "%s: %d other files are not read: %s.", folder, len(others), some(sorted(others))
        )
    return counts
