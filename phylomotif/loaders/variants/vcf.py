"""Reading the calls of VCF and BCF files: one file of many samples, or a file for each.

A sample has the reference's allele wherever its file has no record. It has no call where its
genotype is ``.``, its depth is 0 or its call failed a filter.
"""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from phylomotif.data.variants import Variant, as_set, check_size, everyone
from phylomotif.errors import PhylomotifError, quoted
from phylomotif.loaders.variants.vcf_annotations import bcftools_effects, snpeff_effects
from phylomotif.loaders.variants.vcf_file import VcfFile
from phylomotif.notices import log, report_progress
from phylomotif.sequences.calls import DELETION, INSERTION, Calls, Change
from phylomotif.sequences.consequences import (
    Call,
    Effect,
    annotate,
    positional_effect,
    variants_from_effects,
)
from phylomotif.sequences.reference import Reference

MissingCalls = Literal["unknown", "reference"]
MixedCalls = Literal["carrier", "unknown", "reference"]

#: In a file of several samples, ``./.`` probably means the reference if such calls outnumber the
#: reference's by this factor. `bcftools merge` writes no reference call at all.
_MISSING_PER_REFERENCE_CALL = 2
#: An allele that upstream bases have deleted.
_SPANNED = "*"
_BASES = re.compile("[ACGT]+")
_REF_BASES = re.compile("[A-Z]+")
_RECORDS_PER_PROGRESS = 5000


