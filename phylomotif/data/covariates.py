"""Deciding whether the numbers of a covariate are amounts or codes for classes.

The user can declare the type with a suffix, as in ``age:number`` or ``batch:class``.
"""

from collections.abc import Iterable

from phylomotif.data.metadata import holds_codes, names_a_quantity
from phylomotif.errors import PhylomotifError, quoted
from phylomotif.values import Measurement, TraitValue, parse_measurement

_CLASS, _NUMBER = ":class", ":number"
#: Whole numbers are taken as amounts if the count of distinct ones is at least this share of the
#: organisms with a number, since most classes would then have a single member. The value is a
#: judgement and was not fitted.
_MIN_SHARE_DISTINCT = 0.9


def covariate_column(covariate: str) -> str:
    """Return the column that a covariate names, such as ``batch`` for ``batch:class``."""
    return covariate.removesuffix(_CLASS).removesuffix(_NUMBER)


def declares_classes(covariate: str) -> bool:
    """Tell whether a covariate is written as ``NAME:class``."""
    return covariate.endswith(_CLASS)


def resolve_covariate_type(covariate: str, values: Iterable[TraitValue | None]) -> str:
    """Return the covariate's name, with ``:class`` added if its numbers are evidently codes.

    Whole numbers that may be either classes or amounts are refused. Fitting one slope to batches
    would leave their effects in the trait, and genes that follow a batch would pass for causes.
    """
    numbers = [value for value in values if isinstance(value, Measurement)]
    distinct = sorted(set(numbers))
    # With two values, a slope and two classes are the same model.
    if covariate.endswith((_CLASS, _NUMBER)) or len(distinct) <= 2:
        return covariate
    if holds_codes(covariate, list(map(str, distinct))):
        return covariate + _CLASS
    are_whole = all(not n.censored and n.value.is_integer() and n.value >= 0 for n in numbers)
    are_repeated = len(distinct) < _MIN_SHARE_DISTINCT * len(numbers)
    if are_whole and are_repeated and not names_a_quantity(covariate):
        problem = f"The covariate {covariate!r} holds whole numbers ({quoted(distinct)})"
        as_classes = f"Call it {covariate + _CLASS!r} if they are codes, as of batches"
        way_out = f"{as_classes}, or {covariate + _NUMBER!r} if they are amounts, as ages are."
        raise PhylomotifError(f"{problem}, which may be classes or amounts. {way_out}")
    return covariate


def as_declared_type(covariate: str, value: TraitValue) -> TraitValue:
    """Convert one organism's value to the type that the covariate's suffix declares, if any."""
    if declares_classes(covariate):
        return str(value)
    if not covariate.endswith(_NUMBER) or not isinstance(value, str):
        return value
    if (number := parse_measurement(value)) is None:
        problem = f"The covariate {covariate!r} holds {value!r}, which is no number."
        raise PhylomotifError(f"{problem} Drop {_NUMBER!r}.")
    return number
