"""A real Neo4j for the tests: in a container if Docker answers, else the managed server.

The caller's NEO4J_* variables are dropped, so no test can reach the caller's own database.
"""

import os
import secrets
import shutil
import subprocess
import sys
import threading
from contextlib import chdir, contextmanager
from dataclasses import dataclass
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import pytest
from playwright.sync_api import sync_playwright

import docker
from phylomotif.api.modules import report
from phylomotif.api.predict.run import predict
from phylomotif.api.replacements.run import replacements
from phylomotif.cli.main import main
from phylomotif.server import lifecycle
from phylomotif.server.distribution import VERSION
from phylomotif.server.workspace import Workspace
from phylomotif.study.opening import Study

for name in [name for name in os.environ if name.startswith(("NEO4J_", "PHYLOMOTIF_WORKSPACE"))]:
    del os.environ[name]


HOSTILE = ["<script>window.ran=1</script>", "=1+1", 'it\'s "`$x^`$"', "<img src=x>&amp;"]


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """With `-n`, a file's tests share a process, and so do all that read the demo's study.

    Those that need a server come first, so that short ones are left to even out the end.
    """
    items.sort(key=lambda item: item.path.parent.name != "study")
    readers = {item.path for item in items if "demo" in item.fixturenames}
    for item in items:
        group = "demo" if item.path in readers else f"{item.path.parent.name}-{item.path.stem}"
        item.add_marker(pytest.mark.xdist_group(group))


@pytest.fixture(scope="session")
def shared():
    """The folder of real data, which is not part of the project."""
    folder = Path(os.environ.get("PHYLOMOTIF_TEST_DATA", Path(__file__).parents[2] / "shared/data"))
    if not folder.is_dir():
        pytest.skip("real data is absent; set PHYLOMOTIF_TEST_DATA")
    return folder


def docker_answers():
    try:
        return docker.from_env(timeout=5).ping()
    except (docker.errors.DockerException, OSError):
        return False


@contextmanager
def stopped_afterwards(path):
    workspace = Workspace.at(path)
    try:
        yield workspace
    finally:
        if workspace.exists():
            lifecycle.stop(workspace)


@pytest.fixture(scope="session")
def managed(tmp_path_factory):
    """A workspace whose own server runs."""
    with stopped_afterwards(tmp_path_factory.mktemp("managed")) as workspace:
        with Study(workspace.path, create=True) as study:
            study.db.read("RETURN 1")
        yield workspace


@pytest.fixture(scope="session")
def environment(request):
    """The variables that select the test database."""
    if not docker_answers():
        yield {"PHYLOMOTIF_WORKSPACE": str(request.getfixturevalue("managed").path)}
        return
    from testcontainers.community.neo4j import Neo4jContainer

    password = secrets.token_hex(16)
    container = Neo4jContainer(f"neo4j:{VERSION}-community", password=password)
    container.ports = {str(container.port): ("127.0.0.1", None)}
    with container:
        uri = container.get_connection_url()
        yield {"NEO4J_URI": uri, "NEO4J_USERNAME": "neo4j", "NEO4J_PASSWORD": password}


def empty(study):
    with study.db.session(write=True) as session:
        for query in (
            "MATCH ()-[r]->() CALL (r) { DELETE r } IN TRANSACTIONS OF 50000 ROWS",
            "MATCH (n) WHERE NOT n:Workspace CALL (n) { DELETE n } IN TRANSACTIONS OF 50000 ROWS",
            "MATCH (w:Workspace) REMOVE w.runs",
        ):
            session.run(query).consume()


@pytest.fixture
def study(environment, monkeypatch):
    """An empty study."""
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    with Study(create=True) as opened:
        empty(opened)
        yield opened


@dataclass
class Done:
    code: int
    out: str
    err: str


@pytest.fixture
def run_cli(capsys, tmp_path):
    """Run a command in this process, in `tmp_path`, and check its exit code."""

    def run(*arguments, code=0):
        capsys.readouterr()
        with chdir(tmp_path), pytest.raises(SystemExit) as stopped:
            main([str(argument) for argument in arguments])
        done = Done(stopped.value.code or 0, *capsys.readouterr())
        assert done.code == code, done.out + done.err
        return done

    return run


@pytest.fixture
def cli(study, run_cli):
    """`run_cli` on the empty study."""
    return run_cli


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """The demo's study with two more runs, and what the demo printed. Tests only read it."""
    folder = tmp_path_factory.mktemp("demo")
    with stopped_afterwards(folder / "phylomotif-demo") as workspace:
        command = [sys.executable, "-m", "phylomotif", "demo"]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr
        with Study(workspace.path) as opened:
            predict(opened, "motile")
            replacements(opened, top=20)
            yield SimpleNamespace(study=opened, out=done.stdout, path=workspace.path)


@pytest.fixture(scope="module")
def chromium():
    program = shutil.which("chromium") or shutil.which("google-chrome")
    if program is None:
        pytest.skip("Chromium is not on the PATH")
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=quiet)


@pytest.fixture
def page(chromium):
    """A page that records its errors and every address that it asks for."""
    page = chromium.new_page(viewport={"width": 1400, "height": 1000})
    page.errors, page.addresses = [], []
    page.on("pageerror", lambda error: page.errors.append(error))
    page.on("requestfinished", lambda request: page.addresses.append(request.url))
    yield page
    page.close()


@pytest.fixture
def few_figures(monkeypatch):
    """Draw one system of each trait, since drawing takes a third of so small an analysis."""
    monkeypatch.setattr(report, "DRAWN_FOR_ONE_TRAIT", 1)
    monkeypatch.setattr(report, "DRAWN_FOR_SEVERAL_TRAITS", 1)


@pytest.fixture
def mmseqs():
    if shutil.which("mmseqs") is None:
        pytest.skip("MMseqs2 is not on the PATH")


@pytest.fixture
def file_server():
    """Serve a folder on loopback, and return its address."""
    servers = []

    def serve(folder):
        handler = partial(SimpleHTTPRequestHandler, directory=folder)
        servers.append(ThreadingHTTPServer(("127.0.0.1", 0), handler))
        threading.Thread(target=servers[-1].serve_forever, daemon=True).start()
        return f"http://127.0.0.1:{servers[-1].server_port}"

    yield serve
    for started in servers:
        started.shutdown()
        started.server_close()
