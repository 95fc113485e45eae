"""The command `phylomotif load genes`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from phylomotif.api.load import options as load_options
from phylomotif.cli.expansion import with_option_flags
from phylomotif.cli.load import common
from phylomotif.cli.options import open_study
from phylomotif.options import Expanded

#: The table is cut short only if every genome has more than this share of its genes in families,
#: so that a poorly annotated genome is not hidden. The share is a judgement.
_WELL_ASSIGNED_SHARE = 0.9


@with_option_flags
def genes(
    ctx: typer.Context,
    paths: common.OptionalPaths = None,
    *,
    families: Annotated[
        Path | None,
        typer.Option(metavar="TABLE", help="Take the families from a pangenome or cluster table."),
    ] = None,
    options: Annotated[load_options.GeneLoadOptions, Expanded(without=("families",))],
    window: load_options.Window = load_options.DEFAULT_WINDOW,
    name: common.NetworkName = load_options.NEIGHBOURHOOD_NETWORK,
    reading: common.MatrixReading,
    storing: load_options.ExpandedStoreOptions,
) -> None:
    """Load genomes from assemblies, proteins, GenBank, GFF3, annotations or gene tables.

    Each file or folder is named for its organism, unless --samples says whose it is. Genes give a
    profile and a network of neighbours. Where no file gives families, MMseqs2 clusters
    the proteins.

    Example: phylomotif load genes genomes/ --families panaroo/gene_presence_absence.csv
    """
    from phylomotif.api.load.genomes import load_genes

    table = load_genes(
        open_study(ctx, create=True),
        paths or (),
        options=replace(options, families=families),
        window=window,
        name=name,
        reading=reading,
        storing=storing,
    )
    is_well_assigned = (table["assigned_share"] > _WELL_ASSIGNED_SHARE).all()
    common.print_result(table, max_rows=20 if is_well_assigned else None)
