"""Finding the genes of a species' genomes by transferring those of its reference.

Left to itself, Prodigal gives one gene different starts in different genomes. So wherever a genome
has the open reading frame of a gene that Prodigal found in the reference, it gets that gene.
Prodigal searches only the rest, which is also several times faster.
"""

from collections.abc import Iterator
from itertools import accumulate, pairwise, product

import numpy as np

from phylomotif.compute.arrays import Array, Bools, Ints, compiled
from phylomotif.sequences import gene_calling
from phylomotif.sequences.gene_calling import Assembly, CalledGene
from phylomotif.sequences.kmers import KMER_LENGTH, base_numbers, sample_kmers, unique_kmers
from phylomotif.sequences.reference import BACTERIAL_CODE, genetic_code, reverse_complement

#: A k-mer that the reference has once proposes a place for the genes within this many bases of it.
_REACH = 1500
#: A gene is transferred if at most this share of its bases differ. The value is a judgement.
_MAX_MISMATCH = 0.1
#: Prodigal finds no gene of fewer bases. So nothing is sought between two neighbours of the
#: reference, unless their distance has changed by this much.
_MIN_GENE_LENGTH = 90
#: A search reaches this far into the genes on each side, since Prodigal lets genes overlap by 200.
_MARGIN = 250


class GeneTransfer:
    """A `gene_calling.Finder` for the species of `reference`. Threads may share one."""

    def __init__(self, reference: Assembly) -> None:
        # The reference's contigs are joined by an N, and its genes are placed on the whole.
        joined = "N".join(reference.contigs.values())
        offsets = list(accumulate((len(c) + 1 for c in reference.contigs.values()), initial=0))
        self._numbers, self._kmers = base_numbers(joined), unique_kmers(joined)
        self._model, genes = gene_calling.train_and_call(reference)
        self._genes = [gene.moved(offsets[gene.contig])._replace(contig=0) for gene in genes]
        rows = [(gene.start - 1, gene.end, gene.is_reversed) for gene in self._genes]
        self._places = np.array(rows, np.int64).reshape(-1, 3)
        # These say which codons are stops, for the genes of each strand.
        code = genetic_code(genes[0].genetic_code if genes else BACTERIAL_CODE)
        codons = list(map("".join, product("ACGT", repeat=3)))
        strands = codons, map(reverse_complement, codons)
        self._is_stop = np.array([[code.translate(c) == "*" for c in each] for each in strands])

    def __call__(self, bases: str) -> Iterator[CalledGene]:
        """Yield the genes of one contig."""
        search, genes = gene_calling.prodigal(self._model), self._transfer(bases)
        by_stop = {_stop_of(gene): gene for gene, _ in genes}
        for start, stop in self._stretches_to_search(genes, len(bases)):
            first, last = max(start - _MARGIN, 0), min(stop + _MARGIN, len(bases))
            for found in search(bases[first:last]):
                gene = found.moved(first)
                has_left, has_right = (gene.has_start, gene.has_stop)[:: 1 - 2 * gene.is_reversed]
                is_cut_here = (first > 0 and not has_left) or (last < len(bases) and not has_right)
                if start < (gene.start + gene.end) / 2 <= stop and not is_cut_here:
                    by_stop.setdefault(_stop_of(gene), gene)
        return iter(by_stop.values())

    def _transfer(self, bases: str) -> list[tuple[CalledGene, int]]:
        """Return the transferred genes of a contig in order, each with its reference's number."""
        if self._model is None or not len(self._kmers.codes):
            return []
        own, known = sample_kmers(bases), self._kmers
        match = np.searchsorted(known.codes, own.codes) % len(known.codes)
        is_match = known.codes[match] == own.codes
        numbers, by_stop = base_numbers(bases), {}
        for is_flipped in (False, True):
            chosen = is_match & ((known.is_forward[match] != own.is_forward) == is_flipped)
            there, here = known.starts[match[chosen]], own.starts[chosen]
            if is_flipped:
                numbers, here = 3 - numbers[::-1], len(bases) - KMER_LENGTH - here
            firsts, lasts = np.searchsorted(self._places[:, 0], [there - _REACH, there + _REACH])
            proposals = {
                (number, shift)
                for first, last, shift in np.stack([firsts, lasts, here - there], 1).tolist()
                for number in range(max(first - 1, 0), last)
            }
            for number, shift in sorted(proposals):
                gene = self._genes[number]
                is_stop = self._is_stop[int(gene.is_reversed)]
                if _has_same_frame(self._numbers, numbers, self._places[number], shift, is_stop):
                    moved = gene.moved(shift)
                    if is_flipped:
                        start, end = len(bases) + 1 - moved.end, len(bases) + 1 - moved.start
                        moved = CalledGene(0, start, end, not gene.is_reversed, *gene[4:])
                    by_stop[_stop_of(moved)] = moved, number
        return sorted(by_stop.values())

    def _stretches_to_search(
        self, genes: list[tuple[CalledGene, int]], length: int
    ) -> Iterator[tuple[int, int]]:
        """Yield the spans between transferred genes that are not as in the reference."""
        if not genes:
            yield 0, length
            return
        yield 0, genes[0][0].start - 1
        for (left, i), (right, j) in pairwise(genes):
            before, after = self._genes[min(i, j)], self._genes[max(i, j)]
            change = abs((right.start - left.end) - (after.start - before.end))
            if left.end < right.start and (abs(i - j) != 1 or change >= _MIN_GENE_LENGTH):
                yield left.end, right.start - 1
        yield genes[-1][0].end, length


def _stop_of(gene: CalledGene) -> tuple[int, bool]:
    """Return where a gene ends and its strand, which are the same whatever start it is given."""
    return gene.start if gene.is_reversed else gene.end, gene.is_reversed


@compiled
def _has_same_frame(
    reference: Array, contig: Array, place: Ints, shift: int, is_stop: Bools
) -> bool:
    """Tell whether a contig, `shift` bases further on, has the open reading frame of a gene.

    The frame runs back from the gene's stop codon to the stop before it, so a frame that has grown
    is not the same. `place` is the gene's span and whether it is reversed. Bases are numbers.
    """
    start, stop, is_reversed = place[0], place[1], place[2]
    at, step = (start, 3) if is_reversed else (stop - 3, -3)
    start_codon = stop - 3 if is_reversed else start
    mismatches, codons = 0, 0
    while 0 <= at <= len(reference) - 3 and 0 <= at + shift <= len(contig) - 3:
        usual, own = 0, 0
        for i in range(at, at + 3):
            if reference[i] > 3 or contig[i + shift] > 3:
                return False
            usual, own = 4 * usual + reference[i], 4 * own + contig[i + shift]
            mismatches += reference[i] != contig[i + shift]
        if is_stop[usual] != is_stop[own] or (at == start_codon and usual != own):
            return False
        if is_stop[usual] and codons:
            return mismatches <= _MAX_MISMATCH * 3 * codons
        at, codons = at + step, codons + 1
    return False
