"""Corrections for testing many candidates against one trait, and for testing several traits."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from phylomotif.association.statistic import BIN_WIDTH, HISTOGRAM_BINS, histogram_of
from phylomotif.compute.arrays import Bools, Floats, Ints

#: Statistics are computed in single precision and rounded to four decimals, so two that differ by
#: less than this count as equal.
STATISTIC_TOLERANCE = 2e-4


def is_significant(p_values: Floats | float, level: float) -> Bools:
    """Tell whether each p-value is at most the level, allowing for floating-point error."""
    return np.asarray(p_values <= level * (1 + 1e-9))


def family_wise_p_values(strengths: Floats, null_maxima: Floats) -> Floats:
    """Return how often the best candidate of a null trait is at least as strong as each statistic.

    This is the single-step maximum statistic of Westfall and Young (1993). The real trait counts
    as one of the replicates, so no p-value is zero.
    """
    weaker = np.searchsorted(np.sort(null_maxima), strengths - STATISTIC_TOLERANCE)
    return np.asarray((1 + len(null_maxima) - weaker) / (1 + len(null_maxima)))


def false_discovery_rates(strengths: Floats, null_histogram: Ints, replicates: int) -> Floats:
    """Return the q-value of each statistic.

    The false discovery rate at a threshold is the mean number of patterns that reach it for a null
    trait, divided by the number that reach it for the real trait. A statistic's q-value is the
    lowest rate of any threshold that it reaches.

    The real trait counts as one more replicate with one discovery, so no rate is zero. Thresholds
    are the edges of the histogram's bins, and a rate can exceed 1.
    """
    discoveries = np.cumsum(histogram_of(strengths[None])[::-1])[::-1]
    null_discoveries = np.cumsum(null_histogram[::-1])[::-1]
    rates = (null_discoveries + 1) / (replicates + 1) / np.maximum(discoveries, 1)
    bins = (strengths / BIN_WIDTH).astype(int).clip(0, HISTOGRAM_BINS - 1)
    return np.asarray(np.minimum.accumulate(rates)[bins])


@dataclass(frozen=True)
class CrossTraitCorrection:
    """The correction of one trait's adjusted p-values for the other traits that were tested.

    It follows Benjamini and Bogomolov (2014). Traits are selected by the false discovery rate of
    their best candidates. Within a selected trait, the level is multiplied by the share of traits
    that were selected. Many traits with no cause then give a result as rarely as one does alone,
    while traits with real causes cost each other little. The default corrects nothing.

    Attributes
    ----------
    trait_q_value
        The Benjamini-Hochberg q-value of this trait's best candidate among those of all traits.
    factor
        The number of traits tested, divided by the number selected, or by 1 if none is.
    trait_count
        The number of traits tested.
    """

    trait_q_value: float = 0.0
    factor: float = 1.0
    trait_count: int = 1

    @classmethod
    def for_traits(cls, best_p_values: Sequence[float], level: float) -> list[Self]:
        """Return a correction for each trait, given the lowest adjusted p-value of each."""
        order, trait_count = np.argsort(best_p_values, kind="stable"), len(best_p_values)
        rates = np.array(best_p_values)[order] * trait_count / np.arange(1, trait_count + 1)
        q_values = np.minimum.accumulate(rates[::-1])[::-1][np.argsort(order)]
        factor = trait_count / max(int(is_significant(q_values, level).sum()), 1)
        return [cls(float(q_value), factor, trait_count) for q_value in q_values]

    def apply(self, p_adjusted: Floats | float) -> Floats:
        """Return these p-values of the trait, corrected for the other traits."""
        return np.asarray(np.minimum(np.maximum(p_adjusted * self.factor, self.trait_q_value), 1))
