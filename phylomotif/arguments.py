"""Normalising the ids and names that Python callers pass to the public functions.

A study stores every id as text. A caller may pass one id or several, and may pass a number, such
as a taxid taken from a data frame, in place of its digits.
"""

from collections.abc import Iterable
from numbers import Real
from pathlib import Path, PurePath

from phylomotif.errors import PhylomotifError

#: One id or name, or several. A number stands for its digits.
Names = str | int | Iterable[str | int]
#: The file that an option such as `out` names, or None if that file is not wanted.
OutputFile = Path | str | None


def as_name(name: object) -> str:
    """Return one id or name as text. Both ``562`` and ``562.0`` become ``"562"``."""
    if isinstance(name, Iterable | PurePath) and not isinstance(name, str):
        raise PhylomotifError(f"{name!r} is no id or name. Give text or a number.")
    if isinstance(name, Real) and not isinstance(name, bool) and float(name).is_integer():
        return str(int(name))  # type: ignore[call-overload]
    return str(name)


def as_names(names: Names) -> tuple[str, ...]:
    """Return one id or several as a tuple of texts. A string is one id, not a list of letters."""
    if isinstance(names, str | bytes) or not isinstance(names, Iterable):
        return (as_name(names),)
    return tuple(map(as_name, names))


def as_optional_name(name: object) -> str | None:
    """Return one id or name as text, or None if none was given."""
    return None if name is None else as_name(name)


def as_optional_names(names: Names | None) -> tuple[str, ...] | None:
    """Return one id or several as a tuple of texts, or None if none was given."""
    return None if names is None else as_names(names)
