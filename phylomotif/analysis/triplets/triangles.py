"""Rules in which c rises or falls with each input, found from the correlations of contrasts.

Noisy copies of one thing agree with each other whichever is held constant. The inputs of a rule do
not: given c, the one makes the other less likely. So a rule is a triangle whose three partial
correlations have a negative product. Its counts must say so too. A sharp rule of inputs that are
not alike needs the counts alone.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from phylomotif.analysis.triplets import logic
from phylomotif.analysis.triplets.search import HIT, scored_hits
from phylomotif.analysis.triplets.support import (
    AGAINST,
    APART,
    ENOUGH_GENOMES,
    LINK,
    are_sharp,
    graded,
    support,
)
from phylomotif.compute.arrays import Array, Bits, Bools, Floats, Ints, compiled
from phylomotif.compute.blocks import Block, Runner
from phylomotif.descent.contrasts import Contrasts

_ROWS_PER_BLOCK = 200
#: A block keeps at most so many triangles. If it has more, it raises its own floor.
_ROOM = 1 << 17
#: So many pairs of inputs are tried for the average c of a sharp rule.
_PAIRS = 400
#: How many standard errors the counts of a rule must be from those of noisy copies. Fewer do
#: if two of its profiles correlate by under `UNLIKE`, since copies would be more alike.
LEAST_Z, LEAST_Z_IF_UNLIKE, UNLIKE = 3.0, 2.0, 0.3


@dataclass(frozen=True)
class Triangles:
    """The rules among some profiles. Each has a `chosen` one, and exactly one from `decoys` on.

    `link` is their `least_link`.
    """

    bits: Bits
    genomes: int
    contrasts: Contrasts
    correlation: Floats
    chosen: Bools
    decoys: int
    min_cell: int
    min_delta_u: float | None
    raw: bool
    link: float

    def hits(self, floor: float, runner: Runner, label: str) -> Iterator[tuple[Array, float]]:
        """Arrays of `HIT`, each with the support from which it is complete: `floor` if it can."""
        blocks = len(self.bits) // _ROWS_PER_BLOCK + 1
        for found, reached in runner(label, _block, (self, floor, blocks), blocks):
            yield found, float(reached)


def least_link(correlation: Floats, genomes: int) -> float:
    """How well the inputs of a sharp rule must follow c for it to be sought.

    It rises where many profiles go together, as in a pangenome, to bound the search.
    """
    link, most = LINK if genomes < ENOUGH_GENOMES else 2.0, 2 * _PAIRS * len(correlation)
    while link < 1 and (((abs(correlation) >= link).sum(axis=1) - 1.0) ** 2).sum() > most:
        link *= 1.15
    return link


def _block(shared: tuple[Triangles, float, int], block: int) -> Block:
    own, floor, blocks = shared
    rows = np.arange(block, own.decoys, blocks)
    members, supports = np.empty((_ROOM, 3), np.int32), np.empty(_ROOM)
    while (
        size := _search(
            own.correlation, own.chosen, rows, own.decoys, floor, own.link, members, supports
        )
    ) < 0:
        floor = float(np.median(supports)) + 1e-6
    found = _as_rules(own, members[:size])
    return found[found["score"] >= floor], np.array(floor)


def _as_rules(own: Triangles, members: Ints) -> Array:
    """Each three as the rule with the fewest exceptions, if any of them can be the output."""
    members = members[beyond_copies(logic.tabulate(own.bits, own.genomes, members))]
    forms = [_with_output(own, members[:, order]) for order in ([0, 1, 2], [0, 2, 1], [1, 2, 0])]
    rules, exceptions = map(np.array, zip(*forms, strict=True))
    found = rules[exceptions.argmin(axis=0), np.arange(len(members))]
    found = np.asarray(found[np.isfinite(exceptions.min(axis=0))], HIT)
    found["score"] = _graded(own.correlation, np.ascontiguousarray(found["members"]))
    is_sharp = are_sharp(found, own.genomes)
    found["score"][is_sharp] = support(own.contrasts, own.bits, found[is_sharp])
    return found


@compiled
def beyond_copies(counts: Ints) -> Bools:
    """For each eight counts, whether each two profiles go together, or apart, given the third.

    The test is Mantel and Haenszel's. The product of the three signs must be negative.
    """
    passes = np.empty(len(counts), np.bool_)
    for t in range(len(counts)):
        least, product, needed = np.inf, 1.0, LEAST_Z
        for third, one, two in ((1, 2, 4), (2, 4, 1), (4, 1, 2)):
            excess, variance = 0.0, 1e-12
            neither = first = second = both = 0.0
            for state in (0, third):
                w, x = float(counts[t, state]), float(counts[t, state + one])
                y, z = float(counts[t, state + two]), float(counts[t, state + one + two])
                n = max(w + x + y + z, 2.0)
                excess += (w * z - x * y) / n
                variance += (w + x) * (y + z) * (w + y) * (x + z) / (n * n * (n - 1))
                neither, first, second, both = neither + w, first + x, second + y, both + z
            least, product = min(least, abs(excess) / np.sqrt(variance)), product * excess
            margins = (neither + first) * (second + both) * (neither + second) * (first + both)
            if abs(neither * both - first * second) < UNLIKE * np.sqrt(margins):
                needed = LEAST_Z_IF_UNLIKE
        passes[t] = product < 0 and least >= needed
    return passes


@compiled
def _graded(r: Floats, members: Ints) -> Floats:
    supports = np.empty(len(members))
    for t in range(len(members)):
        a, b, c = members[t, 0], members[t, 1], members[t, 2]
        supports[t] = graded(float(r[a, b]), float(r[a, c]), float(r[b, c]))
    return supports


def _with_output(own: Triangles, members: Ints) -> tuple[Array, Floats]:
    """The best type of each row (a, b, c), and how many break it: infinitely many if it is unfit.

    A rule must go in the directions of its partial correlations. One cell may be too small: that
    of both inputs for alternatives, or that of neither for parts that are needed together.
    """
    members = np.ascontiguousarray(members)
    counts = logic.tabulate(own.bits, own.genomes, members)
    is_small = counts[:, ::2] + counts[:, 1::2] < own.min_cell
    kept = ~(is_small[:, 1] | is_small[:, 2] | is_small[:, 0] & is_small[:, 3])
    rules, exceptions = np.zeros(len(members), HIT), np.full(len(members), np.inf)
    found = scored_hits(own.bits, own.genomes, members[kept], raw=own.raw, min_cell=own.min_cell)
    (a, b, c), r, types, is_small = (
        found["members"].T,
        own.correlation,
        found["type"],
        is_small[kept],
    )
    fits = (r[a, c] - r[a, b] * r[b, c]) * logic.DIRECTIONS[types, 0] > 0
    fits &= (r[b, c] - r[a, b] * r[a, c]) * logic.DIRECTIONS[types, 1] > 0
    fits &= (~is_small[:, 0] | (types == 1)) & (~is_small[:, 3] | (types == 3) | (types == 4))
    if own.min_delta_u is not None:
        fits &= found["delta_u"] >= own.min_delta_u
    counts = logic.tabulate(own.bits, own.genomes, np.ascontiguousarray(found["members"]))
    broken = np.where(logic.PREDICTS[types], counts[:, ::2], counts[:, 1::2]).sum(axis=1)
    # "a iff c and not b" excuses some that break "c iff a or b", so it must do far better.
    broken = broken * np.where(types >= 5, 2, 1)
    rules[kept], exceptions[kept] = found, np.where(fits, broken, np.inf)
    return rules, exceptions


@compiled
def _search(
    r: Floats,
    chosen: Bools,
    rows: Ints,
    decoys: int,
    floor: float,
    sharp: float,
    members: Ints,
    supports: Floats,
) -> int:
    """Fill in each three rows that may have this support, and count them; -1 if they do not fit.

    Each is reached from its strongest side, which has a correlation of at least f / (1 + f), or a
    sharp rule's link.
    """
    found, size, one = 0, len(r), np.float32(1)
    weakest, likely = np.float32(0.99 * (floor / AGAINST) ** 2), np.empty(size, np.bool_)
    link, apart = np.float32(0.999 * max(sharp, floor / AGAINST)), np.float32(1.001 * APART)
    for i in rows:
        for j in range(i + 1, size):
            x = r[i, j]
            if not min(0.999 * floor / (1 + floor), link) <= abs(x) < 0.99999:
                continue
            first, last = (decoys, size) if j < decoys < size else (0, decoys)
            of_i, of_j, limit, left, some = r[i, first:], r[j, first:], abs(x), one - x * x, False
            for k in range(last - first):
                y, z = of_i[k], of_j[k]
                u, v = y - x * z, z - x * y
                more, less = max(abs(y), abs(z)), min(abs(y), abs(z))
                is_negative = (
                    (u * v * (x - y * z) < 0)
                    & (u * u >= weakest * left * (one - z * z))
                    & (v * v >= weakest * left * (one - y * y))
                )
                likely[k] = (more <= limit) & (
                    is_negative | (more >= link) & (less <= apart * more)
                )
                some |= likely[k]
            for k in range(first, last if some else first):
                if not likely[k - first] or not (chosen[i] or chosen[j] or chosen[k]):
                    continue
                y, z = r[i, k], r[j, k]
                # Of equally strong sides, the one with the earliest rows counts.
                if k in (i, j) or (abs(y) == limit and k < j) or (abs(z) == limit and k < i):
                    continue
                bound, more = graded(float(x), float(y), float(z)), max(abs(y), abs(z))
                if more >= link and min(abs(y), abs(z)) <= apart * more:
                    bound = max(bound, 1.001 * AGAINST * more)
                if bound >= floor:
                    if found == len(supports):
                        return -1
                    low, high = min(i, k), max(j, k)
                    members[found, 0], members[found, 1] = low, i + j + k - low - high
                    members[found, 2], supports[found] = high, bound
                    found += 1
    return found
