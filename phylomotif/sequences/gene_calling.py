"""Getting proteins from DNA, by translating annotated genes or by finding an assembly's genes.

Genes are found by pyrodigal (Larralde 2022), which implements Prodigal (Hyatt et al. 2010). It is
an optional dependency, because its licence is the GPL.
"""

from collections.abc import Collection, Mapping
from importlib.metadata import version
from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    import pyrodigal

#: NCBI's genetic code 11 is that of most prokaryotes. Code 4 is that of mycoplasmas, and differs
#: in reading TGA as tryptophan instead of as a stop.
GeneticCode = Literal[4, 11]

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


class CalledGene(NamedTuple):
    """A gene that was found on a contig.

    `start` and `end` count bases from 1, and include both ends. A gene across the origin of a
    circular contig ends past the contig's length. A gene that runs off its contig `is_partial`.
    """

    start: int
    end: int
    strand: str
    protein: str
    is_partial: bool


class GeneCalls(NamedTuple):
    """The genes of each contig in order, and the name and version of the program that found them.

    `genetic_code` is None if the assembly was too short to train on, so that Prodigal chose among
    its ready-made models.
    """

    genes: dict[str, list[CalledGene]]
    genetic_code: GeneticCode | None
    program: str


def translate_cds(bases: str, *, is_reversed: bool = False, phase: int = 0) -> str:
    """Return the protein of a coding sequence, without its stop codon.

    `is_reversed` says that the gene lies on the other strand, and `phase` is the number of bases
    before its first whole codon. Inside an annotated gene TGA can only be an amino acid, so
    genetic code 4 serves for all genomes. An internal TAA or TAG gives ``*``.
    """
    from Bio.Seq import reverse_complement, translate

    bases = (reverse_complement(bases) if is_reversed else bases)[phase:].upper()
    whole_codons = bases[: len(bases) // 3 * 3].removesuffix("TGA")
    protein = str(translate(whole_codons, table=4)).removesuffix("*")
    # As start codons, GTG and TTG give methionine too.
    return "M" + protein[1:] if whole_codons.startswith(("GTG", "TTG")) else protein


def call_genes(contigs: Mapping[str, str], circular: Collection[str]) -> GeneCalls:
    """Find the coding genes of an assembly, under the genetic code that fits it.

    `contigs` gives the bases of each contig by name, and `circular` names the circular ones.
    ImportError is raised if pyrodigal is not installed.
    """
    size = sum(map(len, contigs.values()))
    if size < _MIN_BASES_TO_TRAIN:
        return _call_with_code(contigs, circular, None)
    usual_calls = _call_with_code(contigs, circular, 11)
    if _coding_bases(usual_calls) >= _MIN_USUAL_DENSITY * size:
        return usual_calls
    code_4_calls = _call_with_code(contigs, circular, 4)
    is_dense = _coding_bases(code_4_calls) > _MIN_DENSITY_UNDER_CODE_4 * size
    gain = _coding_bases(code_4_calls) - _coding_bases(usual_calls)
    return code_4_calls if is_dense and gain > _MIN_DENSITY_GAIN * size else usual_calls


def _call_with_code(
    contigs: Mapping[str, str], circular: Collection[str], genetic_code: GeneticCode | None
) -> GeneCalls:
    """Train on the contigs under this genetic code, or not at all if it is None, and find genes."""
    import pyrodigal

    # `meta` chooses the ready-made models, and `mask` keeps genes from spanning runs of N.
    finder = pyrodigal.GeneFinder(meta=genetic_code is None, mask=True)
    if genetic_code:
        # Training joins the contigs, so they are sorted to keep their given order from mattering.
        first, *others = sorted(contigs.values())
        finder.train(first, *others, translation_table=genetic_code)
    genes = {name: _genes_on(finder, bases, name in circular) for name, bases in contigs.items()}
    return GeneCalls(genes, genetic_code, f"pyrodigal {version('pyrodigal')}")


def _genes_on(finder: "pyrodigal.GeneFinder", bases: str, is_circular: bool) -> list[CalledGene]:
    """Return the genes of one contig, in order.

    A circular contig is searched with its end put before it and its start after it. Some genes are
    thus found twice, and the copy is kept whose stop codon ends within the contig itself.
    """
    margin = min(len(bases), _CIRCULAR_MARGIN) if is_circular else 0
    genes = []
    for gene in finder.find_genes(bases[len(bases) - margin :] + bases + bases[:margin]):
        strand = "+" if gene.strand > 0 else "-"
        end_of_stop_codon = gene.end if strand == "+" else gene.begin
        if margin < end_of_stop_codon <= margin + len(bases):
            start = (gene.begin - margin - 1) % len(bases) + 1
            end = start + gene.end - gene.begin
            protein = gene.translate(include_stop=False)
            is_partial = gene.partial_begin or gene.partial_end
            genes.append(CalledGene(start, end, strand, protein, is_partial))
    return sorted(genes, key=lambda gene: gene.start) if is_circular else genes


def _coding_bases(calls: GeneCalls) -> int:
    """Return the summed length of all genes."""
    return sum(gene.end - gene.start + 1 for genes in calls.genes.values() for gene in genes)
