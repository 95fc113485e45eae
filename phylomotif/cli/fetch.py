"""The commands `phylomotif fetch string` and `phylomotif fetch cog`, which download and load."""

from typing import Annotated

import typer

from phylomotif.api.load import options as load_options
from phylomotif.cli import options, terminal
from phylomotif.cli.expansion import with_option_flags
from phylomotif.cli.load import common
from phylomotif.options import Expanded, Help

app = typer.Typer(
    no_args_is_help=True, help="Download and load public data.\n\nExample: phylomotif fetch cog"
)

DownloadOnly = Annotated[bool, Help("Print the files' paths; load nothing.")]


@app.command()
@with_option_flags
def string(
    ctx: typer.Context,
    taxids: Annotated[list[str] | None, typer.Argument(metavar="[TAXID]...")] = None,
    *,
    fetching: Annotated[load_options.StringFetchOptions, Expanded()],
    download_only: DownloadOnly = False,
    downloading: load_options.ExpandedDownloadOptions,
    storing: load_options.ExpandedStoreOptions,
) -> None:
    """Fetch STRING 12 for these taxids, or for those of the study's organisms.

    Example: phylomotif fetch string 511145 224308 --min-score 700
    """
    from phylomotif.api.load.fetch import download_string, fetch_string, study_taxids

    if download_only:
        taxids = taxids or study_taxids(options.open_study(ctx))
        terminal.print_line("\n".join(map(str, download_string(taxids, fetching, downloading))))
        return
    study, taxids = options.open_study(ctx, create=True), taxids or []
    table = fetch_string(study, taxids, options=fetching, downloading=downloading, storing=storing)
    common.print_result(table)


@app.command()
@with_option_flags
def cog(
    ctx: typer.Context,
    *,
    organisms: load_options.Organisms = None,
    window: load_options.Window = load_options.DEFAULT_WINDOW,
    download_only: DownloadOnly = False,
    downloading: load_options.ExpandedDownloadOptions,
    storing: load_options.ExpandedStoreOptions,
) -> None:
    """Fetch NCBI's COG 2020: 1,309 genomes, or the assemblies listed.

    Example: phylomotif fetch cog --organisms assemblies.txt
    """
    from phylomotif.api.load.fetch import download_cog, fetch_cog

    if download_only:
        terminal.print_line("\n".join(map(str, download_cog(downloading))))
        return
    study = options.open_study(ctx, create=True)
    table = fetch_cog(
        study, organisms=organisms, window=window, downloading=downloading, storing=storing
    )
    common.print_result(table, max_rows=20)
