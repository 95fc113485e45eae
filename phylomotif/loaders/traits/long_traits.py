"""Reading long sheets, which have one row for each pair of an organism and a trait.

An antibiogram is the usual example: its columns are the isolate, the drug and the result. Such a
sheet is pivoted into one `Column` for each drug, and is then read like any other. The names here
say "drug", but the column may name traits of any kind.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from phylomotif.data.measurements import standard_dilution
from phylomotif.errors import quoted
from phylomotif.loaders.reading.table import Table, check_ids
from phylomotif.loaders.traits.sign_columns import prepend_sign
from phylomotif.loaders.traits.trait_columns import Column
from phylomotif.notices import log
from phylomotif.values import class_key, is_text, is_unknown, normalise_text, parse_measurement

_DRUGS = ("antibiotic", "antimicrobial", "drug", "agent", "antifungal", "compound", "abx", "ab")
#: The headings of the column that names each row's drug or other trait, in order of preference.
_DRUG_HEADINGS = (
    *(f"{drug} {suffix}" for drug in _DRUGS for suffix in ("", "name", "agent", "code", "tested")),
    "genome_drug.antibiotic", "trait", "variable",
)  # fmt: skip
#: The headings of a column of interpretations: susceptible, intermediate or resistant (SIR).
_SIR_COLUMNS = ("resistant phenotype", "resistance phenotype", "phenotype", "interpretation", "sir")
#: The headings of a column of measured numbers, in order of preference.
_NUMBER_COLUMNS = ("measurement value", "measurement", "mic", "mic (mg/L)", "value", "result")
#: Columns identify the rows if their cells are distinct in this share of them. It is below 1
#: because some tests are repeated. The value is a judgement, and was not fitted.
MIN_SHARE_DISTINCT = 0.9


def find_drug_column(table: Table) -> int | None:
    """Return the position of the column whose heading says that it names drugs or other traits."""
    return table.find_column(*_DRUG_HEADINGS)


def find_pivot_column(table: Table, cells: list[Sequence[str]], id_position: int) -> int | None:
    """Return the position of the column that names each row's drug, or None if the sheet is wide.

    `cells` holds the cells of each column. With a usual heading for drugs, one repeated organism
    makes the sheet long. Without one, most rows must share their organism with another row, and
    some column of recurring text must tell an organism's rows apart.
    """
    ids = cells[id_position]
    repeated_rows = sum(count for count in Counter(ids).values() if count > 1)
    position = find_drug_column(table)
    has_drugs = position is not None and any(map(is_text, cells[position]))
    if has_drugs and position != id_position and repeated_rows:
        return position
    # Two rows of one organism, even in a tiny sheet, are more likely a mistake.
    if repeated_rows > max(2, len(ids) / 2):
        for position, column in enumerate(cells):
            separates = len(set(zip(ids, column, strict=True))) >= MIN_SHARE_DISTINCT * len(ids)
            if separates and len(set(column)) < len(ids) and any(map(is_text, column)):
                return position
    return None


@dataclass(frozen=True)
class LongSheet:
    """The rows of a long sheet.

    Attributes
    ----------
    lines
        The line number of each row.
    cells
        The cells of each column.
    id_position, drug_position
        The positions of the columns that name each row's organism and its drug.
    """

    table: Table
    lines: Sequence[int]
    cells: list[Sequence[str]]
    id_position: int
    drug_position: int

    @cached_property
    def organisms(self) -> list[str]:
        """The distinct organisms in the order of their first rows, as in each pivoted column."""
        return list(dict.fromkeys(self.cells[self.id_position]))

    def find_value_columns(self, candidates: Collection[int]) -> list[int]:
        """Return the positions, out of `candidates`, of the columns that hold the traits' values.

        They are a column of interpretations and one of numbers, if the headings show either.
        Otherwise there must be exactly one candidate that is not empty.
        """
        header, key_positions = self.table.header, (self.id_position, self.drug_position)
        matches = [self.table.find_column(*_SIR_COLUMNS), self.table.find_column(*_NUMBER_COLUMNS)]
        by_heading = [i for i in matches if i is not None]
        usable = [i for i in candidates if any(self.cells[i]) and i not in key_positions]
        positions = [i for i in by_heading if i in usable] if by_heading else usable
        if not positions or (len(positions) > 1 and not by_heading):
            keys = f"{header[self.id_position]!r} and {header[self.drug_position]!r}"
            others = quoted(self.table.unused_columns(key_positions), 20)
            advice = f"Say with --trait which of {others} holds the values."
            raise self.table.header_error(f"the sheet has a row for each {keys}. {advice}")
        return positions

    def pivot(self, value_position: int, *, add_heading: bool) -> list[Column]:
        """Turn one column of values into a column for each drug, with a cell for each organism.

        Numbers in different units give separate columns, whose names end in the unit. With
        `add_heading`, each name also has the heading of the values, as in "meropenem MIC". Where
        repeated rows disagree, the organism's value is unknown. A column of signs, such as ``<=``,
        is joined to the numbers, and names of a drug that differ only in case are merged.
        """
        source, heading = self.table.source, self.table.header[value_position]
        ids, drugs = self.cells[self.id_position], self.cells[self.drug_position]
        for names, noun in ((ids, "organism"), (drugs, "trait")):
            # Names repeat in a long sheet, so only an empty one is passed on to be refused.
            if "" in names:
                check_ids(source, [self.lines[names.index("")]], [""], noun)
        signs = self._optional_column("measurement sign", "sign", "operator")
        units = self._optional_column("measurement unit", "measurement units", "unit", "units")
        usual_spelling = Column(source, "", self.lines, drugs).as_classes()
        # For each drug and unit, this holds each organism's line number and cell.
        groups = defaultdict[tuple[str, str], dict[str, tuple[int, str]]](dict)
        conflicts = []
        rows = zip(self.lines, ids, drugs, self.cells[value_position], signs, units, strict=True)
        for line, organism, drug, cell, sign, unit in rows:
            if is_unknown(cell):
                continue
            unit = "" if parse_measurement(cell) is None else normalise_text(unit)
            cell = prepend_sign(sign, cell)
            group = groups[usual_spelling.get(drug, drug), unit]
            _, earlier_cell = group.setdefault(organism, (line, cell))
            if _comparison_key(earlier_cell) != _comparison_key(cell):
                conflicts.append(f"{organism}, {drug} (line {line})")
                group[organism] = line, ""
        if conflicts:
            problem = f"repeated rows disagree on {heading!r}"
            log.warning(f"{source}: {problem}, so these are unknown: {quoted(conflicts)}.")
        unit_counts = Counter(drug for drug, _ in groups)
        columns = []
        for (drug, unit), group in groups.items():
            name = f"{drug} {heading}" if add_heading else drug
            unit_suffix = f" ({unit})" if unit and unit_counts[drug] > 1 else ""
            columns.append(self._make_column(name + unit_suffix, group))
        return columns

    def collapse(self, column: Column) -> Column:
        """Reduce a column that describes the organisms, such as a batch, to one cell for each.

        Unknown cells are skipped. An organism whose other cells disagree is refused.
        """
        first_cells: dict[str, tuple[int, str]] = {}
        ids = self.cells[self.id_position]
        for organism, line, cell in zip(ids, self.lines, column.cells, strict=True):
            if is_unknown(cell):
                continue
            first_line, first_cell = first_cells.setdefault(organism, (line, cell))
            if normalise_text(first_cell) != normalise_text(cell):
                here = f"{organism!r} has {cell!r} in the column {column.name!r}"
                problem = f"{here}, but {first_cell!r} on line {first_line}."
                advice = "Give each organism one value of a covariate."
                raise column.source.line_error(line, f"{problem} {advice}")
        return self._make_column(column.name, first_cells)

    def _make_column(self, name: str, by_organism: Mapping[str, tuple[int, str]]) -> Column:
        """Make a column from each organism's line number and cell. Other organisms get a blank."""
        blank = self.table.header_line, ""
        lines, cells = zip(*(by_organism.get(name, blank) for name in self.organisms), strict=True)
        return Column(self.table.source, name, lines, cells)

    def _optional_column(self, *headings: str) -> Sequence[str]:
        """Return the cells of the column with one of these headings, or blanks if there is none."""
        position = self.table.find_column(*headings)
        return [""] * len(self.lines) if position is None else self.cells[position]


def _comparison_key(cell: str) -> str | tuple[float, str]:
    """Return a key that is equal for cells that agree, such as 0.12 and 0.125, or R and r."""
    mic = parse_measurement(cell)
    return class_key(cell) if mic is None else (standard_dilution(mic.value), mic.censored)
