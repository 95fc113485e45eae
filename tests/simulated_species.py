"""A small annotated genome that genes can be found in, and assemblies of its descendants."""

from functools import cache

import numpy as np

from phylomotif.data.variants import Locus
from phylomotif.sequences.reference import Reference, ReferenceGene, genetic_code
from tests.variant_files import CONTIG, other_strand, random_bases, write_fasta

#: A gene finder needs genes to prefer some codons, and to follow a site for the ribosome.
CODONS = ["GCT", "CGT", "AAC", "GAT", "TGC", "CAG", "GAA", "GGT", "CAC", "ATT"]
CODONS += ["CTG", "AAA", "ATG", "TTC", "CCG", "TCT", "ACC", "TGG", "TAC", "GTT", "TTA", "TCA"]
LEADER = "TAATTAACTAGAAGGAGGTATACAT"


def gene_bases(rng, codons=300):
    return "ATG" + "".join(rng.choice(CODONS, codons - 2)) + "TAA"


@cache
def reference(seed=0, gene_count=105):
    """Genes g0, g1 and so on, of 900 bases, with every third on the other strand."""
    rng, genome, genes = np.random.default_rng(seed), "", []
    for i in range(gene_count):
        genome += random_bases(120, rng)
        bases, is_reversed = gene_bases(rng), i % 3 == 2
        first = len(genome) + 1 + len(LEADER) * (not is_reversed)
        genome += other_strand(LEADER + bases) if is_reversed else LEADER + bases
        locus, parts = Locus(f"T_g{i}", f"g{i}"), [(first, first + len(bases) - 1)]
        genes.append(ReferenceGene(locus, CONTIG, parts, is_reversed, bases, genetic_code(11)))
    return Reference({CONTIG: genome + random_bases(120, rng)}, genes)


def write_assembly(path, contigs):
    path.parent.mkdir(exist_ok=True)
    return write_fasta(path, {f"contig{i}": bases for i, bases in enumerate(contigs)})
