"""Reading FASTA files that hold one sequence of the same gene or region for each organism.

A file is a core alignment or a gene's alignment, of DNA or of protein. A gene's sequences need not
be aligned. They are compared with the commonest letter of each column, or with a core alignment's
reference.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice, pairwise
from statistics import median

import numpy as np

from phylomotif.compute.arrays import Array
from phylomotif.data.variants import Locus, Variant, check_size, everyone
from phylomotif.errors import PhylomotifError, quoted
from phylomotif.loaders.file_names import stem
from phylomotif.loaders.genomes import fasta
from phylomotif.loaders.reading.source import Source
from phylomotif.notices import log, track_progress
from phylomotif.sequences.calls import Calls
from phylomotif.sequences.consequences import (
    Call,
    Effect,
    annotate,
    variants_from_effects,
)
from phylomotif.sequences.gene_alignment import (
    GAP,
    IS_BASE,
    IS_RESIDUE,
    add_differences,
    aligned_pair,
    between_first_and_last_letter,
    letter_codes,
    protein_effect,
)
from phylomotif.sequences.reference import GeneticCode, Reference, ReferenceGene

#: Sequences that are not aligned yet may be this long at most, since aligning takes quadratic time.
MAX_UNALIGNED_LENGTH = 20_000
#: A file is taken for an alignment if, among its first `_RECORDS_COMPARED`, successive ones agree
#: in half of their first `_LETTERS_COMPARED`. Unrelated DNA agrees in about a quarter.
_RECORDS_COMPARED, _LETTERS_COMPARED, _MIN_RECORDS = 20, 300, 4
#: Panaroo writes ``isolate;gene``, and MAFFT marks a reversed sequence by ``_R_``.
_NAME_PARTS = re.compile(r"(?:_R_)?([^;]*)(;.*)?")
#: Sequences are named after their genes, and not their organisms, if the names of several files
#: number over this share of the sequences. Two files of the same organisms give a half.
_MAX_SHARE_OF_DISTINCT_NAMES = 0.75


def looks_like_alignment(source: Source) -> bool:
    """Tell whether a FASTA file holds versions of one sequence, and not a genome's parts."""
    with suppress(PhylomotifError):
        records = islice(aligned_records(source), _RECORDS_COMPARED)
        starts = [record.sequence.lstrip("-N")[:_LETTERS_COMPARED] for record in records]
        shares = [
            sum(a == b for a, b in zip(one, other, strict=False)) / max(len(one), len(other), 1)
            for one, other in pairwise(starts)
        ]
        return len(starts) >= _MIN_RECORDS and median(shares) >= 0.5
    return False


def aligned_records(source: Source) -> Iterator[fasta.FastaRecord]:
    """Yield the records of a file in which sequences may have gaps."""
    return fasta.iter_records(source, source.lines(is_table=False), has_gaps=True)


def gene_of_file(source: Source) -> str:
    """Return the gene that a file is named for: ``pbp1a.aln.faa.gz`` gives ``pbp1a``."""
    return re.sub(
        r"(?i)([._](aln|afa|mfa|fa|fas|fasta|aligned|alignment|mafft|muscle))+$",
        "",
        stem(source.path),
    )


def is_one_gene(source: Source, code: GeneticCode) -> bool:
    """Tell whether a lone alignment is of a protein or of its gene, and not of a core genome."""
    first = [r.sequence.replace("-", "") for r in islice(aligned_records(source), _MIN_RECORDS)]
    return not _is_dna(first) or any(_is_coding(bases, code) for bases in first)


def read_gene_alignments(
    sources: Sequence[Source], code: GeneticCode, first_residues: Mapping[str, int]
) -> tuple[list[str], list[Variant]]:
    """Return the organisms and the variants of a file for each gene.

    An organism that a file lacks has no call in that gene. In Panaroo's files it lacks the gene.
    """
    genes = list(map(gene_of_file, sources))
    if unknown := sorted(set(first_residues) - set(genes)):
        raise PhylomotifError(
            f"--first-residue names {quoted(unknown)}. Choose from {quoted(genes)}."
        )
    if repeated := [gene for gene, count in Counter(genes).items() if count > 1]:
        raise PhylomotifError(
            f"Several alignments are of {quoted(repeated)}. Give one for each gene."
        )
    columns: dict[str, int] = {}
    by_gene = []
    for source, gene in track_progress(
        zip(sources, genes, strict=True), "Reading genes", len(genes)
    ):
        organisms_by_sequence, is_panaroo = _distinct_sequences(source, columns)
        variants = _gene_variants(
            source, gene, organisms_by_sequence, code, first_residues.get(gene, 1)
        )
        with_gene = 0
        for organisms in organisms_by_sequence.values():
            with_gene |= organisms
        by_gene.append((gene, variants, with_gene, is_panaroo))
        check_size(source, sum(len(found) for _, found, *_ in by_gene), len(columns))
    sequence_count = sum(with_gene.bit_count() for _, _, with_gene, _ in by_gene)
    if len(sources) > 1 and len(columns) > _MAX_SHARE_OF_DISTINCT_NAMES * sequence_count:
        raise PhylomotifError(
            f"{quoted(sources, 2)} hardly share a name: their {sequence_count:,} sequences have "
            f"{len(columns):,}, such as {quoted(columns, 3)}. These may be the ids of genes, as "
            "Roary writes them. Name each sequence after its organism."
        )
    incomplete = []
    for gene, variants, with_gene, is_panaroo in by_gene:
        if (lacking := everyone(len(columns)) & ~with_gene) and is_panaroo:
            deleted = Effect(Locus(gene, gene), "deleted", "deletion", is_loss=True)
            variants.append(Variant(**deleted._asdict(), carriers=lacking))
        elif lacking:
            incomplete.append(gene)
            for variant in variants:
                variant.missing |= lacking
    if incomplete:
        log.info(
            "Some organisms have no sequence of %s, and so no calls there.", quoted(incomplete)
        )
    return list(columns), [variant for _, variants, *_ in by_gene for variant in variants]


