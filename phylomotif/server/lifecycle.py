"""Starting, finding and stopping a workspace's own Neo4j.

The server outlives the command that starts it. Later commands find it through the file server.json
in the workspace. Callers of `start` must hold `Workspace.management_lock`. Callers of `stop` must
also have the server to themselves, which `exclusive_access` ensures.
"""

import hashlib
import json
import secrets
import shlex
import socket
import time
import zlib
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import asdict, dataclass
from itertools import islice
from pathlib import Path
from subprocess import PIPE, Popen, TimeoutExpired

import psutil

from phylomotif.compute import budget
from phylomotif.compute.reuse import digest
from phylomotif.cypher import cache, disk
from phylomotif.cypher.connection import Database
from phylomotif.errors import PhylomotifError
from phylomotif.files import open_output
from phylomotif.notices import log
from phylomotif.server import browser, distribution, java, swapping
from phylomotif.server.workspace import Workspace

#: How long a server may take to start or to stop. It is generous, since recovering a large log or
#: writing a large checkpoint can be slow, and a server that dies is noticed at once.
_MAX_WAIT_SECONDS = 900
#: How long `stop` waits for a server that is still starting, which would not shut down cleanly.
_MAX_STARTUP_WAIT_SECONDS = 10
#: The rounds of SHA-256 in Neo4j's format for passwords.
_HASH_ROUNDS = 1024
#: The size of Neo4j's file of relationships when it holds about a million. A smaller study is light
#: work, so its server starts with `java.QUICK_COMPILER_FLAG`. A large load usually goes through the
#: importer, which restarts the server, and the flag is then chosen anew.
_MAX_SMALL_STORE_BYTES = 40 * budget.MB
#: Neo4j grows a file by this much at a time, so it is not started with less free space.
_MIN_FREE_BYTES_TO_START = 32 * budget.MB


@dataclass(frozen=True)
class Server:
    """The record of a server that was started. Its fields are the keys of server.json.

    Attributes
    ----------
    host, pid
        The machine and the process.
    path, inode
        The workspace's folder at the start. Moving the folder changes its path but not its inode,
        and a copy has another inode.
    started
        The time of the start, in nanoseconds since 1970.
    bolt, http
        The port for queries, and the port for Neo4j Browser.
    """

    host: str
    path: str
    inode: int
    pid: int
    started: int
    bolt: int
    http: int

    @property
    def uri(self) -> str:
        """The address for the driver."""
        return f"bolt://127.0.0.1:{self.bolt}"

    def process(self) -> psutil.Process | None:
        """Return the server's process, or None if it does not run on this machine."""
        with suppress(psutil.Error):
            process = psutil.Process(self.pid)
            if _start_time_flag(self.started) in process.cmdline():
                return process
        return None


def _start_time_flag(started: int) -> str:
    """Return the flag that tells the server's process from a later one that was given its pid."""
    return f"-Dphylomotif.started={started}"


def _live_server(workspace: Workspace) -> Server | None:
    """Return the running server that was started on this folder, even if the folder has moved.

    A copy of a workspace inherits the original's server.json, which is ignored. A server that was
    started on another host is an error, because we cannot see whether it still runs.
    """
    try:
        server = Server(**json.loads(workspace.server_file.read_text()))
    except (FileNotFoundError, ValueError, TypeError):
        return None
    same_inode = server.inode == workspace.path.stat().st_ino
    if server.process():
        return server if same_inode else None
    if (same_inode or server.path == str(workspace.path)) and server.host != socket.gethostname():
        raise PhylomotifError(
            f"This workspace's server was started on {server.host!r} and not stopped. Run "
            "`phylomotif db stop` there. If that server is gone, or this is a copy, "
            f"delete {workspace.server_file}."
        )
    return None


def running_server(workspace: Workspace) -> Server | None:
    """Return the workspace's server, or None if none runs or the folder has moved since."""
    server = _live_server(workspace)
    return server if server and server.path == str(workspace.path) else None


