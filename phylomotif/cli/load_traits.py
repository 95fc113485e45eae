"""`phylomotif load traits`."""

from typing import Annotated

import typer

from phylomotif.cli import load_options as shared
from phylomotif.cli import options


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
    organisms: options.Organisms = None,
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
    from phylomotif.api.load.traits import load_traits

    table = load_traits(
        options.opened(ctx, create=True),
        file,
        traits=trait or (),
        positive=positive or (),
        negative=negative or (),
        threshold=threshold,
        name=name,
        organisms=options.organism_list(organisms),
        reading=shared.reading(encoding, sheet, rename, strip_prefix, strip_suffix),
        replace=replace,
        drop_others=drop_others,
    )
    shared.finish(table, rows=100)
