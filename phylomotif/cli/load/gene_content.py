"""The commands that load gene content: `load genes`, `profiles` and `blast`."""

from typing import Annotated

import typer

import phylomotif as pm
from phylomotif.api.load import options as load_options
from phylomotif.cli.expansion import with_option_flags
from phylomotif.cli.load import common
from phylomotif.cli.options import open_study
from phylomotif.options import Expanded, Help

#: The table that `load genes` prints is cut short only if every genome has more than this share of
#: its genes in families, so that a poorly annotated genome is not hidden. The share is a judgement.
_WELL_ASSIGNED_SHARE = 0.9

DropOthers = Annotated[
    bool | None,
    Help(
        "With --replace: drop, or keep, the families that the file does not list.",
        flags="--drop-others/--keep-others",
    ),
]


@with_option_flags
def genes(
    ctx: typer.Context,
    paths: common.OptionalPaths = None,
    *,
    options: Annotated[load_options.GeneLoadOptions, Expanded()],
    window: load_options.Window = load_options.DEFAULT_WINDOW,
    name: load_options.NetworkName = load_options.NEIGHBOURHOOD_NETWORK,
    reading: common.MatrixReading,
    storing: load_options.ExpandedStoreOptions,
) -> None:
    """Load genomes from assemblies, proteins, GenBank, GFF3, annotations or gene tables.

    Each file or folder is named for its organism, unless --samples says whose it is. Each genome
    gets a profile of its gene families, and a network that links neighbouring genes. Where no file
    gives families, MMseqs2 clusters the proteins.

    Example: phylomotif load genes genomes/ --families panaroo/gene_presence_absence.csv
    """
    study, paths = open_study(ctx, create=True), paths or []
    table = pm.load_genes(
        study, paths, options=options, window=window, name=name, reading=reading, storing=storing
    )
    is_well_assigned = (table["assigned_share"] > _WELL_ASSIGNED_SHARE).all()
    common.print_result(table, max_rows=20 if is_well_assigned else None)


@with_option_flags
def profiles(
    ctx: typer.Context,
    paths: common.OptionalPaths = None,
    *,
    options: Annotated[load_options.ProfileLoadOptions, Expanded()],
    reading: common.MatrixReading,
    storing: load_options.ExpandedStoreOptions,
    drop_others: DropOthers = None,
) -> None:
    """Load a matrix, a long table, or a table from a pangenome or resistance tool.

    Reports from AMRFinderPlus, abricate or hAMRonization, one for each genome, may be given as a
    folder or in --samples.

    Example: phylomotif load profiles gene_presence_absence.Rtab
    """
    study, paths = open_study(ctx, create=True), paths or []
    table = pm.load_profiles(
        study, paths, options=options, reading=reading, storing=storing, drop_others=drop_others
    )
    common.print_result(table, max_rows=10)


@with_option_flags
def blast(
    ctx: typer.Context,
    paths: common.Paths,
    *,
    options: Annotated[load_options.BlastLoadOptions, Expanded()],
    reading: common.TextReading,
    storing: load_options.ExpandedStoreOptions,
    drop_others: DropOthers = None,
) -> None:
    """Load profiles from one proteome's BLAST or DIAMOND hits.

    Each query protein is a family. Each file holds the hits in one organism, and is named for that
    organism.

    Example: phylomotif load blast hits/ --evalue 1e-5
    """
    study = open_study(ctx, create=True)
    table = pm.load_blast(
        study, paths, options=options, reading=reading, storing=storing, drop_others=drop_others
    )
    common.print_result(table, max_rows=10)
