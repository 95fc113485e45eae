"""What the name of a single file or folder says about the genome that it belongs to.

This module holds the extensions and the naming habits of common tools. `samples.py` uses them to
compare many names and to decide which files belong to which organism. A pattern that begins with
``(?i)`` matches in any letter case.
"""

import re
from functools import lru_cache
from pathlib import PurePath

#: GenBank and EMBL files are called flat files. They hold both the genes and the DNA.
FLAT_FILE_EXTENSIONS = (".gbk", ".gbff", ".gbf", ".gb", ".genbank", ".embl")
PROTEIN_EXTENSIONS = (".faa", ".pep")
#: If a genome has FASTA files that differ only in extension, the earlier extension is preferred.
FASTA_EXTENSIONS = (*PROTEIN_EXTENSIONS, ".fna", ".fasta", ".fa", ".fas", ".fsa", ".ffn")
#: These files list the coordinates of genes.
FEATURE_EXTENSIONS = (".gff", ".gff3", ".ptt")
EGGNOG_EXTENSIONS = (".annotations", ".annotations.tsv")
GENOME_EXTENSIONS = FEATURE_EXTENSIONS + EGGNOG_EXTENSIONS + FLAT_FILE_EXTENSIONS + FASTA_EXTENSIONS
VCF_EXTENSIONS = (".vcf", ".bcf", ".vcf.bgz")
TABLE_EXTENSIONS = (".tsv", ".csv", ".txt", ".tab", ".xlsx")
#: The reports of tools that search for resistance genes, such as AMRFinderPlus, end in these.
REPORT_EXTENSIONS = (*TABLE_EXTENSIONS, ".out")

_SEQUENCE_EXTENSIONS = "|".join(map(re.escape, FLAT_FILE_EXTENSIONS + FASTA_EXTENSIONS))
#: The extension of any format that is read, and any ``.gz`` after it. Both parts may be absent.
_EXTENSION = re.compile(
    r"(?i)(\.emapper(\.\w+)*|\.annotations|(\.kofam(scan)?)?\.(tsv|csv|txt|tab|xlsx)"
    rf"|\.(gff3?|ptt|m8|b6|out|blast|blastp)|{_SEQUENCE_EXTENSIONS})?(\.gz)?$"
)

# These words occur in the names of files and folders, and never name a sample.
_ASSEMBLERS = "spades|skesa|megahit|velvet|shovill|unicycler|flye"
_ANNOTATORS = "prokka|bakta|pgap|prodigal"
_RESISTANCE_TOOLS = "amrfinder(plus)?|abricate|abritamr|ariba|rgi|staramr|hamronized"
_SEARCH_TOOLS = f"{_RESISTANCE_TOOLS}|eggnog|emapper|kofam(scan)?"
_DATABASES = "ncbi|resfinder|card|argannot|megares|vfdb|plasmidfinder|ecoh|ecoli_vf"
_MUTATIONS = "(all[._-]|point[._-])?mutations?([._-]all)?"
_OUTPUT = "out|output|results?|reports?"
_SEARCH_WORDS = f"{_SEARCH_TOOLS}|{_DATABASES}|{_MUTATIONS}|{_OUTPUT}"

#: The words that tools and pipelines put after a sample's name, to say what a file holds.
_CONTENT_SUFFIX = re.compile(
    r"(?i)(?<=[^._-])([._-]+("
    "genomic|proteins?|genes|(translated_)?cds|(cds|rna)_from_genomic|with_genomic_fasta"
    "|hypotheticals|annot(ations?)?|contigs|scaffolds|assembly|final|filtered|polished"
    f"|fna|faa|fa|fasta|tsv|txt|{_ASSEMBLERS}|{_ANNOTATORS}|{_SEARCH_WORDS}))+$"
)
#: The default names of tools' files, which are the same for every sample. The leading bar makes
#: an empty name one of them.
_DEFAULT_NAMES = "|genomic|annot|out|contigs|scaffolds|assembly|final"
#: Files of genomes and tables of results each have further default names of their own.
_DEFAULT_GENOME_NAME = re.compile(
    f"(?i){_DEFAULT_NAMES}|proteins?|genes|genome|annotation|consensus|(cds|rna)(_from)?|before_rr"
    f"|first_pe|{_ASSEMBLERS}"
)
_DEFAULT_TABLE_NAME = re.compile(f"(?i){_DEFAULT_NAMES}|user_ko|{_SEARCH_WORDS}")
#: A folder that is named for a step of a pipeline, or whose name is empty or only dots.
_PIPELINE_STEP = re.compile(
    rf"(?i)\.*|assembly|annotations?|amr|{_ASSEMBLERS}|{_ANNOTATORS}|{_SEARCH_TOOLS}|{_OUTPUT}"
)

