"""Getting proteins from DNA, by translating annotated genes or by finding an assembly's genes.

Genes are found by pyrodigal (Larralde 2022), which implements Prodigal (Hyatt et al. 2010). It is
an optional dependency, because its licence is the GPL.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import cache
from importlib import import_module
from itertools import groupby, product
from typing import TYPE_CHECKING, Any, NamedTuple

from phylomotif.sequences.kmers import base_numbers
from phylomotif.sequences.reference import (
    BACTERIAL_CODE,
    MYCOPLASMA_CODE,
    genetic_code,
    reverse_complement,
)

if TYPE_CHECKING:
    import pyrodigal

#: Prodigal's authors ask for this many bases to train on. A smaller assembly is called with
#: Prodigal's ready-made models, as a metagenome is.
_MIN_BASES_TO_TRAIN = 100_000
#: Genes usually cover close to 90% of a prokaryote's DNA. Under the wrong genetic code they break
#: at each TGA and cover much less. So code 4 is tried if the coding density under code 11 is
#: below `_MIN_USUAL_DENSITY`. It is taken if it raises the density by more than
#: `_MIN_DENSITY_GAIN`, to above `_MIN_DENSITY_UNDER_CODE_4`. All three are fractions of the
#: assembly's bases. They are judgements, and were not fitted.
_MIN_USUAL_DENSITY = 0.8
_MIN_DENSITY_GAIN = 0.05
_MIN_DENSITY_UNDER_CODE_4 = 0.7
#: A circular contig is continued by this many bases at each end, so that a gene across its origin
#: is seen whole. The value only has to exceed the length of that gene.
_CIRCULAR_MARGIN = 60_000
#: NCBI takes a run of ten N or more for a gap in a scaffold.
_GAP = "N" * 10


class CalledGene(NamedTuple):
    """A gene that was found on a contig, whose number in the assembly is `contig`.

    `start` and `end` count bases from 1, and include both ends. A gene across the origin of a
    circular contig ends past the contig's length. One that runs off its contig lacks its start
    codon or its stop codon.
    """

    contig: int
    start: int
    end: int
    is_reversed: bool
    has_start: bool
    has_stop: bool
    genetic_code: int

    def moved(self, shift: int) -> "CalledGene":
        """Return the gene `shift` bases further along its contig."""
        return CalledGene(self.contig, self.start + shift, self.end + shift, *self[3:])


class Assembly(NamedTuple):
    """The bases of each contig in capitals, by its name, and the names of the circular ones."""

    contigs: Mapping[str, str]
    circular: Collection[str] = ()


#: A function that yields the genes of one contig's bases, all with the contig number 0.
Finder = Callable[[str], Iterator[CalledGene]]


def translate_cds(bases: str, *, is_reversed: bool = False, phase: int = 0) -> str:
    """Return the protein of a coding sequence, without its stop codon.

    `is_reversed` says that the gene lies on the other strand, and `phase` is the number of bases
    before its first whole codon. Inside an annotated gene TGA can only be an amino acid, so
    genetic code 4 serves for all genomes. An internal TAA or TAG gives ``*``.
    """
    from Bio.Seq import translate

    bases = (reverse_complement(bases.upper()) if is_reversed else bases.upper())[phase:]
    whole_codons = bases[: len(bases) // 3 * 3].removesuffix("TGA")
    protein = str(translate(whole_codons, table=4)).removesuffix("*")
    # As start codons, GTG and TTG give methionine too.
    return "M" + protein[1:] if whole_codons.startswith(("GTG", "TTG")) else protein


def program() -> str:
    """Return the name and version of the gene caller. Raise ImportError if it is not installed."""
    return f"pyrodigal {import_module('pyrodigal').__version__}"


def train_and_call(assembly: Assembly) -> tuple["pyrodigal.TrainingInfo | None", list[CalledGene]]:
    """Train on an assembly under the genetic code that fits it. Return the model and the genes.

    The model is None if the assembly is too short to train on.
    """
    import pyrodigal

    def under_code(code: Any) -> tuple[pyrodigal.TrainingInfo, list[CalledGene]]:
        # Training joins the contigs, so they are sorted to keep their given order from mattering.
        # `mask` keeps it from learning from runs of N.
        first, *others = sorted(assembly.contigs.values())
        model = pyrodigal.GeneFinder(mask=True).train(first, *others, translation_table=code)
        return model, call_genes(assembly, prodigal(model))

    def density(genes: list[CalledGene]) -> float:
        return sum(gene.end - gene.start + 1 for gene in genes) / size

    size = sum(map(len, assembly.contigs.values()))
    if size < _MIN_BASES_TO_TRAIN:
        return None, call_genes(assembly, prodigal(None))
    usual = under_code(BACTERIAL_CODE)
    if density(usual[1]) >= _MIN_USUAL_DENSITY:
        return usual
    other = under_code(MYCOPLASMA_CODE)
    needed = max(_MIN_DENSITY_UNDER_CODE_4, density(usual[1]) + _MIN_DENSITY_GAIN)
    return other if density(other[1]) > needed else usual


def prodigal(model: "pyrodigal.TrainingInfo | None") -> Finder:
    """Return Prodigal with a trained `model`, or else with its ready-made ones."""
    import pyrodigal

    finder = pyrodigal.GeneFinder(model, meta=model is None)

    def find(bases: str) -> Iterator[CalledGene]:
        for gene in finder.find_genes(bases):
            has_start, has_stop = (not gene.partial_begin, not gene.partial_end)[:: gene.strand]
            place = gene.begin, gene.end, gene.strand < 0
            yield CalledGene(0, *place, has_start, has_stop, gene.translation_table)

    return find


def call_genes(assembly: Assembly, find: Finder) -> list[CalledGene]:
    """Return the coding genes of all contigs, in order."""
    genes = []
    for number, (name, bases) in enumerate(assembly.contigs.items()):
        # A circular contig is searched with its end put before it and its start after it. Some
        # genes are thus found twice, and the copy is kept whose stop codon ends within the contig.
        margin = min(len(bases), _CIRCULAR_MARGIN) if name in assembly.circular else 0
        for offset, piece in _between_gaps(bases[len(bases) - margin :] + bases + bases[:margin]):
            for gene in find(piece):
                start, end = gene.start + offset - margin, gene.end + offset - margin
                if 0 < (start if gene.is_reversed else end) <= len(bases):
                    first = (start - 1) % len(bases) + 1
                    genes.append(CalledGene(number, first, first + end - start, *gene[3:]))
    return sorted(genes, key=lambda gene: (gene.contig, gene.start))


def _between_gaps(scaffold: str) -> Iterator[tuple[int, str]]:
    """Yield the pieces of a scaffold with their offsets.

    A gene that runs into a gap is then partial, as at a contig's end. Prodigal would leave it out.
    """
    offset = 0
    for piece in scaffold.split(_GAP):
        if bases := piece.strip("N"):
            yield offset + len(piece) - len(piece.lstrip("N")), bases
        offset += len(piece) + len(_GAP)


def proteins_of(assembly: Assembly, genes: Iterable[CalledGene]) -> Iterator[str]:
    """Yield the protein of each gene, without its stop codon."""
    contigs = list(assembly.contigs.values())
    for (number, code), of_contig in groupby(genes, lambda gene: (gene.contig, gene.genetic_code)):
        bases, on_contig = contigs[number], list(of_contig)
        numbers = base_numbers(bases + bases[: max(*(g.end - len(bases) for g in on_contig), 0)])
        codons = (25 * numbers[:-2] + 5 * numbers[1:-1] + numbers[2:]).tobytes()
        forward, reverse = _translation_tables(code)
        for _, start, end, is_reversed, has_start, has_stop, _ in on_contig:
            in_frame = codons[start - 1 : end - 2 : 3]
            protein = (
                in_frame[::-1].translate(reverse) if is_reversed else in_frame.translate(forward)
            )
            # Every start codon gives methionine.
            yield "M" * has_start + protein[has_start : len(protein) - has_stop].decode()


@cache
def _translation_tables(code: int) -> tuple[bytes, bytes]:
    """Return the amino acid of each codon's number, read on its own strand and on the other."""
    codons, translate = list(map("".join, product("ACGTN", repeat=3))), genetic_code(code).translate
    forward, reverse = "".join(codons), "".join(map(reverse_complement, codons))
    return translate(forward).encode().ljust(256), translate(reverse).encode().ljust(256)
