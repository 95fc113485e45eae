"""Keeping an analysis's finished blocks in a disk cache, so that an interrupted run resumes."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from phylomotif.compute.blocks import Block, Blocks, Runner, Shared, Work
from phylomotif.compute.disk_cache import DiskCache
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
        missing = {i for i in range(blocks) if self.cache.get([stage, i]) is None}
        if finished := blocks - len(missing):
            log.info("%s: resuming, with %d of %d blocks done.", label, finished, blocks)
        job = work, shared, sorted(missing)
        computed = self.workers(label, _missing_block, job, len(missing))
        for i in range(blocks):
            block = None if i in missing else self.cache.get([stage, i])
            if block is None:
                # A block that was there at the start may have been deleted since.
                block = next(computed) if i in missing else work(shared, i)
                self.cache.write([stage, i], block)
            yield block
        next(computed, None)  # Let the workers close their pool and their progress bar.


def _missing_block(job: tuple[Work[Any], Any, list[int]], i: int) -> Block:
    """Compute the i-th missing block. This is a module-level function, which Dask can pickle."""
    work, shared, missing = job
    return work(shared, missing[i])
