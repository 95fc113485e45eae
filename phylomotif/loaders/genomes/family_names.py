"""Naming clustered families after the genes of a reference, or after any annotated proteins."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from phylomotif.data.variants import Locus
from phylomotif.loaders.formats import format_from_first_lines
from phylomotif.loaders.genomes import fasta
from phylomotif.loaders.genomes.descriptions import is_informative
from phylomotif.loaders.reading.source import Source
from phylomotif.loaders.variants.reference import read_reference
from phylomotif.sequences.mmseqs import MMseqs
from phylomotif.sequences.reference import Reference

#: A family takes the name of a protein from this identity up, in percent. Down to
#: `MIN_IDENTITY_FOR_PRODUCT` it is only called similar, since a resistance enzyme and its harmless
#: relative are often that alike. Both values are judgements.
MIN_IDENTITY_FOR_NAME, MIN_IDENTITY_FOR_PRODUCT = 80, 45
_RECORDS_EXAMINED = 20
#: A record whose name is written like penA, tet(M) or blaTEM-1 is named after its gene.
_GENE_SYMBOL = re.compile(r"[a-z]{3}([A-Z(][\w()'-]{0,12}|\d{0,2})")

#: The ``gene`` and the ``name``, which is the product, of each family. Either may be absent.
Names = dict[str, dict[str, str]]


class References(NamedTuple):
    """What --reference gives: a `genome`, and files of `proteins` that only supply names."""

    genome: Reference | None = None
    proteins: Sequence[Source] = ()


def read_references(sources: Sequence[Source]) -> References:
    """Read the genome among these files, and set aside those that hold proteins."""
    proteins = list(filter(_holds_proteins, sources))
    others = [source for source in sources if source not in proteins]
    return References(read_reference(others) if others else None, proteins)


def _holds_proteins(source: Source) -> bool:
    format = format_from_first_lines(source)
    if format is None or format.name != "fasta":
        return False
    return not fasta.is_mostly_bases(
        r.sequence for r in islice(_records(source), _RECORDS_EXAMINED)
    )


def _records(source: Source) -> Iterator[fasta.FastaRecord]:
    # A database may be larger than any genome, and `has_gaps` lifts that limit.
    lines = source.lines(is_table=False)
    return fasta.iter_records(source, lines, has_gaps=True)


def families_of_genes(
    reference: Reference, representatives: Mapping[str, Sequence[str]], program: MMseqs
) -> dict[str, str]:
    """Return the family that each gene of a reference matches best, by the gene's id."""
    proteins = ((str(i), gene.protein) for i, gene in enumerate(reference.genes))
    targets = (
        (f"{family}/{i}", protein)
        for family, sequences in representatives.items()
        for i, protein in enumerate(sequences)
    )
    hits = program.best_hits(((i, p) for i, p in proteins if p), targets, are_partial=True)
    return {reference.genes[int(i)].locus.id: hit.target.split("/")[0] for i, hit in hits.items()}


def with_families(reference: Reference, families: Mapping[str, str], *, rename: bool) -> Reference:
    """Give each gene its family. With `rename`, the family's id also becomes the gene's."""
    genes, uses = [], Counter[str]()
    for gene in reference.genes:
        locus = gene.locus._replace(family=families.get(gene.locus.id))
        if rename and locus.family:
            uses[locus.family] += 1
            copy = f".{uses[locus.family]}" if uses[locus.family] > 1 else ""
            locus = locus._replace(id=locus.family + copy)
        genes.append(replace(gene, locus=locus))
    return Reference(reference.contigs, genes)


def names_from_genes(reference: Reference) -> Names:
    """Return the names that a reference's genes give their families. The longest gene wins."""
    names: Names = {}
    for gene in sorted(reference.genes, key=lambda gene: len(gene.bases)):
        if gene.locus.family:
            names.setdefault(gene.locus.family, {}).update(_properties(gene.locus))
    return names


def names_from_proteins(
    sources: Sequence[Source], representatives: Mapping[str, Sequence[str]], program: MMseqs
) -> Names:
    """Return the names of the proteins in these files that the families match best."""
    loci = list[Locus]()

    def targets() -> Iterator[tuple[str, str]]:
        for record in (record for source in sources for record in _records(source)):
            gene = fasta.describe_gene(record)
            symbol = record.name if _GENE_SYMBOL.fullmatch(record.name) else None
            loci.append(Locus(record.name, gene.symbol or symbol, gene.product))
            yield str(len(loci) - 1), record.sequence.replace("-", "").removesuffix("*")

    settings = replace(program.settings, identity=MIN_IDENTITY_FOR_PRODUCT)
    queries = ((family, sequences[0]) for family, sequences in representatives.items())
    hits = replace(program, settings=settings).best_hits(queries, targets(), are_partial=False)
    names: Names = {}
    for family, hit in hits.items():
        locus = loci[int(hit.target)]
        if hit.identity >= MIN_IDENTITY_FOR_NAME:
            names[family] = _properties(locus) or {"gene": locus.id}
        elif product := _properties(locus).get("name"):
            names[family] = {"name": f"similar to {product}"}
    return names


def _properties(locus: Locus) -> dict[str, str]:
    product = locus.product if locus.product and is_informative(locus.product) else None
    return {key: text for key, text in {"gene": locus.name, "name": product}.items() if text}
