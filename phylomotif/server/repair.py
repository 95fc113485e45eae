"""Recovering a database whose transaction log ends in a damaged record, as after a full disk.

Neo4j writes each commit to its transaction log first, and replays the log when it starts. It
refuses to start if it cannot read the log to its end.
"""

import shutil
import time
from dataclasses import dataclass
from pathlib import Path
from zipfile import ZipFile

from phylomotif.compute import budget
from phylomotif.cypher import cache, disk
from phylomotif.errors import PhylomotifError
from phylomotif.notices import log
from phylomotif.server import java, lifecycle
from phylomotif.server.workspace import Workspace


@dataclass(frozen=True)
class Recovery:
    """The outcome of `recover`.

    Attributes
    ----------
    saved_logs
        The folder with a copy of the transaction logs as they were.
    discarded_bytes
        How much was cut from the end of the logs.
    store_problems
        The message of Neo4j's consistency check if that failed. Otherwise the list is empty.
    """

    saved_logs: Path
    discarded_bytes: int
    store_problems: list[str]


def recover(workspace: Workspace) -> Recovery:
    """Save a copy of the logs, replay them up to the first damaged record, and check the store.

    The caller must be inside `lifecycle.exclusive_access`. The server is left stopped.
    """
    logs = workspace.home / "data/transactions"
    if not logs.is_dir():
        raise PhylomotifError(f"{workspace.path} has no database to repair. Load or restore one.")
    lifecycle.stop(workspace, kill=True)
    # Later commits will reuse the numbers of those that are cut off, which would fool the cache.
    cache.GraphCache(workspace.cache).clear()
    # Allow the size of the logs twice: for our copy, and for what the recovery itself writes.
    needed_bytes = 2 * sum(path.stat().st_size for path in logs.rglob("*")) + disk.RESERVED_BYTES
    remedy = "Free some space or move the workspace, and repeat the command."
    budget.check_disk("The repair", [(workspace.path, needed_bytes)], remedy)
    saved_logs = workspace.path / f"logs-before-repair-{time.strftime('%Y%m%d-%H%M%S')}"
    shutil.copytree(logs, saved_logs)
    log.info("Copied the transaction logs to %s.", saved_logs)
    discarded_before = _discarded_bytes(workspace)
    try:
        lifecycle.start(workspace, salvage=True)
    finally:
        lifecycle.stop(workspace)
    log.info("Checking the store.")
    try:
        java.run_admin(workspace.home, "check", "neo4j", "--report-path=logs")
        store_problems = []
    except PhylomotifError as error:
        store_problems = [str(error)]
    return Recovery(saved_logs, _discarded_bytes(workspace) - discarded_before, store_problems)


def _discarded_bytes(workspace: Workspace) -> int:
    """Return the bytes that Neo4j has ever cut from the logs. It keeps them in zip files."""
    size = 0
    for path in workspace.home.glob("data/*/neo4j/corrupted-*/*.zip"):
        with ZipFile(path) as archive:
            size += sum(member.file_size for member in archive.infolist())
    return size
