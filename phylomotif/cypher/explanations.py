"""Route nodes, and PREDICTED relationships."""

from collections.abc import Mapping, Sequence
from typing import Any, TypedDict

from phylomotif.cypher import queries
from phylomotif.cypher.connection import Database, Transaction

_CYPHER = queries.load("explanations")


class Route(TypedDict):
    """Each member says whether it must be absent, and each carrier whether it has the trait."""

    properties: dict[str, Any]
    members: list[tuple[str, bool]]
    carriers: list[tuple[str, bool]]


def create_routes(tx: Transaction, run: str, routes: Sequence[Route]) -> None:
    tx.batches(_CYPHER["routes"], routes, run=run)


def create_predictions(
    tx: Transaction, run: str, trait: str, by_organism: Mapping[str, Mapping[str, Any]]
) -> None:
    tx.batches(_CYPHER["predict"], list(by_organism.items()), run=run, trait=trait)


def predictions(db: Database, run: str) -> list[dict[str, Any]]:
    """The properties of a run's predictions by rank, with each `organism` and its `name`."""
    (rows,) = db.column(_CYPHER["predictions"], run=run)
    return [{"organism": organism, "name": name, **own} for organism, name, own in rows]
