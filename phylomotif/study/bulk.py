"""Storing a large load with Neo4j's offline importer, which is much quicker than transactions.

The importer can only make a new database. So it is given all that the study holds together with the
new data, and the new database then takes the old one's place. That needs a workspace's managed
server, which is stopped meanwhile. If an import is not possible, loading.py uses transactions.

An *entity* is a node or a relationship.
"""

import json
import shutil
from collections.abc import Callable, Iterable

from phylomotif.compute.budget import MB
from phylomotif.cypher import cache, disk, schema
from phylomotif.cypher.connection import Database
from phylomotif.cypher.import_files import ImportFiles, NotImportable, graph_size
from phylomotif.cypher.organism_graph import Batch
from phylomotif.errors import PhylomotifError
from phylomotif.notices import log
from phylomotif.server import java, lifecycle, swapping
from phylomotif.server.workspace import Workspace
from phylomotif.study.opening import Study

Batches = Iterable[Batch]

#: The smallest load for the importer. `MIN_ENTITIES_IF_NEW` is for a new study: transactions write
#: about this many entities in the time that the importer takes to start.
#: `MIN_ENTITIES_WITH_RESTART` is for an existing study, and also allows for restarting its server.
#: Both affect only speed, since the importer and transactions give the same graph.
MIN_ENTITIES_IF_NEW, MIN_ENTITIES_WITH_RESTART = 150_000, 700_000
#: Estimates of disk space. `_FILE_BYTES_PER_ENTITY` is for each entity in the importer's input
#: files, and `_LOG_BYTES` is for the whole transaction log that the importer makes.
_FILE_BYTES_PER_ENTITY, _LOG_BYTES = 40, 300 * MB


def is_quicker(study: Study, db: Database | None, entities: int) -> bool:
    """Tell whether the importer would store this many entities sooner than transactions would.

    The answer is also False on the user's own server, or if the disk lacks room for an import. `db`
    is None if the study has no database yet. Otherwise the stored graph must be copied too, so the
    load must be over twice as large as that graph.
    """
    min_entities = MIN_ENTITIES_WITH_RESTART if db else MIN_ENTITIES_IF_NEW
    if study.workspace is None or entities < min_entities:
        return False
    stored = graph_size(db) if db else 0
    bytes_per_entity = disk.STORE_BYTES_PER_ENTITY + _FILE_BYTES_PER_ENTITY
    needed_bytes = disk.RESERVED_BYTES + _LOG_BYTES + bytes_per_entity * (stored + entities)
    folder = study.workspace.path
    nearest_existing = next(path for path in (folder, *folder.parents) if path.exists())
    return entities > 2 * stored and needed_bytes < shutil.disk_usage(nearest_existing).free


def load(
    study: Study, bookmark: str | None, batches: Batches, on_first_load: Callable[[], None]
) -> bool:
    """Import all the batches and return True, or leave the study as it was and return False.

    Parameters
    ----------
    bookmark
        The commit at which the batches were checked against the graph. It is None if the
        study had no database. If the graph has changed since, nothing is imported.
    on_first_load
        A function that is called if this load made the study's database, as soon as the server
        runs and before any other command can reach it.
    """
    workspace = study.managed_workspace
    db = study.db if bookmark else None
    if study.create:
        workspace.create()
    workspace.require()
    with workspace.exclusive_if_free() as is_alone:
        if not is_alone:
            log.info("Another command is using the server, so this load takes longer.")
            return False
        with workspace.management_lock():
            # If the study had no database when the batches were checked, it must still have none.
            is_loaded = bool(db or study.is_new) and _import(study, db, bookmark, batches)
            if is_loaded and not db:
                study.start()
                on_first_load()
            return is_loaded


def _import(study: Study, db: Database | None, bookmark: str | None, batches: Batches) -> bool:
    """Build a database from `db` and the batches, swap it in, and tell whether that succeeded."""
    workspace = study.managed_workspace
    with swapping.staging_folder(workspace) as staged:
        files = ImportFiles(staged)
        try:
            if db:
                files.copy_graph(db)
            else:
                files.create("Workspace", {"tool": ["phylomotif"], "format": [schema.FORMAT]})
            schema_statements = schema.index_statements(db) if db else schema.INDEX_STATEMENTS
            family_nodes: dict[str, int] = {}
            for batch in batches:
                batch.write_organisms(files)
                batch.write_shared(files, family_nodes)
            importer_arguments = files.finish()
        except NotImportable as obstacle:
            log.info("Neo4j's importer cannot keep %s, so this load takes longer.", obstacle)
            return False
        log.info("Importing%s.", ", while the server pauses" if db else "")
        study.close()
        lifecycle.stop(workspace)
        try:
            # Look for edits only now, when the stopped server can accept no further one. A
            # bookmark that cannot be read counts as an edit, since no commit has the number -1.
            if bookmark and _last_commit(workspace) != (cache.commit_number(bookmark) or -1):
                log.info("The graph was edited meanwhile, so this load takes longer.")
                return False
            lifecycle.write_settings(staged)
            java.run_admin(staged, "import", "full", "neo4j", *importer_arguments)
        except PhylomotifError as error:
            log.warning("%s\nThe study is as it was. Loading in the slower way.", error)
            return False
        swapping.commit_swap(workspace, staged, schema_statements, sorted(files.corrections))
    return True


def _last_commit(workspace: Workspace) -> int | None:
    """Return the number of a stopped database's last commit, or None after an unclean shutdown."""
    output = java.run_admin(workspace.home, "info", "neo4j", "--format=json")
    info = json.loads(output.splitlines()[-1])
    return int(info["lastCommittedTransaction"]) if info["recoveryRequired"] == "false" else None
