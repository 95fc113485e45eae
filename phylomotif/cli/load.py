"""`phylomotif load`, and its commands for tables and trees."""

from typing import Annotated, Literal

import typer

from phylomotif.cli import load_genomes, options
from phylomotif.cli import load_options as shared

app = typer.Typer(
    no_args_is_help=True,
    help="Read files into the study.\n\nExample: phylomotif load genes genomes",
)
app.command()(load_genomes.genes)
app.command()(load_genomes.string)
app.command()(load_genomes.blast)


@app.command()
def profiles(
    ctx: typer.Context,
    file: shared.File,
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

    Reports from AMRFinderPlus or abricate, one for each genome, may be given as a folder.

    Example: phylomotif load profiles gene_presence_absence.Rtab
    """
    from phylomotif.api.load import load_profiles

    table = load_profiles(
        options.opened(ctx, create=True),
        file,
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


@app.command()
def traits(
    ctx: typer.Context,
    file: shared.File,
    trait: Annotated[
        list[str] | None,
        typer.Option(
            "--trait", "--column", metavar="COLUMN", help="Load only this column. Repeatable."
        ),
    ] = None,
    positive: Annotated[
        list[str] | None, typer.Option(metavar="CLASS", help="A class with the trait. Repeatable.")
    ] = None,
    negative: Annotated[
        list[str] | None,
        typer.Option(metavar="CLASS", help="A class without it. Repeatable. [default: all others]"),
    ] = None,
    threshold: Annotated[
        float | None, typer.Option(help="Numbers at or above this are positive.")
    ] = None,
    name: Annotated[
        str | None, typer.Option(help="What to call the trait. [default: its column's name]")
    ] = None,
    rename: shared.Rename = None,
    strip_prefix: shared.Prefixes = None,
    strip_suffix: shared.Suffixes = None,
    encoding: shared.Encoding = None,
    sheet: shared.Sheet = None,
    replace: shared.Replace = False,
    drop_others: Annotated[
        bool,
        typer.Option("--drop-others", help="With --replace: make the file's the only values."),
    ] = False,
) -> None:
    """Load flags, numbers, MICs or classes from CSV, TSV or xlsx. Blanks and NA are unknown.

    Example: phylomotif load traits sheet.xlsx --trait oxygen --positive aerobe --negative anaerobe
    """
    from phylomotif.api.load import load_traits

    table = load_traits(
        options.opened(ctx, create=True),
        file,
        traits=trait or (),
        positive=positive or (),
        negative=negative or (),
        threshold=threshold,
        name=name,
        reading=shared.reading(encoding, sheet, rename, strip_prefix, strip_suffix),
        replace=replace,
        drop_others=drop_others,
    )
    shared.finish(table, rows=100)


@app.command()
def tree(
    ctx: typer.Context,
    file: shared.File,
    name: Annotated[
        str | None, typer.Option(help="What to call the tree. [default: the file's name]")
    ] = None,
    trusted: Annotated[
        bool, typer.Option("--trusted", help="Keep it even where gene content contradicts it.")
    ] = False,
    rename: shared.Rename = None,
    strip_prefix: shared.Prefixes = None,
    strip_suffix: shared.Suffixes = None,
    encoding: shared.Encoding = None,
    replace: shared.Replace = False,
) -> None:
    """Load a Newick or NEXUS tree.

    Example: phylomotif load tree bac120.tree --name gtdb --strip-prefix RS_ --strip-prefix GB_
    """
    from phylomotif.api.load import load_tree

    reading = shared.reading(encoding, None, rename, strip_prefix, strip_suffix)
    study = options.opened(ctx, create=True)
    shared.finish(
        load_tree(study, file, name=name, trusted=trusted, reading=reading, replace=replace)
    )


@app.command()
def organisms(
    ctx: typer.Context,
    file: shared.File,
    format: Annotated[
        Literal["table", "list", "ncbi", "checkm", "gtdb"] | None,
        typer.Option(help=shared.FORMAT_HELP),
    ] = None,
    rename: shared.Rename = None,
    strip_prefix: shared.Prefixes = None,
    strip_suffix: shared.Suffixes = None,
    encoding: shared.Encoding = None,
    sheet: shared.Sheet = None,
    all_new: shared.AllNew = False,
    replace: shared.Replace = False,
) -> None:
    """Load names, taxids, lineage and completeness, as from CheckM or GTDB.

    Example: phylomotif load organisms quality_report.tsv --strip-suffix .fa
    """
    from phylomotif.api.load import load_organisms

    table = load_organisms(
        options.opened(ctx, create=True),
        file,
        format=format,
        reading=shared.reading(encoding, sheet, rename, strip_prefix, strip_suffix),
        all_new=all_new,
        replace=replace,
    )
    shared.finish(table)


@app.command()
def families(
    ctx: typer.Context,
    file: shared.File,
    format: Annotated[
        Literal["table", "ncbi"] | None, typer.Option(help=shared.FORMAT_HELP)
    ] = None,
    encoding: shared.Encoding = None,
    sheet: shared.Sheet = None,
    replace: shared.Replace = False,
) -> None:
    """Load the names, genes, categories and pathways of families.

    Example: phylomotif load families cog-20.def.tab
    """
    from phylomotif.api.load import load_families

    study, reading = options.opened(ctx, create=True), shared.reading(encoding, sheet)
    shared.finish(load_families(study, file, format=format, reading=reading, replace=replace))


@app.command()
def family_links(
    ctx: typer.Context,
    file: shared.File,
    min_score: Annotated[
        float | None, typer.Option(help="Keep links with at least this score, on the file's scale.")
    ] = None,
    top: Annotated[int | None, typer.Option(help="Keep the best so many scored pairs.")] = None,
    drop_channel: shared.Channels = None,
    known_families: Annotated[
        bool, typer.Option("--known-families", help="Keep only links among the study's families.")
    ] = False,
    format: Annotated[
        Literal["string", "pairs"] | None, typer.Option(help=shared.FORMAT_HELP)
    ] = None,
    name: shared.NetworkName = "family-links",
    encoding: shared.Encoding = None,
    sheet: shared.Sheet = None,
    replace: shared.Replace = False,
) -> None:
    """Load one network for all organisms: STRING's COG links, or the output of `pairs`.

    Example: phylomotif load family-links COG.links.v12.0.txt.gz --min-score 700 --known-families
    """
    from phylomotif.api.load import load_family_links

    table = load_family_links(
        options.opened(ctx, create=True),
        file,
        name=name,
        format=format,
        min_score=min_score,
        top=top,
        drop_channels=drop_channel or (),
        known_families=known_families,
        reading=shared.reading(encoding, sheet),
        replace=replace,
    )
    shared.finish(table)
