"""Trait sheets: yes or no for each organism, from flags, classes or numbers."""

import math
import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import pandas as pd

from phylomotif.errors import PhylomotifError, some
from phylomotif.loaders.columns import ORGANISM_COLUMNS, key
from phylomotif.loaders.names import Renaming
from phylomotif.loaders.source import Source
from phylomotif.loaders.table import Table, check_ids, read_table
from phylomotif.notices import log
from phylomotif.values import DASHES, flag, is_text, is_unknown, label, number

_CENSORED = re.compile(r"(<=|=<|≤|<|>=|=>|≥|>|==?)?\s*(.*)", re.DOTALL)
#: A class that may say that nothing is known, in words that `is_unknown` does not list.
_HEDGED = re.compile(
    r"(?i)(not?|cannot|can't|to be)[\s_-].*|un[a-z]+(ed|able)|.*\?|\+/-|±|fail.*|contaminated"
)


@dataclass(frozen=True)
class _Column:
    source: Source
    name: str
    lines: Sequence[int]
    cells: Sequence[str]

    def known(self) -> list[str]:
        return [cell for cell in self.cells if not is_unknown(cell)]

    def fault(self, cell: str, problem: str) -> PhylomotifError:
        line = self.lines[self.cells.index(cell)]
        return self.source.fault(line, f"{cell[:80]!r} in the column {self.name!r} {problem}")


def read_traits(
    source: Source,
    *,
    columns: Sequence[str] = (),
    positive: Sequence[str] = (),
    negative: Sequence[str] = (),
    threshold: float | None = None,
    organisms: Collection[str] = (),
    renaming: Renaming | None = None,
) -> pd.DataFrame:
    """A frame of organisms by traits, holding True, False or NA for unknown.

    Without `columns`, every column of the kind asked for is a trait: flags by default, classes
    with `positive`, numbers with `threshold`. Without `negative`, every other class is negative;
    with it, other classes are unknown. A number at or above `threshold` is positive. The id column
    is the one that holds most of `organisms`, or else the one named as such, or else the first.
    """
    _check_options(positive, negative, threshold)
    renaming = renaming or Renaming()
    table = read_table(source)
    lines, cells = table.columns()
    ids = _id_column(table, cells, set(organisms), renaming)
    _refuse_long_form(table, cells, ids)
    check_ids(source, lines, cells[ids], "organism")
    found = [
        _Column(source, name, lines, cells[i])
        for i, name in enumerate(table.header)
        if i != ids and (name or any(cells[i]))
    ]
    if columns:
        chosen = [_named(table, found, name) for name in dict.fromkeys(columns)]
    else:
        chosen = [column for column in found if _suits(column, positive, threshold)]
        _report_choice(table, found, chosen, one=bool(positive) or threshold is not None)
    check_ids(source, [table.line] * len(chosen), [c.name for c in chosen], "trait column")
    traits = {}
    for column in chosen:
        if positive:
            meaning = _classes(column, positive, negative)
        else:
            meaning = _flags(column) if threshold is None else _numbers(column, threshold)
        if not meaning:
            raise source.fault(table.line, f"the column {column.name!r} has no value. Fill it in.")
        traits[column.name] = pd.array(list(map(meaning.get, column.cells)), dtype="boolean")
    return pd.DataFrame(traits, index=renaming.all(cells[ids], source))


def _check_options(
    positive: Sequence[str], negative: Sequence[str], threshold: float | None
) -> None:
    if threshold is not None and (positive or negative):
        raise PhylomotifError("Give --threshold for numbers or --positive for classes, not both.")
    if threshold is not None and not math.isfinite(threshold):
        raise PhylomotifError(f"--threshold is {threshold}. Give a finite number.")
    if negative and not positive:
        raise PhylomotifError("--negative needs --positive: name the class that has the trait.")
    if both := set(map(label, positive)) & set(map(label, negative)):
        raise PhylomotifError(f"{some(both)} cannot be both --positive and --negative. Choose one.")


def _id_column(
    table: Table, cells: list[Sequence[str]], organisms: set[str], renaming: Renaming
) -> int:
    ids = table.find(*ORGANISM_COLUMNS, "id", "name") if table.header[0] else 0
    ids = ids or 0
    shared = [len(organisms.intersection(map(renaming.one, set(column)))) for column in cells]
    if shared[ids] < max(shared):
        ids = shared.index(max(shared))
    names = [name for i, name in enumerate(table.header) if i != ids]
    values = names and all(is_unknown(name) or flag(name) is not None for name in names)
    values = values or not {"0", "1"}.isdisjoint(names)
    is_named = key(table.header[ids]) in ("", "id", "name", *ORGANISM_COLUMNS)
    if (values and not is_named) or renaming.one(table.header[ids]) in organisms:
        raise table.source.fault(
            table.line,
            f"{some(table.header)} is a row of values. Put a header above it that names the "
            "traits, such as: organism, motile.",
        )
    return ids


def _refuse_long_form(table: Table, cells: list[Sequence[str]], ids: int) -> None:
    """Most organisms repeat in such a sheet, once for each value of a column such as the drug."""
    rows = len(cells[ids])
    if sum(times for times in Counter(cells[ids]).values() if times > 1) <= max(2, rows / 2):
        return
    for name, column in zip(table.header, cells, strict=True):
        pairs = len(set(zip(cells[ids], column, strict=True)))
        if pairs >= 0.9 * rows and len(set(column)) < rows and any(map(is_text, column)):
            raise table.source.fault(
                table.line,
                f"the sheet is in long form, with a row for each {table.header[ids]!r} and "
                f"{name!r}. Pivot it to a row for each organism and a column for each trait.",
            )


