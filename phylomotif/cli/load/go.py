"""The command `phylomotif load go`, which loads Gene Ontology annotations."""

from pathlib import Path
from typing import Annotated

import typer

from phylomotif.api.load.options import Encoding, Replace
from phylomotif.cli.expansion import with_option_flags
from phylomotif.cli.load import common
from phylomotif.cli.options import open_study
from phylomotif.errors import PhylomotifError
from phylomotif.options import Help


@with_option_flags
def go(
    ctx: typer.Context,
    annotations: Annotated[Path, typer.Argument(metavar="GAF")],
    ontology: Annotated[Path, typer.Argument(metavar="OBO")],
    organism: Annotated[
        str | None, Help("The organism that the GAF file annotates, if several match it.", "ID")
    ] = None,
    encoding: Encoding = None,
    replace: Replace = False,
) -> None:
    """Give families the GO processes of one loaded organism's genes, for `evaluate`.

    Example: phylomotif load go ecocyc.gaf.gz go-basic.obo
    """
    from phylomotif.api.load.go import load_go

    if ".obo" in annotations.suffixes:
        raise PhylomotifError(f"{annotations} is the ontology. Give the GAF file first.")
    table = load_go(
        open_study(ctx),
        annotations,
        ontology,
        organism=organism,
        encoding=encoding,
        replace=replace,
    )
    common.print_summary(table)
