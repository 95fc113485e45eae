"""The baseline scores, which depend only on counts of genomes and ignore descent.

In each formula, `a` and `b` count the genomes that have the first and the second family, `shared`
counts those that have both, and `n` counts all. `a` is a column vector, `b` is a row vector, and
`shared` and the result are matrices.
"""

import numpy as np
from scipy.special import gammaln, xlogy

from phylomotif.compute.arrays import Bits, Floats, Ints, compiled, count_bits, popcount


def score_from_counts(method: str, bits: Bits, n: int, rows: slice, columns: slice) -> Floats:
    """Score the packed profiles `bits[rows]` against `bits[columns]` by a method of `FORMULAS`."""
    first, second = bits[rows], bits[columns]
    a, b = count_bits(first)[:, None], count_bits(second)[None]
    return np.asarray(FORMULAS[method](a, b, count_shared(first, second), n))


@compiled
def count_shared(first: Bits, second: Bits) -> Ints:
    """Count the bits that each row of `first` has in common with each row of `second`."""
    shared = np.empty((len(first), len(second)), np.int64)
    for i in range(len(first)):
        for j in range(len(second)):
            total = 0
            for word in range(first.shape[1]):
                total += popcount(first[i, word] & second[j, word])
            shared[i, j] = total
    return shared


def _jaccard(a: Ints, b: Ints, shared: Ints, n: int) -> Floats:
    """Divide the genomes that have both families by those that have either."""
    return shared / (a + b - shared)


def _pearson(a: Ints, b: Ints, shared: Ints, n: int) -> Floats:
    """Return the correlation of the two profiles, or zero if one of them is constant."""
    denominator = np.sqrt((a * (n - a)).astype(float) * (b * (n - b)))
    return np.asarray((n * shared - a * b) / np.maximum(denominator, 1))


def _mutual_information(a: Ints, b: Ints, shared: Ints, n: int) -> Floats:
    """Return the mutual information of the two profiles, in bits."""
    frequency = np.arange(n + 1) / n
    # term[k] is what a class of k genomes adds to an entropy.
    term = -xlogy(frequency, frequency) / np.log(2)
    marginal = (term[a] + term[n - a]) + (term[b] + term[n - b])
    joint = term[shared] + term[n - a - b + shared] + (term[a - shared] + term[b - shared])
    return np.asarray(np.maximum(marginal - joint, 0))


def _hypergeometric(a: Ints, b: Ints, shared: Ints, n: int) -> Floats:
    """Return -log10 of the hypergeometric probability of sharing at least `shared` genomes."""
    log_factorials = gammaln(np.arange(n + 1) + 1)
    return np.asarray(_minus_log_tails(a[:, 0], b[0], shared, log_factorials) / np.log(10))


@compiled
def _minus_log_tails(first: Ints, second: Ints, shared: Ints, log_fact: Floats) -> Floats:
    """Return -ln P(X >= shared[i, j]) for families in `first[i]` and `second[j]` of n genomes.

    X is the hypergeometric number of shared genomes. `log_fact[k]` is ln k!, for k from 0 to n.

    The work is done in logarithms, because the probability can be below the smallest double.
    """
    n = len(log_fact) - 1
    result = np.zeros(shared.shape)
    for i in range(len(first)):
        for j in range(len(second)):
            a, b, k = max(first[i], second[j]), min(first[i], second[j]), shared[i, j]
            if k == max(0, a + b - n):
                continue  # The two cannot share fewer genomes, so P is 1.
            # Sum the tail whose terms fall. Below the mean, that is the lower tail, which equals
            # an upper tail of the genomes that have the rarer family but lack the other.
            is_above_mean = k * n > a * b
            if not is_above_mean:
                a, k = n - a, b - k + 1
            log_first = log_fact[a] + log_fact[n - a] + log_fact[b] + log_fact[n - b] - log_fact[n]
            log_first -= log_fact[k] + log_fact[a - k] + log_fact[b - k] + log_fact[n - a - b + k]
            # Each summand is relative to the first, so any under 1e-17 is lost in rounding.
            term = total = 1.0
            while term > 1e-17:
                term *= (a - k) * (b - k) / ((k + 1) * (n - a - b + k + 1))
                total += term
                k += 1
            log_tail = log_first + np.log(total)
            result[i, j] = -log_tail if is_above_mean else -np.log1p(-np.exp(log_tail))
    return result


#: The formula of each baseline method, by the method's name.
FORMULAS = {
    "hypergeometric": _hypergeometric,
    "jaccard": _jaccard,
    "pearson": _pearson,
    "mutual-information": _mutual_information,
}
