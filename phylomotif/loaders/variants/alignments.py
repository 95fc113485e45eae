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

from phylomotif.compute.arrays import Array, Bools
from phylomotif.data.variants import Locus, Variant, check_size, everyone
from phylomotif.errors import PhylomotifError, quoted
from phylomotif.loaders.file_names import stem
from phylomotif.loaders.genomes import fasta
from phylomotif.loaders.reading.source import Source
from phylomotif.notices import log, track_progress
from phylomotif.sequences.calls import Calls, Change
from phylomotif.sequences.consequences import (
    Call,
    Effect,
    annotate,
    is_early,
    variants_from_effects,
)
from phylomotif.sequences.reference import GeneticCode, Reference, ReferenceGene

#: Sequences that are not aligned yet may be this long at most, since aligning takes quadratic time.
MAX_UNALIGNED_LENGTH = 20_000
#: A file is taken for an alignment if, among its first `_RECORDS_COMPARED`, successive ones agree
#: in half of their first `_LETTERS_COMPARED`. Unrelated DNA agrees in about a quarter.
_RECORDS_COMPARED, _LETTERS_COMPARED, _MIN_RECORDS = 20, 300, 4
_GAP = ord("-")
IS_BASE = np.isin(np.arange(256), list(b"ACGT"))
_IS_RESIDUE = np.isin(np.arange(256), list(b"ACDEFGHIKLMNPQRSTVWY*"))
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
    is_known = IS_BASE if is_dna else _IS_RESIDUE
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
        _add_differences(calls, gene, baseline, row, is_known, carriers)
    calls.finish(source, max(organisms.values()).bit_length())
    if is_dna:
        return annotate(calls, reference)
    effects = ((_protein_effect(whole, call[0]), Call(*call)) for call in calls)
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
        letters = np.flatnonzero(IS_BASE if is_dna else _IS_RESIDUE).tolist()
        votes = [np.array(counts) @ (rows == letter) for letter in letters]
        # A gap at a sequence's end says only that the sequence is incomplete.
        is_inner_gap = (rows == _GAP) & np.array(list(map(_between_first_and_last_letter, rows)))
        votes.insert(0, np.array(counts) @ is_inner_gap)
        baseline = np.array([_GAP, *letters], np.uint8)[np.argmax(votes, axis=0)]
        return baseline[baseline != _GAP].tobytes().decode(), [(baseline, row) for row in rows]
    from Bio.Align import PairwiseAligner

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
    # These are the scores of BLASTN, with cheap gaps at the ends for incomplete sequences.
    aligner = PairwiseAligner(
        match_score=2, mismatch_score=-3, open_gap_score=-7, extend_gap_score=-2
    )
    aligner.end_gap_score = -0.5
    alignments = (aligner.align(consensus, sequence or "X")[0] for sequence in sequences)
    return consensus, [(letter_codes(pair[0]), letter_codes(pair[1])) for pair in alignments]


def letter_codes(sequence: str) -> Array:
    """Return the letters of a sequence as bytes."""
    return np.frombuffer(sequence.encode(), np.uint8)


def _between_first_and_last_letter(row: Array) -> Bools:
    has_letter = row != _GAP
    return np.logical_or.accumulate(has_letter) & np.logical_or.accumulate(has_letter[::-1])[::-1]


def _runs_of(is_marked: Bools) -> list[tuple[int, int]]:
    """Return the start and the stop of each run of marked columns, as a slice takes them."""
    edges = np.flatnonzero(np.diff(is_marked, prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def _add_differences(
    calls: Calls, contig: str, baseline: Array, row: Array, is_known: Bools, carriers: int
) -> None:
    """Add the substitutions, indels and uncalled spans of one aligned sequence."""
    is_used = (baseline != _GAP) | (row != _GAP)
    baseline, row = baseline[is_used], row[is_used]
    in_baseline, in_row = baseline != _GAP, row != _GAP
    positions = np.cumsum(in_baseline)
    is_inner = _between_first_and_last_letter(row) & _between_first_and_last_letter(baseline)
    is_uncalled = in_baseline & np.where(in_row, ~is_known[row], ~is_inner)
    for start, stop in _runs_of(is_uncalled):
        calls.add_uncalled(contig, int(positions[start]), int(positions[stop - 1]), carriers)
    for i in np.flatnonzero(is_known[row] & is_known[baseline] & (row != baseline)):
        calls.add(Change(contig, int(positions[i]), chr(baseline[i]), chr(row[i])), carriers)
    for start, stop in _runs_of(is_inner & (in_baseline != in_row)):
        if start and in_baseline[start - 1]:
            ref, alt = (
                side[start:stop].tobytes().decode().replace("-", "") for side in (baseline, row)
            )
            anchor = chr(baseline[start - 1])
            calls.add(
                Change(contig, int(positions[start - 1]), anchor + ref, anchor + alt), carriers
            )


def _protein_effect(protein: ReferenceGene, change: Change) -> Effect:
    """Name a change in an alignment of proteins, such as ``T338A`` or ``12_14del``."""
    first, last, new = change.affected
    start, end = (position + protein.first_residue - 1 for position in sorted((first, last)))
    length = len(protein.bases)
    if change.is_snp:
        is_stop = new == "*"
        consequence = "stop_gained" if is_stop else "missense"
        return Effect(
            protein.locus,
            f"{change.ref}{start}{new}",
            consequence,
            is_stop and is_early(first, length),
        )
    shift = len(change.alt) - len(change.ref)
    name = (
        (f"{start}" if start == end else f"{start}_{end}")
        + "del" * (last >= first)
        + (new and f"ins{new}")
    )
    consequence = "inframe_insertion" if shift > 0 else "inframe_deletion"
    return Effect(protein.locus, name, consequence, is_early(length - abs(shift), length))
