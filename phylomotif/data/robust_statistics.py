"""Finding the outliers of a numeric trait, and splitting it into a low and a high group.

`Trait` uses these so that neither a few extreme numbers nor a long tail decides a result. Unless a
comment derives it, each limit in this file is a judgement and was not fitted.
"""

import numpy as np

from phylomotif.compute.arrays import Bools, Floats, Ints
from phylomotif.data.measurements import is_dilution, is_dilution_series, missing_value_codes
from phylomotif.values import Measurement

#: Numbers that are more skewed than this are analysed as logarithms, or else as ranks. For scale,
#: a normal distribution has a skewness of 0, and an exponential one of 2.
MAX_SKEWNESS = 2
#: There are at most `_MAX_OUTLIERS`, because three or more organisms may be the carriers of a rare
#: cause. The range of fewer than `_MIN_OTHERS` numbers is too uncertain to judge an outlier by.
_MAX_OUTLIERS, _MIN_OTHERS = 2, 7
#: An outlier is separated from the other numbers by this many times their whole range. Normally
#: distributed numbers hardly ever have such a gap.
_MIN_GAP_IN_RANGES = 2
#: Negative numbers are noise around zero if their size is below this share of the highest number.
_MAX_NOISE_SHARE = 0.1
#: A split is taken for two real groups if it passes either limit. Its *separation*, the share of
#: the variance that lies between the groups, must exceed `_SEPARATION_OF_ONE_GROUP`, which is what
#: the two halves of uniformly distributed numbers reach. Or zeros must make up
#: `_MIN_SHARE_OF_ZEROS`, since fewer are only the low end of the numbers, and not a group.
_SEPARATION_OF_ONE_GROUP, _MIN_SHARE_OF_ZEROS = 0.75, 0.05


def skewness(values: Floats) -> float:
    """Return the third standardised moment, or 0 if all values are equal."""
    return float((((values - values.mean()) / (values.std() or 1)) ** 3).mean())


def find_outliers(values: Floats) -> Bools:
    """Mark the codes for a missing value, and one or two numbers that lie far from all others.

    If all numbers are above zero, the top of a long tail is not an outlier, since it lies near the
    others on a logarithmic scale. Otherwise only the linear scale is used. Nor is an MIC that lies
    on its dilution series. Nothing is marked, not even a code, if fewer than two distinct numbers
    would remain without the codes.
    """
    codes = missing_value_codes(map(Measurement, np.unique(values).tolist()))
    is_outlier = np.isin(values, [code.value for code in codes])
    readings = values[~is_outlier]
    if len(np.unique(readings)) < 2:
        return np.zeros(len(values), bool)
    is_isolated = _is_isolated(readings)
    if readings.min() > 0:
        # Skewed amounts are analysed as logarithms, which makes tiny numbers extreme too.
        is_skewed = skewness(readings) > MAX_SKEWNESS
        is_isolated = _is_isolated(np.log(readings)) & (is_isolated | is_skewed)
    if is_isolated.any() and is_dilution_series(readings[~is_isolated].tolist()):
        is_isolated &= ~np.array([is_dilution(value) for value in readings.tolist()])
    is_outlier[~is_outlier] = is_isolated
    return is_outlier


def _is_isolated(values: Floats) -> Bools:
    """Mark as many numbers as possible, up to `_MAX_OUTLIERS`, that lie beyond a wide gap."""
    ordered = np.sort(values)
    for n_outliers in range(min(_MAX_OUTLIERS, len(values) - _MIN_OTHERS), 0, -1):
        for n_below in range(n_outliers + 1):
            low, high = ordered[n_below], ordered[-1 - (n_outliers - n_below)]
            gap = _MIN_GAP_IN_RANGES * (high - low)
            is_far = (values < low - gap) | (values > high + gap)
            if gap > 0 and is_far.sum() == n_outliers:
                return np.asarray(is_far)
    return np.zeros(len(values), bool)


def best_split(amounts: Floats, cuts: Ints, min_group: int, *, are_logarithms: bool) -> int:
    """Split sorted amounts into the two groups that differ most, and return the lower one's size.

    `cuts` lists the sizes that the lower group may have. The chosen one leaves `min_group` numbers
    on each side if any cut does, and maximises the variance between the groups (Otsu 1979).

    Amounts that start at zero, or at noise just below it, have no logarithm, and a split on their
    own scale would fall within their tail. Unless they `are_logarithms` already, they are also
    tried as asinh(x / c), which is linear below c and logarithmic above, for each doubling of c.
    The scale that separates two groups best is used, if zeros are common or the groups are clear.
    """
    is_large_enough = np.minimum(cuts, len(amounts) - cuts) >= min_group
    cuts = cuts[is_large_enough] if is_large_enough.any() else cuts
    separation, cut = _otsu(amounts, cuts)
    noise = -amounts.min()
    if are_logarithms or not 0 <= noise < _MAX_NOISE_SHARE * amounts.max():
        return cut
    smallest_scale = max(noise, amounts[amounts > 0].min() / 2)
    scales = np.exp2(np.arange(np.log2(smallest_scale), np.log2(amounts.max())))
    best_separation, best_cut = max(_otsu(np.arcsinh(amounts / scale), cuts) for scale in scales)
    has_many_zeros = (amounts <= 0).mean() >= _MIN_SHARE_OF_ZEROS
    has_two_groups = has_many_zeros or best_separation > _SEPARATION_OF_ONE_GROUP
    return best_cut if has_two_groups and best_separation > separation else cut


def _otsu(amounts: Floats, cuts: Ints) -> tuple[float, int]:
    """Return the highest separation that any of the cuts gives, and that cut, the last on a tie."""
    centred = amounts - amounts.mean()
    variance_between = np.cumsum(centred)[cuts - 1] ** 2 / cuts / (len(amounts) - cuts)
    best = np.argsort(variance_between, kind="stable")[-1]
    return float(variance_between[best] / (centred.var() or 1)), int(cuts[best])
