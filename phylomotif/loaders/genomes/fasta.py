"""FASTA files: the proteins of a genome, the DNA of its genes, or its assembly."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from phylomotif.loaders.genomes.annotation import Annotation, Gene, Scheme, add_gene, annotation_of
from phylomotif.loaders.reading.source import Source
from phylomotif.sequences import gene_calling

_NO_RESIDUE = re.compile(r"[^A-Z*]")
_PRODIGAL = re.compile(r"# (\d{1,12}) # (\d{1,12}) # (-?1) # .*")
#: NCBI's files of coding sequences give qualifiers in brackets, and UniProt's as ``GN=dnaA``.
_QUALIFIER = re.compile(r"\[(\w+)=(.*?)\](?= \[|$)")
_ORIGIN = re.compile(r"^MULTISPECIES: |\s+(\[[A-Z'\[].*\]|OS=.*)$")
_RING = re.compile(r"(?i)circular=(true|yes|y)\b|topology=circular")
_CODING = re.compile(r"[AGT]TG(...)*(TAA|TAG|TGA)")


class Record(NamedTuple):
    """One sequence in capitals, and the line of its header."""

    line: int
    name: str
    description: str
    letters: str


def records(source: Source, lines: Iterable[tuple[int, str]]) -> list[Record]:
    """The sequences on these lines of a file. Each must have letters and a name of its own."""
    from Bio.SeqIO.FastaIO import SimpleFastaParser

    starts: list[int] = []

    def checked() -> Iterator[str]:
        size = 0
        for line, text in lines:
            if text.startswith(">"):
                starts.append(line)
            elif text.startswith(("#", ";")) or not starts:
                continue
            elif not (text.isascii() and text.isalpha()) and (
                odd := _NO_RESIDUE.search(text := "".join(text.upper().split()))
            ):
                raise source.fault(
                    line, f"{odd[0]!r} is no base and no amino acid. Give unaligned sequences."
                )
            if (size := size + len(text)) > gene_calling.MOST_BASES:
                raise gene_calling.too_long(source, line)
            yield f"{text}\n"

    found: dict[str, Record] = {}
    for count, (title, letters) in enumerate(SimpleFastaParser(checked())):
        name, description = [*title.split(None, 1), "", ""][:2]
        if not name or not letters:
            raise source.fault(starts[count], "the record lacks its name or its sequence. Mend it.")
        if name in found:
            raise source.fault(
                starts[count], f"{name!r} is on line {found[name].line} too. Rename one."
            )
        found[name] = Record(starts[count], name, description, letters.upper())
    return list(found.values())


def read_records(source: Source) -> list[Record]:
    if not (found := records(source, source.lines(whole=True, is_table=False))):
        raise source.fault(1, "no sequence begins with '>'. Is this a FASTA file?")
    return found


def is_dna(source: Source, found: list[Record]) -> bool:
    """Whether the records are DNA. Then none may hold a letter that is no base."""
    sample = "".join(record.letters[:200] for record in found[:200])
    if sum(map(sample.count, "ACGTUN")) < 0.9 * len(sample):
        return False
    for record in found:
        gene_calling.check_bases(source, record.line, record.name, record.letters)
    return True


def read_fasta(
    source: Source, organism: str, *, scheme: Scheme = "cog", with_sequences: bool = True
) -> Annotation:
    """Read proteins or genes as they are, and find the genes of an assembly.

    Only Prodigal's headers say where a protein lies. No header gives a family.
    """
    found = read_records(source)
    if is_dna(source, found):
        coding = sum(bool(_CODING.fullmatch(record.letters)) for record in found[:200])
        if 2 * coding <= len(found[:200]) or len(found) == 1:
            rings = [record.name for record in found if _RING.search(record.description)]
            return gene_calling.call_genes(
                source, organism, {r.name: r.letters for r in found}, rings
            )
        found = [
            record._replace(letters=gene_calling.translated(record.letters)) for record in found
        ]
    genes: dict[str, Gene] = {}
    for record in found:
        add_gene(source, genes, record.name, _gene(record))
    return annotation_of(source, organism, genes)


def _gene(record: Record) -> Gene:
    gene = Gene(record.line, sequence=record.letters.removesuffix("*"), names={record.name})
    text = record.description
    gene.partial = bool(re.search(r"partial=(1|01|[35]')|, partial\b", text))
    if place := _PRODIGAL.fullmatch(text):
        gene.contig, gene.strand = record.name.rpartition("_")[0], "+-"[place[3] != "1"]
        gene.start, gene.end = int(place[1]), int(place[2])
    elif "protein" in (qualifiers := dict(_QUALIFIER.findall(text))):
        gene.product, gene.symbol = qualifiers["protein"], qualifiers.get("gene")
        gene.pseudo = qualifiers.get("pseudo") == "true"
        gene.names |= {qualifiers[key] for key in ("locus_tag", "protein_id") if key in qualifiers}
    else:
        gene.product = _ORIGIN.sub("", text) or None
        gene.symbol = (re.findall(r" GN=(\S+)", text) or [None])[0]
    return gene
