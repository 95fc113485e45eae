"""Making the study hold what the files of `analyse` give: read all, compare all, and then write."""

from dataclasses import dataclass

from phylomotif.api.analyse.covariates import settle_covariates
from phylomotif.api.analyse.differences import announce, refuse_conflicts
from phylomotif.api.analyse.files import Files
from phylomotif.api.analyse.gene_changes import compare_genes, store_gene_changes
from phylomotif.api.analyse.genes import Genes, read_gene_content, recognise_inputs
from phylomotif.api.analyse.table_changes import compare_tables, store_table_changes
from phylomotif.api.analyse.tables import Tables, check_small_files, read_tables
from phylomotif.api.load.genomes import DEFAULT_NETWORK
from phylomotif.cypher import input_record, reads
from phylomotif.cypher.input_record import Record
from phylomotif.errors import PhylomotifError, some
from phylomotif.notices import collecting_warnings, log
from phylomotif.study.opening import Study, uses_server


@dataclass(frozen=True)
class Contents:
    """What the files hold."""

    genes: Genes
    tables: Tables


@dataclass(frozen=True)
class Loaded:
    """The part of the study that the files gave, and the `record` of it."""

    organisms: list[str]
    traits: list[str]
    tree: str
    network: str | None
    record: Record


@uses_server
def read_files(study: Study, files: Files, *, replace: bool) -> Contents:
    """Read and check every file. A study that does not exist yet is not made for this."""
    inputs = recognise_inputs(files)
    if inputs.has_genes:
        check_small_files(files)
    record = {} if study.is_new else input_record.read(study.db)
    genes = read_gene_content(study, files, inputs, record, replace=replace)
    tables = read_tables(files, inputs, genes.summary)
    if study.is_new:
        settle_covariates(None, files, tables, record, replace=replace)
    return Contents(genes, tables)


@uses_server
def store_files(
    study: Study, files: Files, contents: Contents, *, replace: bool, owns_study: bool
) -> Loaded:
    """Write what the study lacks. Whatever would overwrite or remove its data needs `replace`."""
    db = None if study.is_new else study.db
    record, genes = input_record.read(db) if db else {}, contents.genes
    tables = settle_covariates(db, files, contents.tables, record, replace=replace)
    in_genes = compare_genes(
        study, files, genes, tables.families["gene"], record, owns_study=owns_study, replace=replace
    )
    adds_genomes = bool(in_genes.differences.added) and not in_genes.differences.conflicting
    in_tables = compare_tables(db, files, tables, record, adds_genomes=adds_genomes)
    if not replace:
        refuse_conflicts([in_genes.differences, *in_tables.differences.values()], in_genes.removals)

    holds_data = db is not None and reads.holds_data(db)
    with collecting_warnings() as gene_warnings:
        if holds_data:
            announce([in_genes.differences], in_genes.removals, replace=replace)
        if in_genes.is_extended:
            log.warning(
                "Some genomes were added to families that had been clustered without them. "
                "--replace clusters all genomes together, which may give other families."
            )
    if holds_data:
        announce(in_tables.differences.values(), (), replace=replace)
    store_gene_changes(study, files, in_genes, record, replace=replace)
    record = store_table_changes(study.db, files, in_tables, replace=replace)
    if genes.content is not None:
        is_as_fresh = replace or not (gene_warnings or files.organisms)
        genes.remember(study, is_as_fresh=is_as_fresh, warnings=gene_warnings)

    network = DEFAULT_NETWORK if genes.summary.has_network else None
    if others := [name for name in reads.network_names(study.db) if name != network]:
        log.info(
            "The study's networks %s do not come from these files, and are not used. "
            "`phylomotif explain --network` uses one.",
            some(others),
        )
    return Loaded(list(genes.summary.organisms), tables.tested, files.tree_name, network, record)


def refuse_other_loads(study: Study, loaded: Loaded) -> None:
    """Fail if another command has overwritten what the files gave since they were stored."""
    if input_record.read(study.db) != loaded.record:
        raise PhylomotifError(
            "Another command loaded data into this study during the analysis, so the results may "
            "not be those of these files. Repeat the command, or give it its own --workspace."
        )
