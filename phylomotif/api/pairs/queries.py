"""Storing scored pairs and replacements, and reading the networks that they are checked against."""

from collections.abc import Sequence

import pandas as pd

from phylomotif.cypher import checks, queries
from phylomotif.cypher.connection import Database, Transaction
from phylomotif.cypher.result_nodes import Result, create
from phylomotif.notices import track

_CYPHER = queries.load("queries", beside=__file__)


def write_pairs(
    tx: Transaction, run: str, *, method: str, pairs: pd.DataFrame, groups: pd.DataFrame
) -> None:
    """Create a COEVOLVES for each pair, from `a` to `b`, and a node for each group."""
    tx.batches(_CYPHER["write"], pairs.to_dict("records"), run=run, method=method)
    if len(groups):
        rows = groups.rename(columns={"group": "rank"}).to_dict("records")
        create(tx, run, "Group", [Result({str(k): v for k, v in row.items()}) for row in rows])


def write_replacements(tx: Transaction, run: str, *, pairs: pd.DataFrame) -> None:
    """Create one REPLACES relationship for each row, from `a` to `b`, with `c` as its `partner`."""
    cells = pairs.rename(columns={"c": "partner"}).astype(object)
    tx.batches(_CYPHER["replace"], cells.where(cells.notna(), None).to_dict("records"), run=run)


def family_links(db: Database, network: str) -> pd.DataFrame:
    """The `a`, `b` and `score` of a shared family network."""
    return _links(db, _CYPHER["family_links"], network=network)


def protein_links(db: Database, network: str, organisms: Sequence[str]) -> pd.DataFrame:
    """Families `a` and `b` with the best `score` between their proteins in any of `organisms`."""
    links = pd.DataFrame()
    for organism in track(organisms, f"Reading the network {network}", len(organisms)):
        own = _links(db, _CYPHER["protein_links"], network=network, organism=organism)
        links = pd.concat([links, own]).groupby(["a", "b"], as_index=False).max()
    return links


def _links(db: Database, query: str, **parameters: str) -> pd.DataFrame:
    ((a, b, score),) = db.read(query, **parameters)
    if not set(map(type, score)) <= {int, float}:
        checks.check_scores(db, "ASSOCIATED|LINKED")
    return pd.DataFrame({"a": a, "b": b, "score": score}).astype({"a": "str", "b": "str"})
