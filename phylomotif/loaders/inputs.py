"""Telling which load a path is for, where the user has not said."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Literal, NamedTuple

from phylomotif.errors import PhylomotifError, some
from phylomotif.loaders.families import describes_families
from phylomotif.loaders.folders import GENOME_FILES, TABLES, ends_in, files_in, is_gene_table
from phylomotif.loaders.formats import by_beginning, by_columns
from phylomotif.loaders.profiles import report_format
from phylomotif.loaders.source import Source
from phylomotif.loaders.table import read_table
from phylomotif.notices import silenced

#: A pangenome's table gives profiles alone, and beside genes their families.
_Content = Literal["genes", "profiles", "pangenome"]


class Inputs(NamedTuple):
    """`assigning` gives genes their families, and `describing` says what families are."""

    has_genes: bool
    assigning: Source | None
    describing: Source | None


def recognise(sources: Sequence[Source], families: Source | None) -> Inputs:
    """Whether these are genomes or profiles, and what a table of `families` adds to them."""
    with silenced():
        contents = {source: _content(source) for source in sources}
        has_genes = "genes" in contents.values()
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
        tables = (source.at(path) for path in files if ends_in(path, (*TABLES, ".out")))
        has_genomes = any(ends_in(path, GENOME_FILES) for path in files)
        return "genes" if has_genomes or not any(map(report_format, tables)) else "profiles"
    if ends_in(source.path, GENOME_FILES):
        return "genes"
    with suppress(PhylomotifError):
        if tool := by_beginning(source) or by_columns(table := read_table(source)):
            is_counted = tool.counts or tool.reports
            return "pangenome" if tool.gene_lists else "profiles" if is_counted else "genes"
        return "genes" if is_gene_table(table) else "profiles"
    return "profiles"
