"""Storing a run together with its results, and listing what a stored run records."""

from collections.abc import Callable, Mapping
from dataclasses import asdict
from datetime import UTC, datetime
from typing import Any

import pandas as pd

from phylomotif import __version__
from phylomotif.cypher import runs, schema
from phylomotif.cypher.connection import Transaction
from phylomotif.errors import check_range
from phylomotif.notices import log
from phylomotif.options import MAX_INTEGER
from phylomotif.records import to_record
from phylomotif.study.datasets import StoredDataset
from phylomotif.study.opening import Study
from phylomotif.values import Measurement

#: The fields of a `Selection` that an analysis sets for itself, which are not shown to users.
_INTERNAL_SELECTION_FIELDS = (
    "needs_network",
    "needs_tree",
    "needs_variants",
    "whole_tree",
    "unlabelled",
)


def check_top(top: int | None) -> None:
    """Refuse a negative number of results to store."""
    check_range("top", top, 0, MAX_INTEGER)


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
) -> runs.Run:
    """Store a run and its results in one transaction. Most arguments are fields of `Run`.

    Parameters
    ----------
    facts
        A dataclass, which is stored as `records.to_record` flattens it.
    entities
        The number of nodes and relationships that `write` creates, to check that they fit.
    write
        A function that stores the results. It is given the transaction and the id of the new run.
    """
    db, organisms = study.db, dataset.profiles.organisms
    entities += len(organisms)  # The run has a USED relationship to each.
    db.check_transaction_size("This run", entities, "Lower --top; --out keeps every result.")
    db.check_disk_space("Storing this run", entities)
    log.info("Writing to Neo4j.")
    selection = asdict(dataset.selection)
    del selection["organisms"]  # They are stored as USED relationships.
    with db.locked(), db.transaction("results") as tx:
        number = runs.next_number(tx)
        run = runs.Run(
            id=f"{kind}-{number}",
            number=number,
            kind=kind,
            created=datetime.now(UTC).isoformat(timespec="seconds"),
            version=__version__,
            format=schema.FORMAT,
            seed=seed,
            fingerprint=dataset.fingerprint,
            found=int(found),
            stored=int(stored),
            parameters=dict(parameters),
            selection=selection,
            facts=to_record(facts) | {"left_out": dataset.left_out},
        )
        runs.create(tx, run, dict(zip(organisms, _labels_used(dataset), strict=True)))
        write(tx, run.id)
    hint = " (--top stores more)" if stored < found else ""
    log.info("Stored the run %s: %s of %s results%s.", run.id, f"{stored:,}", f"{found:,}", hint)
    return run


def _labels_used(dataset: StoredDataset) -> list[dict[str, Any]]:
    """Return the properties of each organism's USED relationship, in the order of the cohort.

    They hold the trait's `value`. A number also has its sign as `censored`, and whether it counted
    as `positive`, which is None if the cohort may include organisms without a label.
    """
    if not dataset.traits:
        return [{}] * len(dataset.organisms)
    (trait,) = dataset.traits
    is_split = trait.kind == "numeric" and not dataset.selection.unlabelled
    positives = trait.positive.tolist() if is_split else [None] * len(trait.values)
    return [
        {"value": label.value, "censored": label.censored or None, "positive": is_positive}
        if isinstance(label, Measurement)
        else {"value": label}
        for label, is_positive in zip(trait.to_values(), positives, strict=True)
    ]


def describe_run(study: Study, run: runs.Run) -> pd.DataFrame:
    """Return all that a run records, as a table with the columns `name` and `value`."""
    record = {k: v for k, v in asdict(run).items() if not isinstance(v, dict) and k != "number"}
    record["organisms"] = len(runs.organisms_used(study.db, run.id))
    shown = {k: v for k, v in run.selection.items() if k not in _INTERNAL_SELECTION_FIELDS}
    record |= {name: value for name, value in shown.items() if value != []}
    record |= run.parameters | run.facts
    return pd.DataFrame({"name": list(record), "value": pd.Series(record.values(), dtype=object)})
