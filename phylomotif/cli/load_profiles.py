"""`phylomotif load profiles`."""

from typing import Annotated, Literal

import typer

from phylomotif.cli import load_options as shared
from phylomotif.cli import options


def profiles(
    ctx: typer.Context,
    paths: shared.OptionalPaths = None,
    samples: shared.Samples = None,
    organisms: options.Organisms = None,
    format: Annotated[
        Literal["matrix", "long", "roary", "panaroo", "orthofinder", "pairs"] | None,
        typer.Option(help=shared.FORMAT_HELP),
    ] = None,
    rows: Annotated[
        Literal["families", "organisms"] | None, typer.Option(help="What a matrix's rows are.")
    ] = None,
    count_column: Annotated[
        str | None,
        typer.Option(metavar="COLUMN", help="A long table's column of copies, or of yes and no."),
    ] = None,
    merge_repeats: Annotated[
        bool, typer.Option("--merge-repeats", help="Add up a family that a matrix repeats.")
    ] = False,
    ignore: shared.Ignore = None,
    keep: shared.Keep = None,
    missing_as_absent: shared.MissingAsAbsent = False,
    rename: shared.Rename = None,
    strip_prefix: shared.Prefixes = None,
    strip_suffix: shared.Suffixes = None,
    encoding: shared.Encoding = None,
    sheet: shared.Sheet = None,
    all_new: shared.AllNew = False,
    replace: shared.Replace = False,
    drop_others: shared.DropOthers = None,
) -> None:
    """Load a matrix, a long table, or a table from a pangenome or resistance tool.

    Reports from AMRFinderPlus, abricate or hAMRonization, one for each genome, may be given as a
    folder or in --samples.

    Example: phylomotif load profiles gene_presence_absence.Rtab
    """
    from phylomotif.api.load.profiles import load_profiles

    table = load_profiles(
        options.opened(ctx, create=True),
        paths or (),
        samples=samples,
        format=format,
        rows=rows,
        count_column=count_column,
        merge_repeats=merge_repeats,
        organisms=options.organism_list(organisms),
        reading=shared.reading(
            encoding, sheet, rename, strip_prefix, strip_suffix, ignore, keep, missing_as_absent
        ),
        all_new=all_new,
        replace=replace,
        drop_others=drop_others,
    )
    shared.finish(table, rows=10)
