"""ORTHOLOGOUS and CONSERVED relationships, which run from the organism with the lower id."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from phylomotif.cypher.connection import Database

_REPRESENTATIVES = """
MATCH (:Organism {id: $organism})<-[:IN_ORGANISM]-(p)-[:IN_FAMILY]->(f)
WHERE f.id IN $families
WITH f, p ORDER BY p.id
WITH f, collect(id(p))[0] AS node
RETURN collect([f.id, node])"""

_STORED = """
MATCH (:Organism {id: $organism})<-[:IN_ORGANISM]-(p)-[r:ORTHOLOGOUS|CONSERVED]->(q)
WHERE r:ORTHOLOGOUS OR r.network = $network
MATCH (q)-[:IN_ORGANISM]->(other) WHERE other.id IN $organisms
RETURN collect([id(r), id(p), id(q)] + coalesce(r.families, [r.family, r.family]))"""

_ENDS = """
UNWIND $rows AS row
MATCH (p) WHERE id(p) = row[0]
MATCH (q) WHERE id(q) = row[1]
"""
_ORTHOLOGOUS = _ENDS + "CREATE (p)-[:ORTHOLOGOUS {family: row[2]}]->(q)"
_CONSERVED = _ENDS + "CREATE (p)-[:CONSERVED {network: $network, families: [row[2], row[3]]}]->(q)"

_DELETE = "UNWIND $rows AS edge MATCH ()-[r]->() WHERE id(r) = edge DELETE r"


class Edge(NamedTuple):
    """Two protein nodes, and the family that each stands for."""

    start: int
    end: int
    start_family: str
    end_family: str


def representatives(db: Database, organism: str, families: Sequence[str]) -> dict[str, int]:
    """The node of the protein with the lowest id, for each of these families that has one."""
    return dict(db.column(_REPRESENTATIVES, organism=organism, families=families)[0])


def stored(
    db: Database, network: str, organisms: Sequence[str], families: set[str]
) -> dict[Edge, int]:
    """The relationships that already lie among these organisms and families."""
    return {
        Edge(*edge): relationship
        for organism in organisms
        for relationship, *edge in db.column(
            _STORED, organism=organism, organisms=organisms, network=network
        )[0]
        if families.issuperset(edge[2:])
    }


def write(db: Database, network: str, new: Collection[Edge], outdated: Sequence[int]) -> None:
    """Add edges and delete relationships, in one transaction."""
    with db.transaction() as tx:
        tx.batches(_DELETE, outdated)
        tx.batches(_ORTHOLOGOUS, [list(e) for e in new if e.start_family == e.end_family])
        conserved = [list(e) for e in new if e.start_family != e.end_family]
        tx.batches(_CONSERVED, conserved, network=network)
