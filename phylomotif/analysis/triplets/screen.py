"""A quick screen that rejects nearly all triplets without a logarithm, and provably loses no hit.

Write q for the share of a cell that has c, h for the binary entropy, H for the entropy of c, I for
mutual information, and t for the threshold of ΔU. A *step* is a difference between two values of q.
A rule f either sets one cell against the other three, which is a *corner* rule, or is XOR.

*Corner rules.* ΔU·H <= I(c;f) − I(c;a) <= I(c;f|a). Given a, f varies only between the corner cell
and its neighbour along b. The same holds with a and b swapped. So q must take a large step between
two neighbouring cells along b, and also along a.

*XOR.* ΔU·H <= I(c;f), so q must take a large step between the cells with one input and the others.

*Balanced scores.* Information is convex in the two shares, so a step of d between equal weights
carries at most J(d) = h(d/2) − h(d)/2, which is its value when one share is 0. The step also keeps
the mean of c at least d/4 away from 0 and 1, or d/2 for XOR. So t <= J(d) / 2h(d/4) for a corner,
and t <= J(d) / h(d/2) for XOR. Both bounds rise with d, as J is convex and h is concave, so each
gives a minimum step. A triplet that has such a step is tested again, by t <= J(d) / 2H or
t <= J(d) / H, with H taken from the actual mean m of c. For that, J(d), and 1 − H as a function of
(1 − 2m)², are written as power series, whose coefficients are positive and sum to 1. Rounding the
first coefficients up, and giving the rest to the next power, bounds both from above.

*Raw scores.* H is fixed for each c. A step of d between two cells of total weight w, which is split
in the shares s and 1 − s, carries at most w·h(s)·d. For XOR, I(c;f) <= log2(1 + r²), where r is the
correlation of c and f.

No bound changes if a profile is complemented, so the screen stores the rarer state of each.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from phylomotif.analysis.triplets.logic import entropy
from phylomotif.analysis.triplets.simd import WIDTH, common_bits, inlined, load, store
from phylomotif.compute import arrays
from phylomotif.compute.arrays import Array, Bools, Floats, Ints, pack, popcount

#: The inputs b are taken in *tiles* of this many, whose counts with every c are computed once.
TILE = 256
#: Every bound is eased by this much, which is far more than float32 rounding can move a step.
_SLACK = 1e-5
#: The rows of `Layout.limits`. A profile's *ones* are the genomes in its rarer state.
_N_ONES, MIN_CORNER_STEP, _MIN_XOR_STEP = range(3)


class Layout(NamedTuple):
    """The profiles as the screen reads them: one to a column, padded to whole SIMD vectors.

    Attributes
    ----------
    rows
        Column i holds the profile `rows[i]`. The `n_requested` requested profiles come first.
    words
        Each column marks the genomes in the profile's rarer state, 32 to a machine word.
    limits
        Each column holds the number of those genomes, and the minimum steps that a corner rule
        and XOR need with this profile as c.
    """

    rows: Ints
    words: Array
    limits: Floats
    n_requested: int
    n_genomes: int
    threshold: float
    raw: bool


def lay_out(present: Bools, is_requested: Bools, threshold: float, raw: bool) -> Layout:
    """Arrange the rows of `present` for a screen at this threshold of raw or balanced ΔU."""
    n_rows, n_genomes = present.shape
    rarer_state = present ^ (2 * present.sum(axis=1) > n_genomes)[:, None]
    n_ones = rarer_state.sum(axis=1)
    rows = np.lexsort((n_ones, ~is_requested))
    n_columns = -(-n_rows // WIDTH) * WIDTH
    words = np.zeros(((n_genomes + 31) // 32, n_columns), np.uint32)
    words[:, :n_rows] = pack(rarer_state[rows]).view(np.uint32).T[: len(words)]

    # The padding has no genomes and infinite minimum steps, so it never passes.
    limits = np.full((3, n_columns), np.inf, np.float32)
    limits[_N_ONES] = 0
    used = limits[:, :n_rows]
    used[_N_ONES] = n_ones[rows]
    # The bounds need t >= 0. At 0 they already let every triplet pass.
    t = max(threshold, 0.0)
    if raw:
        mean = n_ones[rows] / n_genomes
        min_information = t * np.array([entropy(share) for share in mean])
        used[MIN_CORNER_STEP] = min_information
        used[_MIN_XOR_STEP] = np.sqrt((2**min_information - 1) * mean * (1 - mean))
    else:
        used[MIN_CORNER_STEP] = _min_step(lambda d: 2 * entropy(d / 4), t)
        used[_MIN_XOR_STEP] = _min_step(lambda d: entropy(d / 2), t)
    used[[MIN_CORNER_STEP, _MIN_XOR_STEP]] -= _SLACK
    return Layout(rows, words, limits, int(is_requested.sum()), n_genomes, float(threshold), raw)


def _min_step(denominator: Callable[[float], float], threshold: float) -> float:
    """Bisect for the step d below which J(d) / denominator(d) stays under the threshold."""
    low, high = 0.0, 1.0
    # Thirty halvings leave an error of 1e-9, which is far below `_SLACK`.
    for _ in range(30):
        d = (low + high) / 2
        is_under = (entropy(d / 2) - entropy(d) / 2) / denominator(d) < threshold
        low, high = (d, high) if is_under else (low, d)
    return low


@arrays.compiled_helper_no_alloc
def _fills_cells(n_a: float, n_b: float, n_both: float, n_genomes: int, min_cell: int) -> bool:
    """Tell whether each of the four cells of a and b has at least `min_cell` genomes."""
    return min(n_both, n_a - n_both, n_b - n_both, n_genomes - n_a - n_b + n_both) >= min_cell


@arrays.compiled
def count_input_pairs(layout: Layout, min_cell: int, tile: int) -> Ints:
    """For each column a, count the later columns b that give `min_cell` genomes in every cell.

    Only the b of one tile are counted, and `tile` is that tile's first column.
    """
    words, n_ones = layout.words, layout.limits[_N_ONES]
    tile_end = min(tile + TILE, words.shape[1])
    n_pairs, a_and_b = np.zeros(tile_end, np.int64), np.empty((1, TILE), np.float32)
    for a in range(tile_end):
        # The ones of a must fill two cells.
        if n_ones[a] >= 2 * min_cell:
            for b in range(tile, tile_end, WIDTH):
                store(a_and_b, 0, b - tile, common_bits(words, a, words, b, len(words)))
            for b in range(max(tile, a + 1), tile_end):
                n_both = a_and_b[0, b - tile]
                n_pairs[a] += _fills_cells(n_ones[a], n_ones[b], n_both, layout.n_genomes, min_cell)
    return n_pairs


@arrays.compiled_helper_no_alloc
def _repack_within(words: Array, a: int, start: Any, stop: int, out: Array) -> int:
    """Pack the columns from `start` to `stop` into `out`, keeping only the genomes that a marks.

    Return the number of words that this takes. Since a marks its rarer state, counting the
    genomes with a, b and c then needs at most half of the words.
    """
    n_packed = 0
    for word in range(len(words)):
        source = words[word, start:stop]
        for bit in range(32):
            if words[word, a] >> bit & 1:
                target = out[n_packed // 32]
                from_bit, to_bit = np.uint32(bit), np.uint32(n_packed % 32)
                if to_bit == 0:
                    for column in range(stop - start):
                        target[column] = 0
                for column in range(stop - start):
                    target[column] |= (source[column] >> from_bit & np.uint32(1)) << to_bit
                n_packed += 1
    return (n_packed + 31) // 32


@arrays.compiled_helper_no_alloc
def _step_weight(size: float, other_size: float, n_genomes: int) -> np.float32:
    """Return the factor w·h(s) of a raw step between two cells of these sizes."""
    total = size + other_size
    return np.float32(total / n_genomes * entropy(np.float64(size) / total))


@inlined
def _information_bound(d: Any) -> Any:
    """Return an upper bound on J(d), for a SIMD vector of steps."""
    return d * (0.5 + d * (0.181 + d * (0.091 + d * (0.053 + d * 0.175))))


@inlined
def _entropy_loss_bound(square: Any) -> Any:
    """Return an upper bound on 1 − h(m), for a SIMD vector of (1 − 2m)²."""
    return square * (0.722 + square * (0.121 + square * 0.157))


@arrays.compiled
def screen_span(
    layout: Layout, min_cell: int, xor_only: bool, span: Ints, max_passed: int
) -> tuple[Ints, int]:
    """Return the columns (a, b, c) that pass the screen in a span, and the position reached.

    `span` is (tile, start, stop), where tile is the first column of a tile of inputs b. It covers
    the pairs of inputs whose position, a * TILE + b - tile, lies from start to just before stop.
    The screen stops early once `max_passed` triplets have passed, and then returns the position of
    the first pair that is still to do. With `xor_only`, c must come after b.

    In the names below, the two digits are the values of a and b. n is the size of that cell, r is
    1 / n, k is the number of its genomes that have c, and q is k / n. Each k and q is a SIMD vector
    over `WIDTH` consecutive outputs c.
    """
    _, words, limits, n_requested, n_genomes, threshold, raw = layout
    tile, start, stop = span[0], span[1], span[2]
    n_columns, tile_end = words.shape[1], min(tile + TILE, words.shape[1])
    passed = np.empty((max_passed + n_columns, 3), np.int32)
    n_passed = 0
    # If a is not requested then neither is b, so c must be, and only the first columns are tried.
    requested_end = -(-n_requested // WIDTH) * WIDTH
    max_c = n_columns if start // TILE < n_requested else requested_end
    # These count the genomes that two profiles share.
    b_and_c, a_and_c = np.empty((TILE, max_c), np.float32), np.empty((1, max_c), np.float32)
    a_and_b = np.empty((1, TILE), np.float32)
    for b in range(tile, tile_end):
        for c in range(0, max_c, WIDTH):
            store(b_and_c, b - tile, c, common_bits(words, b, words, c, len(words)))
    b_within_a, c_within_a = np.empty((len(words), TILE), np.uint32), np.empty_like(words)

    for a in range(start // TILE, -(-stop // TILE)):
        n_a = limits[_N_ONES, a]
        if n_a < 2 * min_cell or (xor_only and a >= n_requested):
            continue
        c_end = n_columns if a < n_requested else requested_end
        n_words = 0  # The repacking for this a waits until some b needs it.
        for b in range(tile, tile_end, WIDTH):
            store(a_and_b, 0, b - tile, common_bits(words, a, words, b, len(words)))
        offset = a * TILE - tile
        for b in range(max(tile, a + 1, start - offset), min(tile_end, stop - offset)):
            n11 = a_and_b[0, b - tile]
            if not _fills_cells(n_a, limits[_N_ONES, b], n11, n_genomes, min_cell):
                continue
            if n_passed >= max_passed:
                return passed[:n_passed].copy(), offset + b
            if n_words == 0:
                n_words = _repack_within(words, a, tile, tile_end, b_within_a)
                _repack_within(words, a, np.int64(0), c_end, c_within_a)
                for c in range(0, c_end, WIDTH):
                    store(a_and_c, 0, c, common_bits(words, a, words, c, len(words)))
            n10, n01 = n_a - n11, limits[_N_ONES, b] - n11
            n00 = np.float32(n_genomes) - n_a - n01
            one = np.float32(1)
            r00, r01, r10, r11 = one / n00, one / n01, one / n10, one / n11
            # The odd cells have exactly one input, and the even ones have both or neither.
            r_odd, r_even = one / (n01 + n10), one / (n00 + n11)
            # These weigh raw steps. w_a0 is for the step along b among the genomes with a = 0.
            w_xor = w_a0 = w_a1 = w_b0 = w_b1 = one
            if raw:
                w_xor = np.float32(np.sqrt((n01 + n10) * (n00 + n11)) / n_genomes)
                w_a0, w_a1 = _step_weight(n00, n01, n_genomes), _step_weight(n10, n11, n_genomes)
                w_b0, w_b1 = _step_weight(n00, n10, n_genomes), _step_weight(n01, n11, n_genomes)

            first_c = b + 1 if xor_only else 0
            for c in range(first_c // WIDTH * WIDTH, c_end, WIDTH):
                k11 = common_bits(b_within_a, b - tile, c_within_a, c, n_words)
                k_a = load(a_and_c, 0, c)
                k10, k01 = k_a - k11, load(b_and_c, b - tile, c) - k11
                k00 = load(limits, _N_ONES, c) - k_a - k01
                q00, q01, q10, q11 = k00 * r00, k01 * r01, k10 * r10, k11 * r11
                if raw:
                    along_b = max(abs(q00 - q01) * w_a0, abs(q10 - q11) * w_a1)
                    along_a = max(abs(q00 - q10) * w_b0, abs(q01 - q11) * w_b1)
                    xor_step = abs((k01 + k10) * r_odd - (k00 + k11) * r_even) * w_xor
                else:
                    without_a, with_a = q00 - q01, q10 - q11
                    along_b = max(abs(without_a), abs(with_a))
                    along_a = max(abs(q00 - q10), abs(q01 - q11))
                    xor_step = abs(without_a - with_a) * 0.5
                corner_step = min(along_a, along_b)
                # A comparison gives a mask with one bit for each c of the vector.
                corner_mask = corner_step >= load(limits, MIN_CORNER_STEP, c)
                xor_mask = xor_step >= load(limits, _MIN_XOR_STEP, c)
                if not corner_mask | xor_mask:
                    continue
                if not raw:
                    # `skew` is 2m − 1, and `needed` is a lower bound on t·H.
                    skew = (q00 + q01 + q10 + q11) * 0.5 - 1
                    needed = (1 - _entropy_loss_bound(skew * skew)) * np.float32(threshold) - _SLACK
                    corner_mask &= _information_bound(corner_step) >= 2 * needed
                    xor_mask &= _information_bound(xor_step) >= needed
                mask = corner_mask | xor_mask
                while mask:
                    # Find the lowest set bit, and clear it.
                    out = c + popcount(np.uint64((mask & -mask) - 1))
                    mask &= mask - 1
                    if out != a and out != b and out >= first_c and min(a, out) < n_requested:
                        passed[n_passed, 0], passed[n_passed, 1], passed[n_passed, 2] = a, b, out
                        n_passed += 1
    return passed[:n_passed].copy(), stop
