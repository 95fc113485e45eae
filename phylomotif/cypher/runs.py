"""Run nodes. A run is one execution of an analysis, and every stored result belongs to one."""

import json
from dataclasses import asdict, dataclass, fields
from typing import Any, TypeVar

import numpy as np

from phylomotif.cypher import checks, queries
from phylomotif.cypher.connection import Database, Transaction
from phylomotif.errors import PhylomotifError, quoted
from phylomotif.records import from_record

T = TypeVar("T")

_CYPHER = queries.load("runs")

#: A property in Neo4j cannot be a map, so these fields are stored as JSON text.
_JSON_FIELDS = ("parameters", "selection", "facts")


@dataclass(frozen=True)
class DatasetFacts:
    """What a run of any analysis records about its data.

    `left_out` has the ids of the organisms that were not used, by a reason such as "with no
    profile". `positive_from` is the lowest value of a numeric trait that counted as positive, as
    text. It is None for any other trait.
    """

    left_out: dict[str, list[str]]
    positive_from: str | None = None


@dataclass(frozen=True)
class Run:
    """The record of one run.

    Attributes
    ----------
    id, number, kind
        The id, such as ``modules-3``, joins `kind`, the name of the analysis, and `number`, which
        counts the study's runs of all kinds.
    created
        The time in UTC, as ISO 8601 text.
    version, format
        The version of phylomotif that made the run, and the study's format version at that time.
    fingerprint
        A hash of the data that was read, by which a later change of that data is noticed.
    found, stored
        How many results the analysis found, and how many of them are in the graph.
    parameters, selection
        The options of the method, and the fields of the `Selection` that chose its data.
    facts
        What the analysis recorded besides its results. Read them with `facts_as`.
    """

    id: str
    number: int
    kind: str
    created: str
    version: str
    format: int
    seed: int | None
    fingerprint: str
    found: int
    stored: int
    parameters: dict[str, Any]
    selection: dict[str, Any]
    facts: dict[str, Any]

    def facts_as(self, facts_type: type[T]) -> T:
        """Return the recorded facts as a dataclass, which may ask for only some of them."""
        return from_record(facts_type, self.facts)

    @property
    def used_tree_test(self) -> bool:
        """Whether the run's option `test` was ``tree``, as opposed to ``paper`` or not offered."""
        return self.parameters.get("test") == "tree"

    @property
    def allows_for_descent(self) -> bool:
        """Whether the run corrected for common descent: its `test` or `method` was ``tree``."""
        return "tree" in (self.parameters.get("test"), self.parameters.get("method"))

    @property
    def trait(self) -> str | None:
        """The run's trait, as ``trait=class`` if it tested one class, or None if it has none."""
        trait, of_class = self.selection["trait"], self.selection.get("of_class")
        return f"{trait}={of_class}" if of_class else trait

    @property
    def narrowed_to(self) -> list[str]:
        """The families, and the reference organism, to which the user confined the search.

        The list is empty for a full search. This is unrelated to a *narrowed* family of `modules`.
        """
        reference = self.parameters.get("reference")
        return [*self.parameters.get("families", ()), *([reference] if reference else [])]


def as_json(value: object) -> str:
    """Return JSON text for plain values, which may include NumPy's numbers and arrays."""
    return json.dumps(value, ensure_ascii=False, default=lambda array: np.asarray(array).tolist())


def next_number(tx: Transaction) -> int:
    """Take the next number from the study's counter, so that no deleted run's id is reused."""
    return int(tx.run(_CYPHER["next_number"])[0][0])


def create(tx: Transaction, run: Run, labels: dict[str, dict[str, Any]]) -> None:
    """Create a Run node, with a USED relationship to each organism in `labels`.

    `labels` maps an organism's id to the properties of its relationship, such as the `value` of the
    trait. The properties are empty if the run has no trait.
    """
    properties = asdict(run) | {name: as_json(getattr(run, name)) for name in _JSON_FIELDS}
    # These are repeated outside the JSON, so that Cypher queries can choose runs by them.
    properties |= {name: run.selection[name] for name in ("trait", "network")}
    properties["class"] = run.selection["of_class"]
    tx.run(_CYPHER["create"], properties=properties, used=list(map(list, labels.items())))


def all_runs(db: Database) -> list[Run]:
    """Return all runs, oldest first."""
    runs = []
    for node in sorted(checks.read_checked_nodes(db, "Run"), key=lambda node: node["number"]):
        properties: dict[str, Any] = {field.name: node.get(field.name) for field in fields(Run)}
        runs.append(Run(**properties | {name: json.loads(node[name]) for name in _JSON_FIELDS}))
    return runs


def find(db: Database, run_id: str | None, *analyses: str) -> Run:
    """Return the run with this id, or the latest run if `run_id` is None.

    If any `analyses` are named, only the runs of those analyses are considered.
    """
    runs = {run.id: run for run in all_runs(db) if not analyses or run.kind in analyses}
    wanted = f"{' or '.join(analyses)} run".strip()
    if not runs:
        raise PhylomotifError(f"This study has no {wanted} yet. Run that analysis first.")
    if run_id is not None and run_id not in runs:
        raise PhylomotifError(f"There is no {wanted} {run_id!r}. Choose from {quoted(runs, 10)}.")
    return runs[run_id or list(runs)[-1]]


def organisms_used(db: Database, run: str) -> dict[str, Any]:
    """Return the trait value that a run read for each of its organisms, sorted by organism id.

    The value is None if it was unknown or the run has no trait. A censored number lacks its sign.
    """
    (rows,) = db.column(_CYPHER["used"], run=run)
    return dict(sorted(map(tuple, rows)))


def delete(db: Database, run: str, relationship_type: str | None) -> None:
    """Delete a run with its result nodes, and any results that are relationships of this type."""
    with db.locked(), db.transaction("results") as tx:
        if relationship_type:
            tx.run(_CYPHER["delete_relationships"] % relationship_type, run=run)
        tx.run(_CYPHER["delete_results"], run=run)
        tx.run(_CYPHER["delete_run"], run=run)
