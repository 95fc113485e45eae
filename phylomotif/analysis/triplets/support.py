"""The *support* of a triplet: how well gains and losses along the tree bear its rule out.

Support lies between -1 and 1. It is built from correlations of independent contrasts (Felsenstein
1985), since profiles that only mark the same clades agree in many genomes but in few contrasts.
There are two measures, and a triplet to which both apply takes the higher:

- *Triangle support* uses the partial correlation of each two profiles given the third. The product
  of the three is negative for a rule, and positive for noisy copies of one profile.
- *Rule support* asks that c follow f(a, b) given either input, and that it follow each input. It
  applies to XOR and XNOR, for which the two cells with c stand in for the inputs, and to *sharp*
  rules: those with a high ΔU in a small cohort, where the weakest partial correlation seldom shows.

docs/methods/triplets.md has the formulas. The thresholds are judgements, and
docs/validation/accuracy.md has the false calls and the power that were measured with them.
"""

import numpy as np

from phylomotif.analysis.triplets.logic import TRUTH_TABLE
from phylomotif.compute import arrays
from phylomotif.compute.arrays import Array, Bits, Bools, Floats, Ints
from phylomotif.descent.contrasts import Contrasts, bennett_z_score

#: In an exact rule of independent inputs, the partial correlation of the inputs is the weakest of
#: the three by about this factor. So the weakest correlation is multiplied by it.
WEAKEST_FACTOR = 1.5
#: From this many genomes on, triangle support finds sharp rules too, so no rule counts as sharp.
LARGE_COHORT = 400
#: In a smaller cohort, a rule is sharp from this ΔU on.
MIN_SHARP_DELTA_U = 0.25
#: A sharp rule gets rule support only if each input correlates with c by at least this much, in
#: the direction that the rule expects.
MIN_SHARP_CORRELATION = 0.175
#: Its inputs must also correlate with each other by at most this share of the weaker of their two
#: correlations with c. That shuts out noisy copies of one profile.
MAX_INPUT_CORRELATION_RATIO = 0.9
#: Support is rounded to multiples of 1 / _PRECISION, so that rounding errors break no ties.
_PRECISION = 1e6
#: The contrasts of this many triplets are computed side by side, which suits vector instructions.
_BATCH = 32
#: The positions of the three profiles and of the condition f(a, b) in a matrix of products.
_A, _B, _C, _F = range(4)


def support(contrasts: Contrasts, bits: Bits, hits: Array) -> Floats:
    """Return the support of each hit, before any `discount_for_few_events`.

    `bits` holds the packed profiles that the hits refer to.
    """
    rules, triplets = TRUTH_TABLE[hits["type"]], np.ascontiguousarray(hits["members"])
    pairs, shares, scales = contrasts.pairs, contrasts.mean_weights, contrasts.scales
    products = _products(pairs, shares, scales, bits, triplets, rules)
    # A tree has one tip more than it has pairs of sister clades.
    return _support_from_products(products, rules, are_sharp(hits, len(pairs) + 1))


def are_sharp(hits: Array, n_genomes: int) -> Bools:
    """Mark the hits that have a high ΔU in a small cohort."""
    return np.asarray((hits["delta_u"] >= MIN_SHARP_DELTA_U) & (n_genomes < LARGE_COHORT))


def discount_for_few_events(hits: Array, unit_contrasts: Floats) -> Floats:
    """Return the hits' scores, each lowered if it rests on few gains and losses.

    The factor is the one by which the tail bound of Bennett (1962) lowers a z-score, as for pairs.
    It is 1 when changes are spread evenly. `unit_contrasts` has a row of unit length per profile.
    """
    # This is the concentration of changes that are spread evenly over the contrasts.
    even = 1 / unit_contrasts.shape[1]
    concentration = _concentration(unit_contrasts, np.ascontiguousarray(hits["members"]))
    factor = bennett_z_score(1.0, concentration, even) / bennett_z_score(1.0, even, even)
    return np.asarray((hits["score"] * factor).round(5))


