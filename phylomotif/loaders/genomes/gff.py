"""Reading GFF3, as NCBI, Prokka, Bakta and Prodigal write it.

A file has a row for each feature, in nine tab-separated columns: contig, source, type, start, end,
score, strand, phase, and attributes such as ``ID=a;product=b``. The contigs' DNA may follow as
FASTA. A file is recognised by the directive ``##gff-version`` or ``##sequence-region``, or else by
a row with those columns.

Only CDS rows become genes. The parent of a CDS may be a gene, or a transcript whose parent is a
gene. A gene with several exons or isoforms has several CDS rows.
"""

import re
from collections import defaultdict, deque
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import NamedTuple
from urllib.parse import unquote

from phylomotif.loaders.genomes import fasta, qualifiers
from phylomotif.loaders.genomes.annotation import Annotation, Gene, Scheme, add_gene
from phylomotif.loaders.genomes.qualifiers import CODON_LENGTH
from phylomotif.loaders.reading.source import Source
from phylomotif.sequences.gene_calling import translate_cds

#: One of the file's first lines matches this pattern.
FIRST_LINES_PATTERN = (
    r"^(##gff-version|##sequence-region|([^\t\n]*\t){3}\d+\t\d+\t[^\t\n]*\t[-+.?]\t[.012]\t)"
)

#: The attributes that may name a gene's families. eggNOG-mapper adds those that begin with em_.
_REFERENCE_KEYS = ("Dbxref", "db_xref", "dbxref", "cog", "COG", "inference", "em_OGs", "em_KEGG_ko")
_ATTRIBUTE = re.compile(r"([^=;\s]+)=([^;]*)")
_SEQUENCE_REGION = re.compile(r"##sequence-region\s+(\S+)\s+1\s+(\d{1,12})\b")
#: No contig has a coordinate of more than 12 digits, and a longer number could overflow later.
_COORDINATE = re.compile(r"\d{1,12}")
#: The header of Bakta before version 1.10, in whose files `pseudo` always means a pseudogene.
_EARLY_BAKTA = re.compile(r"# Annotated with Bakta\n# Software: v(0|1\.\d)\.")

_Attributes = dict[str, str]


class _Cds(NamedTuple):
    """One CDS row. `phase` is the number of bases before its first whole codon.

    `ancestry` has the row's attributes, followed by those of its parent and its grandparent as far
    as the file has them. `root_id` is the ID of its topmost ancestor, or else the row's own ID.
    """

    contig: str
    start: int
    end: int
    phase: int
    ancestry: list[_Attributes]
    root_id: str | None
    type: str


def read_gff(
    source: Source, organism: str, scheme: Scheme = "cog", with_sequences: bool = False
) -> Annotation:
    """Read the coding genes, with the families of `scheme` that their cross-references name.

    A gene's id is its locus tag, or else the ID of the CDS's topmost ancestor or of the CDS itself,
    or else its protein's id. The parts and isoforms of one gene count as one protein.
    `with_sequences` translates the genes, if the file ends with their DNA.
    """
    lines = source.lines(require_line_end=True)
    features = Features(source, scheme)
    fasta_start = features.read(lines)
    comments = "\n".join(features.comments)
    declared = {unquote(contig): int(end) for contig, end in _SEQUENCE_REGION.findall(comments)}
    lengths = features.contig_lengths | declared
    # A gene that is marked only `pseudo` may be intact, and merely cut off by its contig's end.
    maybe_cut = [] if _EARLY_BAKTA.search(comments) else features.marked_only_pseudo()
    # Parsing the DNA is slow, so it is done only for its proteins or for a contig's length.
    needs_dna = with_sequences or any(cds.contig not in lengths for _, cds in maybe_cut)
    contigs = {}
    if fasta_start and needs_dna:
        records = fasta.parse_records(source, chain([fasta_start], lines))
        if fasta.check_if_dna(source, records):
            contigs = {record.name: record.sequence for record in records}
            lengths = {contig: len(bases) for contig, bases in contigs.items()} | lengths
    for gene, cds in maybe_cut:
        if qualifiers.is_cut_by_contig_end(gene, _notes(cds.ancestry[0]), lengths.get(cds.contig)):
            gene.is_pseudogene, gene.is_partial = False, True
    if scheme == "pfam":
        qualifiers.check_pfam_coverage(source, features.genes.values())
    annotation = Annotation.from_genes(source, organism, features.genes, features.circular)
    if with_sequences and contigs:
        features.translate(source, contigs)
    deque(lines, maxlen=0)  # Read to the end, because damage to a gzip file shows only there.
    pseudogene_count = annotation.pseudogene_count + features.count_pseudogenes_without_cds()
    annotation = replace(annotation, pseudogene_count=pseudogene_count)
    return replace(annotation, has_sequences=fasta_start is not None, translate=features.translate)


