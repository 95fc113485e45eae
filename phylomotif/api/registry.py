"""What each kind of run stores, reports, exports and checks.

A kind is a folder here, and a name in `NAMES`. Each of its modules is one part, as the protocols
below describe. A kind may lack a part, and parts are imported only when they are used.
"""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Protocol, overload

if TYPE_CHECKING:
    import pandas as pd

    from phylomotif.api.common.exporting import Export
    from phylomotif.api.common.reporting import Subject
    from phylomotif.cypher.connection import Database
    from phylomotif.cypher.runs import Run
    from phylomotif.outputs.chapters import Chapter
    from phylomotif.study.opening import Study

#: In the order of the report.
NAMES = ("explain", "modules", "predict", "pairs", "replacements", "triplets", "extend")


class Storage(Protocol):
    #: The label of the result nodes, or the type of the result relationships.
    LABEL: str

    def read(self, db: "Database", run: str) -> "pd.DataFrame":
        """The stored results by rank. Those that are of families have a list of `families`."""


class Report(Protocol):
    def chapter(self, subject: "Subject") -> "Chapter":
        """The run's answer, and its section of the report."""


class Exporter(Protocol):
    #: The formats that suit this kind.
    FORMATS: tuple[str, ...]
    #: Those of them that are so large that they are written only if they are named.
    ON_REQUEST: tuple[str, ...]

    def write(self, export: "Export") -> None:
        """Write the formats that are wanted."""


class Evaluator(Protocol):
    def evaluate(self, study: "Study", run: "Run", *, out: Path) -> dict[str, "pd.DataFrame"]:
        """Check the run's full ranking, and write each table with its plot to the folder `out`."""


def having(name: str) -> list[str]:
    """The kinds that have a part."""
    return [
        kind for kind in NAMES if Path(__file__).with_name(kind).joinpath(f"{name}.py").exists()
    ]


@overload
def part(kind: str, name: Literal["storage"]) -> Storage: ...
@overload
def part(kind: str, name: Literal["report"]) -> Report: ...
@overload
def part(kind: str, name: Literal["export"]) -> Exporter: ...
@overload
def part(kind: str, name: Literal["evaluate"]) -> Evaluator: ...
def part(kind: str, name: str) -> object:
    """One part of a kind."""
    return import_module(f"{__package__}.{kind}.{name}")
