"""Formats that are not read, known by how they begin, so that a refusal can name them."""

import re
from pathlib import Path

from phylomotif.errors import PhylomotifError

_MATRIX = "Export a matrix of families by genomes as CSV, and give it to `load profiles`."
_UNPACK = "Unpack it; only gzip is read directly. A workbook's name must end in .xlsx or .ods."

#: How the formats begin that are read, but are no tables.
GENBANK, EMBL = r"^LOCUS +\S+.* (bp|aa)\b", r"\AID   \S+.*;"
FASTA, NEXUS = r"^>.*\n+[A-Za-z*-]+[ \t]*$", r"(?i)\A\s*#NEXUS"
_NO_TABLES = (
    (GENBANK, "a GenBank file", "genes"),
    (EMBL, "an EMBL file", "genes"),
    (r"\A\s*" + FASTA, "a FASTA file", "genes"),
    (NEXUS, "a NEXUS file", "tree"),
)
#: A pattern on a file's first lines, the name of its format, and the way out.
_FORMATS = (
    (r"\APK\x03\x04", "a zip archive", _UNPACK),
    (r"\A(BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd)", "packed with bzip2, xz or zstd", _UNPACK),
    (r"\A(\x89HDF|PAR1\x15|%PDF-|\{\\rtf)", "HDF5, Parquet, PDF or RTF", "Export it as CSV."),
    (r"\A@\S.*\n[ACGTN]+\n\+", "a FASTQ file", "Assemble the reads, and give the contigs."),
    (r"\A##fileformat=VCF", "a VCF file", _MATRIX),
    (r"<orthoXML\b", "an OrthoXML file", _MATRIX),
    (r"<phyloxml\b", "a phyloXML file", "Export the tree as Newick."),
    (r"\AT?BLAST[NPX] \d|<BlastOutput\b", "a BLAST report", "Search again with -outfmt 6."),
    (r"(?i)\A\s*<(!DOCTYPE html|html)", "a web page", "Download the file itself."),
    (r"\A\s*<\?xml", "an XML file", "Export a table as CSV, or a tree as Newick."),
    (r'\A\s*(\[\s*)?\{\s*"', "JSON", "Export a table as CSV, as `biom convert --to-tsv` does."),
    (r"^# target name +accession", "a table from HMMER", _MATRIX),
    (r"\A\S+\t[0-9a-f]{32}\t\d+\t", "a table from InterProScan", _MATRIX),
    (r"Number_pos_present_in\W", "a table of results from Scoary", "Give the table that it read."),
    (
        r"\Asource:.*\n.*\tID:",
        "a table of gene lists from GET_HOMOLOGUES",
        "Give its matrix of counts, pangenome_matrix_t0.tab, with --rows organisms.",
    ),
    (
        r"\AOG\d+: \S",
        "OrthoFinder's Orthogroups.txt",
        "It names no genomes: give Orthogroups.tsv from the same folder.",
    ),
    (
        r"\A(#.*\n)*(\S+(\t\w*OG\d+)+\t?\n)*\S+(\t\w*OG\d+){2,}\t?\n(\S+(\t\w*OG\d+)+\t?\n)*\Z",
        "a list of each genome's families, as PICA takes",
        _MATRIX,
    ),
)


def refuse(path: Path, beginning: bytes, *, is_table: bool) -> None:
    """Name the format of a file that begins with these bytes, if it is not read, or not here."""
    head = beginning[:1500].removeprefix(b"\xef\xbb\xbf").decode("latin-1").replace("\r\n", "\n")
    for pattern, name, command in _NO_TABLES if is_table else ():
        if re.search(pattern, head, re.MULTILINE):
            raise misplaced(path, name, command)
    head = head[: head.rfind("\n") + 1] or head
    for pattern, name, advice in _FORMATS:
        if re.search(pattern, head, re.MULTILINE):
            raise PhylomotifError(f"{path} is {name}, which phylomotif does not read. {advice}")


def misplaced(path: Path, name: str, command: str) -> PhylomotifError:
    """The error for a format that another of the loads reads."""
    return PhylomotifError(f"{path} is {name}. Give it to `load {command}`.")
