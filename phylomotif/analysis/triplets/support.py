"""How well changes along a tree support a triplet, by Felsenstein's independent contrasts.

Profiles that only mark the same clades agree in many genomes but in few contrasts. The support
of a triplet is the weakest of the correlations among contrasts that its rule claims, by the better
of two readings:

- Each two correlate given the third. The product of the three must be negative, which that of
  noisy copies of one thing is not.
- c follows f(a, b) given either input, and follows each input. This reading is for XOR, whose
  two cells with c stand for its inputs, and in a small cohort for a sharp rule of unlike inputs.
"""

import numpy as np

from phylomotif.analysis.triplets.logic import PREDICTS
from phylomotif.compute.arrays import Array, Bits, Bools, Floats, Ints, compiled, light, summing
from phylomotif.descent.contrasts import Contrasts, deviate

_BATCH = 32
_PRECISION = 1e6
#: In an exact rule of independent inputs, theirs is the weakest correlation by about this factor.
AGAINST = 1.5
#: A sharp rule has this ΔU. Its inputs correlate with c by `LINK` or more, and with each other by
#: at most `APART` times as much.
SHARP_DELTA_U, LINK, APART = 0.25, 0.175, 0.9
#: From so many organisms on, the first reading finds sharp rules too, with better inputs.
ENOUGH_GENOMES = 400


def support(contrasts: Contrasts, bits: Bits, hits: Array) -> Floats:
    """The support, from -1 to 1, of some `HIT` among packed profiles."""
    rules, triplets = PREDICTS[hits["type"]], np.ascontiguousarray(hits["members"])
    products = _products(contrasts.pairs, contrasts.shares, contrasts.scales, bits, triplets, rules)
    return _weakest(products, rules, are_sharp(hits, len(contrasts.pairs) + 1))


def are_sharp(hits: Array, genomes: int) -> Bools:
    return np.asarray((hits["delta_u"] >= SHARP_DELTA_U) & (genomes < ENOUGH_GENOMES))


def discounted(supports: Floats, changes: Floats, triplets: Ints) -> Floats:
    """Lower each support by how few events it rests on. `changes` are unit-length contrasts.

    The factor is that of Bennett's tail, for the worse of the two strongest partial correlations.
    """
    typical = 1 / changes.shape[1]
    factor = deviate(1.0, _coincidence(changes, triplets), typical) / deviate(1.0, typical, typical)
    return np.asarray((supports * factor).round(5))


@compiled
def _coincidence(changes: Floats, triplets: Ints) -> Floats:
    """The sum of the products of the squares of two profiles, once the third is taken out."""
    most, r, strength = np.zeros(len(triplets)), np.empty(3), np.empty(3)
    for t in range(len(triplets)):
        own = triplets[t]
        # Side i lies opposite the profile i.
        for i in range(3):
            r[i] = _dot(changes[own[i - 1]], changes[own[i - 2]])
        for i in range(3):
            strength[i] = abs(partial(r[i], r[i - 1], r[i - 2]))
        for i in range(3):
            if strength[i] >= min(strength[i - 1], strength[i - 2]):
                x, y, z = changes[own[i - 1]], changes[own[i - 2]], changes[own[i]]
                left = max((1 - r[i - 1] ** 2) * (1 - r[i - 2] ** 2), 1e-6)
                squares = _squares(x, y, z, np.float32(r[i - 2]), np.float32(r[i - 1]))
                most[t] = max(most[t], squares / left)
    return most


@summing
def _dot(one: Floats, other: Floats) -> np.float32:
    total = np.float32(0)
    for i in range(len(one)):
        total += one[i] * other[i]
    return total


@summing
def _squares(x: Floats, y: Floats, z: Floats, of_x: np.float32, of_y: np.float32) -> np.float32:
    total = np.float32(0)
    for i in range(len(z)):
        # The smallest contrasts would be slow to square.
        product = abs((x[i] - of_x * z[i]) * (y[i] - of_y * z[i])) + np.float32(1e-12)
        total += product * product
    return total


