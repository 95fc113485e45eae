"""The format version, migrations and constraints of a study's database."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from phylomotif.cypher import failures, queries
from phylomotif.cypher.connection import Database
from phylomotif.errors import PhylomotifError
from phylomotif.notices import log

_CYPHER = queries.load("schema")

FORMAT = 2

_UNIQUE = {
    "Workspace": "tool",
    "Lock": "id",
    "Organism": "id",
    "Family": "id",
    "Trait": "name",
    "Tree": "name",
    "Run": "id",
    "Process": "id",
}
#: What creates the constraints and indexes of a new study.
STATEMENTS = (
    *(_CYPHER["unique"] % (f"{label.lower()}_{key}", label, key) for label, key in _UNIQUE.items()),
    _CYPHER["pairs_index"],
)
_PROPERTIES = Path(__file__).with_name("properties.txt").read_text().split()


def check_server(db: Database) -> None:
    """Refuse a Neo4j that is older than the Cypher that phylomotif writes."""
    version = db.column(_CYPHER["server_version"])[0]
    if tuple(map(int, re.findall(r"\d+", version)[:2])) < failures.OLDEST_SERVER:
        raise PhylomotifError(failures.too_old(db.uri, f"version {version}"))


def prepare(db: Database, *, create: bool) -> None:
    """Check that the database is a study, and bring it up to date; or make an empty one a study."""
    formats = db.column(_CYPHER["format"])
    if formats:
        check_format(formats[0])
        if formats[0] < FORMAT:
            _migrate(db)
        return
    if db.read(_CYPHER["any_node"]):
        raise PhylomotifError(
            f"The database {db.name!r} at {db.uri} holds data that is not a phylomotif study, and "
            "was left as it is. Set NEO4J_DATABASE to an empty one, or use --workspace."
        )
    if not create:
        raise PhylomotifError(f"The database at {db.uri} is empty. Begin with `phylomotif load`.")
    create_indexes(db, STATEMENTS)
    db.write(_CYPHER["create_workspace"], n=FORMAT)


def statements_of(db: Database) -> list[str]:
    """What creates the constraints and indexes that a database has, the user's included."""
    return [*db.column(_CYPHER["constraints"]), *db.column(_CYPHER["indexes"])]


def create_indexes(db: Database, statements: Sequence[str]) -> None:
    """Create those of these constraints and indexes that are missing."""
    existing = set() if set(statements) <= set(STATEMENTS) else set(statements_of(db))
    with db.transaction() as tx:
        for statement in statements:
            if statement not in existing:
                tx.run(statement)


def declare_names(db: Database) -> None:
    """Let Neo4j know the labels, types and properties that runs use.

    It commits each new name by itself, which the cache would take for somebody else's edit.
    """
    query = _CYPHER["names"] % ", ".join(f"`{key}`: 0" for key in _PROPERTIES)
    with suppress(PhylomotifError), db.session(write=True) as own, own.begin_transaction() as tx:
        tx.run(query).consume()
        tx.rollback()


def check_format(stored: object) -> None:
    """Refuse a format that this version can neither read nor migrate."""
    if stored not in range(1, FORMAT + 1):
        raise PhylomotifError(
            f"This study has format {stored}, and this phylomotif reads formats 1 to {FORMAT}. "
            "Upgrade phylomotif to a newer version to open it."
        )


def _migrate(db: Database) -> None:
    """Run each later format's file of queries. All of it commits, or nothing."""
    with db.locked(), db.transaction() as tx:
        ((stored,),) = tx.run(_CYPHER["format"])
        for version in range(stored + 1, FORMAT + 1):
            log.info("Updating the study from format %d to %d.", version - 1, version)
            for query in queries.load(f"to_format_{version}").values():
                tx.run(query)
        tx.run(_CYPHER["set_format"], format=FORMAT)
