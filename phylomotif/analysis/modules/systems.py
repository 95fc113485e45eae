"""Gathering modules into systems, so that one biological machine is one result.

There are two steps. `group_overlapping` groups the modules that share carriers and families, and
`join_coevolving` joins the groups that are gained and lost together. Systems affect only how
results are presented: no p-value depends on them. The thresholds below are judgements, ordered so
that a lower correlation is enough only where there is other evidence too.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence

import numpy as np

from phylomotif.association.module_search import FamilySets
from phylomotif.compute.arrays import Bits, Floats, Ints, count_bits, pack, unpack

#: A module joins a group if its carriers correlate this well with those of the group's first
#: module. Less is needed if the group already has one of its families.
MIN_CORRELATION_WITH_SHARED_FAMILY = 0.5
MIN_CORRELATION_WITHOUT_SHARED_FAMILY = 0.9
#: A group, which is called a *part* once it is to be joined to others, joins a system if its
#: contrasts correlate this well with those of an earlier part. `MIN_CORRELATION_WITH_ANY_PART` is
#: the highest, so that a system does not grow along a chain of loosely related parts.
MIN_CORRELATION_WITH_SAME_THEME = 0.3
MIN_CORRELATION_WITH_FIRST_PART = 0.7
MIN_CORRELATION_WITH_ANY_PART = 0.8
#: The correlations of this many parts are held in memory at once.
_ROWS_PER_BATCH = 512


def group_overlapping(modules: FamilySets, signs: Ints, organisms: int) -> Ints:
    """Return the group of each module, counted from 0 in the order of the groups' first modules.

    Modules are taken in the order given. Each joins the earliest group whose first module has
    similar carriers and the same sign, which is the direction of the association. Afterwards, a
    group is merged into an earlier one that has at least half of its families.
    """
    group_of_module = np.empty(len(modules), np.int64)
    first_carriers, first_signs = np.empty_like(modules.carriers), np.empty_like(signs)
    group_families: list[set[int]] = []
    groups_with_family: defaultdict[int, set[int]] = defaultdict(set)
    for i in range(len(modules)):
        # A family is numbered from 1 and given the sign, so its presence and absence stay apart.
        families, group_count = (signs[i] * (modules[i] + 1)).tolist(), len(group_families)
        sharing = [group for family in families for group in groups_with_family[family]]
        needed = np.full(group_count, MIN_CORRELATION_WITHOUT_SHARED_FAMILY)
        needed[sharing] = MIN_CORRELATION_WITH_SHARED_FAMILY
        fits = _correlations(first_carriers[:group_count], modules.carriers[i], organisms) >= needed
        fits &= first_signs[:group_count] == signs[i]
        group_of_module[i] = group = int(fits.argmax()) if fits.any() else group_count
        if group == group_count:
            first_carriers[group], first_signs[group] = modules.carriers[i], signs[i]
            group_families.append(set())
        group_families[group].update(families)
        for family in families:
            groups_with_family[family].add(group)
    merged = _merge_by_shared_families(group_families, groups_with_family)
    return np.asarray(np.unique(merged[group_of_module], return_inverse=True)[1])


def _correlations(rows: Bits, other: Bits, organisms: int) -> Floats:
    """Return Pearson's correlation of each packed row with one other row."""
    p, q = count_bits(rows) / organisms, count_bits(other) / organisms
    both = count_bits(rows & other) / organisms
    return np.asarray((both - p * q) / np.sqrt(np.maximum(p * (1 - p) * q * (1 - q), 1e-12)))


def _merge_by_shared_families(
    group_families: list[set[int]], groups_with_family: dict[int, set[int]]
) -> Ints:
    """Return for each group the one that it is merged into, which may be itself.

    That is the earliest group which, with those already merged into it, has at least half of this
    group's families.
    """
    target = np.arange(len(group_families))
    for group, families in enumerate(group_families):
        shared = Counter[int]()
        for family in families:
            shared.update({target[other] for other in groups_with_family[family] if other < group})
        large = (earlier for earlier, size in shared.items() if 2 * size >= len(families))
        target[group] = min(large, default=group)
    return target


def merge_modules(modules: FamilySets, system_of_module: Ints, organisms: int) -> FamilySets:
    """Return the families of each system, in the order of their best modules, and its carriers.

    The modules that an organism carries cover some of the system's families. It is a carrier of
    the system if they cover at least half as many as they do in the best-covered organism.
    """
    per_system = [(np.empty(0, np.int64), modules.members[:0], modules.carriers[:0])]
    by_system = np.argsort(system_of_module, kind="stable")
    for rows in np.split(by_system, np.cumsum(np.bincount(system_of_module)))[:-1]:
        covered_in: dict[int, Bits] = {}
        for i in rows:
            for family in modules[i].tolist():
                covered_in[family] = covered_in.get(family, np.uint64(0)) | modules.carriers[i]
        coverage = unpack(np.array(list(covered_in.values())), organisms).sum(axis=0)
        carriers = pack(2 * coverage[None] >= coverage.max())
        per_system.append((np.array([len(covered_in)]), np.array(list(covered_in)), carriers))
    return FamilySets.from_parts(per_system)


def join_coevolving(contrasts: Floats, signs: Ints, themes: Sequence[Collection[str]]) -> Ints:
    """Return the system of each part, counted from 0 in the order of the systems' first parts.

    The parts are the groups of `group_overlapping`, and each row of `contrasts` has the unit-length
    contrasts of a part's first module. Parts of one machine often have different carriers, since
    annotation misses each in different genomes, but they are still gained and lost together.

    `themes` has each part's possible themes. A part has the same theme as an earlier part if it
    shares one with that part, or with the first part of that part's system.
    """
    first_part = np.arange(len(contrasts))
    for start in range(0, len(contrasts), _ROWS_PER_BATCH):
        end = start + _ROWS_PER_BATCH
        correlations = (contrasts[start:end] @ contrasts[:end].T).round(3)
        for part, correlation in enumerate(correlations, start):
            is_related = correlation[:part] >= MIN_CORRELATION_WITH_SAME_THEME
            related = np.flatnonzero(is_related & (signs[:part] == signs[part]))
            for other in related[np.argsort(-correlation[related], kind="stable")]:
                first, min_correlation = first_part[other], MIN_CORRELATION_WITH_ANY_PART
                if other == first:
                    min_correlation = MIN_CORRELATION_WITH_FIRST_PART
                shares_theme = any(t in themes[other] or t in themes[first] for t in themes[part])
                if correlation[other] >= min_correlation or shares_theme:
                    first_part[part] = first
                    break
    return np.asarray(np.unique(first_part, return_inverse=True)[1])
