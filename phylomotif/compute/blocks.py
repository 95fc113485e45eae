"""Long analyses as independent blocks, so that threads or a cluster can share them."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager
from contextvars import ContextVar, copy_context
from dataclasses import dataclass
from itertools import islice
from typing import Protocol, TypeVar

from threadpoolctl import threadpool_limits

from phylomotif.compute.context import holding
from phylomotif.compute.memo import Arrays
from phylomotif.notices import track

Shared = TypeVar("Shared")
Result = TypeVar("Result")
Block = Arrays


class Runner(Protocol):
    def __call__(
        self, label: str, work: Callable[[Shared, int], Block], shared: Shared, blocks: int
    ) -> Iterator[Block]:
        """Yield `work(shared, i)` for i from 0 to `blocks` - 1, in that order.

        `work` is a module-level function whose result, plain arrays, depends on its arguments
        alone. Blocks are of about equal cost and at most a second or two each, since Ctrl-C
        waits for them. `label` is shown as progress and is unique within an analysis.
        """
        ...


def in_order(futures: Iterator["Future[Result]"], ahead: int) -> Iterator[Result]:
    """Yield results in order, drawing at most `ahead` futures before they are needed."""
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
    """Run blocks on this machine. Each block gets one thread, for linear algebra too."""

    count: int = 1

    def __call__(
        self, label: str, work: Callable[[Shared, int], Block], shared: Shared, blocks: int
    ) -> Iterator[Block]:
        with threadpool_limits(1), ThreadPoolExecutor(self.count) as pool:
            futures = (pool.submit(work, shared, i) for i in range(blocks))
            yield from track(in_order(futures, 4 * self.count), label, blocks)


ONE_THREAD = Threads()


def in_this_thread(
    label: str, work: Callable[[Shared, int], Block], shared: Shared, blocks: int
) -> Iterator[Block]:
    """A runner for work that is itself one block, and so shows no progress."""
    return (work(shared, i) for i in range(blocks))


_spare_threads: ContextVar[int] = ContextVar("threads", default=1)


def with_threads(count: int) -> AbstractContextManager[None]:
    """Let `side_by_side` use so many threads of this machine."""
    return holding(_spare_threads, count)


def side_by_side(work: Callable[[Shared], Result], items: Sequence[Shared]) -> list[Result]:
    """`work` on each item, for steps that share too much memory to be blocks."""
    if (count := _spare_threads.get()) == 1:
        return list(map(work, items))
    with with_threads(1), ThreadPoolExecutor(count) as pool:
        futures = (pool.submit(copy_context().run, work, item) for item in items)
        return list(in_order(futures, 2 * count))
