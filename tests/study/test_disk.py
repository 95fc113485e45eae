"""When the disk fills, the error says so, and nothing that was committed is lost."""

import shutil
import subprocess
from contextlib import ExitStack
from types import SimpleNamespace

import pytest

import phylomotif as pm
from phylomotif.cypher import disk
from phylomotif.server import lifecycle
from phylomotif.study import loading
from tests.conftest import empty, stopped_afterwards
from tests.loaders.written import save
from tests.study import fault_injection

ORGANISMS = "MATCH (o:Organism) RETURN o.id ORDER BY o.id"


def test_room_is_checked_before_a_load_and_at_each_commit(managed, tmp_path, monkeypatch):
    monkeypatch.setattr(loading, "MAX_BATCH_ENTITIES", 1)
    matrix = save(tmp_path / "p.csv", "gene,a,b,c,d\nf,1,1,1,1\n").path
    with pm.Study(managed.path) as study:
        empty(study)

        def fills_after(organisms):
            def usage(_):
                is_full = len(study.db.column(ORGANISMS)) >= organisms
                return SimpleNamespace(free=disk.RESERVED_BYTES // 2 if is_full else 1 << 40)

            monkeypatch.setattr(shutil, "disk_usage", usage)

        fills_after(0)
        with pytest.raises(pm.PhylomotifError, match=r"This load needs about .* on the disk"):
            pm.load_profiles(study, matrix)
        assert not study.db.read("MATCH (n:!Workspace) RETURN n")
        fills_after(1)
        with pytest.raises(pm.PhylomotifError, match=r"The next write needs about .* on the disk"):
            pm.load_profiles(study, matrix)
        assert len(study.db.column(ORGANISMS)) == 1
        monkeypatch.undo()
        assert pm.load_profiles(study, matrix).attrs["stored"].added == 3


@pytest.fixture
def small_disk(tmp_path):
    with ExitStack() as stack:
        try:
            yield stack.enter_context(fault_injection.small_disk(tmp_path / "disk"))
        except subprocess.CalledProcessError:
            pytest.skip("mounting a small disk takes root")


def overfill(study, small_disk):
    """Write as Browser does, without looking for room first."""
    fault_injection.fill_disk(small_disk)
    with (
        pytest.raises(pm.PhylomotifError, match=r"disk .* is full.*db repair"),
        study.db.session(write=True) as session,
    ):
        session.run("UNWIND range(1, 9999) AS i CREATE (:Family {id: '' + i})").consume()


def test_repair_recovers_a_study_whose_disk_filled(small_disk, run_cli):
    with stopped_afterwards(small_disk / "study") as workspace:
        command = ("--workspace", workspace.path, "db")
        with pm.Study(workspace.path, create=True) as study:
            study.db.write("CREATE (:Organism {id: 'committed'})")
            study.db.write("CREATE (:Load {kind: 'profiles', pending: ['unwritten']})")
            overfill(study, small_disk)
        fault_injection.resize_disk(small_disk)
        lifecycle.stop(workspace)  # As the system would at shutdown, which tears the log.
        log = workspace.home / "data/transactions/neo4j/neostore.transaction.db.0"
        torn = log.read_bytes()

        output = run_cli(*command, "repair").out
        assert "could not be read" in output and "'unwritten'" in output and "no fault" in output
        (copy,) = workspace.path.glob(f"logs-before-repair-*/neo4j/{log.name}")
        assert copy.read_bytes() == torn
        with pm.Study(workspace.path) as study:
            assert study.db.column(ORGANISMS) == ["committed"]
            overfill(study, small_disk)
        assert "Stopped" in run_cli(*command, "stop").out
        assert "on the disk" in run_cli(*command, "repair", code=1).err