def start(
    workspace: Workspace,
    *,
    salvage: bool = False,
    with_browser: bool = True,
    java_flags: Sequence[str] = (),
) -> Server:
    """Return the workspace's server once it listens, launching it first if it does not run.

    With `salvage`, Neo4j cuts a damaged transaction log short and does not refuse to start.
    If `with_browser` is false, this does not wait for Neo4j Browser, which comes up a second later.
    """
    server = running_server(workspace)
    if server is None:
        stop(workspace)  # A server may still run on the path from which the workspace was moved.
        server = _launch(workspace, salvage, java_flags)
    ports = {server.bolt, server.http} if with_browser else {server.bolt}
    if _wait_for_ports(server, ports, _MAX_WAIT_SECONDS):
        return server
    console = workspace.home / "console.log"
    output = java.last_lines(console.read_text(errors="replace"))
    has_logs = (workspace.home / "data/transactions/neo4j").exists()
    advice = f"\n{disk.repair_advice(workspace.path)}" if has_logs and not salvage else ""
    raise PhylomotifError(f"Neo4j did not start. {console} ends with:\n{output}{advice}")


def _wait_for_ports(server: Server, ports: set[int], max_seconds: float) -> bool:
    """Return True once the server listens on all these ports, or False if it dies or time is up."""
    deadline = time.monotonic() + max_seconds
    while (process := server.process()) and time.monotonic() < deadline:
        with suppress(psutil.Error):
            sockets = process.net_connections("tcp")
            if ports <= {sock.laddr.port for sock in sockets if sock.status == psutil.CONN_LISTEN}:
                return True
        time.sleep(0.1)
    return False


@contextmanager
def exclusive_access(workspace: Workspace) -> Iterator[bool]:
    """Wait for every load and analysis to end, and keep others from using or managing the server.

    This yields True if the server's process runs but cannot grant the study's lock. Such a server
    has failed, and the caller must kill it. If it were asked to stop, it would write its last
    buffer a second time, which damages its transaction log.
    """
    with workspace.usage_lock(exclusive=True), workspace.management_lock():
        has_failed = False
        server = running_server(workspace)
        if server:
            db = Database(server.uri, ("neo4j", workspace.password))
            try:
                # A command that connected by NEO4J_URI holds no file lock, only the study's lock.
                with closing(db), db.locked():
                    pass
            except PhylomotifError:
                has_failed = True
        yield has_failed


def stop(workspace: Workspace, *, kill: bool = False) -> bool:
    """Stop the server, wait until it has ended, and return whether one was running.

    `kill` ends it without a shutdown. That loses no commit, since the next start replays the log.
    """
    server = _live_server(workspace)
    process = server.process() if server else None
    if server and process:
        with suppress(psutil.NoSuchProcess):
            # If the workspace was moved, a shutdown would write a checkpoint to the old path.
            if kill or server.path != str(workspace.path):
                process.kill()
            else:
                _wait_for_ports(server, {server.http}, _MAX_STARTUP_WAIT_SECONDS)
                process.terminate()
            deadline = time.monotonic() + _MAX_WAIT_SECONDS
            # The wait ends with NoSuchProcess, or when only the unreaped main thread is left.
            while process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1:
                # On a full disk, Neo4j would try to write its pages for ever.
                disk_is_full = psutil.disk_usage(str(workspace.path)).free < budget.MB
                if disk_is_full or time.monotonic() > deadline:
                    process.kill()
                time.sleep(0.05)
        cache.GraphCache(workspace.cache).note_stop(_hash_database_files(workspace))
    workspace.server_file.unlink(missing_ok=True)
    return process is not None


def _hash_database_files(workspace: Workspace) -> str:
    """Return a hash that changes if a file of the database is modified or replaced.

    It uses each file's ctime (the time of its last change of status), which no copy can preserve.
    """
    paths = sorted((workspace.home / "data").glob("*/neo4j/*"))
    return digest([(path.name, path.stat().st_ctime_ns) for path in paths])


