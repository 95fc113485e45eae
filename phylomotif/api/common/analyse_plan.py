"""What `analyse` hands to each analysis that it runs."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from phylomotif.options import Cohort


@dataclass(frozen=True)
class AnalysePlan:
    """The data to analyse, and the folder for the tables.

    `top` is how many results of each analysis to store, or None for its default. `earlier_runs`
    are the ids of the runs that this call of `analyse` has made so far.
    """

    cohort: Cohort
    traits: Sequence[str]
    seed: int
    top: int | None
    table_folder: Path
    earlier_runs: Sequence[str] = ()

    def table(self, name: str) -> Path:
        """Return the path of the TSV file to which the table with this name is written."""
        return self.table_folder / f"{name}.tsv"
