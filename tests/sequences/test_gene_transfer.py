"""Genes that are transferred from a reference, against those that Prodigal finds by itself."""

import numpy as np
import pytest

from phylomotif.sequences import gene_calling
from phylomotif.sequences.gene_calling import Assembly
from phylomotif.sequences.gene_transfer import GeneTransfer
from tests.simulated_species import LEADER, gene_bases, reference
from tests.variant_files import CONTIG
from validation.assemblies import KINDS, Planted, assembly_with, plant

GENOME, GENES = reference().contigs[CONTIG], reference().genes


def as_assembly(contigs):
    return Assembly({f"c{i}": bases for i, bases in enumerate(contigs)})


def long_proteins(assembly, finder):
    """The ends of proteins, since the two may choose different starts."""
    proteins = gene_calling.proteins_of(assembly, gene_calling.call_genes(assembly, finder))
    return sorted(protein[-60:] for protein in proteins if len(protein) >= 60)


@pytest.mark.parametrize("seed", range(3))
def test_transfer_finds_the_genes_of_a_whole_search(seed):
    rng, new = np.random.default_rng(seed), gene_bases(np.random.default_rng(99))
    changes = [plant(KINDS[i % 6], g, GENOME, "C" * 200, rng) for i, g in enumerate(GENES[3::6])]
    at = GENES[30].parts[0][1] + 60
    changes.append(Planted("", GENES[30], at, at, LEADER + new))
    assembly, usual = as_assembly(assembly_with(GENOME, changes, rng)), as_assembly([GENOME])
    found = long_proteins(assembly, GeneTransfer(usual))
    whole_search = gene_calling.prodigal(gene_calling.train_and_call(usual)[0])
    assert found == long_proteins(assembly, whole_search)
    assert gene_calling.translate_cds(new)[-60:] in found and len(found) > 100


def test_a_gene_that_the_reference_has_in_pieces_is_found_whole():
    stop = plant("stop", GENES[9], GENOME, "", np.random.default_rng(0))
    broken = as_assembly([GENOME[: stop.start] + stop.new + GENOME[stop.stop :]])
    genes = gene_calling.call_genes(as_assembly([GENOME]), GeneTransfer(broken))
    first, last = GENES[9].parts[0]
    assert [(g.start, g.end) for g in genes if first <= g.end <= last] == [(first, last)]


def test_a_gene_that_runs_into_a_scaffolds_gap_is_partial_and_not_absent():
    last = GENES[9].parts[0][1]
    scaffold = as_assembly([GENOME[: last - 30] + "N" * 105 + GENOME[last + 75 :]])
    genes = gene_calling.call_genes(scaffold, GeneTransfer(as_assembly([GENOME])))
    (cut,) = (gene for gene in genes if gene.end == last - 30)
    assert list(gene_calling.proteins_of(scaffold, [cut])) == [GENES[9].protein[:290]]
    assert not cut.has_stop
