"""Several traits in one command: error control across them, and the systems that they share."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from math import ceil
from typing import Any

import numpy as np
import pandas as pd

from phylomotif.compute.arrays import Bools, Floats


@dataclass(frozen=True)
class Across:
    """What turns a trait's own adjusted p into one that allows for the other traits.

    Traits are chosen by the false discovery rate of their best candidates. Within a chosen trait,
    the level is lowered by the share of traits chosen. So traits with no cause give a result as
    rarely together as one does alone, and many real traits cost each other little.

    References
    ----------
    Benjamini and Bogomolov (2014), Selective inference on multiple families of hypotheses.
    """

    least: float = 0.0
    factor: float = 1.0
    traits: int = 1

    @classmethod
    def of(cls, best: Sequence[float], level: float) -> list["Across"]:
        """One for each trait, from the lowest adjusted p of each."""
        order, traits = np.argsort(best, kind="stable"), len(best)
        rates = np.array(best)[order] * traits / np.arange(1, traits + 1)
        q_values = np.minimum.accumulate(rates[::-1])[::-1][np.argsort(order)]
        factor = traits / max(int(passes(q_values, level).sum()), 1)
        return [cls(float(q), factor, traits) for q in q_values]

    @property
    def facts(self) -> dict[str, int]:
        """What a run records of this correction, which is nothing for a trait by itself."""
        return {"traits_tested": self.traits} if self.traits > 1 else {}

    def __call__(self, p_adjusted: Floats) -> Floats:
        return np.asarray(np.minimum(np.maximum(p_adjusted * self.factor, self.least), 1))


ALONE = Across()


def passes(p_values: Floats, level: float) -> Bools:
    """Whether each is within the level, whatever its rounding."""
    return np.asarray(p_values <= level * (1 + 1e-9))


def fewest_replicates(traits: int, level: float) -> int:
    """With fewer, one real trait could not pass among so many."""
    return ceil(traits / level - 1e-9) - 1


def alike_systems(systems: Mapping[str, pd.DataFrame]) -> list[dict[str, dict[Hashable, Any]]]:
    """Groups of like systems, each with its strongest system of each trait.

    Systems are taken strongest first. One joins the first group that has half its `members`.
    """
    found = [(trait, row) for trait, table in systems.items() for row in table.to_dict("records")]
    groups: list[dict[str, dict[Hashable, Any]]] = []
    holders = defaultdict[str, list[int]](list)
    for trait, system in sorted(found, key=lambda each: -each[1]["statistic"]):
        families = system["members"]
        shared = Counter(group for family in families for group in holders[family])
        group = min((g for g, n in shared.items() if 2 * n >= len(families)), default=len(groups))
        if group == len(groups):
            groups.append({})
            for family in families:
                holders[family].append(group)
        sign = 1 if system["direction"] == "present" else -1
        groups[group].setdefault(trait, system | {"signed": sign * system["statistic"]})
    return groups


def shared_systems(systems: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """A row for each group of `alike_systems`, with its signed statistic for each trait."""
    groups = alike_systems(systems)
    leaders = [next(iter(group.values())) for group in groups]
    sides = {
        "system": [leader["name"] for leader in leaders],
        "families": [",".join(leader["members"]) for leader in leaders],
        "traits": list(map(len, groups)),
    }
    rows = [{trait: system["signed"] for trait, system in group.items()} for group in groups]
    cells = pd.DataFrame(rows, columns=list(systems), dtype=float)
    return pd.concat([pd.DataFrame(sides), cells], axis=1)
