"""Recognising files that cannot be read, so that the error can name the format and a way out.

Without this, a FASTQ file or a zip archive would fail later as a malformed table.
`text.read_blocks` calls `refuse_unsupported` on every text file. The readers of profiles and genes
also call `unsupported_report_error`, which recognises the tables of resistance tools that are not
read.
"""

import re
from codecs import BOM_UTF8
from collections.abc import Sequence
from pathlib import Path

from phylomotif.errors import PhylomotifError
from phylomotif.loaders.reading.column_roles import name_key

# The advice that ends an error message.
_MATRIX_ADVICE = "Export a matrix of families by genomes as CSV, and give it to `load profiles`."
_UNPACK = "Unpack it; only gzip is read directly. A workbook's name must end in .xlsx or .ods."
_NO_CONVERTER_ADVICE = (
    "hAMRonization, whose table is read, does not convert this file. Run AMRFinderPlus or a tool "
    "that it does convert, and give the results to `load profiles`."
)
_KLEBORATE_ADVICE = (
    "Give the table that Kleborate 3 writes in the format of hAMRonization, or run AMRFinderPlus "
    "and give its reports."
)


def _hamronize(tool: str, file: str = "each genome's report") -> str:
    """Return the advice to convert a tool's `file` with hAMRonization, whose table is read."""
    next_step = "give the folder of results to `load profiles`"
    return f"Convert {file} with hAMRonization (`hamronize {tool}`), and {next_step}."


_RESFINDER_ADVICE = _hamronize("resfinder", "the JSON file of each ResFinder run")
_STARAMR_ADVICE = _hamronize("staramr", "staramr's resfinder.tsv and pointfinder.tsv")
_HOMOLOGUES_ADVICE = "Give its matrix of counts, pangenome_matrix_t0.tab, with --rows organisms."
_ORTHOGROUPS_ADVICE = "It names no genomes: give Orthogroups.tsv from the same folder."
#: Each entry has the headings that together identify a tool's table, the tool's name, and advice.
_RESISTANCE_TOOLS = (
    (("Best_Hit_ARO",), "RGI", _hamronize("rgi")),
    (("ARO Term", "ARO Accession"), "RGI", _hamronize("rgi")),
    (("Resistance gene", "Identity"), "ResFinder", _RESFINDER_ADVICE),
    (("Antimicrobial", "WGS-predicted phenotype"), "ResFinder", _RESFINDER_ADVICE),
    (("Mutation", "Nucleotide change", "Amino acid change"), "PointFinder", _RESFINDER_ADVICE),
    (("Isolate ID", "Gene", "%Overlap"), "staramr", _STARAMR_ADVICE),
    (("Isolate ID", "Predicted Phenotype"), "staramr", _STARAMR_ADVICE),
    (("ariba_ref_name",), "ARIBA", _hamronize("ariba")),
    (("Sample", "DB", "gene", "allele"), "SRST2", _hamronize("srst2")),
    (("#ARG", "predicted_ARG-class"), "DeepARG", _hamronize("deeparg")),
    (("#Template", "Template_Identity"), "KmerResistance or KMA", _hamronize("kmerresistance")),
    (("Sample", "Gene", "Gene Fraction"), "AMR++", _hamronize("amrplusplus")),
    (("drug", "susceptibility", "genotype_model"), "Mykrobe", _hamronize("mykrobe", "its JSON")),
    (("Virulence factor", "Identity"), "VirulenceFinder", _NO_CONVERTER_ADVICE),
    (("Plasmid", "Identity", "Position in contig"), "PlasmidFinder", _NO_CONVERTER_ADVICE),
)
#: A wider table is taken for a matrix, and no time is spent on comparing its cells with the
#: headings of tools. The number is a judgement, meant to lie well above the width of any report.
MAX_REPORT_COLUMNS = 500
#: Kleborate has a column for each class of drug. Version 3 puts the module's name in front.
_KLEBORATE = re.compile(r"(.*__)?(AGly|Bla|Bla_ESBL|Bla_Carb|Col|Flq|MLS|Phe|Sul|Tet|Tmt)_acquired")

