"""Loading genomes: their genes, the genes' families, and the network of neighbouring genes."""

from contextlib import nullcontext
from functools import partial
from typing import Annotated

import pandas as pd

from phylomotif.api.load import options as load_options
from phylomotif.api.load.assemblies import (
    earlier_genomes,
    genome_workers,
    store_sequences,
    update_assembly_variants,
)
from phylomotif.api.load.options import DEFAULT_READING, Files, GeneLoadOptions, Reading
from phylomotif.api.load.result import with_summary
from phylomotif.api.load.sources import as_source, as_sources, find_inputs, read_renaming
from phylomotif.api.load.study_contents import StudyContents, check_name, fill_family_properties
from phylomotif.arguments import as_names, as_optional_name
from phylomotif.cypher import catalogue
from phylomotif.errors import PhylomotifError, quoted
from phylomotif.loaders.genomes.gene_options import GeneOptions
from phylomotif.loaders.genomes.loaded_genomes import Genomes
from phylomotif.loaders.genomes.read_genomes import read_genomes
from phylomotif.notices import log
from phylomotif.options import Expanded, expand_options
from phylomotif.study.loading import store_genomes
from phylomotif.study.opening import Study, uses_server

#: A genome has about `window` links for each gene, so a mistyped window could fill the disk. The
#: limit is a judgement: it lies well above the length of an operon.
MAX_WINDOW = 100
#: The lowest percent identity for clustering. It is a judgement, far below where homology can be
#: told from identity, and it catches a fraction such as 0.7 that was meant as 70%.
MIN_IDENTITY = 10


@uses_server
@expand_options
def load_genes(
    study: Study,
    paths: Files = (),
    *,
    options: Annotated[GeneLoadOptions, Expanded()],
    window: int = load_options.DEFAULT_WINDOW,
    name: str = load_options.NEIGHBOURHOOD_NETWORK,
    reading: Reading = DEFAULT_READING,
    storing: load_options.ExpandedStoreOptions,
) -> pd.DataFrame:
    """Load genomes from files and folders, with their profiles and their neighbourhood network.

    `samples` is a sheet with the column ``organism`` and columns of paths, which says which files
    belong to which organism. With `samples`, `paths` is optional.

    Families come from `families`, which is a pangenome table or a table of clusters; or from the
    annotations that `scheme` names; or else from clustering the proteins at `identity` percent.
    Genomes that are loaded later join the families that were clustered.

    If the genomes are DNA of one species, their variants are called too, unless `genes_only`.
    `reference` gives the names and numbering, and by default is made from one of the genomes.

    The network is called `name`, and links the genes that lie at most `window` positions apart.

    Returns
    -------
    A row for each `organism`. It counts the `genes`, those `assigned` to a family (also as an
    `assigned_share`), those `placed` on a contig, and the `pseudogenes`, which are left out.
    """
    check_name(name)
    check_window(window)
    contents = StudyContents.of(study)
    genomes, origin = read_genes(contents, paths, options=options, reading=reading, study=study)
    table = genomes.summary()
    ids = table["organism"].tolist()
    if genomes.catalogue:
        # Clustering has made these families, so there are no ids from a file to compare.
        contents.check_organisms(ids, origin, storing.all_new)
    else:
        contents.check_gene_content(ids, sorted(genomes.family_ids), origin, storing)
    settings = {"window": window}
    stored = store_genomes(
        study, ids, genomes.__getitem__, network=name, parameters=settings, replace=storing.replace
    )
    store_sequences(study.db, genomes)
    fill_family_properties(study, genomes.family_definitions)
    update_assembly_variants(study, ids)
    return with_summary(table, stored, "Genomes")


@expand_options
def read_genes(
    contents: StudyContents,
    paths: Files = (),
    *,
    options: Annotated[GeneLoadOptions, Expanded()],
    reading: Reading = DEFAULT_READING,
    study: Study | None = None,
    is_fresh: bool = False,
) -> tuple[Genomes, str]:
    """Read and check genomes without writing anything. Both `load_genes` and `analyse` do this.

    If the study in `contents` has clustered families, the proteins are matched to those. `study`
    supplies the workers and, unless the load `is_fresh`, the reference of its earlier genomes.
    Return the genomes, and their `origin`: the text that names their files in messages.
    """
    if options.identity is not None:
        _check_identity(options.identity, options.scheme)
    inputs = find_inputs(paths, options.samples, reading)
    parser_options = GeneOptions(
        format=options.format,
        scheme=options.scheme,
        level=as_optional_name(options.level),
        order_from_ids=options.order_from_ids,
        # A dictionary keeps the order for messages, and is quick to search.
        organisms=None if options.organisms is None else dict.fromkeys(as_names(options.organisms)),
        renaming=read_renaming(reading),
        identity=options.identity,
        threads=study.threads if study else 1,
        sheet=inputs.sample_sheet,
        references=as_sources(options.reference, reading),
        genes_only=options.genes_only,
    )
    db = study.db if study and not (is_fresh or study.is_new) else None
    with genome_workers(study) if study else nullcontext() as workers:
        genomes = read_genomes(
            inputs.sources,
            parser_options,
            families=as_source(options.families, reading) if options.families else None,
            earlier_clustering=catalogue.StoredClusters(contents.db) if contents.db else None,
            earlier_genomes=partial(earlier_genomes, db),
            workers=workers,
        )
    _log_gene_counts(genomes.summary())
    origin = inputs.origin if options.organisms is None else f"the chosen part of {inputs.origin}"
    return genomes, origin


def check_window(window: int) -> None:
    """Refuse a neighbourhood window that is negative or too wide."""
    if not 0 <= window <= MAX_WINDOW:
        raise PhylomotifError(f"--window is {window}. Give a number from 0 to {MAX_WINDOW}.")


def _check_identity(identity: float, scheme: str | None) -> None:
    """Refuse an identity that is out of range, or that is given for families from annotations."""
    if not MIN_IDENTITY <= identity <= 100:
        raise PhylomotifError(
            f"--identity is {identity:g}. Give a percentage from {MIN_IDENTITY} to 100."
        )
    if scheme not in (None, "cluster"):
        raise PhylomotifError(
            f"--identity is for clustering, so it cannot go with --scheme {scheme}."
        )


def _log_gene_counts(counts: pd.DataFrame) -> None:
    """Say how many genes were read, and warn of genomes whose genes have no order."""
    genes = counts["genes"].sum()
    log.info(
        f"Read {genes:,} genes of {len(counts):,} organisms: "
        f"{genes - counts['assigned'].sum():,} have no family and "
        f"{genes - counts['placed'].sum():,} no position. "
        f"{counts['pseudogenes'].sum():,} pseudogenes are left out."
    )
    if unordered := counts["organism"][counts["placed"] == 0].tolist():
        log.warning(
            "%s have no gene order, so they get a profile but no network. Order comes from GFF3, "
            "GenBank, DNA, a column 'position', or --order-from-ids for annotations alone.",
            quoted(unordered),
        )