@dataclass
class Features:
    """The features of one file, gathered into genes.

    `genes` and `cds_rows` are both keyed by the gene's id. `parents` has the attributes of each
    gene and transcript row by its ID. `contig_lengths` has the lengths that ``region`` rows give.
    Rows of the `gene_types` are all read as CDS rows are. With `names_by_place`, a CDS that has no
    id is named after its contig and start.
    """

    source: Source
    scheme: Scheme
    gene_types: tuple[str, ...] = ("CDS",)
    names_by_place: bool = False
    genes: dict[str, Gene] = field(default_factory=dict)
    cds_rows: dict[str, list[_Cds]] = field(default_factory=lambda: defaultdict(list))
    parents: dict[str, _Attributes] = field(default_factory=dict)
    contig_lengths: dict[str, int] = field(default_factory=dict)
    circular: set[str] = field(default_factory=set)
    comments: list[str] = field(default_factory=list)

    def read(self, lines: Iterator[tuple[int, str]]) -> tuple[int, str] | None:
        """Read `lines` up to the first FASTA header. Return that numbered line, if there is one."""
        cds_rows = []
        fasta_start = None
        for line, text in lines:
            if text.startswith(">"):
                fasta_start = (line, text)
                break
            if text.startswith("#"):
                self.comments.append(text)
            elif text.strip():
                cells = text.rstrip(" ").split("\t", 8)
                if len(cells) < 9:
                    problem = f"{len(cells)} columns, where GFF3 has 9 with tabs between."
                    raise self.source.line_error(line, f"{problem} Mend the row.")
                if self._note_row(cells) in self.gene_types:
                    cds_rows.append((line, cells))
        # The CDS rows are added last, because a parent may follow its child.
        for line, cells in cds_rows:
            self._add_cds(line, cells)
        return fasta_start

    def _note_row(self, cells: list[str]) -> str:
        """Note what a row says about its contig or as a parent, and return its feature's type."""
        contig, _, feature_type, start, end, _, _, _, attribute_text = cells
        if "is_circular=true" in attribute_text.lower():
            self.circular.add(unquote(contig))
        if feature_type in ("gene", "pseudogene", "mRNA", "transcript"):
            attributes = dict(_ATTRIBUTE.findall(attribute_text))
            if feature_type == "pseudogene":
                # Only the key's presence is tested later, so the value does not matter.
                attributes["pseudogene"] = "unknown"
            if attributes.get("ID"):
                self.parents[attributes["ID"]] = attributes
        elif feature_type == "region" and start == "1" and _COORDINATE.fullmatch(end):
            self.contig_lengths.setdefault(unquote(contig), int(end))
        return feature_type

    def _add_cds(self, line: int, cells: list[str]) -> None:
        """Add a CDS row as a new gene, or as a further part or isoform of an earlier one."""
        contig, _, feature_type, start, end, _, strand, phase, attribute_text = cells
        if not (_COORDINATE.fullmatch(start) and _COORDINATE.fullmatch(end)):
            problem = f"{start!r} to {end!r} are no coordinates. Mend them."
            raise self.source.line_error(line, problem)
        ancestry = [dict(_ATTRIBUTE.findall(attribute_text))]
        for _generation in ("parent", "grandparent"):
            if parent := self.parents.get(ancestry[-1].get("Parent", "").partition(",")[0]):
                ancestry.append(parent)
        root_id = ancestry[-1].get("Parent") or ancestry[-1].get("ID")
        offset = int(phase) if phase in ("1", "2") else 0
        cds = _Cds(unquote(contig), int(start), int(end), offset, ancestry, root_id, feature_type)
        gene_id, gene = _describe_gene(line, cds, strand, self.scheme)
        if feature_type != "CDS" and (not gene_id or gene_id in self.genes):
            return
        if not gene_id and self.names_by_place and ancestry[0]:
            gene_id = f"{cds.contig}_{cds.start}"
        if not gene_id:
            problem = "the CDS has no ID or locus_tag. Give GFF3, not GTF or GFF2."
            raise self.source.line_error(line, problem)
        # This is the stored list of the gene's rows, so appending to it records the row.
        earlier = self.cds_rows[gene_id]
        # Rows on two contigs are parts of one gene only if a parent row says so.
        has_same_root = bool(earlier) and earlier[0].root_id == root_id
        if has_same_root and (earlier[0].contig == cds.contig or len(ancestry) > 1):
            self.genes[gene_id].merge(gene)
            earlier.append(cds)
        elif earlier and self.genes[gene_id].overlaps(gene):
            # This is an isoform with no parent in common, so it is no part of the first protein.
            self.genes[gene_id].merge(gene)
        else:
            add_gene(self.source, self.genes, gene_id, gene)
            earlier.append(cds)

    def marked_only_pseudo(self) -> list[tuple[Gene, _Cds]]:
        """Return each gene of one row that is marked `pseudo` but not `pseudogene`, and the row."""
        return [
            (self.genes[gene_id], rows[0])
            for gene_id, rows in self.cds_rows.items()
            if self.genes[gene_id].is_pseudogene and len(rows) == 1
            if not any("pseudogene" in attributes for attributes in rows[0].ancestry)
        ]

    def count_pseudogenes_without_cds(self) -> int:
        """Count the pseudogenes that have a gene row but no CDS row, as NCBI writes some."""
        with_cds = {rows[0].root_id for rows in self.cds_rows.values()}
        without_cds = (self.parents[id_] for id_ in self.parents.keys() - with_cds)
        return sum(attributes.get("gene_biotype") == "pseudogene" for attributes in without_cds)

    def translate(self, dna_source: Source, contigs: Mapping[str, str]) -> None:
        """Give each gene the protein of its first isoform, from the `contigs` of `dna_source`.

        A gene within one codon of a linear contig's end is also marked as partial. The DNA is
        refused if a gene lies beyond it, or if most proteins hold a stop codon.
        """
        coding = {gene_id: gene for gene_id, gene in self.genes.items() if not gene.is_pseudogene}
        for gene_id, gene in coding.items():
            exons = first_isoform(self.cds_rows[gene_id])
            bases = contigs.get(exons[0].contig, "")
            is_circular = exons[0].contig in self.circular
            # A gene across the origin is written either with an end past the contig's length, or
            # as two rows that reach the contig's two ends.
            if max(exon.end for exon in exons) > (2 * len(bases) if is_circular else len(bases)):
                length = f"{dna_source} has {len(bases):,} bases of {exons[0].contig!r}"
                problem = f"{gene_id!r} ends at {gene.end:,}, and {length}."
                advice = "Give the whole DNA that was annotated."
                raise self.source.line_error(gene.line, f"{problem} {advice}")
            if is_circular and exons[0].start == 1 and exons[-1].end == len(bases):
                exons = [*exons[1:], exons[0]]
            spans = ((exon.start - 1, exon.end) for exon in exons)
            # The second slice is the part of an exon that lies past a circular contig's origin.
            spliced = "".join(bases[i:j] + bases[: max(j - len(bases), 0)] for i, j in spans)
            is_reversed = gene.strand == "-"
            phase = exons[-1 if is_reversed else 0].phase
            gene.protein = translate_cds(spliced, is_reversed=is_reversed, phase=phase)
            bases_to_edge = min(exons[0].start - 1, len(bases) - exons[-1].end)
            gene.is_partial |= not is_circular and bases_to_edge < CODON_LENGTH
        with_stops = [gene for gene in coding.values() if "*" in (gene.protein or "")]
        if len(with_stops) > len(coding) / 2:
            problem = f"this gene and {len(with_stops) - 1:,} more hold stop codons"
            problem += f" in the DNA of {dna_source}. Give the DNA that was annotated."
            raise self.source.line_error(with_stops[0].line, problem)


