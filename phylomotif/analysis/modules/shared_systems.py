"""Recognising the same system among the results of several traits."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any, NamedTuple

import pandas as pd

from phylomotif.analysis.modules.naming import genes_in_name

#: A name lists up to three families, so the three strongest stand for a system.
_LEADING_FAMILIES = 3


class TraitSystem(NamedTuple):
    """One system of one trait. Its `families` are ids from the strongest, and `genes` their names.

    `rank` is its place among that trait's systems, counted from 1. The `statistic` is negative if
    the trait goes with the system's absence.
    """

    trait: str
    rank: int
    name: str
    families: list[str]
    genes: list[str]
    statistic: float


def group_matching_systems(tables: Mapping[str, pd.DataFrame]) -> list[list[TraitSystem]]:
    """Group the systems of several traits, so that each group is one system as they each found it.

    `tables` has each trait's table of systems, with `families` as lists. Systems are taken from the
    strongest. Each joins the first group that lacks its trait and all of whose systems it matches,
    or else starts a group.
    """
    records = {trait: table.to_dict("records") for trait, table in tables.items()}
    systems = [_read_system(trait, row) for trait, rows in records.items() for row in rows]
    groups: list[list[TraitSystem]] = []
    groups_with_family = defaultdict[str, list[list[TraitSystem]]](list)
    for system in sorted(systems, key=lambda system: -abs(system.statistic)):
        for group in groups_with_family[system.families[0]]:
            if all(other.trait != system.trait and _match(system, other) for other in group):
                group.append(system)
                break
        else:
            groups.append([system])
            for family in system.families:
                groups_with_family[family].append(groups[-1])
    return groups


def _read_system(trait: str, row: Mapping[Any, Any]) -> TraitSystem:
    genes = row["genes"].split(", ")
    statistic = row["statistic"] if row["direction"] == "present" else -row["statistic"]
    return TraitSystem(trait, row["rank"], row["name"], row["families"], genes, statistic)


def _match(one: TraitSystem, other: TraitSystem) -> bool:
    """Tell whether two systems are so alike that the name of either is true of the other.

    Systems with the same families match. Otherwise the shared families must be more than half of
    each system, and must include its `_LEADING_FAMILIES` strongest and all that its name spells
    out. So systems of up to three families match only if they are identical.
    """
    shared = set(one.families).intersection(other.families)
    return len(shared) == len(one.families) == len(other.families) or all(
        2 * len(shared) > len(first.families)
        and shared.issuperset(first.families[:_LEADING_FAMILIES])
        and set(genes_in_name(first.name)).issubset(second.genes)
        for first, second in ((one, other), (other, one))
    )


def systems_by_trait(tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """Return a row for each group of matching systems, with its signed statistic for each trait.

    The column `families` has those that all systems of the group share.
    """
    groups = group_matching_systems(tables)
    descriptions = {
        "system": [group[0].name for group in groups],
        "families": [",".join(_common_families(group)) for group in groups],
        "traits": list(map(len, groups)),
    }
    rows = [{system.trait: system.statistic for system in group} for group in groups]
    statistics = pd.DataFrame(rows, columns=list(tables), dtype=float)
    return pd.concat([pd.DataFrame(descriptions), statistics], axis=1)


def _common_families(group: list[TraitSystem]) -> list[str]:
    common = set.intersection(*(set(system.families) for system in group))
    return [family for family in group[0].families if family in common]
