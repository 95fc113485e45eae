"""`db install`: downloading Neo4j, and preparing it to start quickly."""

from pathlib import Path
from tempfile import TemporaryDirectory

from phylomotif.notices import log, silencing_notices
from phylomotif.server import class_archive, distribution, java, lifecycle
from phylomotif.server.workspace import Workspace
from phylomotif.study.opening import Study


def install_neo4j() -> None:
    """Download Neo4j, and archive the classes that its server loads for a new, empty study."""
    jars = distribution.install()
    if class_archive.archive_path().exists():
        return
    log.info("Preparing Neo4j to start faster, which takes about half a minute.")
    with TemporaryDirectory(prefix="phylomotif-") as folder, silencing_notices():
        class_list = Path(folder, "classes.txt")
        workspace = Workspace.at(Path(folder, "study"))
        workspace.create()
        try:
            with workspace.management_lock():
                lifecycle.start(workspace, java_flags=[f"-XX:DumpLoadedClassList={class_list}"])
            with Study(workspace.path) as study:
                study.db.read("MATCH (n)-[r]->() RETURN n, count(r) ORDER BY n.id")
        finally:
            lifecycle.stop(workspace)
        is_written = class_archive.write_archive(java.command(jars[:-1]), class_list)
    if not is_written:
        log.warning("Java could not archive Neo4j's classes, so it starts at its usual speed.")
