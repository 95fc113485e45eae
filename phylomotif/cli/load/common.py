"""What the `load` and `fetch` commands share: their arguments, and the printing of a result.

Their options are declared in `api/load/options.py`.
"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from phylomotif.api.load.options import Reading
from phylomotif.cli import terminal
from phylomotif.options import Expanded

if TYPE_CHECKING:
    import pandas as pd

FileArgument = Annotated[Path, typer.Argument(metavar="FILE")]
Paths = Annotated[list[Path], typer.Argument(metavar="PATH...")]
OptionalPaths = Annotated[list[Path] | None, typer.Argument(metavar="[PATH]...")]

# A command offers only the options of `Reading` that apply to its kind of file.
_MATRIX_OPTIONS = ("ignore", "keep", "missing_as_absent")
_AFFIXES = ("strip_prefix", "strip_suffix")
#: Input that may be a matrix of families and organisms takes every option.
MatrixReading = Annotated[Reading, Expanded()]
#: A table of organisms is no matrix, but may be one `sheet` of a workbook.
OrganismTableReading = Annotated[Reading, Expanded(without=_MATRIX_OPTIONS)]
#: A text file that names organisms, such as a tree, has no sheets.
TextReading = Annotated[Reading, Expanded(without=(*_MATRIX_OPTIONS, "sheet"))]
#: STRING's text files name organisms by their taxids, which have no prefix or suffix to strip.
StringReading = Annotated[Reading, Expanded(without=(*_MATRIX_OPTIONS, *_AFFIXES, "sheet"))]
#: A table of families has no organisms to rename.
FamilyTableReading = Annotated[Reading, Expanded(without=(*_MATRIX_OPTIONS, *_AFFIXES, "rename"))]


def print_summary(table: "pd.DataFrame") -> None:
    """Print the sentence that says what a load has stored."""
    terminal.print_line(table.attrs["summary"])


def print_result(table: "pd.DataFrame", *, max_rows: int | None = None) -> None:
    """Print the table that a load returned, or its first rows, and then its summary."""
    terminal.print_table(table, rows=max_rows)
    print_summary(table)
