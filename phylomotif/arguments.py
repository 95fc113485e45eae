"""Taking the ids and values that Python callers pass, in any of their usual forms."""

from collections.abc import Iterable
from numbers import Real
from pathlib import PurePath

from phylomotif.errors import PhylomotifError

#: One id or name, or several. A number stands for its digits.
Names = str | int | Iterable[str | int]


def text(name: object) -> str:
    """One id or name as the study keeps it. A whole number is its digits, however it is typed."""
    if isinstance(name, Iterable | PurePath) and not isinstance(name, str):
        raise PhylomotifError(f"{name!r} is no id or name. Give text or a number.")
    if isinstance(name, Real) and not isinstance(name, bool) and float(name).is_integer():
        return str(int(name))  # type: ignore[call-overload]
    return str(name)


def texts(names: Names) -> tuple[str, ...]:
    """One id or several, as a tuple. Text is one id, never its letters."""
    if isinstance(names, str | bytes) or not isinstance(names, Iterable):
        return (text(names),)
    return tuple(map(text, names))


def optional_text(name: object) -> str | None:
    return None if name is None else text(name)


def optional_texts(names: Names | None) -> tuple[str, ...] | None:
    return None if names is None else texts(names)
