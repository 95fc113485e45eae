"""Trait sheets: flags, numbers or classes for each organism."""

import math
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from phylomotif.data.covariates import covariate_column, declares_classes
from phylomotif.data.metadata import holds_groups
from phylomotif.errors import PhylomotifError, some
from phylomotif.loaders.organism_names import Renaming
from phylomotif.loaders.reading.column_roles import key, role
from phylomotif.loaders.reading.source import Source
from phylomotif.loaders.reading.table import Table, check_ids, read_table
from phylomotif.loaders.traits.id_column import id_column
from phylomotif.loaders.traits.long_traits import LongSheet, trait_column
from phylomotif.loaders.traits.mlst import mlst_details
from phylomotif.loaders.traits.predicted_rows import measured_rows
from phylomotif.loaders.traits.sign_columns import with_signs_joined
from phylomotif.loaders.traits.trait_columns import Column
from phylomotif.notices import log
from phylomotif.values import DASHES, Value, class_key, is_unknown, label, measured, unwrapped

#: Unless it is asked for, a column of text with more classes is not taken for a trait.
MOST_CLASSES = 20


@dataclass(frozen=True)
class _Request:
    """How values become yes or no. With none of these, they are kept as they were measured."""

    positive: Sequence[str]
    negative: Sequence[str]
    threshold: float | None

    def suits(self, column: Column) -> bool:
        if self.positive:
            return not set(map(class_key, self.positive)).isdisjoint(map(class_key, column.known))
        if self.threshold is not None:
            return column.kind == "numeric"
        if column.kind == "binary":
            return bool(column.known)
        if column.numbers_the_rows:
            return False
        classes = len(set(map(class_key, column.known)) - DASHES)
        is_identifier = role(column.name) == "description" or "id" in label(column.name).split("_")
        is_free_text = classes > min(MOST_CLASSES, max(column.known.total() / 2, 2))
        if holds_groups(column.name, column.known) and any(map(measured, column.known)):
            # A study may have hundreds of STs, and they serve as a covariate.
            is_free_text = False
        is_identifier |= key(column.name) in ("taxid", "ncbitaxid", "taxonid", "index", "unnamed0")
        return classes > 1 and not is_identifier and not (column.kind == "class" and is_free_text)

    def meaning(self, column: Column) -> Mapping[str, Value]:
        if self.positive:
            return column.among(self.positive, self.negative)
        if self.threshold is not None:
            return column.at_least(self.threshold)
        return column.as_measured()


def read_traits(
    source: Source,
    *,
    columns: Sequence[str] = (),
    covariates: Sequence[str] = (),
    positive: Sequence[str] = (),
    negative: Sequence[str] = (),
    threshold: float | None = None,
    organisms: Collection[str] = (),
    renaming: Renaming | None = None,
) -> pd.DataFrame:
    """A frame of organisms by traits, holding booleans, `Measured` numbers, classes or NA.

    With `positive`, classes become yes or no. Without `negative`, every other class is then
    negative; with it, other classes are unknown. With `threshold`, a number at or above it is
    positive. Without `columns`, all that suit are read, and one that is faulty is left out. The id
    column is the one that holds most of `organisms`, or else the one that looks most like ids.

    The columns that `covariates` name follow the traits, as they were measured. A covariate that
    is no column of the sheet is passed over, since it may be a family or a property of organisms.
    """
    _check_options(positive, negative, threshold)
    request, renaming = _Request(positive, negative, threshold), renaming or Renaming()
    table = read_table(source)
    lines, cells = table.columns()
    ids = id_column(table, cells, organisms, renaming)
    cells = [column if i == ids else _unwrapped(column) for i, column in enumerate(cells)]
    long = LongSheet.of(table, lines, cells, ids)
    if long or trait_column(table) is not None:
        lines, cells = measured_rows(table, lines, cells)
        long = long and replace(long, lines=lines, cells=cells)
    found = {
        i: Column(source, name, lines, cells[i])
        for i, name in enumerate(table.header)
        if i != ids and (name or any(cells[i]))
    }
    if not long:
        found = with_signs_joined(found, table.line)
    covariate_names = set(map(covariate_column, covariates)) - set(columns)
    beside = [found.pop(i) for i in list(found) if found[i].name in covariate_names]
    if long:
        index, beside = long.organisms, list(map(long.per_organism, beside))
        chosen, is_named, drugs = _from_long(long, found, columns, covariate_names, request)
        beside += drugs
    else:
        check_ids(source, lines, cells[ids], "organism")
        index, is_named = list(cells[ids]), bool(columns)
        chosen = [_named(table, list(found.values()), name) for name in dict.fromkeys(columns)]
        chosen = chosen or _suitable(table, list(found.values()), request)
    _check_classes(source, chosen, request)
    traits, faults, times = {}, [], Counter(column.name for column in chosen)
    for column in chosen:
        try:
            check_ids(
                source, [table.line] * 2, [column.name] * min(times[column.name], 2), "trait column"
            )
            traits[column.name] = _series(table, column, request.meaning(column))
        except PhylomotifError as fault:
            faults.append(fault)
    if faults and (is_named or not traits):
        raise faults[0]
    for message in dict.fromkeys(map(str, faults)):
        log.warning("%s That column is left out.", message)
    check_ids(source, [table.line] * len(beside), [c.name for c in beside], "covariate column")
    for column in beside:
        traits[column.name] = _series(table, column, _covariate_meaning(column, covariates))
    return pd.DataFrame(traits).set_axis(renaming.all(index, source))


