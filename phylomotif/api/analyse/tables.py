"""Reading the traits, metadata, descriptions and tree of `analyse`, without changing the study."""

from collections.abc import Collection
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from phylomotif.api.analyse.files import Files
from phylomotif.api.analyse.genes import Summary
from phylomotif.api.load.tables import read_family_table, read_matched_tree, read_organism_table
from phylomotif.api.load.traits import read_sheet
from phylomotif.cypher.store_tables import rows_by_id
from phylomotif.data.covariates import covariate_column
from phylomotif.data.dataset import FAMILY_COLUMNS, ORGANISM_COLUMNS
from phylomotif.data.metadata import default_traits
from phylomotif.data.tree import Tree
from phylomotif.errors import PhylomotifError
from phylomotif.loaders import organism_names
from phylomotif.loaders.annotations.organisms import describes_organisms
from phylomotif.loaders.file_names import GENOME_FILES, ends_in
from phylomotif.loaders.input_kinds import Inputs
from phylomotif.loaders.samples import by_path
from phylomotif.loaders.traits.read_traits import read_traits
from phylomotif.loaders.traits.unmatched_labels import Sheet
from phylomotif.notices import silenced

#: For each property, the value of every organism or family. None says that it must have none.
Properties = dict[str, dict[str, Any]]


@dataclass(frozen=True)
class Tables:
    """All that the files say beside gene content, for their own organisms and families.

    Attributes
    ----------
    sheet
        The columns of traits and covariates, with None for each organism that has no value.
    tested
        The columns of the sheet to analyse.
    """

    sheet: Sheet
    tested: list[str]
    organisms: Properties
    families: Properties
    tree: Tree | None


def check_small_files(files: Files) -> None:
    """Find the faults that can be found before genes are called, which may take hours."""
    with silenced():
        if files.tree_file:
            read_matched_tree(files.tree_file, (), trusted=files.trusted, reading=files.reading)
        if files.metadata:
            read_organism_table(files.metadata, reading=files.reading)
        if genomes := [path for path in files.gene_files() if ends_in(path, GENOME_FILES)]:
            reading, renaming = files.reading, files.reading.renaming()
            sheet = reading.sample_sheet(files.samples, reading.sources(files.inputs))
            named = sheet.organisms if sheet else [o.organism for o in by_path(genomes).values()]
            # These names only serve to find the sheet's column of ids.
            read_traits(
                reading.source(files.traits),
                columns=files.columns,
                organisms=set(map(renaming.one, named)),
                renaming=renaming,
            )


def read_tables(files: Files, inputs: Inputs, genes: Summary) -> Tables:
    """Read the tables, and compare the names in them with those of the genomes."""
    cohort = list(genes.organisms)
    covariates = [covariate_column(covariate) for covariate in files.covariates]
    sheet = read_sheet(
        files.traits,
        cohort,
        traits=files.columns,
        covariates=files.covariates,
        cohort=files.organisms,
        reading=files.reading,
    )
    sheet = {name: {o: values.get(o) for o in cohort} for name, values in sheet.items()}
    tree = None
    if files.tree_file:
        tree = read_matched_tree(
            files.tree_file, cohort, trusted=files.trusted, reading=files.reading
        )
    return Tables(
        sheet,
        _tested(files, sheet, covariates),
        _by_property(_metadata(files, cohort), ORGANISM_COLUMNS),
        _by_property(_descriptions(files, inputs, genes), FAMILY_COLUMNS),
        tree,
    )


def _tested(files: Files, sheet: Sheet, covariates: Collection[str]) -> list[str]:
    candidates = {name: values for name, values in sheet.items() if name not in covariates}
    if files.columns:
        tested = list(candidates)
    else:
        is_metadata = describes_organisms if _sheet_is_metadata(files) else lambda _: False
        tested = default_traits(
            {n: values for n, values in candidates.items() if not is_metadata(n)}
        )
    if not tested:
        raise PhylomotifError(
            f"{files.traits} has no trait beside its covariates and metadata. "
            "Name one with --trait."
        )
    return tested


def _sheet_is_metadata(files: Files) -> bool:
    return files.metadata is not None and files.metadata.samefile(files.traits)


def _metadata(files: Files, cohort: list[str]) -> dict[str, dict[str, Any]]:
    rows: dict[str, dict[str, Any]] = {}
    if files.metadata:
        # Of one sheet that serves twice, this reader would say that the traits are not used.
        with silenced() if _sheet_is_metadata(files) else nullcontext():
            _, table = read_organism_table(files.metadata, reading=files.reading)
            rows = _matched_rows(table, cohort, "organisms", files.metadata)
    return {organism: rows.get(organism, {}) for organism in cohort}


def _descriptions(files: Files, inputs: Inputs, genes: Summary) -> dict[str, dict[str, Any]]:
    """What a table of families says counts for more than what other files say in passing."""
    rows: dict[str, dict[str, Any]] = {}
    if inputs.describing:
        table = read_family_table(inputs.describing.path, reading=files.reading)
        # A catalogue such as COG's describes many families that no genome here has.
        with silenced():
            rows = _matched_rows(table, genes.families, "families", inputs.describing.path)
    return {family: given | rows.get(family, {}) for family, given in genes.families.items()}


def _matched_rows(
    table: pd.DataFrame, wanted: Collection[str], what: str, path: Path
) -> dict[str, dict[str, Any]]:
    """The rows by id. A table that has none of the `wanted` ids is refused."""
    rows = rows_by_id(table)
    organism_names.compare(list(rows), wanted, what=what, where=path, fate="are left out")
    return rows


def _by_property(rows: dict[str, dict[str, Any]], columns: Collection[str]) -> Properties:
    return {column: {name: row.get(column) for name, row in rows.items()} for column in columns}
