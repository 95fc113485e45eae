"""Reading an alignment of core genomes or of their SNPs, as snippy, SKA2 and Gubbins write it.

These programs write a gap where a genome has no coverage, so a gap counts as no call, like N.
"""

from collections import Counter

import numpy as np

from phylomotif.compute.arrays import Array
from phylomotif.data.variants import as_set, check_size
from phylomotif.errors import PhylomotifError
from phylomotif.loaders.reading.source import Source
from phylomotif.loaders.variants.alignments import aligned_records, gene_of_file
from phylomotif.notices import log
from phylomotif.sequences.calls import Calls, Change
from phylomotif.sequences.gene_alignment import IS_BASE, letter_codes
from phylomotif.sequences.reference import Reference

#: Snippy adds the reference to its alignments under this name. It is no organism of the study.
_REFERENCE_RECORD = "Reference"


def read_core_alignment(source: Source, reference: Reference | None) -> tuple[list[str], Calls]:
    """Return the organisms and their SNPs.

    With a `reference`, the columns must be its positions, contig after contig. Without one, REF is
    the base of snippy's reference, or else the commonest. The file is read twice, first to find the
    columns that vary, so that only those are held in memory.
    """
    seen = _bases_seen(source)
    contigs = {gene_of_file(source): len(seen)}
    genome = None
    if reference:
        contigs = {name: len(bases) for name, bases in reference.contigs.items()}
        genome = letter_codes("".join(reference.contigs.values()))
        if len(genome) != len(seen):
            raise PhylomotifError(
                f"{source} has {len(seen):,} columns, and the reference {len(genome):,} bases, so "
                "its columns are no positions there. Give the whole alignment, such as snippy's "
                "core.full.aln, or its VCF, or drop --reference."
            )
        seen |= _BIT_OF_BASE[genome]
    columns = np.flatnonzero(np.bitwise_count(seen) > 1)
    rows = {}
    for record in aligned_records(source):
        rows[record.name] = letter_codes(record.sequence)[columns]
        check_size(source, len(columns), len(rows))
    baseline = rows.pop(_REFERENCE_RECORD, None)
    if baseline is not None:
        log.info(
            "The sequence %r is taken for the reference, and is no organism.", _REFERENCE_RECORD
        )
    baseline = baseline if genome is None else genome[columns]
    names, starts = list(contigs), np.cumsum([0, *contigs.values()])
    contig_of = np.searchsorted(starts, columns, side="right") - 1
    calls = Calls(reference)
    for i, letters in enumerate(np.array(list(rows.values())).T):
        bases = [base for base in b"ACGT" if seen[columns[i]] & _BIT_OF_BASE[base]]
        carriers = Counter({chr(base): as_set(letters == base) for base in bases})
        ref = max(carriers, key=lambda base: carriers[base].bit_count())
        if baseline is not None and (reference or IS_BASE[baseline[i]]):
            ref = chr(baseline[i])
        position, missing = int(columns[i] - starts[contig_of[i]]) + 1, as_set(~IS_BASE[letters])
        for base, organisms in carriers.items():
            calls.add(Change(names[contig_of[i]], position, ref, base), organisms, missing)
    if genome is not None:
        _check_fits_reference(source, calls, len(rows), len(genome))
    return list(rows), calls


_BIT_OF_BASE = np.zeros(256, np.uint8)
_BIT_OF_BASE[list(b"ACGT")] = 1, 2, 4, 8


def _bases_seen(source: Source) -> Array:
    """Return for each column a bit for every base that it holds. Refuse a damaged alignment."""
    seen, lines = None, dict[str, int]()
    for record in aligned_records(source):
        bits = _BIT_OF_BASE[letter_codes(record.sequence)]
        seen = bits if seen is None else seen
        if len(bits) != len(seen):
            lengths = (
                f"{record.name!r} has {len(bits):,} letters, and the first sequence {len(seen):,}."
            )
            raise source.line_error(record.line, f"{lengths} Give a whole alignment.")
        if lines.setdefault(record.name, record.line) != record.line:
            problem = f"{record.name!r} is on line {lines[record.name]} too. Rename one."
            raise source.line_error(record.line, problem)
        seen |= bits
    if seen is None:
        raise source.line_error(1, "no sequence begins with '>'. Is this a FASTA file?")
    return seen


def _check_fits_reference(source: Source, calls: Calls, organism_count: int, length: int) -> None:
    """Refuse an alignment whose genomes differ from the reference at a quarter of its bases."""
    if (
        sum(carriers.bit_count() for carriers in calls.carriers.values())
        > organism_count * length / 4
    ):
        advice = "Give the genome to which they were mapped, with its contigs in the same order."
        raise PhylomotifError(f"The sequences of {source} are unlike the reference. {advice}")
