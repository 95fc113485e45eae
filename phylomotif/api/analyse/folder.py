"""The layout of the folder that `analyse` writes its results to.

Users may keep other files there, so only files with the names that `analyse` writes are deleted.
"""

import re
from dataclasses import dataclass
from pathlib import Path

from phylomotif.registry import ANALYSES

#: The tables of `explain` and `modules`, which always run.
TRAIT_TABLES = (
    "routes",
    "misfits",
    "lineage-associated",
    "systems",
    "modules",
    "ranking",
    "systems-by-trait",
)
#: The tables of the analyses that run only if they suit the data.
OPTIONAL_TABLES = [row.analyse_step.table for row in ANALYSES.values() if row.analyse_step]

#: A figure is named for its run, any result that it shows, and its kind, as in
#: modules-3-system-1-presence.svg. Only the figure that compares the traits has no run.
_FIGURE_NAME = re.compile(
    r"systems-by-trait\.svg"
    r"|[a-z]+-\d+(-[a-z]+)*(-\d+)?-(null|calibration|presence|presence-named|network|genes)\.svg"
)


@dataclass(frozen=True)
class ResultsFolder:
    """The folder that --out names."""

    path: Path

    @property
    def report(self) -> Path:
        """The report's file."""
        return self.path / "report.html"

    @property
    def tables(self) -> Path:
        """The folder of the result tables."""
        return self.path / "tables"

    @property
    def figures(self) -> Path:
        """The folder of the report's figures."""
        return self.path / "figures"

    @property
    def workspace(self) -> Path:
        """The study's folder, unless the user names another."""
        return self.path / "phylomotif-data"

    def report_files(self) -> list[Path]:
        """Return the path of the report, and those of the figures that exist."""
        figures = [path for path in self.figures.glob("*.svg") if _FIGURE_NAME.fullmatch(path.name)]
        return [self.report, *sorted(figures)]

    def remove_report(self) -> None:
        """Delete the report and its figures."""
        for path in self.report_files():
            path.unlink(missing_ok=True)

    def remove_results(self) -> None:
        """Delete the report and all tables, so that no old result can be taken for a new one."""
        self.remove_report()
        for name in (*TRAIT_TABLES, *OPTIONAL_TABLES):
            (self.tables / f"{name}.tsv").unlink(missing_ok=True)
