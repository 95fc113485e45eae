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
#: For input that may be a matrix of families and organisms, to which every option applies.
MatrixReading = Annotated[Reading, Expanded()]
#: For a table of organisms, which may be a workbook.
OrganismTableReading = Annotated[Reading, Expanded(without=_MATRIX_OPTIONS)]
#: For a text file that names organisms.
TextReading = Annotated[Reading, Expanded(without=(*_MATRIX_OPTIONS, "sheet"))]
#: For STRING's text files, which name organisms by their taxids.
StringReading = Annotated[Reading, Expanded(without=(*_MATRIX_OPTIONS, *_AFFIXES, "sheet"))]
#: For a table of families, which has no organisms to rename.
FamilyTableReading = Annotated[Reading, Expanded(without=(*_MATRIX_OPTIONS, *_AFFIXES, "rename"))]


def print_summary(table: "pd.DataFrame") -> None:
    """Print the sentence that says what a load has stored."""
    terminal.print_line(table.attrs["summary"])


def print_result(table: "pd.DataFrame", *, max_rows: int | None = None) -> None:
    """Print the table that a load returned, or its first rows, and then its summary."""
    terminal.print_table(table, rows=max_rows)
    print_summary(table)
