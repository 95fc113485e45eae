"""Gathering the near-copies of a rule into one finding.

The many families of one system have similar profiles, so one biological rule gives many triplets.
The best of them is the *finding*, and the others are its *variants*.
"""

import numpy as np

from phylomotif.compute import arrays
from phylomotif.compute.arrays import Bits, Floats, Ints, popcount

#: Two profiles whose contrasts correlate by at least this much can stand for each other in a rule,
#: or in a replacement. The value is a judgement.
MIN_CORRELATION_TO_MERGE = 0.4


def assign_findings(triplets: Ints, correlation: Floats) -> Ints:
    """Return the index of each triplet's finding. A finding gets its own index.

    `triplets` holds rows of three indices into the matrix `correlation`, best first. A triplet is a
    variant of the first earlier finding that matches it profile for profile, in any order. Two
    profiles match if they correlate by at least `MIN_CORRELATION_TO_MERGE`.
    """
    similar_findings = np.zeros((len(correlation), len(triplets) // 64 + 1), np.uint64)
    return _assign_findings(np.ascontiguousarray(triplets), correlation, similar_findings)


@arrays.compiled
def _assign_findings(triplets: Ints, r: Floats, similar_findings: Bits) -> Ints:
    """Do the work of `assign_findings`, with an index that spares most comparisons.

    Bit n of `similar_findings[p]` is set if the n-th finding has a profile that matches profile p.
    `nth_finding[n]` is that finding's index in `triplets`, and `r` is the matrix of correlations.
    """
    finding_of, nth_finding = np.arange(len(triplets)), np.arange(len(triplets))
    n_findings = 0
    for t in range(len(triplets)):
        rows = triplets[t]
        a, b, c = similar_findings[rows[0]], similar_findings[rows[1]], similar_findings[rows[2]]
        for word in range(n_findings // 64 + 1):
            candidates = a[word] & b[word] & c[word]
            while candidates and finding_of[t] == t:
                # Take the finding of the lowest set bit, and clear that bit.
                rest = candidates & (candidates - np.uint64(1))
                finding = nth_finding[64 * word + popcount((candidates ^ rest) - np.uint64(1))]
                if _is_variant(rows, triplets[finding], r):
                    finding_of[t] = finding
                candidates = rest
            if finding_of[t] != t:
                break
        if finding_of[t] == t:
            bit = np.uint64(1) << np.uint64(n_findings % 64)
            for member in rows:
                for profile in range(len(r)):
                    if r[member, profile] >= MIN_CORRELATION_TO_MERGE:
                        similar_findings[profile, n_findings // 64] |= bit
            nth_finding[n_findings] = t
            n_findings += 1
    return finding_of


@arrays.compiled_helper_no_alloc
def _is_variant(rows: Ints, other: Ints, r: Floats) -> bool:
    """Tell whether two triplets match profile for profile, in any of the six orders."""
    for i in range(3):
        for j in range(3):
            if i != j:
                weakest = min(r[rows[0], other[i]], r[rows[1], other[j]])
                if min(weakest, r[rows[2], other[3 - i - j]]) >= MIN_CORRELATION_TO_MERGE:
                    return True
    return False
