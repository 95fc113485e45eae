"""Listing, showing and deleting a study's runs, and reading their stored results."""

import pandas as pd

from phylomotif.api.common.stored_results import read_results
from phylomotif.cypher import runs
from phylomotif.notices import log
from phylomotif.registry import ANALYSES
from phylomotif.study.opening import Study
from phylomotif.study.storing import describe_run


def list_runs(study: Study) -> pd.DataFrame:
    """Return a row for each run, oldest first."""
    rows = []
    for run in runs.all_runs(study.db):
        method = run.parameters.get("method") or run.parameters.get("test")
        rows.append((run.id, run.created, run.trait, method, run.found, run.stored))
    return pd.DataFrame(rows, columns=["id", "created", "trait", "method", "found", "stored"])


def show_run(study: Study, run: str | None = None) -> pd.DataFrame:
    """Return all that a run records, as `name` and `value`. The default is the latest run."""
    return describe_run(study, runs.find(study.db, run))


def results(study: Study, run: str | None = None) -> pd.DataFrame:
    """Return the stored results of a run, by default the latest that is not of `sweep`.

    A run of `sweep` has only its record, which `show_run` returns. `attrs` holds the id of the
    `run`, and how many results it `found`, which may be more than it stored.
    """
    source = runs.find(study.db, run, *(name for name, row in ANALYSES.items() if row.label))
    table = read_results(study.db, source)
    table.attrs.update(run=source.id, found=source.found)
    return table


def delete_run(study: Study, run: str) -> None:
    """Delete a run and its results. Loaded data stays."""
    deleted = runs.find(study.db, run)
    runs.delete(study.db, deleted.id, ANALYSES[deleted.kind].relationship_type)
    log.info("Deleted the run %s.", run)
