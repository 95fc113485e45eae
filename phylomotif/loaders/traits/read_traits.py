"""Reading a sheet of traits into a frame with one row for each organism.

`read_traits` takes these steps:

1. It reads the table, and finds the column that names the organisms (`id_column`).
2. It brings the sheet into one column for each trait. A wide sheet has that form already, but for
   any columns of censoring signs (`sign_columns`). A long sheet is pivoted (`long_traits`).
3. It chooses the columns that were asked for, or else all that look like traits.
4. It turns the cells of each column into values (`trait_columns`).
"""

import math
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from phylomotif import values
from phylomotif.data.covariates import covariate_column, declares_classes
from phylomotif.data.metadata import holds_groups
from phylomotif.errors import PhylomotifError, quoted
from phylomotif.loaders.organism_names import Renaming
from phylomotif.loaders.reading.column_roles import metadata_role, name_key
from phylomotif.loaders.reading.source import Source
from phylomotif.loaders.reading.table import Table, check_ids, read_table
from phylomotif.loaders.traits.id_column import find_id_column
from phylomotif.loaders.traits.long_traits import LongSheet, find_drug_column, find_pivot_column
from phylomotif.loaders.traits.mlst import mlst_allele_headings
from phylomotif.loaders.traits.predicted_rows import drop_predicted_rows
from phylomotif.loaders.traits.sign_columns import join_sign_columns
from phylomotif.loaders.traits.trait_columns import Column
from phylomotif.notices import log
from phylomotif.values import DASHES, TraitValue, class_key, is_unknown, parse_measurement

#: A column of text with more classes than this is taken for names or notes, and is read only if it
#: is asked for or holds numbered groups. The number is a judgement, and was not fitted.
_MAX_CLASSES = 20
#: The headings of columns whose numbers are ids. "Unnamed: 0" is an index that pandas wrote.
_NUMERIC_ID_HEADINGS = ("taxid", "ncbitaxid", "taxonid", "index", "unnamed0")
#: The value of each distinct cell of a column. A cell that it lacks is unknown.
_CellValues = Mapping[str, TraitValue]


@dataclass(frozen=True)
class _Conversion:
    """How the user wants values turned into yes or no. `read_traits` explains the fields."""

    positive: Sequence[str]
    negative: Sequence[str]
    threshold: float | None

    @property
    def is_requested(self) -> bool:
        """Whether values are converted at all. If not, they are kept as they were measured."""
        return bool(self.positive) or self.threshold is not None

    def suits(self, column: Column) -> bool:
        """Tell whether a column is one to read when the user has named none."""
        if self.positive:
            classes = map(class_key, column.cell_counts)
            return not set(map(class_key, self.positive)).isdisjoint(classes)
        return _looks_like_trait(column) if self.threshold is None else column.kind == "numeric"

    def apply(self, column: Column) -> _CellValues:
        """Return the value of each distinct cell of a column that is not unknown."""
        if self.positive:
            return column.as_membership(self.positive, self.negative)
        if self.threshold is not None:
            return column.as_at_least(self.threshold)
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
    """Read a sheet of traits, in the wide or the long layout.

    Parameters
    ----------
    columns
        The traits to read. For a long sheet, a name may also be that of a column of values. With no
        names, every suitable column is read, and one with a bad cell is left out with a warning.
    covariates
        Further columns to read, which are never converted to yes or no. A name may end in
        ``:class`` or ``:number``. One that the sheet lacks is passed over, since a covariate may
        also be a family or a property of the organisms.
    positive, negative
        The classes that become yes, and those that become no. Any other class is unknown if
        `negative` is given, and otherwise becomes no.
    threshold
        A number at or above this becomes yes, and one below it no.
    organisms
        The organisms of the study. They only help to find the id column; no row is left out.
    renaming
        The changes to make to the organisms' names.

    Returns
    -------
    A frame indexed by organism, with the traits and then the covariates as its columns. Each holds
    booleans, `Measurement` numbers or the names of classes, with NA for unknown.
    """
    _check_options(positive, negative, threshold)
    conversion = _Conversion(positive, negative, threshold)
    renaming = renaming or Renaming()
    table = read_table(source)
    lines, cells = table.read_columns()
    id_position = find_id_column(table, cells, organisms, renaming)
    cells = [column if i == id_position else _clean_cells(column) for i, column in enumerate(cells)]
    pivot_position = find_pivot_column(table, cells, id_position)
    # An antibiogram of a single drug needs no pivoting, but may still have predicted rows.
    if pivot_position is not None or find_drug_column(table) is not None:
        lines, cells = drop_predicted_rows(table, lines, cells)
    candidates = {
        i: Column(source, name, lines, cells[i])
        for i, name in enumerate(table.header)
        if i != id_position and (name or any(cells[i]))
    }
    if pivot_position is None:
        candidates = join_sign_columns(table, candidates)

    covariate_names = set(map(covariate_column, covariates)) - set(columns)
    covariate_positions = [i for i, column in candidates.items() if column.name in covariate_names]
    covariate_columns = [candidates.pop(i) for i in covariate_positions]
    if pivot_position is None:
        row_names, trait_names = cells[id_position], columns
        check_ids(source, lines, row_names, "organism")
        traits = _named_columns(table, candidates.values(), trait_names)
        # `traits` is empty only if the user named none, since a name that matches nothing raises.
        traits = traits or _suitable_columns(table, candidates.values(), conversion)
    else:
        sheet = LongSheet(table, lines, cells, id_position, pivot_position)
        row_names = sheet.organisms
        covariate_columns = [sheet.collapse(column) for column in covariate_columns]
        pivoted, trait_names = _pivot_values(sheet, candidates, columns, conversion)
        covariate_columns += [column for column in pivoted if column.name in covariate_names]
        traits = [column for column in pivoted if column.name not in covariate_names]
        if not traits:
            raise table.header_error("the sheet has no value. Fill it in.")
        traits = _named_columns(table, traits, trait_names) or traits

    _check_classes_occur(source, traits, [*positive, *negative])
    series = _convert_traits(table, traits, conversion, were_named=bool(trait_names))
    table.check_headings([column.name for column in covariate_columns], "covariate column")
    for column in covariate_columns:
        series[column.name] = _make_series(table, column, _covariate_values(column, covariates))
    return pd.DataFrame(series).set_axis(renaming.new_names(row_names, source))


