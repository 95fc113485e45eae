"""The connection to a study's database: queries, transactions and the study-wide lock.

Every query goes through a `Database`, which turns the driver's errors into `PhylomotifError`.
"""

import secrets
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

import neo4j
from neo4j.exceptions import DriverError, Neo4jError

from phylomotif.cypher import disk, error_messages, queries
from phylomotif.cypher.cache import ChangeScope, GraphCache
from phylomotif.errors import PhylomotifError
from phylomotif.notices import log

T = TypeVar("T")
#: Values by name, such as the parameters of a query or those with which a network was made.
Parameters = Mapping[str, Any]

_CYPHER = queries.load("connection")

#: A conventional batch size, which keeps each message to the server small. It changes no result.
_MAX_ROWS_PER_QUERY = 5000
#: An estimate, with a margin, of the heap that a new node or relationship takes until its
#: transaction commits. It allows about a million of them with the largest default heap.
_HEAP_BYTES_PER_ENTITY = 2000
_BYTES_PER_UNIT = {"B": 1, "KiB": 2**10, "MiB": 2**20, "GiB": 2**30, "TiB": 2**40}
#: A shorter wait for the lock is not worth a notice.
_SECONDS_BEFORE_NOTICE = 3


def chunks(items: Iterable[T], size: int) -> Iterator[list[T]]:
    """Yield the items in lists of `size`, of which the last may be shorter."""
    remaining = iter(items)
    while chunk := list(islice(remaining, size)):
        yield chunk


@dataclass
class Transaction:
    """Writes that commit together or not at all. `Database.transaction` opens one.

    Attributes
    ----------
    entities
        The number of nodes and relationships that were created or deleted so far.
    sets_new_values
        The caller sets this to True after changing a property, so that the cache is told of the
        commit. Neo4j's counters cannot tell, as they also count a property set to its old value.
    """

    driver_transaction: neo4j.Transaction
    entities: int = 0
    sets_new_values: bool = False

    def run(self, query: str, /, **parameters: Any) -> list[neo4j.Record]:
        """Run a query in this transaction, and return its records."""
        result = self.driver_transaction.run(query, parameters)
        records = list(result)
        counters = result.consume().counters
        self.entities += counters.nodes_created + counters.relationships_created
        self.entities += counters.nodes_deleted + counters.relationships_deleted
        return records

    def run_in_batches(self, query: str, rows: Iterable[object], /, **parameters: Any) -> None:
        """Run a query once for each batch of `rows`, passing the batch as ``$rows``."""
        for batch in chunks(rows, _MAX_ROWS_PER_QUERY):
            self.run(query, rows=batch, **parameters)


