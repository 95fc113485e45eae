"""Sessions, transactions and the study-wide lock."""

import secrets
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import neo4j
from neo4j.exceptions import DriverError, Neo4jError

from phylomotif.cypher import disk, failures, queries
from phylomotif.cypher.cache import Cache, Part
from phylomotif.errors import PhylomotifError
from phylomotif.notices import log

_CYPHER = queries.load("connection")

_BATCH = 5000
#: Heap that one new node or relationship takes until its transaction commits, with a margin.
_BYTES_PER_ENTITY = 2000
_UNITS = {"B": 0, "KiB": 10, "MiB": 20, "GiB": 30, "TiB": 40}


@dataclass
class Transaction:
    """Writes that commit together or not at all. `entities` counts those made or deleted."""

    inner: neo4j.Transaction
    entities: int = 0
    sets_new_values: bool = False

    def run(self, query: str, /, **parameters: Any) -> list[neo4j.Record]:
        result = self.inner.run(query, parameters)
        records, done = list(result), result.consume().counters
        self.entities += done.nodes_created + done.relationships_created
        self.entities += done.nodes_deleted + done.relationships_deleted
        return records

    def batches(self, query: str, rows: Sequence[Any], /, **parameters: Any) -> None:
        """Run a query that unwinds `$rows`, a few thousand rows at a time."""
        for first in range(0, len(rows), _BATCH):
            self.run(query, rows=rows[first : first + _BATCH], **parameters)


