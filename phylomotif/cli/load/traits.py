"""The command `phylomotif load traits`."""

from typing import Annotated

import typer

from phylomotif.api.load.options import Organisms, Replace, TraitLoadOptions
from phylomotif.cli.expansion import with_option_flags
from phylomotif.cli.load import common
from phylomotif.cli.options import open_study
from phylomotif.options import Expanded, Help


@with_option_flags
def traits(
    ctx: typer.Context,
    file: common.FileArgument,
    *,
    columns: Annotated[
        list[str] | None,
        typer.Option(
            "--trait", "--column", metavar="COLUMN", help="Load only this column. Repeatable."
        ),
    ] = None,
    options: Annotated[TraitLoadOptions, Expanded()],
    organisms: Organisms = None,
    reading: common.OrganismTableReading,
    replace: Replace = False,
    drop_others: Annotated[
        bool, Help("With --replace: remove the values of organisms that the file lacks.")
    ] = False,
) -> None:
    """Load yes/no values, numbers, MICs or classes from CSV, TSV or xlsx.

    Blanks and NA are unknown.

    Example: phylomotif load traits sheet.xlsx --trait oxygen --positive aerobe --negative anaerobe
    """
    from phylomotif.api.load.traits import load_traits

    table = load_traits(
        open_study(ctx, create=True),
        file,
        traits=columns or (),
        options=options,
        organisms=organisms,
        reading=reading,
        replace=replace,
        drop_others=drop_others,
    )
    common.print_result(table, max_rows=100)