def _describe_gene(line: int, cds: _Cds, strand: str, scheme: Scheme) -> tuple[str, Gene]:
    """Return the id and the gene that one CDS row describes. The id is "" if the row has none."""
    attributes = cds.ancestry[0]
    # An attribute that the row lacks is taken from its nearest ancestor that has it.
    inherited = {key: text for row in reversed(cds.ancestry) for key, text in row.items() if text}
    gene_id = unquote(inherited.get("locus_tag") or cds.root_id or attributes.get("protein_id", ""))
    gene = Gene(line, cds.contig, cds.start, cds.end, strand if strand in ("+", "-") else None)
    gene.product = unquote(attributes.get("product", "")) or None
    gene.symbol = unquote(inherited.get("gene", "")) or None
    gene.old_locus_tag = unquote(inherited.get("old_locus_tag", "")) or None
    # Prodigal writes partial=00 for a gene that has both its ends.
    gene.is_partial = attributes.get("partial", "00") not in ("00", "false")
    for row in cds.ancestry:
        gene.is_pseudogene |= "pseudogene" in row or row.get("pseudo", "false").lower() != "false"
        for key in ("ID", "locus_tag", "protein_id", "old_locus_tag"):
            if names := row.get(key):
                gene.names.update(unquote(names).split(","))
    # In GFF3, Prodigal calls the 12th gene of the third contig 3_12. Its FASTA file has the
    # contig's name in place of the 3, so that name is added.
    if gene_id[:1].isdigit() and (prodigal_id := re.fullmatch(r"\d+_(\d+)", gene_id)):
        gene.names.add(f"{cds.contig}_{prodigal_id[1]}")
    references = unquote(" ".join(attributes[key] for key in _REFERENCE_KEYS if key in attributes))
    gene.names.update(qualifiers.RAST_ID.findall(references))
    gene.families = qualifiers.find_families(scheme, references, _notes(attributes))
    return gene_id, gene


def first_isoform(rows: list[_Cds]) -> list[_Cds]:
    """Return a gene's rows that have the contig and the parent of its first row, by their start."""
    isoform = (rows[0].contig, rows[0].ancestry[0].get("Parent"))
    exons = [cds for cds in rows if (cds.contig, cds.ancestry[0].get("Parent")) == isoform]
    return sorted(exons, key=lambda exon: exon.start)


def _notes(attributes: _Attributes) -> str:
    """Return the text of a row's notes, or "" if it has none."""
    return unquote(attributes.get("Note") or attributes.get("note", ""))
