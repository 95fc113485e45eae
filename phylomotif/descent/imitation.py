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
    depth = history.depths()
    return _imitate(
        tree.parent,
        history.parent,
        history.length / history.length.sum(),
        (depth / depth.max())[history.parent],
        len(tree.tips),
        model == "markov",
        carriers,
        changes,
        rng,
    )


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
            # Robbins and Monro's rule moves the pace towards the one that gives these changes.
            tries += 1
            pace += np.log((changes[r] + 1) / (made + 1)) * max(0.1, tries**-0.5)
            pace = min(max(pace, -5.0), 4.0)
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
def _redrawn(
    parent: Ints, length: Floats, rate: float, tips: int, carriers: int, rng: np.random.Generator
) -> Bools:
    """Cut each branch at this `rate`, and fill random pieces with the rarer state."""
    piece, pieces, wait = np.zeros(len(parent), np.int64), 1, rng.standard_exponential()
    for node in range(len(parent) - 2, -1, -1):
        wait -= rate * length[node]
        piece[node] = piece[parent[node]]
        if wait < 0:
            piece[node], pieces, wait = pieces, pieces + 1, rng.standard_exponential()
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
def _highest(
    parent: Ints,
    length: Floats,
    depth: Floats,
    slowing: float,
    tips: int,
    carriers: int,
    rng: np.random.Generator,
) -> Bools:
    """The rate falls by exp(`slowing`) from root to tips, which makes changes fewer and deeper."""
    value = np.zeros(len(parent))
    for node in range(len(parent) - 2, -1, -1):
        spread = np.sqrt(length[node] * np.exp(-slowing * depth[node]))
        value[node] = value[parent[node]] + spread * rng.standard_normal()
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
