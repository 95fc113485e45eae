"""Sessions, transactions and the study-wide lock."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import neo4j
from neo4j.exceptions import AuthError, DriverError, Neo4jError

from phylomotif.errors import PhylomotifError
from phylomotif.notices import log

_BATCH = 5000
#: Heap that one new node or relationship takes until its transaction commits, with a margin.
_BYTES_PER_ENTITY = 2000
_UNITS = {"B": 0, "KiB": 10, "MiB": 20, "GiB": 30, "TiB": 40}


@dataclass(frozen=True)
class Transaction:
    """Writes that commit together or not at all."""

    inner: neo4j.Transaction

    def run(self, query: str, /, **parameters: Any) -> list[neo4j.Record]:
        return list(self.inner.run(query, parameters))

    def batches(self, query: str, rows: Sequence[Any], /, **parameters: Any) -> None:
        """Run a query that unwinds `$rows`, a few thousand rows at a time."""
        for first in range(0, len(rows), _BATCH):
            self.run(query, rows=rows[first : first + _BATCH], **parameters)


class Database:
    """One Neo4j database. Nothing is retried, so a dead server is reported at once."""

    def __init__(self, uri: str, auth: tuple[str, str], name: str = "neo4j") -> None:
        self.uri, self.auth, self.name = uri, auth, name
        self._locked = False
        try:
            self._driver = neo4j.GraphDatabase.driver(
                uri, auth=auth, telemetry_disabled=True, notifications_min_severity="OFF"
            )
        except (DriverError, ValueError) as error:
            raise PhylomotifError(
                f"{uri!r} is not a Neo4j address. Set NEO4J_URI like bolt://localhost:7687."
            ) from error

    def close(self) -> None:
        self._driver.close()

    @contextmanager
    def session(self, *, write: bool) -> Iterator[neo4j.Session]:
        """A driver session whose failures become PhylomotifError."""
        mode = neo4j.WRITE_ACCESS if write else neo4j.READ_ACCESS
        try:
            with self._driver.session(database=self.name, default_access_mode=mode) as session:
                yield session
        except AuthError as error:
            raise PhylomotifError(
                f"{self.uri} refused the password of {self.auth[0]!r}. Check NEO4J_USERNAME and "
                "NEO4J_PASSWORD, or for a workspace its neo4j-password file."
            ) from error
        except Neo4jError as error:
            if error.code == "Neo.ClientError.Statement.AccessMode":
                raise PhylomotifError(
                    "This query would change the database. Add --write to allow that."
                ) from error
            raise PhylomotifError(f"Neo4j says: {error.message}") from error
        except DriverError as error:
            raise PhylomotifError(
                f"Neo4j at {self.uri} does not answer. What was committed is safe. "
                "Check that the server runs, and repeat the command."
            ) from error

    def read(self, query: str, /, **parameters: Any) -> list[neo4j.Record]:
        with self.session(write=False) as session:
            return list(session.run(query, parameters))

    def column(self, query: str, /, **parameters: Any) -> list[Any]:
        """The first value of each record of a read."""
        return [record[0] for record in self.read(query, **parameters)]

    def write(self, query: str, /, **parameters: Any) -> list[neo4j.Record]:
        with self.transaction() as tx:
            return tx.run(query, **parameters)

    @contextmanager
    def transaction(self) -> Iterator[Transaction]:
        with self.session(write=True) as session, session.begin_transaction() as tx:
            yield Transaction(tx)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep every other phylomotif command, on any host, from loading or reading inputs.

        The lock is an uncommitted node under a uniqueness constraint, so it stores nothing and
        ends with its holder. It may be nested.
        """
        if self._locked:
            yield
            return
        notice = threading.Timer(3, log.info, ["Waiting for another command on this study."])
        with self.session(write=True) as session:
            tx = session.begin_transaction()
            notice.start()
            try:
                tx.run("CREATE (:Lock {id: 0})").consume()
                notice.cancel()
                self._locked = True
                yield
            finally:
                notice.cancel()
                self._locked = False
                with suppress(DriverError, Neo4jError):
                    tx.close()

    @cached_property
    def capacity(self) -> int | None:
        """How many nodes and relationships one transaction can hold, if the server tells."""
        with suppress(PhylomotifError):
            (limit,) = self.column(
                "SHOW SETTINGS 'dbms.memory.transaction.total.max' YIELD value RETURN value"
            )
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
