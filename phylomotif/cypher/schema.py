"""The format of a study's database: its version, its constraints and indexes, and its migrations.

To change the format, raise `FORMAT` and add ``queries/to_format_N.cypher``, whose queries turn a
study of the previous format into one of format N.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from phylomotif.cypher import error_messages, queries
from phylomotif.cypher.connection import Database
from phylomotif.errors import PhylomotifError
from phylomotif.notices import log
from phylomotif.registry import ANALYSES

_CYPHER = queries.load("schema")

#: The version of the graph's format that this code writes. The Workspace node records it.
FORMAT = 3

#: The Cypher statements that create the constraints and indexes of a new study.
INDEX_STATEMENTS = tuple(queries.load("constraints").values())


def check_server(db: Database) -> None:
    """Refuse a Neo4j that is too old for phylomotif's Cypher."""
    version = db.column(_CYPHER["server_version"])[0]
    if tuple(map(int, re.findall(r"\d+", version)[:2])) < error_messages.MIN_SERVER_VERSION:
        raise PhylomotifError(error_messages.server_too_old(db.uri, f"version {version}"))


def prepare(db: Database, *, create: bool) -> None:
    """Make a database ready for use, or refuse it.

    A study of an older format is migrated. An empty database becomes a study if `create` allows
    that. A database that holds anything else is left untouched.
    """
    formats = db.column(_CYPHER["format"])
    if formats:
        check_format(formats[0])
        if formats[0] < FORMAT:
            _migrate(db)
    elif db.read(_CYPHER["any_node"]):
        raise PhylomotifError(
            f"The database {db.name!r} at {db.uri} holds data that is not a phylomotif study, and "
            "was left as it is. Set NEO4J_DATABASE to an empty one, or use --workspace."
        )
    elif create:
        create_indexes(db, INDEX_STATEMENTS)
        db.write(_CYPHER["create_workspace"], format=FORMAT)
    else:
        raise PhylomotifError(f"The database at {db.uri} is empty. Begin with `phylomotif load`.")


def index_statements(db: Database) -> list[str]:
    """Return the statements that would recreate all constraints and indexes, the user's too."""
    return [*db.column(_CYPHER["constraints"]), *db.column(_CYPHER["indexes"])]


def create_indexes(db: Database, statements: Sequence[str]) -> None:
    """Run those of the `statements` whose constraint or index does not exist yet."""
    # Our own statements say IF NOT EXISTS, so only for others must the existing ones be read.
    existing = set() if set(statements) <= set(INDEX_STATEMENTS) else set(index_statements(db))
    with db.transaction() as tx:
        for statement in statements:
            if statement not in existing:
                tx.run(statement)


def declare_names(db: Database) -> None:
    """Make Neo4j register the labels, relationship types and property names that runs will use.

    Neo4j registers a name when it is first used, in a commit of its own. The cache would take that
    commit for an edit by somebody else, and discard what it has read. So every name is used here
    beforehand, in a transaction that is rolled back. The property names are listed in
    properties.txt. Omitting a name there changes no result, and only empties the cache once.
    """
    properties = Path(__file__).with_name("properties.txt").read_text().split()
    statements = [_CYPHER["use_shared_names"] % ", ".join(f"`{name}`: 0" for name in properties)]
    for analysis in ANALYSES.values():
        if analysis.label:
            query = _CYPHER["use_type" if analysis.relationship_type else "use_label"]
            statements.append(query % analysis.label)
    # This fails for a user who may only read. Such a user stores no runs, so that does no harm.
    with suppress(PhylomotifError), db.session(write=True) as session:
        tx = session.begin_transaction()
        tx.run("\n".join(statements)).consume()
        tx.rollback()


def check_format(version: object) -> None:
    """Refuse a format version that this code can neither read nor migrate."""
    if version not in range(1, FORMAT + 1):
        raise PhylomotifError(
            f"This study has format {version}, and this phylomotif reads formats 1 to {FORMAT}. "
            "Upgrade phylomotif to a newer version to open it."
        )


def _migrate(db: Database) -> None:
    """Add any new indexes, and run the queries of each later format in one transaction."""
    create_indexes(db, INDEX_STATEMENTS)
    with db.locked(), db.transaction() as tx:
        # Read the format again, since another command may have migrated while we waited.
        old_version = tx.run(_CYPHER["format"])[0][0]
        for version in range(old_version + 1, FORMAT + 1):
            log.info("Updating the study from format %d to %d.", version - 1, version)
            for query in queries.load(f"to_format_{version}").values():
                tx.run(query)
        tx.run(_CYPHER["set_format"], format=FORMAT)
