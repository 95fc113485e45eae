"""Gathering the near-copies of a rule, which the many families of one system give."""

import numpy as np

from phylomotif.compute.arrays import Bits, Floats, Ints, compiled, light, popcount

#: Two profiles whose contrasts correlate this much can stand for each other in a rule.
ALIKE = 0.4


def leaders(triplets: Ints, correlation: Floats) -> Ints:
    """For each triplet, best first, the earliest that it is a variant of: perhaps itself.

    A variant's three profiles are alike to the three of a triplet that is no variant, in any order.
    """
    near = np.zeros((len(correlation), len(triplets) // 64 + 1), np.uint64)
    return _leaders(np.ascontiguousarray(triplets), correlation, near)


@compiled
def _leaders(triplets: Ints, r: Floats, near: Bits) -> Ints:
    """`near[f]` has a bit for each leader so far that has a member alike to the profile f."""
    leader, leading, count = np.arange(len(triplets)), np.arange(len(triplets)), 0
    for t in range(len(triplets)):
        own = triplets[t]
        one, two, three = near[own[0]], near[own[1]], near[own[2]]
        for w in range(count // 64 + 1):
            marks = one[w] & two[w] & three[w]
            while marks and leader[t] == t:
                rest = marks & (marks - np.uint64(1))
                other = leading[64 * w + popcount((marks ^ rest) - np.uint64(1))]
                leader[t], marks = other if _match(own, triplets[other], r) else t, rest
            if leader[t] != t:
                break
        if leader[t] == t:
            for member in own:
                for f in range(len(r)):
                    if r[member, f] >= ALIKE:
                        near[f, count // 64] |= np.uint64(1) << np.uint64(count % 64)
            leading[count], count = t, count + 1
    return leader


@light
def _match(one: Ints, other: Ints, r: Floats) -> bool:
    for i in range(3):
        for j in range(3):
            if (
                i != j
                and min(r[one[0], other[i]], r[one[1], other[j]], r[one[2], other[3 - i - j]])
                >= ALIKE
            ):
                return True
    return False
