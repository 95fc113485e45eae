"""Reading the traits, metadata, family descriptions and tree for `analyse`. Nothing is written."""

from collections.abc import Collection
from contextlib import nullcontext
from dataclasses import dataclass

from phylomotif.api.analyse.genes import GeneSummary
from phylomotif.api.analyse.request import LoadRequest
from phylomotif.api.load.sources import as_source, find_inputs, read_renaming
from phylomotif.api.load.tables import read_family_table, read_matched_tree, read_organism_table
from phylomotif.api.load.traits import read_trait_sheet
from phylomotif.cypher.store_tables import rows_by_id
from phylomotif.data.covariates import covariate_column
from phylomotif.data.dataset import FAMILY_COLUMNS, ORGANISM_COLUMNS
from phylomotif.data.metadata import default_traits
from phylomotif.data.tree import Tree
from phylomotif.errors import PhylomotifError
from phylomotif.loaders import organism_names
from phylomotif.loaders.annotations.organisms import is_organism_property
from phylomotif.loaders.file_names import GENOME_EXTENSIONS, has_extension
from phylomotif.loaders.input_kinds import Inputs
from phylomotif.loaders.samples import organisms_of_files
from phylomotif.loaders.traits.read_traits import read_traits
from phylomotif.loaders.traits.unmatched_labels import ValuesByTrait
from phylomotif.notices import silencing_notices

#: Values by the id of an organism or family, and then by the name of a property.
Rows = dict[str, dict[str, object]]
#: Values by the name of a property, and then by id. None says that the node must have no value.
Properties = dict[str, dict[str, object]]


@dataclass(frozen=True)
class Tables:
    """What the files give besides gene content, for that content's organisms and families.

    Attributes
    ----------
    sheet
        The values of each trait and covariate, by column and then by organism. An organism that
        has no value has None.
    tested_traits
        The columns of the sheet that are to be analysed.
    organisms, families
        Their properties, such as an organism's lineage or a family's name, by property and then
        by id.
    """

    sheet: ValuesByTrait
    tested_traits: list[str]
    organisms: Properties
    families: Properties
    tree: Tree | None


def check_tables_early(request: LoadRequest) -> None:
    """Read the tree, the metadata and the traits to find errors before gene calling takes hours.

    The traits are read only if some input has a genome's extension. Nothing is kept.
    """
    reading = request.reading
    with silencing_notices():
        _read_tree(request, organisms=[])
        if request.metadata_file:
            read_organism_table(request.metadata_file, reading=reading)
        genome_files = [f for f in request.gene_files() if has_extension(f, GENOME_EXTENSIONS)]
        if genome_files:
            renaming = read_renaming(reading)
            if samples := find_inputs(request.inputs, request.samples, reading).sample_sheet:
                names = list(samples.organisms)
            else:
                names = [owner.organism for owner in organisms_of_files(genome_files).values()]
            # These ids only serve to find the sheet's column of ids.
            ids = set(map(renaming.new_name, names))
            sheet = as_source(request.trait_file, reading)
            read_traits(sheet, columns=request.trait_columns, organisms=ids, renaming=renaming)


def read_tables(
    request: LoadRequest, inputs: Inputs, genes: GeneSummary, organisms: list[str]
) -> Tables:
    """Read the tables, and match their ids to these organisms and to the genes' families."""
    sheet = read_trait_sheet(
        request.trait_file,
        organisms,
        traits=request.trait_columns,
        covariates=request.covariates,
        cohort=request.organisms,
        reading=request.reading,
    )
    sheet = {trait: {name: sheet[trait].get(name) for name in organisms} for trait in sheet}
    tree = _read_tree(request, organisms)
    return Tables(
        sheet=sheet,
        tested_traits=_traits_to_test(request, sheet),
        organisms=_by_property(_organism_rows(request, organisms), ORGANISM_COLUMNS),
        families=_by_property(_family_rows(request, inputs, genes), FAMILY_COLUMNS),
        tree=tree,
    )


def _read_tree(request: LoadRequest, organisms: list[str]) -> Tree | None:
    if (path := request.tree_file) is None:
        return None
    return read_matched_tree(path, organisms, trusted=request.trusted, reading=request.reading)


def _traits_to_test(request: LoadRequest, sheet: ValuesByTrait) -> list[str]:
    """Return the columns of the sheet that are to be tested. A covariate is never tested.

    With --trait, the sheet holds only the named columns and the covariates. Without it, the columns
    that merely describe the samples are left out too.
    """
    covariates = set(map(covariate_column, request.covariates))
    traits = [column for column in sheet if column not in covariates]
    if not request.trait_columns:
        if _sheet_is_also_metadata(request):
            traits = [column for column in traits if not is_organism_property(column)]
        traits = default_traits({column: sheet[column] for column in traits})
    if not traits:
        raise PhylomotifError(
            f"{request.trait_file} has no trait beside its covariates and metadata. "
            "Name one with --trait."
        )
    return traits


def _sheet_is_also_metadata(request: LoadRequest) -> bool:
    return request.metadata_file is not None and request.metadata_file.samefile(request.trait_file)


def _organism_rows(request: LoadRequest, organisms: list[str]) -> Rows:
    """Return the properties that the metadata gives each organism."""
    rows: Rows = {}
    if path := request.metadata_file:
        # If one sheet serves twice, this reader would wrongly say that its traits are not used.
        with silencing_notices() if _sheet_is_also_metadata(request) else nullcontext():
            _, table = read_organism_table(path, reading=request.reading)
            rows = rows_by_id(table)
            organism_names.report_unmatched(
                rows, organisms, noun="organisms", origin=path, consequence="are left out"
            )
    return {organism: rows.get(organism, {}) for organism in organisms}


def _family_rows(request: LoadRequest, inputs: Inputs, genes: GeneSummary) -> Rows:
    """Return each family's properties. A table of descriptions overrides the gene files."""
    rows: Rows = {}
    if inputs.family_descriptions:
        path = inputs.family_descriptions.path
        rows = rows_by_id(read_family_table(path, reading=request.reading))
        # A table that shares no family with the genes is refused. A partial match needs no
        # warning, since a catalogue such as COG's describes many families that no genome here has.
        with silencing_notices():
            organism_names.report_unmatched(
                rows, genes.families, noun="families", origin=path, consequence="are left out"
            )
    return {name: {**row, **rows.get(name, {})} for name, row in genes.families.items()}


def _by_property(rows: Rows, properties: Collection[str]) -> Properties:
    """Regroup `rows` by property and then by id, with None for each value that a row lacks."""
    return {key: {name: row.get(key) for name, row in rows.items()} for key in properties}
