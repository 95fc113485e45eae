"""Deciding whether the inputs of `analyse` are genomes or profiles.

`load genes` and `load profiles` are told what they read. `analyse` takes the paths of either, and
asks here which of the two loads to run.
"""

from collections.abc import Sequence
from contextlib import suppress
from typing import Literal, NamedTuple

from phylomotif.errors import PhylomotifError, quoted
from phylomotif.loaders.annotations.families import describes_families
from phylomotif.loaders.file_names import GENOME_EXTENSIONS, REPORT_EXTENSIONS, has_extension
from phylomotif.loaders.formats import format_from_columns, format_from_first_lines, report_format
from phylomotif.loaders.genomes.file_search import is_gene_table
from phylomotif.loaders.reading import unsupported_formats
from phylomotif.loaders.reading.source import Source
from phylomotif.loaders.reading.table import peek_rows, read_table
from phylomotif.loaders.sample_sheet import read_sample_sheet
from phylomotif.loaders.samples import files_in
from phylomotif.notices import silencing_notices


class Inputs(NamedTuple):
    """Which load the inputs need, and what the table given to --families is for.

    Attributes
    ----------
    has_genes
        True if the inputs are genomes, and False if they are profiles.
    family_assignments
        The table given to --families, if it says which family each gene belongs to.
    family_descriptions
        The table given to --families, if instead it gives the families' names and descriptions.
    """

    has_genes: bool
    family_assignments: Source | None
    family_descriptions: Source | None


def classify_inputs(
    sources: Sequence[Source], families: Source | None, samples: Source | None = None
) -> Inputs:
    """Decide whether the `sources` are genomes or profiles, and refuse a mixture of the two.

    `families` is the table given to --families. With a sheet of `samples`, the files that it names
    decide, and a sheet that names both genomes and resistance reports counts as genomes.
    """
    # The load reads the files again, and gives their notices then.
    with silencing_notices():
        kinds = {source: _input_kind(source) for source in sources}
        has_genes = "genes" in kinds.values()
        if samples:
            entries = read_sample_sheet(samples, sources).entries
            has_genes = any(_input_kind(samples.with_path(path)) == "genes" for _, path in entries)
            # Beside a sheet, a folder only says where the sheet's relative paths start.
            kinds = {source: kind for source, kind in kinds.items() if not source.path.is_dir()}
        profiles = [source for source, kind in kinds.items() if kind == "profiles"]
        if has_genes and profiles:
            raise PhylomotifError(
                f"{quoted(profiles)} is no file of genes, and cannot go with genomes. Give either "
                "genomes or matrices; --traits, --tree, --families and --metadata take the rest."
            )
        if has_genes and families and _assigns_families(families):
            return Inputs(has_genes, family_assignments=families, family_descriptions=None)
    return Inputs(has_genes, family_assignments=None, family_descriptions=families)


def _assigns_families(source: Source) -> bool:
    """Tell whether a table lists the genes of families, and does not merely describe families."""
    return not describes_families(source) or _input_kind(source) == "pangenome"


def _input_kind(source: Source) -> Literal["genes", "profiles", "pangenome"]:
    """Return what a file or a folder holds.

    A pangenome table is a kind of its own, because it may go with genomes or with profiles. An
    unreadable file counts as profiles, so that the reader of profiles reports what is wrong. A
    folder counts as genes, unless it has resistance reports and no file with a genome's extension.
    """
    if source.path.is_dir():
        files = files_in(source.path, recursive=True)
        tables = (source.with_path(f) for f in files if has_extension(f, REPORT_EXTENSIONS))
        has_genomes = any(has_extension(path, GENOME_EXTENSIONS) for path in files)
        return "genes" if has_genomes or not any(map(_is_report, tables)) else "profiles"
    if has_extension(source.path, GENOME_EXTENSIONS):
        return "genes"
    if _is_report(source):
        return "profiles"
    with suppress(PhylomotifError):
        if format_from_first_lines(source):
            return "genes"
        table = read_table(source)
        if (format := format_from_columns(table)) is None:
            return "genes" if is_gene_table(table) else "profiles"
        if format.open_pangenome:
            return "pangenome"
        return "profiles" if format.read_counts or format.read_report else "genes"
    return "profiles"


def _is_report(source: Source) -> bool:
    """Tell whether a resistance tool wrote this file, even a tool whose reports are refused."""
    with suppress(PhylomotifError):
        if report_format(source):
            return True
        return bool(unsupported_formats.unsupported_report_error(source.path, peek_rows(source)[0]))
    return False
