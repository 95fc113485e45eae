"""GenBank and EMBL flat files, with a record for each contig."""

import io
import re
import warnings
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from phylomotif.loaders.genomes import qualifiers
from phylomotif.loaders.genomes.annotation import Annotation, Gene, Scheme, add_gene, annotation_of
from phylomotif.loaders.reading.source import Source
from phylomotif.sequences import gene_calling

_CDS = re.compile(r"(FT|  )   CDS\b")
_LOCUS = re.compile(r"LOCUS +(\S+?)(?: +(\d+))? +bp\b")
#: A file for submission to ENA has this for all that ENA assigns, and names a contig in `AC *`.
_PLACEHOLDER = "XXX"
_ENTRY_NAME = re.compile(r"\nAC +\* +_?([^\s;]+)")


def read_genbank(
    source: Source, organism: str, *, scheme: Scheme = "cog", with_sequences: bool = True
) -> Annotation:
    """Read the coding genes, with the families of `scheme` that their cross-references name.

    A gene's id is its locus tag, or else its protein's id at NCBI or RAST, or else its contig and
    its count there. The parts and isoforms of one gene are one protein. In a file with no CDS,
    the genes are found from the DNA.
    """
    genes: dict[str, Gene] = {}
    contigs, circular, size, seen = {}, set(), 0, dict[str, int]()
    for first, lines in _records(source):
        record = _parsed(source, first, lines)
        contig = record.id if re.fullmatch(r"\w+\.\d+", record.id) else record.name
        if contig == _PLACEHOLDER:
            contig = f"contig_{len(seen) + 1}"
        if seen.setdefault(contig, first) != first:
            raise source.fault(first, f"{contig!r} is on line {seen[contig]} too. Keep one.")
        if (size := size + len(record)) > gene_calling.MOST_BASES:
            raise gene_calling.too_long(source, first)
        if record.seq.defined and len(record):
            contigs[contig] = str(record.seq)
            gene_calling.check_bases(source, first, contig, contigs[contig])
        if record.annotations.get("topology") == "circular":
            circular.add(contig)
        coding = [feature for feature in record.features if feature.type == "CDS"]
        starts = [line for line, text in enumerate(lines, first) if _CDS.match(text)]
        if len(starts) != len(coding):
            raise source.fault(first, "the record's features are damaged. Get the file again.")
        loci = _Loci(record)
        for count, (line, feature) in enumerate(zip(starts, coding, strict=True), 1):
            if feature.location is None:
                raise source.fault(line, "the CDS has no location that can be read. Mend it.")
            gene = _gene(line, contig, len(record), feature, scheme)
            if loci.absorbs(gene, feature):
                continue
            if with_sequences and not (gene.sequence or gene.pseudo) and contig in contigs:
                phase = {"2": 1, "3": 2}.get(feature.qualifiers.get("codon_start", "1")[0], 0)
                gene.sequence = gene_calling.translated(
                    feature.extract(contigs[contig]), phase=phase
                )
            names = feature.qualifiers.get("locus_tag", []) or [
                name for name in _protein_ids(feature) if name not in genes
            ]
            add_gene(source, genes, next(filter(None, names), f"{contig}_{count}"), gene)
    if contigs and not genes:
        return gene_calling.call_genes(source, organism, contigs, circular)
    if scheme == "pfam":
        qualifiers.check_pfam_coverage(source, genes.values())
    has_sequences = bool(contigs) or any(gene.sequence for gene in genes.values())
    return replace(annotation_of(source, organism, genes, circular), has_sequences=has_sequences)


