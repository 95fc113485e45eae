"""Skipping the steps of `analyse` that an earlier call finished, if the data is still the same.

compute/reuse.py explains the whole scheme of reuse, of which this is one use.
"""

import hashlib
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TypeVar, cast

from phylomotif.compute.disk_cache import DiskCache
from phylomotif.compute.reuse import Key, digest
from phylomotif.cypher.cache import Dependency
from phylomotif.notices import collecting_warnings, log, repeat_warnings
from phylomotif.study.content import current_cache
from phylomotif.study.opening import Study, code_hash

T = TypeVar("T")


def files_checksum(files: Iterable[Path]) -> str:
    """Return one hash of the files' names and contents. A file that is missing is skipped."""
    parts = []
    for path in filter(Path.is_file, files):
        with path.open("rb") as stream:
            parts += [path.name, hashlib.file_digest(stream, "sha256").hexdigest()]
    return digest(parts)


def step_cache(study: Study, depends_on: Dependency) -> DiskCache:
    """Return a cache that is valid until the code or the graph's part `depends_on` changes."""
    cache = current_cache(study, depends_on)
    return DiskCache(cache.folder, cache.version + code_hash())


def run_step_once(
    study: Study, key: Key, work: Callable[[], T], describe_output: Callable[[T], str]
) -> T:
    """Return the result of a step, which is skipped if it was done before and its output is intact.

    A step that is skipped repeats the warnings that it gave when it was done.

    Parameters
    ----------
    key
        All that the step depends on, other than the code and the data in the graph.
    work
        A function that does the step, and returns a result that JSON can hold.
    describe_output
        A function from that result to the present state of what the step made, such as a checksum
        of its files. The step is done again if the description has changed.
    """
    cache = step_cache(study, "tables")
    earlier = cache.get_json(key)
    if earlier and describe_output(earlier["result"]) == earlier["outcome"]:
        log.info("That is done already.")
        repeat_warnings(earlier["warnings"])
        return cast(T, earlier["result"])
    with collecting_warnings() as warnings:
        result = work()
    outcome = describe_output(result)
    cache.put_json(key, {"result": result, "outcome": outcome, "warnings": warnings})
    return result
