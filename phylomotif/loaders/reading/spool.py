"""Parking what has been read on disk, so that memory does not grow with the input."""

import os
import pickle
import tempfile
import weakref
from collections.abc import Iterator, KeysView
from typing import Generic, TypeVar

from phylomotif.errors import PhylomotifError

T = TypeVar("T")


class Spool(Generic[T]):
    """Values filed under names, in a temporary file that no other process can open by name."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        self._places: dict[str, list[int]] = {}
        weakref.finalize(self, self._file.close)

    def add(self, name: str, value: T) -> None:
        """File one more value under `name`."""
        try:
            self._places.setdefault(name, []).append(self._file.seek(0, os.SEEK_END))
            pickle.dump(value, self._file, pickle.HIGHEST_PROTOCOL)
            self._file.flush()
        except OSError as error:
            raise PhylomotifError(
                f"Cannot write to {tempfile.gettempdir()}: {error.strerror}. Set TMPDIR to a "
                "folder with room for the unpacked input."
            ) from error

    def get(self, name: str) -> Iterator[T]:
        """The values filed under `name`, in order."""
        for place in self._places.get(name, []):
            self._file.seek(place)
            yield pickle.load(self._file)

    def names(self) -> KeysView[str]:
        """The names that have a value, in order of first use."""
        return self._places.keys()
