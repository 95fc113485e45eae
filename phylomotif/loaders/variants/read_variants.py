"""The entry point for reading variants: it finds the files, and makes a set of each format."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from phylomotif.data.variants import MAX_MISSING_SHARE, Variant, VariantSet, check_size
from phylomotif.errors import PhylomotifError, quoted
from phylomotif.loaders.matrices.matrix import RowKind, StudyNames
from phylomotif.loaders.reading.source import Source
from phylomotif.loaders.reading.table import read_table
from phylomotif.loaders.samples import duplicate_organism_error
from phylomotif.loaders.variants import alignments, locus_tables, unitigs
from phylomotif.loaders.variants.core_alignment import read_core_alignment
from phylomotif.loaders.variants.formats import VariantFormat
from phylomotif.loaders.variants.reference import checked_code, read_reference
from phylomotif.loaders.variants.regions import Mask
from phylomotif.loaders.variants.vcf import MissingCalls, MixedCalls, VcfReader
from phylomotif.loaders.variants.vcf_file import VcfFile
from phylomotif.loaders.variants.vcf_samples import organisms_of_vcfs
from phylomotif.notices import log, track_progress
from phylomotif.sequences.consequences import (
    Call,
    annotate,
    positional_effect,
    variants_from_effects,
)
from phylomotif.sequences.pooling import pools_of
from phylomotif.sequences.reference import BACTERIAL_CODE, Reference

#: The organisms of some files, and their variants.
_Content = tuple[list[str], list[Variant]]
_TITLES = {
    "vcf": "VCF",
    "alignment": "aligned sequences",
    "alleles": "allele numbers",
    "copies": "copy numbers",
    "unitigs": "unitigs",
}


@dataclass(frozen=True, kw_only=True)
class VariantReader:
    """Reads files with the user's options, which `api/load/options.py` describes.

    `known` has the ids that help to tell a table's two sides apart, and the rules for renaming.
    `organism_of_file` has what a sample sheet says.
    """

    known: StudyNames
    references: Sequence[Source] = ()
    mask: Source | None = None
    genetic_code: int | None = None
    missing_calls: MissingCalls | None = None
    mixed_calls: MixedCalls = "carrier"
    kept_filters: Sequence[str] = ()
    first_residues: Mapping[str, int] = field(default_factory=dict)
    rows: RowKind | None = None
    organism_of_file: Mapping[Source, str] = field(default_factory=dict)

    def read(self, format: VariantFormat, sources: Sequence[Source], name: str) -> VariantSet:
        """Read all files of one format as a set of this name, with its pooled features."""
        origin = str(sources[0]) if len(sources) == 1 else quoted(sources, 2)
        if format == "vcf":
            organisms, variants = self._read_vcfs(sources, origin)
        elif format == "alignment":
            organisms, variants = self._read_alignments(sources)
        else:
            organisms, variants = _joined([self._read_table(format, s) for s in sources], origin)
        if format == "unitigs" and self._reference:
            unitigs.place_unitigs(variants, self._reference)
        if not variants:
            raise PhylomotifError(f"No organism has any variant in {origin}. Check the input.")
        check_size(origin, len(variants), len(organisms))
        pools = pools_of(variants, len(organisms))
        pooled = f", and {len(pools):,} pools of them" if pools else ""
        size = f"{len(variants):,} variants in {len(organisms):,} organisms{pooled}"
        log.info("Read %s as %s: %s.", origin, _TITLES[format], size)
        _report_missing_calls(variants, len(organisms))
        reference = self._reference.encoded() if self._reference else None
        organisms = self.known.renaming.new_names(organisms, origin)
        return VariantSet(name, organisms, variants + pools, reference)

    @cached_property
    def _reference(self) -> Reference | None:
        return read_reference(self.references, self.genetic_code) if self.references else None

    @cached_property
    def _mask(self) -> Mask | None:
        return Mask.read(self.mask) if self.mask else None

    def _read_vcfs(self, sources: Sequence[Source], origin: str) -> _Content:
        """Read files of different samples, or of the same samples at different sites."""
        reader = VcfReader(self._reference, self.missing_calls, self.mixed_calls, self.kept_filters)
        mask = self._mask  # A faulty mask is refused before the long reading.
        files = [VcfFile(source) for source in sources]
        first_columns: dict[tuple[str, ...], int] = {}
        file_of: dict[str, Source] = {}
        for file, names in zip(
            files, named := organisms_of_vcfs(files, self.organism_of_file), strict=True
        ):
            if names not in first_columns or (
                len(names) == 1 and file.source not in self.organism_of_file
            ):
                if repeated := next((name for name in names if name in file_of), None):
                    raise duplicate_organism_error(repeated, file_of[repeated], file.source)
                first_columns[names] = len(file_of)
                file_of |= dict.fromkeys(names, file.source)
        pairs = list(zip(files, named, strict=True))
        for file, names in (
            pairs if len(files) == 1 else track_progress(pairs, "Reading files", len(files))
        ):
            reader.read(file, first_columns[names], is_only_file=len(files) == 1)
            check_size(origin, len(reader.calls.carriers), len(file_of))
        if len(first_columns) > 1:
            log.info("Where an organism's own file has no record, it has the others' REF.")
        reader.report(origin)
        reader.calls.finish(origin, len(file_of))
        if mask:
            mask.apply(reader.calls, reader.contig_names)
        return list(file_of), reader.variants()

    def _read_alignments(self, sources: Sequence[Source]) -> _Content:
        code = checked_code(self.genetic_code or BACTERIAL_CODE, "--genetic-code")
        if len(sources) > 1 or self.first_residues or alignments.is_one_gene(sources[0], code):
            log.info("Changes are named from each gene's consensus, which may itself be resistant.")
            return alignments.read_gene_alignments(sources, code, self.first_residues)
        organisms, calls = read_core_alignment(sources[0], self._reference)
        if self._mask:
            self._mask.apply(calls, {})
        if self._reference and self._reference.genes:
            return organisms, annotate(calls, self._reference)
        return organisms, variants_from_effects((positional_effect(c[0]), Call(*c)) for c in calls)

    def _read_table(self, format: VariantFormat, source: Source) -> _Content:
        if format == "unitigs":
            return unitigs.read_unitigs(source)
        table = locus_tables.read_locus_table(read_table(source), self.rows, self.known)
        to_variants = (
            locus_tables.allele_variants if format == "alleles" else locus_tables.copy_variants
        )
        return table.organisms, to_variants(table)


def _joined(contents: Sequence[_Content], origin: str) -> _Content:
    """Join tables that have other loci of the same organisms. A repeated variant must agree."""
    (organisms, variants), *others = contents
    by_id = {variant.id: variant for variant in variants}
    for other_organisms, other_variants in others:
        is_alike = other_organisms == organisms
        if not is_alike or any(
            by_id.setdefault(v.id, v).carriers != v.carriers for v in other_variants
        ):
            raise PhylomotifError(
                f"{origin} differ in their organisms, or in a row that both have. Join them into "
                "one table, or load each by itself with a --name of its own."
            )
    return organisms, list(by_id.values())


def _report_missing_calls(variants: Sequence[Variant], organism_count: int) -> None:
    counts = [variant.missing.bit_count() for variant in variants if variant.missing]
    if counts:
        share = sum(counts) / len(variants) / organism_count
        log.info(
            "%.3g%% of the calls are missing. Analyses fill each from the nearest relative.",
            100 * share,
        )
    if untested := sum(count > MAX_MISSING_SHARE * organism_count for count in counts):
        notice = "%s variants have no call in most organisms. They are stored, and are not tested."
        log.warning(notice, f"{untested:,}")
