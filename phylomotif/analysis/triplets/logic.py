"""The eight logic types, and the uncertainty coefficients that score them.

The coefficients are those of Bowers et al. 2004, and the balancing that of Cui et al. 2011. A
cell is the set of genomes with one state of a and b; cells are numbered 2a + b.
"""

import numpy as np

from phylomotif.compute.arrays import Bits, Floats, Ints, compiled, light, popcount

#: `PREDICTS[type, cell]` tells whether a rule of that type expects c there. Row 0 is unused.
PREDICTS = np.array(
    [
        [0, 0, 0, 0],
        [0, 0, 0, 1],
        [1, 1, 1, 0],
        [0, 1, 1, 1],
        [1, 0, 0, 0],
        [0, 0, 1, 0],
        [1, 1, 0, 1],
        [0, 1, 1, 0],
        [1, 0, 0, 1],
    ],
    np.bool_,
)

#: For each type, whether c rises (1) or falls (-1) with a and with b. XOR does neither.
DIRECTIONS = np.sign(PREDICTS @ np.array([[-1, -1], [-1, 1], [1, -1], [1, 1]]))

CONDITIONS = {
    1: "{a} and {b}",
    2: "not ({a} and {b})",
    3: "{a} or {b}",
    4: "neither {a} nor {b}",
    5: "{a} and not {b}",
    6: "(not {a}) or {b}",
    7: "exactly one of {a} and {b}",
    8: "both or neither of {a} and {b}",
}

# A function and its negation score the same, so five splits of the cells cover all types. Each
# is a bit for every cell on the side of its odd type. The fourth is type 5 with a and b swapped.
_SPLITS = (0b1000, 0b1110, 0b0100, 0b0010, 0b0110)
_ODD_TYPES = (1, 3, 5, 5, 7)
_SWAPPED = 3
_BY_A, _BY_B = 0b1100, 0b1010

#: Scores are rounded to this many parts of one, so that equal tables give exact ties.
PRECISION = 1e12


@compiled
def entropy(share: float) -> float:
    """The entropy in bits of a coin that shows heads this often."""
    if share <= 0 or share >= 1:
        return 0.0
    return float(-share * np.log2(share) - (1 - share) * np.log2(1 - share))


@compiled
def tabulate(bits: Bits, genomes: int, triplets: Ints) -> Ints:
    """For each row (a, b, c) of `triplets`, the genomes in each state, numbered 4a + 2b + c."""
    counts = np.zeros((len(triplets), 8), np.int32)
    for t in range(len(triplets)):
        n001 = n010 = n011 = n100 = n101 = n110 = n111 = 0
        for word in range(bits.shape[1]):
            a, b = bits[triplets[t, 0], word], bits[triplets[t, 1], word]
            c = bits[triplets[t, 2], word]
            n001 += popcount(~a & ~b & c)
            n010 += popcount(~a & b & ~c)
            n011 += popcount(~a & b & c)
            n100 += popcount(a & ~b & ~c)
            n101 += popcount(a & ~b & c)
            n110 += popcount(a & b & ~c)
            n111 += popcount(a & b & c)
        n000 = genomes - n001 - n010 - n011 - n100 - n101 - n110 - n111
        for state, n in enumerate((n000, n001, n010, n011, n100, n101, n110, n111)):
            counts[t, state] = n
    return counts


def filled(counts: Ints, min_cell: int) -> Ints:
    """Let a cell of both inputs or of neither that is too small be like those of one input."""
    counts, of_one = counts.copy(), counts[:, 2:4] + counts[:, 4:6]
    for cell in (counts[:, :2], counts[:, 6:]):
        is_small = cell.sum(axis=1) < min_cell
        cell[is_small] = of_one[is_small]
    return counts


@compiled
def score(counts: Ints, raw: bool) -> tuple[Ints, Floats]:
    """The best type of each row of counts, and its ΔU, U(c|f), U(c|a) and U(c|b).

    Balanced scores give each cell a quarter of the weight; `raw` ones give each genome the same.
    No cell may be empty. Of equal types the lowest wins. A type is negative if it holds with a
    and b swapped, which only 5 and 6 need.
    """
    types, values = np.zeros(len(counts), np.int8), np.empty((len(counts), 4))
    weight, carriers = np.empty(4), np.empty(4)
    for t in range(len(counts)):
        genomes = counts[t].sum()
        for cell in range(4):
            size = counts[t, 2 * cell] + counts[t, 2 * cell + 1]
            weight[cell] = size / genomes if raw else 0.25
            carriers[cell] = weight[cell] * counts[t, 2 * cell + 1] / size
        whole = entropy(carriers.sum())
        best = -1.0
        for s, split in enumerate(_SPLITS):
            left, rise = _given(split, weight, carriers)
            if 1 - left / whole > best + 1 / PRECISION:
                best = 1 - left / whole
                kind = _ODD_TYPES[s] + (rise < -1 / PRECISION)
                types[t] = -kind if s == _SWAPPED else kind
        by_a = 1 - _given(_BY_A, weight, carriers)[0] / whole
        by_b = 1 - _given(_BY_B, weight, carriers)[0] / whole
        for column, value in enumerate((best - max(by_a, by_b), best, by_a, by_b)):
            values[t, column] = np.rint(value * PRECISION) / PRECISION + 0.0
    return types, values


@light
def _given(split: int, weight: Floats, carriers: Floats) -> tuple[float, float]:
    """The entropy of c that is left within the sides of a split, and how c rises across it."""
    inside = outside = held_inside = held_outside = 0.0
    for cell in range(4):
        if split >> cell & 1:
            inside += weight[cell]
            held_inside += carriers[cell]
        else:
            outside += weight[cell]
            held_outside += carriers[cell]
    high, low = held_inside / inside, held_outside / outside
    return inside * entropy(high) + outside * entropy(low), high - low
