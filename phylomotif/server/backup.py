"""Writing and restoring backups: zip files that hold Neo4j's own dump and the format version.

`dump` and `restore` stop the server, so their callers must be inside `lifecycle.exclusive_access`.
"""

import json
import tempfile
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from phylomotif.cypher import schema
from phylomotif.errors import PhylomotifError
from phylomotif.files import open_output
from phylomotif.server import java, lifecycle, swapping
from phylomotif.server.workspace import Workspace

#: The files in a backup: `_MANIFEST` holds the format version, and `_DUMP` holds the database.
_MANIFEST, _DUMP = "phylomotif.json", "neo4j.dump"


def dump(workspace: Workspace, file: Path) -> None:
    """Stop the server and write its database to `file`, which only its owner can read."""
    lifecycle.stop(workspace)
    with tempfile.TemporaryDirectory(dir=workspace.home) as folder:
        java.run_admin(workspace.home, "dump", "neo4j", f"--to-path={folder}")
        with open_output(file, private=True) as stream, ZipFile(stream, "w") as archive:
            archive.writestr(_MANIFEST, json.dumps({"format": schema.FORMAT}))
            archive.write(Path(folder, _DUMP), _DUMP)


def check(file: Path) -> None:
    """Refuse a file unless it is an undamaged backup in a format that this version reads."""
    try:
        with ZipFile(file) as archive:
            schema.check_format(json.loads(archive.read(_MANIFEST))["format"])
            # testzip returns the name of the first damaged member, or None.
            if archive.testzip() or _DUMP not in archive.namelist():
                raise BadZipFile
    except (BadZipFile, KeyError, ValueError) as error:
        remedy = "Give a file made by `phylomotif db backup`."
        raise PhylomotifError(f"{file} is damaged or is not a backup. {remedy}") from error


def restore(workspace: Workspace, file: Path) -> None:
    """Load a backup into a staging folder, and only then swap it for the workspace's database."""
    with swapping.staging_folder(workspace) as staged, ZipFile(file) as archive:
        archive.extract(_DUMP, staged)
        lifecycle.write_settings(staged)
        java.run_admin(staged, "load", "neo4j", f"--from-path={staged}")
        # Neo4j's "system" database may be damaged too. These empty folders replace it in the swap,
        # and Neo4j then creates it anew.
        for folder in ("databases", "transactions"):
            (staged / "data" / folder / "system").mkdir(exist_ok=True)
        lifecycle.stop(workspace)
        swapping.commit_swap(workspace, staged)
