"""Writing a file whole or not at all, and writing to a stream without replacing it."""

import os
import secrets
import shutil
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from phylomotif.errors import PhylomotifError, is_disk_full


def check_writable(path: Path | str | None) -> None:
    """Refuse an output path before any work is spent on it."""
    if path is None:
        return
    path = Path(path)
    if path.is_dir():
        raise PhylomotifError(f"{path} is a folder. Name a file to write.")
    if not path.parent.is_dir() or not os.access(path if path.exists() else path.parent, os.W_OK):
        raise PhylomotifError(
            f"Cannot write {path}: its folder is missing or read-only. Make it, or choose another."
        )


def check_outputs(**paths: Path | str | None) -> None:
    """Refuse the paths of an analysis's options unless each is its own, and can be written."""
    seen: dict[Path, str] = {}
    for name, path in paths.items():
        option = "--" + name.replace("_", "-")
        if path is not None and (other := seen.setdefault(Path(path).resolve(), option)) != option:
            raise PhylomotifError(f"{other} and {option} are both {path}. Give two files.")
        check_writable(path)


def is_stream(path: Path | str) -> bool:
    """Whether a path is a pipe, a device or an open descriptor, which must not be replaced."""
    path = Path(path)
    return _descriptor(path) is not None or (path.exists() and not path.is_file())


def _descriptor(path: Path) -> int | None:
    """The open descriptor that a path such as /dev/stdout names, or whose file it is."""
    if not path.exists():
        return None
    link = path
    while link.parent.resolve() != Path("/dev/fd").resolve():
        if not link.is_symlink():
            for descriptor in (1, 2):
                with suppress(OSError):
                    if os.path.samestat(path.stat(), os.fstat(descriptor)):
                        return descriptor
            return None
        link = link.parent / link.readlink()
    return int(link.name)


@contextmanager
def writing(path: Path | str, *, private: bool = False) -> Iterator[BinaryIO]:
    """Open a draft that becomes `path` if nothing fails. A stream is written where it stands.

    A file that is replaced keeps its permissions; a `private` one is for its owner alone.
    """
    path = Path(path)
    try:
        if (descriptor := _descriptor(path)) is not None:
            sys.stdout.flush()
            with os.fdopen(os.dup(descriptor), "wb") as stream:
                yield stream
        elif is_stream(path):
            with path.open("wb") as stream:
                yield stream
        else:
            with _drafting(path.resolve(), private) as stream:
                yield stream
    except OSError as error:
        if not is_disk_full(error):
            raise
        raise PhylomotifError(
            f"The disk filled while {path} was written. Free some space, and repeat the command."
        ) from error


@contextmanager
def _drafting(path: Path, private: bool) -> Iterator[BinaryIO]:
    draft = path.with_name(f".{secrets.token_hex(4)}.{path.name}")
    try:
        with draft.open("wb") as stream:
            if private:
                draft.chmod(stat.S_IRUSR | stat.S_IWUSR)
            elif path.exists():
                shutil.copymode(path, draft)
            yield stream
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
