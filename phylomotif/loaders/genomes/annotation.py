"""The results that the readers of annotations and of searches share.

The readers of GFF3, GenBank, EMBL and FASTA collect a `Gene` for each coding gene, and return an
`Annotation`. The readers of eggNOG-mapper's and KofamScan's results return `SearchAssignments`.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal, Self

from phylomotif.data.genome import Genome
from phylomotif.loaders.genomes import protein_frames
from phylomotif.loaders.reading.source import Source

#: A public system of gene families: COGs, KEGG orthologues (KOs) or Pfam domains.
Scheme = Literal["cog", "ko", "pfam"]

#: These patterns find the ids of each scheme's families within a longer text.
FAMILY_ID_PATTERNS = {
    "cog": protein_frames.COG_ID,
    "ko": re.compile(r"(?<![A-Za-z0-9])K\d{5}(?!\d)"),
    "pfam": re.compile(r"(?<![A-Za-z0-9])PF\d{5}(?!\d)"),
}
#: OrthoFinder replaces these characters in the names of genes.
_ORTHOFINDER_REPLACEMENTS = str.maketrans(":,()", "____")


@dataclass
class Gene:
    """One coding gene, as far as its file describes it.

    Attributes
    ----------
    line
        The line on which the file gives the gene, for use in messages.
    start, end
        The first and the last base on the contig, counted from 1, whichever the strand.
    strand
        ``+`` or ``-``.
    product, symbol
        The description of the protein, and the gene's short name, such as ``dnaA``.
    families
        The families that the file's own cross-references name. Families that come from another
        file or from clustering are set only in ``Genome.proteins``.
    names
        Every id by which another file may refer to the gene, such as its protein's accession.
    protein
        The amino-acid sequence. It may be None if sequences were not asked for.
    is_partial
        Whether the gene lacks its start or its end, usually because it runs off its contig.
    """

    line: int
    contig: str | None = None
    start: int | None = None
    end: int | None = None
    strand: str | None = None
    product: str | None = None
    symbol: str | None = None
    old_locus_tag: str | None = None
    is_pseudogene: bool = False
    families: list[str] = field(default_factory=list)
    names: set[str] = field(default_factory=set)
    protein: str | None = None
    is_partial: bool = False

    def overlaps(self, other: "Gene") -> bool:
        """Tell whether the two share bases on one strand, as the isoforms of a gene do."""
        if self.start is None or self.end is None or other.start is None or other.end is None:
            return False
        is_same_strand = (self.contig, self.strand) == (other.contig, other.strand)
        return is_same_strand and self.start <= other.end and other.start <= self.end

    def merge(self, other: "Gene") -> None:
        """Add a further part or isoform to this gene. The protein is not changed."""
        self.is_pseudogene |= other.is_pseudogene
        self.names |= other.names
        self.families += other.families
        if self.contig == other.contig and self.start and self.end and other.start and other.end:
            self.start, self.end = min(self.start, other.start), max(self.end, other.end)


@dataclass(frozen=True)
class Annotation:
    """The genome that was read from `source`, with what is needed to give its genes families.

    Attributes
    ----------
    genes
        The gene of each row of ``genome.proteins``. Pseudogenes are in neither.
    rows_by_name
        For each name of a gene, the rows of ``genome.proteins`` that it may refer to. Identical
        proteins can share an accession, so one name may have several rows.
    pseudogene_names, pseudogene_count
        Every name of the pseudogenes that were left out, and the number of those pseudogenes.
    has_sequences
        Whether the genome's files hold its proteins or its DNA, even if these were not read.
    gene_caller
        The name and version of the program that found the genes, if the file held only DNA.
    translate
        For GFF3, a function that sets the protein of each gene. Its arguments are the file of DNA,
        which is only named in errors, and the bases of each contig by the contig's name.
    """

    source: Source
    genome: Genome
    genes: list[Gene]
    rows_by_name: dict[str, list[int]]
    pseudogene_names: set[str]
    pseudogene_count: int
    has_sequences: bool = True
    gene_caller: str | None = None
    translate: Callable[[Source, Mapping[str, str]], None] | None = None

    @classmethod
    def from_genes(
        cls, source: Source, organism: str, genes: Mapping[str, Gene], circular: Iterable[str] = ()
    ) -> Self:
        """Leave out the pseudogenes, and number the other genes along their contigs.

        `genes` has each gene under its id, and `circular` names the circular contigs.
        """
        coding = {gene_id: gene for gene_id, gene in genes.items() if not gene.is_pseudogene}
        if not coding:
            problem = "the file has no CDS features. Annotate the genome's coding genes."
            raise source.line_error(1, problem)
        families = [tuple(dict.fromkeys(gene.families)) for gene in coding.values()]
        columns: dict[str, object] = {"id": list(coding), "families": families}
        for name in ("contig", "start", "end", "strand", "product", "old_locus_tag"):
            columns[name] = [getattr(gene, name) for gene in coding.values()]
        genome = protein_frames.ordered_genome(
            organism, protein_frames.protein_frame(columns), circular
        )
        rows_by_name = defaultdict(list)
        for row, (gene_id, gene) in enumerate(coding.items()):
            for name in _spellings({gene_id, *gene.names}):
                rows_by_name[name].append(row)
        # A gene's id refers to that gene alone, even if it is also a further name of another.
        rows = dict(rows_by_name) | {gene_id: [row] for row, gene_id in enumerate(coding)}
        pseudogenes = [gene for gene in genes.values() if gene.is_pseudogene]
        left_out_names = {name for gene in pseudogenes for name in _spellings(gene.names)}
        return cls(source, genome, list(coding.values()), rows, left_out_names, len(pseudogenes))


@dataclass(frozen=True)
class SearchAssignments:
    """The families and the description that a database search gave to each gene.

    Both are keyed by the gene's id, and have the same keys in the same order.
    """

    families: dict[str, tuple[str, ...]]
    descriptions: dict[str, str | None]


def add_gene(source: Source, genes: dict[str, Gene], gene_id: str, gene: Gene) -> None:
    """Add a gene to `genes`, and refuse a repeated id or too many genes.

    The pieces of a pseudogene may share an id. The first piece is kept, with the names of all.
    """
    first = genes.setdefault(gene_id, gene)
    if first is not gene and not (first.is_pseudogene and gene.is_pseudogene):
        problem = f"the gene {gene_id!r} is on line {first.line} too. Rename one."
        raise source.line_error(gene.line, problem)
    protein_frames.limit_genes(source, gene.line, len(genes))
    first.names |= gene.names


def _spellings(names: set[str]) -> set[str]:
    """Return these names, together with the forms that OrthoFinder and PGAP give them.

    OrthoFinder writes ``extdb:a_1`` as ``extdb_a_1``, and PGAP's FASTA as ``gnl|extdb|a_1``.
    """
    punctuated = [name for name in names if ":" in name or "(" in name or "," in name]
    orthofinder_names = (name.translate(_ORTHOFINDER_REPLACEMENTS) for name in punctuated)
    pgap_names = ("gnl|" + name.replace(":", "|", 1) for name in punctuated if ":" in name)
    return names.union(orthofinder_names, pgap_names)
