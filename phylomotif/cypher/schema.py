"""The format version and the constraints of a study's database."""

import re

from phylomotif.cypher import failures
from phylomotif.cypher.connection import Database
from phylomotif.errors import PhylomotifError

FORMAT = 1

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
_INDEXES = ("CREATE INDEX coevolves_run IF NOT EXISTS FOR ()-[r:COEVOLVES]-() ON (r.run)",)


def check_server(db: Database) -> None:
    """Refuse a Neo4j that is older than the Cypher that phylomotif writes."""
    version = db.column("CALL dbms.components() YIELD versions RETURN versions[0]")[0]
    if tuple(map(int, re.findall(r"\d+", version)[:2])) < failures.OLDEST_SERVER:
        raise PhylomotifError(failures.too_old(db.uri, f"version {version}"))


def prepare(db: Database, *, create: bool) -> None:
    """Check that the database is a study that this version reads, or make an empty one a study."""
    formats = db.column("MATCH (w:Workspace {tool: 'phylomotif'}) RETURN w.format")
    if formats:
        check_format(formats[0])
        return
    if db.read("MATCH (n) RETURN 1 LIMIT 1"):
        raise PhylomotifError(
            f"The database {db.name!r} at {db.uri} holds data that is not a phylomotif study, and "
            "was left as it is. Set NEO4J_DATABASE to an empty one, or use --workspace."
        )
    if not create:
        raise PhylomotifError(f"The database at {db.uri} is empty. Begin with `phylomotif load`.")
    with db.transaction() as tx:
        for label, key in _UNIQUE.items():
            tx.run(
                f"CREATE CONSTRAINT {label.lower()}_{key} IF NOT EXISTS "
                f"FOR (n:{label}) REQUIRE n.{key} IS UNIQUE"
            )
        for index in _INDEXES:
            tx.run(index)
    db.write("MERGE (w:Workspace {tool: 'phylomotif'}) ON CREATE SET w.format = $n", n=FORMAT)


def check_format(stored: object) -> None:
    if stored != FORMAT:
        raise PhylomotifError(
            f"This study has format {stored}, and this phylomotif reads format {FORMAT}. "
            "Upgrade phylomotif to a newer version to open it."
        )
