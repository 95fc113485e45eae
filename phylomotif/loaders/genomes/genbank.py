"""Reading GenBank and EMBL flat files.

A file has a record for each contig. A record has a first line that names it, a table of features
with their qualifiers, usually the DNA, and a closing ``//``. GenBank is recognised by a line that
begins with ``LOCUS`` and gives a length, and EMBL by a first line that begins with ``ID``.

Biopython parses the records. They are handed to it one at a time, so that errors can name a line.
"""

import io
import re
import warnings
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from phylomotif.loaders.genomes import assemblies, qualifiers
from phylomotif.loaders.genomes.annotation import Annotation, Gene, Scheme, add_gene
from phylomotif.loaders.reading.source import Source
from phylomotif.sequences.gene_calling import Assembly, translate_cds

if TYPE_CHECKING:
    from Bio.SeqFeature import CompoundLocation, SeqFeature, SimpleLocation

#: The first line of a CDS feature, which begins with ``FT`` in EMBL and with spaces in GenBank.
_CDS_LINE = re.compile(r"(FT|  )   CDS\b")
_LOCUS_LINE = re.compile(r"LOCUS +(?P<name>\S+?)(?: +(?P<length>\d+))? +bp\b")
_VERSIONED_ACCESSION = re.compile(r"\w+\.\d+")
#: A file for submission to ENA has this in place of all that ENA assigns, such as the accession.
_ENA_PLACEHOLDER = "XXX"
#: Such a file names its contig on a line that begins with ``AC *``.
_ENA_ENTRY_NAME = re.compile(r"\nAC +\* +_?([^\s;]+)")


class _Record(NamedTuple):
    """One contig. `bases` is empty if the record gives a length but no DNA."""

    name: str
    length: int
    bases: str
    is_circular: bool
    features: list["SeqFeature"]


def read_genbank(
    source: Source, organism: str, scheme: Scheme = "cog", with_sequences: bool = True
) -> Annotation:
    """Read the coding genes, with the families of `scheme` that their cross-references name.

    A gene's id is its locus tag, or else its protein's id at NCBI or RAST, or else its contig and
    its number there. The parts and isoforms of one gene count as one protein, which has the
    sequence of the first. `with_sequences` translates the genes that the file gives no protein
    for. A file with DNA but no CDS is an assembly, whose genes are called here.
    """
    genes: dict[str, Gene] = {}
    contigs: dict[str, str] = {}
    circular = set()
    for record, coding_features in read_contigs(source):
        if record.bases:
            contigs[record.name] = record.bases
        if record.is_circular:
            circular.add(record.name)
        gene_spans = _gene_spans(record)
        # This has the last gene of each locus on this contig, to which a further CDS may belong.
        latest_genes: dict[str, Gene] = {}
        for number, (line, feature) in enumerate(coding_features, 1):
            gene = _describe_gene(source, line, record, feature, scheme)
            locus = _locus(feature)
            earlier = latest_genes.get(locus) if locus else None
            if earlier and _are_one_gene(earlier, gene, gene_spans[locus]):
                earlier.merge(gene)
                continue
            latest_genes[locus] = gene
            if with_sequences and record.bases and not (gene.protein or gene.is_pseudogene):
                # `codon_start` counts from 1, and the phase is the number of bases to skip.
                phase = {"2": 1, "3": 2}.get(_qualifier(feature, "codon_start") or "1", 0)
                gene.protein = translate_cds(feature.extract(record.bases), phase=phase)
            # Identical proteins share an accession at NCBI, so only the first gene can take it.
            unused_ids = [name for name in _protein_ids(feature) if name not in genes]
            ids = filter(None, feature.qualifiers.get("locus_tag") or unused_ids)
            add_gene(source, genes, next(ids, f"{record.name}_{number}"), gene)
    if contigs and not genes:
        return assemblies.annotate_assembly(source, organism, Assembly(contigs, circular))
    if scheme == "pfam":
        qualifiers.check_pfam_coverage(source, genes.values())
    has_sequences = bool(contigs) or any(gene.protein for gene in genes.values())
    annotation = Annotation.from_genes(source, organism, genes, circular)
    return replace(annotation, has_sequences=has_sequences)


