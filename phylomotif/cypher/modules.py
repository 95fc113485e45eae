"""Module, System and Extension nodes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from phylomotif.cypher.connection import Database, Transaction

Label = Literal["Module", "System", "Extension"]

_NODES = """
RETURN COLLECT { UNWIND $families AS id MATCH (f:Family {id: id}) RETURN [id, id(f)] },
       COLLECT { UNWIND $organisms AS id MATCH (o:Organism {id: id}) RETURN [id, id(o)] }"""

_CREATE = """
MATCH (run:Run {id: $run})
UNWIND $rows AS row
CREATE (run)-[:FOUND]->(n:%s) SET n = row.properties
WITH n, row
CALL { WITH n, row UNWIND row.families AS node MATCH (f) WHERE id(f) = node
       CREATE (n)-[:CONTAINS]->(f) }
CALL { WITH n, row UNWIND row.carriers AS node MATCH (o) WHERE id(o) = node
       CREATE (n)-[:CONSERVED_IN]->(o) }"""

_PART_OF = """
MATCH (run:Run {id: $run})
WITH run, COLLECT { MATCH (run)-[:FOUND]->(s:System) RETURN s ORDER BY s.rank } AS systems
MATCH (run)-[:FOUND]->(m:Module)
WITH m, systems[m.system - 1] AS s
CREATE (m)-[:PART_OF]->(s)"""

_FAMILIES = """
MATCH (:Run {id: $run})-[:FOUND]->(n) WHERE $label IN labels(n)
RETURN n.rank, n.families"""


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
        _NODES,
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
    tx.batches(_CREATE % label, rows, run=run)


def join_systems(tx: Transaction, run: str) -> None:
    """Join each of a run's modules to the system whose rank it holds."""
    tx.run(_PART_OF, run=run)


def families_by_rank(db: Database, run: str, label: Label) -> dict[int, list[str]]:
    return {row[0]: row[1] for row in db.read(_FAMILIES, run=run, label=label)}
