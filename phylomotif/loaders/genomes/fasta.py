"""Reading FASTA files, which hold a genome's proteins, the DNA of its genes, or its assembly.

A record is a header line that begins with ``>``, followed by lines of letters, and a file is
recognised by such a pair of lines. The header's first word is the record's name, and the rest is
its description. The sequences themselves show whether a file holds proteins, genes or contigs.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from phylomotif.loaders.genomes import assemblies
from phylomotif.loaders.genomes.annotation import Annotation, Gene, Scheme, add_gene
from phylomotif.loaders.reading.source import Source
from phylomotif.sequences.gene_calling import Assembly, translate_cds

#: A file's content is judged by this many records, and its alphabet by this many letters of each.
#: The value is a round number that bounds the time.
_SAMPLE_SIZE = 200
#: The sequences are DNA if at least this share of their letters is A, C, G, T, U or N. These
#: make up about a quarter of a protein and nearly all of DNA, so the exact value matters little.
_MIN_BASE_SHARE = 0.9

_INVALID_LETTER, _INVALID_IN_ALIGNMENT = re.compile(r"[^A-Z*]"), re.compile(r"[^A-Z*?-]")
#: The DNA of a complete gene runs from a start codon to a stop codon in the same frame.
_COMPLETE_CDS = re.compile(r"[AGT]TG(...)*(TAA|TAG|TGA)")
#: Prodigal describes a protein by its start, its end, and its strand as 1 or -1.
_PRODIGAL_DESCRIPTION = re.compile(r"# (\d{1,12}) # (\d{1,12}) # (-?1) # .*")
#: NCBI's files of coding sequences describe them by qualifiers such as ``[gene=dnaA]``.
_NCBI_QUALIFIER = re.compile(r"\[(\w+)=(.*?)\](?= \[|$)")
#: What RefSeq and UniProt add to a product to say which organism it comes from.
_ORGANISM_NOTE = re.compile(r"^MULTISPECIES: |\s+(\[[A-Z'\[].*\]|OS=.*)$")
#: AMRFinderPlus's database names a protein by fields: two numbers, the allele, the gene, and last
#: the product.
_AMRFINDER_NAME = re.compile(r"\|\d+\|\d+\|[^|]*\|([^|]*)\|(?:.*\|)?([^|]*)$")
_UNIPROT_SYMBOL = re.compile(r" GN=(\S+)")
#: These mark an incomplete gene: Prodigal's ``partial=10``, ``01`` or ``11`` (a 1 for each open
#: end), NCBI's ``partial=5'`` or ``3'``, and a product that is followed by ", partial".
_PARTIAL = re.compile(r"partial=(1|01|[35]')|, partial\b")
_CIRCULAR = re.compile(r"(?i)circular=(true|yes|y)\b|topology=circular")


class FastaRecord(NamedTuple):
    """One sequence, in capitals. `line` is the number of its header's line."""

    line: int
    name: str
    description: str
    sequence: str


def read_fasta(
    source: Source, organism: str, scheme: Scheme = "cog", with_sequences: bool = True
) -> Annotation:
    """Read proteins as they are, translate the DNA of genes, or find the genes of an assembly.

    `scheme` and `with_sequences`, which all readers of annotations take, have no effect here: no
    header gives a family, and the sequences are always read.
    """
    records = read_records(source)
    if assembly := as_assembly(source, records):
        return assemblies.annotate_assembly(source, organism, assembly)
    if check_if_dna(source, records):
        records = [record._replace(sequence=translate_cds(record.sequence)) for record in records]
    genes: dict[str, Gene] = {}
    for record in records:
        add_gene(source, genes, record.name, describe_gene(record))
    return Annotation.from_genes(source, organism, genes)


def as_assembly(source: Source, records: list[FastaRecord]) -> Assembly | None:
    """Return the records as contigs, or None if they are proteins or genes.

    DNA is taken for genes if there are several records and most are complete coding sequences.
    """
    if not check_if_dna(source, records):
        return None
    sample = records[:_SAMPLE_SIZE]
    cds_count = sum(bool(_COMPLETE_CDS.fullmatch(record.sequence)) for record in sample)
    if cds_count > len(sample) / 2 and len(records) > 1:
        return None
    circular = [record.name for record in records if _CIRCULAR.search(record.description)]
    return Assembly({record.name: record.sequence for record in records}, circular)


