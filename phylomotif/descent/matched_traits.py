"""Characters with no cause that are as common, and change as often, as given ones."""

from typing import Literal

import numpy as np

from phylomotif.compute.arrays import Bools, Floats, Ints, compiled, inner, light
from phylomotif.data.tree import Tree
from phylomotif.descent.parsimony import fewest_changes

Model = Literal["markov", "threshold"]
MODELS: tuple[Model, ...] = ("markov", "threshold")

#: How far an imitation may be off, as a share of the changes and of the rarer state's count.
SLACK = 0.1
#: If so many tries give none within the slack, the nearest is taken. The second number holds while
#: the tries so far average more than it, as when no imitation can come near.
TRIES, FEWEST_TRIES = 300, 30
#: Imitations that are made first and dropped, while the pace of change is being learnt.
_WARM_UP = 3


def imitate(
    tree: Tree, history: Tree, model: Model, carriers: Ints, changes: Ints, rng: np.random.Generator
) -> Bools:
    """A row for each of `carriers`, with about so many carriers and `changes` on `tree`.

    The rows evolve on `history`, which has the same tips. Under `markov` the state is drawn afresh
    at random points along the branches. Under `threshold` the carriers are the tips at which a
    Brownian character is highest. Rows are made quickest when their neighbours are alike.
    """
    tips, markov = len(tree.tips), model == "markov"
    return _imitate(tree.parent, *_branches(history), tips, markov, carriers, changes, rng)


def imitate_ranks(
    tree: Tree,
    history: Tree,
    model: Model,
    rows: int,
    lows: Ints,
    changes: Ints,
    rng: np.random.Generator,
) -> Ints:
    """Rankings of the tips by numeric characters, whose lowest `lows[i]` have about `changes[i]`.

    Under `markov` the number jumps at random points, and under `threshold` it is Brownian.
    """
    shape, markov = (rows, len(tree.tips)), model == "markov"
    return _imitate_ranks(tree.parent, *_branches(history), shape, markov, lows, changes, rng)


def _branches(history: Tree) -> tuple[Ints, Floats, Floats]:
    """Each node's parent, its share of the tree's length, and its parent's share of the depth."""
    depth, parent = history.depths(), history.parent
    return parent, history.length / history.length.sum(), (depth / depth.max())[parent]


@compiled
def _imitate_ranks(
    counted_on: Ints,
    parent: Ints,
    length: Floats,
    depth: Floats,
    shape: tuple[int, int],
    markov: bool,
    lows: Ints,
    changes: Ints,
    rng: np.random.Generator,
) -> Ints:
    rows, tips = np.zeros(shape, np.int32), shape[1]
    row, pace, tries = np.empty(tips, np.bool_), 0.0, 0
    nearest_values: Floats = np.empty(tips)
    for turn in range(-_WARM_UP if len(rows) else 0, len(rows)):
        nearest = np.inf
        for _ in range(FEWEST_TRIES if tries <= 5 * max(turn, 0) + TRIES else 5):
            if markov:
                piece, pieces = _pieces(parent, length, 2 * changes.max() * np.exp(pace), rng)
                level = np.empty(pieces)
                for each in range(pieces):
                    level[each] = rng.random()
                values: Floats = np.empty(tips)
                for tip in range(tips):
                    values[tip] = level[piece[tip]] + 1e-9 * rng.random()
            else:
                values = _brownian(parent, length, depth, 5 - 10 * pace, rng)[:tips]
            shortfall, shuffled = 0.0, values.copy()
            for i in range(len(lows)):
                cut = _of_rank(shuffled, lows[i])
                for tip in range(tips):
                    row[tip] = values[tip] >= cut
                shortfall += np.log((changes[i] + 1) / (fewest_changes(counted_on, row) + 1))
            tries, shortfall = tries + 1, shortfall / len(lows)
            pace = _paced(pace, shortfall, tries)
            if abs(shortfall) < nearest:
                nearest, nearest_values = abs(shortfall), values.copy()
            if nearest <= SLACK:
                break
        for rank, tip in enumerate(np.argsort(nearest_values)):
            rows[max(turn, 0), tip] = rank
    return rows


