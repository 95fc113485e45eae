"""Run nodes: the provenance of every stored result."""

import json
from dataclasses import asdict, dataclass, fields
from typing import Any, TypeVar

import numpy as np

from phylomotif.cypher import checks, queries
from phylomotif.cypher.connection import Database, Transaction
from phylomotif.errors import PhylomotifError, some
from phylomotif.records import from_record

T = TypeVar("T")

_CYPHER = queries.load("runs")

_JSON = ("parameters", "selection", "facts")


@dataclass(frozen=True)
class Run:
    """`parameters` are the method's options, `selection` names its inputs, `facts` is the rest.

    `format` is that of the study when the run was made.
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
    def has_significance(self) -> bool:
        """Whether a modules or triplets run used the tree test, as it does by default."""
        return self.parameters.get("test") == "tree"

    @property
    def allows_for_descent(self) -> bool:
        """Whether its test or method was `tree`."""
        return "tree" in (self.parameters.get("test"), self.parameters.get("method"))

    @property
    def trait(self) -> str | None:
        """The trait as the user names it: with its class, if it tested one."""
        trait, of_class = self.selection["trait"], self.selection.get("of_class")
        return f"{trait}={of_class}" if of_class else trait

    @property
    def narrowed_to(self) -> list[str]:
        """The families, or the reference organism, to which its search was confined."""
        reference = self.parameters.get("reference")
        return [*self.parameters.get("families", ()), *filter(None, [reference])]


def as_json(value: object) -> str:
    """JSON for plain values and numpy's."""
    return json.dumps(value, ensure_ascii=False, default=lambda array: np.asarray(array).tolist())


def next_number(tx: Transaction) -> int:
    """Count runs up, so that a deleted run's id is never given again."""
    query = _CYPHER["next_number"]
    return int(tx.run(query)[0][0])


def create(tx: Transaction, run: Run, used: dict[str, dict[str, Any]]) -> None:
    """Create the Run, joined to each organism that it used with what it saw of the trait there."""
    properties = {k: as_json(v) if k in _JSON else v for k, v in asdict(run).items()}
    tx.run(
        _CYPHER["create"],
        properties=properties
        | {key: run.selection[key] for key in ("trait", "network")}
        | {"class": run.selection["of_class"]},
        used=[list(item) for item in used.items()],
    )


def every(db: Database) -> list[Run]:
    """All runs, oldest first."""
    return [
        Run(**{f.name: _parsed(f.name, node.get(f.name)) for f in fields(Run)})
        for node in sorted(checks.nodes(db, "Run"), key=lambda node: node["number"])
    ]


def _parsed(name: str, value: Any) -> Any:
    return json.loads(value) if name in _JSON else value


def find(db: Database, run: str | None, *kinds: str) -> Run:
    """The run with this id, or else the latest. It must be of one of `kinds`, if any are given."""
    runs = {found.id: found for found in every(db) if not kinds or found.kind in kinds}
    wanted = f"{' or '.join(kinds)} run".strip()
    if not runs:
        raise PhylomotifError(f"This study has no {wanted} yet. Run that analysis first.")
    if run is not None and run not in runs:
        raise PhylomotifError(f"There is no {wanted} {run!r}. Choose from {some(runs, 10)}.")
    return runs[run or list(runs)[-1]]


def used(db: Database, run: str) -> dict[str, Any]:
    """The organisms of a run, sorted, with the trait values that it saw."""
    (rows,) = db.column(_CYPHER["used"], run=run)
    return dict(sorted((organism, value) for organism, value in rows))


def delete(db: Database, run: str, relationship_type: str | None) -> None:
    """Delete a run with its result nodes, and with its relationships of this type if it has any."""
    with db.locked(), db.transaction("results") as tx:
        if relationship_type:
            tx.run(_CYPHER["delete_relationships"] % relationship_type, run=run)
        tx.run(_CYPHER["delete_results"], run=run)
        tx.run(_CYPHER["delete_run"], run=run)
