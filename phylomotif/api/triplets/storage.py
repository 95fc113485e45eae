"""Triplets as nodes, and reading those back."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

DEFAULT_TOP = 1000
SIGNIFICANT = 0.05

#: The families of the profiles a, b and c.
Members = Sequence[Sequence[str]]

# The default run stays one quick transaction even if profiles merge hundreds of families each.
_DEFAULT_ENTITIES = 100_000


def to_store(
    frame: pd.DataFrame, members: Sequence[Members], top: int | None
) -> tuple[list[dict[str, Any]], int]:
    """The rows for Neo4j, and how many nodes and relationships they make."""
    entities = np.array([2 + sum(map(len, own)) for own in members], int)
    if top is None:
        top = min(DEFAULT_TOP, max(1, int((np.cumsum(entities) <= _DEFAULT_ENTITIES).sum())))
    nodes = frame.head(top).drop(columns=["a_members", "b_members", "c_members"])
    rows = [
        {"properties": node, **dict(zip("abc", own, strict=True))}
        for node, own in zip(nodes.to_dict("records"), members[:top], strict=True)
    ]
    return rows, int(entities[:top].sum())