@compiled
def _products(
    pairs: Ints, shares: Floats, scales: Floats, bits: Bits, triplets: Ints, rules: Bools
) -> Floats:
    """Sums of products among the contrasts of a, b, c and f, as the upper half of a matrix."""
    tips = len(pairs) + 1
    products = np.zeros((len(triplets), 4, 4))
    words = np.zeros((bits.shape[1], 4 * _BATCH), np.uint64)
    values, contrast = np.empty((tips, 4 * _BATCH)), np.empty(4 * _BATCH)
    sums = np.empty((4, 4, _BATCH))
    for first in range(0, len(triplets), _BATCH):
        size = min(_BATCH, len(triplets) - first)
        for t in range(size):
            _gather(bits, triplets[first + t], rules[first + t], words[:, t::_BATCH])
        for tip in range(tips):
            word, bit, row = words[tip // 64], np.uint64(tip % 64), values[tip]
            for k in range(4 * _BATCH):
                row[k] = 1.0 if word[k] >> bit & np.uint64(1) else 0.0
        sums[:] = 0
        for step in range(tips - 1):
            one, other = values[pairs[step, 0]], values[pairs[step, 1]]
            share, scale = shares[step], scales[step]
            for k in range(4 * _BATCH):
                difference = other[k] - one[k]
                one[k] += share * difference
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


@light
def _gather(bits: Bits, triplet: Ints, rule: Bools, out: Array) -> None:
    """Write the words of a, b, c and f(a, b) as four columns."""
    for word in range(bits.shape[1]):
        a, b = bits[triplet[0], word], bits[triplet[1], word]
        f = np.uint64(0)
        for cell, genomes in enumerate((~a & ~b, ~a & b, a & ~b, a & b)):
            if rule[cell]:
                f |= genomes
        out[word, 0], out[word, 1], out[word, 2], out[word, 3] = a, b, bits[triplet[2], word], f


@light
def partial(between: float, one: float, other: float) -> float:
    """A correlation given a third thing, with which the two have these correlations."""
    left = (1.0 - one * one) * (1.0 - other * other)
    return float((between - one * other) / np.sqrt(left)) if left > 1e-9 else 0.0


@light
def graded(ab: float, ac: float, bc: float) -> float:
    """The support of three profiles with these correlations, whichever of them is the output."""
    x, y, z = partial(ab, ac, bc), partial(ac, ab, bc), partial(bc, ab, ac)
    side, x, y, z = -np.sign(x * y * z), abs(x), abs(y), abs(z)
    least, middle = min(x, y, z), max(min(x, y), min(max(x, y), z))
    return float(side * np.rint(min(middle, AGAINST * least, 1.0) * _PRECISION) / _PRECISION)


@compiled
def _weakest(products: Floats, rules: Bools, is_sharp: Bools) -> Floats:
    result, r = np.empty(len(products)), np.empty((4, 4))
    c, f = 2, 3
    for t in range(len(products)):
        sums = products[t]
        for i in range(4):
            for j in range(i, 4):
                r[i, j] = sums[i, j] / np.sqrt(sums[i, i] * sums[j, j])
        rule, fit, link = rules[t], 1.0, 1.0
        is_xor = rule[0] == rule[3] and rule[1] == rule[2]
        for x in range(2):
            fit = min(fit, partial(r[c, f], r[x, c], r[x, f]))
            direction = int(rule[3]) - int(rule[0]) + int(rule[2 - x]) - int(rule[1 + x])
            link = min(
                link, _with_cell(sums, 1 - 2 * x, rule[3]) if is_xor else direction * r[x, c]
            )
        result[t] = -1.0 if is_xor else graded(r[0, 1], r[0, c], r[1, c])
        if is_xor or (is_sharp[t] and link >= LINK and abs(r[0, 1]) <= APART * link):
            result[t] = max(result[t], np.rint(min(fit, AGAINST * link) * _PRECISION) / _PRECISION)
    return result


@light
def _with_cell(sums: Floats, side: int, even: bool) -> float:
    """The correlation of c with one cell of an XOR, which is f ± (a − b), or f ± (a + b)."""
    a, b = side, side if even else -side
    variance = sums[0, 0] + sums[1, 1] + sums[3, 3]
    variance += 2 * (a * b * sums[0, 1] + a * sums[0, 3] + b * sums[1, 3])
    return float((a * sums[0, 2] + b * sums[1, 2] + sums[2, 3]) / np.sqrt(variance * sums[2, 2]))
