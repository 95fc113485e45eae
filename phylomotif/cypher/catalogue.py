"""Reading and storing the catalogue of families that were made by clustering proteins.

The catalogue consists of the clustering's settings and of each family's representative sequences.
A later load matches its proteins to the representatives, so that they join the same families.
"""

from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass

from phylomotif.cypher import queries, reads
from phylomotif.cypher.connection import Database, chunks
from phylomotif.data.catalogue import Catalogue, ClusteringSettings
from phylomotif.errors import PhylomotifError, quoted

_CYPHER = queries.load("catalogue")

# Both limits bound the server's memory, and neither changes a result. Checksums have no index, so
# each query for them scans all proteins, which is why their limit is the larger one.
_MAX_FAMILIES_PER_TRANSACTION, _MAX_CHECKSUMS_PER_QUERY = 20_000, 200_000


def clustering_settings(db: Database) -> ClusteringSettings | None:
    """Return the settings with which the families were clustered, or None if they were not."""
    nodes = db.column(_CYPHER["settings"])
    try:
        return ClusteringSettings(**nodes[0]) if nodes else None
    except TypeError as error:
        raise PhylomotifError(
            f"The Clustering node has the properties {quoted(sorted(nodes[0]), 8)}. Give it "
            "identity, coverage, sensitivity and program, as docs/reference/graph.md shows."
        ) from error


def representatives(db: Database, families: Sequence[str] | None = None) -> dict[str, list[str]]:
    """Return the representative sequences of these families, or of all, by family id.

    A family's first sequence is the one from which the family got its id.
    """
    return dict(sorted(map(tuple, db.read(_CYPHER["representatives"], families=families))))


@dataclass(frozen=True)
class StoredClusters:
    """The clustered families of a study, for loaders, which do not query the graph themselves."""

    db: Database

    def is_in_use(self) -> bool:
        """Tell whether some organism carries a family that was made by clustering."""
        return bool(self.db.read(_CYPHER["in_use"]))

    def catalogue(self, organisms: Collection[str]) -> Catalogue:
        """Return the catalogue that the proteins of `organisms` are to be matched to.

        Refuse if other organisms of the study have families that new sequences could not join.
        """
        incomplete = self.db.column(_CYPHER["unrepresented"], organisms=list(organisms))
        if incomplete:
            raise PhylomotifError(
                f"Families of {quoted(sorted(incomplete))} have no representatives, as when a load "
                "is cut short. Load those genomes again first."
            )
        others = sorted(reads.organisms_with_profiles(self.db).difference(organisms))
        if others and not self.is_in_use():
            raise PhylomotifError(
                f"The families of {quoted(others)} were not made from sequences, so new sequences "
                "cannot join them. Give these genomes the same kind of families, with --families "
                "or eggNOG-mapper's files, or use another --workspace."
            )
        settings = clustering_settings(self.db)
        return Catalogue(settings, representatives(self.db), self._family_by_checksum)

    def _family_by_checksum(self, checksums: Collection[str]) -> dict[str, str]:
        """Return the family of the stored protein with each checksum, omitting unknown ones."""
        families: dict[str, str] = {}
        for batch in chunks(checksums, _MAX_CHECKSUMS_PER_QUERY):
            families.update(self.db.column(_CYPHER["family_by_checksum"], checksums=batch)[0])
        return families


def store_catalogue(db: Database, additions: Catalogue) -> None:
    """Store the settings, and the representatives of those families that have none yet."""
    rows = sorted(map(list, additions.representatives.items()))
    with db.locked():
        for batch in chunks(rows, _MAX_FAMILIES_PER_TRANSACTION):
            with db.transaction("tables") as tx:
                if additions.settings:
                    tx.run(_CYPHER["set_settings"], settings=asdict(additions.settings))
                tx.run_in_batches(_CYPHER["add_representatives"], batch)
