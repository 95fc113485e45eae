"""Interpreting the cells of one trait column as yes or no, as numbers, or as classes.

Each `as_...` method of `Column` returns a mapping from the column's distinct cells to their values.
A cell that the mapping lacks is unknown. An MIC is a drug's minimum inhibitory concentration.
"""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from phylomotif import values
from phylomotif.data import measurements
from phylomotif.data.metadata import holds_codes, is_metadata
from phylomotif.data.traits import TraitKind, kind_of_cells
from phylomotif.errors import PhylomotifError, quoted
from phylomotif.loaders.reading.column_roles import name_key
from phylomotif.loaders.reading.source import Source
from phylomotif.loaders.traits.dates import find_date_serials, is_date
from phylomotif.notices import log
from phylomotif.values import DASHES, Measurement, class_key, is_unknown, parse_measurement

#: A class that must not silently count as negative, such as "not readable" or "nonsusceptible".
_DOUBTFUL_CLASS = re.compile(
    r"(?i)(not?|cannot|can't|to be)[\s_-].*|un[a-z]+(ed|able)|.*\?|\+/-|±|fail.*|contaminated"
    r"|ns|non[\s_-]?(susceptible|sensitive)"
)
#: An MIC that shares its cell with its interpretation, as in ``<=0.5 S`` and ``R (>16)``.
_MIC_WITH_SIR = re.compile(r"[<>=≤≥ ]*[\d.,/]+[ (]+[SIR]\)?|[SIR][ (]+[<>=≤≥ ]*[\d.,/]+\)?")
#: The headings of a column of row numbers, as `name_key` writes them. It turns ``#`` into "".
_ROW_NUMBER_HEADINGS = ("", "no", "nr", "num", "number", "row", "sno", "serial", "serialno")
#: In a shorter column, real measurements could be 1, 2, 3 by chance. The limit is a judgement.
_MIN_NUMBERED_ROWS = 6


