"""Filling in missing calls, against a twin that takes one call at a time."""

import numpy as np
import pytest

from phylomotif.compute.arrays import pack, unpack
from phylomotif.descent.imputation import fill_missing_calls
from tests.awkward import SIZES


def naive_fill(has, is_missing):
    filled, is_shared = np.zeros_like(has), has.sum(axis=1) > 1
    for organism in range(has.shape[1]):
        in_both = (~is_missing & ~is_missing[:, [organism]])[is_shared]
        differs = (has != has[:, [organism]])[is_shared] & in_both
        distances = (differs.sum(axis=0) + 1) / (in_both.sum(axis=0) + 1)
        for row in np.flatnonzero(is_missing[:, organism]):
            if (called := np.flatnonzero(~is_missing[row])).size:
                filled[row, organism] = has[row, called[distances[called].argmin()]]
    return filled


@pytest.mark.parametrize("organisms", SIZES)
def test_a_missing_call_is_that_of_the_nearest_relative_with_one(organisms):
    rng = np.random.default_rng(organisms)
    is_missing = rng.random((130, organisms)) < rng.uniform(0, 0.6, (130, 1))
    is_missing[0], is_missing[:, 1] = True, True
    has = (rng.random(is_missing.shape) < rng.random((130, 1))) & ~is_missing
    filled = unpack(fill_missing_calls(pack(has), pack(is_missing), organisms), organisms)
    assert filled.any() and (filled == naive_fill(has, is_missing)).all()
