"""Recognising, in a column of numbers, a dilution series and codes for a missing value.

A minimum inhibitory concentration (MIC) is measured in twofold dilutions, in mg/L. The limits in
this file are judgements about how laboratories write their sheets, and were not fitted.
"""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterable

from phylomotif.values import Measurement

#: The usual spelling of each dilution that laboratories round, with its other spellings.
_SPELLINGS = {
    0.125: (0.12, 0.13),
    0.06: (0.0625, 0.062, 0.063, 0.064),
    0.03: (0.03125, 0.0312, 0.0313, 0.031, 0.032),
    0.016: (0.015625, 0.01562, 0.01563, 0.0156, 0.015),
    0.008: (0.0078125, 0.007813, 0.00781, 0.0078, 0.0075),
    0.004: (0.00390625, 0.003906, 0.00391, 0.0039, 0.00375),
    0.002: (0.001953125, 0.001953, 0.00195, 0.0019),
    0.001: (0.0009765625, 0.000977, 0.00098),
}
#: The reverse of `_SPELLINGS`: the usual spelling for each of the others.
_STANDARD = {spelling: usual for usual, others in _SPELLINGS.items() for spelling in others}
#: The highest dilution that is recognised is 2^12, or 4,096 mg/L.
_MAX_LOG2_MIC = 12
_TWOFOLD = frozenset((0.0005, *_SPELLINGS, *(2.0**k for k in range(-2, _MAX_LOG2_MIC + 1))))
#: A gradient strip also has a half step at 1.5 times each dilution. Those below 0.75 are rounded.
_ROUNDED_HALF_STEPS = (0.003, 0.006, 0.012, 0.023, 0.047, 0.094, 0.19, 0.38)
_HALF_STEPS = frozenset((*_ROUNDED_HALF_STEPS, *(1.5 * 2**k for k in range(-1, 10))))
#: Real sheets of MICs have a few odd values, so this share of dilutions makes a column a series.
_MIN_SHARE_ON_SCALE = 0.8

#: Numbers that are written where nothing was measured, such as -999, -9, -1 and 9999.
_MISSING_CODE = re.compile(r"-(1|9|99|([789])\2{2,}|9{2,}[678]|10{3,}|32768)|-?9{2,}(\.9+)?")
#: The two ways to code yes and no as numbers. In such a column, 9 means "not known".
_BINARY_CODINGS = ({Measurement(0.0), Measurement(1.0)}, {Measurement(1.0), Measurement(2.0)})
#: With no other numbers to compare them with, only codes from -99 down are beyond doubt.
_MAX_CERTAIN_CODE = -99
#: The *range* is the highest of the other numbers less the lowest. A code must lie more than one
#: range beyond them. Because 99 is also a likely temperature or percentage, a code of two digits
#: must lie this many ranges beyond them.
_MIN_RANGES_FOR_TWO_DIGITS = 5
#: 99 could be a real reading if an MIC reaches this dilution, but not if all MICs are lower.
_DILUTION_BELOW_99 = 64


def standard_dilution(value: float) -> float:
    """Return the usual spelling of a rounded dilution, as 0.125 for 0.12, or else the number."""
    return _STANDARD.get(value, value)


def is_twofold(value: float) -> bool:
    """Tell whether a number is one of the twofold dilutions in which MICs are measured."""
    return standard_dilution(value) in _TWOFOLD


def is_dilution(value: float) -> bool:
    """Tell whether a number is an MIC that twofold dilutions or a gradient strip can give."""
    return is_twofold(value) or value in _HALF_STEPS


def is_dilution_series(values: Collection[float]) -> bool:
    """Tell whether at least `_MIN_SHARE_ON_SCALE` of the organisms' numbers are MIC dilutions."""
    n_on_scale = sum(map(is_dilution, values))
    return n_on_scale > 0 and n_on_scale >= _MIN_SHARE_ON_SCALE * len(values)


def merged_dilutions(values: Collection[float]) -> dict[float, float]:
    """Map other spellings to the usual one, for each dilution that a series spells in several ways.

    The result is empty if the numbers are not a dilution series.
    """
    distinct = set(values)
    n_spellings = Counter(map(standard_dilution, distinct))
    merged = {v: _STANDARD[v] for v in distinct & _STANDARD.keys() if n_spellings[_STANDARD[v]] > 1}
    return merged if merged and is_dilution_series(values) else {}


def dilution_bounds(mic: Measurement) -> tuple[float, float]:
    """Return the lowest and the highest value that an MIC can have. ``>16`` means 32 or more."""
    mic = mic._replace(value=standard_dilution(mic.value))
    low, high = mic.bounds
    if mic.censored == ">" and is_twofold(mic.value):
        low = min((step for step in _TWOFOLD if step > mic.value), default=2 * mic.value)
    return low, high


def looks_like_missing_code(number: Measurement) -> bool:
    """Tell whether a number is spelled like a code for a missing value, whatever its column."""
    return _MISSING_CODE.fullmatch(str(number)) is not None


def missing_value_codes(numbers: Iterable[Measurement]) -> set[Measurement]:
    """Return the numbers of a column that are codes for a missing value, such as -999.

    A number is such a code if it is spelled like one and cannot belong with the other numbers:
    it lies far from them, or it is negative and they are not.
    """
    distinct = set(numbers)
    code_like = set(filter(looks_like_missing_code, distinct))
    others = distinct - code_like
    if Measurement(9.0) in others and others - {Measurement(9.0)} in _BINARY_CODINGS:
        return {Measurement(9.0), *code_like}
    if not others:
        return {number for number in code_like if number.value <= _MAX_CERTAIN_CODE}
    values = [other.value for other in others]
    low, high = min(values), max(values)
    # A single other number has no range to judge by, so no code counts as far from it.
    value_range = high - low or math.inf
    # Logarithms of MICs may be 1, 2 and 4 too, but they are neither censored nor fractions.
    are_mics = is_dilution_series(values) and any(o.censored or o.value < 1 for o in others)

    def is_code(value: float) -> bool:
        if value == -1:
            # -1 is also the log2 of 0.5 mg/L, so the others must rule out a logarithmic scale.
            return low > 0 if are_mics else low > 1 and high > _MAX_LOG2_MIC
        # A negative code is certain if no other number is negative. -9 counts in no other case.
        if value == -9 or value < 0 <= low:
            return low >= 0
        margin = value_range * (_MIN_RANGES_FOR_TWO_DIGITS if abs(value) < 100 else 1)
        is_above_mics = are_mics and value > high and high < _DILUTION_BELOW_99
        return is_above_mics or not low - margin <= value <= high + margin

    return {number for number in code_like if is_code(number.value)}