@dataclass(frozen=True)
class Column:
    """One column of a trait sheet. `lines` gives the line number of each of the `cells`."""

    source: Source
    name: str
    lines: Sequence[int]
    cells: Sequence[str]

    @cached_property
    def cell_counts(self) -> Counter[str]:
        """How often each distinct cell occurs, without unknown cells and missing-value codes."""
        counts = self._counts_with_codes
        return Counter({cell: counts[cell] for cell in counts if cell not in self._missing_codes})

    @cached_property
    def _counts_with_codes(self) -> dict[str, int]:
        return {cell: count for cell, count in Counter(self.cells).items() if not is_unknown(cell)}

    @cached_property
    def _numbers_are_classes(self) -> bool:
        """Whether the heading says that numbers stand for classes, as sequence types (ST) do."""
        return holds_codes(self.name, self._counts_with_codes)

    @cached_property
    def _missing_codes(self) -> list[str]:
        """The distinct cells that hold a number for "not measured", such as -999."""
        parsed = {cell: parse_measurement(cell) for cell in self._counts_with_codes}
        numbers = {cell: number for cell, number in parsed.items() if number}
        if self._numbers_are_classes:
            # 99 and 999 may be real sequence types, so only a negative number can be such a code.
            negatives = (number for number in numbers.values() if number.value < 0)
            codes = set(filter(measurements.looks_like_missing_code, negatives))
        else:
            codes = measurements.missing_value_codes(numbers.values())
        return [cell for cell, number in numbers.items() if number in codes]

    @cached_property
    def kind(self) -> TraitKind:
        """Whether the column holds yes and no, numbers or classes, judged by most of its cells.

        An MIC that became a date, or that shares its cell with S, I or R, counts as a number. The
        column is then refused by `as_numbers`, instead of being read as classes. That rule does
        not apply to a column of metadata, such as a date of collection.
        """
        if self._numbers_are_classes:
            return "class"
        kind = kind_of_cells(self.cell_counts)
        if kind != "class" or is_metadata(self.name, self.cell_counts):
            return kind
        mic_count = sum(count for cell, count in self.cell_counts.items() if _may_be_mic(cell))
        return "numeric" if mic_count >= self.cell_counts.total() / 2 else "class"

    @property
    def holds_row_numbers(self) -> bool:
        """Whether the cells count up from 0 or 1, or are distinct integers headed "No." or so.

        It is false for a column of under `_MIN_NUMBERED_ROWS` cells.
        """
        numbers = [n for n in map(values.parse_whole_number, self.cells) if n is not None]
        if len(self.cells) < _MIN_NUMBERED_ROWS or len(set(numbers)) < len(self.cells):
            return False
        counts_up = numbers[0] <= 1 and all(low + 1 == high for low, high in pairwise(numbers))
        return counts_up or name_key(self.name) in _ROW_NUMBER_HEADINGS

    def warn_of_missing_codes(self) -> None:
        """Warn if any numbers of the column, such as -999, are read as unknown."""
        if codes := self._missing_codes:
            row_count = sum(self._counts_with_codes[code] for code in codes)
            log.warning(
                f"{self.source}: in {self.name!r}, {quoted(codes)} is taken for a code for a "
                f"missing value, and is read as unknown in {row_count:,} rows. The first is on "
                f"line {self.lines[self.cells.index(codes[0])]}."
            )

    def as_measured(self) -> Mapping[str, values.TraitValue]:
        """Read the cells as the column's `kind`, without converting them to yes or no."""
        if self.kind == "binary":
            return self.as_yes_no()
        return self.as_numbers() if self.kind == "numeric" else self.as_classes()

    def as_yes_no(self) -> dict[str, bool]:
        """Read the cells as yes or no.

        A dash means no if the column also has a plus, or has only dashes. Among other spellings,
        such as 1 and 0, it marks a gap and is unknown.
        """
        cells = set(self.cell_counts)
        gaps = DASHES & cells if "+" not in cells and cells - DASHES else set()
        if gaps:
            log.info(f"{self.source}: {self.name!r} has no '+', so its dashes are read as unknown.")
        answers = {}
        for cell in self.cell_counts:
            if (answer := values.parse_yes_no(cell)) is None:
                problem = "is not yes or no. Write 1 or 0, or leave it blank if unknown"
                alternative = "say with --trait, --positive and --negative which is which"
                raise self._cell_error(cell, f"{problem}; or {alternative}.")
            if cell not in gaps:
                answers[cell] = answer
        return answers

    def as_numbers(self) -> dict[str, Measurement]:
        """Read the cells as numbers, which may be censored. A dash is unknown.

        If a column of MICs spells one dilution in two ways, as 0.12 and 0.125, both get one value.
        The MIC of two combined drugs, such as ``8/4``, counts as its first number. Dates are
        refused, and so is a mixture of decimal points and decimal commas.
        """
        if dates := [*filter(is_date, self.cell_counts), *find_date_serials(self.cell_counts)]:
            raise self._cell_error(
                dates[0],
                f"is {'a date' if is_date(dates[0]) else 'the serial number of a date'}. "
                "Spreadsheets turn MICs such as 8/4 into dates: format the column as text, and "
                "enter or import it again. If it should hold dates, end its name in 'date'.",
            )
        numbers = {}
        for cell in self.cell_counts:
            if (number := parse_measurement(cell)) is not None:
                numbers[cell] = number
            elif cell not in DASHES:
                advice = "Write it like 1234.5, with no thousands mark or unit, or leave it blank"
                raise self._cell_error(cell, f"is not a plain number. {advice} if unknown.")
        with_point = [cell for cell in numbers if "." in cell]
        with_comma = [cell for cell in numbers if "," in cell]
        if with_point and with_comma:
            problem = f"has a point, but {with_comma[0]!r} a comma. Use one of them."
            raise self._cell_error(with_point[0], problem)
        if combinations := [cell for cell in numbers if "/" in cell]:
            self._report(f"an MIC such as {combinations[0]!r} counts as its first number.")
        if merged := measurements.merged_dilutions(self._values_by_row(numbers)):
            pairs = [f"{spelling:g} as {usual:g}" for spelling, usual in sorted(merged.items())]
            problem = f"{self.name!r} spells some dilutions in several ways."
            log.info(f"{self.source}: {problem} Reading {', '.join(pairs)}.")
        for cell, (value, sign) in numbers.items():
            numbers[cell] = Measurement(merged.get(value, value), sign)
        return numbers

    def as_at_least(self, threshold: float) -> dict[str, bool]:
        """Read the cells as numbers, and return whether each is at or above `threshold`.

        If most of the numbers are on the scale of MICs, they are compared as dilutions: ``>16``
        means 32 or more, and 0.12 means 0.125, in the threshold too. A censored number that may lie
        on either side of the threshold is refused.
        """
        numbers = self.as_numbers()
        are_mics = measurements.is_dilution_series(self._values_by_row(numbers))
        cutoff = measurements.standard_dilution(threshold) if are_mics else threshold
        reaches_cutoff = {}
        for cell, number in numbers.items():
            low, high = measurements.dilution_bounds(number) if are_mics else number.bounds
            if low < cutoff <= high:
                advice = "Choose a --threshold within the range that was measured."
                raise self._cell_error(cell, f"may lie on either side of {threshold:g}. {advice}")
            reaches_cutoff[cell] = low >= cutoff
        return reaches_cutoff

    def as_classes(self) -> dict[str, str]:
        """Read the cells as classes, each under its commonest spelling. A dash is unknown.

        ``R``, ``r`` and ``Resistant`` are one class. Where numbers stand for classes, ``131.0`` is
        the class ``131``.
        """
        cells = [cell for cell in self.cell_counts if cell not in DASHES]
        commonest: dict[str, str] = {}
        for cell in sorted(cells, key=lambda cell: (-self.cell_counts[cell], cell)):
            commonest.setdefault(class_key(cell), cell)
        classes = {cell: commonest[class_key(cell)] for cell in cells}
        if self._numbers_are_classes:
            codes = {cell: values.parse_whole_number(cell) for cell in cells}
            classes |= {cell: str(code) for cell, code in codes.items() if code is not None}
        return classes

    def as_membership(self, positive: Sequence[str], negative: Sequence[str]) -> dict[str, bool]:
        """Read the cells as classes, and return whether each is one of the `positive` ones.

        A class in neither list is unknown if `negative` is given, and otherwise negative. Without
        `negative`, a class such as "not readable" is refused if there are other unnamed classes. A
        cell that is usually unknown, such as a dash, gets a value only if a list names it.
        """
        named = (*positive, *negative)
        by_class = {class_key(name): name in positive for name in named}
        cells = [cell for cell in set(self.cells) if class_key(cell) in by_class]
        answers = {cell: by_class[class_key(cell)] for cell in cells}
        others = [cell for cell in self.cell_counts if cell not in answers and cell not in DASHES]
        # A named class with a stray full stop or comma after it must not count as another class.
        name_by_key = {name_key(name): name for name in named if name_key(name)}
        for cell in others:
            if name_key(cell) in name_by_key and cell.endswith((".", ",", ";")):
                problem = f"is nearly {name_by_key[name_key(cell)]!r}. Spell the class one way."
                raise self._cell_error(cell, problem)
        # If there is only one other class, it is the negative one, whatever it is called.
        doubtful = [cell for cell in others if _DOUBTFUL_CLASS.fullmatch(cell)]
        if doubtful and not negative and len(set(map(class_key, others))) > 1:
            advice = f"Name the negative classes with --negative, from {quoted(others, 20)}."
            raise self._cell_error(doubtful[0], f"may be unknown rather than negative. {advice}")
        if others:
            outcome = "unknown" if negative else "negative (--negative narrows this)"
            self._report(f"{quoted(others, 20)} count as {outcome}.")
        return answers if negative else answers | dict.fromkeys(others, False)

    def _values_by_row(self, numbers: Mapping[str, Measurement]) -> list[float]:
        """Return the number of each row that has one, given the number of each distinct cell."""
        return [numbers[cell].value for cell in self.cells if cell in numbers]

    def _report(self, notice: str) -> None:
        log.info("%s: in %r, %s", self.source, self.name, notice)

    def _cell_error(self, cell: str, problem: str) -> PhylomotifError:
        """Return the error for a problem with a cell, at the first line on which it occurs."""
        line = self.lines[self.cells.index(cell)]
        return self.source.line_error(line, f"{cell[:80]!r} in the column {self.name!r} {problem}")


def _may_be_mic(cell: str) -> bool:
    """Tell whether a cell is a number, a date that may have been an MIC, or an MIC with S/I/R."""
    return bool(parse_measurement(cell) or is_date(cell) or _MIC_WITH_SIR.fullmatch(cell))