def _named(table: Table, found: list[_Column], name: str) -> _Column:
    matches = [column for column in found if column.name == name]
    matches = matches or [column for column in found if key(column.name) == key(name)]
    if len(matches) != 1:
        raise table.source.fault(
            table.line,
            f"{len(matches) or 'no'} columns are called {name!r}. Give --trait one of "
            f"{some([column.name for column in found], 20)}.",
        )
    return matches[0]


def _suits(column: _Column, positive: Sequence[str], threshold: float | None) -> bool:
    """Is the column mostly of the kind asked for? Its other cells are then errors."""
    known = column.known()
    if positive:
        return not set(map(label, positive)).isdisjoint(map(label, set(known)))
    counts = Counter(known)
    flags = sum(times for cell, times in counts.items() if flag(cell) is not None)
    if threshold is None:
        return 2 * flags >= len(known) > 0
    numbers = sum(times for cell, times in counts.items() if _bounds(cell) is not None)
    return 2 * numbers >= len(known) > flags


def _report_choice(table: Table, found: list[_Column], chosen: list[_Column], *, one: bool) -> None:
    others = [column for column in found if all(column is not other for other in chosen)]
    held = "; ".join(f"{c.name!r} holds {some(dict.fromkeys(c.known()), 4)}" for c in others[:8])
    held += f"; and {len(others) - 8:,} more" if len(others) > 8 else ""
    ways = "Use --trait COLUMN with --positive CLASS for classes, or --threshold N for numbers."
    if not chosen:
        wanted = "the classes or numbers asked for" if one else "yes or no, as 1/0 or +/-"
        raise table.source.fault(
            table.line, f"no column holds {wanted}: {held or 'there is only one column'}. {ways}"
        )
    if one and len(chosen) > 1:
        names = some([column.name for column in chosen], 20)
        raise table.source.fault(table.line, f"the columns {names} all fit. Choose with --trait.")
    if others and not one:
        log.warning(
            "%s: columns that are not yes or no are left out: %s. %s", table.source, held, ways
        )


def _flags(column: _Column) -> dict[str, bool]:
    """A dash is negative beside a plus. Among other flags it marks a gap, and is unknown."""
    meaning = {}
    cells = dict.fromkeys(column.known())
    gaps = DASHES & set(cells) if "+" not in cells and set(cells) - DASHES else set()
    if gaps:
        log.info(
            "%s: %r has no '+', so its dashes are read as unknown.", column.source, column.name
        )
    for cell in cells:
        if (value := flag(cell)) is None:
            raise column.fault(
                cell,
                "is not yes or no. Write 1 or 0, or leave it blank if unknown. For classes use "
                "--positive, for numbers --threshold; --trait picks the columns to load.",
            )
        if cell not in gaps:
            meaning[cell] = value
    return meaning


def _classes(column: _Column, positive: Sequence[str], negative: Sequence[str]) -> dict[str, bool]:
    labels = {cell: label(cell) for cell in column.cells}
    given = {label(name): name in positive for name in (*positive, *negative)}
    if absent := [name for name in (*positive, *negative) if label(name) not in labels.values()]:
        raise PhylomotifError(
            f"{column.source}: the column {column.name!r} has no class {some(absent)}. Choose "
            f"from {some(dict.fromkeys(column.known()), 20)}."
        )
    meaning = {cell: given[own] for cell, own in labels.items() if own in given}
    others = [c for c in dict.fromkeys(column.known()) if c not in meaning and c not in DASHES]
    near = {key(name): name for name in (*positive, *negative) if key(name)}
    for cell in others:
        if key(cell) in near and cell.rstrip(".,;") != cell:
            raise column.fault(cell, f"is nearly {near[key(cell)]!r}. Spell the class one way.")
    hedged = [cell for cell in others if _HEDGED.fullmatch(cell)]
    if hedged and not negative and len({label(cell) for cell in others}) > 1:
        raise column.fault(
            hedged[0],
            f"may be unknown rather than negative. Name the negative classes with --negative, "
            f"from {some(others, 20)}.",
        )
    if others:
        fate = "unknown" if negative else "negative (--negative narrows this)"
        log.info("%s: in %r, %s count as %s.", column.source, column.name, some(others, 20), fate)
    return meaning if negative else meaning | dict.fromkeys(others, False)


def _numbers(column: _Column, threshold: float) -> dict[str, bool]:
    meaning = {}
    for cell in dict.fromkeys(column.known()):
        if bounds := _bounds(cell):
            if bounds[0] < threshold <= bounds[1]:
                raise column.fault(
                    cell,
                    f"may lie on either side of {threshold:g}. Choose a --threshold within the "
                    "range that was measured.",
                )
            meaning[cell] = bounds[0] >= threshold
        elif cell not in DASHES:
            raise column.fault(
                cell,
                "is not a plain number. Write it like 1234.5, with no thousands mark or unit, "
                "or leave it blank if unknown.",
            )
    points = [cell for cell in meaning if "." in cell]
    if points and (commas := [cell for cell in meaning if "," in cell]):
        raise column.fault(points[0], f"has a point, but {commas[0]!r} a comma. Use one of them.")
    return meaning


def _bounds(cell: str) -> tuple[float, float] | None:
    """The least and the most that a number can be, which may be censored as in ``<=0.5``."""
    match = _CENSORED.fullmatch(cell)
    if match is None or (value := number(match[2])) is None:
        return None
    sign = match[1] or "="
    low = -math.inf if "<" in sign or sign == "≤" else value
    high = math.inf if ">" in sign or sign == "≥" else value
    return low, math.nextafter(high, low) if sign == "<" else high
