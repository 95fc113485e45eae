"""Reading the stored results of a run of any analysis."""

import pandas as pd

from phylomotif.cypher import results
from phylomotif.cypher.connection import Database
from phylomotif.cypher.runs import Run
from phylomotif.registry import ANALYSES


def read_results(db: Database, run: Run) -> pd.DataFrame:
    """Return a run's stored results by rank. Results about families have a list of `families`."""
    analysis = ANALYSES[run.kind]
    # An analysis has a reader of its own if its results are neither nodes nor pairs of families.
    if analysis.has("storage") and hasattr(analysis.module("storage"), "read"):
        return pd.DataFrame(analysis.module("storage").read(db, run.id))
    if analysis.relationship_type:
        return results.pairs(db, run.id, analysis.relationship_type)
    return results.nodes(db, run.id, str(analysis.label))
