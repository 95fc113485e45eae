"""How well changes along a tree support a triplet, by Felsenstein's independent contrasts.

Profiles that only mark the same clades agree in many genomes but in few contrasts. The support
of a triplet is the weakest of the correlations among contrasts that its rule claims:

- of c with f(a, b) once a is accounted for, and again once b is;
- of c with a and with b, each in the direction of the rule. XOR has no direction, so there c
  must follow each of the two cells in which the rule expects it.
"""

import numpy as np

from phylomotif.analysis.triplets.logic import PREDICTS
from phylomotif.compute.arrays import Array, Bits, Bools, Floats, Ints, compiled, light
from phylomotif.descent.contrasts import Contrasts

_BATCH = 32
_PRECISION = 1e9


def support(contrasts: Contrasts, bits: Bits, triplets: Ints, types: Ints) -> Floats:
    """The support, from -1 to 1, of rows (a, b, c) of packed profiles under these types."""
    rules = PREDICTS[types]
    products = _products(contrasts.pairs, contrasts.shares, contrasts.scales, bits, triplets, rules)
    return _weakest(products, rules)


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


@compiled
def _weakest(products: Floats, rules: Bools) -> Floats:
    result = np.empty(len(products))
    c, f = 2, 3
    for t in range(len(products)):
        sums, rule = products[t], rules[t]
        with_rule = sums[c, f] / np.sqrt(sums[c, c] * sums[f, f])
        weakest = 1.0
        for x in range(2):
            with_c = sums[x, c] / np.sqrt(sums[x, x] * sums[c, c])
            with_f = sums[x, f] / np.sqrt(sums[x, x] * sums[f, f])
            left = (1 - with_c**2) * (1 - with_f**2)
            # A c that copies one input owes nothing to the rule.
            partial = (with_rule - with_c * with_f) / np.sqrt(left) if left > 1e-12 else 0.0
            weakest = min(weakest, partial)
            direction = int(rule[3]) - int(rule[0]) + int(rule[2 - x]) - int(rule[1 + x])
            link = direction * with_c if direction else _with_cell(sums, 1 - 2 * x, rule[3])
            weakest = min(weakest, link)
        result[t] = np.rint(weakest * _PRECISION) / _PRECISION + 0.0
    return result


@light
def _with_cell(sums: Floats, side: int, even: bool) -> float:
    """The correlation of c with one cell of an XOR, which is f ± (a − b), or f ± (a + b)."""
    a, b = side, side if even else -side
    variance = sums[0, 0] + sums[1, 1] + sums[3, 3]
    variance += 2 * (a * b * sums[0, 1] + a * sums[0, 3] + b * sums[1, 3])
    return float((a * sums[0, 2] + b * sums[1, 2] + sums[2, 3]) / np.sqrt(variance * sums[2, 2]))
