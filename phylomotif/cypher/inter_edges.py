"""Reading and storing the edges between organisms, which `load inter-edges` writes.

An ORTHOLOGOUS relationship joins the proteins of one family in two organisms, and a CONSERVED
relationship joins proteins of two different families. Both run from the organism with the lower id.
"""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from phylomotif.cypher import queries
from phylomotif.cypher.connection import Database

_CYPHER = queries.load("inter_edges")


class Edge(NamedTuple):
    """An edge between two proteins: their node ids, and the family that each one stands for."""

    start: int
    end: int
    start_family: str
    end_family: str


def representative_proteins(db: Database, organism: str, families: Sequence[str]) -> dict[str, int]:
    """Return the node id of the protein that stands for each of these families in an organism.

    That is the family's protein with the lowest id. A family without a protein there is left out.
    """
    return dict(db.column(_CYPHER["first_proteins"], organism=organism, families=families)[0])


def stored_edges(
    db: Database, network: str, organisms: Sequence[str], families: set[str]
) -> dict[Edge, int]:
    """Return the relationship id of each stored edge among these organisms and families.

    `network` selects the CONSERVED edges. ORTHOLOGOUS edges belong to no network, and all count.
    """
    edges = {}
    for organism in organisms:
        (rows,) = db.column(_CYPHER["edges"], organism=organism, cohort=organisms, network=network)
        for relationship_id, start, end, *edge_families in rows:
            if families.issuperset(edge_families):
                edges[Edge(start, end, *edge_families)] = relationship_id
    return edges


def write_edges(db: Database, network: str, new: Collection[Edge], outdated: Sequence[int]) -> None:
    """Create the `new` edges and delete those whose ids are `outdated`, in one transaction."""
    orthologous = (list(edge) for edge in new if edge.start_family == edge.end_family)
    conserved = (list(edge) for edge in new if edge.start_family != edge.end_family)
    with db.transaction() as tx:
        tx.run_in_batches(_CYPHER["delete"], outdated)
        tx.run_in_batches(_CYPHER["add_orthologous"], orthologous)
        tx.run_in_batches(_CYPHER["add_conserved"], conserved, network=network)
