"""Running an analysis's blocks on threads or on Dask, and resuming from the finished ones."""

import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from typing import Any

from phylomotif.compute.blocks import Runner, Threads
from phylomotif.compute.checkpoints import Resuming, clear_abandoned
from phylomotif.compute.cluster import connected
from phylomotif.compute.memo import digest
from phylomotif.cypher.runs import as_json
from phylomotif.server.workspace import waiting_for
from phylomotif.study.datasets import StoredDataset
from phylomotif.study.opening import Study, code_edition


@contextmanager
def running(
    study: Study, kind: str, parameters: Mapping[str, Any], *datasets: StoredDataset
) -> Iterator[Runner]:
    """A runner that keeps finished blocks until the `with` ends without an error.

    The same call on the same data and code finds them again. So `parameters` must hold all else
    that the blocks depend on, the seed included.
    """
    data = [(each.fingerprint, as_json(each.organisms.to_numpy(str))) for each in datasets]
    key = digest(code_edition(), kind, as_json(parameters), data)
    folder = study.scratch / f"{kind}-{key}"
    with waiting_for(folder.with_suffix(".lock"), "the same analysis in another command"):
        folder.mkdir(exist_ok=True)
        clear_abandoned(study.scratch)
        cluster = connected(study.scheduler) if study.scheduler else None
        with cluster or nullcontext(Threads(study.threads)) as workers:
            yield Resuming(workers, folder)
        shutil.rmtree(folder)
