"""What the sequences of a load give beside genes: names, variants and an example of each family.

These steps follow the assignment of families, and add their results to the `Genomes`.
"""

import zlib
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from operator import itemgetter

import pandas as pd

from phylomotif.data.assemblies import GenomeCalls
from phylomotif.data.neighbours import nearest_named
from phylomotif.loaders.genomes import examples, family_names
from phylomotif.loaders.genomes.assembly_work import Assemblies
from phylomotif.loaders.genomes.family_names import Names, References
from phylomotif.loaders.genomes.loaded_genomes import Genomes
from phylomotif.loaders.genomes.proteomes import Proteomes
from phylomotif.loaders.genomes.species import Species
from phylomotif.notices import log

_NO_ALLELES = zlib.compress(b"[]")


def name_clusters(genomes: Genomes, proteomes: Proteomes, references: References) -> None:
    """Match the reference's genes to the clustered families, and name those.

    A genome's names come before those of other proteins, and both before the genomes' own.
    """
    species, representatives = genomes.species, proteomes.representatives
    reference = species.reference if species else references.genome
    names: Names = {}
    if references.proteins:
        names = family_names.names_from_proteins(
            references.proteins, representatives, proteomes.program
        )
        named = sum("gene" in properties for properties in names.values())
        log.info("The proteins describe %d families, and give %d a gene name.", len(names), named)
    if reference and reference.genes and (species is None or species.is_new):
        families = family_names.families_of_genes(reference, representatives, proteomes.program)
        rename = species is not None and not species.has_own_genes
        reference = family_names.with_families(reference, families, rename=rename)
        genomes.species = species and replace(species, reference=reference)
    if reference and not (species and species.taken_from):
        for family, properties in family_names.names_from_genes(reference).items():
            names[family] = names.get(family, {}) | properties
    table = proteomes.definitions().set_index("id")
    if names:
        given = pd.DataFrame.from_dict(names, orient="index", dtype="str").reindex(table.index)
        table = given.combine_first(table)
    genomes.family_definitions = table.reset_index()
    if "gene" not in table or table["gene"].isna().all():
        log.warning(
            "The families have no names. For names, give --reference an annotated genome (GenBank, "
            "or GFF3 and its FASTA), or a FASTA file of named proteins, such as Swiss-Prot."
        )


def link_own_reference(genomes: Genomes) -> None:
    """If the reference is one of the genomes, give its genes the families that they have there."""
    if (species := genomes.species) and species.taken_from:
        proteins = genomes[species.taken_from].proteins
        families = {
            id: f[0] for id, f in zip(proteins["id"], proteins["families"], strict=True) if f
        }
        reference = family_names.with_families(species.reference, families, rename=False)
        genomes.species = replace(species, reference=reference)


def add_named_neighbours(genomes: Genomes) -> None:
    """Give each family that has no gene name the property ``near``."""
    table = genomes.family_definitions
    if table is None or "gene" not in table or table["gene"].notna().all():
        return
    gene_names = table.set_index("id")["gene"].dropna().to_dict()

    def orders() -> Iterator[list[str | None]]:
        for genome in genomes:
            placed = genome.proteins.dropna(subset=["contig", "position"])
            placed = placed.sort_values(["contig", "position"])
            rows = zip(placed["contig"].tolist(), placed["families"].tolist(), strict=True)
            for _, on_contig in groupby(rows, itemgetter(0)):
                yield [families[0] if families else None for _, families in on_contig]

    if near := nearest_named(orders(), gene_names):
        genomes.family_definitions = table.assign(near=table["id"].map(near))


def add_calls(genomes: Genomes, assemblies: Assemblies, proteomes: Proteomes | None) -> None:
    """Call each genome of the species. Clustered families that the reference lacks get alleles."""
    species: Species | None = genomes.species
    if species is None:
        return
    call_alleles = None
    if proteomes:
        in_reference = {gene.locus.family for gene in species.reference.genes}
        accessory = {f: p[0] for f, p in proteomes.representatives.items() if f not in in_reference}
        call_alleles = proteomes.alleles(accessory)
    calls = assemblies.calls(species.reference.contigs, species.members)
    for organism, dna in zip(species.members, calls, strict=True):
        proteins = call_alleles(organism) if call_alleles else _NO_ALLELES
        genomes.calls.add(organism, GenomeCalls(dna, proteins))


def add_examples(genomes: Genomes, assemblies: Assemblies) -> None:
    """Keep the DNA around one gene of each family, unless the reference has it."""
    species, with_dna = genomes.species, sorted(assemblies.summaries)
    covered = {gene.locus.family or "" for gene in species.reference.genes} if species else set()
    flank = examples.FLANK_IN_SPECIES if species else examples.FLANK_ACROSS_SPECIES
    for segment in examples.example_segments(
        with_dna, genomes.__getitem__, assemblies.dna, covered, flank
    ):
        genomes.segments.add("", segment)
