"""Giving the genes of an annotation the families that another file lists for them.

The other file is a search of one genome, or a family table that covers all the genomes. It may call
a gene by any of its names, such as its locus tag or its protein's accession.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from itertools import chain, islice

import pandas as pd

from phylomotif.data.genome import Genome
from phylomotif.errors import PhylomotifError, quoted
from phylomotif.loaders import formats, organism_names, samples
from phylomotif.loaders.genomes.annotation import Annotation
from phylomotif.loaders.genomes.descriptions import FamilyDescriptions
from phylomotif.loaders.genomes.gene_options import GeneOptions
from phylomotif.loaders.genomes.protein_frames import protein_frame, with_column
from phylomotif.loaders.genomes.qualifiers import RAST_ID
from phylomotif.loaders.matrices import cluster_table
from phylomotif.loaders.matrices.pangenome import Pangenome
from phylomotif.loaders.reading.source import Source
from phylomotif.loaders.reading.spool import Spool
from phylomotif.loaders.reading.table import peek_rows, table_with_header
from phylomotif.notices import log

#: The advice for two sets of files whose organisms' names do not match.
MATCH_THE_NAMES = (
    "Join the names with --rename or --strip-suffix, choose the genomes with --organisms, or "
    f"{samples.USE_A_SHEET}."
)
#: Some tools add to a gene's name. Each alternative captures the name without the additions.
_DECORATED_NAME = re.compile(
    r"lcl\|.*_(?:prot|cds)_(.+)_\d+"  # NCBI's files of coding sequences
    rf"|({RAST_ID.pattern})\|.*"  # BV-BRC's FASTA files
    r"|(.+?)(?:_len|_stop|_pseudo|___\d+)+"  # Panaroo and Roary
)
#: A table of clusters has a family and a gene on each row, and PPanGGOLiN adds a few more cells.
#: In a table with more columns than this, a faulty header is reported as an error. A narrower
#: table may simply have no header, and is then read as a table of clusters.
_MAX_CLUSTER_TABLE_WIDTH = 4
#: About this many cells of a pangenome table are held in memory at once.
_BATCH_CELLS = 1_000_000


def open_family_table(
    source: Source, organisms: Collection[str], options: GeneOptions
) -> "PangenomeFamilies | ClusterFamilies":
    """Open a pangenome table or a table of clusters, to give families to these organisms' genes."""
    first_rows, other_rows = peek_rows(source)
    # The format stays None for a table of clusters, which has no fixed header.
    format = None
    if len(first_rows) > 1 and any(sum(map(bool, cells)) > 1 for _, cells in first_rows):
        try:
            table = table_with_header(source, first_rows, other_rows)
            format = formats.format_from_columns(table)
        except PhylomotifError:
            if max(len(cells) for _, cells in first_rows) > _MAX_CLUSTER_TABLE_WIDTH:
                raise
    if format is None:
        log.info("Reading %s as a family and one of its genes on each row.", source)
        family_by_gene = cluster_table.read_cluster_table(source, first_rows, other_rows)
        return ClusterFamilies(source, family_by_gene)
    if format.open_pangenome is None:
        raise table.header_error(f"{format.title} names no genes. Give it to `load profiles`.")
    log.info("Reading %s, %s, for the families.", source, format.title)
    return PangenomeFamilies(format.open_pangenome(table), organisms, options)