def _check_options(positive: Sequence[str], negative: Sequence[str], cutoff: float | None) -> None:
    """Refuse a conversion to yes or no that contradicts itself. `cutoff` is the threshold."""
    if cutoff is not None and (positive or negative):
        raise PhylomotifError("Give --threshold for numbers or --positive for classes, not both.")
    if cutoff is not None and not math.isfinite(cutoff):
        raise PhylomotifError(f"--threshold is {cutoff}. Give a finite number.")
    if negative and not positive:
        raise PhylomotifError("--negative needs --positive: name the class that has the trait.")
    if both := set(map(class_key, positive)) & set(map(class_key, negative)):
        advice = "Choose one."
        raise PhylomotifError(f"{quoted(both)} cannot be both --positive and --negative. {advice}")


def _clean_cells(cells: Sequence[str]) -> list[str]:
    """Return the cells without protective quotes and units. Each distinct cell is parsed once."""
    cleaned = {cell: values.strip_quotes_and_unit(cell) for cell in set(cells)}
    return [cleaned[cell] for cell in cells]


def _pivot_values(
    sheet: LongSheet, candidates: dict[int, Column], names: Sequence[str], conversion: _Conversion
) -> tuple[list[Column], list[str]]:
    """Choose the columns of values in a long sheet, and pivot them into one column for each drug.

    `candidates` are the sheet's columns by position. Each of the user's `names` means either a
    candidate or a drug. Return the pivoted columns, and the names that mean drugs. The first column
    of values gives traits such as "meropenem", and any further one traits such as "meropenem MIC".
    """
    keys = set(map(name_key, names))
    positions = [i for i, column in candidates.items() if name_key(column.name) in keys]
    named_headings = {name_key(candidates[i].name) for i in positions}
    if not positions:
        positions = sheet.find_value_columns(candidates)
        if conversion.is_requested:
            # A conversion applies to the interpretations or to the numbers, not to both.
            suitable = [i for i in positions if conversion.suits(candidates[i])]
            positions = (suitable or positions)[:1]
    headings = quoted([candidates[i].name for i in positions])
    drug_heading = sheet.table.header[sheet.drug_position]
    log.info(f"{sheet.table.source}: reading {headings} as one trait for each {drug_heading!r}.")
    pivoted = sheet.pivot(positions[0], add_heading=False)
    pivoted += [column for i in positions[1:] for column in sheet.pivot(i, add_heading=True)]
    return pivoted, [name for name in names if name_key(name) not in named_headings]


def _named_columns(table: Table, columns: Collection[Column], names: Sequence[str]) -> list[Column]:
    """Return the column of each name. Without an exact match, case and punctuation are ignored."""
    named = []
    for name in dict.fromkeys(names):
        similar = [column for column in columns if name_key(column.name) == name_key(name)]
        matches = [column for column in similar if column.name == name] or similar
        if len(matches) != 1:
            names_found = quoted([column.name for column in columns], 20)
            problem = f"{len(matches) or 'no'} columns are called {name!r}."
            raise table.header_error(f"{problem} Give --trait one of {names_found}.")
        named.append(matches[0])
    return named


