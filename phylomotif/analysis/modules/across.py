"""Several traits in one command: error control across them, and the systems that they share."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import ceil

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

    def __call__(self, p_adjusted: Floats) -> Floats:
        return np.asarray(np.minimum(np.maximum(p_adjusted * self.factor, self.least), 1))


ALONE = Across()


def passes(p_values: Floats, level: float) -> Bools:
    """Whether each is within the level, whatever its rounding."""
    return np.asarray(p_values <= level * (1 + 1e-9))


def fewest_replicates(traits: int, level: float) -> int:
    """With fewer, one real trait could not pass among so many."""
    return ceil(traits / level - 1e-9) - 1


def shared_systems(systems: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """A row for each system and a column for each trait, holding its signed statistic.

    Systems are taken strongest first. One joins the first row that has half its families.
    """
    found = [(trait, row) for trait, table in systems.items() for row in table.to_dict("records")]
    rows: list[dict[str, float]] = []
    names, members, holders = [], [], defaultdict[str, list[int]](list)
    for trait, system in sorted(found, key=lambda each: -each[1]["statistic"]):
        families = system["members"]
        shared = Counter(row for family in families for row in holders[family])
        row = min((r for r, n in shared.items() if 2 * n >= len(families)), default=len(rows))
        if row == len(rows):
            rows.append({})
            names.append(system["name"])
            members.append(",".join(families))
            for family in families:
                holders[family].append(row)
        sign = 1 if system["direction"] == "present" else -1
        rows[row].setdefault(trait, sign * system["statistic"])
    sides = pd.DataFrame({"system": names, "families": members, "traits": list(map(len, rows))})
    return pd.concat([sides, pd.DataFrame(rows, columns=list(systems), dtype=float)], axis=1)
