"""The eight logic types, and the uncertainty coefficients that score them.

The uncertainty coefficient U(c|x) is the share of the entropy of c that x explains. A rule
c = f(a, b) scores ΔU = U(c|f) - max(U(c|a), U(c|b)) (Bowers et al. 2004).

A *cell* is the set of genomes with one combination of a and b, and has the number 2a + b. A
*state* also fixes c, and has the number 4a + 2b + c. An array of `counts` has a row of eight
states for each triplet. Its even columns count the genomes of each cell that lack c, and its odd
columns those that have it. *Balanced* scores give each cell a quarter of the weight (Cui et al.
2011), and *raw* scores give each genome the same weight.
"""

import numpy as np

from phylomotif.compute import arrays
from phylomotif.compute.arrays import Bits, Floats, Ints, popcount

AND, NAND, OR, NOR, AND_NOT, NOT_OR, XOR, XNOR = range(1, 9)

#: The condition f(a, b) of each type, in words. Each even type negates the one before it.
CONDITIONS = {
    AND: "{a} and {b}",
    NAND: "not ({a} and {b})",
    OR: "{a} or {b}",
    NOR: "neither {a} nor {b}",
    AND_NOT: "{a} and not {b}",
    NOT_OR: "(not {a}) or {b}",
    XOR: "exactly one of {a} and {b}",
    XNOR: "both or neither of {a} and {b}",
}

#: For each type, the value of c that it expects in the cells "neither", "only b", "only a" and
#: "both". The first entry is unused, because the types count from 1.
_EXPECTED_C = ("0000", "0001", "1110", "0111", "1000", "0010", "1101", "0110", "1001")
#: `TRUTH_TABLE[type, cell]` tells whether a rule of that type expects c there.
TRUTH_TABLE = np.array([[digit == "1" for digit in cells] for cells in _EXPECTED_C])

#: For each type, whether c rises (1) or falls (-1) with a, and with b. XOR and XNOR have 0.
DIRECTIONS = np.sign(TRUTH_TABLE @ np.array([[-1, -1], [-1, 1], [1, -1], [1, 1]]))

# A condition and its negation have the same U, so five splits of the four cells cover all types.
# Bit i of a split is set if its type expects c in cell i. -AND_NOT stands for "b and not a".
_SPLITS = (0b1000, 0b1110, 0b0100, 0b0010, 0b0110)
_TYPE_OF_SPLIT = (AND, OR, AND_NOT, -AND_NOT, XOR)
# These are the cells that have a, and the cells that have b.
_SPLIT_BY_A, _SPLIT_BY_B = 0b1100, 0b1010

#: Coefficients are rounded to multiples of 1 / _PRECISION, so that rounding errors break no ties.
_PRECISION = 1e12


@arrays.compiled
def entropy(share: float) -> float:
    """Return the entropy in bits of a yes-or-no variable that is yes with this probability."""
    if share <= 0 or share >= 1:
        return 0.0
    return float(-share * np.log2(share) - (1 - share) * np.log2(1 - share))


@arrays.compiled
def count_states(bits: Bits, n_genomes: int, triplets: Ints) -> Ints:
    """Count the genomes in each state, for each row (a, b, c) of indices into packed profiles."""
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
        n000 = n_genomes - n001 - n010 - n011 - n100 - n101 - n110 - n111
        for state, n in enumerate((n000, n001, n010, n011, n100, n101, n110, n111)):
            counts[t, state] = n
    return counts


def cell_sizes(counts: Ints) -> Ints:
    """Return the number of genomes in each of the four cells of each triplet."""
    return counts[:, ::2] + counts[:, 1::2]


def fill_small_cells(counts: Ints, min_cell: int) -> Ints:
    """Return a copy of `counts` in which a small cell "both" or "neither" is replaced.

    A cell is small if it has fewer than `min_cell` genomes. It takes the pooled counts of the two
    cells with exactly one input, where OR, NOR and AND expect the same of c. This lets the tree
    test score alternatives that never occur together, and parts that are never both absent.
    """
    counts = counts.copy()
    with_one_input = counts[:, 2:4] + counts[:, 4:6]
    for cell in (counts[:, :2], counts[:, 6:]):
        is_small = cell.sum(axis=1) < min_cell
        cell[is_small] = with_one_input[is_small]
    return counts


@arrays.compiled
def best_rules(counts: Ints, raw: bool) -> tuple[Ints, Floats]:
    """Return the best type of each triplet, and a row of its ΔU, U(c|f), U(c|a) and U(c|b).

    No cell may be empty, and c must vary. The best type has the highest U(c|f), and on a tie the
    earlier of `_SPLITS` wins. A type is returned as a negative number if it holds with a and b
    swapped, which only `AND_NOT` and `NOT_OR` need.
    """
    types, coefficients = np.zeros(len(counts), np.int8), np.empty((len(counts), 4))
    # These hold the weight of each cell, and the part of that weight that has c.
    weight, weight_c = np.empty(4), np.empty(4)
    for t in range(len(counts)):
        n_genomes = counts[t].sum()
        for cell in range(4):
            size = counts[t, 2 * cell] + counts[t, 2 * cell + 1]
            weight[cell] = size / n_genomes if raw else 0.25
            weight_c[cell] = weight[cell] * counts[t, 2 * cell + 1] / size
        entropy_c = entropy(weight_c.sum())
        u_f = -1.0
        for i, split in enumerate(_SPLITS):
            remaining, rise = _conditional_entropy(split, weight, weight_c)
            if 1 - remaining / entropy_c > u_f + 1 / _PRECISION:
                u_f = 1 - remaining / entropy_c
                # If c is rarer where the condition holds, the rule is its negation, the next type.
                is_negated = rise < -1 / _PRECISION
                types[t] = _TYPE_OF_SPLIT[i] + np.sign(_TYPE_OF_SPLIT[i]) * is_negated
        u_a = 1 - _conditional_entropy(_SPLIT_BY_A, weight, weight_c)[0] / entropy_c
        u_b = 1 - _conditional_entropy(_SPLIT_BY_B, weight, weight_c)[0] / entropy_c
        for column, value in enumerate((u_f - max(u_a, u_b), u_f, u_a, u_b)):
            # Adding zero turns -0.0 into 0.0.
            coefficients[t, column] = np.rint(value * _PRECISION) / _PRECISION + 0.0
    return types, coefficients


@arrays.compiled_helper_no_alloc
def _conditional_entropy(split: int, weight: Floats, weight_c: Floats) -> tuple[float, float]:
    """Return the entropy of c given a split, and how much commoner c is inside it than outside."""
    inside = outside = inside_c = outside_c = 0.0
    for cell in range(4):
        if split >> cell & 1:
            inside += weight[cell]
            inside_c += weight_c[cell]
        else:
            outside += weight[cell]
            outside_c += weight_c[cell]
    share_in, share_out = inside_c / inside, outside_c / outside
    return inside * entropy(share_in) + outside * entropy(share_out), share_in - share_out
