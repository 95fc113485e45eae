"""The list of analyses. The commands, the report, the export and `analyse` all work from it.

An analysis has one name, and lives in three places under it: `analysis/NAME/` computes,
`api/NAME/` runs it on a study, and `cli/NAME.py` holds its command. In `api/NAME/`, shared code
looks for the modules below, and imports each only when it is needed. All but `run` are optional.

``run``
    ``NAME(study, ...)`` is the public function. If `analyse` runs the analysis,
    it calls ``run_for_analyse(study, plan)``, which returns the ids of the new runs.
``storage``
    It stores the results. If they are neither nodes nor relationships between families, it also
    has ``read(db, run_id)``, which returns them by rank.
``report``
    ``chapter(context)`` returns a run's answer and its section of the report. An optional
    ``overview(db, chapters)`` returns a heat map across the traits.
``export``
    ``write(export)`` writes the `FORMATS` that suit the analysis. Those in `ON_REQUEST` are so
    large that they are written only if the user names them.
``evaluate``
    ``evaluate(study, run, out=folder)`` applies the checks of the method's paper to a run. An
    optional ``overlay(runs_with_tables, folder)`` compares several runs.
"""

from dataclasses import dataclass
from importlib import import_module
from math import inf
from pathlib import Path
from types import ModuleType
from typing import Literal

Part = Literal["run", "storage", "report", "export", "evaluate"]


@dataclass(frozen=True)
class AnalyseStep:
    """How `analyse` runs an analysis, and on which data.

    `table` names the table of its results. The data suits the analysis if it has at least
    `min_organisms`, below which the test can hardly find anything, and at most `max_families`, up
    to which the analysis takes well under a minute. `needs_genes` is false if variants suffice.
    """

    table: str
    min_organisms: int = 0
    max_families: float = inf
    needs_genes: bool = True


@dataclass(frozen=True)
class Analysis:
    """One row of the registry.

    `label` is the label of the analysis's result nodes or, in capitals, the type of its result
    relationships. It is None if a run stores nothing but its record.
    """

    name: str
    label: str | None
    analyse_step: AnalyseStep | None = None

    @property
    def relationship_type(self) -> str | None:
        """The type of the result relationships, or None if the results are not relationships."""
        return self.label if self.label and self.label.isupper() else None

    def has(self, part: Part) -> bool:
        """Tell whether the analysis has this module in its folder."""
        return (Path(__file__).parent / "api" / self.name / f"{part}.py").exists()

    def module(self, part: Part) -> ModuleType:
        """Import one module of the analysis's folder."""
        return import_module(f"phylomotif.api.{self.name}.{part}")


#: The analyses, in the order of the report. `explain` and `modules` have no `AnalyseStep`, because
#: `analyse` runs them together, so that they share the test of each trait.
_ROWS = (
    Analysis("explain", "Route"),
    Analysis("modules", "Module"),
    Analysis("predict", "PREDICTED", AnalyseStep("predictions", needs_genes=False)),
    Analysis("pairs", "COEVOLVES", AnalyseStep("pairs", 30, 10_000)),
    Analysis("replacements", "REPLACES", AnalyseStep("replacements", 100, 10_000)),
    Analysis("triplets", "Triplet", AnalyseStep("triplets", 100, 10_000)),
    Analysis("extend", "Extension"),
    Analysis("sweep", None),
)
#: The analyses by name, in that order.
ANALYSES = {analysis.name: analysis for analysis in _ROWS}


def names_with(part: Part) -> list[str]:
    """Return the names of the analyses that have this module."""
    return [name for name, analysis in ANALYSES.items() if analysis.has(part)]
