"""Storing scored pairs in Neo4j, and reading the networks that `evaluate` compares them with."""

from collections.abc import Sequence

import pandas as pd

from phylomotif.cypher import checks, queries
from phylomotif.cypher.connection import Database, Transaction
from phylomotif.cypher.result_nodes import ResultNode, create
from phylomotif.notices import track_progress

_CYPHER = queries.load("queries", beside=__file__)


def write_pairs(
    tx: Transaction, run_id: str, *, method: str, pairs: pd.DataFrame, groups: pd.DataFrame
) -> None:
    """Create a COEVOLVES relationship from `a` to `b` for each pair, and a node for each group."""
    tx.run_in_batches(_CYPHER["write"], pairs.to_dict("records"), run=run_id, method=method)
    if len(groups):
        rows = groups.rename(columns={"group": "rank"}).to_dict("records")
        create(tx, run_id, "Group", [ResultNode(row) for row in rows])


def read_family_links(db: Database, network: str) -> pd.DataFrame:
    """Return the links of a network between families, with the columns `a`, `b` and `score`."""
    return _read_links(db, _CYPHER["family_links"], network=network)


def read_protein_links(db: Database, network: str, organisms: Sequence[str]) -> pd.DataFrame:
    """Return families `a` and `b`, with the best `score` between their proteins in `organisms`."""
    best = pd.DataFrame()
    for organism in track_progress(organisms, f"Reading the network {network}", len(organisms)):
        links = _read_links(db, _CYPHER["protein_links"], network=network, organism=organism)
        best = pd.concat([best, links]).groupby(["a", "b"], as_index=False).max()
    return best


def _read_links(db: Database, query: str, **parameters: str) -> pd.DataFrame:
    """Run a query that gives the links as three lists, and return them as a table."""
    ((a, b, scores),) = db.read(query, **parameters)
    if not set(map(type, scores)) <= {int, float}:
        # An edit in Cypher has left a score that is no number. This call raises the error.
        checks.check_scores(db, "ASSOCIATED|LINKED")
    return pd.DataFrame({"a": a, "b": b, "score": scores}).astype({"a": "str", "b": "str"})
