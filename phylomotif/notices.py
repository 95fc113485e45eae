"""Notices to the user and reports of progress.

A notice is a record of the ``phylomotif`` logger, at the level INFO or WARNING. The library only
logs, and `cli.terminal` decides how the records look. The context managers here filter, collect or
reword the notices that are logged inside their `with` block.
"""

import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import TypeVar

from phylomotif.errors import OptionMessage, PhylomotifError, with_flags

T = TypeVar("T")

#: When more traits than this are analysed together, routine notices are dropped, so that warnings
#: are not lost among them. The number is a judgement of what is readable.
MAX_TRAITS_IN_DETAIL = 3
#: A notice with this as its `extra` is not prefixed by a trait, and so is recognised if repeated.
ABOUT_NO_TRAIT = {"is_about_no_trait": True}

log = logging.getLogger("phylomotif")
progress_log = logging.getLogger("phylomotif.progress")


def report_progress(label: str, done: int, total: int) -> None:
    """Report that `done` of the `total` equal steps of the task called `label` are finished."""
    progress_log.debug("%s: %d of %d", label, done, total)


def track_progress(items: Iterable[T], label: str, total: int) -> Iterator[T]:
    """Yield `items`, of which there are `total`, and report progress after each one."""
    report_progress(label, 0, total)
    for done, item in enumerate(items, 1):
        yield item
        report_progress(label, done, total)


def notice_text(record: logging.LogRecord) -> str:
    """Return a notice as the terminal and the report show it, with options spelled as flags."""
    args = [with_flags(arg) if isinstance(arg, OptionMessage) else arg for arg in record.args or ()]
    return str(record.msg) % tuple(args) if args else str(record.msg)


@contextmanager
def _filtering(should_show: Callable[[logging.LogRecord], bool]) -> Iterator[None]:
    """Pass each notice to `should_show`, which may change it, and drop the notice on False.

    The filter of an inner block runs first, so an outer block sees the notice as it was changed.
    """
    log.filters.insert(0, should_show)
    try:
        yield
    finally:
        log.removeFilter(should_show)


@contextmanager
def collecting_warnings() -> Iterator[list[str]]:
    """Yield a list that receives the text of each warning. The warnings are still shown."""
    warnings: list[str] = []

    def collect(record: logging.LogRecord) -> bool:
        if record.levelno >= logging.WARNING:
            warnings.append(notice_text(record))
        return True

    with _filtering(collect):
        yield warnings


def repeat_warnings(warnings: Iterable[str]) -> None:
    """Log again the collected warnings of a step whose earlier result is being reused."""
    for warning in warnings:
        log.warning("%s", warning)


def silencing_notices() -> AbstractContextManager[None]:
    """Drop all notices inside the block, as when work that was reported once is done again."""
    return _filtering(lambda _: False)


def dropping_repeated_notices() -> AbstractContextManager[None]:
    """Drop each notice whose text has already been logged inside the block."""
    messages: set[str] = set()

    def is_first_time(record: logging.LogRecord) -> bool:
        is_new = record.getMessage() not in messages
        messages.add(record.getMessage())
        return is_new

    return _filtering(is_first_time)


def prefixing_notices(trait: str, trait_count: int) -> AbstractContextManager[None]:
    """Begin each notice with the name of the trait, if several traits are being analysed.

    If `trait_count` is above `MAX_TRAITS_IN_DETAIL`, notices that are not warnings are dropped.
    """

    def add_prefix(record: logging.LogRecord) -> bool:
        if trait_count > 1 and not hasattr(record, "is_about_no_trait"):
            # A message without arguments is no template yet, so its percent signs need escaping.
            template = record.msg if record.args else str(record.msg).replace("%", "%%")
            record.msg = f"%s: {template}"
            record.args = (trait, *(record.args or ()))
        return trait_count <= MAX_TRAITS_IN_DETAIL or record.levelno >= logging.WARNING

    return _filtering(add_prefix)


@contextmanager
def skipping_on_error(*, is_one_of_several: bool) -> Iterator[None]:
    """Turn an error in the work on one trait into a warning, so that the other traits go on.

    The rest of the block is then skipped. Only a `PhylomotifError` is caught, and even that is
    raised if the trait is the only one.
    """
    try:
        yield
    except PhylomotifError as error:
        if not is_one_of_several:
            raise
        log.warning("Left out. %s", error)
