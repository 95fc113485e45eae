"""Inferring a tree from gene content, by neighbour joining on the weighted families shared.

The distance is minus the logarithm of what two genomes share. If a genome misses a random share of
its genes, all its distances grow alike, and neighbour joining ignores that. So neither incomplete
nor small genomes are drawn together.

A *pattern* is a distinct profile, as a packed row with a bit for each organism. The constants here
are judgements and were not fitted. docs/methods/descent.md has the formulas.
"""

from functools import partial

import numpy as np

from phylomotif.compute import arrays
from phylomotif.compute.arrays import Bits, Floats, Ints, compiled, count_bits, popcount
from phylomotif.compute.blocks import parallel_map
from phylomotif.compute.reuse import cached_result
from phylomotif.data.tree import Tree
from phylomotif.descent.neighbour_joining import NO_CLADE, neighbour_joining
from phylomotif.descent.parsimony import count_changes

#: A pattern's weight is multiplied by this power of its retention index. So one with an index of a
#: half keeps only a sixteenth of its weight.
RETENTION_POWER = 4
#: From this many patterns on, no single one can make a clade, so compatibility is not measured.
#: That also spares a comparison of every pattern with every other.
MANY_PATTERNS = 1000
#: A pattern that conflicts with the others as much as a random one keeps exp(-2) of its weight.
CONFLICT_PENALTY = 2
#: Weights are rounded to 2^0, ..., 2^16, so that sums of them are exact and need only bit shifts.
_MAX_LOG2_WEIGHT = 16
#: `_TILE` is the number of organisms in one thread's task, and `_BAND` the number in one pass of
#: `_to_distances`. Both keep the work in the processor's cache, and affect only the speed.
_TILE, _BAND = 256, 64


def informative_patterns(bits: Bits) -> Bits:
    """Return the distinct profiles with two or more carriers. An island of genes counts once."""
    return arrays.unique_rows(bits[count_bits(bits) > 1])[0]


def rarity_weights(patterns: Bits) -> Floats:
    """Return 1 / sqrt(carriers) for each pattern, since sharing a rare family says more."""
    return np.asarray(count_bits(patterns) ** -0.5)


def compatibility_weights(patterns: Bits, n_organisms: int) -> Floats:
    """Return a factor up to 1 for each pattern, which falls as it conflicts with the others.

    Two patterns fit one tree with a single change each only if one of their four combinations of
    presence and absence never occurs (the four-gamete test). Their conflict is the number of
    organisms with the rarest combination. Among few patterns, a plasmid that fits no other could
    otherwise make a clade of its own, and so hide its repeated gains.

    A pattern's total conflict is divided by that expected of independent patterns. From
    `MANY_PATTERNS` on, every factor is 1.
    """
    if len(patterns) >= MANY_PATTERNS:
        return np.ones(len(patterns))
    carriers = count_bits(patterns)
    minority = np.minimum(carriers, n_organisms - carriers)
    conflicts = []
    for i, pattern in enumerate(patterns):
        both = count_bits(patterns & pattern)
        neither = n_organisms - carriers[i] - carriers + both
        observed = np.min([both, carriers[i] - both, carriers - both, neither], axis=0)
        expected = minority[i] * minority / n_organisms
        # One organism in the rarest combination may be an error, and is not counted. Adding 1 to
        # both sums keeps their ratio defined.
        conflicts.append(((observed - 1).clip(0).sum() + 1) / ((expected - 1).clip(0).sum() + 1))
    return np.asarray(np.exp(-CONFLICT_PENALTY * np.array(conflicts)))


def retention_weights(patterns: Bits, tree: Tree) -> Floats:
    """Return a factor up to 1 for each pattern, which falls as it changes more often on `tree`.

    This is successive weighting (Farris 1969). Families that change often follow plasmids or a way
    of life, and would draw unrelated genomes together.
    """
    n_tips, carriers = len(tree.tips), count_bits(patterns)
    max_changes = np.minimum(carriers, n_tips - carriers)
    batches = arrays.row_batches(patterns)
    counts = parallel_map(lambda batch: count_changes(tree, arrays.unpack(batch, n_tips)), batches)
    # The halves keep the retention index above zero, and defined if only one change is possible.
    retention = (max_changes - np.concatenate(counts) + 0.5) / np.maximum(max_changes - 0.5, 0.5)
    return np.asarray(retention**RETENTION_POWER)