class Database:
    """One Neo4j database. Nothing is retried, so a dead server is reported at once.

    `folder` holds the store of a managed server, whose disk is watched. `cache` is told of commits.
    """

    def __init__(
        self,
        uri: str,
        auth: tuple[str, str],
        name: str = "neo4j",
        *,
        folder: Path | None = None,
        cache: Cache | None = None,
    ) -> None:
        self.uri, self.auth, self.name, self.folder = uri, auth, name, folder
        self._tag = {"phylomotif": secrets.token_hex(8)}
        self.cache = cache
        # Only a cluster needs bookmarks, and a bulk load would leave them pointing at the future.
        self._bookmarks = None if folder else neo4j.GraphDatabase.bookmark_manager()
        self._lock: neo4j.Transaction | None = None
        self._holding, self._asking = threading.RLock(), threading.Lock()
        try:
            self._driver = neo4j.GraphDatabase.driver(
                uri,
                auth=auth,
                telemetry_disabled=True,
                notifications_min_severity="OFF",
                liveness_check_timeout=1,
            )
        except (DriverError, ValueError) as error:
            raise PhylomotifError(
                f"{uri!r} is not a Neo4j address. Set NEO4J_URI like bolt://localhost:7687."
            ) from error

    def ping(self) -> None:
        """Make sure that the server answers."""
        self.read(_CYPHER["ping"])

    def close(self) -> None:
        self._driver.close()

    @contextmanager
    def session(self, *, write: bool) -> Iterator[neo4j.Session]:
        """A session that sees all earlier commits, and whose failures become PhylomotifError."""
        try:
            with self._driver.session(
                database=self.name,
                default_access_mode=neo4j.WRITE_ACCESS if write else neo4j.READ_ACCESS,
                bookmark_manager=self._bookmarks,
            ) as session:
                yield session
        except (DriverError, Neo4jError) as error:
            message = failures.explain(error, self.uri, self.auth[0], self.folder)
            raise PhylomotifError(message) from error

    @contextmanager
    def _interruptible(self) -> Iterator[None]:
        """On Ctrl-C, end this command's queries, for which closing their session would wait."""
        try:
            yield
        except KeyboardInterrupt:
            with suppress(PhylomotifError), self.session(write=True) as session:
                session.run(_CYPHER["terminate"], tag=self._tag["phylomotif"]).consume()
            raise

    @contextmanager
    def result(
        self, query: str, parameters: Mapping[str, Any], *, write: bool
    ) -> Iterator[neo4j.Result]:
        """Run a query that commits by itself."""
        with self.session(write=write) as session, self._interruptible():
            yield session.run(neo4j.Query(query, self._tag), dict(parameters))

    def read(self, query: str, /, **parameters: Any) -> list[neo4j.Record]:
        # In a cluster, only the writer is sure to have what the lock's last holder committed.
        with self.result(query, parameters, write=self._lock is not None) as result:
            return list(result)

    def column(self, query: str, /, **parameters: Any) -> list[Any]:
        """The first value of each record of a read."""
        return [record[0] for record in self.read(query, **parameters)]

    def bookmark(self) -> str:
        """Neo4j's name for the latest commit, whoever made it."""
        with self.session(write=True) as session:
            session.run(_CYPHER["ping"]).consume()
            return _bookmark(session)

    def write(self, query: str, /, **parameters: Any) -> list[neo4j.Record]:
        with self.transaction() as tx:
            return tx.run(query, **parameters)

    @contextmanager
    def transaction(self, changes: Part = "content") -> Iterator[Transaction]:
        """A transaction that commits only if the disk has room and any lock is still held.

        `changes` names the deepest part of the graph that it may change.
        """
        with self.session(write=True) as session:
            with session.begin_transaction(self._tag) as inner, self._interruptible():
                tx = Transaction(inner)
                yield tx
                self.check_room("The next write", tx.entities)
                self._confirm_lock()
            # Setting a property to its own value counts as an update but commits nothing, and the
            # bookmark is then somebody else's. What makes or deletes is sure to commit.
            if self.cache and (tx.entities or tx.sets_new_values):
                self.cache.note_own_commit(_bookmark(session), changes)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep every other phylomotif command, on any host, from loading or reading inputs.

        The lock is an uncommitted node under a uniqueness constraint, so it stores nothing and
        ends with its holder. It may be nested. Work that outlives the lock is refused.
        """
        with self._holding:
            if self._lock:
                yield
                return
            notice = threading.Timer(3, log.info, ["Waiting for another command on this study."])
            with self.session(write=True) as session:
                tx = session.begin_transaction(self._tag)
                notice.start()
                try:
                    with self._interruptible():
                        tx.run(_CYPHER["lock"]).consume()
                    notice.cancel()
                    self._lock = tx
                    yield
                    self._confirm_lock()
                finally:
                    notice.cancel()
                    self._lock = None
                    with suppress(DriverError, Neo4jError):
                        tx.close()

    def _confirm_lock(self) -> None:
        with self._asking:
            try:
                if self._lock:
                    self._lock.run(_CYPHER["ping"]).consume()
            except (DriverError, Neo4jError) as error:
                raise PhylomotifError(
                    "The study's lock was lost with its connection, so another command may have "
                    "changed the data. What was committed is safe. Repeat the command."
                ) from error

    def check_room(self, what: str, entities: int) -> None:
        """Refuse a write that would fill the disk of a managed server."""
        if self.folder:
            disk.check_room(self.folder, what, entities)

    @cached_property
    def capacity(self) -> int | None:
        """How many nodes and relationships one transaction can hold, if the server tells."""
        with suppress(PhylomotifError):
            (limit,) = self.column(_CYPHER["transaction_memory"])
            number = limit.rstrip("BKMGTi")
            return int(float(number) * 2 ** _UNITS[limit[len(number) :]]) // _BYTES_PER_ENTITY
        return None

    def check_fits(self, what: str, entities: int, remedy: str) -> None:
        """Refuse a transaction that would exhaust the server's heap."""
        if self.capacity and entities > self.capacity:
            raise PhylomotifError(
                f"{what} needs {entities:,} nodes and relationships in one transaction, and this "
                f"server holds {self.capacity:,}. {remedy}"
            )


def _bookmark(session: neo4j.Session) -> str:
    return " ".join(sorted(session.last_bookmarks().raw_values))
