"""Writing a run's triplets."""

from collections.abc import Sequence
from typing import Any

from phylomotif.cypher import queries
from phylomotif.cypher.connection import Transaction

_CYPHER = queries.load("queries", beside=__file__)


def write_triplets(tx: Transaction, run: str, rows: Sequence[dict[str, Any]]) -> None:
    """Each row has the node's `properties`, and under `a`, `b` and `c` a list of family ids."""
    tx.batches(_CYPHER["write"], rows, run=run)
