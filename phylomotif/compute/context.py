"""Setting a context variable for the length of a `with` statement."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")


@contextmanager
def temporarily_set(variable: ContextVar[T], value: T) -> Iterator[None]:
    """Give a context variable this value, and restore its earlier one when the `with` ends."""
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)
