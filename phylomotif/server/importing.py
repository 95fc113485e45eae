"""Running Neo4j's offline importer, which builds a new database from CSV files.

`study/bulk.py` calls this while it has the server to itself and holds `Workspace.management_lock`.
"""

import json
from collections.abc import Sequence
from pathlib import Path

from phylomotif.server import java, lifecycle
from phylomotif.server.workspace import Workspace


def last_commit(workspace: Workspace) -> int | None:
    """Return the number of a stopped database's last commit, or None after an unclean shutdown."""
    output = java.run_admin(workspace.home, "info", "neo4j", "--format=json")
    info = json.loads(output.splitlines()[-1])
    return int(info["lastCommittedTransaction"]) if info["recoveryRequired"] == "false" else None


def build(folder: Path, arguments: Sequence[str]) -> None:
    """Build a database in ``folder/data`` from the CSV files in `folder` that `arguments` name."""
    lifecycle.write_settings(folder)
    java.run_admin(folder, "import", "full", "neo4j", *arguments)