def _suitable_columns(
    table: Table, columns: Collection[Column], conversion: _Conversion
) -> list[Column]:
    """Return the columns of a wide sheet to read when the user has named none."""
    allele_headings = set(mlst_allele_headings(table.header))
    suitable, others = [], []
    for column in columns:
        if conversion.suits(column) and column.name not in allele_headings:
            suitable.append(column)
        else:
            others.append(column)
    examples = [f"{column.name!r} holds {quoted(column.cell_counts, 4)}" for column in others[:8]]
    if len(others) > len(examples):
        examples.append(f"and {len(others) - len(examples):,} more")
    summary = "; ".join(examples) or "there is no other column"
    if not suitable:
        wanted = "the classes or numbers asked for" if conversion.is_requested else "a trait"
        raise table.header_error(f"no column holds {wanted}: {summary}. --trait names one.")
    if conversion.threshold is not None and len(suitable) > 1:
        names = quoted([column.name for column in suitable], 20)
        raise table.header_error(f"the columns {names} all fit. Choose with --trait.")
    if others and not conversion.is_requested:
        log.warning(
            f"{table.source}: columns that look like ids or notes, or do not vary, are left out: "
            f"{summary}. --trait loads any column."
        )
    return suitable


def _looks_like_trait(column: Column) -> bool:
    """Tell whether a column holds a trait, rather than ids, row numbers, notes or a constant.

    A column of yes and no passes if it has any value, even if it is constant.
    """
    name, counts = column.name, column.cell_counts
    if column.kind == "binary":
        return bool(counts)
    words = values.normalise_text(name).split("_")
    is_id = name_key(name) in _NUMERIC_ID_HEADINGS or "id" in words
    if is_id or metadata_role(name) == "description" or column.holds_row_numbers:
        return False
    class_count = len(set(map(class_key, counts)) - DASHES)
    # Text is taken for notes if a class has under two rows on average. Two classes always pass.
    is_free_text = class_count > min(_MAX_CLASSES, max(counts.total() / 2, 2))
    # A study may have hundreds of numbered sequence types, and they are useful as a covariate.
    holds_types = holds_groups(name, counts) and any(map(parse_measurement, counts))
    return class_count > 1 and (column.kind == "numeric" or holds_types or not is_free_text)


def _check_classes_occur(source: Source, columns: list[Column], classes: list[str]) -> None:
    """Refuse a class that the user named and no column has, since it is probably misspelt."""
    cells = dict.fromkeys(cell for column in columns for cell in column.cells)
    if absent := [name for name in classes if class_key(name) not in map(class_key, cells)]:
        problem = f"{quoted([column.name for column in columns])} has no class {quoted(absent)}."
        choices = [cell for cell in cells if not is_unknown(cell)]
        raise PhylomotifError(f"{source}: {problem} Choose from {quoted(choices, 20)}.")


def _convert_traits(
    table: Table, columns: list[Column], conversion: _Conversion, *, were_named: bool
) -> dict[str, "pd.Series[Any]"]:
    """Return the values of each trait column, by its name.

    A column that cannot be read is left out with a warning. It is an error instead if the columns
    `were_named` by the user, or if no column can be read.
    """
    series, errors = {}, []
    name_counts = Counter(column.name for column in columns)
    for column in columns:
        try:
            # Only this column's name is checked, so that a repeated heading stops no other column.
            table.check_headings([column.name] * name_counts[column.name], "trait column")
            series[column.name] = _make_series(table, column, conversion.apply(column))
        except PhylomotifError as error:
            errors.append(error)
    if errors and (were_named or not series):
        raise errors[0]
    for message in dict.fromkeys(map(str, errors)):
        log.warning("%s That column is left out.", message)
    return series


def _covariate_values(column: Column, covariates: Sequence[str]) -> _CellValues:
    """Return the value of each distinct cell of a covariate's column.

    The column is read as measured even if it was declared as ``NAME:class``, so that what is stored
    does not depend on the declaration. A declared column is read as classes only if it cannot be
    read as measured.
    """
    try:
        return column.as_measured()
    except PhylomotifError:
        if column.name in map(covariate_column, filter(declares_classes, covariates)):
            return column.as_classes()
        raise


def _make_series(table: Table, column: Column, value_of: _CellValues) -> "pd.Series[Any]":
    """Return each row's value, given the value of each distinct cell. Any other cell is NA."""
    if not value_of:
        raise table.header_error(f"the column {column.name!r} has no value. Fill it in.")
    column.warn_of_missing_codes()
    dtype = "boolean" if isinstance(next(iter(value_of.values())), bool) else object
    return pd.Series([value_of.get(cell, pd.NA) for cell in column.cells], dtype=dtype)
