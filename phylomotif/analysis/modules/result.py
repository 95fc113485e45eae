"""The result of a search for modules, and the columns that its tables have under both tests."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from phylomotif.association.facts import AssociationFacts
from phylomotif.association.module_search import FamilySets
from phylomotif.compute.arrays import Bools, Floats, Ints, count_bits, pack
from phylomotif.data.dataset import Dataset


@dataclass(frozen=True, kw_only=True)
class ModulesFacts(AssociationFacts):
    """What a run of `modules` records."""

    #: Under the tree test, this has the statistic of each null trait's best candidate.
    null_maxima: Sequence[float] | None = None
    #: Under the tree test, `systems` is the number of systems, and `near_misses` has a record for
    #: each row of the table of near misses.
    systems: int | None = None
    near_misses: Sequence[dict[Any, Any]] | None = None
    #: Under the paper's test, this lists the pairs (α, β) that were used. A module passes if, for
    #: one of them, it has at least α positive carriers and at most β negative ones.
    alpha_beta: Sequence[tuple[int, int]] | None = None


@dataclass(frozen=True)
class RankedSets:
    """Modules or systems, best first. Row i of `table` describes ``sets[i]``."""

    table: pd.DataFrame
    sets: FamilySets


@dataclass(frozen=True)
class ModulesResult:
    """The modules that pass for one trait.

    Only the tree test gives `systems`, and a `ranking`: a function that yields the table of every
    candidate in pieces, best first.
    """

    modules: RankedSets
    facts: ModulesFacts
    systems: RankedSets | None = None
    ranking: Callable[[], Iterator[pd.DataFrame]] | None = None


def order_by(sets: FamilySets, key: Floats) -> Ints:
    """Return the order of the sets by rising key, then by falling size, then by their families."""
    keys = [(value, -len(sets[i]), sets[i].tolist()) for i, value in enumerate(key.tolist())]
    return np.array(sorted(range(len(keys)), key=keys.__getitem__), np.int64)


def carrier_counts(sets: FamilySets, is_positive: Bools) -> tuple[Ints, Ints]:
    """Count the carriers of each set that have the trait, and those that lack it."""
    positives, negatives = pack(is_positive), pack(~is_positive)
    return count_bits(sets.carriers & positives), count_bits(sets.carriers & negatives)


def basic_table(dataset: Dataset, sets: FamilySets) -> pd.DataFrame:
    """Return a table with the rank, the members and the numbers of carriers of each set."""
    positives, negatives = carrier_counts(sets, dataset.traits[0].positive)
    ids = sets.named(dataset.profiles.families)
    names = sets.named(list(dataset.display_names.values()))
    columns = {
        "rank": np.arange(1, len(sets) + 1),
        "families": pd.array(list(map(",".join, ids)), "str"),
        "genes": pd.array(list(map(", ".join, names)), "str"),
        "loci": pd.array(list(map(dataset.loci, ids)), "str"),
        "size": sets.sizes,
        "positives": positives,
        "negatives": negatives,
    }
    return pd.DataFrame(columns)
