"""Module, System, Extension and Group nodes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from phylomotif.cypher import queries
from phylomotif.cypher.connection import Database, Transaction

_CYPHER = queries.load("result_nodes")

Label = Literal["Module", "System", "Extension", "Group"]


@dataclass(frozen=True)
class Result:
    """One node to store. Its `properties` include `families`, a list of ids."""

    properties: dict[str, Any]
    carriers: Sequence[str] = ()

    @property
    def entities(self) -> int:
        """An upper bound on the nodes and relationships that it takes."""
        return 3 + len(self.properties["families"]) + len(self.carriers)


def create(tx: Transaction, run: str, label: Label, results: Sequence[Result]) -> None:
    """Hang results from a run, each joined to its families and carriers."""
    (nodes,) = tx.run(
        _CYPHER["nodes"],
        families=list({family for result in results for family in result.properties["families"]}),
        organisms=list({organism for result in results for organism in result.carriers}),
    )
    family, organism = dict(nodes[0]), dict(nodes[1])
    rows = [
        {
            "properties": result.properties,
            "families": [family[name] for name in result.properties["families"]],
            "carriers": [organism[name] for name in result.carriers],
        }
        for result in results
    ]
    tx.batches(_CYPHER["create"] % label, rows, run=run)


def join_systems(tx: Transaction, run: str) -> None:
    """Join each of a run's modules to the system whose rank it holds."""
    tx.run(_CYPHER["part_of"], run=run)


def families_by_rank(db: Database, run: str, label: Label) -> dict[int, list[str]]:
    return {row[0]: row[1] for row in db.read(_CYPHER["families"], run=run, label=label)}
