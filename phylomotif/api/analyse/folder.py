"""The folder of results. Only the files that `analyse` writes are ever deleted from it."""

import re
from dataclasses import dataclass
from pathlib import Path

from phylomotif.registry import ANALYSES

#: The tables of `explain` and `modules`, and those of the analyses that may be left out.
TRAIT_TABLES = ("routes", "misfits", "systems", "modules", "ranking", "systems-by-trait")
OPTIONAL_TABLES = [row.analyse_step.table for row in ANALYSES.values() if row.analyse_step]

_FIGURE = re.compile(
    r"systems-by-trait\.svg"
    r"|[a-z]+-\d+(-[a-z]+)*(-\d+)?-(null|calibration|presence|presence-named|network|genes)\.svg"
)


@dataclass(frozen=True)
class ResultsFolder:
    """Where the report, the tables and the figures go."""

    path: Path

    @property
    def report(self) -> Path:
        return self.path / "report.html"

    @property
    def tables(self) -> Path:
        return self.path / "tables"

    @property
    def figures(self) -> Path:
        return self.path / "figures"

    @property
    def workspace(self) -> Path:
        return self.path / "phylomotif-data"

    def table(self, name: str) -> Path:
        return self.tables / f"{name}.tsv"

    def report_files(self) -> list[Path]:
        """The report and its figures."""
        figures = [path for path in self.figures.glob("*.svg") if _FIGURE.fullmatch(path.name)]
        return [self.report, *sorted(figures)]

    def remove_report(self) -> None:
        for path in self.report_files():
            path.unlink(missing_ok=True)

    def remove_results(self) -> None:
        """Make way for new results, so that none of an earlier call can be taken for one."""
        self.remove_report()
        for name in (*TRAIT_TABLES, *OPTIONAL_TABLES):
            self.table(name).unlink(missing_ok=True)
