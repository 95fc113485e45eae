"""The result of a load, and the frame that its public function returns."""

from dataclasses import dataclass

import pandas as pd

from phylomotif.cypher.loads import LoadCounts


@dataclass(frozen=True)
class LoadResult:
    """What a load has read, and what that changed in the study.

    Attributes
    ----------
    table
        The rows that were read, or counts of them. Each load has different columns.
    stored
        How many items were added, left unchanged and replaced. None if the load only counted.
    subject
        What was loaded, such as "Genomes". With it, the summary is a whole sentence.
    """

    table: pd.DataFrame
    stored: LoadCounts | None
    subject: str | None = None

    def to_frame(self) -> pd.DataFrame:
        """Return the table. Its `attrs` have the ``stored`` counts, and a ``summary`` in words."""
        counts = "counted, and nothing written" if self.stored is None else str(self.stored)
        summary = f"{self.subject}: {counts}." if self.subject else counts
        self.table.attrs.update(stored=self.stored, summary=summary)
        return self.table