@inner
def _paced(pace: float, shortfall: float, tries: int) -> float:
    """Robbins and Monro's rule, which moves the pace towards the one that gives enough changes."""
    return float(min(max(pace + shortfall * max(0.1, tries**-0.5), -5.0), 4.0))


@compiled
def _imitate(
    counted_on: Ints,
    parent: Ints,
    length: Floats,
    depth: Floats,
    tips: int,
    markov: bool,
    carriers: Ints,
    changes: Ints,
    rng: np.random.Generator,
) -> Bools:
    rows = np.zeros((len(carriers), tips), np.bool_)
    pace, tries = 0.0, 0
    for turn in range(-_WARM_UP if len(rows) else 0, len(rows)):
        r, nearest = max(turn, 0), np.inf
        slack = max(1.0, SLACK * min(carriers[r], tips - carriers[r]))
        for _ in range(TRIES if tries <= FEWEST_TRIES * r + TRIES else FEWEST_TRIES):
            if markov:
                row = _redrawn(
                    parent, length, 2 * changes[r] * np.exp(pace), tips, carriers[r], rng
                )
            else:
                row = _highest(parent, length, depth, 5 - 10 * pace, tips, carriers[r], rng)
            made = fewest_changes(counted_on, row)
            tries += 1
            pace = _paced(pace, np.log((changes[r] + 1) / (made + 1)), tries)
            misfit = max(
                abs(row.sum() - carriers[r]) / slack,
                abs(made - changes[r]) / max(1.0, SLACK * changes[r]),
            )
            if misfit < nearest:
                nearest = misfit
                for tip in range(tips):
                    rows[r, tip] = row[tip]
            if misfit <= 1:
                break
    return rows


@inner
def _pieces(
    parent: Ints, length: Floats, rate: float, rng: np.random.Generator
) -> tuple[Ints, int]:
    """Cut each branch at this `rate`. Give each node's piece, and how many there are."""
    piece, pieces, wait = np.zeros(len(parent), np.int64), 1, rng.standard_exponential()
    for node in range(len(parent) - 2, -1, -1):
        wait -= rate * length[node]
        piece[node] = piece[parent[node]]
        if wait < 0:
            piece[node], pieces, wait = pieces, pieces + 1, rng.standard_exponential()
    return piece, pieces


@inner
def _redrawn(
    parent: Ints, length: Floats, rate: float, tips: int, carriers: int, rng: np.random.Generator
) -> Bools:
    """Fill random pieces of the tree with the rarer state."""
    piece, pieces = _pieces(parent, length, rate, rng)
    size, order = np.zeros(pieces, np.int64), np.arange(pieces)
    for tip in range(tips):
        size[piece[tip]] += 1
    filled, wanted = np.zeros(pieces, np.bool_), min(carriers, tips - carriers)
    for left in range(pieces, 0, -1):
        drawn = int(rng.random() * left)
        chosen, order[drawn] = order[drawn], order[left - 1]
        if size[chosen] < 2 * wanted:
            filled[chosen], wanted = True, wanted - size[chosen]
    row = np.empty(tips, np.bool_)
    for tip in range(tips):
        row[tip] = filled[piece[tip]] ^ (2 * carriers > tips)
    return row


@inner
def _brownian(
    parent: Ints, length: Floats, depth: Floats, slowing: float, rng: np.random.Generator
) -> Floats:
    """The rate falls by exp(`slowing`) from root to tips, which makes changes fewer and deeper."""
    value = np.zeros(len(parent))
    for node in range(len(parent) - 2, -1, -1):
        spread = np.sqrt(length[node] * np.exp(-slowing * depth[node]))
        value[node] = value[parent[node]] + spread * rng.standard_normal()
    return value


@inner
def _highest(
    parent: Ints,
    length: Floats,
    depth: Floats,
    slowing: float,
    tips: int,
    carriers: int,
    rng: np.random.Generator,
) -> Bools:
    value = _brownian(parent, length, depth, slowing, rng)
    cut, row = _of_rank(value[:tips].copy(), tips - carriers), np.empty(tips, np.bool_)
    for tip in range(tips):
        row[tip] = value[tip] >= cut
    return row


@light
def _of_rank(values: Floats, rank: int) -> float:
    """Hoare's selection, in place. `numpy.partition` takes Numba ten times as long to compile."""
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
        low, high = i if j < rank else low, j if rank < i else high
    return float(values[rank])
