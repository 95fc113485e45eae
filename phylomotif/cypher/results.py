"""Reading a run's stored results back from the graph."""

from collections.abc import Sequence

import pandas as pd

from phylomotif.cypher import checks, queries
from phylomotif.cypher.connection import Database
from phylomotif.data.genome import PROTEIN_PROPERTIES

_CYPHER = queries.load("results")

#: Neo4j keeps properties in no order. These come first in a table, and the rest alphabetically.
_LEADING_COLUMNS = ("rank", "name", "rule", "a", "b", "c", "families", "genes")


def nodes(db: Database, run: str, label: str) -> pd.DataFrame:
    """Return a run's result nodes by rank, with their properties and a list of `families`."""
    rows = []
    for properties, stored_families in db.read(_CYPHER["nodes"], run=run, label=label):
        # `properties` has the families that the node is joined to, sorted by id. The node's own
        # property `families` is preferred, since it keeps the order that the analysis gave.
        is_list = isinstance(stored_families, list)
        rows.append(properties | {"families": stored_families} if is_list else properties)
    return _as_table(rows)


def pairs(db: Database, run: str, relationship_type: str) -> pd.DataFrame:
    """Return a run's relationships between the families `a` and `b`, by rank."""
    (rows,) = db.column(_CYPHER["pairs"] % relationship_type, run=run)
    return _as_table(rows).drop(columns="run", errors="ignore")


def carriers(db: Database, run: str, label: str, top: int) -> dict[int, set[str]]:
    """Return the ids of the organisms that carry each of the best `top` results, by rank."""
    rows = db.read(_CYPHER["carriers"], run=run, label=label, top=top)
    return {rank: set(organisms) for rank, organisms in rows}


def triplet_roles(db: Database, run: str) -> list[tuple[int, str, str]]:
    """Return the rank, role (a, b or c) and family of every member of every stored triplet."""
    return [(rank, role, family) for rank, role, family in db.read(_CYPHER["roles"], run=run)]


def loci(
    db: Database, run: str, families: Sequence[str], network: str | None, min_score: int | None
) -> pd.DataFrame:
    """Return the proteins of some families in a run's organisms, in the order of their genes.

    A protein has a row for each of the `families` that it is in. `linked_to` lists the others of
    the `families` that have a protein linked to it in `network`, with at least `min_score`.
    """
    edge_filter = {"network": network, "min_score": min_score}
    rows = db.read(_CYPHER["loci"], run=run, families=list(families), **edge_filter)
    proteins = checks.check_nodes("Protein", (protein for _, _, protein, _ in rows))
    table = pd.DataFrame(proteins, columns=list(PROTEIN_PROPERTIES))
    table.insert(0, "organism", [organism for organism, *_ in rows])
    table.insert(1, "family", [family for _, family, *_ in rows])
    table["linked_to"] = pd.Series([linked for *_, linked in rows], dtype=object)
    table = table.astype(dict.fromkeys(("position", "start", "end"), "Int64"))
    table = table.rename(columns={"id": "locus_tag"})
    return table.sort_values(["organism", "contig", "position", "locus_tag"])


def _as_table(rows: list[dict[str, object]]) -> pd.DataFrame:
    """Return the rows as a table whose columns are in the order that users see."""
    table = pd.DataFrame(rows) if rows else pd.DataFrame(columns=["rank", "families"])
    leading = [name for name in _LEADING_COLUMNS if name in table]
    return table[[*leading, *sorted(set(table.columns) - set(leading))]]
