"""GenBank and EMBL flat files, with a record for each contig."""

import io
import re
import warnings
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from phylomotif.loaders import dna
from phylomotif.loaders.annotation import INLINE, Annotation, Gene, Scheme, add_gene, annotation_of
from phylomotif.loaders.source import Source

_CDS = re.compile(r"(FT|  )   CDS\b")
_LOCUS = re.compile(r"LOCUS +(\S+?)(?: +(\d+))? +bp\b")


def read_genbank(
    source: Source, organism: str, *, scheme: Scheme = "cog", with_sequences: bool = True
) -> Annotation:
    """Read the coding genes, with the families of `scheme` that their cross-references name.

    A gene's id is its locus tag, or else its protein's id, or else its contig and its count there.
    In a file with no CDS, the genes are found from the DNA.
    """
    genes: dict[str, Gene] = {}
    contigs, circular, size, seen = {}, set(), 0, dict[str, int]()
    for first, lines in _records(source):
        record = _parsed(source, first, lines)
        contig = record.id if re.fullmatch(r"\w+\.\d+", record.id) else record.name
        if seen.setdefault(contig, first) != first:
            raise source.fault(first, f"{contig!r} is on line {seen[contig]} too. Keep one.")
        if (size := size + len(record)) > dna.MOST_BASES:
            raise dna.too_long(source, first)
        if record.seq.defined and len(record):
            contigs[contig] = str(record.seq)
            dna.check_bases(source, first, contig, contigs[contig])
        if record.annotations.get("topology") == "circular":
            circular.add(contig)
        coding = [feature for feature in record.features if feature.type == "CDS"]
        starts = [line for line, text in enumerate(lines, first) if _CDS.match(text)]
        if len(starts) != len(coding):
            raise source.fault(first, "the record's features are damaged. Get the file again.")
        for count, (line, feature) in enumerate(zip(starts, coding, strict=True), 1):
            if feature.location is None:
                raise source.fault(line, "the CDS has no location that can be read. Mend it.")
            gene = _gene(line, contig, feature, scheme)
            if with_sequences and not (gene.sequence or gene.pseudo) and contig in contigs:
                phase = {"2": 1, "3": 2}.get(feature.qualifiers.get("codon_start", "1")[0], 0)
                gene.sequence = dna.translated(feature.extract(contigs[contig]), phase=phase)
            names = feature.qualifiers.get("locus_tag", []) or [
                name for name in feature.qualifiers.get("protein_id", []) if name not in genes
            ]
            add_gene(source, genes, next(filter(None, names), f"{contig}_{count}"), gene)
    if contigs and not genes:
        return dna.call_genes(source, organism, contigs, circular)
    has_sequences = bool(contigs) or any(gene.sequence for gene in genes.values())
    return replace(annotation_of(source, organism, genes, circular), has_sequences=has_sequences)


def _records(source: Source) -> Iterator[tuple[int, list[str]]]:
    """The lines of each record, with the number of the first."""
    first, line, lines = 0, 1, list[str]()
    for line, text in source.lines(is_table=False):
        if text.startswith(("LOCUS ", "ID   ")):
            if lines:
                break
            first, lines = line, [text]
        elif lines:
            lines.append(text)
            if text.startswith("//"):
                yield first, lines
                lines = []
        elif first and text.strip():
            raise source.fault(line, f"{text[:60]!r} is in no record. Get the file again.")
    if lines or not first:
        raise source.fault(
            line, "a record stops before its closing '//', so it was cut short. Get it again."
        )


def _parsed(source: Source, first: int, lines: list[str]) -> Any:
    from Bio import BiopythonParserWarning, SeqIO

    head, *rest = lines
    is_embl = head.startswith("ID")
    if locus := _LOCUS.match(head):
        # Writers set this line's fields in many ways, and Prokka runs a long name into the length.
        shape = "circular" if re.search(r"(?i)\bcircular\b", head) else "linear"
        head = f"LOCUS{'contig':>13}{locus[2] or 1:>22} bp    DNA     {shape:<8} UNK 01-JAN-1980"
    text = "\n".join([head, *filter(str.strip, rest), ""])
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", BiopythonParserWarning)
            record = SeqIO.read(io.StringIO(text), "embl" if is_embl else "genbank")
    except (ValueError, AssertionError, IndexError, AttributeError) as error:
        problem = " ".join(str(error).split())[:200]
        raise source.fault(first, f"the record is damaged ({problem}). Get it again.") from error
    if locus:
        record.name = locus[1]
        if locus[2] and len(record) not in (0, int(locus[2])):
            raise source.fault(
                first, f"the record has {len(record):,} of its {locus[2]} bases. Get it again."
            )
    return record


def _gene(line: int, contig: str, feature: Any, scheme: Scheme) -> Gene:
    said, place = feature.qualifiers, feature.location
    start, end = int(place.start) + 1, int(place.end)
    parts = place.parts[:: place.strand or 1]
    if parts[0].start > parts[-1].start and start == 1:  # It spans the origin, as GFF3 writes it.
        start, end = int(parts[0].start) + 1, end + int(parts[-1].end)
    gene = Gene(line, contig, start, end, {1: "+", -1: "-"}.get(place.strand))
    gene.product, gene.symbol, gene.sequence = (
        said.get(name, [None])[0] or None for name in ("product", "gene", "translation")
    )
    gene.old_locus_tag = ",".join(said.get("old_locus_tag", ())) or None
    gene.pseudo = "pseudo" in said or "pseudogene" in said
    gene.partial = "<" in str(place) or ">" in str(place)
    gene.names = {
        n for key in ("locus_tag", "old_locus_tag", "protein_id") for n in said.get(key, ())
    }
    references = (text for key in ("db_xref", "inference", "note") for text in said.get(key, ()))
    gene.families = INLINE[scheme].findall(" ".join(references))
    return gene
