"""Storing, listing and deleting runs."""

from collections.abc import Callable, Mapping
from dataclasses import asdict
from datetime import UTC, datetime
from typing import Any

import pandas as pd

from phylomotif import __version__
from phylomotif.api.inputs import Inputs
from phylomotif.api.study import Study
from phylomotif.cypher import runs
from phylomotif.cypher.connection import Transaction
from phylomotif.cypher.runs import Run
from phylomotif.notices import log


def store_run(
    study: Study,
    inputs: Inputs,
    *,
    kind: str,
    parameters: Mapping[str, Any],
    seed: int | None,
    facts: Mapping[str, Any],
    found: int,
    stored: int,
    entities: int,
    write: Callable[[Transaction, str], None],
) -> Run:
    """Store a Run and, by `write(tx, run id)`, its results: all in one transaction.

    `entities` counts the nodes and relationships that `write` makes.
    """
    db, cohort = study.db, inputs.profiles.organisms
    db.check_fits("This run", entities + len(cohort), "Lower --top; --out keeps every result.")
    db.check_room("Storing this run", entities + len(cohort))
    values = [None] * len(cohort) if inputs.trait is None else inputs.trait.tolist()
    log.info("Writing to Neo4j.")
    with db.locked(), db.transaction() as tx:
        number = runs.next_number(tx)
        run = Run(
            id=f"{kind}-{number}",
            number=number,
            kind=kind,
            created=datetime.now(UTC).isoformat(timespec="seconds"),
            version=__version__,
            seed=seed,
            fingerprint=inputs.fingerprint,
            sources=inputs.sources,
            found=int(found),
            stored=int(stored),
            parameters=dict(parameters),
            selection={k: v for k, v in asdict(inputs.selection).items() if k != "organisms"},
            facts={**facts, "left_out": inputs.left_out},
        )
        runs.create(tx, run, dict(zip(cohort, values, strict=True)))
        write(tx, run.id)
    rest = " (--top stores more, --out writes all)" if stored < found else ""
    log.info("Stored the run %s: %s of %s results%s.", run.id, f"{stored:,}", f"{found:,}", rest)
    return run


def list_runs(study: Study) -> pd.DataFrame:
    """One row for each run, oldest first."""
    rows = [
        (r.id, r.created, r.selection["trait"], _method(r), r.found, r.stored)
        for r in runs.every(study.db)
    ]
    return pd.DataFrame(rows, columns=["id", "created", "trait", "method", "found", "stored"])


def _method(run: Run) -> object:
    return run.parameters.get("method") or run.parameters.get("test")


def show_run(study: Study, run: str | None = None) -> pd.DataFrame:
    """All that a run records, as `name` and `value`. The default is the latest run."""
    found = runs.find(study.db, run)
    record = {
        k: v
        for k, v in asdict(found).items()
        if not isinstance(v, dict) and k not in ("number", "sources")
    }
    record["organisms"] = len(runs.used(study.db, found.id))
    record |= {k: v for k, v in found.selection.items() if not k.startswith("needs_")}
    record |= found.parameters | found.facts
    return pd.DataFrame({"name": list(record), "value": pd.Series(record.values(), dtype=object)})


def delete_run(study: Study, run: str) -> None:
    """Delete a run and its results. Loaded data stays."""
    runs.delete(study.db, runs.find(study.db, run).id)
    log.info("Deleted the run %s.", run)
