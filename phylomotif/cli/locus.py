"""The command `phylomotif locus`, which writes the sequences of genes and variants."""

from pathlib import Path
from typing import Annotated

import typer

from phylomotif.cli import options, terminal


def locus(
    ctx: typer.Context,
    ids: Annotated[list[str], typer.Argument(metavar="ID...", help="Genes, families or variants.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder to write into.")],
) -> None:
    """Write a hit's DNA, protein and neighbourhood, as FASTA and GenBank.

    Example: phylomotif locus gyrA "penA G545S" --out loci
    """
    from phylomotif.api.locus import locus

    for path in locus(options.open_study(ctx), ids, out=out):
        terminal.print_line(str(path))
