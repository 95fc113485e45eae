"""`phylomotif load`, and its commands for tables and trees."""

from typing import Annotated, Literal

import typer

from phylomotif.cli import load_genomes, load_profiles, load_traits, options
from phylomotif.cli import load_options as shared

app = typer.Typer(
    no_args_is_help=True,
    help="Read files into the study.\n\nExample: phylomotif load genes genomes",
)
app.command()(load_genomes.genes)
app.command()(load_genomes.string)
app.command()(load_genomes.blast)
app.command()(load_profiles.profiles)
app.command()(load_traits.traits)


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
    from phylomotif.api.load.tables import load_tree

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
    from phylomotif.api.load.tables import load_organisms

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
    from phylomotif.api.load.tables import load_families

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
    from phylomotif.api.load.tables import load_family_links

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
