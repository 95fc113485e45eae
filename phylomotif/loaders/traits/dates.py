"""Recognising the dates that a spreadsheet makes of MICs such as ``8/4``."""

import re
from collections.abc import Mapping
from datetime import date, timedelta

from phylomotif.data.measurements import is_dilution_series
from phylomotif.values import measured, whole_number

#: How the names of months begin in English, German, French, Spanish, Italian and Dutch.
_MONTH = (
    "(jan|ene|gen|f[eé][bv]|m[aä]r|mrz|mrt|a[pbv]r|ma[yig]|mei|ju[nli]|giu|lug|aug|ago|ao[uû]|se[pt]"
    r"|o[ckt]t|nov|d[eéi][cz])[a-zé]*\.?"
)
_DATE = re.compile(
    rf"(\d\d?\.?[-/ ]?{_MONTH}([-/ ]\d{{2,4}})?|{_MONTH}[-/ ]\d{{1,4}}(,? \d{{4}})?"
    r"|\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?/\d\d?/\d\d)([ T]\d\d?:\d\d.*)?",
    re.IGNORECASE,
)
#: A spreadsheet stores a date as the days since this one. These serials are 1927 to 2064.
_EPOCH, _SERIALS = date(1899, 12, 30), range(10_000, 60_000)
_DILUTIONS = {1, 2, 4, 8, 16}


def is_date(cell: str) -> bool:
    """Whether a cell is written as a date, such as ``04-Aug`` or ``2024-08-04``."""
    return _DATE.fullmatch(cell) is not None


def date_serials(cells: Mapping[str, int]) -> list[str]:
    """The counted cells that hold a date's serial number, such as 45508, where MICs should be.

    Either the other cells are plainly MICs, or each serial's day and month are dilutions.
    """
    serials = {c: days for c in cells if (days := whole_number(c) or 0) in _SERIALS}
    # A titre may be 16,384 or 32,768.
    serials = {cell: days for cell, days in serials.items() if days.bit_count() > 1}
    others = {c: number for c in cells if c not in serials and (number := measured(c)) is not None}
    if not serials or (
        others
        and not is_dilution_series([n.value for c, n in others.items() for _ in range(cells[c])])
    ):
        return []
    are_mics = any(n.censored or n.value < 1 or "/" in cell for cell, n in others.items())
    dates = [_EPOCH + timedelta(days) for days in serials.values()]
    return list(serials) if are_mics or all({d.day, d.month} <= _DILUTIONS for d in dates) else []
