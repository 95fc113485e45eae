"""The result of a search for modules, and the columns that both tests give."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from phylomotif.analysis.modules.search import FamilySets
from phylomotif.compute.arrays import Bools, Floats, Ints, count, pack
from phylomotif.data.dataset import Dataset
from phylomotif.data.traits import Trait


@dataclass(frozen=True)
class Ranked:
    """Row i of `table` describes set i of `sets`. The best comes first."""

    table: pd.DataFrame
    sets: FamilySets


@dataclass(frozen=True)
class Findings:
    """The `modules` that pass, and the `facts` that a run records.

    Only the tree test has the rest. `near_misses` are the best candidates that do not pass, and
    `ranking` gives the table of every candidate in pieces, best first.
    """

    modules: Ranked
    facts: dict[str, Any]
    systems: Ranked | None = None
    near_misses: pd.DataFrame | None = None
    ranking: Callable[[], Iterator[pd.DataFrame]] | None = None


def best_first(sets: FamilySets, key: Floats) -> Ints:
    """The order of rising `key`. Ties go to the larger set, and then by its families."""
    keys = [(k, -len(sets[i]), sets[i].tolist()) for i, k in enumerate(key.tolist())]
    return np.array(sorted(range(len(keys)), key=keys.__getitem__), np.int64)


def carrier_counts(sets: FamilySets, trait: Bools) -> tuple[Ints, Ints]:
    """Each set's carriers with the trait, and without it."""
    return count(sets.carriers & pack(trait)), count(sets.carriers & pack(~trait))


def class_column(trait: Trait, rows: int) -> dict[str, Any]:
    """The column `class`, if the trait tells one class from the others."""
    return {} if trait.of_class is None else {"class": pd.array([trait.of_class] * rows, "str")}


def describe(dataset: Dataset, sets: FamilySets, trait: Bools) -> pd.DataFrame:
    """The rank, members and carriers of each set."""

    def listed(names: Any, separator: str) -> Any:
        known = np.array(list(names), object)
        return pd.array([separator.join(known[sets[i]]) for i in range(len(sets))], "str")

    positives, negatives = carrier_counts(sets, trait)
    columns = {
        "rank": np.arange(1, len(sets) + 1),
        "families": listed(dataset.profiles.families, ","),
        "genes": listed(dataset.labels.values(), ", "),
        "size": np.diff(sets.start),
        "positives": positives,
        "negatives": negatives,
    }
    return pd.DataFrame(columns)
