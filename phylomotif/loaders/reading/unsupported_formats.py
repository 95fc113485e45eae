"""Formats that are not read, known by their first lines, so that a refusal can name them."""

import re
from collections.abc import Sequence
from pathlib import Path

from phylomotif.errors import PhylomotifError
from phylomotif.loaders.reading.column_roles import key

_MATRIX = "Export a matrix of families by genomes as CSV, and give it to `load profiles`."
_UNPACK = "Unpack it; only gzip is read directly. A workbook's name must end in .xlsx or .ods."
_NO_CONVERTER = (
    "hAMRonization, whose table is read, does not convert this file. Run AMRFinderPlus or a tool "
    "that it does convert, and give the results to `load profiles`."
)


def _hamronize(tool: str, file: str = "each genome's report") -> str:
    return (
        f"Convert {file} with hAMRonization (`hamronize {tool}`), and give the folder of results "
        "to `load profiles`."
    )


_RESFINDER = _hamronize("resfinder", "the JSON file of each ResFinder run")
_STARAMR = _hamronize("staramr", "staramr's resfinder.tsv and pointfinder.tsv")
#: Columns that together tell the table of a resistance tool, its name, and the way out.
_RESISTANCE_TOOLS = (
    (("Best_Hit_ARO",), "RGI", _hamronize("rgi")),
    (("ARO Term", "ARO Accession"), "RGI", _hamronize("rgi")),
    (("Resistance gene", "Identity"), "ResFinder", _RESFINDER),
    (("Antimicrobial", "WGS-predicted phenotype"), "ResFinder", _RESFINDER),
    (("Mutation", "Nucleotide change", "Amino acid change"), "PointFinder", _RESFINDER),
    (("Isolate ID", "Gene", "%Overlap"), "staramr", _STARAMR),
    (("Isolate ID", "Predicted Phenotype"), "staramr", _STARAMR),
    (("ariba_ref_name",), "ARIBA", _hamronize("ariba")),
    (("Sample", "DB", "gene", "allele"), "SRST2", _hamronize("srst2")),
    (("#ARG", "predicted_ARG-class"), "DeepARG", _hamronize("deeparg")),
    (("#Template", "Template_Identity"), "KmerResistance or KMA", _hamronize("kmerresistance")),
    (("Sample", "Gene", "Gene Fraction"), "AMR++", _hamronize("amrplusplus")),
    (("drug", "susceptibility", "genotype_model"), "Mykrobe", _hamronize("mykrobe", "its JSON")),
    (("Virulence factor", "Identity"), "VirulenceFinder", _NO_CONVERTER),
    (("Plasmid", "Identity", "Position in contig"), "PlasmidFinder", _NO_CONVERTER),
)
#: A table with more columns is a matrix, whose cells need not be compared with these names.
WIDEST_REPORT = 500
#: Kleborate has a column for each class of drug. Version 3 puts the module's name in front.
_KLEBORATE = re.compile(r"(.*__)?(AGly|Bla|Bla_ESBL|Bla_Carb|Col|Flq|MLS|Phe|Sul|Tet|Tmt)_acquired")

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
    (r'"software_name": *"ResFinder"', "a result of ResFinder", _hamronize("resfinder")),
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


def unread_report(path: Path, first: Sequence[tuple[int, list[str]]]) -> PhylomotifError | None:
    """The refusal of a table with these `first` rows, if it is from another resistance tool."""
    if found := _resistance_tool(first):
        tool, advice = found
        return PhylomotifError(
            f"{path} is a table from {tool}, which phylomotif does not read. {advice}"
        )
    return None


def _resistance_tool(first: Sequence[tuple[int, list[str]]]) -> tuple[str, str] | None:
    """The tool's name, and the way out."""
    for _, cells in first:
        if len(cells) > WIDEST_REPORT:
            break
        keys = set(map(key, cells))
        for columns, tool, advice in _RESISTANCE_TOOLS:
            if all(key(column) in keys for column in columns):
                return tool, advice
        if sum(bool(_KLEBORATE.fullmatch(cell)) for cell in cells) > 1:
            return "Kleborate", (
                "Give the table that Kleborate 3 writes in the format of hAMRonization, or run "
                "AMRFinderPlus and give its reports."
            )
    return None


def misplaced(path: Path, name: str, command: str) -> PhylomotifError:
    """The error for a format that another of the loads reads."""
    return PhylomotifError(f"{path} is {name}. Give it to `load {command}`.")
