"""Blocks give the same results on threads, on a cluster that loses a worker, and resumed."""

import logging
import os
import signal
import time
from contextlib import contextmanager

import pandas as pd
import pytest
from distributed import Client, LocalCluster
from filelock import FileLock

import phylomotif as pm
from phylomotif.api.demo import write_input_files
from phylomotif.api.demo_study import simulate_study
from phylomotif.compute import budget
from phylomotif.notices import progress_log

ANALYSES = {
    "modules": lambda study: pm.modules(study, "motile"),
    "triplets": lambda study: pm.triplets(study, pm.Settings(replicates=8)),
}


@pytest.fixture
def loaded(study, tmp_path):
    write_input_files(simulate_study(organisms=70, operons=80), tmp_path)
    pm.load_genes(study, tmp_path / "genes")
    pm.load_traits(study, tmp_path / "traits.tsv")
    return study


@contextmanager
def after_first_block(action):
    """Act once, when the first of a stage's several blocks is done."""
    acted = []

    class Watcher(logging.Handler):
        def emit(self, record):
            label, done, total = record.args
            if not (acted or label.startswith("Reading")) and 0 < done < total:
                acted.append(label)
                action()

    watcher = Watcher()
    progress_log.addHandler(watcher)
    progress_log.setLevel(logging.DEBUG)
    try:
        yield
    finally:
        progress_log.removeHandler(watcher)
        progress_log.setLevel(logging.NOTSET)
    assert acted


def test_a_cluster_that_loses_a_worker_gives_the_same_results(loaded):
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **options) as cluster, Client(cluster) as client:
        for analyse in ANALYSES.values():
            client.wait_for_workers(2)
            victim = min(client.run(os.getpid).values())
            kill = after_first_block(lambda pid=victim: os.kill(pid, signal.SIGKILL))
            with pm.Study(scheduler=cluster.scheduler_address) as remote, kill:
                clustered = analyse(remote)
            assert len(clustered)
            pd.testing.assert_frame_equal(clustered, analyse(loaded), check_exact=True)


def test_an_interrupted_run_resumes_from_its_finished_blocks(loaded, caplog):
    def interrupt():
        raise KeyboardInterrupt

    caplog.set_level(logging.INFO, "phylomotif")
    for kind, analyse in ANALYSES.items():
        with pm.Study(threads=1) as single:
            whole = analyse(single)
        with pytest.raises(KeyboardInterrupt), after_first_block(interrupt):
            analyse(loaded)
        assert list(loaded.scratch.glob(f"{kind}-*/*"))
        caplog.clear()
        pd.testing.assert_frame_equal(analyse(loaded), whole, check_exact=True)
        assert "resuming" in caplog.text
        assert not list(loaded.scratch.glob(f"{kind}-*/*"))


def test_blocks_abandoned_long_ago_are_deleted_unless_a_command_holds_them(loaded):
    for name, days in {"recent": 6, "old": 8, "in-use": 8}.items():
        (folder := loaded.scratch / name).mkdir(exist_ok=True)
        folder.with_suffix(".lock").touch()
        os.utime(folder, (time.time() - days * 86_400,) * 2)
    with FileLock(loaded.scratch / "in-use.lock"):
        pm.pairs(loaded)
    assert {path.name for path in loaded.scratch.glob("*/")} >= {"recent", "in-use"}
    assert not (loaded.scratch / "old").exists()


def test_a_batch_jobs_allocation_sets_the_limits(monkeypatch):
    monkeypatch.setenv("SLURM_CPUS_PER_TASK", "1")
    monkeypatch.setenv("SLURM_MEM_PER_CPU", "2048")
    assert (pm.Study().threads, budget.available_memory()) == (1, 2 * budget.GB)
    with pytest.raises(pm.PhylomotifError, match=r"3\.0 GB.*2\.0 GB.*--family"):
        budget.check_memory("This", seconds=1, size=3 * budget.GB, remedy="Choose a --family.")
