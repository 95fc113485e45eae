"""Telling columns that describe a sample, such as ST and batch, from those that hold a phenotype.

The decision rests on the words in a column's name, checked against its cells. It determines which
columns are tested by default, and whether a column's numbers are classes or amounts. The lists of
words are conventions, compared in lower case. `cells` are always a column's distinct texts, without
the unknown ones.
"""

import re
from collections.abc import Collection, Mapping

from phylomotif.data.measurements import is_twofold
from phylomotif.errors import OptionMessage, quoted
from phylomotif.notices import log
from phylomotif.values import DASHES, TraitValue, class_key, parse_measurement, parse_yes_no

#: A name with one of these before any bracket, and with no preposition, says that the column holds
#: types or batches, as ``ST (Achtman)`` does.
_TYPINGS = {
    *("st", "mlst", "cgmlst", "wgmlst", "rmlst", "cgst", "rst", "cc", "baps", "hierbaps"),
    *("fastbaps", "poppunk", "gpsc", "mast", "ngmast", "ngstar", "hiercc", "batch", "taxid"),
}
#: A column whose name ends in one of these holds types, or says where a sample was handled.
_GROUPINGS = {
    *("sequence type", "sequencetype", "clonal complex", "clonal group", "ng star", "spa type"),
    *("emm type", "clermont type", "phylogroup", "phylotype", "lineage", "sublineage", "clade"),
    *("subclade", "clone", "cluster", "serotype", "serogroup", "serovar", "ribotype", "allele"),
    *("spoligotype", "haplotype", "plate", "run", "lane", "flowcell", "library", "lot", "block"),
    *("replicate", "experiment", "study", "project", "bioproject", "dataset", "cohort", "lab"),
    *("laboratory", "centre", "center", "hospital", "clinic", "ward", "farm", "household"),
    *("patient", "subject", "donor", "operator", "country", "continent", "region", "city"),
}
#: These kinds of group may be nested, and then look like decimal numbers, as lineage 4.1 does.
_NESTED = {"lineage", "sublineage", "clade", "subclade", "cluster", "baps", "hierbaps", "fastbaps"}
#: Alone, or before ``number`` or the like, one of these names a column of identifiers.
_IDENTIFIERS = {"sample", "isolate", "strain", "specimen", "barcode", "pmid", "pubmed", "row"}
#: A column whose name ends in one of these holds classes, which may be the trait of interest.
_CLASSES = {"type", "group", "category", "site", "location", "host", "source", "sex", "species"}
#: Times, places and the quality of an assembly are quantities, but they are not phenotypes.
_CIRCUMSTANCES = {
    *("year", "month", "date", "collected", "isolated", "sampled", "received"),
    *("latitude", "longitude", "completeness", "contigs", "n50"),
}
#: A column with one of these in its name, before any bracket, holds amounts.
_QUANTITIES = {
    *("age", "size", "length", "count", "counts", "weight", "mass", "temperature", "depth", "ph"),
    *("coverage", "reads", "genes", "contigs", "n50", "completeness", "mic", "zone", "diameter"),
    *("days", "hours", "minutes", "time", "dose", "distance", "concentration", "rate", "effect"),
}
#: These are ignored at the end of a name, so that ``batch id`` is read as ``batch``.
_SUFFIXES = {"id", "no", "nr", "num", "number", "code", "name", "label", "text"}
#: In ``colonies per plate`` and ``growth on plate``, the last word is not what was recorded.
_PREPOSITIONS = {"per", "in", "on", "at", "to", "from", "by", "with", "of"}
#: One word of a name, which may be in camel case. N50, cgMLST, pH and the like stay whole.
_WORD = re.compile(r"N50|[cwr]g?(?:ML)?ST|pH|[A-Z]?[a-z]+|[A-Z]+(?![a-z])")


