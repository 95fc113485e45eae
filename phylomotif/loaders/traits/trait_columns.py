"""What the cells of one trait mean: flags, numbers or classes."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from phylomotif.data.measurements import (
    dilution_bounds,
    is_dilution_series,
    looks_like_missing_code,
    merged_dilutions,
    missing_value_codes,
    standard_dilution,
)
from phylomotif.data.metadata import holds_codes, is_metadata
from phylomotif.data.traits import TraitKind, kind_of_cells
from phylomotif.errors import PhylomotifError, some
from phylomotif.loaders.reading.column_roles import key
from phylomotif.loaders.reading.source import Source
from phylomotif.loaders.traits.dates import date_serials, is_date
from phylomotif.notices import log
from phylomotif.values import (
    DASHES,
    Measured,
    Value,
    class_key,
    flag,
    is_unknown,
    measured,
    whole_number,
)

#: A class that may say that nothing is known, in words that `is_unknown` does not list.
_HEDGED = re.compile(
    r"(?i)(not?|cannot|can't|to be)[\s_-].*|un[a-z]+(ed|able)|.*\?|\+/-|±|fail.*|contaminated"
    r"|ns|non[\s_-]?(susceptible|sensitive)"
)
#: An MIC that shares its cell with its interpretation, as in ``<=0.5 S`` and ``R (>16)``.
_MIC_WITH_CALL = re.compile(r"[<>=≤≥ ]*[\d.,/]+[ (]+[SIR]\)?|[SIR][ (]+[<>=≤≥ ]*[\d.,/]+\)?")
#: The headings of a column that numbers the rows. That of ``#`` is empty.
_ROW_NUMBERS = ("", "no", "nr", "num", "number", "row", "sno", "serial", "serialno")
#: Fewer measurements could be 1, 2, 3 by chance.
_FEWEST_NUMBERED = 6


@dataclass(frozen=True)
class Column:
    """A cell for each organism of a sheet, and the line that it stands on."""

    source: Source
    name: str
    lines: Sequence[int]
    cells: Sequence[str]

    @cached_property
    def known(self) -> Counter[str]:
        """How often each cell occurs that is not unknown."""
        codes = self.missing_codes
        return Counter({c: n for c, n in self._filled.items() if c not in codes})

    @cached_property
    def _filled(self) -> dict[str, int]:
        return {cell: n for cell, n in Counter(self.cells).items() if not is_unknown(cell)}

    @cached_property
    def holds_codes(self) -> bool:
        """Whether the column's name says that its numbers stand for classes, as those of ST do."""
        return holds_codes(self.name, self._filled)

    @cached_property
    def missing_codes(self) -> list[str]:
        """The cells that hold a number for "not measured", such as -999."""
        numbers = {cell: n for cell in self._filled if (n := measured(cell)) is not None}
        if self.holds_codes:
            return [c for c, n in numbers.items() if n.value < 0 and looks_like_missing_code(n)]
        codes = missing_value_codes(numbers.values())
        return [cell for cell, number in numbers.items() if number in codes]

    @cached_property
    def kind(self) -> TraitKind:
        """Damaged MICs count as numbers, so that they are refused and do not become classes."""
        if self.holds_codes:
            return "class"
        if (kind := kind_of_cells(self.known)) != "class" or is_metadata(self.name, self.known):
            return kind
        mics = sum(
            times
            for cell, times in self.known.items()
            if measured(cell) is not None or is_date(cell) or _MIC_WITH_CALL.fullmatch(cell)
        )
        return "numeric" if 2 * mics >= self.known.total() else kind

    @property
    def numbers_the_rows(self) -> bool:
        """Whether the column counts the rows: 1, 2, 3, or in any order under a name like No."""
        numbers = [n for cell in self.cells if (n := whole_number(cell)) is not None]
        if not _FEWEST_NUMBERED <= len(self.cells) == len(set(numbers)):
            return False
        is_in_order = numbers[0] <= 1 and all(b == a + 1 for a, b in pairwise(numbers))
        return is_in_order or key(self.name) in _ROW_NUMBERS

    def warn_of_missing_codes(self) -> None:
        if codes := self.missing_codes:
            log.warning(
                "%s: in %r, %s is taken for a code for a missing value, and is read as unknown in "
                "%s rows. The first is on line %d.",
                *(self.source, self.name, some(codes), f"{sum(self._filled[c] for c in codes):,}"),
                self.lines[self.cells.index(codes[0])],
            )

    def fault(self, cell: str, problem: str) -> PhylomotifError:
        line = self.lines[self.cells.index(cell)]
        return self.source.fault(line, f"{cell[:80]!r} in the column {self.name!r} {problem}")

    def as_measured(self) -> Mapping[str, Value]:
        """The meaning of each cell that is known, by the column's kind."""
        if self.kind == "binary":
            return self.flags()
        return self.numbers() if self.kind == "numeric" else self.classes()

    def flags(self) -> dict[str, bool]:
        """A dash is negative beside a plus. Among other flags it marks a gap, and is unknown."""
        meaning, cells = {}, set(self.known)
        gaps = DASHES & cells if "+" not in cells and cells - DASHES else set()
        if gaps:
            log.info(
                "%s: %r has no '+', so its dashes are read as unknown.", self.source, self.name
            )
        for cell in self.known:
            if (value := flag(cell)) is None:
                raise self.fault(
                    cell,
                    "is not yes or no. Write 1 or 0, or leave it blank if unknown; or say with "
                    "--trait, --positive and --negative which is which.",
                )
            if cell not in gaps:
                meaning[cell] = value
        return meaning

    def numbers(self) -> dict[str, Measured]:
        """Where MICs spell one dilution in two ways, as 0.12 and 0.125, it gets one value."""
        if dates := [*filter(is_date, self.known), *date_serials(self.known)]:
            raise self.fault(
                dates[0],
                f"is {'a date' if is_date(dates[0]) else 'the serial number of a date'}. "
                "Spreadsheets turn MICs such as 8/4 into dates: format the column as text, and "
                "enter or import it again. If it should hold dates, end its name in 'date'.",
            )
        meaning = {}
        for cell in self.known:
            if (value := measured(cell)) is not None:
                meaning[cell] = value
            elif cell not in DASHES:
                raise self.fault(
                    cell,
                    "is not a plain number. Write it like 1234.5, with no thousands mark or unit, "
                    "or leave it blank if unknown.",
                )
        points = [cell for cell in meaning if "." in cell]
        if points and (commas := [cell for cell in meaning if "," in cell]):
            raise self.fault(points[0], f"has a point, but {commas[0]!r} a comma. Use one of them.")
        if combined := [cell for cell in meaning if "/" in cell]:
            log.info(
                "%s: in %r, an MIC such as %r counts as its first number.",
                *(self.source, self.name, combined[0]),
            )
        if merged := merged_dilutions(self._each_number(meaning)):
            pairs = [f"{spelling:g} as {usual:g}" for spelling, usual in sorted(merged.items())]
            log.info(
                "%s: %r spells some dilutions in several ways. Reading %s.",
                *(self.source, self.name, ", ".join(pairs)),
            )
        return {c: n._replace(value=merged.get(n.value, n.value)) for c, n in meaning.items()}

    def _each_number(self, meaning: Mapping[str, Measured]) -> list[float]:
        return [meaning[cell].value for cell in self.cells if cell in meaning]

    def at_least(self, threshold: float) -> dict[str, bool]:
        """Whether each number reaches a threshold. MICs are compared by their dilutions."""
        meaning, numbers = {}, self.numbers()
        are_mics = is_dilution_series(self._each_number(numbers))
        least = standard_dilution(threshold) if are_mics else threshold
        for cell, value in numbers.items():
            low, high = dilution_bounds(value) if are_mics else value.bounds
            if low < least <= high:
                raise self.fault(
                    cell,
                    f"may lie on either side of {threshold:g}. Choose a --threshold within the "
                    "range that was measured.",
                )
            meaning[cell] = low >= least
        return meaning

    def classes(self) -> dict[str, str]:
        """Each class under its commonest spelling, whatever the letter case.

        ``R`` and ``Resistant`` are one class. Among codes, ``131.0`` is ``131``.
        """
        spelt: dict[str, str] = {}
        for cell in sorted(self.known.keys() - DASHES, key=lambda c: (-self.known[c], c)):
            spelt.setdefault(class_key(cell), cell)
        meaning = {cell: spelt[class_key(cell)] for cell in self.known if cell not in DASHES}
        if self.holds_codes:
            meaning |= {c: str(n) for c in meaning if (n := whole_number(c)) is not None}
        return meaning

    def among(self, positive: Sequence[str], negative: Sequence[str]) -> dict[str, bool]:
        """Whether each class is positive. Without `negative`, all others are negative."""
        labels = {cell: class_key(cell) for cell in set(self.cells)}
        given = {class_key(name): name in positive for name in (*positive, *negative)}
        meaning = {cell: given[own] for cell, own in labels.items() if own in given}
        others = [cell for cell in self.known if cell not in meaning and cell not in DASHES]
        near = {key(name): name for name in (*positive, *negative) if key(name)}
        for cell in others:
            if key(cell) in near and cell.rstrip(".,;") != cell:
                raise self.fault(cell, f"is nearly {near[key(cell)]!r}. Spell the class one way.")
        hedged = [cell for cell in others if _HEDGED.fullmatch(cell)]
        if hedged and not negative and len(set(map(class_key, others))) > 1:
            raise self.fault(
                hedged[0],
                f"may be unknown rather than negative. Name the negative classes with --negative, "
                f"from {some(others, 20)}.",
            )
        if others:
            fate = "unknown" if negative else "negative (--negative narrows this)"
            log.info("%s: in %r, %s count as %s.", self.source, self.name, some(others, 20), fate)
        return meaning if negative else meaning | dict.fromkeys(others, False)
