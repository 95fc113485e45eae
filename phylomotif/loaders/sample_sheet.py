"""A sample sheet, in which the user says which files belong to which organism."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from phylomotif.errors import some
from phylomotif.loaders.file_names import GENOME_FILES, REPORTS, ends_in
from phylomotif.loaders.reading.column_roles import ORGANISM_COLUMNS, key
from phylomotif.loaders.reading.source import Source
from phylomotif.loaders.reading.table import read_table
from phylomotif.notices import log
from phylomotif.values import is_unset

#: Files that pipelines' sheets list beside genomes, and that no load of a sheet reads.
_OTHER_FILES = (
    *(".fastq", ".fq", ".bam", ".cram", ".sam", ".vcf", ".bcf", ".gfa"),
    *(".pdf", ".png", ".jpg", ".html", ".json", ".log"),
)
_NAMES_FOLDERS = re.compile("path|folder|dir")


class Entry(NamedTuple):
    """A file or a folder that a sheet gives to an organism."""

    organism: str
    path: Path


class SampleSheet(NamedTuple):
    """`organisms` has every organism of the sheet in order, including those with no file."""

    source: Source
    organisms: list[str]
    entries: list[Entry]


def read_sample_sheet(source: Source, inputs: Sequence[Source] = ()) -> SampleSheet:
    """Read the column of organisms and every column of paths. An organism may have several rows.

    A relative path starts at the sheet's folder or, if it is not there, at a folder of `inputs`.
    """
    table = read_table(source)
    owner = table.need(*ORGANISM_COLUMNS, "id", "name")
    lines, columns = table.columns()
    organisms = columns[owner]
    if "" in organisms:
        raise source.fault(lines[organisms.index("")], "the row has no organism. Fill it in.")
    starts = [source.path.parent, *(given.path for given in inputs if given.path.is_dir())]
    paths = {
        at: {row: _locate(cell, starts) for row, cell in enumerate(cells) if not is_unset(cell)}
        for at, cells in enumerate(columns)
        if at != owner and not source.ignores(table.header[at])
        if not any("://" in cell for cell in cells)
    }
    of_files = [at for at, found in paths.items() if _holds_files(list(found.values()))]
    # A column of species or batches may happen to match the names of folders.
    of_folders = [
        at
        for at, found in paths.items()
        if any(_exists(path) and path.is_dir() for path in found.values())
        and (not of_files or _NAMES_FOLDERS.search(key(table.header[at])))
    ]
    if not (used := sorted({*of_files, *of_folders})):
        raise source.fault(
            table.line,
            f"none of the columns {some(table.header, 12)} holds paths of genomes or reports. Add "
            f"a column with each organism's file. Relative paths start at {starts[0].absolute()}.",
        )
    entries = []
    for row, (line, organism) in enumerate(zip(lines, organisms, strict=True)):
        for at in used:
            if (path := paths[at].get(row)) is None:
                continue
            if not _exists(path):
                raise source.fault(
                    line,
                    f"{columns[at][row]!r} in the column {table.header[at]!r} does not exist. "
                    f"Relative paths start at {starts[0].absolute()}. Correct the path, or clear "
                    "the cell.",
                )
            entries.append(Entry(organism, path))
    log.info("%s: the files are those of %s.", source, some([table.header[at] for at in used]))
    return SampleSheet(source, list(dict.fromkeys(organisms)), list(dict.fromkeys(entries)))


def _exists(path: Path) -> bool:
    """Unlike `Path.exists`, this takes a cell of free text that is too long to be a path."""
    return os.access(path, os.F_OK)


def _locate(cell: str, starts: Sequence[Path]) -> Path:
    """The first place where a cell's path exists, or else the place where it was expected."""
    written = Path(cell.replace("\\", "/"))
    written = written.expanduser() if written.parts[:1] == ("~",) else written
    places = [start / written for start in starts]
    return next(filter(_exists, places), places[0])


def _holds_files(paths: Sequence[Path]) -> bool:
    """Whether at least half of a column's filled cells are files, or have the extension of one."""
    files = [
        path
        for path in paths
        if ends_in(path, GENOME_FILES + REPORTS)
        or (_exists(path) and not path.is_dir() and not ends_in(path, _OTHER_FILES))
    ]
    return bool(files) and 2 * len(files) >= len(paths)
