"""What the name of a column says about its role."""

import re
from functools import lru_cache
from typing import Literal

#: Names of the column that holds organism ids, in order of preference, as `key` writes them.
ORGANISM_COLUMNS = (
    *("organism", "organismid", "genome", "genomeid", "usergenome", "binid", "accession"),
    *("assembly", "assemblyaccession", "sample", "samples", "sampleid", "isolate", "strain"),
    *("taxon", "ncbiid"),
)
#: The same for family ids.
FAMILY_COLUMNS = (
    *("family", "families", "familyid", "cog", "cogid", "hog", "orthogroup", "og", "ko", "pfam"),
    *("group", "cluster", "gene", "geneid"),
)
#: An id from one of the usual schemes of families.
FAMILY_ID = re.compile(r"((ar)?[CKN]OG|K|OG|PF|TIGR|N\d+\.HOG)\d{4,}.*|group_\d+")
ORGANISM_ID = re.compile(r"((RS|GB)_)?GC[AF]_\d+.*")

Role = Literal["measure", "description"]

_MEASURES = {
    *("total", "totals", "sum", "mean", "average", "avg", "count", "counts", "frequency", "freq"),
    *("length", "len", "size", "index", "taxid", "id", "completeness", "contamination", "gc"),
    *("number", "num", "genomes", "genes", "isolates", "strains", "sequences", "contigs"),
    *("start", "end", "stop", "position", "year", "prevalence"),
}
_DESCRIPTIONS = {
    *("name", "names", "description", "desc", "definition", "annotation", "product", "function"),
    *("symbol", "category", "pathway", "note", "notes", "comment", "comments", "taxonomy"),
    *("remark", "remarks"),
    *("lineage", "phylum", "class", "order", "genus", "species", "contig", "strand"),
}
_QUALIFIERS = {
    *("n", "no", "of", "in", "per", "grand", "min", "max", "bp", "aa", "nuc", "content", "tax"),
    *("gene", "protein", "genome", "organism", "strain", "family", "group", "cluster", "found"),
    *("cog", "ko", "kegg", "pfam", "ncbi", "gtdb", "preferred", "functional", "consensus"),
}
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W_]")


@lru_cache(maxsize=1024)
def key(name: str) -> str:
    """A column's name without letter case, spaces or punctuation."""
    return re.sub(r"[\W_]+", "", name.casefold())


def role(name: str) -> Role | None:
    """The kind of metadata that a name announces, if it is made of metadata's usual words.

    ``Desc`` and ``GenomeSize`` are such names. The gene ``desC`` and ``Species_A`` are not.
    """
    if key(name) in ("unnamed0", "genomesize"):
        return "measure"
    if key(name) in (*FAMILY_COLUMNS, *ORGANISM_COLUMNS):
        return "description"
    words = {word.lower() for word in _WORD.findall(name)} - _QUALIFIERS
    if not words or not words <= _MEASURES | _DESCRIPTIONS:
        return None
    return "measure" if words & _MEASURES else "description"
