"""Storing replacements in Neo4j."""

import pandas as pd

from phylomotif.cypher import queries
from phylomotif.cypher.connection import Transaction

_CYPHER = queries.load("queries", beside=__file__)


def write_replacements(tx: Transaction, run_id: str, *, pairs: pd.DataFrame) -> None:
    """Create a REPLACES relationship from `a` to `b` for each row, with `c` as its `partner`."""
    table = pairs.rename(columns={"c": "partner"}).astype(object)
    rows = table.where(table.notna(), None).to_dict("records")
    tx.run_in_batches(_CYPHER["write"], rows, run=run_id)
