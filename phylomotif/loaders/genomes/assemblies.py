"""Checking the DNA that a file holds, and annotating an assembly that comes without genes.

The readers of FASTA and GenBank share this module. The genes themselves are found in
`phylomotif.sequences.gene_calling`.
"""

import re
from collections.abc import Collection, Mapping
from dataclasses import replace

from phylomotif.errors import PhylomotifError
from phylomotif.loaders.genomes.annotation import Annotation, Gene
from phylomotif.loaders.reading.source import Source
from phylomotif.notices import log
from phylomotif.sequences.gene_calling import call_genes

#: A file with more bases or amino acids is taken to hold many genomes. The limit is a round number,
#: about three times the size of the largest bacterial genomes, and it also bounds the memory used.
MAX_LETTERS = 50_000_000


def annotate_assembly(
    source: Source, organism: str, contigs: Mapping[str, str], circular: Collection[str]
) -> Annotation:
    """Find the coding genes of these contigs, and name them as Prodigal does: ``contig7_12``."""
    try:
        calls = call_genes(contigs, circular)
    except ImportError as error:
        problem = f"{source} is DNA, and finding its genes needs pyrodigal (GPL)"
        raise PhylomotifError(f"{problem}: pip install pyrodigal") from error
    if calls.genetic_code == 4:
        log.info("%s reads TGA as tryptophan, as mycoplasmas do (genetic code 4).", source)
    genes = {}
    for contig, called_genes in calls.genes.items():
        for number, (start, end, strand, protein, is_partial) in enumerate(called_genes, 1):
            # No line of the file gives the gene, so messages point to line 1.
            gene = Gene(1, contig, start, end, strand, protein=protein, is_partial=is_partial)
            genes[f"{contig}_{number}"] = gene
    if not genes:
        size = sum(map(len, contigs.values()))
        raise source.line_error(1, f"no gene is found in its {size:,} bases. Is this an assembly?")
    annotation = Annotation.from_genes(source, organism, genes, circular)
    return replace(annotation, gene_caller=calls.program)


def check_bases(source: Source, line: int, name: str, bases: str) -> None:
    """Refuse a sequence with any character but the capital IUPAC codes for nucleotides."""
    if invalid := re.search("[^ACGTUNRYKMSWBDHV]", bases):
        raise source.line_error(line, f"{name!r} holds {invalid[0]!r}, which is no base. Mend it.")


def limit_letters(source: Source, line: int, count: int) -> None:
    """Refuse a file if `count`, its bases or amino acids so far, is over `MAX_LETTERS`."""
    if count > MAX_LETTERS:
        problem = f"over {MAX_LETTERS:,} letters of sequence. Give one file a genome."
        raise source.line_error(line, problem)
