"""GFF3 as NCBI, Prokka, Bakta and Prodigal write it."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import chain
from typing import NamedTuple
from urllib.parse import unquote

from phylomotif.loaders.genomes import fasta, qualifiers
from phylomotif.loaders.genomes.annotation import Annotation, Gene, Scheme, add_gene, annotation_of
from phylomotif.loaders.reading.source import Row, Source
from phylomotif.sequences import gene_calling

BEGINS = r"^(##gff-version|##sequence-region|([^\t\n]*\t){3}\d+\t\d+\t[^\t\n]*\t[-+.?]\t[.012]\t)"

_REFERENCES = ("Dbxref", "db_xref", "dbxref", "cog", "COG", "inference", "em_OGs", "em_KEGG_ko")
_ATTRIBUTE = re.compile(r"([^=;\s]+)=([^;]*)")
_PARENTS = ("gene", "pseudogene", "mRNA", "transcript")
_SEQUENCE_REGION = re.compile(r"##sequence-region\s+(\S+)\s+1\s+(\d{1,12})\b")
#: The header of Bakta before 1.10, in whose files `pseudo` always means a pseudogene.
_EARLY_BAKTA = re.compile(r"# Annotated with Bakta\n# Software: v(0|1\.\d)\.")


class _Piece(NamedTuple):
    """One row of a CDS. `lineage` has its attributes, then its transcript's and its gene's."""

    start: int
    end: int
    phase: int
    contig: str
    lineage: list[dict[str, str]]


def read_gff(
    source: Source, organism: str, *, scheme: Scheme = "cog", with_sequences: bool = False
) -> Annotation:
    """Read the coding genes, with the families of `scheme` that their cross-references name.

    A gene's id is its locus tag, or else its ID. The parts and isoforms of one gene are one
    protein. Positions count the coding genes that are kept, with a family or without.
    `with_sequences` translates the genes, if the file ends in their DNA.
    """
    lines = source.lines(whole=True)
    features, comments, first_of_dna = _features(source, lines)
    lengths = {unquote(name): int(end) for name, end in _SEQUENCE_REGION.findall(comments)}
    parents, parts, circular = {}, [], set()
    for line, cells in features:
        kind, text = cells[2], cells[8]
        if "is_circular=true" in text.lower():
            circular.add(unquote(cells[0]))
        if kind == "CDS":
            parts.append((line, cells, dict(_ATTRIBUTE.findall(text))))
        elif kind in _PARENTS:
            attributes = dict(_ATTRIBUTE.findall(text))
            parents[attributes.get("ID", "")] = attributes | (
                {"pseudogene": "unknown"} if kind == "pseudogene" else {}
            )
        elif kind == "region" and cells[3] == "1" and cells[4].isdecimal() and len(cells[4]) < 13:
            lengths.setdefault(unquote(cells[0]), int(cells[4]))
    parents.pop("", None)
    genes: dict[str, Gene] = {}
    pieces: dict[str, list[_Piece]] = defaultdict(list)
    for line, cells, attributes in parts:
        _add(source, line, cells, _lineage(attributes, parents), genes, pieces, scheme)
    doubtful = [] if _EARLY_BAKTA.search(comments) else _marked_only_pseudo(genes, pieces)
    contigs = {}
    if first_of_dna and (with_sequences or any(g.contig not in lengths for g, _ in doubtful)):
        records = fasta.records(source, chain(first_of_dna, lines))
        if fasta.is_dna(source, records):
            contigs = {record.name: record.letters for record in records}
            lengths = {name: len(bases) for name, bases in contigs.items()} | lengths
    for gene, piece in doubtful:
        length = lengths.get(piece.contig)
        if qualifiers.is_cut_by_contig_end(gene, _notes(piece.lineage[0]), length):
            gene.pseudo, gene.partial = False, True
    if scheme == "pfam":
        qualifiers.check_pfam_coverage(source, genes.values())
    found = annotation_of(source, organism, genes, circular)
    childless = {id_ for id_, about in parents.items() if about.get("gene_biotype") == "pseudogene"}
    childless -= {_root(own[0].lineage) for own in pieces.values()}

    def translate(where: Source, contigs: Mapping[str, str]) -> None:
        _translate(source, where, genes, pieces, contigs, circular)

    if with_sequences and contigs:
        translate(source, contigs)
    deque(lines, maxlen=0)  # Damage to a gzip file shows only at its end.
    return replace(
        found,
        left_out=found.left_out + len(childless),
        has_sequences=bool(first_of_dna),
        translate=translate,
    )


def _features(
    source: Source, lines: Iterator[tuple[int, str]]
) -> tuple[list[Row], str, list[tuple[int, str]]]:
    """Read the features and the comments. If sequences follow, also give their first line."""
    features: list[Row] = []
    comments: list[str] = []
    for line, text in lines:
        if text.startswith(">"):
            return features, "\n".join(comments), [(line, text)]
        if text.startswith("#"):
            comments.append(text)
        elif text.strip():
            if len(cells := text.rstrip(" ").split("\t", 8)) < 9:
                raise source.fault(
                    line, f"{len(cells)} columns, where GFF3 has 9 with tabs between. Mend the row."
                )
            features.append((line, cells))
    return features, "\n".join(comments), []


def _lineage(
    attributes: dict[str, str], parents: dict[str, dict[str, str]]
) -> list[dict[str, str]]:
    """The attributes of a CDS, of its transcript if it has one, and of its gene."""
    lineage = [attributes]
    for _ in range(2):
        if parent := parents.get(lineage[-1].get("Parent", "").partition(",")[0]):
            lineage.append(parent)
    return lineage


def _root(lineage: list[dict[str, str]]) -> str | None:
    return lineage[-1].get("Parent") or lineage[-1].get("ID")


def _notes(attributes: Mapping[str, str]) -> str:
    return unquote(attributes.get("Note") or attributes.get("note", ""))


def _marked_only_pseudo(
    genes: Mapping[str, Gene], pieces: Mapping[str, list[_Piece]]
) -> list[tuple[Gene, _Piece]]:
    """The genes of one row that are marked `pseudo` but not `pseudogene`, each with its row."""
    return [
        (gene, pieces[name][0])
        for name, gene in genes.items()
        if gene.pseudo
        and len(pieces[name]) == 1
        and not any("pseudogene" in attributes for attributes in pieces[name][0].lineage)
    ]


def _add(
    source: Source,
    line: int,
    cells: list[str],
    lineage: list[dict[str, str]],
    genes: dict[str, Gene],
    pieces: dict[str, list[_Piece]],
    scheme: Scheme,
) -> None:
    own, contig = lineage[0], unquote(cells[0])
    if not all(cell.isdecimal() and len(cell) < 13 for cell in cells[3:5]):
        raise source.fault(line, f"{cells[3]!r} to {cells[4]!r} are no coordinates. Mend them.")
    start, end, root = int(cells[3]), int(cells[4]), _root(lineage)
    said = {key: value for about in reversed(lineage) for key, value in about.items() if value}
    name = unquote(said.get("locus_tag") or root or own.get("protein_id", ""))
    if not name:
        raise source.fault(line, "the CDS has no ID or locus_tag. Give GFF3, not GTF or GFF2.")
    gene = Gene(line, contig, start, end, cells[6] if cells[6] in ("+", "-") else None)
    gene.product = unquote(own.get("product", "")) or None
    gene.symbol = unquote(said.get("gene", "")) or None
    gene.old_locus_tag = unquote(said.get("old_locus_tag", "")) or None
    gene.pseudo = any(
        "pseudogene" in about or about.get("pseudo", "false").lower() != "false"
        for about in lineage
    )
    gene.partial = own.get("partial", "00") not in ("00", "false")
    for about in lineage:
        for attribute in ("ID", "locus_tag", "protein_id", "old_locus_tag"):
            if given := about.get(attribute):
                gene.names.update(unquote(given).split(","))
    if name[0].isdigit() and (numbered := re.fullmatch(r"\d+_(\d+)", name)):
        gene.names.add(f"{contig}_{numbered[1]}")  # Prodigal's name for the protein.
    references = unquote(" ".join(own[attribute] for attribute in _REFERENCES if attribute in own))
    gene.names.update(qualifiers.SEED_ID.findall(references))
    gene.families = qualifiers.families_in(scheme, references, _notes(own))
    earlier = pieces[name]
    if (
        earlier
        and _root(earlier[0].lineage) == root
        and (earlier[0].contig == contig or lineage[1:])
    ):
        genes[name].absorb(gene)
    elif earlier and genes[name].overlaps(gene):
        genes[name].absorb(gene)
        return  # It is an isoform with no parent in common, and no part of the first protein.
    else:
        add_gene(source, genes, name, gene)
    earlier.append(_Piece(start, end, {"1": 1, "2": 2}.get(cells[7], 0), contig, lineage))


def _translate(
    source: Source,
    where: Source,
    genes: Mapping[str, Gene],
    pieces: Mapping[str, list[_Piece]],
    contigs: Mapping[str, str],
    circular: set[str],
) -> None:
    """Give each gene the protein of its first isoform, from the `contigs` in the file `where`."""
    kept = {name: gene for name, gene in genes.items() if not gene.pseudo}
    for name, gene in kept.items():
        first = pieces[name][0]
        isoform = first.contig, first.lineage[0].get("Parent")
        own = [p for p in pieces[name] if (p.contig, p.lineage[0].get("Parent")) == isoform]
        own.sort(key=lambda piece: piece.start)
        bases, is_ring = contigs.get(first.contig, ""), first.contig in circular
        if max(piece.end for piece in own) > len(bases) * (1 + is_ring):
            raise source.fault(
                gene.line,
                f"{name!r} ends at {gene.end:,}, and {where} has {len(bases):,} bases of "
                f"{first.contig!r}. Give the whole DNA that was annotated.",
            )
        if is_ring and own[0].start == 1 and own[-1].end == len(bases):
            own = [*own[1:], own[0]]
        coding = "".join(
            bases[piece.start - 1 : piece.end] + bases[: max(piece.end - len(bases), 0)]
            for piece in own
        )
        is_reversed = gene.strand == "-"
        phase = own[-1 if is_reversed else 0].phase
        gene.sequence = gene_calling.translated(coding, is_reversed=is_reversed, phase=phase)
        gene.partial |= not is_ring and (own[0].start <= 3 or own[-1].end > len(bases) - 3)
    stopped = [gene for gene in kept.values() if "*" in (gene.sequence or "")]
    if 2 * len(stopped) > len(kept):
        raise source.fault(
            stopped[0].line,
            f"this gene and {len(stopped) - 1:,} more hold stop codons in the DNA of {where}. Give "
            "the DNA that was annotated.",
        )
