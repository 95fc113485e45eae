"""What the cells and column names of a table can mean."""

import math
import re
import unicodedata
from functools import lru_cache

UNKNOWN = frozenset(
    {"", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "nd", "n.d.", "null", "unknown", "?", "."}
)
FLAGS = {
    **dict.fromkeys(("1", "yes", "y", "true", "t", "+", "positive", "present"), True),
    **dict.fromkeys(("0", "no", "n", "false", "f", "-", "−", "–", "negative", "absent"), False),
}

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

_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|\.\d+)([eE][+-]?\d+)?")
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")


def key(name: str) -> str:
    """A column's name without letter case, spaces or punctuation."""
    return re.sub(r"[\W_]+", "", name.casefold())


def label(cell: str) -> str:
    """A cell without letter case, and with one form for each accented or wide letter."""
    return unicodedata.normalize("NFKC", cell).casefold().strip()


def number(cell: str) -> float | None:
    """The finite number in a cell, with a decimal point or comma. ``1,234`` is ambiguous: None."""
    if not _NUMBER.fullmatch(cell) or _THOUSANDS.fullmatch(cell):
        return None
    value = float(cell.replace(",", "."))
    return value if math.isfinite(value) else None


@lru_cache(1 << 14)
def whole_number(cell: str) -> int | None:
    """The whole number in a cell, however written (``12``, ``12.0``), if from 0 to 10^15.

    ``12.000`` may mean twelve thousand, and gives None.
    """
    if cell.isascii() and cell.isdigit() and len(cell) < 16:
        return int(cell)
    value = None if _THOUSANDS.fullmatch(cell.replace(".", ",")) else number(cell)
    return int(value) if value is not None and value.is_integer() and 0 <= value <= 1e15 else None


def flag(cell: str) -> bool | None:
    """True or False for a cell that says yes or no in any usual way, and None for any other."""
    value = number(cell)
    return bool(value) if value in (0, 1) else FLAGS.get(cell.lower())
