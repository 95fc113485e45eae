"""Finding the genomes that are so unlike the training set that their predictions are untested.

Distances are Jaccard distances between sets of families. `content` has a packed row of families for
each genome.
"""

from math import ceil

import numpy as np

from phylomotif.compute.arrays import Bits, Bools, Floats, Ints, compiled, count_bits, popcount

#: A genome is far if its distance exceeds this quantile of the held-out genomes' distances. So
#: about one ordinary genome in a hundred is flagged.
FAR_QUANTILE = 0.99
#: At most this share of the labelled genomes can be outliers, since more would be a real part of
#: the cohort. The value is a judgement.
MAX_OUTLIER_SHARE = 0.1
#: A smaller gap in distance makes no outlier. Without this floor, a difference of a few genes would
#: make one among nearly identical genomes. The value is a judgement.
MIN_OUTLIER_GAP = 0.05


def nearest_in_other_folds(content: Bits, fold: Ints, is_labelled: Bools) -> tuple[Ints, Floats]:
    """Return for each genome the nearest labelled genome of another fold, and its distance."""
    nearest, distance = np.empty(len(fold), int), np.empty(len(fold))
    for number in np.unique(fold):
        in_fold, references = fold == number, np.flatnonzero(is_labelled & (fold != number))
        positions, distance[in_fold] = _nearest(content[in_fold], content[references])
        nearest[in_fold] = references[positions]
    return nearest, distance


def far_genomes(content: Bits, is_labelled: Bools, nearest: Ints, distance: Floats) -> Bools:
    """Mark the genomes that are farther from the training set than accuracy was measured for.

    `nearest` and `distance` come from `nearest_in_other_folds`.

    Labelled outliers, such as a genome of a wrong species, are far themselves. They neither set
    the limit nor bring another genome within it.
    """
    is_outlier = is_labelled & (distance > _largest_typical_distance(distance[is_labelled]))
    is_typical = is_labelled & ~is_outlier
    limit = np.quantile(distance[is_typical], FAR_QUANTILE, method="higher")
    is_far = np.asarray(distance > limit)
    is_near_outlier = is_outlier[nearest] & ~is_labelled
    is_far[is_near_outlier] = _nearest(content[is_near_outlier], content[is_typical])[1] > limit
    return is_far


def _largest_typical_distance(distances: Floats) -> float:
    """Return the distance just below the first wide gap in the upper tail, or else the largest.

    A gap is wide if it exceeds both the interquartile range and `MIN_OUTLIER_GAP`.
    """
    tail = np.sort(distances)[-ceil(MAX_OUTLIER_SHARE * len(distances)) - 1 :]
    lower, upper = np.quantile(distances, [0.25, 0.75])
    gaps = np.flatnonzero(np.diff(tail) > max(upper - lower, MIN_OUTLIER_GAP))
    return float(tail[gaps[0]] if len(gaps) else tail[-1])


def _nearest(queries: Bits, references: Bits) -> tuple[Ints, Floats]:
    """Return the position of the nearest reference to each query, and its distance."""
    return _scan_references(queries, references, count_bits(queries), count_bits(references))


@compiled
def _scan_references(
    queries: Bits, references: Bits, query_sizes: Ints, reference_sizes: Ints
) -> tuple[Ints, Floats]:
    """Do the work of `_nearest`, given the number of families in each genome."""
    nearest, distances = np.zeros(len(queries), np.int64), np.ones(len(queries))
    for i in range(len(queries)):
        for j in range(len(references)):
            both = 0
            for word in range(queries.shape[1]):
                both += popcount(queries[i, word] & references[j, word])
            either = query_sizes[i] + reference_sizes[j] - both
            distance = (either - both) / max(either, 1)
            if distance < distances[i]:
                nearest[i], distances[i] = j, distance
    return nearest, distances
