"""Removing gene content that `analyse --replace` has made obsolete.

Organisms, and families that a stored result refers to, are never deleted, so runs stay whole.
"""

from collections.abc import Collection, Sequence

from phylomotif.cypher import input_record, organism_writer, queries
from phylomotif.cypher.connection import Database
from phylomotif.data.dataset import FAMILY_COLUMNS
from phylomotif.notices import track_progress

_CYPHER = queries.load("removal")


def remove_gene_content(db: Database, organisms: Sequence[str]) -> None:
    """Delete the profiles, proteins and networks of organisms, which then have no profile.

    Each organism has a transaction of its own, so that any number of them fit the server's memory.
    """
    with db.locked():
        for organism in track_progress(organisms, "Removing gene content", len(organisms)):
            with db.transaction() as tx:
                organism_writer.remove_parts(tx, organism, ["profile", "proteins"], network=None)
                tx.run(_CYPHER["remove_gene_count"], organism=organism)


def remove_catalogue(db: Database) -> None:
    """Delete the settings and the representative sequences of an earlier clustering."""
    # This query commits in batches, which Neo4j does not allow inside a transaction.
    with db.locked(), db.result(_CYPHER["delete_catalogue"], {}, write=True) as result:
        result.consume()


def remove_unused_families(db: Database, families: Collection[str]) -> None:
    """Delete those of these families that have no relationship to any node."""
    with db.locked(), db.transaction() as tx:
        tx.run_in_batches(_CYPHER["delete_unused_families"], sorted(families))
        if tx.entities:  # Some family was deleted.
            input_record.delete_columns(tx, "Family", FAMILY_COLUMNS)
