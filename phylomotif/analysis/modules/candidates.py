"""All that the tree test can prepare without looking at a trait."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from phylomotif.analysis.modules.association import TIP_NOISE
from phylomotif.analysis.modules.options import Options
from phylomotif.analysis.modules.search import FamilySets, joined, search
from phylomotif.compute.arrays import Bits, Floats, Ints, distinct, take_columns
from phylomotif.compute.blocks import ONE_THREAD, Block, Runner
from phylomotif.data.dataset import Dataset
from phylomotif.data.traits import Trait
from phylomotif.descent.completeness import estimate_completeness
from phylomotif.descent.contrasts import Contrasts, span
from phylomotif.descent.model import Descent

ESTIMATED = "estimated completeness"


@dataclass(frozen=True)
class Candidates:
    """Single families and then modules, with the model of descent and what to allow for.

    Set i has the carriers `patterns[pattern[i]]`. `qualities` has a row for each of `adjusted`, and
    `covariates` one for each term of the dataset's.
    """

    sets: FamilySets
    narrowed: tuple[str, ...]
    patterns: Bits
    pattern: Ints
    descent: Descent
    contrasts: Contrasts
    adjusted: list[str]
    qualities: Floats
    covariates: Floats

    @classmethod
    def of(
        cls, dataset: Dataset, options: Options, floor: int, *, runner: Runner = ONE_THREAD
    ) -> Self:
        """Every family that `options` admits, and every module with `floor` carriers."""
        profiles, organisms = dataset.profiles, len(dataset.organisms)
        singles = np.flatnonzero(profiles.carriers >= options.family_floor)
        parts: list[Block] = [(np.ones_like(singles), singles, profiles.bits[singles])]
        narrowed: tuple[str, ...] = ()
        if dataset.networks:
            modules, narrowed = search(
                dataset.networks,
                np.ones(organisms, bool),
                np.full(organisms + 1, floor),
                support=options.support,
                budget=options.budget,
                runner=runner,
            )
            parts.append((np.diff(modules.start), modules.members, modules.carriers))
        sets, descent = joined(parts), Descent.fit(profiles, dataset.tree)
        qualities = _qualities(dataset, descent)
        return cls(
            sets,
            narrowed,
            *distinct(sets.carriers),
            descent,
            descent.contrasts(TIP_NOISE),
            list(qualities),
            np.reshape(list(qualities.values()), (-1, organisms)),
            np.vstack([np.empty((0, organisms)), *map(_terms, dataset.covariates)]),
        )

    def of_organisms(self, columns: Ints) -> "Candidates":
        """The same candidates among the organisms at these positions."""
        patterns, pattern = distinct(take_columns(self.patterns, columns))
        descent, pattern = self.descent.of_organisms(columns), pattern[self.pattern]
        return replace(
            self,
            sets=replace(self.sets, carriers=patterns[pattern]),
            patterns=patterns,
            pattern=pattern,
            descent=descent,
            contrasts=descent.contrasts(TIP_NOISE),
            qualities=self.qualities[:, columns],
            covariates=self.covariates[:, columns],
        )

    @cached_property
    def held(self) -> Floats:
        """An orthonormal basis of the covariates' contrasts."""
        return span(self.contrasts(self.covariates))


def _terms(covariate: Trait) -> Floats:
    """A row for each class. A number counts both as it is and by its rank."""
    if covariate.kind == "class":
        return np.asarray(covariate.values == np.unique(covariate.values)[:, None], float)
    amounts = covariate.amounts - covariate.amounts.mean()
    return np.array([amounts / (amounts.std() or 1), covariate.scores], float)


def _qualities(dataset: Dataset, descent: Descent) -> dict[str, Floats]:
    """Those that vary, as standard scores. An unknown value counts as average."""
    given = {quality.name: quality.values.astype(float) for quality in dataset.qualities}
    if (estimate := estimate_completeness(descent.tree, dataset.profiles.bits)) is not None:
        given[ESTIMATED] = estimate
    return {
        name: np.nan_to_num((values - known.mean()) / known.std())
        for name, values in given.items()
        if len(known := values[np.isfinite(values)]) and np.ptp(known)
    }
