"""The errors that users see, and wording that their messages share."""

import errno
from collections.abc import Callable, Collection
from itertools import islice
from string import Formatter

#: A repeatable flag takes one value at a time, so its name is the singular of Python's.
_SINGULAR_FLAGS = {"families": "family", "covariates": "covariate"}


class PhylomotifError(Exception):
    """A problem that the user can fix. The message names the place, the value and the way out."""


def flag_of(option: str) -> str:
    """Return the default flag of an option, such as ``--min-support`` for `min_support`.

    It follows from the name alone. An option that is declared with `Help(flags=...)` has other
    flags, which this function does not know.
    """
    return "--" + _SINGULAR_FLAGS.get(option, option).replace("_", "-")


class OptionMessage:
    """A message that names options, which Python and the command line spell differently.

    The template is a format string. A field that is given a value stands for that value, and any
    other field names an option. So ``OptionMessage("{min_cell} is {value}.", value=0)`` reads
    "`min_cell` is 0." in Python, and "--min-cell is 0." on the command line and in reports.
    """

    def __init__(self, template: str, /, **values: object) -> None:
        self.template, self.values = template, values

    @property
    def options(self) -> list[str]:
        """The Python names of the options that the message mentions."""
        fields = (field for _, field, _, _ in Formatter().parse(self.template))
        return [field for field in fields if field and field not in self.values]

    def __str__(self) -> str:
        return self._spelled("`{}`".format)

    def _spelled(self, spell: Callable[[str], str]) -> str:
        return self.template.format(**{name: spell(name) for name in self.options}, **self.values)


class OptionError(OptionMessage, PhylomotifError):
    """An error whose cause or way out is an option. It is built like an `OptionMessage`."""


def with_flags(message: object) -> str:
    """Return the text of a message or an error, with the options that it names spelled as flags."""
    return message._spelled(flag_of) if isinstance(message, OptionMessage) else str(message)


def check_range(option: str, value: float | None, lowest: float, highest: float) -> None:
    """Refuse an option's value outside these inclusive limits. None, for an unset one, passes."""
    if value is not None and not lowest <= value <= highest:
        way_out = f"{lowest:,} or more" if value < lowest else f"at most {highest:,}"
        raise OptionError("{" + option + "} is {value}. Give {way}.", value=value, way=way_out)


def check_choice(option: str, value: object, choices: Collection[object]) -> None:
    """Refuse an option's value that is not among its choices. None, for an unset one, passes."""
    if value is not None and value not in choices:
        template = "{" + option + "} is {value!r}. Choose from {choices}."
        raise OptionError(template, value=value, choices=", ".join(map(str, choices)))


def is_disk_full(error: Exception) -> bool:
    """Tell whether a write failed because the disk, or the user's quota on it, is used up."""
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)


def quoted(names: Collection[object], limit: int = 5) -> str:
    """Quote up to `limit` names and count the rest, as in ``'a', 'b' and 3 more``.

    An empty collection gives the word "none", without quotes.
    """
    shown = ", ".join(repr(str(name)) for name in islice(names, limit)) or "none"
    return f"{shown} and {len(names) - limit:,} more" if len(names) > limit else shown