class PangenomeFamilies:
    """The families of a pangenome table, which has a row for a family and a column for a genome.

    Genomes are read one at a time, so the table is first regrouped by genome, on disk.
    """

    def __init__(self, table: Pangenome, organisms: Collection[str], options: GeneOptions) -> None:
        self._table, self._source = table, table.table.source
        # Under each organism, this has lists of pairs of a family and its genes in that organism.
        self._members: Spool[list[tuple[str, list[str]]]] = Spool()
        # This is the organism of each of the table's columns of genes.
        renamed = options.renaming.new_names(table.organisms, self._source)
        unused = [name for name in renamed if name not in organisms]
        if options.organisms:
            unused = [name for name in unused if name in options.organisms]
        if missing := sorted(set(organisms).difference(renamed)):
            raise PhylomotifError(
                f"{self._source} has no column for the files {quoted(missing)}; its unused "
                f"columns are {quoted(unused)}. "
                f"{organism_names.near_match_hint(unused, missing)}{MATCH_THE_NAMES}"
            )
        if unused:
            message = "%s: %d columns have no GFF3 file: %s."
            log.warning(message, self._source, len(unused), quoted(unused))
        rows = table.rows()
        genes = table.cell_reader.genes
        while batch := list(islice(rows, 1 + _BATCH_CELLS // len(renamed))):
            for j, (organism, header) in enumerate(zip(renamed, table.organisms, strict=True)):
                if organism in organisms:
                    filled = ((line, family, cells[j]) for line, family, cells in batch if cells[j])
                    pairs = [(family, genes(line, header, cell)) for line, family, cell in filled]
                    self._members.add(organism, pairs)
        table.warn_of_pseudogenes()

    def assign(self, annotation: Annotation, warnings: Counter[str]) -> Genome:
        """Return the genome with its families, and count in `warnings` the genes that were added.

        Panaroo "refinds" genes that the annotation missed. They are added without a position.
        """
        families: dict[str, tuple[str, ...]] = defaultdict(tuple)
        for family, genes in chain.from_iterable(self._members.get(annotation.genome.organism)):
            for gene in genes:
                # PIRATE writes the pieces of a split gene as (a:b).
                is_split = gene.startswith("(") and gene.endswith(")")
                for piece in gene[1:-1].split(":") if is_split else [gene]:
                    families[piece] += (family,)
        refound = {gene: families.pop(gene) for gene in list(families) if "_refound_" in gene}
        genome = with_families(annotation, families, self._source)
        if not refound:
            return genome
        warning = "genes that Panaroo refound count as present, but have no position"
        warnings[warning] += len(refound)
        added = protein_frame({"id": list(refound), "families": list(refound.values())})
        return replace(genome, proteins=pd.concat([genome.proteins, added], ignore_index=True))

    def definitions(self) -> pd.DataFrame:
        """Return each family's id, and the table's product (``name``) and symbol (``gene``)."""
        return self._table.definitions()


@dataclass(frozen=True)
class ClusterFamilies:
    """The families of a table of clusters, which does not say which genome a gene belongs to.

    `family_by_gene` has each gene's family, under the name that the table gives the gene.
    """

    source: Source
    family_by_gene: dict[str, str]
    _descriptions: FamilyDescriptions = field(default_factory=FamilyDescriptions)
    _used_families: set[str] = field(default_factory=set)

    def assign(self, annotation: Annotation, warnings: Counter[str]) -> Genome:
        """Return the genome with its families. `warnings` is not used for this kind of table.

        A table that lacks most of the genome's genes was made from other genomes, and is refused.
        """
        names = [name for name in annotation.rows_by_name if name in self.family_by_gene]
        listed = {name: (self.family_by_gene[name],) for name in names}
        genome = with_families(annotation, listed, self.source)
        unlisted = genome.proteins["id"][~genome.proteins["families"].astype(bool)]
        if len(unlisted) > len(genome.proteins) / 2:
            raise PhylomotifError(
                f"{len(unlisted):,} of the {len(genome.proteins):,} genes in {annotation.source} "
                f"are not in {self.source}. The first has {quoted(unlisted, 3)}; the second has "
                f"{quoted(self.family_by_gene, 3)}. Give the clusters of these genomes' proteins, "
                "or a pangenome table that docs/reference/formats.md lists."
            )
        for gene, families in zip(annotation.genes, genome.proteins["families"], strict=True):
            self._used_families.update(families)
            for family in families:
                self._descriptions.add(family, name=gene.product, gene=gene.symbol)
        return genome

    def definitions(self) -> pd.DataFrame:
        """Return each family's id, commonest product (``name``) and commonest symbol (``gene``).

        Call this after `assign` has seen every genome. Families that no genome has are left out.
        """
        if unused := sorted(set(self.family_by_gene.values()) - self._used_families):
            message = "%s: %s families have no gene in these genomes, and are left out: %s."
            log.warning(message, self.source, f"{len(unused):,}", quoted(unused))
        return self._descriptions.table(sorted(self._used_families))


def with_families(
    annotation: Annotation, families: Mapping[str, tuple[str, ...]], listed_in: Source
) -> Genome:
    """Return the genome in which each gene has the `families` that are listed under its names.

    `families` is keyed by the names of genes in the file `listed_in`. Any families that the
    annotation itself names are dropped, so a gene that is not listed has none.
    """
    column: list[tuple[str, ...]] = [()] * len(annotation.genes)
    for name, rows in match_gene_names(annotation, families, listed_in).items():
        for row in rows:
            column[row] = tuple(dict.fromkeys(column[row] + families[name]))
    return with_column(annotation.genome, "families", column)


def match_gene_names(
    annotation: Annotation, names: Collection[str], listed_in: Source
) -> dict[str, list[int]]:
    """Return the rows of the annotation's genes that each of another file's `names` refers to.

    A name of a pseudogene is dropped silently, and an unknown name with a warning. If most names
    are unknown, the two files describe different annotations and are refused.
    """
    rows, unknown = {}, []
    for written in names:
        name = written
        if name not in annotation.rows_by_name and (decorated := _DECORATED_NAME.fullmatch(name)):
            name = next(filter(None, decorated.groups()))
        if name in annotation.rows_by_name:
            rows[written] = annotation.rows_by_name[name]
        elif name not in annotation.pseudogene_names:
            unknown.append(written)
    if len(unknown) > len(names) / 2:
        raise PhylomotifError(
            f"{len(unknown):,} of the {len(names):,} genes of {annotation.genome.organism!r} in "
            f"{listed_in} are not in {annotation.source}. The first has {quoted(unknown, 3)}; the "
            f"second has {quoted(annotation.genome.proteins['id'], 3)}. Give the annotation that "
            "those proteins came from."
        )
    if unknown:
        message = "%s: %d genes are not in %s, and are left out: %s."
        log.warning(message, listed_in, len(unknown), annotation.source, quoted(unknown))
    return rows
