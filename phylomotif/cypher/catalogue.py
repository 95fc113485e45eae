"""Reading and storing the representatives of families that were made by clustering."""

from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass

from phylomotif.cypher import queries, reads
from phylomotif.cypher.connection import Database
from phylomotif.data.catalogue import Catalogue, Clustering
from phylomotif.errors import PhylomotifError, some

_CYPHER = queries.load("catalogue")

#: So many families' representatives are written in one transaction.
_AT_ONCE = 20_000
#: So many checksums are sought in one pass over the proteins.
_LOOKED_UP = 200_000


def settings(db: Database) -> Clustering | None:
    """How the study's families were clustered, if they were."""
    held = db.column(_CYPHER["settings"])
    try:
        return Clustering(**held[0]) if held else None
    except TypeError as error:
        raise PhylomotifError(
            f"The Clustering node has the properties {some(sorted(held[0]), 8)}. Give it identity, "
            "coverage, sensitivity and program, as docs/reference/graph.md shows."
        ) from error


def representatives(db: Database, families: Sequence[str] | None = None) -> dict[str, list[str]]:
    """The sequences that stand for each family, the one that it is named for first."""
    return dict(sorted(map(tuple, db.read(_CYPHER["representatives"], families=families))))


@dataclass(frozen=True)
class StoredClusters:
    """A study's clustered families, as a load of sequences asks about them."""

    db: Database

    def is_in_use(self) -> bool:
        return bool(self.db.read(_CYPHER["in_use"]))

    def catalogue(self, organisms: Collection[str]) -> Catalogue:
        db, profiled = self.db, reads.profiled(self.db)
        if cut_short := db.column(_CYPHER["unrepresented"], organisms=list(organisms)):
            raise PhylomotifError(
                f"Families of {some(sorted(cut_short))} have no representatives, as when a load is "
                "cut short. Load those genomes again first."
            )
        if (others := sorted(profiled.difference(organisms))) and not self.is_in_use():
            raise PhylomotifError(
                f"The families of {some(others)} were not made from sequences, so new sequences "
                "cannot join them. Give these genomes the same kind of families, with --families "
                "or eggNOG-mapper's files, or use another --workspace."
            )
        return Catalogue(settings(db), representatives(db), self._assigned)

    def _assigned(self, checksums: Collection[str]) -> dict[str, str]:
        listed, found = list(checksums), dict[str, str]()
        for first in range(0, len(listed), _LOOKED_UP):
            part = listed[first : first + _LOOKED_UP]
            found.update(self.db.column(_CYPHER["assigned"], checksums=part)[0])
        return found


def store(db: Database, gained: Catalogue) -> None:
    """Store the settings, and the representatives of those families that have none."""
    rows = sorted(map(list, gained.representatives.items()))
    with db.locked():
        for first in range(0, len(rows), _AT_ONCE):
            with db.transaction("tables") as tx:
                if gained.settings:
                    tx.run(_CYPHER["set_settings"], settings=asdict(gained.settings))
                tx.batches(_CYPHER["add_representatives"], rows[first : first + _AT_ONCE])
