"""Formats that are not read, known by how they begin, so that a refusal can name them."""

import re
from pathlib import Path

from phylomotif.errors import PhylomotifError

_ANNOTATE = "Give `load genes` the genome's GFF3, as Bakta, Prokka and NCBI write it."
_MATRIX = "Export a matrix of families by genomes as CSV, and give it to `load profiles`."
_UNPACK = "Unpack it; only gzip is read directly. A workbook's name must end in .xlsx or .ods."


def _long_table(genome: str, family: str) -> str:
    return (
        f"Rename its columns {genome!r} to 'genome' and {family!r} to 'family', and give it to "
        "`load profiles` with --ignore '*'."
    )


_KOFAM = (
    "Save the accepted hits of each genome under the header 'gene', 'families', and give that "
    "to `load genes`."
)

#: A pattern on a file's first lines, the name of its format, and the way out.
_FORMATS = (
    (r"\APK\x03\x04", "a zip archive", _UNPACK),
    (r"\A(BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd)", "packed with bzip2, xz or zstd", _UNPACK),
    (r"\A(\x89HDF|PAR1\x15|%PDF-|\{\\rtf)", "HDF5, Parquet, PDF or RTF", "Export it as CSV."),
    (r"\A\s*LOCUS +\S+.* (bp|aa) ", "a GenBank file", _ANNOTATE),
    (r"\AID   \S+.*;", "an EMBL file", _ANNOTATE),
    (r"\A>.*\n[A-Za-z*-]+$", "a FASTA file", _ANNOTATE),
    (r"\A##fileformat=VCF", "a VCF file", _MATRIX),
    (r"(?i)\A\s*#NEXUS", "a NEXUS file", "Export a tree as Newick, or a matrix as CSV."),
    (r"<orthoXML\b", "an OrthoXML file", _MATRIX),
    (r"<phyloxml\b", "a phyloXML file", "Export the tree as Newick."),
    (r"\AT?BLAST[NPX] \d|<BlastOutput\b", "a BLAST report", "Search again with -outfmt 6."),
    (r"(?i)\A\s*<(!DOCTYPE html|html)", "a web page", "Download the file itself."),
    (r"\A\s*<\?xml", "an XML file", "Export a table as CSV, or a tree as Newick."),
    (r'\A\s*(\[\s*)?\{\s*"', "JSON", "Export a table as CSV, as `biom convert --to-tsv` does."),
    (r"^# target name +accession", "a table from HMMER", _MATRIX),
    (r"\A\S+\t[0-9a-f]{32}\t\d+\t", "a table from InterProScan", _MATRIX),
    (
        r"Contig id\W+Start\W+Stop\W+Strand\W+(Gene|Element) symbol",
        "a table from AMRFinderPlus",
        _long_table("Name", "Gene symbol"),
    ),
    (
        r"#FILE\W+NUM_FOUND",
        "a summary from abricate",
        "Delete NUM_FOUND, rename '#FILE' to 'genome', and write 0 for each '.' and 1 for each "
        "coverage.",
    ),
    (r"#FILE\W+SEQUENCE\W+START", "a report from abricate", _long_table("#FILE", "GENE")),
    (
        r"gene_cluster_id\W.*genome_name",
        "a summary of gene clusters from anvi'o",
        _long_table("genome_name", "gene_cluster_id"),
    ),
    (
        r"allele_name\W+gene_family",
        "a table from PIRATE",
        "Convert it with PIRATE's own PIRATE_to_roary.pl or PIRATE_to_Rtab.pl.",
    ),
    (r"Number_pos_present_in\W", "a table of results from Scoary", "Give the table that it read."),
    (r"# Species\W+Genes\W+Alg\.-Conn\.", "a table from Proteinortho", _MATRIX),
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
    (r"gene name\s+KO\s+thrshld", "a table from KofamScan", _KOFAM),
    (r"\A(\S+\n)*\S+\tK\d{5}\n(\S+(\tK\d{5})?\n)*\Z", "KofamScan's mapper format", _KOFAM),
    (
        r"fasta\W+scaffold\W+gene_position",
        "a table of annotations from DRAM",
        "Name its first column 'gene', rename 'fasta' to 'organism', 'gene_position' to "
        "'position' and 'ko_id' to 'families', and give it to `load genes`.",
    ),
)


def refuse(path: Path, beginning: bytes) -> None:
    """Name the format of a file that begins with these bytes, if it is one that is not read."""
    head = beginning[:1500].removeprefix(b"\xef\xbb\xbf").decode("latin-1").replace("\r\n", "\n")
    head = head[: head.rfind("\n") + 1] or head
    for pattern, name, advice in _FORMATS:
        if re.search(pattern, head, re.MULTILINE):
            raise PhylomotifError(f"{path} is {name}, which phylomotif does not read. {advice}")
