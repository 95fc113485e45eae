"""Telling from a column's name whether it holds organism ids, family ids or metadata.

The word lists were compiled by judgement, from the headings that tools and people commonly write.
"""

import re
from functools import lru_cache
from typing import Literal

#: The headings of a column of organism ids, in order of preference, as `name_key` writes them.
ORGANISM_HEADINGS = (
    "organism", "organismid", "genome", "genomeid", "usergenome", "binid", "accession", "assembly",
    "assemblyaccession", "sample", "samples", "sampleid", "isolate", "strain", "taxon", "ncbiid",
)  # fmt: skip
#: The headings of a column of family ids, in order of preference, as `name_key` writes them.
FAMILY_HEADINGS = (
    "family", "families", "familyid", "cog", "cogid", "hog", "orthogroup", "og", "ko", "pfam",
    "group", "cluster", "gene", "geneid",
)  # fmt: skip
#: The headings of a column of either kind of id.
ID_HEADINGS = (*FAMILY_HEADINGS, *ORGANISM_HEADINGS)
#: A family id of COG, eggNOG, KEGG, OrthoFinder, Pfam or TIGRFAMs, or Roary's ``group_12``.
FAMILY_ID = re.compile(r"((ar)?[CKN]OG|K|OG|PF|TIGR|N\d+\.HOG)\d{4,}.*|group_\d+")
#: An assembly accession of NCBI, with or without the prefix that GTDB adds.
ORGANISM_ID = re.compile(r"((RS|GB)_)?GC[AF]_\d+.*")

#: A "measure" is metadata in numbers, such as a length or a total, which could be mistaken for
#: copies of a gene. A "description" is metadata in text, such as a product's name.
MetadataRole = Literal["measure", "description"]

_MEASURE_WORDS = {
    "total", "totals", "sum", "mean", "average", "avg", "count", "counts", "frequency", "freq",
    "length", "len", "size", "index", "taxid", "id", "completeness", "contamination", "gc",
    "number", "num", "genomes", "genes", "isolates", "strains", "sequences", "contigs",
    "start", "end", "stop", "position", "year", "prevalence",
}  # fmt: skip
_DESCRIPTION_WORDS = {
    "name", "names", "description", "desc", "definition", "annotation", "product", "function",
    "symbol", "category", "pathway", "note", "notes", "comment", "comments", "remark", "remarks",
    "taxonomy", "lineage", "phylum", "class", "order", "genus", "species", "contig", "strand",
}  # fmt: skip
#: Words that may accompany a word for metadata without changing its role: ``max gene length``.
_QUALIFIERS = {
    "n", "no", "of", "in", "per", "grand", "min", "max", "bp", "aa", "nuc", "content", "tax",
    "gene", "protein", "genome", "organism", "strain", "family", "group", "cluster", "found",
    "cog", "ko", "kegg", "pfam", "ncbi", "gtdb", "preferred", "functional", "consensus",
}  # fmt: skip
#: One word of a name, which may be in CamelCase. Any other letter or digit is a word by itself.
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W_]")


@lru_cache(maxsize=1024)
def name_key(name: str) -> str:
    """Return a name in lower case and without spaces or punctuation, for comparing headings."""
    return re.sub(r"[\W_]+", "", name.casefold())


def metadata_role(name: str) -> MetadataRole | None:
    """Return the kind of metadata that a column's name announces, or None if it may be data.

    Apart from qualifiers, every word of the name must be a usual word for metadata. That holds for
    ``Desc`` and ``GenomeSize``, but not for the gene ``desC`` or the organism ``Species_A``. A
    heading of ids, such as ``gene`` or ``strain``, counts as a "description".
    """
    # "Unnamed: 0" is what pandas calls a column of row numbers that had no heading.
    if name_key(name) in ("unnamed0", "genomesize"):
        return "measure"
    if name_key(name) in ID_HEADINGS:
        return "description"
    words = {word.lower() for word in _WORD.findall(name)} - _QUALIFIERS
    if not words or not words <= _MEASURE_WORDS | _DESCRIPTION_WORDS:
        return None
    return "measure" if words & _MEASURE_WORDS else "description"
