"""Keeping parsed input in a temporary file, so that memory does not grow with the input."""

import os
import pickle
import tempfile
import weakref
from collections.abc import Iterator, KeysView
from typing import Generic, TypeVar

from phylomotif.errors import PhylomotifError

T = TypeVar("T")


class Spool(Generic[T]):
    """A mapping from each name to a list of values, which are pickled into a temporary file.

    The file has no name by which another process could open it. It vanishes with the spool.
    """

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        self._offsets: dict[str, list[int]] = {}
        weakref.finalize(self, self._file.close)

    def add(self, name: str, value: T) -> None:
        """Append a value to those that are stored under `name`."""
        try:
            self._offsets.setdefault(name, []).append(self._file.seek(0, os.SEEK_END))
            pickle.dump(value, self._file, pickle.HIGHEST_PROTOCOL)
            self._file.flush()
        except OSError as error:
            problem = f"Cannot write to {tempfile.gettempdir()}: {error.strerror}."
            advice = "Set TMPDIR to a folder with room for the unpacked input."
            raise PhylomotifError(f"{problem} {advice}") from error

    def get(self, name: str) -> Iterator[T]:
        """Yield the values that are stored under `name`, in the order in which they were added."""
        for offset in self._offsets.get(name, []):
            self._file.seek(offset)
            yield pickle.load(self._file)

    def names(self) -> KeysView[str]:
        """Return the names that have a value, in the order in which they were first used."""
        return self._offsets.keys()
