"""Telling which load a path is for, where the user has not said."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Literal, NamedTuple

from phylomotif.errors import PhylomotifError, some
from phylomotif.loaders.annotations.families import describes_families
from phylomotif.loaders.file_names import GENOME_FILES, REPORTS, ends_in
from phylomotif.loaders.formats import by_beginning, by_columns, report_format
from phylomotif.loaders.genomes.file_search import is_gene_table
from phylomotif.loaders.reading import unsupported_formats
from phylomotif.loaders.reading.source import Source
from phylomotif.loaders.reading.table import peek, read_table
from phylomotif.loaders.sample_sheet import read_sample_sheet
from phylomotif.loaders.samples import files_in
from phylomotif.notices import silenced

#: A pangenome's table gives profiles alone, and beside genes their families.
_Content = Literal["genes", "profiles", "pangenome"]


class Inputs(NamedTuple):
    """`assigning` gives genes their families, and `describing` says what families are."""

    has_genes: bool
    assigning: Source | None
    describing: Source | None


def recognise(
    sources: Sequence[Source], families: Source | None, samples: Source | None = None
) -> Inputs:
    """Whether these are genomes or profiles, and what a table of `families` adds to them.

    A sheet of `samples` that names both genomes and resistance reports gives genomes.
    """
    with silenced():
        contents = {source: _content(source) for source in sources}
        has_genes = "genes" in contents.values()
        if samples:
            entries = read_sample_sheet(samples, sources).entries
            has_genes = any(_content(samples.at(path)) == "genes" for _, path in entries)
            contents = {s: content for s, content in contents.items() if not s.path.is_dir()}
        if has_genes and (others := [s for s, own in contents.items() if own == "profiles"]):
            raise PhylomotifError(
                f"{some(others)} is no file of genes, and cannot go with genomes. Give either "
                "genomes or matrices; --traits, --tree, --families and --metadata take the rest."
            )
        if has_genes and families and not _describes(families):
            return Inputs(has_genes, families, None)
    return Inputs(has_genes, None, families)


def _describes(table: Source) -> bool:
    return describes_families(table) and _content(table) != "pangenome"


def _content(source: Source) -> _Content:
    """What cannot be read here is left to its likeliest reader, which will name the fault."""
    if source.path.is_dir():
        files = files_in(source.path, deep=True)
        tables = (source.at(path) for path in files if ends_in(path, REPORTS))
        has_genomes = any(ends_in(path, GENOME_FILES) for path in files)
        return "genes" if has_genomes or not any(map(_is_report, tables)) else "profiles"
    if ends_in(source.path, GENOME_FILES):
        return "genes"
    if _is_report(source):
        return "profiles"
    with suppress(PhylomotifError):
        if tool := by_beginning(source) or by_columns(table := read_table(source)):
            is_counted = tool.counts or tool.reports
            return "pangenome" if tool.gene_lists else "profiles" if is_counted else "genes"
        return "genes" if is_gene_table(table) else "profiles"
    return "profiles"


def _is_report(source: Source) -> bool:
    """Whether a resistance tool wrote this table, even one whose table is refused."""
    with suppress(PhylomotifError):
        return bool(
            report_format(source) or unsupported_formats.unread_report(source.path, peek(source)[0])
        )
    return False
