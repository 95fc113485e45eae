"""The frame that the public function of a load returns."""

import pandas as pd

from phylomotif.cypher.loads import LoadCounts


def with_summary(table: pd.DataFrame, stored: LoadCounts | None, subject: str = "") -> pd.DataFrame:
    """Put a load's counts in its table's `attrs`: as ``stored``, and in words as ``summary``.

    Parameters
    ----------
    table
        The rows that were read, or counts of them. Each load has different columns.
    stored
        How many items were added, left unchanged and replaced. None if the load only counted.
    subject
        What was loaded, such as "Genomes". If it is given, the summary begins with it.
    """
    counts = "counted, and nothing written" if stored is None else str(stored)
    table.attrs.update(stored=stored, summary=f"{subject}: {counts}." if subject else counts)
    return table
