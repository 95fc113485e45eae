"""Giving annotated genes the families that another file lists for them."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Protocol

import pandas as pd

from phylomotif.data.genome import Genome
from phylomotif.errors import PhylomotifError, some
from phylomotif.loaders import formats, organism_names, samples
from phylomotif.loaders.genomes import gene_tables
from phylomotif.loaders.genomes.annotation import Annotation
from phylomotif.loaders.genomes.descriptions import Descriptions
from phylomotif.loaders.genomes.qualifiers import SEED_ID
from phylomotif.loaders.matrices import two_columns
from phylomotif.loaders.matrices.pangenome import Pangenome
from phylomotif.loaders.organism_names import Renaming
from phylomotif.loaders.reading.source import Source
from phylomotif.loaders.reading.spool import Spool
from phylomotif.loaders.reading.table import peek, with_header
from phylomotif.notices import log

#: What NCBI's CDS files, BV-BRC's FASTA files, Panaroo and Roary add to the name of a gene.
_DRESSED = re.compile(
    r"lcl\|.*_(?:prot|cds)_(.+)_\d+"
    rf"|({SEED_ID.pattern})\|.*"
    r"|(.+?)(?:_len|_stop|_pseudo|___\d+)+"
)


class FamilyTable(Protocol):
    """A table that gives the families of many genomes' genes."""

    def join(self, annotation: Annotation, source: Source, counted: Counter[str]) -> Genome:
        """The genome with its families. `counted` gathers what deserves a notice."""

    def definitions(self) -> pd.DataFrame:
        """What is known of the families, once all genomes are joined."""


def open_families(
    source: Source, genomes: Collection[str], renaming: Renaming, chosen: Collection[str] | None
) -> FamilyTable:
    """Open a pangenome table or a table of clusters, for these `genomes` among the `chosen`."""
    first, rest = peek(source)
    tool = None
    if len(first) > 1 and any(len(list(filter(None, cells))) > 1 for _, cells in first):
        try:
            tool = formats.by_columns(table := with_header(source, first, rest))
        except PhylomotifError:
            if max(len(cells) for _, cells in first) > 4:
                raise
    if tool is None:
        log.info("Reading %s as a family and one of its genes on each row.", source)
        return _Members(source, two_columns.read_members(source, first, rest))
    if tool.gene_lists is None:
        raise source.fault(table.line, f"{tool.title} names no genes. Give it to `load profiles`.")
    log.info("Reading %s, %s, for the families.", source, tool.title)
    return _GeneLists.of(tool.gene_lists(table), genomes, renaming, chosen)


