"""A run's stored results as frames."""

import pandas as pd

from phylomotif.api.study import Study
from phylomotif.cypher import results as stored
from phylomotif.cypher import runs
from phylomotif.notices import log


def results(study: Study, run: str | None = None) -> pd.DataFrame:
    """The stored modules, pairs, triplets or extensions of a run; by default the latest run.

    `attrs` give the `run`, and how many results it `found`.
    """
    found = runs.find(study.db, run, "pairs", *stored.LABELS)
    if found.kind == "pairs":
        table = stored.pairs(study.db, found.id)
    else:
        table = stored.nodes(study.db, found.id, stored.LABELS[found.kind])
    table.attrs.update(run=found.id, found=found.found)
    return table


def systems(study: Study, run: str | None = None) -> pd.DataFrame:
    """The stored systems of a modules run; by default the latest.

    `attrs` give the `run`, and how many systems it `found`: None if it did not record that.
    """
    found = runs.find(study.db, run, "modules")
    table = stored.nodes(study.db, found.id, "System")
    is_whole = found.stored == found.found or not found.has_significance
    total = found.facts.get("systems", len(table) if is_whole else None)
    if total != len(table):
        of = (
            "the systems of its stored modules"
            if total is None
            else f"{len(table):,} of {total:,} systems"
        )
        log.warning("The run %s stored only %s.", found.id, of)
    table.attrs.update(run=found.id, found=total)
    return table
