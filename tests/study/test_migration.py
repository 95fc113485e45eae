"""Studies and backups of the released formats, which tools/save_released_study.py made."""

import json
import tarfile
from contextlib import contextmanager
from pathlib import Path

import pytest

import phylomotif as pm
from phylomotif.cypher import checks, queries
from phylomotif.cypher.schema import FORMAT
from tests.conftest import stopped_afterwards
from tests.variant_files import write_vcf


def assert_whole(study, saved, folder):
    expected = json.loads((saved / "held.json").read_text())
    assert dict(pm.query(study, "overview").values) == expected["overview"] | {"variants": 0}
    assert study.db.column("MATCH (w:Workspace), (t:Trait) RETURN [w.format, t.kind]") == [
        [FORMAT, "binary"]
    ]
    assert not checks.find_problems(study.db)
    assert "variant_id" in study.db.column("SHOW INDEXES YIELD name")
    # The triplets of the study of format 2 are a run without results.
    assert sum(not rows for rows in expected["results"].values()) == (saved.name == "format2")
    for run, rows in expected["results"].items():
        table = pm.results(study, run)
        columns = list(rows[0]) if rows else list(table)
        assert json.loads(table[columns].to_json(orient="records")) == rows
        # This reads the run's data again, and would refuse it as stale.
        assert pm.export(study, folder, run=run, formats="tsv")
    assert set(pm.systems(study, "modules-2")["direction"]) == {"present"}


@contextmanager
def opened(saved, tmp_path):
    with tarfile.open(saved / "study.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    with stopped_afterwards(tmp_path / "study") as workspace, pm.Study(workspace.path) as study:
        assert_whole(study, saved, tmp_path / "out")
        yield study
        pm.restore_study(study, saved / "backup.zip", replace=True)
        assert_whole(study, saved, tmp_path / "out")


def test_a_study_and_a_backup_of_format_1_open_whole(tmp_path, caplog):
    with opened(Path(__file__).with_name("format1"), tmp_path) as study:
        pm.report(study, tmp_path / "report.html", run=["modules-2", "pairs-5"], draw=1)
        assert "F0a" in (tmp_path / "report.html").read_text()
        assert pm.evaluate(study, "pairs-5", out=tmp_path / "checks")
        assert "from an earlier version" in caplog.text
        assert pm.modules(study, "motile", pm.Options(replicates=99)).attrs["run"] == "modules-7"


def test_a_study_and_a_backup_of_format_2_open_whole_and_take_variants(tmp_path):
    with opened(Path(__file__).with_name("format2"), tmp_path) as study:
        rows = [(10, "A", "C", "01" * 20), (20, "G", "T", "0011" * 10)]
        write_vcf(tmp_path / "calls.vcf", [f"g{j:02}" for j in range(40)], rows)
        pm.load_variants(study, tmp_path / "calls.vcf")
        # The earlier runs did not read variants, so they are not stale.
        answers = pm.report(study, tmp_path / "report.html", run=["explain-7", "predict-8"], draw=0)
        assert "goes with F0" in answers["motile"]
        assert pm.explain(study, "motile", pm.Options(replicates=99))["genes"][0].startswith("F0")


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
