"""A reference genome: its DNA, and the genes in which variants are named."""

import json
import zlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import pairwise
from typing import Self

from phylomotif.data.variants import Locus

#: A change outside all genes is in a gene's promoter if it is at most this many bases before its
#: start. That is a convention, which holds nearly all known bacterial promoters and operators.
PROMOTER_LENGTH = 200
#: NCBI's numbers for the genetic code of bacteria and archaea, and for that of mycoplasmas, in
#: which TGA is no stop.
BACTERIAL_CODE, MYCOPLASMA_CODE = 11, 4
#: Genes are indexed by windows of this many bases. The value affects only speed.
_WINDOW = 1024
_COMPLEMENTS = str.maketrans("ACGTRYKMBDHV", "TGCAYRMKVHDB")


def reverse_complement(bases: str) -> str:
    """Return the bases of the other strand."""
    return bases.translate(_COMPLEMENTS)[::-1]


@dataclass(frozen=True)
class GeneticCode:
    """The amino acid of each codon, with ``*`` for a stop, and the codons that can start a gene."""

    number: int
    amino_acids: Mapping[str, str]
    starts: frozenset[str]

    def translate(self, bases: str) -> str:
        """Translate whole codons. One with an ambiguous base gives X."""
        codons = (bases[i : i + 3] for i in range(0, len(bases) - 2, 3))
        return "".join(self.amino_acids.get(codon, "X") for codon in codons)


@cache
def genetic_code(number: int) -> GeneticCode:
    """Return NCBI's code of this number. An unknown number raises KeyError."""
    from Bio.Data import CodonTable

    table = CodonTable.unambiguous_dna_by_id[number]
    amino_acids = dict.fromkeys(table.stop_codons, "*") | table.forward_table
    return GeneticCode(number, amino_acids, frozenset(table.start_codons))


@dataclass(frozen=True, eq=False)
class ReferenceGene:
    """A gene for a protein or an RNA.

    Attributes
    ----------
    parts
        The first and last position of each exon, counted from 1, in the order of transcription.
    bases
        The spliced sequence, on the gene's own strand.
    code
        Its genetic code, or None for an RNA.
    first_residue
        The number of the first codon, which is above 1 if only a part of the gene is known.
    """

    locus: Locus
    contig: str
    parts: Sequence[tuple[int, int]]
    is_reversed: bool
    bases: str
    code: GeneticCode | None
    first_residue: int = 1

    def offset(self, position: int) -> int | None:
        """Return the index in `bases` of a position on the contig, or None if it is in no exon."""
        before = 0
        for first, last in self.parts:
            if first <= position <= last:
                return before + (last - position if self.is_reversed else position - first)
            before += last - first + 1
        return None

    def bases_before_start(self, position: int) -> int:
        """Return how far a position lies upstream of the first base. Downstream it is negative."""
        first, last = self.parts[0]
        return position - last if self.is_reversed else first - position

    def on_own_strand(self, bases: str) -> str:
        """Return bases of the contig's forward strand as the gene reads them."""
        return reverse_complement(bases) if self.is_reversed else bases

    @property
    def protein(self) -> str | None:
        """The amino acids without the last stop, or None for an RNA."""
        if self.code is None:
            return None
        protein = self.code.translate(self.bases).removesuffix("*")
        return "M" + protein[1:] if self.bases[:3] in self.code.starts else protein

    @cached_property
    def introns(self) -> list[tuple[int, int]]:
        """The first and last position of each intron. The origin of a circular contig is none."""
        parts = self.parts[::-1] if self.is_reversed else self.parts
        gaps = ((before[1] + 1, after[0] - 1) for before, after in pairwise(parts))
        return [(first, last) for first, last in gaps if first <= last]


def spliced(contig: str, parts: Sequence[tuple[int, int]], is_reversed: bool) -> str:
    """Return the sequence of a gene with these `ReferenceGene.parts`."""
    exons = (contig[first - 1 : last] for first, last in parts)
    return "".join(map(reverse_complement, exons) if is_reversed else exons)


@dataclass(frozen=True)
class Reference:
    """The DNA of each contig in capitals, and the genes, which are none if only DNA was given."""

    contigs: Mapping[str, str]
    genes: Sequence[ReferenceGene] = ()

    def encoded(self) -> bytes:
        """Return the reference as compressed JSON, which studies store."""
        genes = [
            [gene.locus, gene.contig, gene.parts, gene.is_reversed, gene.code and gene.code.number]
            for gene in self.genes
        ]
        return zlib.compress(json.dumps({"contigs": self.contigs, "genes": genes}).encode(), 1)

    @classmethod
    def decoded(cls, encoded: bytes) -> Self:
        """Return the reference that gave these bytes."""
        content = json.loads(zlib.decompress(encoded))
        genes = [
            ReferenceGene(
                Locus(*locus),
                contig,
                list(map(tuple, parts)),
                is_reversed,
                spliced(content["contigs"][contig], parts, is_reversed),
                code and genetic_code(code),
            )
            for locus, contig, parts, is_reversed, code in content["genes"]
        ]
        return cls(content["contigs"], genes)

    def genes_near(self, contig: str, first: int, last: int) -> list[ReferenceGene]:
        """Return all genes that these positions or promoters overlap, and perhaps a few others."""
        windows = range(first // _WINDOW, last // _WINDOW + 1)
        if len(windows) == 1:
            return self._genes_by_window.get((contig, windows[0]), [])
        found = (gene for w in windows for gene in self._genes_by_window.get((contig, w), ()))
        return list(dict.fromkeys(found))

    @cached_property
    def _genes_by_window(self) -> dict[tuple[str, int], list[ReferenceGene]]:
        index = defaultdict(list)
        for gene in self.genes:
            windows = set[int]()
            for first, last in (*gene.parts, *gene.introns):
                low, high = first - PROMOTER_LENGTH, last + PROMOTER_LENGTH
                windows.update(range(low // _WINDOW, high // _WINDOW + 1))
            for window in windows:
                index[gene.contig, window].append(gene)
        return dict(index)
