"""A genome's coding genes, as every reader of annotations and sequences gives them."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from phylomotif.data.genome import Genome
from phylomotif.loaders.genomes.gene_tables import (
    COG,
    MOST_GENES,
    in_order,
    protein_frame,
    too_many,
)
from phylomotif.loaders.reading.source import Source

Scheme = Literal["cog", "ko", "pfam"]

#: The ids of each scheme's families, as cross-references hold them.
INLINE = {
    "cog": COG,
    "ko": re.compile(r"(?<![A-Za-z0-9])K\d{5}(?!\d)"),
    "pfam": re.compile(r"(?<![A-Za-z0-9])PF\d{5}(?!\d)"),
}


@dataclass
class Gene:
    """One coding gene. `names` are those by which other files may call it.

    `sequence` is its protein, if that was asked for. A gene that runs off its contig is `partial`.
    """

    line: int
    contig: str | None = None
    start: int | None = None
    end: int | None = None
    strand: str | None = None
    product: str | None = None
    symbol: str | None = None
    old_locus_tag: str | None = None
    pseudo: bool = False
    families: list[str] = field(default_factory=list)
    names: set[str] = field(default_factory=set)
    sequence: str | None = None
    partial: bool = False

    def overlaps(self, other: "Gene") -> bool:
        """Whether the two share bases on one strand, as the isoforms of a gene do."""
        if self.start is None or self.end is None or other.start is None or other.end is None:
            return False
        is_same_strand = (self.contig, self.strand) == (other.contig, other.strand)
        return is_same_strand and self.start <= other.end and other.start <= self.end

    def absorb(self, other: "Gene") -> None:
        """Take in a further part or isoform of this gene. The protein stays the first one's."""
        self.pseudo |= other.pseudo
        self.names |= other.names
        self.families += other.families
        if self.contig == other.contig and self.start and self.end and other.start and other.end:
            self.start, self.end = min(self.start, other.start), max(self.end, other.end)


@dataclass(frozen=True)
class Annotation:
    """A genome, with the `genes` that are the rows of its proteins.

    `aliases` gives the rows that bear a name. `pseudogenes` has every name of the genes that were
    left out, and `left_out` their number. `has_sequences` says that the file could give proteins,
    and `caller` names the program that found the genes, if they had to be found. `translate`
    gives the genes their proteins from contigs in another file, if the format allows that.
    """

    genome: Genome
    genes: list[Gene]
    aliases: dict[str, list[int]]
    pseudogenes: set[str]
    left_out: int
    has_sequences: bool = True
    caller: str | None = None
    translate: Callable[[Source, Mapping[str, str]], None] | None = None


@dataclass(frozen=True)
class Assignments:
    """The families and the description of each query of a search."""

    families: dict[str, tuple[str, ...]]
    descriptions: dict[str, str | None]


def add_gene(source: Source, genes: dict[str, Gene], name: str, gene: Gene) -> Gene:
    """File a gene under a name that no other has. Only the pieces of a pseudogene share one."""
    first = genes.setdefault(name, gene)
    if first is not gene and not (first.pseudo and gene.pseudo):
        raise source.fault(gene.line, f"the gene {name!r} is on line {first.line} too. Rename one.")
    if len(genes) > MOST_GENES:
        raise too_many(source, gene.line)
    first.names |= gene.names
    return first


def annotation_of(
    source: Source, organism: str, genes: Mapping[str, Gene], circular: Iterable[str] = ()
) -> Annotation:
    """Leave the pseudogenes out, and number the others along their contigs."""
    kept = {name: gene for name, gene in genes.items() if not gene.pseudo}
    if not kept:
        raise source.fault(1, "the file has no CDS features. Annotate the genome's coding genes.")
    columns: dict[str, Any] = {
        "id": list(kept),
        "families": [tuple(dict.fromkeys(gene.families)) for gene in kept.values()],
    }
    for name in ("contig", "start", "end", "strand", "product", "old_locus_tag"):
        columns[name] = [getattr(gene, name) for gene in kept.values()]
    aliases = defaultdict(list)
    for row, (own, gene) in enumerate(kept.items()):
        for name in _spellings({own, *gene.names}):
            aliases[name].append(row)
    return Annotation(
        in_order(organism, protein_frame(columns), circular),
        list(kept.values()),
        aliases | {name: [row] for row, name in enumerate(kept)},
        {name for gene in genes.values() if gene.pseudo for name in _spellings(gene.names)},
        len(genes) - len(kept),
    )


_AS_ORTHOFINDER = str.maketrans(":,()", "____")


def _spellings(names: set[str]) -> set[str]:
    """The names, and what PGAP's FASTA and OrthoFinder's tables make of them."""
    marked = [name for name in names if ":" in name or "(" in name or "," in name]
    return names.union(
        (name.translate(_AS_ORTHOFINDER) for name in marked),
        ("gnl|" + name.replace(":", "|", 1) for name in marked if ":" in name),
    )
