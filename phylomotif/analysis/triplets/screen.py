"""The screen that sets nearly all triplets aside without a logarithm, and provably loses none.

Write q for the share of a cell that has c, h for the binary entropy, H for the entropy of c and
t for the threshold. A rule either sets one cell against the other three, or is XOR.

*One cell against three.* ΔU·H = I(c;f) − I(c;a) <= I(c;f|a), and given a, f varies only between
that cell and its neighbour along b. The same holds with a and b swapped. So c must take a large
step between two neighbouring cells along b, and along a too.

*XOR.* ΔU·H <= I(c;f), so c must take a large step between the odd and the even cells.

Balanced: information is convex in the two shares, so a step of d between equal weights carries
at most J(d) = h(d/2) − h(d)/2, its value when one share is 0. The step also keeps the mean of c
at least d/4 (XOR: d/2) from 0 and 1. Hence t <= J(d) / 2h(d/4), or t <= J(d) / h(d/2) for XOR.
Both rise with d, as J is convex and h concave, which gives the least steps. Triplets that pass
meet t <= J(d) / 2H, or J(d) / H, again with the actual mean m of c. There J(d), and 1 − H as a
function of (1 − 2m)², are power series whose coefficients are positive and sum to 1. Rounding
the first ones up and giving the rest to the next power bounds both from above.

Raw: H is fixed for each c. A step of d between cells of total weight w, split in shares s and
1 − s, carries at most w·h(s)·d. For XOR, I(c;f) <= log2(1 + r²) with r the correlation.

No bound changes if a profile is complemented, so the scan keeps the rarer state of each.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from phylomotif.analysis.triplets.lanes import WIDTH, common_bits, inlined, load, store
from phylomotif.analysis.triplets.logic import entropy
from phylomotif.compute.arrays import Array, Floats, Ints, compiled, light, popcount

#: Inputs b are taken in tiles of this many, whose pair counts with every c are kept at hand.
TILE = 256

# Every bound is eased by this much, which is far more than float32 rounding can move a step.
_SLACK = 1e-5
_ONES, CORNER, _XOR = range(3)


def limits(ones: Ints, genomes: int, *, threshold: float, raw: bool) -> Floats:
    """Rows of each c's carriers and its least steps for a corner and for XOR, padded to lanes."""
    threshold = max(threshold, 0.0)
    table = np.full((3, padded(len(ones))), np.inf, np.float32)
    table[_ONES] = 0
    used = table[:, : len(ones)]
    used[_ONES] = ones
    if raw:
        mean = ones / genomes
        bits = threshold * np.array([entropy(share) for share in mean])
        used[CORNER], used[_XOR] = bits, np.sqrt((2**bits - 1) * mean * (1 - mean))
    else:
        used[CORNER] = _least(lambda d: _most_information(d) / (2 * entropy(d / 4)), threshold)
        used[_XOR] = _least(lambda d: _most_information(d) / entropy(d / 2), threshold)
    used[[CORNER, _XOR]] -= _SLACK
    return table


