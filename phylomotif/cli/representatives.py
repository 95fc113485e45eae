"""The command `phylomotif representatives`, which writes FASTA for the clustered families."""

from pathlib import Path
from typing import Annotated

import typer

from phylomotif.cli import options

_STDOUT = Path("/dev/stdout")


def representatives(
    ctx: typer.Context,
    family: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="Only this family. Repeatable.")
    ] = None,
    out: Annotated[Path, typer.Option(metavar="FILE", help="The FASTA file to write.")] = _STDOUT,
) -> None:
    """Write a protein for each family that was clustered, to search or to annotate.

    Example: phylomotif representatives --out families.faa
    """
    from phylomotif.api.representatives import representatives

    representatives(options.open_study(ctx), family or None, out=out)