def distances(patterns: Bits, weights: Floats, n_organisms: int) -> Floats:
    """Return the matrix of distances d(i, j) = ln s(i, i) + ln s(j, j) - 2 ln s(i, j), as float32.

    s(i, j) is the total weight of the patterns that organisms i and j share, plus half the mean
    weight. So d is about minus twice the logarithm of their weighted cosine similarity. For speed,
    each weight is first rounded to a power of two, relative to the largest.
    """
    log_weights = np.rint(np.log2(weights / weights.max(initial=0))) + _MAX_LOG2_WEIGHT
    log_weights = log_weights.clip(0).astype(int)
    # Patterns of one rounded weight share 64-bit machine words, so 64 are compared at once.
    levels = np.unique(log_weights)
    parts = [arrays.transpose(patterns[log_weights == level], n_organisms) for level in levels]
    words = np.ascontiguousarray(np.hstack([np.empty((n_organisms, 0), np.uint64), *parts]).T)
    shifts = np.repeat(levels, np.array([part.shape[1] for part in parts], int))
    # Half the mean weight is added, so that organisms with nothing in common have a finite
    # distance.
    pseudocount = float((2.0**log_weights).mean() / 2) if len(patterns) else 1.0
    result = np.empty((n_organisms, n_organisms), np.float32)
    tiles = range(0, n_organisms, _TILE)
    parallel_map(partial(_log_shared, words, shifts, pseudocount, result), tiles)
    parallel_map(partial(_to_distances, result, result.diagonal().copy()), tiles)
    return result


@compiled
def _log_shared(words: Bits, shifts: Ints, pseudocount: float, result: Floats, start: int) -> None:
    """Write ln s(i, j) to the tile of columns that begins at `start`, from the diagonal down.

    `words[w, i]` holds 64 patterns of organism i, which all have the weight 2 ** `shifts[w]`.
    """
    shared = np.empty(_TILE, np.int64)
    for i in range(start, len(result)):
        width = min(_TILE, i + 1 - start)
        for j in range(width):
            shared[j] = 0
        for w in range(len(shifts)):
            # Most machine words of rare families are zero.
            if words[w, i] != 0:
                word, others, shift = words[w, i], words[w][start:], shifts[w]
                for j in range(width):
                    shared[j] += popcount(word & others[j]) << shift
        for j in range(width):
            result[i, start + j] = np.log(np.float32(shared[j] + pseudocount))


@compiled
def _to_distances(result: Floats, diagonal: Floats, start: int) -> None:
    """Turn ln s(i, j) into d(i, j) in the tile of rows at `start`, and mirror it to d(j, i)."""
    for band in range(start, min(start + _TILE, len(result)), _BAND):
        for j in range(min(band + _BAND, len(result))):
            for i in range(max(band, j), min(band + _BAND, len(result))):
                result[i, j] = result[j, i] = diagonal[i] + diagonal[j] - 2 * result[i, j]


def infer_tree(
    patterns: Bits, weights: Floats, organisms: tuple[str, ...], backbone: Tree | None = None
) -> Tree:
    """Return a binary tree of the organisms that keeps every clade of `backbone`.

    Gene content resolves the backbone's polytomies, and places the organisms that it lacks. The
    tips are `organisms`, in that order. Every branch has length 1.
    """
    clade, clade_parent = np.full(len(organisms), NO_CLADE), np.empty(0, np.int64)
    if backbone:
        # The backbone's inner nodes are its clades, numbered from 0. See `neighbour_joining`.
        n_tips = len(backbone.tips)
        column_of = {name: j for j, name in enumerate(organisms)}
        clade[[column_of[tip] for tip in backbone.tips]] = backbone.parent[:n_tips] - n_tips
        clade_parent = np.maximum(backbone.parent[n_tips:] - n_tips, NO_CLADE)

    def join() -> tuple[Ints]:
        return (
            neighbour_joining(distances(patterns, weights, len(organisms)), clade, clade_parent),
        )

    (parent,) = cached_result(("tree", patterns, weights, clade, clade_parent), join)
    return Tree(organisms, parent, (parent >= 0).astype(float))
