"""The one store for work that can be reused. compute/reuse.py explains who keeps what in it."""

import io
import json
import mmap
import shutil
import zlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from phylomotif.compute.budget import GB, MB
from phylomotif.compute.reuse import Arrays, Key, digest
from phylomotif.errors import PhylomotifError
from phylomotif.files import open_output

#: `put` keeps a folder within `MAX_BYTES`, and leaves `MIN_FREE_BYTES` of the disk to the database
#: and the results. Both values are judgements. They affect speed, and never a result.
MAX_BYTES, MIN_FREE_BYTES = 2 * GB, 500 * MB


@dataclass(frozen=True)
class DiskCache:
    """Arrays or JSON values by key, in a folder whose files may be deleted or damaged at any time.

    Each entry is one file, named by a hash of `version` and the key, so entries of another version
    are never found. The file holds its arrays in NumPy's format, one after another. Its last four
    bytes are a CRC-32 of its name and those arrays.
    """

    folder: Path
    version: str = ""

    def get(self, key: Key) -> Arrays | None:
        """Return the arrays under a key, or None if the entry is missing or damaged."""
        path = self.folder / digest(self.version, *key)
        with suppress(OSError):
            path.chmod(0o600)  # This renews the file's ctime, which `put` takes for its last use.
        with suppress(OSError, ValueError), path.open("rb") as file:
            with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
                checksum = zlib.crc32(memoryview(data)[:-4], zlib.crc32(path.name.encode()))
                if checksum.to_bytes(4) != data[-4:]:
                    return None
                arrays = []
                while file.tell() < len(data) - 4:
                    arrays.append(np.load(file))
            return tuple(arrays)
        return None

    def write(self, key: Key, arrays: Arrays) -> None:
        """Store arrays whatever their size, or raise an error. The folder must exist."""
        path = self.folder / digest(self.version, *key)
        checksum = zlib.crc32(path.name.encode())
        with open_output(path) as stream:
            for array in arrays:
                encoded = io.BytesIO()
                np.save(encoded, array, allow_pickle=False)
                checksum = zlib.crc32(encoded.getbuffer(), checksum)
                stream.write(encoded.getbuffer())
            stream.write(checksum.to_bytes(4))

    def put(self, key: Key, arrays: Arrays) -> None:
        """Store arrays, and evict the least recently used entries for room.

        Unlike `write`, this makes the folder, and gives up silently if the arrays are too large or
        the write fails.
        """
        total_bytes = sum(array.nbytes for array in arrays)
        with suppress(OSError, PhylomotifError):
            self.folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.folder.mkdir(exist_ok=True)
            if total_bytes > min(MAX_BYTES, shutil.disk_usage(self.folder).free - MIN_FREE_BYTES):
                return
            for path, size in self._sizes_by_last_use():
                total_bytes += size
                if total_bytes > MAX_BYTES:
                    path.unlink(missing_ok=True)
            self.write(key, arrays)

    def _sizes_by_last_use(self) -> list[tuple[Path, int]]:
        """Return each file with its size in bytes, the most recently used one first."""
        files = []
        for path in self.folder.iterdir():
            # Another thread or process may rename or evict a file after it has been listed.
            with suppress(FileNotFoundError):
                files.append((path, path.stat()))
        files.sort(key=lambda file: -file[1].st_ctime)
        return [(path, status.st_size) for path, status in files]

    def get_or_compute(self, key: Key, compute: Callable[[], Arrays]) -> Arrays:
        """Return the arrays under a key. If there are none, compute and store them."""
        if (arrays := self.get(key)) is None:
            arrays = compute()
            self.put(key, arrays)
        return arrays

    def get_json(self, key: Key) -> Any:
        """Return the value that `put_json` stored under a key, or None if there is none."""
        arrays = self.get(key)
        return decode_json(arrays[0]) if arrays else None

    def put_json(self, key: Key, value: object) -> None:
        """Store a value that JSON can hold. Like `put`, this gives up silently if it cannot."""
        self.put(key, (encode_json(value),))


def encode_json(value: object) -> np.ndarray:
    """Return a value's JSON text as an array of bytes, which an entry can hold beside others."""
    return np.frombuffer(json.dumps(value).encode(), np.uint8)


def decode_json(encoded: np.ndarray) -> Any:
    """Return the value that `encode_json` was given."""
    return json.loads(encoded.tobytes())
