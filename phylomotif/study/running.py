"""Giving an analysis its runner: threads or a Dask cluster, with checkpoints to resume from."""

import shutil
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from phylomotif.compute.blocks import Runner, Threads
from phylomotif.compute.checkpoints import ResumingRunner
from phylomotif.compute.cluster import dask_runner
from phylomotif.compute.disk_cache import DiskCache
from phylomotif.compute.reuse import digest
from phylomotif.cypher.runs import as_json
from phylomotif.notices import log
from phylomotif.server.workspace import file_lock
from phylomotif.study.datasets import StoredDataset
from phylomotif.study.opening import Study, code_hash

#: How long an interrupted run's blocks are kept. A week is a judgement of how soon a user
#: would repeat the command.
_MAX_DAYS = 7


@contextmanager
def analysis_runner(
    study: Study, analysis: str, parameters: Mapping[str, object], *datasets: StoredDataset
) -> Iterator[Runner]:
    """Yield a `Runner` that keeps its finished blocks until the `with` ends without an error.

    After an error or an interruption, the same call with the same data and code resumes from those
    blocks. So `parameters` must hold all else that the blocks depend on, the seed included.
    """
    # The table of organisms is hashed too, since the fingerprint omits most of its columns.
    inputs = [(data.fingerprint, as_json(data.organisms.to_numpy(str))) for data in datasets]
    key = digest(code_hash(), analysis, as_json(parameters), inputs)
    folder = study.scratch / f"{analysis}-{key}"
    with file_lock(folder.with_suffix(".lock"), "the same analysis in another command"):
        folder.mkdir(exist_ok=True)
        _delete_abandoned_blocks(study.scratch)
        threads = nullcontext(Threads(study.threads))
        with dask_runner(study.scheduler) if study.scheduler else threads as workers:
            yield ResumingRunner(workers, DiskCache(folder))
        shutil.rmtree(folder)


def _delete_abandoned_blocks(scratch: Path) -> None:
    """Delete the blocks of runs that were interrupted long ago, unless a command is using them."""
    for lock_file in scratch.glob("*.lock"):
        folder = lock_file.with_suffix("")
        with suppress(FileNotFoundError, Timeout):
            if time.time() - folder.stat().st_mtime > _MAX_DAYS * 24 * 3600:
                with FileLock(lock_file, blocking=False):
                    shutil.rmtree(folder)
                log.info("Deleted the blocks of a run interrupted over %d days ago.", _MAX_DAYS)
