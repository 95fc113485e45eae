"""The result of `explain` for one trait."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from phylomotif.analysis.explain.table import RouteFamilies
from phylomotif.association.facts import AssociationFacts
from phylomotif.compute.arrays import Bools


@dataclass(frozen=True, kw_only=True)
class ExplainFacts(AssociationFacts):
    """What a run of `explain` records."""

    #: These count the organisms with the trait and without it. A number is split into high and low.
    positives: int
    negatives: int
    #: `unexplained` has the ids of the positives that have no route, and `exceptions` has those of
    #: the negatives that have one.
    unexplained: Sequence[str]
    exceptions: Sequence[str]
    #: `misfit_clustering` is `Misfits.clustering` for those organisms, and `cause_missing` tells
    #: whether they point to an inherited cause that the matrix lacks.
    misfit_clustering: float | None = None
    cause_missing: bool | None = None
    #: These are the kinds of feature, in words, of which the matrix had none.
    not_searched: Sequence[str] = ()
    #: These are the other traits against which each route was checked.
    compared_with: Sequence[str] = ()
    #: These are the changes in the routes' pools, as records with `pools.MEMBER_COLUMNS`.
    pool_members: Sequence[dict[str, Any]] = ()


@dataclass(frozen=True)
class Explanation:
    """The routes to one trait.

    Row i of `table` is the route with ``families[i]``. ``carriers[i]`` marks its carriers among the
    organisms of the dataset that was tested, which is the result of `Dataset.sorted`.
    """

    table: pd.DataFrame
    families: list[RouteFamilies]
    carriers: Bools
    facts: ExplainFacts
