"""Listing, showing and deleting runs."""

import pandas as pd

from phylomotif.cypher import runs
from phylomotif.cypher.runs import Run
from phylomotif.notices import log
from phylomotif.registry import ANALYSES
from phylomotif.study.opening import Study
from phylomotif.study.storing import describe_run


def list_runs(study: Study) -> pd.DataFrame:
    """One row for each run, oldest first."""
    rows = [(r.id, r.created, r.trait, _method(r), r.found, r.stored) for r in runs.every(study.db)]
    return pd.DataFrame(rows, columns=["id", "created", "trait", "method", "found", "stored"])


def _method(run: Run) -> object:
    return run.parameters.get("method") or run.parameters.get("test")


def show_run(study: Study, run: str | None = None) -> pd.DataFrame:
    """All that a run records, as `name` and `value`. The default is the latest run."""
    return describe_run(study, runs.find(study.db, run))


def delete_run(study: Study, run: str) -> None:
    """Delete a run and its results. Loaded data stays."""
    found = runs.find(study.db, run)
    runs.delete(study.db, found.id, ANALYSES[found.kind].relationship_type)
    log.info("Deleted the run %s.", run)
