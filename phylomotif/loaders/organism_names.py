"""Matching the names of organisms between files.

One genome is often ``iso1`` in the trait sheet and ``iso1.fasta`` in the matrix. `Renaming` applies
the changes that the user asks for. The functions report the names that still do not match, and
suggest why. Some of them also serve for the names of families, contigs and proteins.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain

from phylomotif.errors import PhylomotifError, quoted
from phylomotif.loaders.reading.source import Source
from phylomotif.loaders.reading.table import check_ids, peek_rows, table_without_header
from phylomotif.notices import log
from phylomotif.values import normalise_text

#: File extensions such as ``.fna.gz``, and the prefixes that GTDB puts before accessions.
_EXTENSIONS_AND_GTDB_PREFIX = re.compile(r"(\.[A-Za-z]\w*)+$|^(RS|GB)_")
#: How many names of each side are cut up in the search for a hint. This only bounds the time: a
#: systematic difference between two files shows in their first names.
_MAX_NAMES_TO_CUT = 1000


@dataclass(frozen=True)
class Renaming:
    """The changes that --rename, --strip-prefix and --strip-suffix make to names.

    `table` maps old names to new ones. A name that is not in it loses one of the `prefixes` and
    one of the `suffixes`, and is then looked up again.
    """

    table: dict[str, str] = field(default_factory=dict)
    prefixes: tuple[str, ...] = ()
    suffixes: tuple[str, ...] = ()

    def new_name(self, name: str) -> str:
        """Return the new name.

        Of several prefixes or suffixes that fit, the longest is removed, unless it is the whole
        name.
        """
        if name not in self.table:
            name = min(map(name.removeprefix, self.prefixes), key=len, default=name) or name
            name = min(map(name.removesuffix, self.suffixes), key=len, default=name) or name
        return self.table.get(name, name)

    def new_names(self, names: Iterable[str], origin: object) -> list[str]:
        """Return the new names of distinct names, and refuse if two of them become the same.

        `origin` is the file that the names came from, for the error message.
        """
        old_by_new: dict[str, str] = {}
        for name in names:
            renamed = self.new_name(name)
            if (earlier := old_by_new.setdefault(renamed, name)) != name:
                clash = f"{origin}: {earlier!r} and {name!r} would both be called {renamed!r}."
                raise PhylomotifError(f"{clash} Change the renaming, or remove one of them.")
        return list(old_by_new)


def read_name_mapping(source: Source) -> dict[str, str]:
    """Read two columns, such as old and new names, as a mapping from the first to the second.

    A header is read as one more entry, which does no harm.
    """
    table = table_without_header(source, *peek_rows(source), ["from", "to"], min_cells=2)
    lines, (old, new) = table.read_columns()
    check_ids(source, lines, old, "entry")
    if "" in new:
        raise source.line_error(lines[new.index("")], "the second cell is empty. Fill it in.")
    return dict(zip(old, new, strict=True))


def match_tip_names(tips: Collection[str], organisms: Collection[str]) -> dict[str, str]:
    """Return the organism of each tip whose name a tree builder has altered.

    Tree builders write ``_`` for characters such as ``#``, so that ``iso#1`` becomes ``iso_1``.
    A tip is matched only if it fits one organism, and that organism fits no other tip.
    """
    similar_names = defaultdict[str, list[str]](list)
    tip_names = set(tips)
    for name in tip_names.symmetric_difference(organisms):
        similar_names[re.sub(r"[^A-Za-z0-9.-]", "_", name)].append(name)
    matches = {}
    for names in similar_names.values():
        if len(names) == 2 and len(tip_names.intersection(names)) == 1:
            tip, organism = names if names[0] in tip_names else names[::-1]
            if all(letter in (organism[i], "_") for i, letter in enumerate(tip)):
                matches[tip] = organism
    return dict(sorted(matches.items()))


def report_unmatched(
    names: Collection[str],
    other_names: Collection[str],
    *,
    noun: str,
    origin: object,
    other_origin: str = "the study",
    consequence: str,
    remedy: str = "Join the names with --rename, --strip-prefix or --strip-suffix.",
) -> None:
    """Report the names that only one of two collections has, and refuse if they share none.

    Parameters
    ----------
    noun
        What the names stand for, in the plural, such as "organisms".
    origin, other_origin
        Where `names` and `other_names` come from, such as a file's path and "the study".
    consequence
        What happens to the `names` that have no match, such as "are left out".
    remedy
        The last sentence of the refusal.
    """
    shared = set(names).intersection(other_names)
    extra = [name for name in names if name not in shared]
    lacking = [name for name in other_names if name not in shared]
    advice = near_match_hint(extra, lacking)
    if not shared:
        raise PhylomotifError(
            f"None of the {noun} in {origin} is in {other_origin}. The first has {quoted(extra)}; "
            f"the second has {quoted(lacking)}. {advice}{remedy}"
        )
    if extra:
        counted = f"{len(extra):,} of {len(names):,} {noun} in {origin} are not in {other_origin}"
        log.warning(f"{counted}, and {consequence}: {quoted(extra)}. {advice}")
    if lacking:
        counted = f"{len(lacking):,} of {len(other_names):,} {noun} in {other_origin}"
        log.info(f"{counted} are not in {origin}: {quoted(lacking)}.")


def find_second_spelling(
    lines: Sequence[int], cells: Sequence[str | None]
) -> tuple[int, str] | None:
    """Find the first name that repeats an earlier one but for case, Unicode form or a final dot.

    `lines` gives the line number of each cell. Return the line of the second spelling and a phrase
    that quotes both, or None if every name has one spelling.
    """
    spellings: dict[str, str] = {}
    for cell in filter(None, dict.fromkeys(cells)):
        if (first := spellings.setdefault(normalise_text(cell).rstrip("."), cell)) != cell:
            first_line = lines[cells.index(first)]
            return lines[cells.index(cell)], f"{cell!a} is spelled {first!a} on line {first_line}"
    return None


def protein_aliases(protein: str) -> list[str]:
    """Return the names that other files may use for a protein such as ``sp|P0A7B8|HSLV_ECOLI``.

    They are the whole name and each field after a bar, and then each of those without STRING's
    taxid in front (``511145.``), or without a version at the end (``.1``).
    """
    parts = [protein, *filter(None, protein.split("|")[1:])]
    shorter = [re.sub(pattern, "", part) for part in parts for pattern in (r"^\d+\.", r"\.\d+$")]
    return list(dict.fromkeys([*parts, *shorter]))


def near_match_hint(names: Collection[str], other_names: Collection[str]) -> str:
    """Return a sentence on how one of `names` nearly matches one of `other_names`, or else "".

    Two names nearly match if they agree after `_simplify`, or if one is the start or the end of
    the other, cut at a punctuation mark. The sentence ends in a space, so that another can follow.
    """
    other_by_simplified = {_simplify(name): name for name in other_names}
    for name in names:
        if other_name := other_by_simplified.get(_simplify(name)):
            return _describe_difference(name, other_name)
    if match := _find_name_with_part(names, set(other_names)):
        return _describe_difference(*match)
    if match := _find_name_with_part(other_names, set(names)):
        return _describe_difference(*reversed(match))
    return ""


def _find_name_with_part(names: Collection[str], parts: set[str]) -> tuple[str, str] | None:
    """Return a name and one of `parts` that is its start or its end, cut at punctuation.

    The names are tried in sorted order. A part of one character would match by chance, and does
    not count.
    """
    for name in sorted(names)[:_MAX_NAMES_TO_CUT]:
        cuts = [match.start() for match in re.finditer(r"[\W_]", name)]
        for part in chain((name[:i] for i in cuts), (name[i + 1 :] for i in cuts)):
            if part in parts and len(part) > 1:
                return name, part
    return None


def _simplify(name: str) -> str:
    """Remove extensions, GTDB's prefix, case, accents, punctuation and leading zeros."""
    name = _EXTENSIONS_AND_GTDB_PREFIX.sub("", unicodedata.normalize("NFKD", name))
    return re.sub(r"[\W_]+", "", name.casefold()).lstrip("0")


def _describe_difference(name: str, near: str) -> str:
    """Say how `name` differs from the similar name `near`, and suggest any option that helps."""
    if name.startswith(near):
        return f"{name!r} is {near!r} with a suffix: try --strip-suffix {name[len(near) :]!r}. "
    if near.startswith(name):
        return f"{name!r} is {near!r} without the suffix {near[len(name) :]!r}. "
    if name.endswith(near):
        return f"{name!r} is {near!r} with a prefix: try --strip-prefix {name[: -len(near)]!r}. "
    return f"{name!a} is nearly {near!a}. "
