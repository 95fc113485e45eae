"""Reading a sample sheet, in which the user says which files belong to which organism.

A sheet is a table with a column of organisms and one or more columns of paths. The columns of paths
are recognised by their cells, so they may have any name. Other columns are passed over.
"""

import os
import re
from collections.abc import Collection, Sequence
from pathlib import Path, PurePath
from typing import NamedTuple

from phylomotif.errors import PhylomotifError, quoted
from phylomotif.loaders.file_names import (
    GENOME_EXTENSIONS,
    REPORT_EXTENSIONS,
    VCF_EXTENSIONS,
    has_extension,
)
from phylomotif.loaders.reading.column_roles import ORGANISM_HEADINGS, name_key
from phylomotif.loaders.reading.source import Source
from phylomotif.loaders.reading.table import read_table
from phylomotif.notices import log, silencing_notices
from phylomotif.values import is_unknown_or_dash

#: Pipelines' sheets list files of both these groups beside the genomes, and they hold no genes.
_SEQUENCING_EXTENSIONS = (".fastq", ".fq", ".bam", ".cram", ".sam", ".vcf", ".bcf", ".gfa")
_UNREAD_EXTENSIONS = (*_SEQUENCING_EXTENSIONS, ".pdf", ".png", ".jpg", ".html", ".json", ".log")
_FOLDER_HEADER = re.compile("path|folder|dir")


class _NoColumnOfPaths(PhylomotifError):
    """A sheet names no file of the kind that is wanted."""


class SheetEntry(NamedTuple):
    """A file or a folder that a sheet gives to an organism."""

    organism: str
    path: Path


class SampleSheet(NamedTuple):
    """A sheet that has been read. `organisms` includes those with no entry, in the rows' order."""

    source: Source
    organisms: list[str]
    entries: list[SheetEntry]


def read_sample_sheet(
    source: Source, inputs: Sequence[Source] = (), *, only: tuple[str, ...] = ()
) -> SampleSheet:
    """Read the column of organisms and every column of paths. An organism may have several rows.

    A relative path starts at the sheet's folder. If it does not exist there, it is looked for in
    the folders among `inputs`, which are the other paths that the user gave. By default the columns
    of genomes and reports are read. `only` has the extensions of other files to read instead.
    """
    table = read_table(source)
    organism_column = table.require_column(*ORGANISM_HEADINGS, "id", "name")
    lines, columns = table.read_columns()
    organisms = columns[organism_column]
    if "" in organisms:
        raise source.line_error(lines[organisms.index("")], "the row has no organism. Fill it in.")
    roots = [source.path.parent, *(given.path for given in inputs if given.path.is_dir())]
    # Every filled cell is first taken for a path, and kept as paths[column][row]. The column of
    # organisms, the columns that --ignore names, and columns with URLs are left out.
    paths = {}
    for column, cells in enumerate(columns):
        has_urls = any("://" in cell for cell in cells)
        if column != organism_column and not source.ignores(table.header[column]) and not has_urls:
            filled = [row for row, cell in enumerate(cells) if not is_unknown_or_dash(cell)]
            paths[column] = {row: _locate(cells[row], roots) for row in filled}
    file_columns = [column for column in paths if _are_mostly_files(paths[column].values())]
    # A column of species or batches may happen to match the names of folders. So beside a column
    # of files, a column of folders counts only if its header says that it holds paths.
    folder_columns = [column for column in paths if any(map(os.path.isdir, paths[column].values()))]
    if file_columns:
        keys = [name_key(header) for header in table.header]
        folder_columns = [i for i in folder_columns if _FOLDER_HEADER.search(keys[i])]
    if only:
        file_columns = [i for i in paths if any(has_extension(p, only) for p in paths[i].values())]
        folder_columns = []
    headers = {column: table.header[column] for column in sorted(file_columns + folder_columns)}
    path_hint = f"Relative paths start at {roots[0].absolute()}."
    if not headers:
        wanted = "VCF files" if only else "genomes or reports"
        problem = f"none of the columns {quoted(table.header, 12)} holds paths of {wanted}."
        advice = f"Add a column with each organism's file. {path_hint}"
        raise _NoColumnOfPaths(str(table.header_error(f"{problem} {advice}")))
    entries = []
    for row, (line, organism) in enumerate(zip(lines, organisms, strict=True)):
        for column, header in headers.items():
            if row not in paths[column]:
                continue
            if not _exists(paths[column][row]):
                problem = f"{columns[column][row]!r} in the column {header!r} does not exist."
                advice = f"{path_hint} Correct the path, or clear the cell."
                raise source.line_error(line, f"{problem} {advice}")
            entries.append(SheetEntry(organism, paths[column][row]))
    log.info("%s: the files are those of %s.", source, quoted(headers.values()))
    return SampleSheet(source, list(dict.fromkeys(organisms)), list(dict.fromkeys(entries)))


def names_vcfs(source: Source) -> bool:
    """Tell whether the first rows of a sheet name a VCF file, in a column that is not ignored."""
    with silencing_notices():
        table = read_table(source)
    cells = (
        cell
        for row in table.preview
        for name, cell in zip(table.header, row, strict=False)
        if not source.ignores(name)
    )
    return any(
        has_extension(PurePath(cell), VCF_EXTENSIONS) and "://" not in cell for cell in cells
    )


def names_genes(source: Source, inputs: Sequence[Source]) -> bool:
    """Tell whether a sheet has a column of genomes or reports."""
    try:
        with silencing_notices():
            read_sample_sheet(source, inputs)
    except _NoColumnOfPaths:
        return False
    return True


def _exists(path: Path) -> bool:
    """Tell whether a path exists. `Path.exists` would fail on a long cell of free text."""
    return os.access(path, os.F_OK)


def _locate(cell: str, roots: Sequence[Path]) -> Path:
    """Return a cell's path under the first root where it exists, or else under the first root."""
    path = Path(cell.replace("\\", "/"))
    path = path.expanduser() if path.parts[:1] == ("~",) else path
    candidates = [root / path for root in roots]
    return next(filter(_exists, candidates), candidates[0])


def _are_mostly_files(paths: Collection[Path]) -> bool:
    """Tell whether at least half of these paths are files to read, or have the extension of one.

    Half is enough, so that a column with a few wrong paths still counts as a column of files.
    Those paths are then reported, where otherwise the whole column would be passed over.
    """
    file_count = sum(
        has_extension(path, GENOME_EXTENSIONS + REPORT_EXTENSIONS)
        or (_exists(path) and not path.is_dir() and not has_extension(path, _UNREAD_EXTENSIONS))
        for path in paths
    )
    return file_count > 0 and file_count >= len(paths) / 2