def _unwrapped(cells: Sequence[str]) -> list[str]:
    plain = {cell: unwrapped(cell) for cell in set(cells)}
    return [plain[cell] for cell in cells]


def _series(table: Table, column: Column, meaning: Mapping[str, Value]) -> "pd.Series[Any]":
    if not meaning:
        raise table.source.fault(
            table.line, f"the column {column.name!r} has no value. Fill it in."
        )
    column.warn_of_missing_codes()
    kind = "boolean" if isinstance(next(iter(meaning.values())), bool) else object
    return pd.Series([meaning.get(cell, pd.NA) for cell in column.cells], dtype=kind)


def _covariate_meaning(column: Column, covariates: Sequence[str]) -> Mapping[str, Value]:
    """What is stored does not depend on ``:class``, unless it could not be read without that."""
    try:
        return column.as_measured()
    except PhylomotifError:
        if any(declares_classes(c) and covariate_column(c) == column.name for c in covariates):
            return column.classes()
        raise


def _from_long(
    sheet: LongSheet,
    found: Mapping[int, Column],
    names: Sequence[str],
    covariate_names: Collection[str],
    request: _Request,
) -> tuple[list[Column], bool, list[Column]]:
    """The traits of a long sheet, whether they were named, and the traits that are covariates.

    `names` may be of columns too.
    """
    asked = [i for i, column in found.items() if key(column.name) in map(key, names)]
    holders = asked or sheet.holders(found)
    if not asked and (request.positive or request.threshold is not None):
        holders = [i for i in holders if request.suits(found[i])][:1] or holders[:1]
    log.info(
        "%s: reading %s as one trait for each %r.",
        *(
            sheet.table.source,
            some([found[i].name for i in holders]),
            sheet.table.header[sheet.traits],
        ),
    )
    traits = [c for i in holders for c in sheet.pivoted(i, suffixed=i != holders[0])]
    covariates = [column for column in traits if column.name in covariate_names]
    if not (traits := [column for column in traits if column.name not in covariate_names]):
        raise sheet.table.source.fault(sheet.table.line, "the sheet has no value. Fill it in.")
    picked = [name for name in names if key(name) not in [key(found[i].name) for i in asked]]
    named = [_named(sheet.table, traits, name) for name in dict.fromkeys(picked)]
    return named or traits, bool(named), covariates


def _check_options(
    positive: Sequence[str], negative: Sequence[str], threshold: float | None
) -> None:
    if threshold is not None and (positive or negative):
        raise PhylomotifError("Give --threshold for numbers or --positive for classes, not both.")
    if threshold is not None and not math.isfinite(threshold):
        raise PhylomotifError(f"--threshold is {threshold}. Give a finite number.")
    if negative and not positive:
        raise PhylomotifError("--negative needs --positive: name the class that has the trait.")
    if both := set(map(class_key, positive)) & set(map(class_key, negative)):
        raise PhylomotifError(f"{some(both)} cannot be both --positive and --negative. Choose one.")


def _named(table: Table, found: list[Column], name: str) -> Column:
    matches = [column for column in found if column.name == name]
    matches = matches or [column for column in found if key(column.name) == key(name)]
    if len(matches) != 1:
        raise table.source.fault(
            table.line,
            f"{len(matches) or 'no'} columns are called {name!r}. Give --trait one of "
            f"{some([column.name for column in found], 20)}.",
        )
    return matches[0]


def _suitable(table: Table, found: list[Column], request: _Request) -> list[Column]:
    """The columns to read if none is named. The others are listed."""
    alleles = {table.header[i] for i in mlst_details(table.header)}
    suits = [request.suits(column) and column.name not in alleles for column in found]
    chosen = [column for column, is_suitable in zip(found, suits, strict=True) if is_suitable]
    others = [column for column, is_suitable in zip(found, suits, strict=True) if not is_suitable]
    held = "; ".join(f"{c.name!r} holds {some(c.known, 4)}" for c in others[:8])
    held += f"; and {len(others) - 8:,} more" if len(others) > 8 else ""
    is_plain = not request.positive and request.threshold is None
    if not chosen:
        wanted = "a trait" if is_plain else "the classes or numbers asked for"
        raise table.source.fault(
            table.line,
            f"no column holds {wanted}: {held or 'there is no other column'}. --trait names one.",
        )
    if request.threshold is not None and len(chosen) > 1:
        names = some([column.name for column in chosen], 20)
        raise table.source.fault(table.line, f"the columns {names} all fit. Choose with --trait.")
    if others and is_plain:
        log.warning(
            "%s: columns that look like ids or notes, or do not vary, are left out: %s. --trait "
            "loads any column.",
            *(table.source, held),
        )
    return chosen


def _check_classes(source: Source, chosen: list[Column], request: _Request) -> None:
    """Refuse a class that no column has, which is likely misspelt."""
    cells = {cell: None for column in chosen for cell in column.cells}
    if absent := [
        n
        for n in (*request.positive, *request.negative)
        if class_key(n) not in map(class_key, cells)
    ]:
        raise PhylomotifError(
            f"{source}: {some([column.name for column in chosen])} has no class {some(absent)}. "
            f"Choose from {some([cell for cell in cells if not is_unknown(cell)], 20)}."
        )
