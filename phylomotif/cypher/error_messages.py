"""Turning the errors of Neo4j and its driver into messages that give the cause and the way out."""

import re
import ssl
from collections.abc import Iterator
from pathlib import Path

from neo4j.exceptions import AuthError, ConfigurationError, DriverError, Neo4jError

from phylomotif.cypher import disk

#: The oldest Neo4j that is accepted. It is the long-term release that phylomotif installs and is
#: tested on, and the queries use syntax that early releases of Neo4j 5 lack.
MIN_SERVER_VERSION = (5, 26)

#: The error codes with which a running server says that the database itself has stopped.
_DATABASE_STOPPED = re.compile(
    r"Neo\.DatabaseError\.Transaction\..*|.*\.(DatabaseUnavailable|DatabaseNotFound|OutOfDiskSpace)"
)


def server_too_old(uri: str, version: str = "too old") -> str:
    """Return the message for an outdated server. `version` completes "The Neo4j at URI is ..."."""
    oldest = ".".join(map(str, MIN_SERVER_VERSION))
    remedy = "Upgrade it, or use --workspace for a server of phylomotif's own."
    return f"The Neo4j at {uri} is {version}, and phylomotif needs {oldest} or later. {remedy}"


def describe(error: DriverError | Neo4jError, uri: str, user: str, folder: Path | None) -> str:
    """Return the message to show for an error.

    A `Neo4jError` is an answer of the server, and a `DriverError` means that no answer came.
    `folder` is the workspace of a managed server, or None for the user's own server.
    """
    if isinstance(error, AuthError):
        return (
            f"{uri} refused the password of {user!r}. Check NEO4J_USERNAME and NEO4J_PASSWORD, or "
            "for a workspace its neo4j-password file."
        )
    if isinstance(error, Neo4jError):
        code = error.code or ""
        if code == "Neo.ClientError.Statement.AccessMode":
            return "This query would change the database. Add --write to allow that."
        if folder and (_DATABASE_STOPPED.fullmatch(code) or "critical error" in str(error.message)):
            return f"Neo4j has stopped this study's database. {disk.repair_advice(folder)}"
        # A mistake in a statement is not the disk's doing, even if the disk is full.
        if folder and "ClientError.Statement" not in code and disk.is_full(folder):
            return f"Neo4j could not write. {disk.repair_advice(folder)}"
        return f"Neo4j says: {error.message}"
    if folder and disk.is_full(folder):
        return f"Neo4j at {uri} does not answer. {disk.repair_advice(folder)}"
    mismatch = None if folder else _describe_protocol_mismatch(error, uri)
    remedy = "What was committed is safe. Check that it runs, and repeat the command."
    return mismatch or f"Neo4j at {uri} does not answer. {remedy}"


def _describe_protocol_mismatch(error: DriverError, uri: str) -> str | None:
    """Return a message if something listens at `uri` but speaks another protocol, or else None."""
    causes = list(_error_chain(error))
    messages = " ".join(map(str, causes))
    # A scheme is "bolt" or "neo4j", followed by "+s" or "+ssc" if the connection is to use TLS.
    scheme, _, tls_suffix = uri.partition("://")[0].partition("+")
    if any(isinstance(cause, ssl.SSLCertVerificationError) for cause in causes):
        return (
            f"The TLS certificate of {uri} is not trusted. Have it signed for this host, or accept "
            f"a self-signed one with {scheme}+ssc:// in NEO4J_URI."
        )
    has_tls_error = any(isinstance(cause, ssl.SSLError) for cause in causes)
    if has_tls_error or "encrypted connection" in messages:
        return f"{uri} answers, but not with TLS. If it has none, set NEO4J_URI to {scheme}://..."
    if "looks like HTTP" in messages:
        return f"{uri} is Neo4j's web port. Set NEO4J_URI to its Bolt port, usually 7687."
    if isinstance(error, ConfigurationError) or "protocol version" in messages:
        return server_too_old(uri)
    if "handshake" in messages and not tls_suffix:
        return (
            f"{uri} took the connection and closed it, as a server that requires TLS does. Set "
            f"NEO4J_URI to {scheme}+s://..., or {scheme}+ssc://... for a self-signed certificate."
        )
    return None


def _error_chain(error: BaseException | None) -> Iterator[BaseException]:
    """Yield an error and all that caused it, including the members of exception groups."""
    while error is not None:
        yield error
        for member in getattr(error, "exceptions", ()):
            yield from _error_chain(member)
        error = error.__cause__
