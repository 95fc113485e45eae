"""Opening a study, which is a workspace with a managed Neo4j or a database on the user's server."""

import os
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache, cached_property, wraps
from pathlib import Path
from typing import Any, TypeVar, cast

from phylomotif.compute import budget
from phylomotif.compute.blocks import allowed_threads
from phylomotif.compute.context import temporarily_set
from phylomotif.compute.disk_cache import DiskCache
from phylomotif.compute.reuse import active_cache, digest
from phylomotif.cypher import schema
from phylomotif.cypher.cache import GraphCache
from phylomotif.cypher.connection import Database
from phylomotif.errors import PhylomotifError
from phylomotif.notices import log
from phylomotif.server import lifecycle, swapping
from phylomotif.server.distribution import download_folder, make_cache_folder
from phylomotif.server.workspace import Workspace
from phylomotif.study.warming import start_compiling

F = TypeVar("F", bound=Callable[..., Any])


def find_workspace(path: Path | str | None) -> Workspace:
    """Return the workspace at `path`, or else at $PHYLOMOTIF_WORKSPACE or ./phylomotif-data."""
    return Workspace.at(path or os.environ.get("PHYLOMOTIF_WORKSPACE") or "phylomotif-data")


class Study(AbstractContextManager["Study"]):
    """One graph of genomes, traits and results, and the first argument of every API function.

    It connects when it is first used, and starts the workspace's server if need be. Closing it
    leaves that server running.

    Parameters
    ----------
    workspace
        The study's folder. If none is given and NEO4J_URI is set, the NEO4J_* variables name the
        user's own server, and the attribute `workspace` is None.
    create
        Whether to make the study if it does not exist.
    threads
        How many threads analyses use. The default is all the cores that this process may use.
    scheduler
        The address of a Dask scheduler, whose cluster then runs the long analyses.
    """

    def __init__(
        self,
        workspace: Path | str | None = None,
        *,
        create: bool = False,
        threads: int | None = None,
        scheduler: str | None = None,
    ) -> None:
        if threads is not None and threads < 1:
            raise PhylomotifError(f"--threads is {threads}. Give 1 or more.")
        is_on_user_server = workspace is None and os.environ.get("NEO4J_URI")
        self.workspace = None if is_on_user_server else find_workspace(workspace)
        self.create = create
        self.threads, self.scheduler = threads or budget.available_cores(), scheduler
        if create:
            start_compiling()

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Close the connection if there is one. The next use of `db` connects again."""
        # `cached_property` keeps the connection in the instance's dictionary.
        if db := vars(self).pop("db", None):
            db.close()

    @property
    def is_new(self) -> bool:
        """Whether this is a workspace that has no database yet."""
        return self.workspace is not None and not self.workspace.has_database

    @property
    def managed_workspace(self) -> Workspace:
        """The workspace, for an action that needs one. On the user's server, this is an error."""
        if self.workspace is None:
            remedy = "Name one with --workspace."
            raise PhylomotifError(f"This is for a workspace's own server. {remedy}")
        return self.workspace

    @cached_property
    def db(self) -> Database:
        """The connection to the study's database, which is opened at the first use."""
        if self.workspace is None:
            with _closed_on_error(_connect_to_user_server(self.cache)) as db:
                schema.check_server(db)
                schema.prepare(db, create=self.create)
                return db
        if self.create:
            self.workspace.create()
        self.workspace.require()
        with self.workspace.management_lock():
            return self.start()

    def start(self) -> Database:
        """Start the workspace's server unless it is running, and connect `db` to it.

        The caller must hold `Workspace.management_lock`.
        """
        workspace = self.managed_workspace
        uri = lifecycle.start(workspace, with_browser=False).uri
        login = "neo4j", workspace.password
        with _closed_on_error(Database(uri, login, folder=workspace.path, cache=self.cache)) as db:
            swapping.run_pending_queries(workspace, db)
            schema.prepare(db, create=True)
        vars(self)["db"] = db
        return db

    @property
    def cache(self) -> GraphCache:
        """The cache of what was read from the graph. Its folder may be deleted at any time."""
        if self.workspace:
            return GraphCache(self.workspace.cache)
        address = [os.environ.get(f"NEO4J_{name}") for name in ("URI", "USERNAME", "DATABASE")]
        return GraphCache(download_folder() / f"study-{digest(address)}")

    @property
    def scratch(self) -> Path:
        """A folder for work in progress, which only this user can read. It is made if need be."""
        parent = self.workspace.path if self.workspace else make_cache_folder(download_folder())
        folder = parent / "scratch"
        folder.mkdir(mode=0o700, exist_ok=True)
        return folder


@cache
def code_hash() -> str:
    """Return a hash of the package's source, so that no work of another version is reused."""
    sources = sorted(Path(__file__).parent.parent.rglob("*.py"))
    return digest(*map(Path.read_bytes, sources))


def uses_server(function: F) -> F:
    """Decorate an API function whose first argument is a study.

    While the function runs, the workspace is marked as in use, so that commands such as `db stop`
    wait for it. The function also runs with the study's number of threads and with its cache of
    computed results, which compute/reuse.py describes.
    """

    @wraps(function)
    def wrapper(study: Study, *arguments: Any, **options: Any) -> Any:
        workspace = study.workspace
        search_cache = DiskCache(study.cache.folder / "work", code_hash())
        with (
            workspace.usage_lock() if workspace and workspace.exists() else nullcontext(),
            temporarily_set(active_cache, search_cache.get_or_compute),
            temporarily_set(allowed_threads, study.threads),
        ):
            return function(study, *arguments, **options)

    return cast(F, wrapper)


@contextmanager
def _closed_on_error(db: Database) -> Iterator[Database]:
    """Close a new connection if the `with` fails, and otherwise leave it open."""
    try:
        yield db
    except BaseException:
        db.close()
        raise


def _connect_to_user_server(cache: GraphCache) -> Database:
    """Connect to the database that the NEO4J_* environment variables name."""
    uri = os.environ["NEO4J_URI"]
    if "@" in uri:
        raise PhylomotifError("NEO4J_URI holds a login. Use NEO4J_USERNAME and NEO4J_PASSWORD.")
    if unset := [name for name in ("NEO4J_USERNAME", "NEO4J_PASSWORD") if name not in os.environ]:
        remedy = "Set that too, or use --workspace."
        raise PhylomotifError(f"NEO4J_URI is set, but not {' or '.join(unset)}. {remedy}")
    name = os.environ.get("NEO4J_DATABASE") or "neo4j"
    log.info("Using your own server from NEO4J_URI: %s, database %s.", uri, name)
    login = os.environ["NEO4J_USERNAME"], os.environ["NEO4J_PASSWORD"]
    return Database(uri, login, name, cache=cache)
