"""`evaluate`: applying to a run the checks with which its method's paper judged that method."""

import os
from pathlib import Path

import pandas as pd

from phylomotif import registry
from phylomotif.arguments import Names, as_names
from phylomotif.cypher import runs
from phylomotif.cypher.runs import Run
from phylomotif.errors import PhylomotifError
from phylomotif.notices import log
from phylomotif.study.opening import Study, uses_server


@uses_server
def evaluate(
    study: Study, run: Names | None = None, *, out: Path | str | None = None
) -> dict[str, pd.DataFrame]:
    """Check a run as the paper that introduced its method did.

    The default is the latest run of `modules`, `pairs` or `triplets`.

    Each table is returned by name, and written with its plot to the folder `out`, which
    defaults to ``evaluate-<run>``. Several runs of pairs are drawn over each other.
    """
    analyses = registry.names_with("evaluate")
    run_ids = dict.fromkeys(as_names(run or ()))
    selected = [runs.find(study.db, run_id, *analyses) for run_id in run_ids]
    first, *others = selected = selected or [_latest_run(study, analyses)]
    evaluator = registry.ANALYSES[first.kind].module("evaluate")
    if others and not (hasattr(evaluator, "overlay") and all(r.kind == first.kind for r in others)):
        raise PhylomotifError("Only runs of pairs are drawn over each other. Give one --run.")
    folder = Path(out or "-".join(["evaluate", *(r.id for r in selected)]))
    # The folder may not exist yet, so its nearest existing parent is checked in its place.
    existing = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not existing.is_dir() or not os.access(existing, os.W_OK):
        raise PhylomotifError(f"{existing} is not a folder that can be written. Change --out.")
    for old in [r for r in selected if r.format == 1 and r.allows_for_descent]:
        log.warning(
            "The run %s is from an earlier version. Its data is scored again by today's tree "
            "test, whose ranking can differ from the stored one.",
            old.id,
        )
    if others:
        evaluated = [(r, evaluator.evaluate(study, r, out=folder / r.id)) for r in selected]
        tables = evaluator.overlay(evaluated, folder)
    else:
        tables = evaluator.evaluate(study, first, out=folder)
    log.info("Wrote the tables and plots to %s.", folder)
    return dict(tables)


def _latest_run(study: Study, analyses: list[str]) -> Run:
    """Return the latest run of these analyses, and warn if a later run is passed over."""
    run, latest_of_all = runs.find(study.db, None, *analyses), runs.find(study.db, None)
    if latest_of_all.id == run.id:
        log.info("Evaluating the latest run, %s.", run.id)
    else:
        message = "The latest run, %s, has no checks to apply, so %s is evaluated."
        log.warning(f"{message} --run picks another.", latest_of_all.id, run.id)
    return run
