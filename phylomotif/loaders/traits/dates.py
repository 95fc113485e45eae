"""Recognising the dates that a spreadsheet makes of MICs.

The minimum inhibitory concentration (MIC) of two combined drugs is written like ``8/4``, which a
spreadsheet turns into ``04-Aug`` or into that day's serial number. The original cannot be recovered
safely, so `trait_columns` refuses such a cell.
"""

import re
from collections.abc import Mapping
from datetime import date, timedelta

from phylomotif.data.measurements import is_dilution_series
from phylomotif.values import parse_measurement, parse_whole_number

#: The name of a month, or its abbreviation, in English, German, French, Spanish, Italian or Dutch.
_MONTH = (
    "(jan|ene|gen|f[eé][bv]|m[aä]r|mrz|mrt|a[pbv]r|ma[yig]|mei|ju[nli]|giu|lug|aug|ago|ao[uû]|se[pt]"
    r"|o[ckt]t|nov|d[eéi][cz])[a-zé]*\.?"
)
#: A date such as ``04-Aug``, ``Aug-04``, ``2024-08-04`` or ``8/4/24``. A time of day may follow.
_DATE = re.compile(
    rf"(\d\d?\.?[-/ ]?{_MONTH}([-/ ]\d{{2,4}})?|{_MONTH}[-/ ]\d{{1,4}}(,? \d{{4}})?"
    r"|\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?/\d\d?/\d\d)([ T]\d\d?:\d\d.*)?",
    re.IGNORECASE,
)
#: A spreadsheet stores a date as a serial number: the count of days since this one.
_EPOCH = date(1899, 12, 30)
#: The serial numbers of the years 1927 to 2064. The round limits are a judgement.
_PLAUSIBLE_SERIALS = range(10_000, 60_000)
#: The twofold dilutions that can pass for the day or the month of a date.
_DILUTIONS_IN_DATES = {1, 2, 4, 8, 16}


def is_date(cell: str) -> bool:
    """Tell whether a cell is written as a date, such as ``04-Aug`` or ``2024-08-04``."""
    return _DATE.fullmatch(cell) is not None


def find_date_serials(cell_counts: Mapping[str, int]) -> list[str]:
    """Return the cells of a column that are MICs turned into a date's serial number, such as 45508.

    `cell_counts` says how often each distinct cell occurs. The result is empty unless the column's
    other numbers, if any, are mostly on the scale of MICs. Besides, either those numbers must be
    plainly MICs (one is censored, below 1 or a pair like ``16/8``), or the day and the month of
    every suspected date must be twofold dilutions.
    """
    # A cell that is no whole number gets 0, which is no plausible serial number.
    days = {cell: parse_whole_number(cell) or 0 for cell in cell_counts}
    serials = (cell for cell in days if days[cell] in _PLAUSIBLE_SERIALS)
    # A power of two, which has one bit set, may be a real titre: 16,384 or 32,768.
    dates = {cell: _EPOCH + timedelta(days[cell]) for cell in serials if days[cell].bit_count() > 1}
    if not dates:
        return []
    mics = {cell: parse_measurement(cell) for cell in cell_counts if cell not in dates}
    others = {cell: mic for cell, mic in mics.items() if mic}
    values = [mic.value for cell, mic in others.items() for _ in range(cell_counts[cell])]
    if values and not is_dilution_series(values):
        return []
    has_mics = any(mic.censored or mic.value < 1 or "/" in cell for cell, mic in others.items())
    fit_dilutions = all({when.day, when.month} <= _DILUTIONS_IN_DATES for when in dates.values())
    return list(dates) if has_mics or fit_dilutions else []
