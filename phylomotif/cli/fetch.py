"""`phylomotif fetch`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from phylomotif.cli import load_options as shared
from phylomotif.cli import options, terminal

app = typer.Typer(
    no_args_is_help=True, help="Download and load public data.\n\nExample: phylomotif fetch cog"
)

Folder = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="Keep the files here. [default: the user's cache]"),
]
Mirror = Annotated[str | None, typer.Option(metavar="URL", help="Download from this mirror.")]
Refresh = Annotated[bool, typer.Option("--refresh", help="Download even the files already kept.")]
Only = Annotated[
    bool, typer.Option("--download-only", help="Print the files' paths; load nothing.")
]


@app.command()
def string(
    ctx: typer.Context,
    taxids: Annotated[list[str] | None, typer.Argument(metavar="[TAXID]...")] = None,
    links: Annotated[shared.Links, typer.Option(help="Which of STRING's networks.")] = "functional",
    groups: Annotated[
        Literal["orthology", "mappings", "loaded"],
        typer.Option(
            help="Families from protein.orthology, COG.mappings (755 MB) or loaded genes."
        ),
    ] = "orthology",
    min_score: shared.MinScore = 400,
    drop_channel: shared.Channels = None,
    download_only: Only = False,
    folder: Folder = None,
    mirror: Mirror = None,
    refresh: Refresh = False,
    all_new: shared.AllNew = False,
    replace: shared.Replace = False,
) -> None:
    """Fetch STRING 12 for these taxids, or for those of the study's organisms.

    Example: phylomotif fetch string 511145 224308 --min-score 700
    """
    from phylomotif.api.load import fetch

    if download_only:
        files = fetch.download_string(
            taxids or fetch.study_taxids(options.opened(ctx)),
            links=links,
            groups=groups,
            channels=bool(drop_channel),
            folder=folder,
            mirror=mirror,
            refresh=refresh,
        )
        terminal.say("\n".join(map(str, files)))
        return
    table = fetch.fetch_string(
        options.opened(ctx, create=True),
        taxids or (),
        links=links,
        groups=groups,
        min_score=min_score,
        drop_channels=drop_channel or (),
        folder=folder,
        mirror=mirror,
        refresh=refresh,
        all_new=all_new,
        replace=replace,
    )
    shared.finish(table, rows=None)


@app.command()
def cog(
    ctx: typer.Context,
    organisms: options.Organisms = None,
    window: shared.Window = 5,
    download_only: Only = False,
    folder: Folder = None,
    mirror: Mirror = None,
    refresh: Refresh = False,
    all_new: shared.AllNew = False,
    replace: shared.Replace = False,
) -> None:
    """Fetch NCBI's COG 2020: 1,309 genomes, or the assemblies listed.

    Example: phylomotif fetch cog --organisms assemblies.txt
    """
    from phylomotif.api.load import fetch

    if download_only:
        files = fetch.download_cog(folder=folder, mirror=mirror, refresh=refresh)
        terminal.say("\n".join(map(str, files)))
        return
    table = fetch.fetch_cog(
        options.opened(ctx, create=True),
        organisms=options.organism_list(organisms),
        window=window,
        folder=folder,
        mirror=mirror,
        refresh=refresh,
        all_new=all_new,
        replace=replace,
    )
    shared.finish(table, rows=20)
