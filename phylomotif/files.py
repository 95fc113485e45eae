"""Checking output paths, and writing to them safely.

A regular file is written under a temporary name and then renamed, so that a failure never leaves
half a file. A stream, such as a pipe or /dev/stdout, is written to directly.
"""

import os
import secrets
import shutil
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from phylomotif.errors import PhylomotifError, flag_of, is_disk_full


def check_writable(path: Path | str | None) -> None:
    """Refuse an output path that cannot be written, before any work is done. None passes."""
    if path is None:
        return
    path = Path(path)
    if path.is_dir():
        raise PhylomotifError(f"{path} is a folder. Name a file to write.")
    if not path.parent.is_dir() or not os.access(path if path.exists() else path.parent, os.W_OK):
        remedy = "Make it, or choose another."
        raise PhylomotifError(f"Cannot write {path}: its folder is missing or read-only. {remedy}")


def check_outputs(**paths: Path | str | None) -> None:
    """Refuse output paths that cannot be written, or of which two name the same file.

    Each keyword is the name of the option that gave the path.
    """
    flag_by_file: dict[Path, str] = {}
    for option, path in paths.items():
        flag = flag_of(option)
        first_flag = flag if path is None else flag_by_file.setdefault(Path(path).resolve(), flag)
        if first_flag != flag:
            raise PhylomotifError(f"{first_flag} and {flag} are both {path}. Give two files.")
        check_writable(path)


def is_stream(path: Path | str) -> bool:
    """Tell whether a path is a pipe, a device or an open descriptor, which must not be replaced."""
    path = Path(path)
    return _open_descriptor(path) is not None or (path.exists() and not path.is_file())


def _open_descriptor(path: Path) -> int | None:
    """Return the file descriptor of this process that a path refers to, or None if there is none.

    The path either leads into /dev/fd through symbolic links, as /dev/stdout does, or it is the
    very file to which the shell has redirected the standard output or error.
    """
    if not path.exists():
        return None
    link = path
    while link.parent.resolve() != Path("/dev/fd").resolve():
        if not link.is_symlink():
            for descriptor in (1, 2):  # The standard output and the standard error.
                with suppress(OSError):
                    if os.path.samestat(path.stat(), os.fstat(descriptor)):
                        return descriptor
            return None
        link = link.parent / link.readlink()
    return int(link.name)


@contextmanager
def open_output(path: Path | str, *, private: bool = False) -> Iterator[BinaryIO]:
    """Open an output for writing bytes. A regular file appears only if the `with` body succeeds.

    With `private`, only its owner may read and write a regular file. Otherwise a file that is
    replaced keeps its permissions. A full disk is reported as a `PhylomotifError`.
    """
    path = Path(path)
    try:
        if (descriptor := _open_descriptor(path)) is not None:
            # What has been printed so far must come before these bytes.
            sys.stdout.flush()
            with os.fdopen(os.dup(descriptor), "wb") as stream:
                yield stream
        else:
            with path.open("wb") if is_stream(path) else _open_draft(path, private) as stream:
                yield stream
    except OSError as error:
        if not is_disk_full(error):
            raise
        remedy = "Free some space, and repeat the command."
        raise PhylomotifError(f"The disk filled while {path} was written. {remedy}") from error


@contextmanager
def _open_draft(path: Path, private: bool) -> Iterator[BinaryIO]:
    """Open a hidden file beside `path`, which replaces `path` if the `with` body succeeds."""
    # If the path is a symbolic link, its target is replaced and the link stays.
    path = path.resolve()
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
