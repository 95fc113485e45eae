"""Notices and progress, as records of the ``phylomotif`` logger. The CLI decides how they look."""

import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import TypeVar

from phylomotif.errors import OptionMessage, PhylomotifError, with_flags

T = TypeVar("T")

MOST_IN_DETAIL = 3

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


def notice_text(record: logging.LogRecord) -> str:
    """Return a notice as the terminal and the report show it, with options spelled as flags."""
    arguments = [with_flags(a) if isinstance(a, OptionMessage) else a for a in record.args or ()]
    return str(record.msg) % tuple(arguments) if arguments else str(record.msg)


@contextmanager
def _filtered(keeps: Callable[[logging.LogRecord], bool]) -> Iterator[None]:
    """Filter the notices. The innermost filter comes first, so an outer one sees its outcome."""
    log.filters.insert(0, keeps)
    try:
        yield
    finally:
        log.removeFilter(keeps)


@contextmanager
def collecting_warnings() -> Iterator[list[str]]:
    """Yield a list that receives the text of each warning, which is shown as usual."""
    warnings: list[str] = []

    def collect(record: logging.LogRecord) -> bool:
        if record.levelno >= logging.WARNING:
            warnings.append(notice_text(record))
        return True

    with _filtered(collect):
        yield warnings


def repeat_warnings(warnings: Iterable[str]) -> None:
    """Give again the warnings of a step whose work is reused."""
    for warning in warnings:
        log.warning("%s", warning)


def silenced() -> AbstractContextManager[None]:
    """Give no notices, for work that is done a second time."""
    return _filtered(lambda _: False)


def each_notice_once() -> AbstractContextManager[None]:
    said: set[str] = set()

    def is_new(record: logging.LogRecord) -> bool:
        new = record.getMessage() not in said
        said.add(record.getMessage())
        return new

    return _filtered(is_new)


def about(subject: str, among: int) -> AbstractContextManager[None]:
    """Begin each notice with its subject, if that is one `among` several. Of many, only warn."""

    def prefix(record: logging.LogRecord) -> bool:
        if among > 1:
            template = record.msg if record.args else str(record.msg).replace("%", "%%")
            record.msg, record.args = f"%s: {template}", (subject, *(record.args or ()))
        return among <= MOST_IN_DETAIL or record.levelno >= logging.WARNING

    return _filtered(prefix)


@contextmanager
def leaving_out(*, is_one_of_several: bool) -> Iterator[None]:
    """Let a fault of one among several traits be a warning, so that the others go on."""
    try:
        yield
    except PhylomotifError as fault:
        if not is_one_of_several:
            raise
        log.warning("Left out. %s", fault)
