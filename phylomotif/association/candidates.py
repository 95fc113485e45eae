"""The candidates of the tree test, and all else that is independent of who has the trait."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from phylomotif.association.module_search import FamilySets, search_modules
from phylomotif.association.options import Options
from phylomotif.association.statistic import TIP_NOISE
from phylomotif.compute.arrays import Bits, Floats, Ints, count_bits, take_columns, unique_rows
from phylomotif.compute.blocks import ONE_THREAD, Block, Runner
from phylomotif.data.dataset import Dataset
from phylomotif.data.traits import Trait
from phylomotif.descent.call_batches import batch_axes
from phylomotif.descent.completeness import estimate_completeness
from phylomotif.descent.contrasts import Contrasts, orthonormal_basis
from phylomotif.descent.model import Descent


@dataclass(frozen=True)
class Candidates:
    """What a trait is tested against, with the model of descent and what to adjust for.

    Attributes
    ----------
    sets
        The candidates: first the single families, and then the modules.
    narrowed
        The families whose neighbourhoods were too dense to search in full.
    patterns, pattern_of_set
        A pattern is a distinct set of carriers, as packed bits. Candidate i has the carriers
        ``patterns[pattern_of_set[i]]``, and each pattern is tested only once.
    descent, contrasts
        The fitted tree, and the steps that turn values at its tips into independent contrasts.
    quality_names, qualities
        The measures of genome quality, each as a row of standard scores over the organisms.
    batches
        The `batch_axes` of the variants' calls, which may be none.
    covariates
        The design matrix of the covariates, with a column for each organism.
    gene_counts
        The number of gene families in each organism.
    """

    sets: FamilySets
    narrowed: tuple[str, ...]
    patterns: Bits
    pattern_of_set: Ints
    descent: Descent
    contrasts: Contrasts
    quality_names: list[str]
    qualities: Floats
    batches: Floats
    covariates: Floats
    gene_counts: Ints

    @classmethod
    def from_dataset(
        cls, dataset: Dataset, options: Options, min_carriers: int, runner: Runner = ONE_THREAD
    ) -> Self:
        """Collect the families and modules that have enough carriers, and fit the tree.

        A module needs `min_carriers` carriers, and a single family `options.min_family_carriers`.
        """
        profiles, organisms = dataset.profiles, len(dataset.organisms)
        families = np.flatnonzero(profiles.carrier_counts >= options.min_family_carriers)
        # Each part has the sizes, members and carriers of some sets. A single family has size 1.
        parts: list[Block] = [(np.ones_like(families), families, profiles.bits[families])]
        narrowed: tuple[str, ...] = ()
        if dataset.networks:
            # Every organism counts as positive, so that the search does not depend on the trait.
            everyone, needed = np.ones(organisms, bool), np.full(organisms + 1, min_carriers)
            support, budget = options.support, options.budget
            modules, narrowed = search_modules(
                dataset.networks, everyone, needed, support=support, budget=budget, runner=runner
            )
            parts.append((modules.sizes, modules.members, modules.carriers))
        sets = FamilySets.from_parts(parts)
        descent = Descent.of_dataset(dataset)
        qualities, contrasts = (
            _standardised_qualities(dataset, descent),
            descent.contrasts(TIP_NOISE),
        )
        return cls(
            sets,
            narrowed,
            *unique_rows(sets.carriers),
            descent,
            contrasts,
            list(qualities),
            np.reshape(list(qualities.values()), (-1, organisms)),
            batch_axes(dataset, descent.tree, contrasts),
            np.vstack([np.empty((0, organisms)), *map(_design_rows, dataset.covariates)]),
            dataset.gene_profiles.family_counts,
        )

    def of_organisms(self, columns: Ints) -> "Candidates":
        """Return the same candidates, restricted to the organisms at these positions.

        Each candidate keeps its position, however few carriers remain. The patterns are numbered
        anew, since some become equal. The `qualities` are not standardised again.
        """
        patterns, new_pattern = unique_rows(take_columns(self.patterns, columns))
        pattern_of_set = new_pattern[self.pattern_of_set]
        descent = self.descent.of_organisms(columns)
        return replace(
            self,
            sets=replace(self.sets, carriers=patterns[pattern_of_set]),
            patterns=patterns,
            pattern_of_set=pattern_of_set,
            descent=descent,
            contrasts=descent.contrasts(TIP_NOISE),
            qualities=self.qualities[:, columns],
            batches=self.batches[:, columns],
            covariates=self.covariates[:, columns],
            gene_counts=self.gene_counts[columns],
        )

    @cached_property
    def covariate_basis(self) -> Floats:
        """An orthonormal basis of the covariates' contrasts."""
        return orthonormal_basis(self.contrasts(self.covariates))


def estimate_cost(dataset: Dataset, options: Options) -> tuple[float, float]:
    """Estimate the seconds of one core, and the peak bytes, that one trait's test will take.

    The coefficients are rough. They serve only to announce long work and to refuse work that
    cannot fit in memory, and they affect no result.
    """
    families, organisms = dataset.profiles.shape
    edges = dataset.networks.carriers if dataset.networks else np.empty((0, 0), np.uint64)
    seconds_per_edge, edge_copies = (2e-5, 8.0) if options.support == "partial" else (3e-7, 3.0)
    seconds, peak_bytes = len(edges) * seconds_per_edge, edges.nbytes * edge_copies
    if options.test == "paper":
        return seconds, peak_bytes + 2 * organisms**2
    # Each linked pair that has enough carriers tends to give one or two modules.
    min_carriers = options.min_module_carriers(organisms, organisms // 2)
    candidates = families + 2 * int((count_bits(edges) >= min_carriers).sum())
    tree_seconds, tree_size = Descent.estimate_cost(dataset.tree_profiles)
    seconds += tree_seconds + options.replicates * (5e-11 * candidates + 3e-7) * organisms
    null_traits_size = 14 * options.replicates * organisms
    return seconds, peak_bytes + max(tree_size, null_traits_size) + candidates * organisms // 2


def _design_rows(covariate: Trait) -> Floats:
    """Return a covariate's rows of the design matrix.

    A covariate of classes gives an indicator row for each class. Any other gives its standardised
    `Trait.amounts` and its `Trait.scores`. The scores of skewed numbers come from their ranks, so a
    trend in the values and a trend in the ranks are both held constant.
    """
    if covariate.kind == "class":
        return np.asarray(covariate.values == np.unique(covariate.values)[:, None], float)
    centred = covariate.amounts - covariate.amounts.mean()
    return np.array([centred / (centred.std() or 1), covariate.scores], float)


def _standardised_qualities(dataset: Dataset, descent: Descent) -> dict[str, Floats]:
    """Return the standard scores of each measure of quality that varies. Unknown values score 0."""
    measures = {quality.name: quality.values.astype(float) for quality in dataset.genome_qualities}
    if (estimate := estimate_completeness(descent.tree, dataset.gene_profiles.bits)) is not None:
        measures["estimated completeness"] = estimate
    scores = {}
    for name, values in measures.items():
        known_values = values[np.isfinite(values)]
        if len(known_values) and np.ptp(known_values):
            scores[name] = np.nan_to_num((values - known_values.mean()) / known_values.std())
    return scores
