"""`phylomotif load go`."""

from pathlib import Path
from typing import Annotated

import typer

from phylomotif.cli import load_options, options
from phylomotif.errors import PhylomotifError


def go(
    ctx: typer.Context,
    annotations: Annotated[Path, typer.Argument(metavar="GAF")],
    ontology: Annotated[Path, typer.Argument(metavar="OBO")],
    organism: Annotated[
        str | None,
        typer.Option(metavar="ID", help="Whose proteins the file names, if several could be."),
    ] = None,
    encoding: load_options.Encoding = None,
    replace: load_options.Replace = False,
) -> None:
    """Give families the GO processes of one loaded organism's genes, for `evaluate`.

    Example: phylomotif load go ecocyc.gaf.gz go-basic.obo
    """
    from phylomotif.api.load.go import load_go

    if ".obo" in annotations.suffixes:
        raise PhylomotifError(f"{annotations} is the ontology. Give the GAF file first.")
    study = options.opened(ctx)
    load_options.finish(
        load_go(study, annotations, ontology, organism=organism, encoding=encoding, replace=replace)
    )
