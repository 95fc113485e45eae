"""Applying the `Reading` options to the paths that a load is given.

A `Source` is a path together with the options for reading it. The parsers take sources.
"""

from dataclasses import dataclass
from pathlib import Path

from phylomotif.api.load.options import File, Files, Reading
from phylomotif.arguments import as_names
from phylomotif.errors import PhylomotifError, quoted
from phylomotif.loaders import organism_names
from phylomotif.loaders.organism_names import Renaming
from phylomotif.loaders.reading.source import Source
from phylomotif.loaders.sample_sheet import SampleSheet, read_sample_sheet


def as_paths(paths: Files) -> list[Path]:
    """Return one path, or several, as a list."""
    return [Path(paths)] if isinstance(paths, File) else [Path(path) for path in paths]


def as_source(path: File, reading: Reading) -> Source:
    """Return a path together with the options for reading it."""
    return Source(
        Path(path),
        encoding=reading.encoding,
        sheet=reading.sheet,
        ignore=as_names(reading.ignore),
        keep=as_names(reading.keep),
        missing_as_absent=reading.missing_as_absent,
    )


def as_sources(paths: Files, reading: Reading) -> list[Source]:
    """Return a source for one path, or for each of several."""
    return [as_source(path, reading) for path in as_paths(paths)]


@dataclass(frozen=True)
class InputFiles:
    """The files and folders that a load was given, and its sample sheet if it has one."""

    sources: list[Source]
    sample_sheet: SampleSheet | None = None

    @property
    def origin(self) -> str:
        """The text that names these files in messages. A sample sheet stands for all of them."""
        sources = [self.sample_sheet.source] if self.sample_sheet else self.sources
        return str(sources[0]) if len(sources) == 1 else quoted(sources, 2)


def find_inputs(paths: Files, samples: File | None, reading: Reading) -> InputFiles:
    """Return the inputs of a load that takes paths, the sample sheet `samples`, or both."""
    sources = as_sources(paths, reading)
    if samples is not None:
        return InputFiles(sources, read_sample_sheet(as_source(samples, reading), sources))
    if not sources:
        raise PhylomotifError("No file is given. Name files or folders, or give --samples SHEET.")
    return InputFiles(sources)


def read_renaming(reading: Reading) -> Renaming:
    """Return the rules for renaming organisms, and read their table of old and new names."""
    new_names = {}
    if reading.rename:
        new_names = organism_names.read_name_mapping(Source(Path(reading.rename), reading.encoding))
    return Renaming(new_names, as_names(reading.strip_prefix), as_names(reading.strip_suffix))
