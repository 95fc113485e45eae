"""External merge sort, for more records than memory holds, such as all the triplets of a search.

Records are the items of a NumPy structured array. They are sorted in memory a *run* at a time, the
runs are written to a file, and the runs are then merged. This is the textbook's sense of "run", and
not the execution of an analysis.
"""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

import numpy as np

from phylomotif.compute.arrays import Array

#: A function that returns the fields to sort by, the most significant first. It is given either an
#: array of records or a single record.
SortKey = Callable[[Any], tuple[Array, ...]]
#: Sorted records, which come an array at a time.
Chunks = Iterator[Array]

#: About this many records are sorted in memory at once. The value is a judgement that bounds the
#: memory used, and it has no effect on the order.
RECORDS_PER_RUN = 1 << 21


def sort_in_memory(batches: Sequence[Array], key: SortKey) -> Array:
    """Return the records of all batches as one sorted array."""
    records = np.concatenate(batches)
    return np.asarray(records[np.lexsort(key(records)[::-1])])


@contextmanager
def sorted_on_disk(batches: Iterable[Array], key: SortKey, folder: Path) -> Iterator[Chunks]:
    """Consume all batches, and then yield an iterator over their records in sorted chunks.

    The runs wait in a nameless file in `folder`, which no crash can leave behind.
    """
    with TemporaryFile(dir=folder) as file:
        extents = []  # Each run's offset in bytes, its number of records, and their dtype.
        for run in _sorted_runs(batches, key):
            extents.append((file.tell(), len(run), run.dtype))
            file.write(run.view(np.uint8).data)
        # The merge holds one chunk of every run, and these together take the memory of one run.
        chunk_size = max(1, RECORDS_PER_RUN // max(len(extents), 1))
        yield _merge((_read_chunks(file, *extent, chunk_size) for extent in extents), key)


def _read_chunks(file: IO[bytes], offset: int, records: int, dtype: np.dtype, size: int) -> Chunks:
    """Yield a run in chunks of `size` records. It starts at byte `offset`, and has `records`."""
    for first in range(0, records, size):
        file.seek(offset + first * dtype.itemsize)
        yield np.frombuffer(file.read(min(size, records - first) * dtype.itemsize), dtype)


def _sorted_runs(batches: Iterable[Array], key: SortKey) -> Iterator[Array]:
    """Gather the batches into sorted runs of about `RECORDS_PER_RUN` records."""
    waiting, records = list[Array](), 0
    for batch in batches:
        waiting.append(batch)
        records += len(batch)
        if records >= RECORDS_PER_RUN:
            yield sort_in_memory(waiting, key)
            waiting, records = [], 0
    if records:
        yield sort_in_memory(waiting, key)


def _merge(runs: Iterable[Chunks], key: SortKey) -> Chunks:
    """Merge sorted runs, which come in chunks that are not empty. One chunk of each is held."""
    current_chunks = {run: next(run) for run in runs}
    while current_chunks:
        # No unread record sorts before this bound, so all records up to it can be yielded.
        bound = min(key(chunk[-1]) for chunk in current_chunks.values())
        ready = []
        for run, chunk in list(current_chunks.items()):
            cut = bisect_right(chunk, bound, key=key)
            ready.append(chunk[:cut])
            current_chunks[run] = chunk[cut:] if cut < len(chunk) else next(run, chunk[:0])
        current_chunks = {run: chunk for run, chunk in current_chunks.items() if len(chunk)}
        yield sort_in_memory(ready, key)
