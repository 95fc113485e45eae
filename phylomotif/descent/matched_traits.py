"""Simulating null traits that match a real one in prevalence and in its number of changes.

A null trait evolves on the tree independently of every gene, so a test can compare the real trait
with many of them. Each is found by rejection sampling, while one parameter, the *tempo*, is tuned
from try to try so that the number of changes comes out right. A higher tempo gives more changes.

The constants here are judgements and were not fitted. docs/methods/descent.md has the formulas, and
docs/validation/accuracy.md has the error rates of the tests that rely on them.
"""

from typing import Literal, NamedTuple

import numpy as np
from numpy.random import Generator as Rng

from phylomotif.compute import arrays
from phylomotif.compute.arrays import Bools, Floats, Ints
from phylomotif.data.tree import Tree
from phylomotif.descent.parsimony import count_row_changes

#: Under "markov", the state is drawn afresh at random points along the branches. Under "threshold",
#: a number evolves by Brownian motion, and the carriers are the tips at which it is highest.
TraitModel = Literal["markov", "threshold"]
TRAIT_MODELS: tuple[TraitModel, ...] = ("markov", "threshold")

#: A try is accepted if its changes, and the count of its rarer state, are within this share of the
#: target. For a numeric trait it bounds the mean log ratio of wanted to made changes. An exact
#: match would take far more tries.
TOLERANCE = 0.1
#: The nearest try is taken after `MAX_TRIES`, which bounds the time. `MAX_TRIES_IF_HARD` applies
#: instead while the rows so far have used more than `MAX_TRIES_IF_HARD` each and `MAX_TRIES`
#: besides, as when no try can come near.
MAX_TRIES, MAX_TRIES_IF_HARD = 300, 30
#: The limits for a numeric trait are lower, because each try counts the changes at several cuts.
MAX_RANK_TRIES, MAX_RANK_TRIES_IF_HARD = 30, 5
#: This many rows are made first and discarded, while the tempo settles.
_WARM_UP_ROWS = 3
#: The tempo stays from `_MIN_TEMPO` to `_MAX_TEMPO`, so that it cannot run away if the target is
#: out of reach. Its steps shrink only to `_MIN_STEP`, so that it follows targets that vary by row.
_MIN_TEMPO, _MAX_TEMPO, _MIN_STEP = -5.0, 4.0, 0.1
#: The rate of Brownian motion falls by the factor exp(5 - 10 * tempo) from the root to the deepest
#: tip. Early change gives few, large clades of carriers, and late change gives many small ones.
_DECAY_AT_ZERO_TEMPO, _DECAY_PER_TEMPO = 5, 10
#: A number under "markov" jumps at this fixed tempo, which gives about a quarter as many jumps as
#: it needs changes. The rest come from noise at the tips, as those of a measurement do. The tempo
#: that is tuned scales that noise, whose standard deviation is given here for levels from 0 to 1.
_TEMPO_OF_JUMPS, _NOISE_AT_ZERO_TEMPO = -2.0, 0.2


class _Process(NamedTuple):
    """A model of evolution on a tree, in the form that compiled code takes.

    Attributes
    ----------
    is_markov
        Whether the model is "markov" rather than "threshold".
    n_tips, parent
        The tree on which traits evolve.
    length
        The branch above each node, as a share of that tree's total length.
    start_depth
        The depth at which that branch begins, as a share of the greatest depth.
    counting_parent
        The `Tree.parent` array of the tree on which changes are counted, which has the same tips.
    """

    is_markov: bool
    n_tips: int
    parent: Ints
    length: Floats
    start_depth: Floats
    counting_parent: Ints


def simulate_matched_traits(
    tree: Tree, history: Tree, model: TraitModel, carriers: Ints, changes: Ints, rng: Rng
) -> Bools:
    """Simulate binary traits, and return a row of tip states for each.

    Row i has about `carriers[i]` carriers, and about `changes[i]` changes by parsimony on `tree`.
    The traits evolve on `history`, which is one of `Descent.simulation_trees`: it has the same tips
    as `tree`, but may have other clades. The tempo carries over from row to row, so simulation is
    quickest if consecutive targets are alike.
    """
    return _draw_traits(_process(tree, history, model), carriers, changes, rng)


class RankTarget(NamedTuple):
    """What a simulated ranking of the tips must match.

    The tips are ranked by their `strata` first, and by a simulated number within each stratum.
    ``splits[i, r]`` is the state that binary trait i gives to the tip of rank r, and that trait
    should have ``changes[i]`` changes.
    """

    strata: Ints
    splits: Bools
    changes: Ints


