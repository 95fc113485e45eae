"""Joining names that differ between files, and showing those that do not match."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain

from phylomotif.errors import PhylomotifError, some
from phylomotif.loaders.reading.source import Source
from phylomotif.loaders.reading.table import check_ids, peek, without_header
from phylomotif.notices import log
from phylomotif.values import label

_ENDING = re.compile(r"(\.[A-Za-z]\w*)+$")
_START = re.compile(r"^(RS|GB)_")


@dataclass(frozen=True)
class Renaming:
    """A name in `table` is replaced. Any other loses a prefix and a suffix, and is tried again."""

    table: dict[str, str] = field(default_factory=dict)
    prefixes: tuple[str, ...] = ()
    suffixes: tuple[str, ...] = ()

    def one(self, name: str) -> str:
        """The new name. Of several prefixes or suffixes that fit, the longest is removed."""
        if name not in self.table:
            name = min((name.removeprefix(p) for p in self.prefixes), key=len, default=name) or name
            name = min((name.removesuffix(s) for s in self.suffixes), key=len, default=name) or name
        return self.table.get(name, name)

    def all(self, names: Iterable[str], where: object) -> list[str]:
        """Rename distinct names, which must stay distinct."""
        old: dict[str, str] = {}
        for name in names:
            if (first := old.setdefault(new := self.one(name), name)) != name:
                raise PhylomotifError(
                    f"{where}: {first!r} and {name!r} would both be called {new!r}. "
                    "Change the renaming, or remove one of them."
                )
        return list(old)


def read_pairs(source: Source) -> dict[str, str]:
    """Read a table of two columns, such as old and new names. A header does no harm."""
    table = without_header(source, *peek(source), ["from", "to"], needed=2)
    lines, (old, new) = table.columns()
    check_ids(source, lines, old, "entry")
    if "" in new:
        raise source.fault(lines[new.index("")], "the second cell is empty. Fill it in.")
    return dict(zip(old, new, strict=True))


def as_in_trees(tips: Collection[str], known: Collection[str]) -> dict[str, str]:
    """The known name of each tip in which a tree builder wrote ``_`` for a mark such as ``#``.

    Only a tip that fits one name, which fits no other tip, is matched.
    """
    alike: dict[str, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
    for side, names in enumerate((set(tips) - set(known), set(known) - set(tips))):
        for name in names:
            alike[re.sub(r"[^A-Za-z0-9.-]", "_", name)][side].append(name)
    pairs = [(*own, *theirs) for own, theirs in alike.values() if len(own) == len(theirs) == 1]
    return {
        tip: name
        for tip, name in sorted(pairs)
        if all(a in (b, "_") for a, b in zip(tip, name, strict=True))
    }


def compare(
    given: Collection[str],
    known: Collection[str],
    *,
    what: str,
    where: object,
    other: str = "the study",
    fate: str,
    remedy: str = "Join the names with --rename, --strip-prefix or --strip-suffix.",
) -> None:
    """Show the names that only one side has, and refuse if the sides share none.

    `what` is the plural noun, and `fate` says what becomes of the names found only in `where`.
    """
    ours, theirs = set(given), set(known)
    extra = [name for name in given if name not in theirs]
    lacking = [name for name in known if name not in ours]
    advice = hint(extra, lacking)
    if len(extra) == len(given):
        raise PhylomotifError(
            f"None of the {what} in {where} is in {other}. The first has {some(extra)}; the "
            f"second has {some(lacking)}. {advice}{remedy}"
        )
    if extra:
        log.warning(
            "%s of %s %s in %s are not in %s, and %s: %s. %s",
            *(f"{len(extra):,}", f"{len(given):,}", what, where, other, fate, some(extra), advice),
        )
    if lacking:
        log.info(
            "%s of %s %s in %s are not in %s: %s.",
            *(f"{len(lacking):,}", f"{len(known):,}", what, other, where, some(lacking)),
        )


def twins(lines: Sequence[int], cells: Sequence[str | None]) -> tuple[int, str] | None:
    """The line of the first name that looks like another in a second spelling, and the two."""
    seen: dict[str, str] = {}
    for cell in filter(None, dict.fromkeys(cells)):
        if (first := seen.setdefault(label(cell).rstrip("."), cell)) != cell:
            earlier = lines[cells.index(first)]
            return lines[cells.index(cell)], f"{cell!a} is spelled {first!a} on line {earlier}"
    return None


def aliases(protein: str) -> list[str]:
    """The names that other files may give a query of BLAST, such as ``sp|P0A7B8|HSLV_ECOLI``."""
    parts = [protein, *filter(None, protein.split("|")[1:])]
    shorter = [re.sub(pattern, "", part) for part in parts for pattern in (r"^\d+\.", r"\.\d+$")]
    return list(dict.fromkeys([*parts, *shorter]))


def hint(given: Collection[str], known: Collection[str]) -> str:
    """A sentence on two names that nearly match, or nothing if no two do."""
    plain = {_plain(name): name for name in known}
    for name in given:
        if near := plain.get(_plain(name)):
            return _difference(name, near)
    for names, others, flipped in ((given, set(known), False), (known, set(given), True)):
        for name in sorted(names)[:1000]:
            cuts = [match.start() for match in re.finditer(r"[\W_]", name)]
            for part in chain((name[:i] for i in cuts), (name[i + 1 :] for i in cuts)):
                if part in others and len(part) > 1:
                    return _difference(part, name) if flipped else _difference(name, part)
    return ""


def _plain(name: str) -> str:
    name = _START.sub("", _ENDING.sub("", unicodedata.normalize("NFKD", name)))
    return re.sub(r"[\W_]+", "", name.casefold()).lstrip("0")


def _difference(name: str, near: str) -> str:
    if name.startswith(near):
        return f"{name!r} is {near!r} with a suffix: try --strip-suffix {name[len(near) :]!r}. "
    if near.startswith(name):
        return f"{name!r} is {near!r} without the suffix {near[len(name) :]!r}. "
    if name.endswith(near):
        return f"{name!r} is {near!r} with a prefix: try --strip-prefix {name[: -len(near)]!r}. "
    return f"{name!a} is nearly {near!a}. "
