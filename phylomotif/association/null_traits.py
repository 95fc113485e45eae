"""Simulating null traits: traits that evolve like a real one, but that no gene causes."""

from collections.abc import Sequence
from math import ceil
from typing import NamedTuple

import numpy as np

from phylomotif.association.strata import outbreak_representatives, stratum_means
from phylomotif.compute.arrays import Array, Bools, Ints
from phylomotif.compute.blocks import ONE_THREAD, Block, Runner
from phylomotif.data.tree import Tree
from phylomotif.descent import matched_traits
from phylomotif.descent.matched_traits import TRAIT_MODELS
from phylomotif.descent.parsimony import count_changes

#: One block of parallel work simulates at most this many traits. Each block has a random stream of
#: its own, so another value would give other null traits from the same seed.
_MAX_TRAITS_PER_BLOCK = 100
#: The changes of a numeric trait are counted where it crosses these quantiles, which are spread
#: evenly so that a null trait resembles it in both tails and in the middle.
_QUANTILES = np.array([0.1, 0.3, 0.5, 0.7, 0.9])
#: A stratum varies much if it has this share of the highest variance, and so half the highest
#: standard deviation. The value is a judgement.
_MIN_RELATIVE_VARIANCE = 0.25

#: A source of null traits: the tree on which they evolve, and their model of evolution.
_Source = tuple[Tree, matched_traits.TraitModel]


class _Inputs(NamedTuple):
    """What every block of the simulation reads."""

    tree: Tree
    trait: Array
    strata: Ints
    sources: list[_Source]
    block_sizes: list[int]
    seed: int


def binary_splits(trait: Array) -> Bools:
    """Return a trait as rows of yes or no, on which parsimony can count its changes.

    A binary trait is one such row. Numbers are cut at the gap between two distinct values that is
    nearest to each of `_QUANTILES`, and a row marks the organisms above one cut. Quantiles that
    lead to the same gap share a row.
    """
    if trait.dtype == bool:
        return trait[None]
    values, count_below = np.unique(np.sort(trait), return_index=True)
    nearest_gap = np.abs(count_below[1:, None] / len(trait) - _QUANTILES).argmin(axis=0)
    return np.asarray(trait >= values[1:][np.unique(nearest_gap), None])


def simulate_null_traits(
    tree: Tree,
    trait: Array,
    replicates: int,
    histories: Sequence[Tree],
    strata: Ints,
    *,
    seed: int,
    runner: Runner = ONE_THREAD,
) -> Array:
    """Return `replicates` null traits as rows, each changing about as often on `tree` as `trait`.

    A binary null trait has about as many positives as the real one, and a numeric one is a
    permutation of the real values. If there are several `strata`, either kind is a permutation
    within each. An outbreak counts as one organism, whose value all its members then take.

    The traits evolve on the trees `histories`, and each combination of such a tree and a model of
    evolution gives an equal share of them.
    """
    trait = trait if trait.dtype == bool else trait.astype(np.float32)
    representatives = outbreak_representatives(tree, binary_splits(trait), strata)
    null_traits = np.tile(trait, (replicates, 1))
    for part, is_member in enumerate(_parts_by_variance(trait, strata)):
        kept, column = np.unique(representatives[is_member], return_inverse=True)
        # If the trait does not vary here, there is nothing to permute.
        if len(np.unique(trait[kept])) < 2:
            continue
        trees = [tree, *histories]
        if len(kept) < len(trait):
            trees = [whole.of_organisms([tree.tips[tip] for tip in kept]) for whole in trees]
        kept_strata = np.unique(strata[kept], return_inverse=True)[1]
        sources = [(history, model) for history in trees[1:] for model in TRAIT_MODELS]
        blocks = ceil(replicates / (_MAX_TRAITS_PER_BLOCK * len(sources))) * len(sources)
        sizes = [len(block) for block in np.array_split(np.arange(replicates), blocks)]
        inputs = _Inputs(trees[0], trait[kept], kept_strata, sources, sizes, seed + part)
        simulated = runner("Simulating traits", _simulate_block, inputs, blocks)
        null_traits[:, is_member] = np.concatenate([rows for (rows,) in simulated])[:, column]
    return null_traits


def _parts_by_variance(trait: Array, strata: Ints) -> list[Bools]:
    """Mark the organisms of the strata in which the trait varies much, and then of the others.

    The two parts are simulated apart. Otherwise the many changes of mere noise in the second would
    hide how few the changes are in the first, which decide the statistics. Strata in which the
    trait is constant are in neither part.
    """
    deviations = trait - stratum_means(trait, strata)
    variances = stratum_means(deviations**2, strata)
    varies_much = variances >= _MIN_RELATIVE_VARIANCE * variances.max()
    return [varies_much, ~varies_much & (variances > 1e-9)]


def _simulate_block(inputs: _Inputs, block: int) -> Block:
    """Simulate one block of null traits. The blocks take the sources in turn."""
    tree, trait, strata, sources, block_sizes, seed = inputs
    source, size = sources[block % len(sources)], block_sizes[block]
    rng = np.random.default_rng([seed, block])
    splits = binary_splits(trait)
    changes = count_changes(tree, splits)
    if trait.dtype == bool and not strata.any():
        positives, changes = np.full(size, trait.sum()), changes.repeat(size)
        return (matched_traits.simulate_matched_traits(tree, *source, positives, changes, rng),)
    order = np.lexsort((trait, strata))
    target = matched_traits.RankTarget(strata, np.ascontiguousarray(splits[:, order]), changes)
    ranks = matched_traits.simulate_matched_ranks(tree, *source, size, target, rng)
    return (trait[order][ranks],)