def _launch(workspace: Workspace, salvage: bool, java_flags: Sequence[str]) -> Server:
    """Start the server's process, detached from ours, and record it in server.json."""
    home, path = workspace.home, str(workspace.path)
    swapping.finish_swap(workspace)
    cache.GraphCache(workspace.cache).note_start(_hash_database_files(workspace))
    remedy = "Free some space, and try again."
    budget.check_disk("Starting Neo4j", [(workspace.path, _MIN_FREE_BYTES_TO_START)], remedy)
    workspace.path.chmod(0o700)
    jars = browser.with_customised_browser(distribution.install(), home / "browser.jar")
    log.info("Starting Neo4j. Stop it with `phylomotif --workspace %s db stop`.", shlex.quote(path))
    ports = write_settings(home, salvage=salvage)
    if not (home / "data/dbms/auth.ini").exists():
        _set_initial_password(home, workspace.password)
    started = time.time_ns()
    # With this hosts file Java asks no name server, so a query cannot leak data in a host name.
    flags = [_start_time_flag(started), f"-Djdk.net.hosts.file={home / 'conf/hosts'}"]
    relationships = home / "data/databases/neo4j/neostore.relationshipstore.db"
    if not relationships.exists() or relationships.stat().st_size < _MAX_SMALL_STORE_BYTES:
        flags.append(java.QUICK_COMPILER_FLAG)
    if salvage:
        # A damaged log record may claim any length. Failing to allocate it must not end the server.
        flags.append("-XX:-ExitOnOutOfMemoryError")
    options = f"--home-dir={home}", f"--config-dir={home / 'conf'}", "--console-mode"
    command = java.command(
        jars, *flags, *java_flags, "org.neo4j.server.CommunityEntryPoint", *options
    )
    # The shell starts Java only when we send it a line, after writing server.json. So no server can
    # run unrecorded, even if this process is killed in between.
    argv = ["/bin/sh", "-c", 'read go && exec "$@"', "neo4j", *command]
    with (home / "console.log").open("w") as out:
        shell = Popen(argv, cwd=home, stdin=PIPE, stdout=out, stderr=out, start_new_session=True)
    inode = workspace.path.stat().st_ino
    server = Server(socket.gethostname(), path, inode, shell.pid, started, *ports)
    with open_output(workspace.server_file) as stream:
        stream.write(json.dumps(asdict(server)).encode())
    with suppress(TimeoutExpired):  # The timeout is the normal case: the server keeps running.
        shell.communicate(b"go\n", timeout=0.5)
    return server


def _set_initial_password(home: Path, password: str) -> None:
    """Write the file that `neo4j-admin dbms set-initial-password` would take seconds to write."""
    salt = secrets.token_bytes(32)
    hashed = salt + password.encode()
    for _ in range(_HASH_ROUNDS):
        hashed = hashlib.sha256(hashed).digest()
    (home / "data/dbms").mkdir(parents=True, exist_ok=True)
    with open_output(home / "data/dbms/auth.ini", private=True) as stream:
        stream.write(f"neo4j:SHA-256,{hashed.hex()},{salt.hex()},{_HASH_ROUNDS}:\n".encode())


def write_settings(home: Path, *, salvage: bool = False) -> tuple[int, int]:
    """Write Neo4j's settings into `home`, and return the free ports in them: Bolt, then HTTP."""
    for folder in ("conf", "web"):
        (home / folder).mkdir(parents=True, exist_ok=True)
    # The search starts at a hash of the path, so that a workspace keeps its ports, and its links
    # stay valid, from start to start. It starts below 32,768, where Linux's temporary ports begin.
    first_port = 10_000 + zlib.crc32(bytes(home)) % 20_000
    bolt, http = islice(filter(_is_free, range(first_port, 65_536)), 2)
    template = Path(__file__).with_name("neo4j.conf").read_text()
    settings = template.format(bolt=bolt, http=http, page_cache=java.page_cache_megabytes())
    if salvage:
        # Neo4j then cuts its log at the first unreadable record, and recovers what came before.
        settings += "internal.dbms.tx_log.fail_on_corrupted_log_files=false\n"
    (home / "conf/neo4j.conf").write_text(settings)
    (home / "conf/hosts").write_text(f"127.0.0.1 localhost {socket.gethostname()}\n")
    return bolt, http


def _is_free(port: int) -> bool:
    with suppress(OSError), socket.create_server(("127.0.0.1", port)):
        return True
    return False