def padded(columns: int) -> int:
    """The next whole number of lanes."""
    return -(-columns // WIDTH) * WIDTH


def _most_information(step: float) -> float:
    return entropy(step / 2) - entropy(step) / 2


def _least(rising: Callable[[float], float], target: float) -> float:
    """A step from 0 to 1 below which a rising function stays under `target`."""
    low, high = 0.0, 1.0
    for _ in range(30):
        middle = (low + high) / 2
        low, high = (middle, high) if rising(middle) < target else (low, middle)
    return low


@light
def _fills_cells(with_a: float, with_b: float, both: float, genomes: int, min_cell: int) -> bool:
    return min(both, with_a - both, with_b - both, genomes - with_a - with_b + both) >= min_cell


@compiled
def partners(words: Array, table: Floats, genomes: int, min_cell: int, tile: int) -> Ints:
    """For each a, how many later b in the tile that starts at `tile` fill all four cells."""
    end = min(tile + TILE, words.shape[1])
    found, shared = np.zeros(end, np.int64), np.empty((1, TILE), np.float32)
    for a in range(end):
        if table[_ONES, a] >= 2 * min_cell:
            for b in range(tile, end, WIDTH):
                store(shared, 0, b - tile, common_bits(words, a, words, b, len(words)))
            for b in range(max(tile, a + 1), end):
                both = shared[0, b - tile]
                found[a] += _fills_cells(table[_ONES, a], table[_ONES, b], both, genomes, min_cell)
    return found


@light
def _within(words: Array, a: int, start: Any, stop: int, out: Array) -> int:
    """Pack the columns from `start` to `stop` again, on the carriers of `a` alone.

    Counts of a & b & c then need at most half of the words, and a third on average.
    """
    kept = 0
    for word in range(len(words)):
        source = words[word, start:stop]
        for bit in range(32):
            if words[word, a] >> bit & 1:
                target = out[kept // 32]
                down, up = np.uint32(bit), np.uint32(kept % 32)
                if up == 0:
                    for column in range(stop - start):
                        target[column] = 0
                for column in range(stop - start):
                    target[column] |= (source[column] >> down & np.uint32(1)) << up
                kept += 1
    return (kept + 31) // 32


@light
def _step_weight(one: float, other: float, genomes: int) -> np.float32:
    return np.float32((one + other) / genomes * entropy(np.float64(one) / (one + other)))


@inlined
def _information(step: Any) -> Any:
    """At least J(step), for lanes."""
    return step * (0.5 + step * (0.181 + step * (0.091 + step * (0.053 + step * 0.175))))


@inlined
def _entropy_lost(square: Any) -> Any:
    """At least 1 − h(m), for lanes of (1 − 2m)²."""
    return square * (0.722 + square * (0.121 + square * 0.157))


@compiled
def scan(
    words: Array,
    table: Floats,
    genomes: int,
    min_cell: int,
    threshold: float,
    raw: bool,
    once: bool,
    chosen: int,
    span: Ints,
    room: int,
) -> tuple[Ints, int]:
    """The triplets of a span that pass the screen, and the position at which the scan stopped.

    Column i of `words` is profile i in 32-bit words. `span` is (tile, start, stop), in which the
    pair (a, b) has position a * TILE + b - tile. The scan stops early once `room` triplets have
    passed. A triplet counts only if it has one of the first `chosen` profiles. With `once`, c
    comes after b, so that three profiles meet in one order only.
    """
    tile, start, stop = span[0], span[1], span[2]
    size, end = words.shape[1], min(tile + TILE, words.shape[1])
    found, passed = np.empty((room + size, 3), np.int32), 0
    few = -(-chosen // WIDTH) * WIDTH
    most = size if start // TILE < chosen else few
    with_b, with_a = np.empty((TILE, most), np.float32), np.empty((1, most), np.float32)
    for b in range(tile, end):
        for c in range(0, most, WIDTH):
            store(with_b, b - tile, c, common_bits(words, b, words, c, len(words)))
    inputs, outputs = np.empty((len(words), TILE), np.uint32), np.empty_like(words)
    pair = np.empty((1, TILE), np.float32)

    for a in range(start // TILE, -(-stop // TILE)):
        ones, reach, depth = table[_ONES, a], size if a < chosen else few, 0
        if ones < 2 * min_cell or (once and a >= chosen):
            continue
        for b in range(tile, end, WIDTH):
            store(pair, 0, b - tile, common_bits(words, a, words, b, len(words)))
        base = a * TILE - tile
        for b in range(max(tile, a + 1, start - base), min(end, stop - base)):
            n11 = pair[0, b - tile]
            if not _fills_cells(ones, table[_ONES, b], n11, genomes, min_cell):
                continue
            if passed >= room:
                return found[:passed].copy(), base + b
            if depth == 0:
                depth = _within(words, a, tile, end, inputs)
                _within(words, a, np.int64(0), reach, outputs)
                for c in range(0, reach, WIDTH):
                    store(with_a, 0, c, common_bits(words, a, words, c, len(words)))
            n10, n01 = ones - n11, table[_ONES, b] - n11
            n00 = np.float32(genomes) - ones - n01
            one = np.float32(1)
            r00, r01, r10, r11 = one / n00, one / n01, one / n10, one / n11
            r_odd, r_even = one / (n01 + n10), one / (n00 + n11)
            w_xor = w0_ = w1_ = w_0 = w_1 = one
            if raw:
                w_xor = np.float32(np.sqrt((n01 + n10) * (n00 + n11)) / genomes)
                w0_, w1_ = _step_weight(n00, n01, genomes), _step_weight(n10, n11, genomes)
                w_0, w_1 = _step_weight(n00, n10, genomes), _step_weight(n01, n11, genomes)

            after = b if once else -1
            for c in range((after + 1) // WIDTH * WIDTH, reach, WIDTH):
                k11 = common_bits(inputs, b - tile, outputs, c, depth)
                ka = load(with_a, 0, c)
                k10, k01 = ka - k11, load(with_b, b - tile, c) - k11
                k00 = load(table, _ONES, c) - ka - k01
                q00, q01, q10, q11 = k00 * r00, k01 * r01, k10 * r10, k11 * r11
                if raw:
                    along_b = max(abs(q00 - q01) * w0_, abs(q10 - q11) * w1_)
                    along_a = max(abs(q00 - q10) * w_0, abs(q01 - q11) * w_1)
                    xor = abs((k01 + k10) * r_odd - (k00 + k11) * r_even) * w_xor
                else:
                    low, high = q00 - q01, q10 - q11
                    along_b = max(abs(low), abs(high))
                    along_a = max(abs(q00 - q10), abs(q01 - q11))
                    xor = abs(low - high) * 0.5
                step = min(along_a, along_b)
                corners, xors = step >= load(table, CORNER, c), xor >= load(table, _XOR, c)
                if not corners | xors:
                    continue
                if not raw:
                    skew = (q00 + q01 + q10 + q11) * 0.5 - 1
                    least = (1 - _entropy_lost(skew * skew)) * np.float32(threshold) - _SLACK
                    corners &= _information(step) >= 2 * least
                    xors &= _information(xor) >= least
                marks = corners | xors
                while marks:
                    hit = c + popcount(np.uint64((marks & -marks) - 1))
                    marks &= marks - 1
                    if hit != a and hit != b and hit > after and min(a, hit) < chosen:
                        found[passed, 0], found[passed, 1], found[passed, 2] = a, b, hit
                        passed += 1
    return found[:passed].copy(), stop
