"""Making the study hold what the files of `analyse` give.

Every file is read (`genes.py`, `tables.py`) and compared with the study (`gene_changes.py`,
`table_changes.py`) before anything is written, so a refused call leaves the study as it was.
"""

import dataclasses
from dataclasses import dataclass

from phylomotif.api.analyse.covariates import resolve_covariates
from phylomotif.api.analyse.differences import announce_changes, refuse_conflicts
from phylomotif.api.analyse.gene_changes import compare_genes, store_gene_changes
from phylomotif.api.analyse.genes import NO_GENES, GeneContent, read_gene_content, recognise_inputs
from phylomotif.api.analyse.request import LoadRequest
from phylomotif.api.analyse.table_changes import compare_tables, store_table_changes
from phylomotif.api.analyse.tables import Tables, check_tables_early, read_tables
from phylomotif.api.analyse.variants import VariantContent, read_variant_content
from phylomotif.api.load.assemblies import update_assembly_variants
from phylomotif.api.load.options import NEIGHBOURHOOD_NETWORK
from phylomotif.cypher import input_record, reads
from phylomotif.cypher.input_record import InputRecord
from phylomotif.cypher.variants import stored_sets
from phylomotif.data.assemblies import ASSEMBLY_SET
from phylomotif.errors import PhylomotifError, quoted
from phylomotif.loaders.organism_names import report_unmatched
from phylomotif.notices import collecting_warnings, log
from phylomotif.study.opening import Study, uses_server


@dataclass(frozen=True)
class FileContents:
    """Everything that was read from the files."""

    genes: GeneContent
    variants: VariantContent
    tables: Tables


@dataclass(frozen=True)
class LoadedData:
    """The part of the study that the files gave, and that is to be analysed.

    `network` is the name of the neighbourhood network, or None if the genes have no order.
    `record` is the input record after the load.
    """

    organisms: list[str]
    traits: list[str]
    network: str | None
    variant_sets: list[str]
    record: InputRecord


@uses_server
def read_files(study: Study, request: LoadRequest) -> FileContents:
    """Read and check every file, without creating a study that does not exist yet."""
    gene_request, record = request.for_genes(), {} if study.is_new else input_record.read(study.db)
    inputs = recognise_inputs(gene_request or dataclasses.replace(request, inputs=[], samples=None))
    if gene_request and inputs.has_genes:
        check_tables_early(gene_request)
    variants = read_variant_content(study, request)
    genes = read_gene_content(study, gene_request, inputs, record) if gene_request else NO_GENES
    tables = read_tables(request, inputs, genes.summary, _organisms(genes, variants))
    if study.is_new:
        # This refuses an unknown covariate now, before the workspace is made.
        resolve_covariates(None, request, tables, record)
    return FileContents(genes, variants, tables)


def _organisms(genes: GeneContent, variants: VariantContent) -> list[str]:
    """Return the organisms that have gene content or variants, and refuse if none has both."""
    with_genes, with_variants = genes.summary.gene_counts, variants.summary.organisms
    if len(with_genes) == 1 and with_variants and with_genes.keys().isdisjoint(with_variants):
        raise PhylomotifError(
            f"The genome {quoted(with_genes)} is none of the organisms with variants. If it is "
            "their reference, put --reference before each of its files."
        )
    if with_genes and with_variants:
        report_unmatched(
            with_variants,
            with_genes,
            noun="organisms",
            origin="the variants",
            other_origin="the gene content",
            consequence="are left out of the analyses",
        )
    return list(dict.fromkeys([*with_genes, *with_variants]))


@uses_server
def store_files(
    study: Study, request: LoadRequest, contents: FileContents, *, owns_study: bool
) -> LoadedData:
    """Write what the study lacks. Overwriting or removing any of its data needs --replace.

    `owns_study` says that the study lies in the results folder, and was not named by the user.
    """
    db = None if study.is_new else study.db
    record = input_record.read(db) if db else {}
    genes, variants, replace = contents.genes, contents.variants, request.replace
    tables = resolve_covariates(db, request, contents.tables, record)
    gene_changes = compare_genes(study, request, genes, tables.families["gene"], record, owns_study)
    genomes = gene_changes.differences
    only_adds_genomes = bool(genomes.added) and not genomes.conflicting
    table_changes = compare_tables(db, request, tables, record, only_adds_genomes=only_adds_genomes)
    variant_changes = variants.differences(study)
    if not replace:
        refuse_conflicts(
            [genomes, variant_changes, *table_changes.differences.values()], gene_changes.removals
        )

    holds_data = db is not None and reads.holds_data(db)
    # A repeated call does not compare the genes again, so these warnings are cached for it.
    with collecting_warnings() as gene_warnings:
        if holds_data:
            announce_changes([genomes], gene_changes.removals, replace=replace)
        if gene_changes.extends_clusters:
            log.warning(
                "Some genomes were added to families that had been clustered without them. "
                "--replace clusters all genomes together, which may give other families."
            )
    if holds_data:
        announce_changes([variant_changes, *table_changes.differences.values()], replace=replace)
    if genes.data is not None:
        store_gene_changes(study, request, gene_changes, record)
    variants.store(study, replace=replace)
    record = store_table_changes(study.db, request, table_changes)
    if genes.data is not None:
        update_assembly_variants(study)
    variants.mark_as_loaded(study, equals_fresh_load=replace or not holds_data)
    if genes.data is not None:
        # A warning means that edits were kept or clusters extended, and with --organisms other
        # genomes may have stayed. In either case, a new study might hold something else.
        equals_fresh_load = replace or not (gene_warnings or request.organisms)
        genes.mark_as_loaded(study, gene_warnings, equals_fresh_load=equals_fresh_load)

    network = NEIGHBOURHOOD_NETWORK if genes.summary.has_network else None
    if unused_networks := [name for name in reads.network_names(study.db) if name != network]:
        log.info(
            "The study's networks %s do not come from these files, and are not used. "
            "`phylomotif explain --network` uses one.",
            quoted(unused_networks),
        )
    organisms = list(dict.fromkeys([*genes.summary.gene_counts, *variants.summary.organisms]))
    if request.organisms is not None:
        wanted = set(request.organisms)
        organisms = [organism for organism in organisms if organism in wanted]
    variant_sets = list(variants.summary.set_names)
    if genes.summary.has_calls and (called := stored_sets(study.db).get(ASSEMBLY_SET)):
        # One genome of another species would make all the others' genes seem to evolve together.
        of_species = called.bit_of
        organisms = [organism for organism in organisms if organism in of_species]
        variant_sets.append(ASSEMBLY_SET)
    return LoadedData(organisms, tables.tested_traits, network, variant_sets, record)


def refuse_concurrent_load(study: Study, loaded: LoadedData) -> None:
    """Fail if the input record has changed since `loaded`, as another load would cause."""
    if input_record.read(study.db) != loaded.record:
        raise PhylomotifError(
            "Another command loaded data into this study during the analysis, so the results may "
            "not be those of these files. Repeat the command, or give it its own --workspace."
        )