def read_records(source: Source) -> list[FastaRecord]:
    """Read the records of a file, which must have at least one."""
    records = parse_records(source, source.lines(require_line_end=True, is_table=False))
    if not records:
        raise source.line_error(1, "no sequence begins with '>'. Is this a FASTA file?")
    return records


def parse_records(source: Source, lines: Iterable[tuple[int, str]]) -> list[FastaRecord]:
    """Parse these numbered lines. Every record must have a unique name."""
    records: dict[str, FastaRecord] = {}
    for record in iter_records(source, lines):
        if (first := records.setdefault(record.name, record)) is not record:
            problem = f"{record.name!r} is on line {first.line} too. Rename one."
            raise source.line_error(record.line, problem)
    return list(records.values())


def iter_records(
    source: Source, lines: Iterable[tuple[int, str]], *, has_gaps: bool = False
) -> Iterator[FastaRecord]:
    """Yield the records of these numbered lines. Each must have a name and a sequence.

    Comments, and any lines before the first header, are skipped. `has_gaps` is for an alignment of
    many genomes, so the limit on a genome's size then applies to each record.
    """
    from Bio.SeqIO.FastaIO import SimpleFastaParser

    # Biopython does not count lines, so those of the headers are noted as they pass.
    header_lines: list[int] = []

    def checked_lines() -> Iterator[str]:
        size = 0
        for line, text in lines:
            if text.startswith(">"):
                header_lines.append(line)
                size = 0 if has_gaps else size
            elif text.startswith(("#", ";")) or not header_lines:
                continue
            elif not text.encode().isalpha():
                text = "".join(text.upper().split())
                if invalid := (_INVALID_IN_ALIGNMENT if has_gaps else _INVALID_LETTER).search(text):
                    advice = "Mend it." if has_gaps else "Give unaligned sequences."
                    problem = f"{invalid[0]!r} is no base and no amino acid."
                    raise source.line_error(line, f"{problem} {advice}")
            size += len(text)
            assemblies.limit_letters(source, line, size)
            yield f"{text}\n"

    for index, (header, sequence) in enumerate(SimpleFastaParser(checked_lines())):
        line = header_lines[index]
        if not header.strip() or not sequence:
            raise source.line_error(line, "the record lacks its name or its sequence. Mend it.")
        name, *description = header.split(maxsplit=1)
        yield FastaRecord(line, name, "".join(description), sequence.upper())


def is_mostly_bases(sequences: Iterable[str]) -> bool:
    """Tell by their beginnings whether sequences are DNA."""
    letters = "".join(sequence[:_SAMPLE_SIZE] for sequence in islice(sequences, _SAMPLE_SIZE))
    return sum(map(letters.count, "ACGTUN")) >= _MIN_BASE_SHARE * len(letters)


def check_if_dna(source: Source, records: list[FastaRecord]) -> bool:
    """Tell whether the records are DNA. If they are, refuse any letter that is no base."""
    if not is_mostly_bases(record.sequence for record in records):
        return False
    for record in records:
        assemblies.check_bases(source, record.line, record.name, record.sequence)
    return True


def describe_gene(record: FastaRecord) -> Gene:
    """Make the gene of a protein's record. A location is read only from Prodigal's headers."""
    gene = Gene(record.line, protein=record.sequence.removesuffix("*"), names={record.name})
    gene.is_partial = bool(_PARTIAL.search(record.description))
    if location := _PRODIGAL_DESCRIPTION.fullmatch(record.description):
        gene.contig = record.name.rpartition("_")[0]
        gene.start, gene.end = int(location[1]), int(location[2])
        gene.strand = "+" if location[3] == "1" else "-"
    elif fields := _AMRFINDER_NAME.search(record.name):
        gene.symbol, gene.product = fields[1] or None, fields[2].replace("_", " ") or None
    elif "protein" in (qualifiers := dict(_NCBI_QUALIFIER.findall(record.description))):
        gene.product, gene.symbol = qualifiers["protein"], qualifiers.get("gene")
        gene.is_pseudogene = qualifiers.get("pseudo") == "true"
        gene.names |= {qualifiers[key] for key in ("locus_tag", "protein_id") if key in qualifiers}
    else:
        gene.product = _ORGANISM_NOTE.sub("", record.description) or None
        if symbol := _UNIPROT_SYMBOL.search(record.description):
            gene.symbol = symbol[1]
    return gene
