"""Parsing one cell of a table as a number, as yes or no, or as a missing value.

The functions accept the many spellings that people and programs use. Each looks at a single cell,
whose surrounding spaces have already been removed. What depends on a whole column is decided in
`loaders.traits.trait_columns`. Several are cached, because a large table repeats few distinct
cells; the size of a cache affects only speed.
"""

import math
import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

#: The hyphen, the minus sign and the en dash. Alone in a cell, each means either "no" or "unknown".
DASHES = frozenset("-−–")

_YES = ("1", "yes", "y", "true", "t", "+", "positive", "pos", "present", "detected", "found")
_NO = (
    "0", "no", "n", "false", "f", "negative", "neg", "absent", "not present", "not detected",
    "undetected", "not found", "no hit", "no hits", *DASHES,
)  # fmt: skip
_YES_NO_WORDS = dict.fromkeys(_YES, True) | dict.fromkeys(_NO, False)
#: The spelled-out results of a susceptibility test, with the letters that abbreviate them.
_SIR_LETTERS = {"resistant": "r", "intermediate": "i", "susceptible": "s", "sensitive": "s"}
#: The ways to say that nothing was measured. The first alternative is the empty cell, and those
#: that begin with ``#`` are the error values of spreadsheets.
_UNKNOWN = re.compile(
    r"|\?+|\.+|--+|_+|\\n|n ?[./]? ?[adt]\.?|<na>|nan|null|unk|tbd|pending"
    r"|missing\b.*|restricted access"
    r"|#(n/a|nv|value!|ref!|div/0!|num!|name\?|null!)"
    r"|indeterminate|inconclusive|ambiguous|unclear|uncertain|invalid|error"
    r"|no ?(data|value|result|information|interpretation|call)"
    r"|(not( yet)?|un) ?(known|defined|determined|tested|done|available|applicable|reported"
    r"|provided|collected|measured|specified|assessed|recorded|examined|performed|given"
    r"|interpretable|evaluable|sure)"
)
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|\.\d+)([eE][+-]?\d+)?")
#: A number such as ``1,234``, whose comma may mark either thousands or decimals.
_AMBIGUOUS_COMMA = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")
#: A float holds every whole number of up to this many digits exactly.
_MAX_EXACT_DIGITS = 15
#: Each sign that may stand before a number, with its stored form. "" means an exact value.
CENSORING_SIGNS = {
    "": "", "=": "", "==": "", "<": "<", ">": ">",
    "<=": "<=", "=<": "<=", "≤": "<=", ">=": ">=", "=>": ">=", "≥": ">=",
}  # fmt: skip
#: The groups are the sign, the number, and the second number of a pair such as ``8/4``.
_MEASUREMENT = re.compile(r"(<=|=<|>=|=>|==|[≤≥<>=])?\s*([^/\s]+)(?:\s*/\s*(\S+))?")
#: Straight and typographic quotation marks.
_QUOTES = "\"'`\u2018\u2019\u201c\u201d\u201e"
_QUOTED = re.compile(rf"=?[{_QUOTES}]+\s*(?P<content>[^{_QUOTES}]*?)\s*(?P<closing>[{_QUOTES}]*)")
_CONCENTRATION_UNIT = re.compile(r"\s*(mg/l|(u|µ|μ|mc)g/ml)$", re.IGNORECASE)


def normalise_text(cell: str) -> str:
    """Return the text in lower case and in one Unicode form (NFKC), for comparing spellings."""
    return unicodedata.normalize("NFKC", cell).casefold().strip()


def class_key(cell: str) -> str:
    """Return a key that is equal for all spellings of a class, such as ``R`` and ``resistant``."""
    return _SIR_LETTERS.get(normalise_text(cell), normalise_text(cell))


def _as_phrase(cell: str) -> str:
    """Return the cell in lower case with one space between words: ``Not_Done`` is ``not done``."""
    return re.sub(r"(?<=\w)[\s_-]+(?=\w)", " ", cell.lower())


@lru_cache(maxsize=4096)
def is_unknown(cell: str) -> bool:
    """Tell whether a cell is blank, or says in any usual way that nothing was measured."""
    return _UNKNOWN.fullmatch(_as_phrase(cell)) is not None


