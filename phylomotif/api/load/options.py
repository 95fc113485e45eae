"""The options of the loads, each declared once for both Python and the command line.

`phylomotif.options` explains how a group of options becomes keywords and flags. The commands
import this module to print their help, so it must not import pandas, numpy or a parser. That is
why the names of the formats are repeated here. mypy checks that the parsers accept them.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from phylomotif.arguments import Names
from phylomotif.options import Expanded, Help

File = Path | str
#: One path, or several.
Files = File | Sequence[File]
GeneFormat = Literal["table", "gff", "eggnog", "ptt", "cog-csv", "genbank", "fasta", "kofam"]
ProfileFormat = Literal["matrix", "long", "roary", "panaroo", "orthofinder", "pairs"]
StringNetwork = Literal["functional", "physical"]

#: The name of the network that links neighbouring genes.
NEIGHBOURHOOD_NETWORK = "neighbourhood"
#: Genes at most this many positions apart are neighbours. The value is a convention, about the
#: length of a short operon, and was not fitted.
DEFAULT_WINDOW = 5
#: STRING's own threshold for "medium confidence", on its scale from 0 to 1000.
DEFAULT_STRING_SCORE = 400
#: The largest e-value at which a BLAST hit counts. It is the threshold of the paper that `pairs`
#: follows: see docs/reference/formats.md.
DEFAULT_EVALUE = 0.01

FORMAT_HELP = Help("The file's format, if it is not recognised correctly from its header.")

Organisms = Annotated[
    Names | None, Help("Use only the organism ids in this file.", "LIST", listed_in_file=True)
]
Samples = Annotated[
    File | None,
    Help(
        "Which files belong to which organism: a column 'organism', and columns of paths.", "SHEET"
    ),
]
Encoding = Annotated[
    str | None, Help("The text's encoding if not UTF-8, such as windows-1252.", "NAME")
]
Replace = Annotated[bool, Help("Overwrite what has changed.")]
Trusted = Annotated[bool, Help("Keep the tree even where gene content disagrees.")]
Window = Annotated[int, Help("Link genes at most this many positions apart.")]
MinStringScore = Annotated[int, Help("Keep links with at least this score, from 0 to 1000.")]
NetworkName = Annotated[str, Help("What to call the network.", "NAME", flags="--name --network")]
DropChannels = Annotated[
    Names,
    Help(
        "Score without this channel: neighborhood, fusion, cooccurence, coexpression, "
        "experimental, database or textmining. Repeatable.",
        "NAME",
        flags="--drop-channel",
    ),
]
FamilyScheme = Annotated[
    Literal["cog", "ko", "pfam", "cluster"] | None,
    Help(
        "Which annotations are the families, or cluster the proteins. [default: the files' COGs "
        "or KOs, and else cluster]"
    ),
]
ClusterIdentity = Annotated[
    float | None,
    Help(
        "Cluster proteins at this identity. [default: 70, 50 or 25, as suits the genomes]",
        "PERCENT",
    ),
]
ReferenceFiles = Annotated[
    Files,
    Help(
        "The genome that names genes and variants: GenBank, or GFF3 and its FASTA. For genomes, "
        "also a FASTA file of named proteins. Repeatable.",
        "FILE",
    ),
]
GenesOnly = Annotated[bool, Help("Call no variants from the genomes' DNA.")]

#: The number of edges between organisms grows with the square of the number of organisms, so
#: `load inter-edges` refuses to write more than this many unless its limit is raised.
DEFAULT_MAX_INTER_EDGES = 1_000_000


@dataclass(frozen=True, kw_only=True)
class Reading:
    """How files are read, and how the organisms in them are renamed.

    If a column might hold either data or a description, `keep` reads it and `ignore` drops it.
    """

    encoding: Encoding = None
    sheet: Annotated[str | None, Help("Which sheet of a workbook to read.", "NAME")] = None
    rename: Annotated[File | None, Help("Two columns: old and new organism ids.", "TABLE")] = None
    strip_prefix: Annotated[
        Names, Help("Take this off the start of organism names. Repeatable.", "TEXT")
    ] = ()
    strip_suffix: Annotated[
        Names, Help("Take this off the end of organism names. Repeatable.", "TEXT")
    ] = ()
    ignore: Annotated[
        Names, Help("Leave this column out. Repeatable; wildcards work.", "COLUMN")
    ] = ()
    keep: Annotated[
        Names, Help("Read this column as a genome or family. Repeatable; wildcards work.", "COLUMN")
    ] = ()
    missing_as_absent: Annotated[bool, Help("Read a blank or NA in the table as absent.")] = False


DEFAULT_READING = Reading()


@dataclass(frozen=True, kw_only=True)
class StoreOptions:
    """What a load that adds organisms may do to a study that already holds data."""

    all_new: Annotated[bool, Help("Add the organisms even if the study has none of them.")] = False
    replace: Replace = False


@dataclass(frozen=True, kw_only=True)
class GeneLoadOptions:
    """Which genomes `load_genes` reads, and how their genes are assigned to families."""

    families: Annotated[
        File | None,
        Help("Take the families from a pangenome or cluster table.", "TABLE", flags="--families"),
    ] = None
    samples: Samples = None
    organisms: Organisms = None
    scheme: FamilyScheme = None
    identity: ClusterIdentity = None
    reference: ReferenceFiles = ()
    genes_only: GenesOnly = False
    level: Annotated[
        str | None, Help("Use eggNOG's groups at this level; 2 is Bacteria.", "TAXID")
    ] = None
    order_from_ids: Annotated[
        bool, Help("With annotations alone, order genes by the numbers in their ids.")
    ] = False
    format: Annotated[GeneFormat | None, FORMAT_HELP] = None


@dataclass(frozen=True, kw_only=True)
class ProfileLoadOptions:
    """Which organisms `load_profiles` reads, and how its table is laid out."""

    samples: Samples = None
    organisms: Organisms = None
    format: Annotated[ProfileFormat | None, FORMAT_HELP] = None
    rows: Annotated[Literal["families", "organisms"] | None, Help("A matrix's rows.")] = None
    count_column: Annotated[
        str | None, Help("A long table's column of copies, or of yes and no.", "COLUMN")
    ] = None
    merge_repeats: Annotated[bool, Help("Add up a family that a matrix repeats.")] = False


@dataclass(frozen=True, kw_only=True)
class VariantOptions:
    """How calls are interpreted and named. `load_variants` and `analyse` share these."""

    reference: ReferenceFiles = ()
    mask: Annotated[File | None, Help("Leave out the variants in these regions.", "BED")] = None
    missing_calls: Annotated[
        Literal["unknown", "reference"] | None,
        Help("What ./. means in a VCF. [default: unknown, but ask if that is unlikely]"),
    ] = None
    mixed_calls: Annotated[
        Literal["carrier", "unknown", "reference"], Help("What a call such as 0/1 counts as.")
    ] = "carrier"
    keep_filter: Annotated[
        Names, Help("Accept records with this FILTER as well as PASS. Repeatable.", "NAME")
    ] = ()
    genetic_code: Annotated[
        int | None, Help("NCBI's number of the code. [default: the reference's, or 11]", "N", min=1)
    ] = None
    first_residue: Annotated[
        Names, Help("The residue at which a gene's alignment starts. Repeatable.", "GENE=N")
    ] = ()


@dataclass(frozen=True, kw_only=True)
class VariantLoadOptions:
    """Which files `load_variants` reads, and what it calls their set."""

    samples: Samples = None
    format: Annotated[
        Literal["vcf", "alignment", "alleles", "copies", "unitigs"] | None, FORMAT_HELP
    ] = None
    rows: Annotated[
        Literal["families", "organisms"] | None, Help("A table's rows; families are its loci.")
    ] = None
    name: Annotated[str | None, Help("What to call the set. [default: its format]", "NAME")] = None


@dataclass(frozen=True, kw_only=True)
class StringLoadOptions:
    """Which of STRING's links `load_string` reads, and where their proteins' families come from."""

    taxids: Annotated[Names, Help("Load only this species. Repeatable.", "N", flags="--taxid")] = ()
    organisms: Organisms = None
    min_score: MinStringScore = DEFAULT_STRING_SCORE
    links: Annotated[StringNetwork | None, Help("Which links, if there are both kinds.")] = None
    level: Annotated[
        str | None, Help("Use this level of protein.orthology, not its COGs.", "TAXID")
    ] = None
    loaded_genes: Annotated[bool, Help("Put the links on the genes already loaded.")] = False
    drop_channels: DropChannels = ()
    name: NetworkName = "string"


@dataclass(frozen=True, kw_only=True)
class StringFetchOptions:
    """Which of STRING's files `fetch_string` downloads, and which of their links it keeps.

    `groups` says where the families come from: each species' protein.orthology file, the one large
    COG.mappings file, or the genes that the study already holds.
    """

    links: Annotated[StringNetwork, Help("Which of STRING's networks.")] = "functional"
    groups: Annotated[
        Literal["orthology", "mappings", "loaded"],
        Help("Families from protein.orthology, COG.mappings (755 MB) or loaded genes."),
    ] = "orthology"
    min_score: MinStringScore = DEFAULT_STRING_SCORE
    drop_channels: DropChannels = ()


@dataclass(frozen=True, kw_only=True)
class LinkLoadOptions:
    """Which links between families `load_family_links` keeps, and what it calls their network."""

    min_score: Annotated[
        float | None, Help("Keep links with at least this score, on the file's scale.")
    ] = None
    top: Annotated[int | None, Help("Keep this many of the best pairs from `pairs`.")] = None
    drop_channels: DropChannels = ()
    known_families: Annotated[bool, Help("Keep only links among the study's families.")] = False
    format: Annotated[Literal["string", "pairs"] | None, FORMAT_HELP] = None
    name: NetworkName = "family-links"


@dataclass(frozen=True, kw_only=True)
class BlastLoadOptions:
    """Which hits `load_blast` counts, and how it finds the organism of each."""

    evalue: Annotated[float, Help("Count hits up to this e-value.", flags="--evalue --e-value")] = (
        DEFAULT_EVALUE
    )
    subjects: Annotated[
        File | None, Help("Subject ids and their organisms, in two columns.", "TABLE")
    ] = None
    separator: Annotated[
        str | None, Help("A subject's organism is its id up to this text.", "TEXT")
    ] = None
    organisms: Organisms = None


@dataclass(frozen=True, kw_only=True)
class TraitLoadOptions:
    """How `load_traits` turns classes or numbers into yes and no, and what it calls the trait."""

    positive: Annotated[Names, Help("A class with the trait. Repeatable.", "CLASS")] = ()
    negative: Annotated[
        Names, Help("A class without the trait. Repeatable. [default: all others]", "CLASS")
    ] = ()
    threshold: Annotated[float | None, Help("Numbers at or above this are positive.")] = None
    name: Annotated[str | None, Help("What to call the trait. [default: its column's name]")] = None


@dataclass(frozen=True, kw_only=True)
class DownloadOptions:
    """Where public data is downloaded from, and where the files are kept."""

    folder: Annotated[
        File | None, Help("Keep the files here. [default: the user's cache]", "DIR")
    ] = None
    mirror: Annotated[str | None, Help("Download from this mirror.", "URL")] = None
    refresh: Annotated[bool, Help("Download even the files already kept.")] = False


#: The annotations of parameters that stand for a whole group.
ExpandedStoreOptions = Annotated[StoreOptions, Expanded()]
ExpandedDownloadOptions = Annotated[DownloadOptions, Expanded()]
