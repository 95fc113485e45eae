"""Replacing a workspace's database, such that a kill at any moment leaves the old or the new one.

Restoring a backup and importing a large load both go through these steps:

1. The new database is built in a `staging_folder`.
2. `commit_swap` renames its data to the folder "successor". That one rename decides the swap.
3. `finish_swap` moves the successor into place. Every start of the server calls it too, in case a
   swap was interrupted.
4. Once the server runs, `run_pending_queries` adds what the importer could not write.

Callers hold `Workspace.management_lock`, and the server is stopped for steps 2 and 3.
"""

import json
import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from phylomotif.cypher import cache, schema
from phylomotif.cypher.connection import Database
from phylomotif.server.workspace import Workspace

Queries = Sequence[str]

_STAGING_PREFIX = "staging-"
#: These files hold the queries for step 4, each as a JSON list. `_SCHEMA_FILE` has those that make
#: indexes and constraints, and `_CORRECTIONS_FILE` those that set values.
_SCHEMA_FILE, _CORRECTIONS_FILE = "schema-to-create.json", "corrections-to-run.json"


@contextmanager
def staging_folder(workspace: Workspace) -> Iterator[Path]:
    """Yield a temporary home folder for Neo4j, on the same disk as the workspace's database."""
    home = workspace.home
    home.mkdir(exist_ok=True)
    with TemporaryDirectory(prefix=_STAGING_PREFIX, dir=home, ignore_cleanup_errors=True) as folder:
        yield Path(folder)


def commit_swap(
    workspace: Workspace, staged: Path, statements: Queries = (), corrections: Queries = ()
) -> None:
    """Make the database in the folder `staged` the workspace's own.

    Two lists of queries are saved to run after the next start. The `statements` create its indexes
    and constraints, and the `corrections` set values that could not be imported.
    """
    finish_swap(workspace, keep=staged)
    for name, queries in ((_SCHEMA_FILE, statements), (_CORRECTIONS_FILE, corrections)):
        with (staged / "data" / name).open("w") as file:
            json.dump(list(queries), file)
            file.flush()
            os.fsync(file)
    (staged / "data").rename(workspace.successor)
    finish_swap(workspace, keep=staged)


def finish_swap(workspace: Workspace, *, keep: Path | None = None) -> None:
    """Move a committed successor into place, and delete every staging folder except `keep`.

    If this is interrupted, calling it again completes the work.
    """
    if workspace.successor.exists():
        cache.GraphCache(workspace.cache).clear()
        for pattern in ("databases/*/", "transactions/*/", _SCHEMA_FILE, _CORRECTIONS_FILE):
            for source in sorted(workspace.successor.glob(pattern)):
                target = workspace.home / "data" / source.relative_to(workspace.successor)
                if target.is_dir():
                    shutil.rmtree(target)
                target.parent.mkdir(parents=True, exist_ok=True)
                source.replace(target)
        shutil.rmtree(workspace.successor)
    for folder in set(workspace.home.glob(f"{_STAGING_PREFIX}*")) - {keep}:
        shutil.rmtree(folder, ignore_errors=True)


def run_pending_queries(workspace: Workspace, db: Database) -> None:
    """Run the queries that `commit_swap` saved, if any are left, and delete their files."""
    corrections_file = workspace.home / "data" / _CORRECTIONS_FILE
    if corrections_file.exists():
        for query in json.loads(corrections_file.read_text()):
            db.write(query)
        corrections_file.unlink()
    schema_file = workspace.home / "data" / _SCHEMA_FILE
    if schema_file.exists():
        schema.create_indexes(db, json.loads(schema_file.read_text()))
        schema_file.unlink()