def is_unknown_or_dash(cell: str) -> bool:
    """Tell whether a cell is unknown, a dash or the word "none".

    Use this for a cell that should hold a number or a name. In a trait, a dash may mean "no" and
    "none" may be a class, so `is_unknown` counts neither.
    """
    return is_unknown(cell) or cell in DASHES or cell.lower() == "none"


def parse_number(cell: str) -> float | None:
    """Return the finite number in a cell, or None if it holds none.

    The decimal mark may be a point or a comma. ``1,234`` is therefore ambiguous, and gives None.
    """
    if not _NUMBER.fullmatch(cell) or _AMBIGUOUS_COMMA.fullmatch(cell):
        return None
    value = float(cell.replace(",", "."))
    return value if math.isfinite(value) else None


@lru_cache(maxsize=16384)
def parse_whole_number(cell: str) -> int | None:
    """Return the whole number from 0 to 10^15 in a cell, or None if it holds none.

    ``12.0`` gives 12, but ``12.000`` gives None, because it may mean twelve thousand.
    """
    if cell.isascii() and cell.isdigit() and len(cell) <= _MAX_EXACT_DIGITS:
        return int(cell)
    value = None if _AMBIGUOUS_COMMA.fullmatch(cell.replace(".", ",")) else parse_number(cell)
    if value is None or not value.is_integer():
        return None
    return int(value) if 0 <= value <= 10**_MAX_EXACT_DIGITS else None


@lru_cache(maxsize=4096)
def parse_yes_no(cell: str) -> bool | None:
    """Return True for any usual way to say yes, False for no or a dash, and otherwise None."""
    value = parse_number(cell)
    return bool(value) if value in (0, 1) else _YES_NO_WORDS.get(_as_phrase(cell))


def is_text(cell: str) -> bool:
    """Tell whether a cell holds something other than a number, yes or no, or a missing value."""
    return (
        not is_unknown_or_dash(cell) and parse_number(cell) is None and parse_yes_no(cell) is None
    )


class Measurement(NamedTuple):
    """A number that may be censored, as a minimum inhibitory concentration (MIC) of ``>16`` is.

    Attributes
    ----------
    value
        The number as it was written. If it is censored, this is a limit of the true value.
    censored
        The sign before the number: "<", "<=", ">=" or ">", or "" if the value is exact.
    """

    value: float
    censored: str = ""

    def __str__(self) -> str:
        return f"{self.censored}{self.value:.15g}"

    @property
    def bounds(self) -> tuple[float, float]:
        """The lowest and the highest possible true value, inclusive. An open end is infinite.

        For "<" and ">", the bound is the nearest float beyond `value`.
        """
        below, above = (math.nextafter(self.value, end) for end in (-math.inf, math.inf))
        low = {"": self.value, ">=": self.value, ">": above}.get(self.censored, -math.inf)
        high = {"": self.value, "<=": self.value, "<": below}.get(self.censored, math.inf)
        return low, high


#: The value of a trait in one organism: yes or no, a number, or the name of a class.
TraitValue = bool | Measurement | str


@lru_cache(maxsize=4096)
def parse_measurement(cell: str) -> Measurement | None:
    """Return a cell's number with any censoring sign, as in ``<=0.5``, or None if it is no number.

    For the MIC of a combination of two drugs, such as ``8/4``, the first drug's number is returned.
    The result is a tuple, so it is true in a condition even if its number is 0.
    """
    if (match := _MEASUREMENT.fullmatch(cell)) is None:
        return None
    sign, first, second = match.groups(default="")
    if (value := parse_number(first)) is None or (second and parse_number(second) is None):
        return None
    return Measurement(value, CENSORING_SIGNS[sign])


def strip_quotes_and_unit(cell: str) -> str:
    """Return a trait's cell without protective quotes, and without the unit of an MIC.

    People quote a cell to keep a spreadsheet from turning it into a date. ``"8/4"``, ``'8/4``,
    ``="8/4"`` and ``8/4 mg/L`` all become ``8/4``. A quote that is never closed is removed only
    from a number. A typeset minus sign in a number becomes a hyphen.
    """
    quoted = _QUOTED.fullmatch(cell)
    if quoted and (quoted["closing"] or parse_measurement(quoted["content"]) is not None):
        cell = quoted["content"]
    without_unit = _CONCENTRATION_UNIT.sub("", cell).replace("\N{MINUS SIGN}", "-")
    return cell if parse_measurement(without_unit) is None else without_unit
