"""Reading a reference genome from GenBank or EMBL, or from GFF3 and FASTA."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import NamedTuple
from urllib.parse import unquote

from phylomotif.data.variants import Locus
from phylomotif.errors import PhylomotifError, quoted
from phylomotif.loaders.formats import format_from_first_lines
from phylomotif.loaders.genomes import fasta, genbank, gff
from phylomotif.loaders.reading.source import Source
from phylomotif.notices import log
from phylomotif.sequences.reference import (
    BACTERIAL_CODE,
    MYCOPLASMA_CODE,
    GeneticCode,
    Reference,
    ReferenceGene,
    genetic_code,
    spliced,
)

#: The types of feature that are genes for an RNA. The last two are Ensembl's.
_RNA_TYPES = ("rRNA", "tRNA", "ncRNA", "tmRNA", "tRNA_gene", "ncRNA_gene")
#: Annotators join several products by a comma with no space after it.
_FURTHER_PRODUCTS = re.compile(r",(?=[A-Za-z]).*| \[Source:.*")


class _Feature(NamedTuple):
    """A gene as a file describes it. `code` is the number of its genetic code, if one is stated.

    `parts` are in the order of transcription, and `phase` is the number of bases before the first
    whole codon.
    """

    source: Source
    locus: Locus
    contig: str
    parts: list[tuple[int, int]]
    is_reversed: bool
    is_coding: bool
    phase: int
    code: str | None


def read_reference(
    sources: Sequence[Source], code: int | None = None, dna: Mapping[str, str] | None = None
) -> Reference:
    """Read the DNA and the genes of these files, without pseudogenes.

    `code` is the number of the genetic code. By default each gene has the one that its file states.
    `dna` takes the place of any that the files hold.
    """
    contigs: dict[str, str] = {}
    features: list[_Feature] = []
    for source in sources:
        format = format_from_first_lines(source)
        if format is None or format.name not in ("genbank", "embl", "gff", "fasta"):
            advice = "Give GenBank, or give --reference twice, with GFF3 and with its FASTA."
            raise PhylomotifError(f"{source} is no reference genome. {advice}")
        if format.name == "fasta":
            contigs |= _dna(source, fasta.read_records(source))
        else:
            features += (_read_gff if format.name == "gff" else _read_genbank)(source, contigs)
    if not (contigs := dict(dna or contigs)):
        raise PhylomotifError(f"{quoted(sources)} has no DNA. Give its FASTA with --reference too.")
    unique = {feature.locus.id: feature for feature in reversed(features)}
    return Reference(contigs, _genes(list(unique.values())[::-1], contigs, code))


def checked_code(number: int | str, origin: object) -> GeneticCode:
    """Return the genetic code that `origin` names, and refuse a number that NCBI does not list."""
    try:
        return genetic_code(int(number))
    except (KeyError, ValueError) as error:
        advice = f"Give --genetic-code one of NCBI's numbers, such as {BACTERIAL_CODE}."
        raise PhylomotifError(f"{origin} names the unknown code {number!r}. {advice}") from error


def _dna(source: Source, records: list[fasta.FastaRecord]) -> dict[str, str]:
    if not fasta.check_if_dna(source, records):
        raise PhylomotifError(f"{source} holds proteins. Give --reference the genome's DNA.")
    return {record.name: record.sequence for record in records}


def _locus(id: str, name: str | None, product: str | None) -> Locus:
    product = _FURTHER_PRODUCTS.sub("", product or "") or None
    if not name and (size := re.fullmatch(r"(\d+S) ribosomal RNA", product or "")):
        name = f"{size[1]} rRNA"
    return Locus(id, name if name and name != id else None, product)


def _read_gff(source: Source, contigs: dict[str, str]) -> Iterator[_Feature]:
    """Yield the genes of a GFF3 file, and add any DNA that it holds to `contigs`."""
    lines = source.lines(require_line_end=True)
    features = gff.Features(source, "cog", gene_types=("CDS", *_RNA_TYPES), names_by_place=True)
    if fasta_start := features.read(lines):
        contigs |= _dna(source, fasta.parse_records(source, chain([fasta_start], lines)))
    for gene_id, gene in features.genes.items():
        if gene.is_pseudogene:
            continue
        rows = gff.first_isoform(features.cds_rows[gene_id])
        if rows[0].start == 1 and rows[0].contig in features.circular:
            rows = [*rows[1:], rows[0]]  # A gene across the origin may be written as two rows.
        is_coding, is_reversed, top = (
            rows[0].type == "CDS",
            gene.strand == "-",
            rows[0].ancestry[-1],
        )
        rows = (rows[::-1] if is_reversed else rows) if is_coding else rows[:1]
        # Ensembl names a gene in `Name`, where other annotators repeat an id or the product.
        is_ensembl = gene_id.startswith("gene:")
        name = gene.symbol or (unquote(top.get("Name", "")) if is_ensembl else None)
        product = gene.product or unquote(top.get("description", ""))
        yield _Feature(
            source,
            _locus(gene_id.removeprefix("gene:"), name, product),
            rows[0].contig,
            [(row.start, row.end) for row in rows],
            is_reversed,
            is_coding,
            rows[0].phase,
            rows[0].ancestry[0].get("transl_table"),
        )


def _read_genbank(source: Source, contigs: dict[str, str]) -> Iterator[_Feature]:
    """Yield the genes of a GenBank or EMBL file, and add its DNA to `contigs`."""
    for record, _ in genbank.read_contigs(source):
        if record.bases:
            contigs[record.name] = record.bases.upper()
        for feature in record.features:
            location = feature.location
            qualifiers = {name: (texts or [""])[0] for name, texts in feature.qualifiers.items()}
            is_pseudogene = "pseudo" in qualifiers or "pseudogene" in qualifiers
            if feature.type not in ("CDS", *_RNA_TYPES) or is_pseudogene or location is None:
                continue
            name, place = qualifiers.get("gene"), f"{record.name}_{int(location.start) + 1}"
            yield _Feature(
                source,
                _locus(qualifiers.get("locus_tag", place), name, qualifiers.get("product")),
                record.name,
                [(int(part.start) + 1, int(part.end)) for part in location.parts],
                location.strand == -1,
                feature.type == "CDS",
                {"2": 1, "3": 2}.get(qualifiers.get("codon_start", ""), 0),
                qualifiers.get("transl_table"),
            )


def _genes(
    features: list[_Feature], contigs: dict[str, str], code: int | None
) -> list[ReferenceGene]:
    """Give the features their DNA and their code. Refuse DNA in which most proteins hold a stop."""
    parts = [_parts_on_contig(feature, contigs) for feature in features]
    for default in [code] if code else [BACTERIAL_CODE, MYCOPLASMA_CODE]:
        genes = [
            ReferenceGene(
                feature.locus,
                feature.contig,
                exons,
                feature.is_reversed,
                spliced(contigs[feature.contig], exons, feature.is_reversed),
                checked_code(
                    code or feature.code or default, "--genetic-code" if code else feature.source
                )
                if feature.is_coding
                else None,
            )
            for feature, exons in zip(features, parts, strict=True)
        ]
        # Every tenth gene is enough to tell, in a large genome.
        sample = [gene for gene in genes[:: 1 + len(genes) // 400] if gene.code]
        broken = [g for g in sample if g.code and "*" in g.code.translate(g.bases)[:-1]]
        if len(broken) <= len(sample) / 4:
            if default == MYCOPLASMA_CODE and not code:
                log.info("The reference's genes read through TGA, so genetic code 4 is used.")
            return genes
    raise PhylomotifError(
        f"Many genes of {features[0].source}, such as {broken[0].locus.id!r}, hold a stop codon in "
        "the reference's DNA. Give the DNA that was annotated, or the right --genetic-code."
    )


def _parts_on_contig(feature: _Feature, contigs: dict[str, str]) -> list[tuple[int, int]]:
    """Return a gene's parts from its first whole codon on, split at a circular contig's origin."""
    length = len(contigs.get(feature.contig, ""))
    if max(first for first, _ in feature.parts) > length:
        raise PhylomotifError(
            f"{feature.source} puts {feature.locus.id!r} at {feature.parts[0][0]:,} on "
            f"{feature.contig!r}, of which the reference has {length:,} bases. Its contigs are "
            f"{quoted(contigs)}. Give the DNA that was annotated."
        )
    step, parts = -1 if feature.is_reversed else 1, []
    for first, last in feature.parts:
        parts += (
            [(first, last)] if last <= length else [(first, length), (1, last - length)][::step]
        )
    first, last = parts[0]
    parts[0] = (
        (first, last - feature.phase) if feature.is_reversed else (first + feature.phase, last)
    )
    return parts
