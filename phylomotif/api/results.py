"""A run's stored results as frames."""

import pandas as pd

from phylomotif.api.study import Study
from phylomotif.cypher import results as stored
from phylomotif.cypher import runs


def results(study: Study, run: str | None = None) -> pd.DataFrame:
    """The stored modules, pairs, triplets or extensions of a run; by default the latest run."""
    found = runs.find(study.db, run, "pairs", *stored.LABELS)
    if found.kind == "pairs":
        return stored.pairs(study.db, found.id)
    return stored.nodes(study.db, found.id, stored.LABELS[found.kind])


def systems(study: Study, run: str | None = None) -> pd.DataFrame:
    """The stored systems of a modules run; by default the latest."""
    return stored.nodes(study.db, runs.find(study.db, run, "modules").id, "System")
