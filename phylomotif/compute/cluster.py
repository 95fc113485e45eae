"""Running an analysis's blocks on a Dask cluster, for the option --scheduler."""

import pickle
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from threadpoolctl import threadpool_limits

from phylomotif.compute.blocks import QUEUED_PER_THREAD, Blocks, Runner, Work, results_in_order
from phylomotif.errors import PhylomotifError
from phylomotif.notices import log, track_progress

#: How long to wait for the scheduler to answer. The value is a judgement.
_CONNECT_SECONDS = 10


@contextmanager
def dask_runner(scheduler: str) -> Iterator[Runner]:
    """Connect to the Dask scheduler at this address, and yield a `Runner` on its workers."""
    try:
        import distributed
    except ImportError as error:
        way_out = "Install phylomotif with its `dask` extra."
        raise PhylomotifError(f"--scheduler needs Dask. {way_out}") from error
    try:
        client = distributed.Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        way_out = "Start one, or drop --scheduler."
        raise PhylomotifError(f"No Dask scheduler answers at {scheduler!r}. {way_out}") from error
    with client:
        if not client.nthreads():
            log.info("Waiting for a Dask worker to join.")
        try:
            yield partial(_run_blocks, client)
        except (distributed.KilledWorker, distributed.client.FutureCancelledError) as error:
            way_out = "Repeat the command to resume."
            raise PhylomotifError(f"The Dask cluster failed: {error} {way_out}") from error


def _run_blocks(client: Any, label: str, work: Work[Any], shared: object, blocks: int) -> Blocks:
    """Act as a `Runner` on the workers of a Dask client."""
    # The shared input is sent as a task, because Dask repeats a task whose worker dies, whereas
    # data sent by `scatter` would be lost. Dask's warning about a large task is therefore muted.
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        remote_input = client.submit(pickle.loads, pickle.dumps(shared), pure=False)
    futures = (client.submit(_run_block, work, remote_input, i, pure=False) for i in range(blocks))
    # The count is 0 while workers are yet to join. The floor keeps some blocks queued for them.
    threads = max(2, sum(client.nthreads().values()))
    yield from track_progress(results_in_order(futures, QUEUED_PER_THREAD * threads), label, blocks)


def _run_block(work: Work[Any], shared: object, i: int) -> object:
    """Compute one block on a worker, with one thread for linear algebra."""
    threadpool_limits(1)
    return work(shared, i)