#: Prokka's default prefix, which holds the date of the run.
PROKKA_DEFAULT_NAME = re.compile(r"PROKKA_\d{8}")
#: The subfolders in which SPAdes, Unicycler, MEGAHIT and Flye keep intermediate sequences.
WORKING_FOLDER = re.compile(
    r"K\d+|misc|tmp|corrected|mismatch_corrector|split_input|intermediate_contigs|\d0-[a-z]+"
    r"|(spades|miniasm)_assembly|pilon_polish|read_alignment|simple_bridging|blast_files"
)
#: A file of sequences that NCBI or Bakta extracts from a genome, and writes beside the whole.
EXTRACT = re.compile(r"(?i)((from_genomic|^rna)\.fna|(translated_cds|hypotheticals)\.faa)(\.gz)?$")
#: A version of an assembly to which the final contigs are preferred: scaffolds, an earlier stage,
#: or shovill's uncorrected contigs, which it names for the assembler.
ALTERNATIVE_ASSEMBLY = re.compile(
    r"(?i)(scaffolds|before_rr|first_pe_contigs)$|^(spades|skesa|megahit|velvet)$"
)
#: What people call the file of AMRFinderPlus's option --mutation_all, or its folder.
MUTATION_LIST = re.compile(rf"(?i)(^|[._-]){_MUTATIONS}$")


def has_extension(path: PurePath, extensions: str | tuple[str, ...]) -> bool:
    """Tell whether a file has one of these extensions, in any letter case and before any .gz."""
    return path.name.lower().removesuffix(".gz").endswith(extensions)


def stem(path: PurePath) -> str:
    """Return a file's name without its extension, if that is one of a format that is read."""
    return _EXTENSION.sub("", path.name, count=1)


# Here and below, the cache's size only bounds its memory.
@lru_cache(maxsize=1 << 15)
def sample_name(name: str) -> str:
    """Remove any closing words that say what a file holds: ``iso1_contigs`` gives ``iso1``."""
    return _CONTENT_SUFFIX.sub("", name)


def has_default_name(path: PurePath) -> bool:
    """Tell whether a file has a tool's default name, such as ``contigs.fa`` or ``rgi.txt``."""
    is_genome = has_extension(path, GENOME_EXTENSIONS)
    default_name = _DEFAULT_GENOME_NAME if is_genome else _DEFAULT_TABLE_NAME
    return default_name.fullmatch(sample_name(stem(path))) is not None


@lru_cache(maxsize=256)
def sample_folders(start: PurePath) -> tuple[PurePath, ...]:
    """Return the folders that may be named for a sample, going up from `start` and including it.

    Those that are named for a step of a pipeline, such as ``prokka`` or ``results``, are left out.
    """
    folders = (start, *start.parents)
    return tuple(path for path in folders if not _PIPELINE_STEP.fullmatch(sample_name(path.name)))


def has_prefix(name: str, prefix: str) -> bool:
    """Tell whether a name is `prefix`, alone or followed by a separator and more.

    So ``iso1_contigs`` has the prefix ``iso1``, and ``iso10`` does not.
    """
    return name.startswith(prefix) and not name[len(prefix) : len(prefix) + 1].isalnum()
