"""A study and a backup of format 1, from version 0.1.0 and tools/save_released_study.py."""

import json
import tarfile
from pathlib import Path

import pytest

import phylomotif as pm
from phylomotif.cypher import checks, queries
from phylomotif.cypher.schema import FORMAT
from tests.conftest import stopped_afterwards

SAVED = Path(__file__).with_name("format1")
EXPECTED = json.loads((SAVED / "held.json").read_text())


def assert_whole(study, folder):
    assert dict(pm.query(study, "overview").values) == EXPECTED["overview"]
    assert study.db.column("MATCH (w:Workspace), (t:Trait) RETURN [w.format, t.kind]") == [
        [FORMAT, "binary"]
    ]
    assert not checks.find_problems(study.db)
    for run, rows in EXPECTED["results"].items():
        table = pm.results(study, run)
        assert rows and json.loads(table[list(rows[0])].to_json(orient="records")) == rows
        # This reads the run's data again, and would refuse it as stale.
        assert pm.export(study, folder, run=run, formats="tsv")
    assert set(pm.systems(study, "modules-2")["direction"]) == {"present"}


def test_a_study_and_a_backup_of_format_1_open_whole(tmp_path, caplog):
    with tarfile.open(SAVED / "study.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    with stopped_afterwards(tmp_path / "study") as workspace, pm.Study(workspace.path) as study:
        assert_whole(study, tmp_path / "out")
        pm.report(study, tmp_path / "report.html", run=["modules-2", "pairs-5"], draw=1)
        assert "F0a" in (tmp_path / "report.html").read_text()
        assert pm.evaluate(study, "pairs-5", out=tmp_path / "checks")
        assert "from an earlier version" in caplog.text
        assert pm.modules(study, "motile", pm.Options(replicates=99)).attrs["run"] == "modules-7"

        pm.restore_study(study, SAVED / "backup.zip", replace=True)
        assert_whole(study, tmp_path / "out")


def test_a_migration_that_fails_leaves_the_old_format(study, monkeypatch):
    study.db.write("MATCH (w:Workspace) SET w.format = 1 CREATE (:Trait {name: 't'})")
    format_and_kind = "MATCH (w:Workspace), (t:Trait) RETURN [w.format, t.kind]"
    load = queries.load
    with monkeypatch.context() as patch, pytest.raises(pm.PhylomotifError), pm.Study() as other:
        patch.setattr(queries, "load", lambda file: load(file) | {"last": "RETURN 1 / 0"})
        other.db.ping()
    assert study.db.column(format_and_kind) == [[1, None]]
    with pm.Study() as other:
        assert other.db.column(format_and_kind) == [[FORMAT, "binary"]]