#: Every format here shows itself near the top of its file, so only this many bytes are searched.
#: The number is a judgement.
_HEAD_BYTES = 1500
#: Patterns for the first lines of the formats that phylomotif reads, but that are not tables.
GENBANK = r"^LOCUS +\S+.* (bp|aa)\b"
EMBL = r"\AID   \S+.*;"
FASTA = r"^>.*\n+[A-Za-z*-]+[ \t]*$"
NEXUS = r"(?i)\A\s*#NEXUS"
#: Each entry has one of those patterns, the format's name, and the `load` command that reads it.
_NON_TABLE_FORMATS = (
    (GENBANK, "a GenBank file", "genes"),
    (EMBL, "an EMBL file", "genes"),
    (r"\A\s*" + FASTA, "a FASTA file", "genes"),
    (NEXUS, "a NEXUS file", "tree"),
)
#: The input of the phenotype predictor PICA. Every line is a genome followed by the ids of its
#: families, and some line has several.
_PICA = r"\A(#.*\n)*(\S+(\t\w*OG\d+)+\t?\n)*\S+(\t\w*OG\d+){2,}\t?\n(\S+(\t\w*OG\d+)+\t?\n)*\Z"
#: Each entry has a pattern for a file's first lines, the format's name, and advice. The first entry
#: that matches is used, so a special kind of XML or JSON stands before the general one.
_UNSUPPORTED_FORMATS = (
    (r"\APK\x03\x04", "a zip archive", _UNPACK),
    (r"\A(BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd)", "packed with bzip2, xz or zstd", _UNPACK),
    (r"\A(\x89HDF|PAR1\x15|%PDF-|\{\\rtf)", "HDF5, Parquet, PDF or RTF", "Export it as CSV."),
    (r"\A@\S.*\n[ACGTN]+\n\+", "a FASTQ file", "Assemble the reads, and give the contigs."),
    (r"<orthoXML\b", "an OrthoXML file", _MATRIX_ADVICE),
    (r"<phyloxml\b", "a phyloXML file", "Export the tree as Newick."),
    (r"\AT?BLAST[NPX] \d|<BlastOutput\b", "a BLAST report", "Search again with -outfmt 6."),
    (r"(?i)\A\s*<(!DOCTYPE html|html)", "a web page", "Download the file itself."),
    (r"\A\s*<\?xml", "an XML file", "Export a table as CSV, or a tree as Newick."),
    (r'"software_name": *"ResFinder"', "a result of ResFinder", _hamronize("resfinder")),
    (r'\A\s*(\[\s*)?\{\s*"', "JSON", "Export a table as CSV, as `biom convert --to-tsv` does."),
    (r"^# target name +accession", "a table from HMMER", _MATRIX_ADVICE),
    (r"\A\S+\t[0-9a-f]{32}\t\d+\t", "a table from InterProScan", _MATRIX_ADVICE),
    (r"Number_pos_present_in\W", "a table of results from Scoary", "Give the table that it read."),
    (r"\Asource:.*\n.*\tID:", "a table of gene lists from GET_HOMOLOGUES", _HOMOLOGUES_ADVICE),
    (r"\AOG\d+: \S", "OrthoFinder's Orthogroups.txt", _ORTHOGROUPS_ADVICE),
    (_PICA, "a list of each genome's families, as PICA takes", _MATRIX_ADVICE),
)


def refuse_unsupported(path: Path, beginning: bytes, *, is_table: bool) -> None:
    """Refuse a file whose first bytes show a format that is not read.

    If `is_table` says that a table is expected, files of sequences and NEXUS trees are refused too.
    """
    # Latin-1 turns each byte into one character, so the patterns can match binary signatures.
    head = beginning[:_HEAD_BYTES].removeprefix(BOM_UTF8).decode("latin-1").replace("\r\n", "\n")
    for pattern, format_name, command in _NON_TABLE_FORMATS:
        if is_table and re.search(pattern, head, re.MULTILINE):
            raise wrong_command_error(path, format_name, command)
    if head.startswith(("##fileformat=VCF", "BCF\x02")):
        raise wrong_command_error(path, "a VCF file", "variants")
    complete_lines = head[: head.rfind("\n") + 1]
    for pattern, format_name, advice in _UNSUPPORTED_FORMATS:
        if re.search(pattern, complete_lines or head, re.MULTILINE):
            raise _unsupported_error(path, format_name, advice)


def unsupported_report_error(
    path: Path, rows: Sequence[tuple[int, list[str]]]
) -> PhylomotifError | None:
    """Return the error for a table from a resistance tool that is not read, or None for any other.

    `rows` are the file's first rows, each with its line number. Any of them may be the header.
    """
    for _, cells in rows:
        if len(cells) > MAX_REPORT_COLUMNS:
            break
        cell_keys = set(map(name_key, cells))
        for headings, tool, advice in _RESISTANCE_TOOLS:
            if cell_keys.issuperset(map(name_key, headings)):
                return _unsupported_error(path, f"a table from {tool}", advice)
        # Kleborate is recognised by two or more of its columns.
        if sum(bool(_KLEBORATE.fullmatch(cell)) for cell in cells) > 1:
            return _unsupported_error(path, "a table from Kleborate", _KLEBORATE_ADVICE)
    return None


def wrong_command_error(path: Path, format_name: str, command: str) -> PhylomotifError:
    """Return the error for a file that was given to the wrong load, and belongs to `command`."""
    return PhylomotifError(f"{path} is {format_name}. Give it to `load {command}`.")


def _unsupported_error(path: Path, format_name: str, advice: str) -> PhylomotifError:
    return PhylomotifError(f"{path} is {format_name}, which phylomotif does not read. {advice}")
