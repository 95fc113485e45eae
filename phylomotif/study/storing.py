"""Storing a run with its results, and telling what it records."""

from collections.abc import Callable, Mapping
from dataclasses import asdict
from datetime import UTC, datetime
from typing import Any

import pandas as pd

from phylomotif import __version__
from phylomotif.cypher import runs
from phylomotif.cypher.connection import Transaction
from phylomotif.cypher.runs import Run
from phylomotif.cypher.schema import FORMAT
from phylomotif.errors import PhylomotifError
from phylomotif.notices import log
from phylomotif.records import to_record
from phylomotif.study.datasets import StoredDataset
from phylomotif.study.opening import Study
from phylomotif.values import Measured


def check_top(top: int | None) -> None:
    """Refuse a negative number of results to store."""
    if top is not None and top < 0:
        raise PhylomotifError(f"--top is {top}. Give 0 or more.")


def store_run(
    study: Study,
    dataset: StoredDataset,
    *,
    kind: str,
    parameters: Mapping[str, Any],
    seed: int | None,
    facts: object,
    found: int,
    stored: int,
    entities: int,
    write: Callable[[Transaction, str], None],
) -> Run:
    """Store a Run and, by `write(tx, run id)`, its results: all in one transaction.

    `entities` counts the nodes and relationships that `write` makes.
    """
    db, cohort = study.db, dataset.profiles.organisms
    db.check_fits("This run", entities + len(cohort), "Lower --top; --out keeps every result.")
    db.check_room("Storing this run", entities + len(cohort))
    log.info("Writing to Neo4j.")
    with db.locked(), db.transaction("results") as tx:
        number = runs.next_number(tx)
        run = Run(
            id=f"{kind}-{number}",
            number=number,
            kind=kind,
            created=datetime.now(UTC).isoformat(timespec="seconds"),
            version=__version__,
            format=FORMAT,
            seed=seed,
            fingerprint=dataset.fingerprint,
            found=int(found),
            stored=int(stored),
            parameters=dict(parameters),
            selection={k: v for k, v in asdict(dataset.selection).items() if k != "organisms"},
            facts={
                **(facts if isinstance(facts, Mapping) else to_record(facts)),
                "left_out": dataset.left_out,
            },
        )
        runs.create(tx, run, dict(zip(cohort, _seen(dataset), strict=True)))
        write(tx, run.id)
    rest = " (--top stores more)" if stored < found else ""
    log.info("Stored the run %s: %s of %s results%s.", run.id, f"{stored:,}", f"{found:,}", rest)
    return run


def _seen(dataset: StoredDataset) -> list[dict[str, Any]]:
    """For each organism, the trait's value, and for a number whether it counts as positive."""
    if not dataset.traits:
        return [{}] * len(dataset.organisms)
    (trait,) = dataset.traits
    is_split = trait.kind == "numeric" and not dataset.selection.unlabelled
    sides = trait.positive.tolist() if is_split else [None] * len(trait.values)
    return [
        {"value": v.value, "censored": v.censored or None, "positive": side}
        if isinstance(v, Measured)
        else {"value": v}
        for v, side in zip(trait.listed(), sides, strict=True)
    ]


def describe_run(study: Study, found: Run) -> pd.DataFrame:
    """All that a run records, as `name` and `value`."""
    record = {k: v for k, v in asdict(found).items() if not isinstance(v, dict) and k != "number"}
    record["organisms"] = len(runs.used(study.db, found.id))
    inner = ("needs_", "whole_", "unlabelled")
    record |= {k: v for k, v in found.selection.items() if not k.startswith(inner) and v != []}
    record |= found.parameters | found.facts
    return pd.DataFrame({"name": list(record), "value": pd.Series(record.values(), dtype=object)})