@arrays.compiled
def _concentration(unit_contrasts: Floats, triplets: Ints) -> Floats:
    """Measure, for each triplet, how far its partial correlations rest on a few contrasts.

    The measure is Σx²y², where x and y are two profiles at unit length once the third is regressed
    out. It is taken for the two strongest partial correlations, and the higher measure is returned.
    """
    result, r, strength = np.zeros(len(triplets)), np.empty(3), np.empty(3)
    for t in range(len(triplets)):
        rows = triplets[t]
        # Entry i is for the two profiles other than i, whose indices i - 1 and i - 2 wrap round.
        for i in range(3):
            r[i] = _dot(unit_contrasts[rows[i - 1]], unit_contrasts[rows[i - 2]])
        for i in range(3):
            strength[i] = abs(_partial_correlation(r[i], r[i - 1], r[i - 2]))
        for i in range(3):
            if strength[i] >= min(strength[i - 1], strength[i - 2]):
                x, y = unit_contrasts[rows[i - 1]], unit_contrasts[rows[i - 2]]
                r_xz, r_yz = np.float32(r[i - 2]), np.float32(r[i - 1])
                squares = _residual_squares(x, y, unit_contrasts[rows[i]], r_xz, r_yz)
                residual_variances = max((1 - r[i - 1] ** 2) * (1 - r[i - 2] ** 2), 1e-6)
                result[t] = max(result[t], squares / residual_variances)
    return result


@arrays.compiled_sum
def _dot(x: Floats, y: Floats) -> np.float32:
    total = np.float32(0)
    for i in range(len(x)):
        total += x[i] * y[i]
    return total


@arrays.compiled_sum
def _residual_squares(
    x: Floats, y: Floats, z: Floats, r_xz: np.float32, r_yz: np.float32
) -> np.float32:
    """Sum the squared products of the residuals of x and y, after regression on z."""
    total = np.float32(0)
    for i in range(len(z)):
        # The tiny term keeps the square out of the subnormal numbers, which are slow.
        product = abs((x[i] - r_xz * z[i]) * (y[i] - r_yz * z[i])) + np.float32(1e-12)
        total += product * product
    return total


