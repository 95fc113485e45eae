"""Sheets with a row for each organism and trait, as antibiograms have one for each drug."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from phylomotif.data.measurements import standard_dilution
from phylomotif.errors import some
from phylomotif.loaders.reading.column_roles import key
from phylomotif.loaders.reading.table import Table, check_ids
from phylomotif.loaders.traits.sign_columns import with_sign
from phylomotif.loaders.traits.trait_columns import Column
from phylomotif.notices import log
from phylomotif.values import class_key, is_text, is_unknown, label, measured

_DRUGS = ("antibiotic", "antimicrobial", "drug", "agent", "antifungal", "compound", "abx", "ab")
_TRAITS = (
    *(f"{drug} {suffix}" for drug in _DRUGS for suffix in ("", "name", "agent", "code", "tested")),
    *("genome_drug.antibiotic", "trait", "variable"),
)
_CALLS = ("resistant phenotype", "resistance phenotype", "phenotype", "interpretation", "sir")
_NUMBERS = ("measurement value", "measurement", "mic", "mic (mg/L)", "value", "result")


def trait_column(table: Table) -> int | None:
    """The column whose name says that it names each row's drug or other trait."""
    return table.find(*_TRAITS)


def _comparable(cell: str) -> object:
    """What two cells share if they agree, as 0.12 and 0.125 do, or R and r."""
    number = measured(cell)
    return class_key(cell) if number is None else (standard_dilution(number.value), number.censored)


@dataclass(frozen=True)
class LongSheet:
    """The column `ids` names each row's organism, and the column `traits` its trait."""

    table: Table
    lines: Sequence[int]
    cells: list[Sequence[str]]
    ids: int
    traits: int

    @classmethod
    def of(
        cls, table: Table, lines: Sequence[int], cells: list[Sequence[str]], ids: int
    ) -> "LongSheet | None":
        """The sheet, if most of its organisms repeat: once for each value of some column."""
        rows, named = len(lines), trait_column(table)
        repeats = sum(times for times in Counter(cells[ids]).values() if times > 1)
        if named is not None and named != ids and repeats and any(map(is_text, cells[named])):
            return cls(table, lines, cells, ids, named)
        for i, column in enumerate(cells if repeats > max(2, rows / 2) else ()):
            pairs = len(set(zip(cells[ids], column, strict=True)))
            if pairs >= 0.9 * rows and len(set(column)) < rows and any(map(is_text, column)):
                return cls(table, lines, cells, ids, i)
        return None

    @cached_property
    def organisms(self) -> list[str]:
        return list(dict.fromkeys(self.cells[self.ids]))

    def holders(self, candidates: Collection[int]) -> list[int]:
        """The candidate columns that hold values, by their names or as the only one left."""
        found = [i for names in (_CALLS, _NUMBERS) if (i := self.table.find(*names)) is not None]
        others = [i for i in candidates if any(self.cells[i])]
        found = found or others
        found = [i for i in found if i in others and i not in (self.ids, self.traits)]
        if not found or (
            len(found) > 1 and key(self.table.header[found[0]]) not in map(key, _CALLS)
        ):
            raise self.table.source.fault(
                self.table.line,
                f"the sheet has a row for each {self.table.header[self.ids]!r} and "
                f"{self.table.header[self.traits]!r}. Say with --trait which of "
                f"{some(self.table.unused((self.ids, self.traits)), 20)} holds the values.",
            )
        return found

    def pivoted(self, holder: int, *, suffixed: bool) -> list[Column]:
        """A column for each trait. A `suffixed` one is also named for the column that held it."""
        source, header = self.table.source, self.table.header
        for column, what in ((self.ids, "organism"), (self.traits, "trait")):
            if "" in self.cells[column]:
                check_ids(source, [self.lines[self.cells[column].index("")]], [""], what)
        signs = self._beside("measurement sign", "sign", "operator")
        units = self._beside("measurement unit", "measurement units", "unit", "units")
        spelt = Column(source, "", self.lines, self.cells[self.traits]).classes()
        found = defaultdict[tuple[str, str], dict[str, tuple[int, str]]](dict)
        clashes = []
        own = self.cells[self.ids], self.cells[self.traits], self.cells[holder]
        for line, organism, trait, cell, sign, unit in zip(
            self.lines, *own, signs, units, strict=True
        ):
            if is_unknown(cell):
                continue
            is_number = measured(cell) is not None
            cell = with_sign(sign, cell)
            values = found[spelt.get(trait, trait), label(unit) * is_number]
            earlier = values.setdefault(organism, (line, cell))[1]
            if _comparable(earlier) != _comparable(cell):
                clashes.append(f"{organism}, {trait} (line {line})")
                values[organism] = line, ""
        if clashes:
            log.warning(
                "%s: repeated rows disagree on %r, so these are unknown: %s.",
                *(source, header[holder], some(clashes)),
            )
        times = Counter(trait for trait, _ in found)
        return [
            self._column(
                trait
                + f" {header[holder]}" * suffixed
                + f" ({unit})" * (times[trait] > 1 and unit > ""),
                values,
            )
            for (trait, unit), values in found.items()
        ]

    def per_organism(self, column: Column) -> Column:
        """A column that describes the organisms, as a batch does, with one cell for each."""
        first: dict[str, tuple[int, str]] = {}
        for organism, line, cell in zip(
            self.cells[self.ids], self.lines, column.cells, strict=True
        ):
            if is_unknown(cell):
                continue
            earlier_line, earlier = first.setdefault(organism, (line, cell))
            if label(earlier) != label(cell):
                raise column.source.fault(
                    line,
                    f"{organism!r} has {cell!r} in the column {column.name!r}, but {earlier!r} on "
                    f"line {earlier_line}. Give each organism one value of a covariate.",
                )
        return self._column(column.name, first)

    def _column(self, name: str, cells: Mapping[str, tuple[int, str]]) -> Column:
        """The column with these lines and cells by organism, and blanks for the others."""
        rows = (cells.get(organism, (self.table.line, "")) for organism in self.organisms)
        return Column(self.table.source, name, *zip(*rows, strict=True))

    def _beside(self, *names: str) -> Sequence[str]:
        column = self.table.find(*names)
        return [""] * len(self.lines) if column is None else self.cells[column]
