"""The `evaluate` command: the papers' own checks on a run."""

import os
from pathlib import Path

import pandas as pd

from phylomotif import registry
from phylomotif.arguments import Names, texts
from phylomotif.cypher import runs
from phylomotif.cypher.runs import Run
from phylomotif.errors import PhylomotifError
from phylomotif.notices import log
from phylomotif.study.opening import Study, uses_server


@uses_server
def evaluate(
    study: Study, run: Names | None = None, *, out: Path | str | None = None
) -> dict[str, pd.DataFrame]:
    """Apply its paper's checks to a run: by default, the latest of modules, pairs or triplets.

    Each table is returned by name, and written with its plot to the folder `out`, which
    defaults to ``evaluate-<run>``. Several runs of pairs are drawn over each other.
    """
    chosen = [
        runs.find(study.db, name, *registry.names_with("evaluate"))
        for name in dict.fromkeys(texts(run or ()))
    ]
    chosen = chosen or [_latest(study)]
    if len(chosen) > 1 and {found.kind for found in chosen} != {"pairs"}:
        raise PhylomotifError("Only runs of pairs are drawn over each other. Give one --run.")
    folder = Path(out or "-".join(["evaluate", *(found.id for found in chosen)]))
    nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise PhylomotifError(f"{nearest} is not a folder that can be written. Change --out.")
    if len(chosen) == 1:
        tables = _checked(study, chosen[0], folder)
    else:
        from phylomotif.api.pairs.evaluate import overlay

        tables = overlay(
            [(each, _checked(study, each, folder / each.id)) for each in chosen], folder
        )
    log.info("Wrote the tables and plots to %s.", folder)
    return tables


def _latest(study: Study) -> Run:
    """The latest run that has checks. A later one of another analysis is named as passed over."""
    chosen, newest = (
        runs.find(study.db, None, *registry.names_with("evaluate")),
        runs.find(study.db, None),
    )
    if newest.id != chosen.id:
        log.warning(
            "The latest run, %s, has no checks to apply, so %s is evaluated. --run picks another.",
            *(newest.id, chosen.id),
        )
    else:
        log.info("Evaluating the latest run, %s.", chosen.id)
    return chosen


def _checked(study: Study, run: Run, folder: Path) -> dict[str, pd.DataFrame]:
    if run.format == 1 and run.allows_for_descent:
        log.warning(
            "The run %s is from an earlier version. Its data is scored again by today's tree "
            "test, whose ranking can differ from the stored one.",
            run.id,
        )
    return dict(registry.ANALYSES[run.kind].module("evaluate").evaluate(study, run, out=folder))
