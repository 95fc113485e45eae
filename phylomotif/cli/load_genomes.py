"""`phylomotif load genes`, `load string` and `load blast`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from phylomotif.cli import load_options as shared
from phylomotif.cli import options


def genes(
    ctx: typer.Context,
    paths: shared.OptionalPaths = None,
    samples: shared.Samples = None,
    organisms: options.Organisms = None,
    window: shared.Window = 5,
    families: Annotated[
        Path | None,
        typer.Option(metavar="TABLE", help="Take the families from a pangenome or cluster table."),
    ] = None,
    scheme: shared.Scheme = None,
    identity: shared.Identity = None,
    level: Annotated[
        str | None,
        typer.Option(metavar="TAXID", help="Use eggNOG's groups at this level; 2 is Bacteria."),
    ] = None,
    order_from_ids: Annotated[
        bool,
        typer.Option(
            "--order-from-ids", help="With annotations alone, order genes by their numbers."
        ),
    ] = False,
    format: Annotated[
        Literal["table", "gff", "eggnog", "ptt", "cog-csv", "genbank", "fasta", "kofam"] | None,
        typer.Option(help=shared.FORMAT_HELP),
    ] = None,
    name: shared.NetworkName = "neighbourhood",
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
) -> None:
    """Load genomes from assemblies, proteins, GenBank, GFF3, annotations or gene tables.

    Each file or folder is named for its organism, unless --samples says whose it is. Genes give a
    profile and a network of neighbours. Where no file gives families, MMseqs2 clusters
    the proteins.

    Example: phylomotif load genes genomes/ --families panaroo/gene_presence_absence.csv
    """
    from phylomotif.api.load.genomes import load_genes

    table = load_genes(
        options.opened(ctx, create=True),
        paths or (),
        samples=samples,
        organisms=options.organism_list(organisms),
        window=window,
        families=families,
        scheme=scheme,
        identity=identity,
        level=level,
        order_from_ids=order_from_ids,
        format=format,
        name=name,
        reading=shared.reading(
            encoding, sheet, rename, strip_prefix, strip_suffix, ignore, keep, missing_as_absent
        ),
        all_new=all_new,
        replace=replace,
    )
    shared.finish(table, rows=20 if (table["assigned_share"] > 0.9).all() else None)


def string(
    ctx: typer.Context,
    paths: shared.Paths,
    taxid: Annotated[
        list[str] | None, typer.Option(metavar="N", help="Load only this species. Repeatable.")
    ] = None,
    organisms: options.Organisms = None,
    min_score: shared.MinScore = 400,
    drop_channel: shared.Channels = None,
    links: Annotated[
        shared.Links | None, typer.Option(help="Which links, if the folder has both kinds.")
    ] = None,
    level: Annotated[
        str | None,
        typer.Option(metavar="TAXID", help="Use this level of protein.orthology, not its COGs."),
    ] = None,
    loaded_genes: Annotated[
        bool, typer.Option("--loaded-genes", help="Put the links on the genes already loaded.")
    ] = False,
    name: shared.NetworkName = "string",
    rename: shared.Rename = None,
    encoding: shared.Encoding = None,
    all_new: shared.AllNew = False,
    replace: shared.Replace = False,
) -> None:
    """Load STRING's links and info, with COG.mappings or protein.orthology.

    Example: phylomotif load string string/ --min-score 700 --drop-channel cooccurence
    """
    from phylomotif.api.load.string import load_string

    table = load_string(
        options.opened(ctx, create=True),
        paths,
        taxids=taxid or (),
        organisms=options.organism_list(organisms),
        min_score=min_score,
        drop_channels=drop_channel or (),
        links=links,
        level=level,
        loaded_genes=loaded_genes,
        name=name,
        reading=shared.reading(encoding, rename=rename),
        all_new=all_new,
        replace=replace,
    )
    shared.finish(table, rows=None)


def blast(
    ctx: typer.Context,
    paths: shared.Paths,
    evalue: Annotated[
        float, typer.Option("--evalue", "--e-value", help="Count hits up to this e-value.")
    ] = 0.01,
    subjects: Annotated[
        Path | None,
        typer.Option(metavar="TABLE", help="Subject ids and their organisms, in two columns."),
    ] = None,
    separator: Annotated[
        str | None,
        typer.Option(metavar="TEXT", help="A subject's id is its organism, this, and the rest."),
    ] = None,
    organisms: options.Organisms = None,
    rename: shared.Rename = None,
    strip_prefix: shared.Prefixes = None,
    strip_suffix: shared.Suffixes = None,
    encoding: shared.Encoding = None,
    all_new: shared.AllNew = False,
    replace: shared.Replace = False,
    drop_others: shared.DropOthers = None,
) -> None:
    """Load profiles from one proteome's BLAST or DIAMOND hits.

    Each query is a family. Each file holds the hits in one organism, and is named for it.

    Example: phylomotif load blast hits/ --evalue 1e-5
    """
    from phylomotif.api.load.profiles import load_blast

    table = load_blast(
        options.opened(ctx, create=True),
        paths,
        evalue=evalue,
        subjects=subjects,
        separator=separator,
        organisms=options.organism_list(organisms),
        reading=shared.reading(encoding, None, rename, strip_prefix, strip_suffix),
        all_new=all_new,
        replace=replace,
        drop_others=drop_others,
    )
    shared.finish(table, rows=10)