def read_contigs(source: Source) -> Iterator[tuple[_Record, list[tuple[int, "SeqFeature"]]]]:
    """Check and yield each record, together with the line and the feature of each of its CDS."""
    first_lines: dict[str, int] = {}
    size = 0
    for line, texts in _split_records(source):
        record = _parse_record(source, line, texts)
        if record.name == _ENA_PLACEHOLDER:
            record = record._replace(name=f"contig_{len(first_lines) + 1}")
        earlier_line = first_lines.setdefault(record.name, line)
        if earlier_line != line:
            problem = f"{record.name!r} is on line {earlier_line} too. Keep one."
            raise source.line_error(line, problem)
        size += record.length
        assemblies.limit_letters(source, line, size)
        assemblies.check_bases(source, line, record.name, record.bases)
        features = [feature for feature in record.features if feature.type == "CDS"]
        cds_lines = [number for number, text in enumerate(texts, line) if _CDS_LINE.match(text)]
        if len(cds_lines) != len(features):
            raise source.line_error(line, "the record's features are damaged. Get the file again.")
        yield record, list(zip(cds_lines, features, strict=True))


def read_dna(source: Source) -> Assembly:
    """Read the DNA alone, which is much faster than reading the features too."""
    records = []
    for line, texts in _split_records(source):
        lines = enumerate(texts)
        first = next((i for i, text in lines if text.startswith(("FEATURES", "FH ", "FT "))), 0)
        last = next((i for i, text in lines if text.startswith(("ORIGIN", "SQ "))), 0)
        if last:
            records.append(_parse_record(source, line, texts[:first] + texts[last:]))
        elif not first:
            records.append(_parse_record(source, line, texts))
    contigs, circular = dict[str, str](), []
    for number, record in enumerate(records, 1):
        name = f"contig_{number}" if record.name == _ENA_PLACEHOLDER else record.name
        contigs |= {name: record.bases} if record.bases else {}
        circular += [name] * record.is_circular
    return Assembly(contigs, circular)


def _split_records(source: Source) -> Iterator[tuple[int, list[str]]]:
    """Yield the number of each record's first line, and the text of its lines."""
    first_line, line = 0, 1
    texts: list[str] = []
    for line, text in source.lines(is_table=False):
        if text.startswith(("LOCUS ", "ID   ")):
            if texts:
                break  # The previous record was not closed.
            first_line, texts = line, [text]
        elif texts:
            texts.append(text)
            if text.startswith("//"):
                yield first_line, texts
                texts = []
        elif first_line and text.strip():
            raise source.line_error(line, f"{text[:60]!r} is in no record. Get the file again.")
    if texts or not first_line:
        problem = "a record stops before its closing '//', so it was cut short. Get it again."
        raise source.line_error(line, problem)


def _parse_record(source: Source, line: int, texts: list[str]) -> _Record:
    """Parse one record, whose first line is replaced by one that Biopython accepts if need be.

    `line` is the number of that first line. The contig takes the name on the ``AC *`` line of a
    submission to ENA, or else its accession if that has a version, as at NCBI, or else the name on
    the record's first line.
    """
    from Bio import BiopythonParserWarning, SeqIO

    header, *body = texts
    is_embl = header.startswith("ID")
    shape = "circular" if re.search(r"(?i)\bcircular\b", header) else "linear"
    if locus := _LOCUS_LINE.match(header):
        # Tools lay this line out in many ways, and Prokka runs a long name into the length.
        length = locus["length"] or 1
        header = f"LOCUS{'contig':>13}{length:>22} bp    DNA     {shape:<8} UNK 01-JAN-1980"
    elif is_embl and re.search(rf"[ ;]{_ENA_PLACEHOLDER}\b", header):
        # A submission may leave even the type of molecule and the length for ENA to fill in.
        header = f"{header.partition(';')[0]}; ; {shape}; DNA; ; UNC; 1 BP."
    text = "\n".join([header, *filter(str.strip, body), ""])
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", BiopythonParserWarning)
            record = SeqIO.read(io.StringIO(text), "embl" if is_embl else "genbank")
    except (ValueError, AssertionError, IndexError, AttributeError) as error:
        reason = " ".join(str(error).split())[:200]
        raise source.line_error(line, f"the record is damaged ({reason}). Get it again.") from error
    if locus and locus["length"] and len(record) not in (0, int(locus["length"])):
        problem = f"the record has {len(record):,} of its {locus['length']} bases. Get it again."
        raise source.line_error(line, problem)
    if is_embl and (entry_name := _ENA_ENTRY_NAME.search(text)):
        name = entry_name[1]
    elif _VERSIONED_ACCESSION.fullmatch(record.id):
        name = record.id
    else:
        name = locus["name"] if locus else record.name
    bases = str(record.seq) if record.seq.defined else ""
    is_circular = record.annotations.get("topology") == "circular"
    return _Record(name, len(record), bases, is_circular, record.features)