@dataclass(eq=False)
class Database:
    """One Neo4j database. No query is retried, so a dead server is reported at once.

    Attributes
    ----------
    auth
        The user's name and password.
    name
        The name of the database within the server.
    folder
        The workspace of a managed server, whose disk is checked for free space before each commit.
        It is None for the user's own server.
    cache
        The cache of what was read from the graph, which is informed of our own commits.
    """

    uri: str
    auth: tuple[str, str] = field(repr=False)
    name: str = "neo4j"
    _: KW_ONLY
    folder: Path | None = None
    cache: GraphCache | None = None

    def __post_init__(self) -> None:
        # Our transactions carry this metadata, by which Ctrl-C finds them on the server.
        self._metadata = {"phylomotif": secrets.token_hex(8)}
        # A bookmark makes a session wait for earlier commits. Only a cluster needs that, and after
        # an offline import a managed server would wait for a commit number that it has not reached.
        self._bookmarks = None if self.folder else neo4j.GraphDatabase.bookmark_manager()
        # The open transaction that holds the study's lock, while we have it.
        self._lock_transaction: neo4j.Transaction | None = None
        # `_locking_mutex` admits one thread at a time to `locked`. `_lock_check_mutex` lets one
        # thread at a time use the lock's transaction, to check that it is still alive.
        self._locking_mutex = threading.RLock()
        self._lock_check_mutex = threading.Lock()
        try:
            self._driver = neo4j.GraphDatabase.driver(
                self.uri,
                auth=self.auth,
                telemetry_disabled=True,
                notifications_min_severity="OFF",
                # Test a connection that was idle for a second: the server may have been restarted.
                liveness_check_timeout=1,
            )
        except (DriverError, ValueError) as error:
            remedy = "Set NEO4J_URI like bolt://localhost:7687."
            raise PhylomotifError(f"{self.uri!r} is not a Neo4j address. {remedy}") from error

    def ping(self) -> None:
        """Raise an error unless the server answers."""
        self.read(_CYPHER["ping"])

    def close(self) -> None:
        """Close the connections. The server keeps running."""
        self._driver.close()

    @contextmanager
    def session(self, *, write: bool) -> Iterator[neo4j.Session]:
        """Open a session that sees all earlier commits, and whose errors become PhylomotifError."""
        mode = neo4j.WRITE_ACCESS if write else neo4j.READ_ACCESS
        try:
            with self._driver.session(
                database=self.name, default_access_mode=mode, bookmark_manager=self._bookmarks
            ) as session:
                yield session
        except (DriverError, Neo4jError) as error:
            message = error_messages.describe(error, self.uri, self.auth[0], self.folder)
            raise PhylomotifError(message) from error

    @contextmanager
    def _interruptible(self) -> Iterator[None]:
        """On Ctrl-C, end our queries on the server. Closing their session would wait for them."""
        try:
            yield
        except KeyboardInterrupt:
            with suppress(PhylomotifError), self.session(write=True) as session:
                session.run(_CYPHER["terminate"], tag=self._metadata["phylomotif"]).consume()
            raise

    @contextmanager
    def result(self, query: str, parameters: Parameters, *, write: bool) -> Iterator[neo4j.Result]:
        """Run a query in a transaction of its own, and yield its stream of records."""
        with self.session(write=write) as session, self._interruptible():
            yield session.run(neo4j.Query(query, self._metadata), dict(parameters))

    def read(self, query: str, /, **parameters: Any) -> list[neo4j.Record]:
        """Run a query that changes nothing, and return its records."""
        # Under the lock, read in write mode. In a cluster, only the writing server is sure to have
        # what the lock's previous holder committed.
        with self.result(query, parameters, write=self._lock_transaction is not None) as result:
            return list(result)

    def column(self, query: str, /, **parameters: Any) -> list[Any]:
        """Run a query that changes nothing, and return the first value of each record."""
        return [record[0] for record in self.read(query, **parameters)]

    def bookmark(self) -> str:
        """Return Neo4j's bookmark, a token that identifies the latest commit by anybody."""
        with self.session(write=True) as session:
            session.run(_CYPHER["ping"]).consume()
            return _last_bookmark(session)

    def write(self, query: str, /, **parameters: Any) -> list[neo4j.Record]:
        """Run one query in a `transaction`, and return its records."""
        with self.transaction() as tx:
            return tx.run(query, **parameters)

    @contextmanager
    def transaction(self, changes: ChangeScope = "content") -> Iterator[Transaction]:
        """Open a transaction that commits only if the disk has room and no lock was lost.

        `changes` tells the cache how much of what it has read the commit may make obsolete:
        "content" (profiles, proteins and networks, and so everything), "tables" (the properties of
        organisms and families, traits and trees) or "results" (only runs).
        """
        with self.session(write=True) as session:
            with session.begin_transaction(self._metadata) as opened, self._interruptible():
                tx = Transaction(opened)
                yield tx
                self.check_disk_space("The next write", tx.entities)
                self._check_lock_is_held()
            # A transaction that changes nothing makes no commit. Its bookmark would then name the
            # commit of somebody else, which the cache must not take for ours.
            if self.cache and (tx.entities or tx.sets_new_values):
                self.cache.note_own_commit(_last_bookmark(session), changes)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Hold the study's lock: no other command, on any host, can load or read inputs meanwhile.

        The lock is a node that is created under a uniqueness constraint and never committed. So it
        stores nothing, and it ends if its holder dies. Calls may be nested. If the lock's
        connection drops, the next commit and the end of the block raise an error.
        """
        with self._locking_mutex:
            if self._lock_transaction:
                yield
                return
            message = "Waiting for another command on this study."
            notice = threading.Timer(_SECONDS_BEFORE_NOTICE, log.info, [message])
            with self.session(write=True) as session:
                tx = session.begin_transaction(self._metadata)
                notice.start()
                try:
                    with self._interruptible():
                        tx.run(_CYPHER["lock"]).consume()
                    notice.cancel()
                    self._lock_transaction = tx
                    yield
                    self._check_lock_is_held()
                finally:
                    notice.cancel()
                    self._lock_transaction = None
                    with suppress(DriverError, Neo4jError):
                        tx.close()

    def _check_lock_is_held(self) -> None:
        """Raise an error if we took the lock and its transaction has died since."""
        with self._lock_check_mutex:
            try:
                if self._lock_transaction:
                    self._lock_transaction.run(_CYPHER["ping"]).consume()
            except (DriverError, Neo4jError) as error:
                raise PhylomotifError(
                    "The study's lock was lost with its connection, so another command may have "
                    "changed the data. What was committed is safe. Repeat the command."
                ) from error

    def check_disk_space(self, task: str, entities: int) -> None:
        """Refuse to write this many nodes and relationships if a managed server's disk would fill.

        `task` is the subject of the error's first sentence, such as "This load".
        """
        if self.folder:
            disk.check_space(self.folder, task, entities)

    @cached_property
    def _max_entities(self) -> int | None:
        """The nodes and relationships that fit one transaction, or None if the server won't say."""
        with suppress(PhylomotifError):
            (limit,) = self.column(_CYPHER["transaction_memory"])  # such as "2.10GiB"
            number = limit.rstrip("BKMGTi")
            unit = limit.removeprefix(number)
            return int(float(number) * _BYTES_PER_UNIT[unit]) // _HEAP_BYTES_PER_ENTITY
        return None

    def check_transaction_size(self, task: str, entities: int, remedy: str) -> None:
        """Refuse a transaction of this many nodes and relationships if it would exhaust the heap.

        The error begins with `task` and ends with `remedy`.
        """
        if self._max_entities and entities > self._max_entities:
            raise PhylomotifError(
                f"{task} needs {entities:,} nodes and relationships in one transaction, and this "
                f"server holds {self._max_entities:,}. {remedy}"
            )


def _last_bookmark(session: neo4j.Session) -> str:
    return " ".join(sorted(session.last_bookmarks().raw_values))
