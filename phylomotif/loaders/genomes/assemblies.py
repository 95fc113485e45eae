"""Checking the DNA that a file holds, and annotating an assembly that comes without genes.

The readers of FASTA and GenBank share this module. The genes themselves are found in
`phylomotif.sequences.gene_calling`.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from phylomotif.errors import PhylomotifError
from phylomotif.loaders.genomes.annotation import Annotation, Gene
from phylomotif.loaders.reading.source import Source
from phylomotif.notices import log
from phylomotif.sequences import gene_calling
from phylomotif.sequences.gene_calling import Assembly, CalledGene
from phylomotif.sequences.reference import MYCOPLASMA_CODE

#: A file with more bases or amino acids is taken to hold many genomes. The limit is a round number,
#: about three times the size of the largest bacterial genomes, and it also bounds the memory used.
MAX_LETTERS = 50_000_000


def gene_caller(source: Source | str) -> str:
    """Return the name and version of the gene caller, or say that this file needs it."""
    try:
        return gene_calling.program()
    except ImportError as error:
        problem = f"{source} is DNA, and finding its genes needs pyrodigal (GPL)"
        raise PhylomotifError(f"{problem}: pip install pyrodigal") from error


def annotate_assembly(
    source: Source, organism: str, assembly: Assembly, called: Sequence[CalledGene] | None = None
) -> Annotation:
    """Name an assembly's genes as Prodigal does, ``contig7_12``. Find them unless `called`."""
    program = gene_caller(source)
    called = gene_calling.train_and_call(assembly)[1] if called is None else called
    if not called:
        size = sum(map(len, assembly.contigs.values()))
        raise source.line_error(1, f"no gene is found in its {size:,} bases. Is this an assembly?")
    if all(gene.genetic_code == MYCOPLASMA_CODE for gene in called):
        log.info("%s reads TGA as tryptophan, as mycoplasmas do (genetic code 4).", source)
    names, counts, genes = list(assembly.contigs), Counter[str](), {}
    for gene, protein in zip(called, gene_calling.proteins_of(assembly, called), strict=True):
        contig, strand = names[gene.contig], "-" if gene.is_reversed else "+"
        counts[contig] += 1
        is_partial = not (gene.has_start and gene.has_stop)
        # No line of the file gives the gene, so messages point to line 1.
        genes[f"{contig}_{counts[contig]}"] = Gene(
            1, contig, gene.start, gene.end, strand, protein=protein, is_partial=is_partial
        )
    annotation = Annotation.from_genes(source, organism, genes, assembly.circular)
    return replace(annotation, gene_caller=program)


def check_bases(source: Source, line: int, name: str, bases: str) -> None:
    """Refuse a sequence with any character but the capital IUPAC codes for nucleotides."""
    if invalid := bases.encode().translate(None, b"ACGTUNRYKMSWBDHV").decode():
        raise source.line_error(line, f"{name!r} holds {invalid[0]!r}, which is no base. Mend it.")


def limit_letters(source: Source, line: int, count: int) -> None:
    """Refuse a file if `count`, its bases or amino acids so far, is over `MAX_LETTERS`."""
    if count > MAX_LETTERS:
        problem = f"over {MAX_LETTERS:,} letters of sequence. Give one file a genome."
        raise source.line_error(line, problem)