@arrays.compiled
def _products(
    pairs: Ints, shares: Floats, scales: Floats, bits: Bits, triplets: Ints, rules: Bools
) -> Floats:
    """Return, for each triplet, the dot products among the contrasts of a, b, c and f(a, b).

    Only the upper triangle of each 4 × 4 matrix is filled. `pairs`, `shares` and `scales` are the
    fields `pairs`, `mean_weights` and `scales` of `Contrasts`. At each step, `pairs` names two
    sister clades, whose scaled difference is a contrast and whose weighted mean is passed up the
    tree. `rules` has each triplet's row of the truth table.
    """
    n_tips = len(pairs) + 1
    products = np.zeros((len(triplets), 4, 4))
    # Within a batch, column i * _BATCH + t holds variable i of triplet t.
    words = np.zeros((bits.shape[1], 4 * _BATCH), np.uint64)
    values, contrast = np.empty((n_tips, 4 * _BATCH)), np.empty(4 * _BATCH)
    sums = np.empty((4, 4, _BATCH))
    for first in range(0, len(triplets), _BATCH):
        size = min(_BATCH, len(triplets) - first)
        for t in range(size):
            _write_variables(bits, triplets[first + t], rules[first + t], words[:, t::_BATCH])
        for tip in range(n_tips):
            word, bit, row = words[tip // 64], np.uint64(tip % 64), values[tip]
            for k in range(4 * _BATCH):
                row[k] = 1.0 if word[k] >> bit & np.uint64(1) else 0.0
        sums[:] = 0
        for step in range(n_tips - 1):
            node, sister = values[pairs[step, 0]], values[pairs[step, 1]]
            share, scale = shares[step], scales[step]
            for k in range(4 * _BATCH):
                difference = sister[k] - node[k]
                node[k] += share * difference
                contrast[k] = scale * difference
            for i in range(4):
                for j in range(i, 4):
                    for t in range(_BATCH):
                        sums[i, j, t] += contrast[i * _BATCH + t] * contrast[j * _BATCH + t]
        for t in range(size):
            for i in range(4):
                for j in range(i, 4):
                    products[first + t, i, j] = sums[i, j, t]
    return products


@arrays.compiled_helper_no_alloc
def _write_variables(bits: Bits, triplet: Ints, rule: Bools, out: Array) -> None:
    """Write the packed words of a, b, c and f(a, b) into the four columns of `out`."""
    for word in range(bits.shape[1]):
        a, b, c = bits[triplet[0], word], bits[triplet[1], word], bits[triplet[2], word]
        f = np.uint64(0)
        for cell, genomes in enumerate((~a & ~b, ~a & b, a & ~b, a & b)):
            if rule[cell]:
                f |= genomes
        out[word, _A], out[word, _B], out[word, _C], out[word, _F] = a, b, c, f


@arrays.compiled_helper_no_alloc
def _partial_correlation(r_xy: float, r_xz: float, r_yz: float) -> float:
    """Return the correlation of x and y given z, or zero if z determines one of them."""
    unexplained = (1.0 - r_xz * r_xz) * (1.0 - r_yz * r_yz)
    return float((r_xy - r_xz * r_yz) / np.sqrt(unexplained)) if unexplained > 1e-9 else 0.0


@arrays.compiled_helper_no_alloc
def triangle_support(ab: float, ac: float, bc: float) -> float:
    """Return the triangle support of three correlations. It is the same whichever profile is c.

    Its size is that of the middle partial correlation, or `WEAKEST_FACTOR` times that of the
    weakest if that is less. It is positive if the product of all three is negative.
    """
    x, y = _partial_correlation(ab, ac, bc), _partial_correlation(ac, ab, bc)
    z = _partial_correlation(bc, ab, ac)
    sign = -np.sign(x * y * z)
    x, y, z = abs(x), abs(y), abs(z)
    weakest, middle = min(x, y, z), max(min(x, y), min(max(x, y), z))
    size = min(middle, WEAKEST_FACTOR * weakest, 1.0)
    return float(sign * np.rint(size * _PRECISION) / _PRECISION)


@arrays.compiled
def _support_from_products(products: Floats, rules: Bools, is_sharp: Bools) -> Floats:
    """Return each triplet's support, from its matrix of `_products` and its truth table."""
    result, r = np.empty(len(products)), np.empty((4, 4))
    for t in range(len(products)):
        sums, rule = products[t], rules[t]
        for i in range(4):
            for j in range(i, 4):
                r[i, j] = sums[i, j] / np.sqrt(sums[i, i] * sums[j, j])
        # `rule` tells whether c is expected in the cells "neither", "only b", "only a" and "both".
        # `is_xor` covers XNOR too.
        is_xor = rule[0] == rule[3] and rule[1] == rule[2]
        # `with_rule` is the correlation of c with f given an input, and `with_input` is that of c
        # with an input. Each takes the lower of its values for the inputs x = _A and x = _B.
        with_rule = with_input = 1.0
        for x in range(2):
            with_rule = min(with_rule, _partial_correlation(r[_C, _F], r[x, _C], r[x, _F]))
            if is_xor:
                with_input = min(with_input, _correlation_with_cell(sums, 1 - 2 * x, rule[3]))
            else:
                # This is 1 if the rule has c rise with the input x, and -1 if it has c fall.
                direction = int(rule[3]) - int(rule[0]) + int(rule[2 - x]) - int(rule[1 + x])
                with_input = min(with_input, direction * r[x, _C])
        # XOR has no triangle support, so it starts from the lowest value.
        result[t] = -1.0 if is_xor else triangle_support(r[_A, _B], r[_A, _C], r[_B, _C])
        inputs_differ = abs(r[_A, _B]) <= MAX_INPUT_CORRELATION_RATIO * with_input
        if is_xor or (is_sharp[t] and with_input >= MIN_SHARP_CORRELATION and inputs_differ):
            rule_support = min(with_rule, WEAKEST_FACTOR * with_input)
            result[t] = max(result[t], np.rint(rule_support * _PRECISION) / _PRECISION)
    return result


@arrays.compiled_helper_no_alloc
def _correlation_with_cell(sums: Floats, sign: int, is_xnor: bool) -> float:
    """Return the correlation of c with one of the two cells in which XOR or XNOR expects it.

    Up to scale and a constant, those cells are f ± (a − b) for XOR, and f ± (a + b) for XNOR.
    `sign` picks one of them, and `sums` is a matrix from `_products`.
    """
    of_a, of_b = sign, sign if is_xnor else -sign
    variance = sums[_A, _A] + sums[_B, _B] + sums[_F, _F]
    variance += 2 * (of_a * of_b * sums[_A, _B] + of_a * sums[_A, _F] + of_b * sums[_B, _F])
    covariance = of_a * sums[_A, _C] + of_b * sums[_B, _C] + sums[_C, _F]
    return float(covariance / np.sqrt(variance * sums[_C, _C]))
