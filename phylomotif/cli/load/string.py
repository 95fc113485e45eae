"""The command `phylomotif load string`, which loads networks from the STRING database."""

from typing import Annotated

import typer

from phylomotif.api.load.options import ExpandedStoreOptions, StringLoadOptions
from phylomotif.cli.expansion import with_option_flags
from phylomotif.cli.load import common
from phylomotif.cli.options import open_study
from phylomotif.options import Expanded


@with_option_flags
def string(
    ctx: typer.Context,
    paths: common.Paths,
    *,
    taxids: Annotated[
        list[str] | None,
        typer.Option("--taxid", metavar="N", help="Load only this species. Repeatable."),
    ] = None,
    options: Annotated[StringLoadOptions, Expanded()],
    drop_channels: common.DropChannels = None,
    name: common.NetworkName = "string",
    reading: common.StringReading,
    storing: ExpandedStoreOptions,
) -> None:
    """Load STRING's links and info, with COG.mappings or protein.orthology.

    Example: phylomotif load string string/ --min-score 700 --drop-channel cooccurence
    """
    from phylomotif.api.load.string import load_string

    table = load_string(
        open_study(ctx, create=True),
        paths,
        taxids=taxids or (),
        options=options,
        drop_channels=drop_channels or (),
        name=name,
        reading=reading,
        storing=storing,
    )
    common.print_result(table)
