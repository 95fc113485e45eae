"""A run's stored results as frames."""

import pandas as pd

from phylomotif import registry
from phylomotif.api.common.stored_results import read_results
from phylomotif.api.modules import storage as modules
from phylomotif.cypher import runs
from phylomotif.study.opening import Study


def results(study: Study, run: str | None = None) -> pd.DataFrame:
    """The stored results of a run; by default the latest run.

    `attrs` give the `run`, and how many results it `found`.
    """
    found = runs.find(
        study.db, run, *(name for name, analysis in registry.ANALYSES.items() if analysis.label)
    )
    table = read_results(study.db, found)
    table.attrs.update(run=found.id, found=found.found)
    return table


def systems(study: Study, run: str | None = None) -> pd.DataFrame:
    """The stored systems of a modules run; by default the latest.

    `attrs` give the `run`, and how many systems it `found`: None if it did not record that.
    """
    return modules.systems(study.db, runs.find(study.db, run, "modules"))
