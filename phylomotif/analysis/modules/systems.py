"""Gathering modules that overlap, or that come and go together, into systems."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence

import numpy as np

from phylomotif.analysis.modules.search import FamilySets, joined
from phylomotif.compute.arrays import Bits, Floats, Ints, count, pack, unpack

#: Correlations of carriers: for modules that share a family, and for any two.
OVERLAPPING, TWINS = 0.5, 0.9
#: Correlations of contrasts: with a part of a system whose theme is the same, with the system's
#: first part, and with any part.
KINDRED, FOLLOWING, INSEPARABLE = 0.3, 0.7, 0.8
_ROWS_AT_ONCE = 512


def gather(modules: FamilySets, signs: Ints, organisms: int) -> Ints:
    """Each module's system, counted from 0 in the order of their first modules.

    Modules are taken in the order given, and a system is known by the carriers of its first.
    A module joins the earliest system whose carriers are nearly its own, or are like its own and
    which has one of its families. Then a system joins an earlier one that has half its families.
    Modules that differ in `signs`, the direction of their association, never share a system.
    """
    system, leading = np.empty(len(modules), np.int64), np.empty_like(signs)
    leaders = np.empty_like(modules.carriers)
    members: list[set[int]] = []
    holders: defaultdict[int, set[int]] = defaultdict(set)
    for i in range(len(modules)):
        families = (signs[i] * (modules[i] + 1)).tolist()
        needed = np.full(len(members), TWINS)
        needed[[s for family in families for s in holders[family]]] = OVERLAPPING
        alike = _correlations(leaders[: len(members)], modules.carriers[i], organisms) >= needed
        alike &= leading[: len(members)] == signs[i]
        system[i] = chosen = int(alike.argmax()) if alike.any() else len(members)
        if chosen == len(members):
            leaders[chosen], leading[chosen] = modules.carriers[i], signs[i]
            members.append(set())
        members[chosen].update(families)
        for family in families:
            holders[family].add(chosen)
    return np.asarray(np.unique(_absorbed(members, holders)[system], return_inverse=True)[1])


def _correlations(rows: Bits, other: Bits, organisms: int) -> Floats:
    a, b, both = count(rows) / organisms, count(other) / organisms, count(rows & other) / organisms
    return np.asarray((both - a * b) / np.sqrt(np.maximum(a * (1 - a) * b * (1 - b), 1e-12)))


def _absorbed(members: list[set[int]], holders: dict[int, set[int]]) -> Ints:
    """The system that each one ends up in."""
    into = np.arange(len(members))
    for s, families in enumerate(members):
        shared = Counter(t for f in families for t in {into[h] for h in holders[f] if h < s})
        into[s] = min((t for t, n in shared.items() if 2 * n >= len(families)), default=s)
    return into


def outline(modules: FamilySets, system: Ints, organisms: int) -> FamilySets:
    """Each system's families, in the order of their best modules, and its carriers.

    An organism's modules cover some of the system's families. It is a carrier if they cover at
    least half as many as in the best-covered organism.
    """
    parts = [(np.empty(0, np.int64), modules.members[:0], modules.carriers[:0])]
    for rows in np.split(np.argsort(system, kind="stable"), np.cumsum(np.bincount(system)))[:-1]:
        covered: dict[int, Bits] = {}
        for i in rows:
            for family in modules[i].tolist():
                covered[family] = covered.get(family, np.uint64(0)) | modules.carriers[i]
        cover = unpack(np.array(list(covered.values())), organisms).sum(axis=0)
        carriers = pack(2 * cover[None] >= cover.max())
        parts.append((np.array([len(covered)]), np.array(list(covered)), carriers))
    return joined(parts)


def unite(changes: Floats, signs: Ints, themes: Sequence[Collection[str]]) -> Ints:
    """The whole that each system is a part of, counted from 0 in the order of their first parts.

    A row of `changes` has the unit-length contrasts of a system's first module. Parts of one
    machine are often found apart, since each is missed or misread in other genomes. They are still
    gained and lost together.
    """
    whole = np.arange(len(changes))
    for first in range(0, len(changes), _ROWS_AT_ONCE):
        last = first + _ROWS_AT_ONCE
        for s, row in enumerate((changes[first:last] @ changes[:last].T).round(3), first):
            near = np.flatnonzero((row[:s] >= KINDRED) & (signs[:s] == signs[s]))
            fitting = (
                whole[t]
                for t in near[np.argsort(-row[near], kind="stable")]
                if row[t] >= (FOLLOWING if whole[t] == t else INSEPARABLE)
                or any(theme in themes[t] or theme in themes[whole[t]] for theme in themes[s])
            )
            whole[s] = next(fitting, s)
    return np.asarray(np.unique(whole, return_inverse=True)[1])
