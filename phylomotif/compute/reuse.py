"""How earlier work is reused, and the part of that scheme that analyses see.

All reusable work is kept in a `DiskCache` (compute/disk_cache.py), under a key that lists what the
work depends on. An entry is arrays or a JSON value. Any entry may be deleted or damaged at any
time. The work is then done again, so a cache never changes a result. The uses differ only in their
keys and their folders, which are given here for a workspace:

Costly searches, in ``cache/work``
    `cached_result` below keeps inferred trees and candidate modules. The key is the code and the
    input arrays, so traits that are known in the same organisms share an entry.
Finished blocks of a long analysis, in ``scratch``
    compute/checkpoints.py keeps them, so that an interrupted run resumes. The key is the code, the
    dataset, the options and the block's number. They are deleted when the run succeeds.
What was read from the graph or checked against it, in ``cache/graph``
    That is profiles and networks (study/content.py), the finished steps of `analyse`
    (study/steps.py), and the finding that a run's data is unchanged (study/staleness.py).

The graph is too large to be part of a key, and users may edit it in Cypher. So the entries in
``cache/graph`` need one more check, which tells from Neo4j's bookmarks whether the graph has
changed. cypher/cache.py makes that check.

This module touches no file, so that analyses may import it.
"""

import hashlib
import json
from collections.abc import Callable, Sequence
from contextvars import ContextVar

import numpy as np

Arrays = tuple[np.ndarray, ...]
#: All that some work depends on, as values that `digest` accepts.
Key = Sequence[object]

#: The `DiskCache.get_or_compute` that `cached_result` uses. An API function sets it while it runs.
active_cache: ContextVar[Callable[[Key, Callable[[], Arrays]], Arrays]] = ContextVar("cache")


def digest(*parts: object) -> str:
    """Return a hash of JSON values, bytes or arrays, as 32 hexadecimal digits.

    Of an array, only the bytes count, and not the shape or dtype. Stored runs hold such hashes as
    their fingerprints, so the value for given parts must never change.
    """
    combined = hashlib.sha256()
    for part in parts:
        if not isinstance(part, bytes | np.ndarray):
            part = json.dumps(part, sort_keys=True).encode()
        data = part if isinstance(part, bytes) else np.ascontiguousarray(part).ravel().data
        combined.update(hashlib.sha256(data).digest())
    return combined.hexdigest()[:32]


def cached_result(key: Key, compute: Callable[[], Arrays]) -> Arrays:
    """Return `compute()`, or its earlier result if a cache is active and has this key.

    The key must hold everything that the result depends on.
    """
    get_or_compute = active_cache.get(None)
    return get_or_compute(key, compute) if get_or_compute else compute()
