"""Keeping an analysis's finished blocks in a disk cache, so that an interrupted run resumes."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from phylomotif.compute.blocks import Block, Blocks, Runner, Shared, Work
from phylomotif.compute.disk_cache import DiskCache
from phylomotif.compute.reuse import Key
from phylomotif.notices import log


@dataclass(frozen=True)
class ResumingRunner:
    """A `Runner` that takes finished blocks from `cache`, and has `workers` compute the others.

    The cache must belong to one analysis with one dataset and one set of options.
    A *stage* is one call of this runner. `calls_by_label` counts the calls, to tell apart stages
    that share a label, as those of several traits do. A resumed run must repeat them in order.
    """

    workers: Runner
    cache: DiskCache
    calls_by_label: Counter[str] = field(default_factory=Counter)

    def __call__(self, label: str, work: Work[Shared], shared: Shared, blocks: int) -> Blocks:
        self.calls_by_label[label] += 1
        stage = [label, self.calls_by_label[label], blocks]
        keys = [[stage, i] for i in range(blocks)]
        return resume(self.workers, self.cache, label, work, shared, keys)


def resume(
    workers: Runner,
    cache: DiskCache,
    label: str,
    work: Work[Shared],
    shared: Shared,
    keys: Sequence[Key],
) -> Blocks:
    """Yield a block for each key: from `cache` if it is there, and else computed and stored."""
    missing = {i for i, key in enumerate(keys) if cache.get(key) is None}
    if finished := len(keys) - len(missing):
        log.info("%s: resuming, with %d of %d blocks done.", label, finished, len(keys))
    computed = workers(label, _missing_block, (work, shared, sorted(missing)), len(missing))
    for i, key in enumerate(keys):
        block = None if i in missing else cache.get(key)
        if block is None:
            # A block that was there at the start may have been deleted since.
            block = next(computed) if i in missing else work(shared, i)
            cache.write(key, block)
        yield block
    next(computed, None)  # Let the workers close their pool and their progress bar.


def _missing_block(job: tuple[Work[Any], Any, list[int]], i: int) -> Block:
    """Compute the i-th missing block. This is a module-level function, which Dask can pickle."""
    work, shared, missing = job
    return work(shared, missing[i])
