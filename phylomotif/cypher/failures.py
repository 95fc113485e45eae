"""Saying why Neo4j failed, and what to do about it."""

import re
import ssl
from collections.abc import Iterator
from pathlib import Path

from neo4j.exceptions import AuthError, ConfigurationError, DriverError, Neo4jError

from phylomotif.cypher import disk

OLDEST_SERVER = (5, 26)

_STOPPED = re.compile(
    r"Neo\.DatabaseError\.Transaction\..*|.*\.(DatabaseUnavailable|DatabaseNotFound|OutOfDiskSpace)"
)


def too_old(uri: str, version: str = "too old") -> str:
    oldest = ".".join(map(str, OLDEST_SERVER))
    return (
        f"The Neo4j at {uri} is {version}, and phylomotif needs {oldest} or later. Upgrade it, or "
        "use --workspace for a server of phylomotif's own."
    )


def explain(error: DriverError | Neo4jError, uri: str, user: str, folder: Path | None) -> str:
    """The message for a driver's error. `folder` holds the store, if this is a managed server."""
    if isinstance(error, AuthError):
        return (
            f"{uri} refused the password of {user!r}. Check NEO4J_USERNAME and NEO4J_PASSWORD, or "
            "for a workspace its neo4j-password file."
        )
    if isinstance(error, Neo4jError):
        if error.code == "Neo.ClientError.Statement.AccessMode":
            return "This query would change the database. Add --write to allow that."
        is_fatal = _STOPPED.fullmatch(error.code or "") or "critical error" in str(error.message)
        if folder and is_fatal:
            return f"Neo4j has stopped this study's database. {disk.advice(folder)}"
        if folder and "ClientError.Statement" not in str(error.code) and disk.is_full(folder):
            return f"Neo4j could not write. {disk.advice(folder)}"
        return f"Neo4j says: {error.message}"
    if folder is None and (mismatch := _mismatch(error, uri)):
        return mismatch
    silent = f"Neo4j at {uri} does not answer."
    if folder and disk.is_full(folder):
        return f"{silent} {disk.advice(folder)}"
    return f"{silent} What was committed is safe. Check that it runs, and repeat the command."


def _mismatch(error: DriverError, uri: str) -> str | None:
    """Why a server that does listen at the user's address could not be spoken to."""
    causes = list(_causes(error))
    said, scheme = " ".join(map(str, causes)), uri.partition("://")[0]
    plain = scheme.partition("+")[0]
    if any(isinstance(cause, ssl.SSLCertVerificationError) for cause in causes):
        return (
            f"The TLS certificate of {uri} is not trusted. Have it signed for this host, or accept "
            f"a self-signed one with {plain}+ssc:// in NEO4J_URI."
        )
    if "encrypted connection" in said or any(isinstance(c, ssl.SSLError) for c in causes):
        return f"{uri} answers, but not with TLS. If it has none, set NEO4J_URI to {plain}://..."
    if "looks like HTTP" in said:
        return f"{uri} is Neo4j's web port. Set NEO4J_URI to its Bolt port, usually 7687."
    if isinstance(error, ConfigurationError) or "protocol version" in said:
        return too_old(uri)
    if "handshake" in said and scheme == plain:
        return (
            f"{uri} took the connection and closed it, as a server that requires TLS does. Set "
            f"NEO4J_URI to {plain}+s://..., or {plain}+ssc://... for a self-signed certificate."
        )
    return None


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        for member in getattr(error, "exceptions", ()):
            yield from _causes(member)
        error = error.__cause__