def holds_groups(name: str, cells: Collection[str]) -> bool:
    """Tell whether a column sorts samples into groups such as sequence types or batches.

    The name must suggest it, and the cells must not look like a phenotype. ST and CC also stand for
    a toxin and for drugs, so a column of yes and no, of S/I/R or of MICs does not hold groups.
    """
    words = _words(name)
    # The words are also tried as one, so that ``Tax ID`` and ``PopPUNK`` are found.
    has_typing = not _TYPINGS.isdisjoint([*words, "".join(words)])
    is_typing = has_typing and _PREPOSITIONS.isdisjoint(words)
    # ``CFU replicate 2`` holds the measurements of one replicate.
    is_grouping = _ends_in(words, _GROUPINGS) and not (len(words) > 1 and name[-1].isdigit())
    if not (is_typing or is_grouping or "".join(words) in _IDENTIFIERS) or names_a_quantity(name):
        return False
    distinct = set(cells) - DASHES
    numbers = [value for value in map(parse_measurement, distinct) if value is not None]
    are_fractions = sum(not value.value.is_integer() for value in numbers) > len(numbers) / 2
    may_be_drug = len(numbers) > 2 and words in (["st"], ["cc"])
    are_mics = may_be_drug and all(is_twofold(value.value) for value in numbers)
    are_decimals = are_fractions and len(numbers) > len(distinct) / 2 and _NESTED.isdisjoint(words)
    are_censored = any(value.censored for value in numbers)
    # A few types may have negative numbers, as provisional STs do, but not most of them.
    are_negative = sum(value.value < 0 for value in numbers) > len(numbers) / 2
    are_outcomes = _are_yes_or_no(distinct) or set(map(class_key, distinct)) <= {"s", "i", "r"}
    return not (are_outcomes or are_censored or are_negative or are_decimals or are_mics)


def holds_codes(name: str, cells: Collection[str]) -> bool:
    """Tell whether a column's numbers are codes for classes, so that 131 is not more than 73."""
    if holds_groups(name, cells):
        return True
    numbers = [value for value in map(parse_measurement, cells) if value is not None]
    are_whole = all(not value.censored and value.value.is_integer() for value in numbers)
    return _ends_in(_words(name), _CLASSES) and are_whole and not _are_yes_or_no(cells)


def default_traits(columns: Mapping[str, Mapping[str, TraitValue | None]]) -> list[str]:
    """Return the columns to test if the user names none: all but the metadata.

    `columns` maps each column's name to its values by organism. If every column is metadata, all
    are returned.
    """
    distinct = {name: set(values.values()) - {None} for name, values in columns.items()}
    metadata = [name for name in columns if is_metadata(name, set(map(str, distinct[name])))]
    if not metadata or len(metadata) == len(columns):
        return list(columns)
    way_out = OptionMessage("{trait} tests such a column, and {covariates} allows for it.")
    names = quoted(metadata, 20)
    log.info("%s describe the samples, and are not tested as traits. %s", names, way_out)
    return [name for name in columns if name not in metadata]


def is_metadata(name: str, cells: Collection[str]) -> bool:
    """Tell whether a column describes the sample, and so is tested only when the user names it."""
    words = _words(name)
    is_circumstance = _ends_in(words, _CIRCUMSTANCES) or words[:1] in (["year"], ["date"])
    if is_circumstance and "per" not in words:
        return not _are_yes_or_no(cells)
    return holds_groups(name, cells)


def names_a_quantity(name: str) -> bool:
    """Tell whether a name, such as ``age`` or ``genome size``, says that it holds amounts."""
    words = _words(name)
    return not _QUANTITIES.isdisjoint(words) or words[:2] == ["number", "of"] or "per" in words


def _are_yes_or_no(cells: Collection[str]) -> bool:
    return all(parse_yes_no(cell) is not None for cell in cells)


def _words(name: str) -> list[str]:
    """Split a column's name into words in lower case.

    Numbers, everything from a bracket on, the ``st`` of ``1st`` and any final `_SUFFIXES` are
    dropped. ``tax id`` keeps its suffix, since ``tax`` alone would not be recognised.
    """
    plain = re.sub(r"(?<=.)[(\[].*|(?<=1)st", "", name)
    words = [word.lower() for word in _WORD.findall(plain)]
    while len(words) > 1 and words[-1] in _SUFFIXES and words != ["tax", "id"]:
        words.pop()
    return words


def _ends_in(words: list[str], endings: Collection[str]) -> bool:
    """Tell whether a name has no preposition, and its last one or two words are in `endings`."""
    is_plain = _PREPOSITIONS.isdisjoint(words)
    return is_plain and any(" ".join(words[-length:]) in endings for length in (1, 2))