class _Loci:
    """Finds the CDS features of one record that are parts or isoforms of one gene.

    They share a locus tag, or a gene name if they have no tag. They also overlap on one strand, or
    lie within one gene feature of that tag or name: otherwise they are two genes with one name.
    """

    def __init__(self, record: Any) -> None:
        self._latest: dict[str, Gene] = {}
        self._spans: dict[str, list[tuple[int, int]]] = defaultdict(list)
        for feature in record.features:
            if feature.type == "gene" and feature.location is not None:
                self._spans[self._locus(feature)].append(_span(feature.location))

    def absorbs(self, gene: Gene, feature: Any) -> bool:
        """Merge the CDS into an earlier one of the same gene, and say whether there was one."""
        if not (locus := self._locus(feature)):
            return False
        earlier = self._latest.get(locus)
        if earlier and (earlier.overlaps(gene) or self._lie_in_one_gene(locus, earlier, gene)):
            earlier.absorb(gene)
            return True
        self._latest[locus] = gene
        return False

    def _lie_in_one_gene(self, locus: str, *parts: Gene) -> bool:
        return any(
            all(start <= (part.start or 0) <= end for part in parts)
            for start, end in self._spans[locus]
        )

    @staticmethod
    def _locus(feature: Any) -> str:
        return str((feature.qualifiers.get("locus_tag") or feature.qualifiers.get("gene", [""]))[0])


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
    shape = "circular" if re.search(r"(?i)\bcircular\b", head) else "linear"
    if locus := _LOCUS.match(head):
        # Writers set this line's fields in many ways, and Prokka runs a long name into the length.
        head = f"LOCUS{'contig':>13}{locus[2] or 1:>22} bp    DNA     {shape:<8} UNK 01-JAN-1980"
    elif is_embl and re.search(rf"[ ;]{_PLACEHOLDER}\b", head):
        # A submission may leave even the type of molecule and the length for ENA to fill in.
        head = f"{head.partition(';')[0]}; ; {shape}; DNA; ; UNC; 1 BP."
    text = "\n".join([head, *filter(str.strip, rest), ""])
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", BiopythonParserWarning)
            record = SeqIO.read(io.StringIO(text), "embl" if is_embl else "genbank")
    except (ValueError, AssertionError, IndexError, AttributeError) as error:
        problem = " ".join(str(error).split())[:200]
        raise source.fault(first, f"the record is damaged ({problem}). Get it again.") from error
    if is_embl and (entry := _ENTRY_NAME.search(text)):
        record.id = record.name = entry[1]
    if locus:
        record.name = locus[1]
        if locus[2] and len(record) not in (0, int(locus[2])):
            raise source.fault(
                first, f"the record has {len(record):,} of its {locus[2]} bases. Get it again."
            )
    return record


def _span(place: Any) -> tuple[int, int]:
    """The first and the last base of a location."""
    start, end = int(place.start) + 1, int(place.end)
    parts = place.parts[:: place.strand or 1]
    if parts[0].start > parts[-1].start and start == 1:  # It spans the origin, as GFF3 writes it.
        start, end = int(parts[0].start) + 1, end + int(parts[-1].end)
    return start, end


def _protein_ids(feature: Any) -> list[str]:
    references = " ".join(feature.qualifiers.get("db_xref", ()))
    return [*feature.qualifiers.get("protein_id", ()), *qualifiers.SEED_ID.findall(references)]


def _gene(line: int, contig: str, contig_length: int, feature: Any, scheme: Scheme) -> Gene:
    said, place = feature.qualifiers, feature.location
    notes = "; ".join(said.get("note", ()))
    gene = Gene(line, contig, *_span(place), {1: "+", -1: "-"}.get(place.strand))
    gene.product, gene.symbol, gene.sequence = (
        said.get(name, [None])[0] or None for name in ("product", "gene", "translation")
    )
    gene.old_locus_tag = ",".join(said.get("old_locus_tag", ())) or None
    gene.partial = "<" in str(place) or ">" in str(place)
    is_cut = gene.partial and qualifiers.is_cut_by_contig_end(gene, notes, contig_length)
    gene.pseudo = "pseudogene" in said or ("pseudo" in said and not is_cut)
    gene.names = {
        *said.get("locus_tag", ()),
        *said.get("old_locus_tag", ()),
        *_protein_ids(feature),
    }
    references = " ".join([*said.get("db_xref", ()), *said.get("inference", ())])
    gene.families = qualifiers.families_in(scheme, references, notes)
    return gene
