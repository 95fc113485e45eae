"""Writing a file whole or not at all."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from phylomotif.errors import PhylomotifError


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


@contextmanager
def replacing(path: Path | str) -> Iterator[Path]:
    """Yield a draft path with the same ending, which becomes `path` if nothing fails.

    A pipe or device, such as /dev/stdout, is written directly.
    """
    path = Path(path)
    if path.exists() and not path.is_file():
        yield path
        return
    path = path.resolve()
    draft = path.with_name(f".{secrets.token_hex(4)}.{path.name}")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
