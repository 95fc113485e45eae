"""The connection: its lock, its interruption, its failures, and what a query can reach."""

import signal
import socket
import subprocess
import sys
import threading
import time

import pytest

import phylomotif as pm
from phylomotif.errors import PhylomotifError
from phylomotif.server import lifecycle
from tests.conftest import empty

RUNNING = "SHOW TRANSACTIONS WHERE currentQuery STARTS WITH 'UNWIND range'"
END_LOCKS = """
SHOW TRANSACTIONS YIELD transactionId AS id, activeLockCount WHERE activeLockCount > 0
TERMINATE TRANSACTIONS id YIELD message RETURN message"""


@pytest.fixture
def managed_study(managed):
    """The managed server's study, emptied."""
    with pm.Study(managed.path) as study:
        empty(study)
        yield study


@pytest.fixture
def study_at(managed_study, managed, monkeypatch):
    """Open the managed server through NEO4J_URI. In the address, {} stands for its port."""

    def opened(uri, port=None):
        monkeypatch.setenv("NEO4J_URI", uri.format(port or lifecycle.running_server(managed).bolt))
        monkeypatch.setenv("NEO4J_USERNAME", "neo4j")
        monkeypatch.setenv("NEO4J_PASSWORD", managed.password)
        return pm.Study()

    return opened


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.mark.parametrize("work", ["CREATE (:Organism {id: 'late'})", None])
def test_work_that_outlives_its_lock_is_refused(managed_study, managed, work):
    with pytest.raises(PhylomotifError, match="lock was lost"), managed_study.db.locked():
        with pm.Study(managed.path) as other:
            assert len(pm.query(other, END_LOCKS, write=True))
        managed_study.db.write(work) if work else managed_study.db.read("RETURN 1")
    assert not managed_study.db.read("MATCH (o:Organism) RETURN o")


def test_each_session_waits_for_the_commits_of_earlier_ones(study_at):
    with study_at("bolt://127.0.0.1:{}") as study:
        study.db.write("CREATE (:Organism {id: 'a'})")
        assert study.db.bookmark() in study.db._bookmarks.get_bookmarks()


def test_the_first_ctrl_c_ends_a_long_query(managed_study, managed):
    endless = "UNWIND range(1, 1000000) AS a UNWIND range(1, 1000000) AS b RETURN sum(a % b)"
    command = [sys.executable, "-m", "phylomotif", "--workspace", managed.path, "query", endless]
    with subprocess.Popen(
        command, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as process:
        try:
            wait_until(lambda: managed_study.db.read(RUNNING))
            process.send_signal(signal.SIGINT)
            assert process.wait(30) == 130
        finally:
            process.kill()
    wait_until(lambda: not managed_study.db.read(RUNNING))


def test_stopping_waits_for_an_analysis_that_is_computing(
    managed_study, managed, tmp_path, monkeypatch
):
    (tmp_path / "p.csv").write_text("gene,a,b,c\nf,1,0,1\ng,1,1,0\n")
    pm.load_profiles(managed_study, tmp_path / "p.csv")
    runs_at_stop = []
    monkeypatch.setattr(
        lifecycle, "stop", lambda *_, **__: runs_at_stop.append(len(pm.list_runs(managed_study)))
    )
    stopping = threading.Thread(target=pm.stop_server, args=[pm.Study(managed.path)])

    def slowly(*_):
        stopping.start()
        stopping.join(1)

    monkeypatch.setattr("phylomotif.api.pairs.run.write_tsv", slowly)
    pm.pairs(managed_study, method="jaccard", out=tmp_path / "pairs.tsv")
    stopping.join()
    assert runs_at_stop == [1]


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_a_query_cannot_send_data_out(managed_study, tmp_path, file_server, host):
    (tmp_path / "a.csv").write_text("reached\n")
    address = file_server(tmp_path).replace("127.0.0.1", host)
    with pytest.raises(PhylomotifError, match="blocked"):
        pm.query(
            managed_study,
            "LOAD CSV FROM $address AS row RETURN row",
            {"address": f"{address}/a.csv"},
        )


@pytest.mark.parametrize("uri", ["neo4j://localhost:{}", "bolt://neo4j:{}"])
def test_a_subgraph_comes_from_any_address(managed_study, study_at, monkeypatch, uri):
    managed_study.db.write(
        "CREATE (:Family {id: 'f'})-[:PRESENT_IN {copies: 2}]->(:Organism {id: 'o'})"
    )
    resolve = socket.getaddrinfo
    hosts = {"neo4j": "127.0.0.1", "localhost": "127.0.0.1", "127.0.0.1": "127.0.0.1"}
    monkeypatch.setattr(socket, "getaddrinfo", lambda h, *a, **k: resolve(hosts[h], *a, **k))
    with study_at(uri) as study:
        (edge,) = pm.subgraph(study, "MATCH ()-[r]->() RETURN r").relationships
    assert (edge.start_node["id"], edge["copies"], edge.end_node["id"]) == ("f", 2, "o")


def test_a_server_that_answers_is_not_called_silent(study_at, managed, monkeypatch):
    with pytest.raises(PhylomotifError, match=r"not with TLS.*bolt://"):
        pm.list_runs(study_at("bolt+s://127.0.0.1:{}"))
    with pytest.raises(PhylomotifError, match="web port"):
        pm.list_runs(study_at("bolt://127.0.0.1:{}", lifecycle.running_server(managed).http))
    monkeypatch.setattr("phylomotif.cypher.error_messages.MIN_SERVER_VERSION", (5, 27))
    with pytest.raises(PhylomotifError, match=r"is version 5\.26.*needs 5\.27"):
        pm.list_runs(study_at("bolt://127.0.0.1:{}"))


def test_a_port_that_hangs_up_on_plain_text_suggests_tls(study_at):
    def hang_up():
        connection, _ = listener.accept()
        with connection:
            connection.recv(100)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=hang_up, daemon=True).start()
        with pytest.raises(PhylomotifError, match=r"requires TLS.*bolt\+s://"):
            pm.list_runs(study_at("bolt://127.0.0.1:{}", listener.getsockname()[1]))
