"""Recognising the files of variants, and finding them in folders and sample sheets."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal

from phylomotif.errors import PhylomotifError
from phylomotif.loaders.file_names import (
    FASTA_EXTENSIONS,
    GENOME_EXTENSIONS,
    VCF_EXTENSIONS,
    has_extension,
)
from phylomotif.loaders.formats import format_from_columns, format_from_first_lines
from phylomotif.loaders.matrices import alleles
from phylomotif.loaders.reading.source import Source
from phylomotif.loaders.reading.table import Table, read_table
from phylomotif.loaders.samples import files_in
from phylomotif.loaders.variants import unitigs
from phylomotif.loaders.variants.alignments import looks_like_alignment
from phylomotif.loaders.variants.locus_tables import locus_columns
from phylomotif.loaders.variants.vcf_file import begins_like_vcf
from phylomotif.notices import log, silencing_notices
from phylomotif.values import parse_number

#: Each format also names the set of variants that its files give.
VariantFormat = Literal["vcf", "alignment", "alleles", "copies", "unitigs"]

_ALIGNMENT_EXTENSIONS = (".aln", ".afa", ".mfa")
#: Snippy writes these beside each sample's snps.vcf, from earlier steps or with only its SNPs.
_SNIPPY_BY_PRODUCT = re.compile(r"\.(raw|filt|subs)\.vcf(\.gz)?$")
#: A folder of FASTA files is judged by this many of them.
_FILES_EXAMINED = 5
#: A table holds copy numbers if this many columns have a fraction. Fewer may well be metadata.
_MIN_FRACTIONAL_COLUMNS = 3


def variant_files(
    source: Source, references: Collection[Path] = (), *, holds_variants: bool = False
) -> dict[VariantFormat, list[Source]]:
    """Return the files of variants that a file or folder amounts to, by format. There may be none.

    `holds_variants` says that the user gave it as variants. Otherwise a folder that also has
    genomes, other than the `references` and snippy's, is left to the reader of genomes.
    """
    if not source.path.is_dir():
        format = _format_of_file(source, holds_variants)
        return {format: [source]} if format else {}
    reference_paths = {path.resolve() for path in references}
    paths = [p for p in files_in(source.path, recursive=True) if p.resolve() not in reference_paths]
    genomes = [path for path in paths if has_extension(path, GENOME_EXTENSIONS)]
    if vcfs := _final_vcfs(paths):
        is_snippy = any(_SNIPPY_BY_PRODUCT.search(path.name) for path in paths)
        if holds_variants or is_snippy or not genomes:
            return {"vcf": list(map(source.with_path, vcfs))}
        log.warning("%s holds genomes, so its VCF files are not read. Name them as inputs.", source)
        return {}
    extensions = FASTA_EXTENSIONS + _ALIGNMENT_EXTENSIONS
    fasta_files = [source.with_path(path) for path in paths if has_extension(path, extensions)]
    sample = fasta_files[:: 1 + len(fasta_files) // _FILES_EXAMINED]
    has_only_fasta = all(has_extension(path, extensions) for path in genomes)
    if fasta_files and (holds_variants or (has_only_fasta and _are_alignments(sample))):
        return {"alignment": fasta_files}
    return {}


def _are_alignments(files: Sequence[Source]) -> bool:
    """Tell whether most of these files are alignments. That of a rare gene has too few records."""
    named = (re.search(r"(?i)\.(aln|afa)\b", file.path.name) for file in files)
    return all(named) or 2 * sum(map(looks_like_alignment, files)) > len(files)


def _final_vcfs(paths: Sequence[Path]) -> list[Path]:
    """Return the VCF files, without snippy's by-products and without packed copies.

    Snippy's core.vcf is left out beside the samples' own files, which have indels too.
    """
    vcfs = {p for p in paths if has_extension(p, VCF_EXTENSIONS)}
    by_products = {
        p for p in vcfs if p.with_name(_SNIPPY_BY_PRODUCT.sub(".vcf", p.name)) in vcfs - {p}
    }
    vcfs -= by_products | {p for p in vcfs if p.suffix == ".gz" and p.with_suffix("") in vcfs}
    cores = {path for path in vcfs if path.name.removesuffix(".gz") == "core.vcf"}
    return sorted(vcfs - cores or vcfs)


def _format_of_file(source: Source, holds_variants: bool) -> VariantFormat | None:
    if has_extension(source.path, VCF_EXTENSIONS) or begins_like_vcf(source):
        return "vcf"
    if has_extension(source.path, _ALIGNMENT_EXTENSIONS):
        return "alignment"
    if has_extension(source.path, FASTA_EXTENSIONS):
        return "alignment" if holds_variants or _are_alignments([source]) else None
    # A damaged file is left to the reader of profiles to report, unless it was given as variants.
    with silencing_notices(), suppress(*[PhylomotifError] * (not holds_variants)):
        if format_from_first_lines(source):
            return None
        if unitigs.is_sparse(source):
            return "unitigs"
        table = read_table(source)
        return None if format_from_columns(table) else _format_of_table(table, holds_variants)
    return None


def _format_of_table(table: Table, holds_variants: bool) -> VariantFormat | None:
    """Recognise a table by its first rows. Whole numbers alone may as well be gene content."""
    sequence_count = sum(bool(unitigs.SEQUENCES.fullmatch(row[0])) for row in table.preview)
    if 2 * sequence_count > len(table.preview):
        return "unitigs"
    if alleles.allele_call_in(table) or alleles.has_chewbbaca_header(
        table.header[0], table.header[1:]
    ):
        return "alleles"
    columns = locus_columns(table)
    cells = [{row[i] for row in table.preview if i < len(row)} for i in columns]
    fractions = {text for text in set().union(*cells) if (parse_number(text) or 0) % 1}
    if sum(not fractions.isdisjoint(column) for column in cells) >= _MIN_FRACTIONAL_COLUMNS:
        return "copies"
    return None
