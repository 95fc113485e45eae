"""Storing triplets in Neo4j, each as a node with a relationship to every one of its families."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from phylomotif.api.triplets.searching import SearchOutcome
from phylomotif.cypher import queries
from phylomotif.cypher.connection import Transaction

_CYPHER = queries.load("queries", beside=__file__)

#: By default, a run stores `DEFAULT_TOP` triplets, or fewer if they would take more nodes and
#: relationships than `_MAX_DEFAULT_ENTITIES`. A merged profile can have hundreds of families, and
#: these round numbers keep the write to one quick transaction.
DEFAULT_TOP, _MAX_DEFAULT_ENTITIES = 1000, 100_000


def rows_to_store(outcome: SearchOutcome, top: int | None) -> tuple[list[dict[str, Any]], int]:
    """Return the rows for `write_triplets`, and how many nodes and relationships they make.

    The rows are those of the best `top` triplets. If `top` is None, the default limits apply, but
    the best triplet is stored however many families it has.
    """
    families = outcome.profiles.families
    # For each hit, these are the ids of the families in the roles a, b and c.
    members = [[families[row] for row in rows] for rows in outcome.hits["members"].tolist()]
    # Besides the relationships to its families, a triplet has its node and one from its run.
    n_entities = np.array([2 + sum(map(len, roles)) for roles in members], int)
    if top is None:
        top = min(DEFAULT_TOP, max(1, int((np.cumsum(n_entities) <= _MAX_DEFAULT_ENTITIES).sum())))
    nodes = outcome.table.head(top).drop(columns=["a_members", "b_members", "c_members"])
    triplets = zip(nodes.to_dict("records"), members[:top], strict=True)
    rows = [{"properties": node, "a": a, "b": b, "c": c} for node, (a, b, c) in triplets]
    return rows, int(n_entities[:top].sum())


def write_triplets(tx: Transaction, run_id: str, rows: Sequence[dict[str, Any]]) -> None:
    """Create a Triplet for each row, which has its `properties` and the ids in `a`, `b` and `c`."""
    tx.run_in_batches(_CYPHER["write"], rows, run=run_id)
