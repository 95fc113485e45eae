"""Filling each missing call with that of the nearest relative that has one (hot-deck imputation).

Counting a missing call as the reference, or as the commoner allele, would make variants rarer
wherever calls are poorer, and so tie them to a batch. A relative's call keeps their frequency.
"""

import numpy as np

from phylomotif.compute.arrays import Bits, Floats, Ints, compiled, count_bits, popcount, transpose
from phylomotif.compute.blocks import parallel_map

#: Relatedness is measured on at most this many variants, evenly spaced. More would only take
#: longer.
MAX_VARIANTS_COMPARED = 20_000


def fill_missing_calls(carriers: Bits, missing: Bits, n_organisms: int) -> Bits:
    """Return for each packed row the organisms without a call whose nearest relative is a carrier.

    The nearest relative is the organism that differs at the lowest share of the variants that are
    called in both, among those that have the call. Ties go to the earlier organism.
    """
    shared = np.flatnonzero(count_bits(carriers) > 1)
    shared = shared[:: 1 + len(shared) // MAX_VARIANTS_COMPARED]
    compared = transpose(carriers[shared], n_organisms), transpose(missing[shared], n_organisms)
    rows = np.flatnonzero(missing.any(axis=1))
    has, lacks_call = transpose(carriers[rows], n_organisms), transpose(missing[rows], n_organisms)

    def fill(organism: int) -> Bits:
        if not lacks_call[organism].any():
            return np.zeros(has.shape[1], np.uint64)
        relatives = np.argsort(_distances(*compared, len(shared), organism), kind="stable")
        return _copy_calls(has, lacks_call, organism, relatives)

    filled = np.zeros_like(carriers)
    filled[rows] = transpose(np.array(parallel_map(fill, range(n_organisms))), len(rows))
    return filled


@compiled
def _distances(has: Bits, lacks_call: Bits, n_variants: int, organism: int) -> Floats:
    """Return the share of the jointly called variants at which each organism differs from one."""
    distances = np.empty(len(has))
    for other in range(len(has)):
        different, uncalled = 0, 0
        for w in range(has.shape[1]):
            either = lacks_call[organism, w] | lacks_call[other, w]
            different += popcount((has[organism, w] ^ has[other, w]) & ~either)
            uncalled += popcount(either)
        # Adding one keeps an organism with hardly any calls from seeming near to all.
        distances[other] = (different + 1) / (n_variants - uncalled + 1)
    return distances


@compiled
def _copy_calls(has: Bits, lacks_call: Bits, organism: int, relatives: Ints) -> Bits:
    """Return the variants that an organism lacks a call for, and its first called relative has."""
    filled = np.zeros(has.shape[1], np.uint64)
    for w in range(has.shape[1]):
        needed = lacks_call[organism, w]
        for relative in relatives:
            if needed == 0:
                break
            filled[w] |= has[relative, w] & needed
            needed &= lacks_call[relative, w]
    return filled
