"""Writing a run's triplets."""

from collections.abc import Sequence
from typing import Any

from phylomotif.cypher.connection import Transaction

_WRITE = """
MATCH (run:Run {id: $run})
UNWIND $rows AS row
CREATE (run)-[:FOUND]->(t:Triplet) SET t = row.properties
WITH t, row
CALL (t, row) {
  UNWIND ['a', 'b'] AS role
  UNWIND row[role] AS id
  MATCH (f:Family {id: id}) CREATE (t)-[:INPUT {role: role}]->(f)
}
CALL (t, row) {
  UNWIND row.c AS id
  MATCH (f:Family {id: id}) CREATE (t)-[:OUTPUT]->(f)
}"""


def write_triplets(tx: Transaction, run: str, rows: Sequence[dict[str, Any]]) -> None:
    """Each row has the node's `properties`, and under `a`, `b` and `c` a list of family ids."""
    tx.batches(_WRITE, rows, run=run)
