"""Notices and progress, as records of the ``phylomotif`` logger. The CLI decides how they look."""

import logging
from collections.abc import Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")

log = logging.getLogger("phylomotif")
progress_log = logging.getLogger("phylomotif.progress")


def progress(label: str, done: int, total: int) -> None:
    """Report that `done` of `total` equal steps of a task are finished."""
    progress_log.debug("%s: %d of %d", label, done, total)


def track(items: Iterable[T], label: str, total: int) -> Iterator[T]:
    """Yield `items`, reporting progress as the caller finishes each one."""
    progress(label, 0, total)
    for done, item in enumerate(items, 1):
        yield item
        progress(label, done, total)