@dataclass(frozen=True)
class _GeneLists:
    """A pangenome table, turned on disk into (family, genes) pairs for each organism."""

    table: Pangenome
    genes: Spool[list[tuple[str, list[str]]]]

    @classmethod
    def of(
        cls,
        table: Pangenome,
        genomes: Collection[str],
        renaming: Renaming,
        chosen: Collection[str] | None,
    ) -> "_GeneLists":
        source = table.table.source
        organisms = renaming.all(table.organisms, source)
        spare = [o for o in organisms if o not in genomes and o in (chosen or [o])]
        if bare := sorted(set(genomes) - set(organisms)):
            raise PhylomotifError(
                f"{source} has no column for the files {some(bare)}; its unused columns are "
                f"{some(spare)}. {organism_names.hint(spare, bare)}Join the names with --rename or "
                f"--strip-suffix, choose the genomes with --organisms, or {samples.USE_A_SHEET}."
            )
        if spare:
            log.warning("%s: %d columns have no GFF3 file: %s.", source, len(spare), some(spare))
        spool: Spool[list[tuple[str, list[str]]]] = Spool()
        rows, listed = table.rows(), table.presence.genes
        while batch := list(islice(rows, 1 + 1_000_000 // len(organisms))):
            for j, (organism, column) in enumerate(zip(organisms, table.organisms, strict=True)):
                if organism in genomes:
                    own = [(f, listed(line, column, row[j])) for line, f, row in batch if row[j]]
                    spool.add(organism, own)
        table.report_broken()
        return cls(table, spool)

    def join(self, annotation: Annotation, source: Source, counted: Counter[str]) -> Genome:
        """A gene that Panaroo found again, which no GFF3 has, is kept without a place."""
        families: dict[str, tuple[str, ...]] = defaultdict(tuple)
        for part in self.genes.get(annotation.genome.organism):
            for family, listed in part:
                for gene in listed:
                    # PIRATE writes the pieces of a split gene as (a:b).
                    for piece in gene[1:-1].split(":") if gene[0] + gene[-1] == "()" else [gene]:
                        families[piece] += (family,)
        refound = {gene: families.pop(gene) for gene in list(families) if "_refound_" in gene}
        genome = joined(annotation, source, families, self.table.table.source)
        if not refound:
            return genome
        note = "genes that Panaroo refound count as present, but have no position"
        counted[note] += len(refound)
        more = gene_tables.protein_frame({"id": list(refound), "families": list(refound.values())})
        return replace(genome, proteins=pd.concat([genome.proteins, more], ignore_index=True))

    def definitions(self) -> pd.DataFrame:
        return self.table.definitions()


@dataclass(frozen=True)
class _Members:
    """A table that gives each gene's family, and does not say whose gene it is."""

    source: Source
    members: dict[str, str]
    _about: Descriptions = field(default_factory=Descriptions)
    _used: set[str] = field(default_factory=set)

    def join(self, annotation: Annotation, source: Source, counted: Counter[str]) -> Genome:
        own = {name: (self.members[name],) for name in annotation.aliases if name in self.members}
        genome = joined(annotation, source, own, self.source)
        lacking = genome.proteins["id"][~genome.proteins["families"].astype(bool)]
        if 2 * len(lacking) > len(genome.proteins):
            raise PhylomotifError(
                f"{len(lacking):,} of the {len(genome.proteins):,} genes in {source} are not in "
                f"{self.source}. The first has {some(lacking, 3)}; the second has "
                f"{some(self.members, 3)}. Give the clusters of these genomes' proteins, or a "
                "pangenome table that docs/reference/formats.md lists."
            )
        for gene, families in zip(annotation.genes, genome.proteins["families"], strict=True):
            for family in families:
                self._used.add(family)
                self._about.add(family, name=gene.product, gene=gene.symbol)
        return genome

    def definitions(self) -> pd.DataFrame:
        if unused := sorted(set(self.members.values()) - self._used):
            log.warning(
                "%s: %s families have no gene in these genomes, and are left out: %s.",
                *(self.source, f"{len(unused):,}", some(unused)),
            )
        return self._about.table(sorted(self._used))


def joined(
    annotation: Annotation, source: Source, families: Mapping[str, tuple[str, ...]], giver: Source
) -> Genome:
    """Give the genes the families that `giver` lists under any of their names."""
    own: list[tuple[str, ...]] = [()] * len(annotation.genes)
    for name, rows in rows_of(annotation, source, families, giver).items():
        for row in rows:
            own[row] = tuple(dict.fromkeys(own[row] + families[name]))
    proteins = annotation.genome.proteins.assign(families=pd.Series(own, dtype=object))
    return replace(annotation.genome, proteins=proteins)


def rows_of(
    annotation: Annotation, source: Source, listed: Collection[str], giver: Source
) -> dict[str, list[int]]:
    """The genes that bear each name that `giver` lists. Most names must be some gene's."""
    rows, lost = {}, []
    for given in listed:
        name = given
        if name not in annotation.aliases and (dressed := _DRESSED.fullmatch(name)):
            name = dressed[1] or dressed[2] or dressed[3]
        if name in annotation.aliases:
            rows[given] = annotation.aliases[name]
        elif name not in annotation.pseudogenes:
            lost.append(given)
    if 2 * len(lost) > len(listed):
        raise PhylomotifError(
            f"{len(lost):,} of the {len(listed):,} genes of {annotation.genome.organism!r} in "
            f"{giver} are not in {source}. The first has {some(lost, 3)}; the second has "
            f"{some(annotation.genome.proteins['id'], 3)}. Give the annotation that those "
            "proteins came from."
        )
    if lost:
        log.warning(
            "%s: %d genes are not in %s, and are left out: %s.",
            *(giver, len(lost), source, some(lost)),
        )
    return rows