@dataclass
class VcfReader:
    """Gathers the calls of any number of files. `read` adds one, and `variants` ends the work.

    Attributes
    ----------
    missing_calls
        What ``./.`` means. None means no call, unless that is unlikely, which is then an error.
    mixed_calls
        What a call of both the reference and another allele means.
    kept_filters
        The values of FILTER that are accepted beside PASS.
    contig_names
        The reference's name for each contig that the files have named so far.
    """

    reference: Reference | None
    missing_calls: MissingCalls | None = None
    mixed_calls: MixedCalls = "carrier"
    kept_filters: Collection[str] = ()
    contig_names: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.calls = Calls(self.reference)
        self._effects: dict[Change, list[Effect]] = {}
        self._counts, self._failed_filters = Counter[str](), Counter[str]()

    def read(self, file: VcfFile, first_column: int, *, is_only_file: bool) -> None:
        """Add a file's calls. Its samples are the organisms from `first_column` on."""
        sample_count = max(len(file.samples), 1)
        lengths, all_samples = file.contig_lengths, everyone(sample_count)
        # snp-sites writes * for a gap and for N alike, and calls every contig 1.
        spanned_is_missing = list(lengths) == ["1"] and "##source" not in file.header
        deletions, missing_count, reference_count = _SpannedRuns(self.calls), 0, 0
        for index, record in enumerate(file):
            if is_only_file and index % _RECORDS_PER_PROGRESS == 0:
                report_progress("Reading records", index, file.record_count or index + 1)
                check_size(file.source, len(self.calls.carriers), sample_count)
            contig = self.contig_names.get(record.CHROM) or self._name_contig(file, record, lengths)
            alleles, missing = [allele.upper() for allele in record.ALT], 0
            if failed := record.FILTER and set(record.FILTER.split(";")) - set(self.kept_filters):
                self._failed_filters.update(failed)
                self._counts["filtered"] += 1
                carriers, missing = [0] * len(alleles), all_samples
            else:
                self._counts["passed"] += 1
                carriers, missing, without_genotype = self._genotypes(file, record)
                missing_count += without_genotype.bit_count() if alleles else 0
                called = all_samples & ~missing & ~without_genotype
                for allele_carriers in carriers:
                    called &= ~allele_carriers
                reference_count += called.bit_count() if alleles else 0
                missing |= 0 if self.missing_calls == "reference" else without_genotype
            changes = [self._change(file, record, contig, allele) for allele in alleles]
            for allele, change, organisms in zip(alleles, changes, carriers, strict=True):
                if change is None and (allele != _SPANNED or spanned_is_missing):
                    missing |= organisms
                    self._counts["unread"] += bool(organisms)
            if missing and not is_only_file:
                self.calls.add_uncalled(contig, record.POS, record.end, missing << first_column)
            if failed:
                continue
            for allele, change, organisms in zip(alleles, changes, carriers, strict=True):
                if change:
                    self._add(record, change, organisms << first_column, missing << first_column)
                    deletions.note_deletion(change, organisms << first_column)
                elif allele == _SPANNED and not spanned_is_missing:
                    deletions.add(
                        contig, record.POS, organisms << first_column, missing << first_column
                    )
            deletions.end_record()
        deletions.end_record()
        if is_only_file and file.record_count:
            report_progress("Reading records", file.record_count, file.record_count)
        is_merged = (
            sample_count > 1 and missing_count > _MISSING_PER_REFERENCE_CALL * reference_count
        )
        if is_merged and self.missing_calls is None:
            raise PhylomotifError(
                f"{file.source} has {missing_count:,} missing calls (./.) and {reference_count:,} "
                "calls of the reference. A merge of single samples' files writes ./. wherever a "
                "sample had no record. If so, add --missing-calls reference. If those sites were "
                "really not called, add --missing-calls unknown."
            )

    def report(self, origin: object) -> None:
        """Say what was left out or interpreted, and refuse input in which no record passed."""
        counts, filters = (
            self._counts,
            quoted([name for name, _ in self._failed_filters.most_common()]),
        )
        if counts["filtered"]:
            total = counts["filtered"] + counts["passed"]
            finding = (
                f"{counts['filtered']:,} of {total:,} records in {origin} fail a filter: {filters}."
            )
            if not counts["passed"]:
                raise PhylomotifError(f"{finding} Accept a filter with --keep-filter NAME.")
            log.warning("%s They count as not called; --keep-filter NAME accepts one.", finding)
        if counts["mixed"]:
            meaning = {"carrier": "carriers", "unknown": "not called", "reference": "the reference"}
            notice = "%s calls are mixed or heterozygous, and count as %s (--mixed-calls)."
            log.info(notice, f"{counts['mixed']:,}", meaning[self.mixed_calls])
        if counts["unread"]:
            log.warning(
                "%s alleles are ambiguous bases, gaps from snp-sites, or structural variants other "
                "than deletions and insertions. Their carriers count as not called there.",
                f"{counts['unread']:,}",
            )

    def variants(self) -> list[Variant]:
        """Name the changes by the reference's genes, by the files' annotations, or by position."""
        if self.reference and self.reference.genes:
            return annotate(self.calls, self.reference)
        if not self._effects:
            log.warning(
                "The variants are named by position, and are not pooled by gene. Give an "
                "annotated --reference to get both."
            )
        return variants_from_effects(
            (effect, Call(change, carriers, missing))
            for change, carriers, missing in self.calls
            for effect in self._effects.get(change) or [positional_effect(change)]
        )

    def _name_contig(self, file: VcfFile, record: Any, lengths: Mapping[str, int | None]) -> str:
        """Find a record's contig in the reference: by name, by accession, or as the only one."""
        name, length = record.CHROM, lengths.get(record.CHROM)
        if self.reference is None:
            return self.contig_names.setdefault(name, name)
        contigs = self.reference.contigs
        accessions = {part.rpartition(".")[0] or part for part in name.split("|")}
        searches: Sequence[list[str]] = (
            [name] if name in contigs else [],
            [other for other in contigs if (other.rpartition(".")[0] or other) in accessions],
            [other for other in contigs if len(contigs[other]) == length],
            list(contigs) if len(lengths) <= 1 and not self.contig_names else [],
        )
        matches = next((found for found in searches if len(found) == 1), None)
        advice = "Give --reference the genome against which the variants were called."
        if matches is None:
            raise file.error(f"the reference has no {name!r}, but {quoted(contigs)}. {advice}")
        if length and length != len(contigs[matches[0]]):
            sizes = f"{length:,} bases, and the reference {len(contigs[matches[0]]):,}"
            raise file.error(f"the header gives {name!r} {sizes}. {advice}")
        if matches[0] != name:
            log.info("The contig %r of %s is taken for %r.", name, file.source, matches[0])
        return self.contig_names.setdefault(name, matches[0])

    def _genotypes(self, file: VcfFile, record: Any) -> tuple[list[int], int, int]:
        """Return the carriers of each ALT, the samples whose calls failed, and those with ``.``."""
        allele_count = len(record.ALT)
        if not file.samples:
            return [1] * allele_count, 0, 0
        if "GT" not in (fields := record.FORMAT):
            raise file.error(
                "the record has no genotypes (GT). Call them, as `bcftools call` does."
            )
        # This is BCF's encoding, twice (allele + 1) plus the phase, which is much faster to get
        # than cyvcf2's own arrays. Here ``.`` becomes -1, and what pads a haploid call is lower.
        calls = (record.format("GT", "Integer").T >> 1) - 1
        highest = calls[0] if len(calls) == 1 else calls.max(axis=0)
        if (top := highest.max()) > allele_count:
            raise file.error(f"a genotype names allele {top}, and ALT has {allele_count}. Mend it.")
        carriers = [
            as_set(highest == allele if len(calls) == 1 else (calls == allele).any(axis=0))
            for allele in range(1, allele_count + 1)
        ]
        without_genotype, failed, not_carriers = as_set(highest < 0), 0, 0
        if "DP" in fields:  # GATK writes 0/0 with a depth of 0 where it has no call.
            depths = record.format("DP")
            failed = as_set((depths[:, 0] == 0) & (highest == 0)) if depths.ndim == 2 else 0
        if "FT" in fields:
            failed |= as_set(~np.isin(record.format("FT"), ["PASS", ".", "", *self.kept_filters]))
        if len(calls) > 1 and (mixed := as_set((highest > 0) & (calls == 0).any(axis=0))):
            self._counts["mixed"] += mixed.bit_count()
            failed |= mixed if self.mixed_calls == "unknown" else 0
            not_carriers = mixed if self.mixed_calls == "reference" else 0
        return [c & ~failed & ~not_carriers for c in carriers], failed, without_genotype

    def _change(self, file: VcfFile, record: Any, contig: str, allele: str) -> Change | None:
        """Return the change that an allele makes, or None if its bases are not known."""
        ref = record.REF.upper()
        if record.POS < 1 or not _REF_BASES.fullmatch(ref):
            raise file.error(
                f"POS {record.POS} with REF {ref[:20]!r} is no place and base. Mend it."
            )
        if _BASES.fullmatch(allele) or (
            len(allele) > 1 and _REF_BASES.fullmatch(allele) and len(allele) != len(ref)
        ):
            return Change(contig, record.POS, ref, allele)
        if allele.startswith("<DEL") and record.end > record.POS:
            return Change(contig, record.POS + 1, "", DELETION, record.end - record.POS)
        return Change(contig, record.POS, ref[0], INSERTION) if allele.startswith("<INS") else None

    def _add(self, record: Any, change: Change, carriers: int, missing: int) -> None:
        parts = self.calls.add(change, carriers, missing)
        if self.reference and self.reference.genes:
            return
        for key, parse in (("ANN", snpeff_effects), ("BCSQ", bcftools_effects)):
            if parts and isinstance(annotation := record.INFO.get(key), str):
                for part in parts:
                    self._effects.setdefault(part, parse(annotation, change))


