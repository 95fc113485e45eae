"""The managed server, and the user's own."""

import json
import shutil
import subprocess
import sys
import threading
from ipaddress import ip_address

import pytest

from phylomotif.cypher.schema import FORMAT
from phylomotif.errors import PhylomotifError
from phylomotif.server import distribution, lifecycle
from phylomotif.server.workspace import Workspace
from phylomotif.study.opening import Study
from tests.conftest import empty, stopped_afterwards

NAMES = "MATCH (o:Organism) RETURN o.id ORDER BY o.id"


@pytest.fixture
def managed_study(managed):
    """The managed server's study, with one organism."""
    with Study(managed.path) as study:
        empty(study)
        study.db.write("CREATE (:Organism {id: 'original'})")
        yield study


def test_the_server_is_private(managed):
    listening = [
        c for c in lifecycle.running_server(managed).process().net_connections() if not c.raddr
    ]
    addresses = [ip_address(c.laddr.ip.removeprefix("::ffff:")) for c in listening]
    assert len(addresses) == 2 and all(address.is_loopback for address in addresses)
    assert managed.path.stat().st_mode & 0o077 == 0
    assert managed.password not in " ".join(lifecycle.running_server(managed).process().cmdline())


def test_a_copy_is_its_own_study_and_survives_a_move_and_a_kill(managed_study, managed, tmp_path):
    shutil.copytree(managed.path, tmp_path / "copy")
    original = lifecycle.running_server(managed)
    with (
        stopped_afterwards(tmp_path / "copy") as copy,
        stopped_afterwards(tmp_path / "a b") as moved,
    ):
        assert not lifecycle.stop(copy)
        shutil.copy(managed.path / "server.json", copy.path)
        with Study(copy.path) as study:
            study.db.write("CREATE (:Organism {id: 'copied'})")
        copy.path.rename(moved.path)
        with Study(moved.path) as study:
            assert study.db.column(NAMES) == ["copied", "original"]
            lifecycle.running_server(moved).process().kill()
            with pytest.raises(PhylomotifError, match="does not answer"):
                study.db.column(NAMES)
        assert not copy.path.exists()
    assert lifecycle.running_server(managed) == original and managed_study.db.column(NAMES) == [
        "original"
    ]


def test_a_store_that_is_live_on_another_host_is_refused(managed, tmp_path):
    workspace = Workspace.at(tmp_path / "shared")
    workspace.create()
    record = json.loads((managed.path / "server.json").read_text())
    record |= {"host": "elsewhere", "path": str(workspace.path), "started": 0}
    (workspace.path / "server.json").write_text(json.dumps(record))
    with pytest.raises(PhylomotifError, match="elsewhere"):
        lifecycle.start(workspace)


def test_two_commands_can_make_one_workspace_and_a_backup_fills_another(tmp_path, run_cli):
    (tmp_path / "traits.csv").write_text("organism,motile\na,1\nb,0\n")
    with stopped_afterwards(tmp_path / "one"), stopped_afterwards(tmp_path / "two"):
        one, two = ["--workspace", "one"], ["--workspace", "two"]
        load = [sys.executable, "-m", "phylomotif", *one, "load", "traits", "traits.csv"]
        both = [subprocess.Popen(load, cwd=tmp_path) for _ in range(2)]
        assert [process.wait() for process in both] == [0, 0]
        answer = run_cli(*one, "query", "traits", "--format", "tsv").out
        assert answer.splitlines()[1:] == ["motile\t1\t1\tbinary\t2"]
        assert "Stopped" in run_cli(*one, "db", "stop").out
        assert "stopped" in run_cli(*one, "db", "status").out

        run_cli(*one, "db", "backup", "saved")
        assert "--replace" in run_cli(*one, "db", "backup", "saved", code=1).err
        (tmp_path / "cut").write_bytes((tmp_path / "saved").read_bytes()[:-30])
        assert "damaged" in run_cli(*two, "db", "restore", "cut", code=1).err
        run_cli(*two, "db", "restore", "saved")
        assert run_cli(*two, "query", "traits", "--format", "tsv").out == answer
        assert "holds data" in run_cli(*two, "db", "restore", "saved", code=1).err


def test_only_some_commands_make_a_workspace_and_only_in_an_empty_folder(tmp_path, run_cli):
    assert "no workspace" in run_cli("runs", code=1).err
    assert not list(tmp_path.iterdir())
    (tmp_path / "notes.txt").touch()
    assert "other files" in run_cli("--workspace", ".", "db", "start", code=1).err


def test_the_lock_makes_a_second_command_wait(managed_study, managed):
    order = []

    def second():
        with Study(managed.path) as study, study.db.locked():
            order.append("second")

    thread = threading.Thread(target=second)
    with managed_study.db.locked():
        thread.start()
        thread.join(1)
        order.append("first")
    thread.join()
    assert order == ["first", "second"]


@pytest.fixture
def neo4j_variables(managed_study, managed, monkeypatch):
    monkeypatch.setenv("NEO4J_URI", managed_study.db.uri)
    monkeypatch.setenv("NEO4J_USERNAME", "neo4j")
    monkeypatch.setenv("NEO4J_PASSWORD", managed.password)


@pytest.mark.usefixtures("neo4j_variables")
def test_the_variables_select_a_server_except_for_managing_one(run_cli):
    done = run_cli("query", NAMES)
    assert "original" in done.out and "NEO4J_URI" in done.err
    assert "no workspace" in run_cli("db", "stop", code=1).err
    assert "no workspace" in run_cli("--workspace", "other", "query", NAMES, code=1).err
    assert "no workspace" in run_cli("query", NAMES, "--workspace", "other", code=1).err


@pytest.mark.usefixtures("neo4j_variables")
@pytest.mark.parametrize(
    ("change", "message"),
    [(f"w.format = {FORMAT + 1}", "Upgrade"), ("w.tool = 'other'", "not a phylomotif")],
)
def test_a_newer_or_foreign_database_is_refused(managed_study, change, message):
    managed_study.db.write(f"MATCH (w:Workspace) SET {change}")
    try:
        with pytest.raises(PhylomotifError, match=message), Study(create=True) as study:
            study.db.write("CREATE (:Organism {id: 'intruder'})")
        assert managed_study.db.column(NAMES) == ["original"]
    finally:
        managed_study.db.write(
            f"MATCH (w:Workspace) SET w.format = {FORMAT}, w.tool = 'phylomotif'"
        )


def test_a_damaged_jar_is_fetched_again_and_a_full_cache_needs_no_network(
    monkeypatch, tmp_path, file_server
):
    first, source = (
        distribution.install()[0],
        distribution.download_folder() / f"neo4j-{distribution.VERSION}",
    )
    shutil.copytree(source, tmp_path / source.name)
    jar = tmp_path / source.name / first.relative_to(source)
    (tmp_path / "nothing").mkdir()
    monkeypatch.setenv("PHYLOMOTIF_CACHE", str(tmp_path))
    monkeypatch.setenv("PHYLOMOTIF_MAVEN_MIRROR", file_server(tmp_path / "nothing"))
    assert jar in distribution.install()
    jar.write_bytes(b"cut short")
    with pytest.raises(PhylomotifError, match="Could not download"):
        distribution.install()
    monkeypatch.setenv("PHYLOMOTIF_MAVEN_MIRROR", file_server(source))
    distribution.install()
    assert jar.read_bytes() == first.read_bytes()
