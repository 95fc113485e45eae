"""Storing scored pairs, and reading the networks that they are checked against."""

from collections.abc import Sequence

import pandas as pd

from phylomotif.cypher import checks
from phylomotif.cypher.connection import Database, Transaction
from phylomotif.notices import track

_WRITE = """
UNWIND $rows AS row
MATCH (a:Family {id: row.a}), (b:Family {id: row.b})
CREATE (a)-[:COEVOLVES {run: $run, method: $method, score: row.score, rank: row.rank,
                        sign: row.sign, q_value: row.q_value}]->(b)"""

_FAMILY_LINKS = """
MATCH (a)-[r:LINKED {network: $network}]->(b) WHERE r.score IS NOT NULL
RETURN collect(a.id), collect(b.id), collect(r.score)"""

_PROTEIN_LINKS = """
MATCH (:Organism {id: $organism})<-[:IN_ORGANISM]-(p)-[r:ASSOCIATED {network: $network}]->(q)
WHERE r.score IS NOT NULL
MATCH (p)-[:IN_FAMILY]->(a) MATCH (q)-[:IN_FAMILY]->(b)
RETURN collect(a.id), collect(b.id), collect(r.score)"""


def write_pairs(tx: Transaction, run: str, *, method: str, pairs: pd.DataFrame) -> None:
    """Create one COEVOLVES relationship for each row, from `a` to `b`."""
    tx.batches(_WRITE, pairs.to_dict("records"), run=run, method=method)


def family_links(db: Database, network: str) -> pd.DataFrame:
    """The `a`, `b` and `score` of a shared family network."""
    return _links(db, _FAMILY_LINKS, network=network)


def protein_links(db: Database, network: str, organisms: Sequence[str]) -> pd.DataFrame:
    """Families `a` and `b` with the best `score` between their proteins in any of `organisms`."""
    links = pd.DataFrame()
    for organism in track(organisms, f"Reading the network {network}", len(organisms)):
        own = _links(db, _PROTEIN_LINKS, network=network, organism=organism)
        links = pd.concat([links, own]).groupby(["a", "b"], as_index=False).max()
    return links


def _links(db: Database, query: str, **parameters: str) -> pd.DataFrame:
    ((a, b, score),) = db.read(query, **parameters)
    if not set(map(type, score)) <= {int, float}:
        checks.check_scores(db, "ASSOCIATED|LINKED")
    return pd.DataFrame({"a": a, "b": b, "score": score}).astype({"a": "str", "b": "str"})
