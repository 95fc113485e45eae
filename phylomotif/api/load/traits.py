"""Loading a sheet of traits: a value of each trait for each organism.

A trait is binary (yes or no), numeric (which includes MICs) or a set of classes.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import Annotated, NamedTuple

import pandas as pd

from phylomotif.api.load.options import DEFAULT_READING, File, Reading, TraitLoadOptions
from phylomotif.api.load.result import with_summary
from phylomotif.api.load.sources import as_source, read_renaming
from phylomotif.api.load.study_contents import StudyContents, check_name
from phylomotif.arguments import Names, as_names
from phylomotif.cypher import reads, store_tables
from phylomotif.data.covariates import covariate_column
from phylomotif.data.metadata import default_traits
from phylomotif.data.traits import kind_of_values
from phylomotif.errors import PhylomotifError, quoted
from phylomotif.loaders import organism_names
from phylomotif.loaders.traits import unmatched_labels
from phylomotif.loaders.traits.read_traits import read_traits
from phylomotif.loaders.traits.unmatched_labels import ValuesByTrait
from phylomotif.notices import log, silencing_notices
from phylomotif.options import Expanded, expand_options
from phylomotif.study.opening import Study, uses_server
from phylomotif.values import Measurement, TraitValue


class TraitCounts(NamedTuple):
    """One row of the table that `load_traits` returns.

    A binary trait has `positives` and `negatives`. Any other has `values`, which gives the range
    of its numbers or the sizes of its classes in words.
    """

    trait: str
    positives: int | None
    negatives: int | None
    unknown: int
    kind: str
    values: str | None


@uses_server
@expand_options
def load_traits(
    study: Study,
    path: File,
    *,
    traits: Names = (),
    options: Annotated[TraitLoadOptions, Expanded()],
    organisms: Names | None = None,
    reading: Reading = DEFAULT_READING,
    replace: bool = False,
    drop_others: bool = False,
) -> pd.DataFrame:
    """Load the columns named in `traits`, or all that hold traits, and count their values.

    Values are stored as they were measured, unless `positive` and `negative` classes or a
    `threshold` make them binary. A row is left out if `organisms` or the study lacks its organism,
    but an empty study gains the organisms. An organism that the file lacks keeps its stored value,
    unless `drop_others` is given or the trait changes its kind.

    Returns
    -------
    A row for each `trait`, with its `kind` and its count of `unknown` values. A binary trait has
    its `positives` and `negatives` counted, and any other has its `values` described.
    """
    check_name(options.name)
    columns = as_names(traits)
    stored_ids = StudyContents.of(study).organism_ids
    sheet = read_trait_sheet(
        path, stored_ids, traits=columns, options=options, cohort=organisms, reading=reading
    )
    stored_kinds = reads.trait_kinds(study.db)
    if not (columns or replace):
        # Loading the whole sheet again must not undo an earlier --positive or --threshold.
        binary = [trait for trait in sheet if stored_kinds.get(trait) == "binary"]
        skipped = [trait for trait in binary if kind_of_values(sheet[trait].values()) != "binary"]
        if skipped:
            log.warning("%s stay yes or no; --replace stores them as measured.", quoted(skipped))
            sheet = {trait: values for trait, values in sheet.items() if trait not in skipped}

    # A stored trait may become binary without --replace if the file still has all its values.
    converted = []
    measured = [trait for trait in sheet if stored_kinds.get(trait, "binary") != "binary"]
    if measured and (as_names(options.positive) or options.threshold is not None):
        converted = _traits_still_in_file(study, measured, path, columns, stored_ids, reading)
    stored = store_tables.store_traits(
        study.db, sheet, replace=replace, drop_others=drop_others, converted=converted
    )
    if converted:
        message = "%s are now yes or no. With --name, the values as measured stay too."
        log.warning(message, quoted(converted))

    rows = [_count_values(trait, values) for trait, values in sheet.items()]
    one_sided = [row.trait for row in rows if 0 in (row.positives, row.negatives)]
    # An earlier load may have supplied the class that this file lacks.
    constant = [name for name in one_sided if len(set(reads.trait(study.db, name).values())) < 2]
    if constant:
        log.warning("%s lack positives or negatives, and an analysis needs both.", quoted(constant))
    table = pd.DataFrame(rows, columns=list(TraitCounts._fields))
    return with_summary(table, stored, "Trait values")


def _traits_still_in_file(
    study: Study,
    traits: Sequence[str],
    path: File,
    columns: Sequence[str],
    organisms: Collection[str],
    reading: Reading,
) -> list[str]:
    """Return the `traits` whose stored values are all in the file, so that none would be lost.

    The file is read without making any trait binary. If it cannot be read so, no trait qualifies.
    """
    try:
        with silencing_notices():
            source, renaming = as_source(path, reading), read_renaming(reading)
            table = read_traits(source, columns=columns, organisms=organisms, renaming=renaming)
            sheet = _as_sheet(table)
            return [
                trait
                for trait in traits
                if reads.trait(study.db, trait).items() <= sheet.get(trait, {}).items()
            ]
    except PhylomotifError:
        return []


@expand_options
def read_trait_sheet(
    path: File,
    organisms: Collection[str],
    *,
    traits: Names = (),
    covariates: Names = (),
    options: Annotated[TraitLoadOptions, Expanded()],
    cohort: Names | None = None,
    reading: Reading = DEFAULT_READING,
) -> ValuesByTrait:
    """Read and check a sheet of traits without writing anything, for `load_traits` or `analyse`.

    Parameters
    ----------
    organisms
        The ids to match the rows with. Other rows are left out, but it is an error if that loses
        mainly one class or comes from a mismatch of names. If no id is given, all rows are kept.
    traits
        The columns to read. By default they are all that hold traits.
    covariates
        Further columns to read, which are neither made binary nor renamed.
    cohort
        The organisms that the user chose. Other rows are left out on purpose, and are not checked.

    Returns
    -------
    Each trait's value by organism, with None for unknown. The covariates' columns come last.
    """
    traits, covariates = as_names(traits), as_names(covariates)
    table = read_traits(
        as_source(path, reading),
        columns=traits,
        covariates=covariates,
        positive=as_names(options.positive),
        negative=as_names(options.negative),
        threshold=options.threshold,
        organisms=organisms,
        renaming=read_renaming(reading),
    )
    covariate_names = set(map(covariate_column, covariates)) - set(traits)
    covariate_columns = [column for column in table if column in covariate_names]
    if options.name:
        trait = _single_trait(table.drop(columns=covariate_columns), were_named=bool(traits))
        trait = trait.set_axis([options.name], axis="columns")
        table = pd.concat([trait, table[covariate_columns]], axis="columns")
    log.info(f"Read {path} as a sheet of traits: {len(table):,} organisms by {table.shape[1]:,}.")
    if cohort is not None:
        table = _rows_of_cohort(table, as_names(cohort), path)
    if not organisms:
        return _as_sheet(table)

    is_matched = table.index.isin(list(organisms))
    if is_matched.any():
        sheet = _as_sheet(table.drop(columns=covariate_columns))
        with silencing_notices():
            tested_traits = list(sheet) if traits else default_traits(sheet)
        tested = {name: sheet[name] for name in tested_traits}
        unmatched_labels.check_unmatched_labels(tested, organisms, path)
    organism_names.report_unmatched(
        table.index.tolist(),
        organisms,
        noun="organisms",
        origin=path,
        consequence="are left out (load the traits again after their genes)",
        remedy=unmatched_labels.JOIN_NAMES_ADVICE,
    )
    return _as_sheet(table[is_matched])


def _single_trait(table: pd.DataFrame, *, were_named: bool) -> pd.DataFrame:
    """Return the column that --name applies to: the only one, or else the only binary one.

    If the user named several columns (`were_named`), that is an error even if only one is binary.
    """
    if len(table.columns) > 1:
        binary = table.select_dtypes("boolean")
        if were_named or len(binary.columns) != 1:
            raise PhylomotifError(
                f"--name fits one trait. Pick one of {quoted(table.columns)} with --trait."
            )
        log.info("--name goes to %r, and the other columns are left out.", binary.columns[0])
        return binary
    return table


def _rows_of_cohort(table: pd.DataFrame, cohort: Sequence[str], path: File) -> pd.DataFrame:
    in_cohort = table.index.isin(cohort)
    if not in_cohort.any():
        raise PhylomotifError(
            f"{path} has none of the organisms chosen with --organisms. It has "
            f"{quoted(table.index)}, and the list has {quoted(cohort)}. Join them with --rename."
        )
    if not in_cohort.all():
        log.info("%s: --organisms leaves out %s rows.", path, f"{(~in_cohort).sum():,}")
    return table[in_cohort]


def _as_sheet(table: pd.DataFrame) -> ValuesByTrait:
    """Turn a frame of organisms by traits into each trait's values by organism."""
    return {
        str(trait): {
            str(organism): None if value is pd.NA else value
            for organism, value in zip(column.index, column.tolist(), strict=True)
        }
        for trait, column in table.items()
    }


def _count_values(trait: str, values: dict[str, TraitValue | None]) -> TraitCounts:
    counts = Counter(values.values())
    unknown = counts.pop(None, 0)
    kind = kind_of_values(counts)
    if kind == "binary":
        return TraitCounts(trait, counts[True], counts[False], unknown, kind, None)
    if numbers := [value for value in counts if isinstance(value, Measurement)]:
        numbers.sort(key=lambda number: number.bounds)
        description = f"{counts.total():,} from {numbers[0]} to {numbers[-1]}"
    else:
        description = ", ".join(f"{value} {count:,}" for value, count in counts.most_common())
    return TraitCounts(trait, None, None, unknown, kind, description)
