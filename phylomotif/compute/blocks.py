"""Running a long computation as independent blocks, which threads or a cluster can share.

An analysis cuts its work into numbered blocks and hands them to a `Runner`. It does not know
whether they run on threads (here) or on Dask (cluster.py), or come from an interrupted run
(checkpoints.py). Results arrive in the order of the blocks, so they do not depend on the runner.
"""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import ContextVar, copy_context
from dataclasses import dataclass
from itertools import islice
from typing import Protocol, TypeVar

from threadpoolctl import threadpool_limits

from phylomotif.compute.context import temporarily_set
from phylomotif.compute.reuse import Arrays
from phylomotif.notices import track_progress

#: The input that all blocks of one computation share.
Shared = TypeVar("Shared")
Result = TypeVar("Result")
#: The result of one block. It is plain arrays, so that it can be kept on disk.
Block = Arrays
#: The results of all blocks, in order.
Blocks = Iterator[Block]
#: A function that computes one block from the shared input and the block's number.
Work = Callable[[Shared, int], Block]

#: This many blocks are queued for each thread. The value is a judgement: enough that one slow block
#: leaves no thread idle, and few enough that the waiting results take little memory.
QUEUED_PER_THREAD = 4

#: How many threads `parallel_map` may use. An API function sets it while it runs.
allowed_threads: ContextVar[int] = ContextVar("threads", default=1)


class Runner(Protocol):
    """Anything that computes the blocks of a computation, and yields their results in order."""

    def __call__(self, label: str, work: Work[Shared], shared: Shared, blocks: int) -> Blocks:
        """Yield `work(shared, i)` for i from 0 to `blocks` - 1, in that order.

        `work` must be a module-level function whose result depends on its arguments alone. Blocks
        should be of about equal cost and take at most a second or two each, since Ctrl-C waits for
        them. `label` names the computation in the progress bar.
        """


def results_in_order(futures: Iterator["Future[Result]"], ahead: int) -> Iterator[Result]:
    """Yield the futures' results in order, and cancel the rest if the caller stops early.

    `futures` should be lazy, and submit each task only when its future is drawn. At most `ahead`
    tasks are then pending at any time.
    """
    pending = deque(islice(futures, ahead))
    try:
        while pending:
            result = pending.popleft().result()
            pending.extend(islice(futures, 1))
            yield result
    finally:
        for future in pending:
            future.cancel()


@dataclass(frozen=True)
class Threads:
    """A `Runner` on `count` threads of this machine. Linear algebra gets one thread per block."""

    count: int = 1

    def __call__(self, label: str, work: Work[Shared], shared: Shared, blocks: int) -> Blocks:
        with threadpool_limits(1), ThreadPoolExecutor(self.count) as pool:
            futures = (pool.submit(work, shared, i) for i in range(blocks))
            results = results_in_order(futures, QUEUED_PER_THREAD * self.count)
            yield from track_progress(results, label, blocks)


ONE_THREAD = Threads()


def serial_runner(label: str, work: Work[Shared], shared: Shared, blocks: int) -> Blocks:
    """Run blocks in the calling thread, with no progress bar: a `Runner` for use inside a block."""
    return (work(shared, i) for i in range(blocks))


def parallel_map(work: Callable[[Shared], Result], items: Sequence[Shared]) -> list[Result]:
    """Return `work(item)` for each item, computed on the `allowed_threads` of this machine.

    This is for steps that share too much memory to be sent to a cluster as blocks. A nested call
    runs on one thread.
    """
    threads = allowed_threads.get()
    if threads == 1:
        return list(map(work, items))
    with temporarily_set(allowed_threads, 1), ThreadPoolExecutor(threads) as pool:
        futures = (pool.submit(copy_context().run, work, item) for item in items)
        # Two tasks for each thread let a thread that finishes find its next one waiting.
        return list(results_in_order(futures, 2 * threads))
