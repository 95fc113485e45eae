"""Writing a gene and its surroundings as FASTA and GenBank."""

import io
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from phylomotif.files import open_output
from phylomotif.sequences.calls import Change
from phylomotif.sequences.reference import ReferenceGene

#: GenBank's first line has room for a name of this length.
_MAX_NAME_LENGTH = 16


@dataclass(frozen=True)
class Region:
    """A stretch of DNA that begins at `start` on a contig of `origin`, with the genes within it.

    `gene` is the one that was asked for, or None for a variant between genes.
    """

    origin: str
    contig: str
    start: int
    bases: str
    genes: list[ReferenceGene]
    gene: ReferenceGene | None

    @property
    def place(self) -> str:
        """Where the region lies, in words."""
        return f"{self.origin}, {self.contig}:{self.start}-{self.start + len(self.bases) - 1}"

    @property
    def place_of_gene(self) -> str:
        """Where `gene` lies, in words."""
        assert self.gene
        ends = [position for part in self.gene.parts for position in part]
        strand = "minus" if self.gene.is_reversed else "plus"
        return f"{self.origin}, {self.contig}:{min(ends)}-{max(ends)}, {strand} strand"


def write_fasta(path: Path, records: Iterable[tuple[str, str]]) -> None:
    """Write sequences, each under its title."""
    with open_output(path) as file:
        for title, sequence in records:
            file.write(f">{' '.join(title.split())}\n{sequence}\n".encode())


def write_genbank(path: Path, region: Region, variants: Mapping[str, Change]) -> None:
    """Write a region with its genes, and mark the `variants`, which are given by label."""
    from Bio import SeqIO
    from Bio.Seq import Seq
    from Bio.SeqFeature import SeqFeature, SimpleLocation
    from Bio.SeqRecord import SeqRecord

    def location(first: int, last: int, strand: int = 1) -> SimpleLocation:
        start, stop = first - region.start, last - region.start + 1
        return SimpleLocation(max(start, 0), min(stop, len(region.bases)), strand)

    name = re.sub(r"[^\w.]", "_", path.stem, flags=re.ASCII)[:_MAX_NAME_LENGTH]
    record = SeqRecord(Seq(region.bases), name, name, " ".join(region.place.split()))
    record.annotations["molecule_type"] = "DNA"
    for gene in region.genes:
        first, *others = (location(*part, -1 if gene.is_reversed else 1) for part in gene.parts)
        texts = {
            "locus_tag": gene.locus.id,
            "gene": gene.locus.name,
            "product": gene.locus.product,
            "note": gene.locus.family and f"family {gene.locus.family}",
            "transl_table": gene.code and str(gene.code.number),
            "translation": gene.protein,
        }
        qualifiers = {key: " ".join(text.split()) for key, text in texts.items() if text}
        kind = "CDS" if gene.code else "misc_RNA"
        record.features.append(SeqFeature(sum(others, first), kind, qualifiers=qualifiers))
    for label, change in variants.items():
        span = location(change.position, change.position + max(len(change.ref) - 1, 0))
        qualifiers = {"note": label} | ({"replace": change.alt} if change.alt.isalpha() else {})
        record.features.append(SeqFeature(span, "variation", qualifiers=qualifiers))
    SeqIO.write(record, text := io.StringIO(), "genbank")
    with open_output(path) as file:
        file.write(text.getvalue().encode())