def simulate_matched_ranks(
    tree: Tree, history: Tree, model: TraitModel, n_rows: int, target: RankTarget, rng: Rng
) -> Ints:
    """Simulate `n_rows` numeric traits, and return for each a row of the tips' ranks, from 0.

    The changes on `tree` match the `target` on average over its splits. The numbers evolve on
    `history`, by jumps under "markov" and by Brownian motion under "threshold".
    """
    return _draw_ranks(_process(tree, history, model), n_rows, target, rng)


def _process(tree: Tree, history: Tree, model: TraitModel) -> _Process:
    depth = history.depths()
    start = (depth / depth.max())[history.parent]
    length = history.length / history.length.sum()
    return _Process(model == "markov", len(tree.tips), history.parent, length, start, tree.parent)


@arrays.compiled
def _draw_traits(process: _Process, carriers: Ints, changes: Ints, rng: Rng) -> Bools:
    n_tips = process.n_tips
    rows = np.zeros((len(carriers), n_tips), np.bool_)
    tempo, tries = 0.0, 0
    # The warm-up turns are negative. They write to row 0, which turn 0 then overwrites.
    for turn in range(-_WARM_UP_ROWS if len(rows) else 0, len(rows)):
        r = max(turn, 0)
        best_mismatch = np.inf
        is_hard = tries > MAX_TRIES_IF_HARD * r + MAX_TRIES
        for _ in range(MAX_TRIES_IF_HARD if is_hard else MAX_TRIES):
            if process.is_markov:
                row = _markov_row(process, changes[r], tempo, carriers[r], rng)
            else:
                values = _brownian_values(process, tempo, rng)
                row = _above_rank(values, values.copy(), n_tips - carriers[r])
            n_changes = count_row_changes(process.counting_parent, row)
            tries += 1
            tempo = _adjust_tempo(tempo, np.log((changes[r] + 1) / (n_changes + 1)), tries)
            # A mismatch of 1 is the edge of the tolerance. Being off by one is always tolerated.
            minority = min(carriers[r], n_tips - carriers[r])
            carriers_mismatch = abs(row.sum() - carriers[r]) / max(1.0, TOLERANCE * minority)
            changes_mismatch = abs(n_changes - changes[r]) / max(1.0, TOLERANCE * changes[r])
            mismatch = max(carriers_mismatch, changes_mismatch)
            if mismatch < best_mismatch:
                best_mismatch = mismatch
                for tip in range(n_tips):
                    rows[r, tip] = row[tip]
            if mismatch <= 1:
                break
    return rows


@arrays.compiled
def _draw_ranks(process: _Process, n_rows: int, target: RankTarget, rng: Rng) -> Ints:
    strata, splits, changes = target
    rows = np.zeros((n_rows, process.n_tips), np.int32)
    row = np.empty(process.n_tips, np.bool_)
    tempo, tries = 0.0, 0
    for turn in range(-_WARM_UP_ROWS if n_rows else 0, n_rows):
        r = max(turn, 0)
        best_mismatch = np.inf
        is_hard = tries > MAX_RANK_TRIES_IF_HARD * r + MAX_TRIES
        for _ in range(MAX_RANK_TRIES_IF_HARD if is_hard else MAX_RANK_TRIES):
            if process.is_markov:
                values = _jump_values(process, changes.max(), tempo, rng)
            else:
                values = _brownian_values(process, tempo, rng)
            ranks, shortfall = _ranks_by_stratum(values, strata), 0.0
            for i in range(len(splits)):
                for tip in range(len(row)):
                    row[tip] = splits[i, ranks[tip]]
                n_changes = count_row_changes(process.counting_parent, row)
                shortfall += np.log((changes[i] + 1) / (n_changes + 1)) / len(splits)
            tries += 1
            tempo = _adjust_tempo(tempo, shortfall, tries)
            if abs(shortfall) < best_mismatch:
                best_mismatch = abs(shortfall)
                for tip in range(len(row)):
                    rows[r, tip] = ranks[tip]
            if best_mismatch <= TOLERANCE:
                break
    return rows


@arrays.compiled_helper
def _ranks_by_stratum(values: Floats, strata: Ints) -> Ints:
    """Rank the tips from 0, by their stratum first and then by their value."""
    next_rank = np.zeros(len(values) + 1, np.int64)
    for stratum in strata:
        next_rank[stratum + 1] += 1
    for stratum in range(len(values)):
        next_rank[stratum + 1] += next_rank[stratum]
    ranks = np.empty(len(values), np.int64)
    for tip in np.argsort(values):
        ranks[tip] = next_rank[strata[tip]]
        next_rank[strata[tip]] += 1
    return ranks