@dataclass
class _SpannedRuns:
    """Turns the allele ``*`` into deletions, where no record of the deletion itself explains it.

    Successive records in which the same organisms have ``*`` are one deletion.
    """

    calls: Calls
    #: The recorded deletions that may still span a record: contig, last position and carriers.
    _recorded: list[tuple[str, int, int]] = field(default_factory=list)
    #: The run that is growing, with its carriers and missing calls.
    _run: Call | None = None
    _has_grown: bool = False

    def note_deletion(self, change: Change, carriers: int) -> None:
        if len(change.ref) > len(change.alt) or change.alt == DELETION:
            self._forget_before(change.contig, change.position)
            self._recorded.append((change.contig, change.affected[1], carriers))

    def add(self, contig: str, position: int, carriers: int, missing: int) -> None:
        self._forget_before(contig, position)
        for _, _, explained in self._recorded:
            carriers &= ~explained
        if not carriers:
            return
        start = position
        if self._run and (self._run.change.contig, self._run.carriers) == (contig, carriers):
            start, missing = min(self._run.change.position, position), missing & self._run.missing
        elif self._run:
            self.calls.add(*self._run)
        change = Change(contig, start, "", DELETION, position - start + 1)
        self._run, self._has_grown = Call(change, carriers, missing), True

    def end_record(self) -> None:
        if self._run and not self._has_grown:
            self.calls.add(*self._run)
            self._run = None
        self._has_grown = False

    def _forget_before(self, contig: str, position: int) -> None:
        self._recorded = [d for d in self._recorded if d[0] == contig and d[1] >= position]
