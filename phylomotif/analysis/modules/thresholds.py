"""The hypergeometric test of Schmidt et al. (2011), and the (α, β) pairs that pass it.

A module *meets* a pair (α, β) if at least α positive and at most β negative organisms carry it.
Throughout, `positives` and `negatives` are the numbers of such organisms in the cohort, and a and b
are the numbers among a module's carriers.
"""

from functools import lru_cache
from math import lgamma, log

import numpy as np

from phylomotif.compute.arrays import Floats, Ints

#: This is added to the logarithm of the level, so that rounding cannot fail a p that equals it.
_ROUNDING_MARGIN = 1e-9

#: A list of (α, β) pairs.
Pairs = list[tuple[int, int]]


@lru_cache(8)
def _log_binomials(n: int) -> Floats:
    """Return the natural logarithm of "n choose k", for k from 0 to n."""
    log_factorial = np.array([lgamma(k + 1) for k in range(n + 1)])
    return np.asarray(log_factorial[n] - log_factorial - log_factorial[::-1])


def hypergeometric_p(positives: int, negatives: int, a: int, b: int) -> float:
    """Return the chance of a or more positives among a + b organisms drawn from the cohort."""
    extra = np.arange(min(positives - a, b) + 1)
    log_ways = _log_binomials(positives)[a + extra] + _log_binomials(negatives)[b - extra]
    return min(float(np.exp(log_ways - _log_binomials(positives + negatives)[a + b]).sum()), 1.0)


def log_p_values(positives: int, negatives: int) -> Floats:
    """Return the natural logarithm of `hypergeometric_p` for all a and b, indexed by [a, b]."""
    of_positives, of_negatives = _log_binomials(positives), _log_binomials(negatives)
    of_all = _log_binomials(positives + negatives)
    tail = np.empty((positives + 1, negatives + 1))
    for a in range(positives, -1, -1):
        # The tail at (a, b) is the chance of exactly that, plus the tail at (a + 1, b - 1).
        tail[a] = of_positives[a] + of_negatives - of_all[a : a + negatives + 1]
        if a < positives:
            tail[a, 1:] = np.logaddexp(tail[a, 1:], tail[a + 1, :-1])
    return np.minimum(tail, 0.0)


def significant_pairs(positives: int, negatives: int, level: float) -> Pairs:
    """Return (α, β) for each β, with the smallest α ≥ max(β, 1) whose p is at most `level`.

    A β for which no α is significant has no pair.
    """
    passes = log_p_values(positives, negatives) <= log(level) + _ROUNDING_MARGIN
    passes &= np.arange(positives + 1)[:, None] >= np.maximum(np.arange(negatives + 1), 1)
    return [(int(column.argmax()), beta) for beta, column in enumerate(passes.T) if column.any()]


def min_positives_for_pairs(pairs: Pairs, n_organisms: int) -> Ints:
    """Return for each b the smallest a with which a module meets one of the (α, β) `pairs`.

    Where no pair allows b negatives, the entry is `n_organisms` + 1, which no module can reach.
    """
    min_positives = np.full(n_organisms + 1, n_organisms + 1)
    for alpha, beta in pairs:
        min_positives[: beta + 1] = np.minimum(min_positives[: beta + 1], alpha)
    return min_positives
