"""Reading a run's stored results back."""

from collections.abc import Sequence

import pandas as pd

from phylomotif.cypher import checks, queries
from phylomotif.cypher.connection import Database
from phylomotif.data.genome import PROTEIN_PROPERTIES

_CYPHER = queries.load("results")


_LEADING = ("rank", "name", "rule", "a", "b", "c", "families", "genes")


def _frame(rows: list[dict[str, object]]) -> pd.DataFrame:
    table = pd.DataFrame(rows) if rows else pd.DataFrame(columns=["rank", "families"])
    leading = [name for name in _LEADING if name in table]
    return table[[*leading, *sorted(set(table.columns) - set(leading))]]


def nodes(db: Database, run: str, label: str) -> pd.DataFrame:
    """A run's result nodes by rank, with their properties and a list of `families`."""
    rows = db.read(_CYPHER["nodes"], run=run, label=label)
    # A node's own list keeps the order in which the analysis gave its families.
    return _frame([n | {"families": own} if isinstance(own, list) else n for n, own in rows])


def pairs(db: Database, run: str, kind: str) -> pd.DataFrame:
    """A run's relationships of one type between families, by rank."""
    return _frame(db.column(_CYPHER["pairs"] % kind, run=run)[0]).drop(
        columns="run", errors="ignore"
    )


def carriers(db: Database, run: str, label: str, top: int) -> dict[int, set[str]]:
    """The organisms that carry each of the best modules or systems, by rank."""
    return {
        rank: set(ids) for rank, ids in db.read(_CYPHER["carriers"], run=run, label=label, top=top)
    }


def triplet_roles(db: Database, run: str) -> list[tuple[int, str, str]]:
    """The rank, role (a, b or c) and family of every member of every stored triplet."""
    return [(rank, role, family) for rank, role, family in db.read(_CYPHER["roles"], run=run)]


def loci(
    db: Database, run: str, families: Sequence[str], network: str | None, min_score: int | None
) -> pd.DataFrame:
    """These families' proteins in a run's organisms, and which of the others each is linked to."""
    rows = db.read(
        _CYPHER["loci"], run=run, families=list(families), network=network, min_score=min_score
    )
    proteins = checks.checked("Protein", (row[2] for row in rows))
    table = pd.DataFrame(proteins, columns=list(PROTEIN_PROPERTIES)).rename(
        columns={"id": "locus_tag"}
    )
    table.insert(0, "organism", [row[0] for row in rows])
    table.insert(1, "family", [row[1] for row in rows])
    table["linked_to"] = pd.Series([row[3] for row in rows], dtype=object)
    numbers = dict.fromkeys(("position", "start", "end"), "Int64")
    return table.astype(numbers).sort_values(["organism", "contig", "position", "locus_tag"])
