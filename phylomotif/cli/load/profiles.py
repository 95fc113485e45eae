"""The commands `phylomotif load profiles` and `phylomotif load blast`. Both load profiles."""

from pathlib import Path
from typing import Annotated

import typer

from phylomotif.api.load import options as load_options
from phylomotif.cli.expansion import with_option_flags
from phylomotif.cli.load import common
from phylomotif.cli.options import open_study
from phylomotif.options import Expanded

DropOthers = Annotated[
    bool | None,
    typer.Option(
        "--drop-others/--keep-others",
        help="With --replace: drop, or keep, the families that the file does not list.",
    ),
]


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
    from phylomotif.api.load.profiles import load_profiles

    study = open_study(ctx, create=True)
    paths = paths or []
    table = load_profiles(
        study, paths, options=options, reading=reading, storing=storing, drop_others=drop_others
    )
    common.print_result(table, max_rows=10)


@with_option_flags
def blast(
    ctx: typer.Context,
    paths: common.Paths,
    *,
    evalue: Annotated[
        float, typer.Option("--evalue", "--e-value", help="Count hits up to this e-value.")
    ] = load_options.DEFAULT_EVALUE,
    subjects: Annotated[
        Path | None,
        typer.Option(metavar="TABLE", help="Subject ids and their organisms, in two columns."),
    ] = None,
    separator: Annotated[
        str | None,
        typer.Option(metavar="TEXT", help="A subject's organism is its id up to this text."),
    ] = None,
    organisms: load_options.Organisms = None,
    reading: common.TextReading,
    storing: load_options.ExpandedStoreOptions,
    drop_others: DropOthers = None,
) -> None:
    """Load profiles from one proteome's BLAST or DIAMOND hits.

    Each query is a family. Each file holds the hits in one organism, and is named for it.

    Example: phylomotif load blast hits/ --evalue 1e-5
    """
    from phylomotif.api.load.profiles import load_blast

    table = load_blast(
        open_study(ctx, create=True),
        paths,
        evalue=evalue,
        subjects=subjects,
        separator=separator,
        organisms=organisms,
        reading=reading,
        storing=storing,
        drop_others=drop_others,
    )
    common.print_result(table, max_rows=10)