def _gene_spans(record: _Record) -> dict[str, list[tuple[int, int]]]:
    """Return the first and last base of each gene feature, by locus. An unknown locus gives []."""
    spans = defaultdict(list)
    for feature in record.features:
        if feature.type == "gene" and feature.location is not None:
            spans[_locus(feature)].append(_span(feature.location))
    return spans


def _are_one_gene(first: Gene, second: Gene, gene_spans: list[tuple[int, int]]) -> bool:
    """Tell whether two CDS of one locus are parts or isoforms of one gene.

    They must overlap on one strand, or both start within the same one of `gene_spans`, which are
    the locus's gene features. Otherwise they are two genes with one name.
    """
    low, high = sorted((first.start or 0, second.start or 0))
    return first.overlaps(second) or any(start <= low and high <= end for start, end in gene_spans)


def _describe_gene(
    source: Source, line: int, record: _Record, feature: "SeqFeature", scheme: Scheme
) -> Gene:
    """Return the gene that one CDS feature describes."""
    location = feature.location
    if location is None:
        raise source.line_error(line, "the CDS has no location that can be read. Mend it.")
    values = feature.qualifiers
    notes = "; ".join(values.get("note", ()))
    gene = Gene(line, record.name, *_span(location), {1: "+", -1: "-"}.get(location.strand))
    gene.product, gene.symbol = _qualifier(feature, "product"), _qualifier(feature, "gene")
    gene.protein = _qualifier(feature, "translation")
    gene.old_locus_tag = ",".join(values.get("old_locus_tag", ())) or None
    # A location marks an open end with an angle bracket, as in <1..300.
    gene.is_partial = "<" in str(location) or ">" in str(location)
    is_cut = gene.is_partial and qualifiers.is_cut_by_contig_end(gene, notes, record.length)
    gene.is_pseudogene = "pseudogene" in values or ("pseudo" in values and not is_cut)
    tags = [*values.get("locus_tag", ()), *values.get("old_locus_tag", ())]
    gene.names = {*tags, *_protein_ids(feature)}
    references = " ".join([*values.get("db_xref", ()), *values.get("inference", ())])
    gene.families = qualifiers.find_families(scheme, references, notes)
    return gene


def _span(location: "SimpleLocation | CompoundLocation") -> tuple[int, int]:
    """Return a location's first and last base, counted from 1.

    A feature across the origin of a circular contig ends past the contig's length, as in GFF3.
    """
    start, end = int(location.start) + 1, int(location.end)
    # Biopython lists the parts of a feature on the minus strand in reverse.
    parts = location.parts[:: location.strand or 1]
    crosses_origin = parts[0].start > parts[-1].start and start == 1
    return (int(parts[0].start) + 1, end + int(parts[-1].end)) if crosses_origin else (start, end)


def _qualifier(feature: "SeqFeature", key: str) -> str | None:
    """Return the first value of a qualifier, or None if it is missing or empty."""
    return feature.qualifiers.get(key, [""])[0] or None


def _locus(feature: "SeqFeature") -> str:
    """Return the locus tag, or else the gene name, or else an empty string."""
    return _qualifier(feature, "locus_tag" if "locus_tag" in feature.qualifiers else "gene") or ""


def _protein_ids(feature: "SeqFeature") -> list[str]:
    """Return the ids of a CDS's protein at NCBI and at RAST."""
    references = " ".join(feature.qualifiers.get("db_xref", ()))
    return [*feature.qualifiers.get("protein_id", ()), *qualifiers.RAST_ID.findall(references)]
