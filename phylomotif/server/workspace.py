"""The workspace: the folder that holds one study and its own Neo4j.

Commands that run at the same time coordinate through three lock files in the folder:

- `Workspace.management_lock` is held while the server is started or stopped.
- `Workspace.usage_lock` is shared by loads and analyses. A command that stops the server takes it
  exclusively, and so waits for them.
- `Workspace.analyse_lock` lets only one `analyse` run at a time.

The lock on the study's data is another one, which lives in the database: see `Database.locked`.
"""

import secrets
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import Self, TextIO

from filelock import FileLock, Timeout

from phylomotif.compute.context import temporarily_set
from phylomotif.errors import PhylomotifError
from phylomotif.files import open_output
from phylomotif.notices import log

#: The open file of each usage lock that the current command holds, by the workspace's path.
_USAGE_LOCKS: ContextVar[dict[Path, TextIO]] = ContextVar("usage_locks")


@contextmanager
def file_lock(lock_file: Path, holder: str) -> Iterator[None]:
    """Hold a file lock, and log a notice if getting it takes over a second.

    `holder` completes the notice "Waiting for ...".
    """
    lock = FileLock(lock_file)
    try:
        acquired = lock.acquire(timeout=1)
    except Timeout:
        log.info("Waiting for %s.", holder)
        acquired = lock.acquire()
    with acquired:
        yield


class Workspace:
    """A workspace, which need not exist yet.

    Attributes
    ----------
    path
        The folder. Its path is absolute and has no symbolic links.
    home
        Neo4j's home folder, with its settings, its logs and the database in ``data``.
    successor
        The folder of a new database that is about to replace the old one: see `swapping`.
    cache
        The folder for what was read or computed earlier. It may be deleted at any time.
    genome_cache
        The folder for the genes and calls of single assemblies, which may be deleted too. It is
        filled while they are read, which may be before the workspace exists.
    server_file
        The file that records the running server: see `lifecycle.Server`.
    password_file
        The file with the server's password. Its presence marks the folder as a workspace.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self.home = path / "neo4j"
        self.successor = self.home / "successor"
        self.cache = path / "cache"
        self.genome_cache = path / "genome-cache"
        self.server_file = path / "server.json"
        self.password_file = path / "neo4j-password"

    @classmethod
    def at(cls, path: Path | str) -> Self:
        """Return the workspace at a path that may be relative or begin with "~"."""
        return cls(Path(path).expanduser().resolve())

    @property
    def password(self) -> str:
        """The password of the server's user, "neo4j"."""
        return self.password_file.read_text().strip()

    @property
    def has_database(self) -> bool:
        """Whether a server was ever started here, or a database was imported or restored."""
        return (self.home / "data").exists() or self.successor.exists()

    def exists(self) -> bool:
        """Tell whether the folder has been made a workspace."""
        return self.password_file.exists()

    def require(self) -> None:
        """Raise an error unless the workspace exists."""
        if not self.exists():
            raise PhylomotifError(
                f"There is no workspace at {self.path}. Name yours with --workspace, or make one "
                "with `phylomotif load ...` or `phylomotif demo`."
            )

    def create(self) -> None:
        """Make a new or empty folder into a workspace that only its owner can read.

        A folder that is a workspace already is left as it is.
        """
        if self.exists():
            return
        self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        # Another command may be creating this workspace right now. Its lock files and its draft of
        # the password have "neo4j-" in their names, and once it is done the workspace exists.
        has_other_files = any(
            "neo4j-" not in entry.name and entry != self.genome_cache
            for entry in self.path.iterdir()
        )
        if has_other_files and not self.exists():
            remedy = "Give --workspace a new or empty folder."
            raise PhylomotifError(f"{self.path} holds other files and is not a workspace. {remedy}")
        self.path.chmod(0o700)
        with self.management_lock():
            if not self.exists():
                with open_output(self.password_file, private=True) as stream:
                    stream.write(secrets.token_hex(16).encode())
                log.info("Made the workspace %s.", self.path)

    def management_lock(self) -> AbstractContextManager[None]:
        """Keep other commands from starting or stopping the server."""
        return file_lock(self.path / "neo4j-lock", "another command that is managing Neo4j")

    def analyse_lock(self) -> AbstractContextManager[None]:
        """Keep a second `analyse` from loading its files while this one needs the study."""
        return file_lock(self.path / "neo4j-analyse", "another `analyse` on this workspace")

    @contextmanager
    def usage_lock(self, *, exclusive: bool = False) -> Iterator[None]:
        """Share the server with other loads and analyses or, with `exclusive`, wait until they end.

        Calls that share the server may be nested.
        """
        import fcntl  # Windows lacks this module, but can still use a server of the user's own.

        if not exclusive and self.path in _USAGE_LOCKS.get({}):
            yield
            return
        mode = fcntl.LOCK_EX if exclusive else fcntl.LOCK_SH
        holder = "a running load or analysis" if exclusive else "a command that manages Neo4j"
        with (self.path / "neo4j-users").open("a+") as file:
            try:
                fcntl.flock(file, mode | fcntl.LOCK_NB)
            except BlockingIOError:
                log.info("Waiting for %s.", holder)
                fcntl.flock(file, mode)
            with temporarily_set(_USAGE_LOCKS, {**_USAGE_LOCKS.get({}), self.path: file}):
                yield

    @contextmanager
    def exclusive_if_free(self) -> Iterator[bool]:
        """Take the usage lock exclusively if no other command shares it, and yield whether we did.

        This does not wait for other loads and analyses. Afterwards the lock is shared again.
        """
        import fcntl

        with self.usage_lock():
            file = _USAGE_LOCKS.get()[self.path]
            is_exclusive = False
            try:
                with suppress(BlockingIOError):
                    fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    is_exclusive = True
                yield is_exclusive
            finally:
                fcntl.flock(file, fcntl.LOCK_SH)