@arrays.compiled_helper
def _adjust_tempo(tempo: float, shortfall: float, tries: int) -> float:
    """Move the tempo by a Robbins-Monro step. `shortfall` is ln(changes wanted / changes made)."""
    return float(min(max(tempo + shortfall * max(_MIN_STEP, tries**-0.5), _MIN_TEMPO), _MAX_TEMPO))


@arrays.compiled_helper
def _random_pieces(process: _Process, changes: int, tempo: float, rng: Rng) -> tuple[Ints, int]:
    """Break the tree at the points of a Poisson process. Return each node's piece, and the count.

    At tempo 0 there are about twice as many points as `changes` are wanted, because the pieces on
    the two sides of a point often get the same state.
    """
    rate = 2 * changes * np.exp(tempo)
    piece, n_pieces = np.zeros(len(process.parent), np.int64), 1
    wait = rng.standard_exponential()
    for node in range(len(piece) - 2, -1, -1):
        wait -= rate * process.length[node]
        piece[node] = piece[process.parent[node]]
        if wait < 0:
            piece[node] = n_pieces
            n_pieces += 1
            wait = rng.standard_exponential()
    return piece, n_pieces


@arrays.compiled_helper
def _markov_row(process: _Process, changes: int, tempo: float, carriers: int, rng: Rng) -> Bools:
    """Give random pieces of the tree the rarer state, until it has about the right count."""
    piece, n_pieces = _random_pieces(process, changes, tempo, rng)
    size = np.zeros(n_pieces, np.int64)
    for tip in range(process.n_tips):
        size[piece[tip]] += 1
    is_rarer, undrawn = np.zeros(n_pieces, np.bool_), np.arange(n_pieces)
    n_missing = min(carriers, process.n_tips - carriers)
    for n_undrawn in range(n_pieces, 0, -1):
        i = int(rng.random() * n_undrawn)
        drawn, undrawn[i] = undrawn[i], undrawn[n_undrawn - 1]
        # A piece is taken if that brings the count nearer to the target, even by overshooting.
        if size[drawn] < 2 * n_missing:
            is_rarer[drawn] = True
            n_missing -= size[drawn]
    row = np.empty(process.n_tips, np.bool_)
    for tip in range(len(row)):
        # If carriers are the majority, the rarer state is absence.
        row[tip] = is_rarer[piece[tip]] ^ (2 * carriers > len(row))
    return row


@arrays.compiled_helper
def _jump_values(process: _Process, changes: int, tempo: float, rng: Rng) -> Floats:
    """Return the tips' values of a number that is drawn afresh in each piece, plus noise."""
    piece, n_pieces = _random_pieces(process, changes, _TEMPO_OF_JUMPS, rng)
    noise = _NOISE_AT_ZERO_TEMPO * np.exp(tempo)
    level, values = np.empty(n_pieces), np.empty(process.n_tips)
    for i in range(n_pieces):
        level[i] = rng.random()
    for tip in range(len(values)):
        values[tip] = level[piece[tip]] + noise * rng.standard_normal()
    return values


@arrays.compiled_helper
def _brownian_values(process: _Process, tempo: float, rng: Rng) -> Floats:
    """Return the tips' values under Brownian motion whose rate changes exponentially with depth."""
    decay = _DECAY_AT_ZERO_TEMPO - _DECAY_PER_TEMPO * tempo
    values = np.zeros(len(process.parent))
    for node in range(len(values) - 2, -1, -1):
        deviation = np.sqrt(process.length[node] * np.exp(-decay * process.start_depth[node]))
        values[node] = values[process.parent[node]] + deviation * rng.standard_normal()
    return values[: process.n_tips]


@arrays.compiled_helper
def _above_rank(values: Floats, scratch: Floats, rank: int) -> Bools:
    """Mark all but the lowest `rank` values. `scratch` holds the same values, and is reordered."""
    threshold = _select(scratch, rank)
    row = np.empty(len(values), np.bool_)
    for tip in range(len(values)):
        row[tip] = values[tip] >= threshold
    return row


@arrays.compiled_helper_no_alloc
def _select(values: Floats, rank: int) -> float:
    """Return the value of this rank, from 0, by Hoare's quickselect. It reorders `values`.

    `numpy.partition` does the same, but takes Numba ten times as long to compile.
    """
    low, high = 0, len(values) - 1
    while low < high:
        pivot, i, j = values[rank], low, high
        while i <= j:
            while values[i] < pivot:
                i += 1
            while values[j] > pivot:
                j -= 1
            if i <= j:
                values[i], values[j] = values[j], values[i]
                i, j = i + 1, j - 1
        low = i if j < rank else low
        high = j if rank < i else high
    return float(values[rank])