def _distinct_sequences(source: Source, columns: dict[str, int]) -> tuple[dict[str, int], bool]:
    """Return the set of organisms that has each sequence, and whether the names are Panaroo's.

    New organisms are added to `columns`. One with two copies of the gene has the changes of both.
    """
    organisms_by_sequence, is_panaroo = defaultdict[str, int](int), False
    for record in aligned_records(source):
        parts = _NAME_PARTS.fullmatch(record.name)
        assert parts
        is_panaroo |= bool(parts[2])
        organisms_by_sequence[record.sequence] |= 1 << columns.setdefault(parts[1], len(columns))
    if not organisms_by_sequence:
        raise source.line_error(1, "no sequence begins with '>'. Is this a FASTA file?")
    return organisms_by_sequence, is_panaroo


def _is_dna(sequences: Sequence[str]) -> bool:
    return fasta.is_mostly_bases(sequence.replace("-", "") for sequence in sequences)


def _is_coding(bases: str, code: GeneticCode) -> bool:
    return len(bases) % 3 == 0 and "*" not in code.translate(bases)[:-1]


def _gene_variants(
    source: Source, gene: str, organisms: dict[str, int], code: GeneticCode, first_residue: int
) -> list[Variant]:
    """Compare each distinct sequence with the gene's consensus, and name the differences."""
    is_dna, locus = _is_dna(list(organisms)), Locus(gene, gene)
    is_known = IS_BASE if is_dna else IS_RESIDUE
    consensus, pairs = _aligned_to_consensus(source, organisms, is_dna)
    is_coding = is_dna and _is_coding(consensus, code)
    whole = ReferenceGene(
        locus,
        gene,
        [(1, len(consensus))],
        False,
        consensus,
        code if is_coding else None,
        first_residue,
    )
    reference = Reference({gene: consensus}, [whole])
    calls = Calls(reference if is_dna else None)
    for (baseline, row), carriers in zip(pairs, organisms.values(), strict=True):
        add_differences(calls, gene, baseline, row, is_known, carriers)
    calls.finish(source, max(organisms.values()).bit_length())
    if is_dna:
        return annotate(calls, reference)
    effects = (
        (protein_effect(locus, len(consensus), call[0], first_residue), Call(*call))
        for call in calls
    )
    return variants_from_effects(effects)


def _aligned_to_consensus(
    source: Source, organisms: dict[str, int], is_dna: bool
) -> tuple[str, list[tuple[Array, Array]]]:
    """Return the consensus without gaps, and for each sequence the aligned letters of both.

    Sequences of unequal length are aligned one by one to the commonest, which is then the
    consensus.
    """
    counts = [carriers.bit_count() for carriers in organisms.values()]
    if len(set(map(len, organisms))) == 1:
        rows = np.array(list(map(letter_codes, organisms)))
        letters = np.flatnonzero(IS_BASE if is_dna else IS_RESIDUE).tolist()
        votes = [np.array(counts) @ (rows == letter) for letter in letters]
        # A gap at a sequence's end says only that the sequence is incomplete.
        is_inner_gap = (rows == GAP) & np.array(list(map(between_first_and_last_letter, rows)))
        votes.insert(0, np.array(counts) @ is_inner_gap)
        baseline = np.array([GAP, *letters], np.uint8)[np.argmax(votes, axis=0)]
        return baseline[baseline != GAP].tobytes().decode(), [(baseline, row) for row in rows]
    sequences = [sequence.replace("-", "") for sequence in organisms]
    if max(map(len, sequences)) > MAX_UNALIGNED_LENGTH:
        raise PhylomotifError(
            f"The sequences of {source} differ in length, and some have over "
            f"{MAX_UNALIGNED_LENGTH:,} letters. Align them first."
        )
    totals = Counter[str]()
    for sequence, count in zip(sequences, counts, strict=True):
        totals[sequence] += count
    consensus = max(totals, key=lambda sequence: (totals[sequence], len(sequence), sequence))
    return consensus, [aligned_pair(consensus, sequence) for sequence in sequences]
