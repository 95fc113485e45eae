"""Downloading public files, whole or not at all, into a folder that keeps them."""

import logging
from collections import deque
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from phylomotif.errors import PhylomotifError
from phylomotif.loaders.reading import text
from phylomotif.notices import log, progress

RETRIES = 2


class NotOnServer(PhylomotifError):
    """The server answered that it has no such file."""


@dataclass
class _Meter:
    """The progress bar that pooch expects."""

    label: str
    total: int = 0
    done: int = 0

    def update(self, size: int) -> None:
        self.done += size
        progress(self.label, min(self.done, self.total), self.total)

    def reset(self) -> None:
        self.done = 0

    def close(self) -> None:
        progress(self.label, self.total, self.total)


def download(urls: list[str], folder: Path, *, refresh: bool = False) -> list[Path]:
    """Fetch the files that `folder` lacks, or all with `refresh`. A failure is tried again."""
    import pooch

    def fetch(url: str, draft: str, owner: Any) -> None:
        name = url.rpartition("/")[2]
        log.info("Downloading %s.", url)
        meter = _Meter(name)
        try:
            pooch.HTTPDownloader(meter, chunk_size=1 << 20, timeout=60)(url, draft, owner)
        except OSError as error:
            if getattr(getattr(error, "response", None), "status_code", None) == 404:
                raise NotOnServer(f"There is no {url} (404). Check the address.") from error
            raise
        try:
            if not deque(text.blocks(Path(draft), encoding="iso-8859-15"), maxlen=1):
                raise ValueError("the server sent nothing in place of the file")
        except PhylomotifError as error:
            raise ValueError(str(error).replace(draft, name)) from error

    pooch.get_logger().setLevel(logging.ERROR)
    named = {url.rpartition("/")[2]: url for url in urls}
    for name, url in named.items():
        if (folder / name).exists() and not refresh:
            continue
        try:
            folder.mkdir(parents=True, exist_ok=True)
            # A file that is kept stays until its successor is whole.
            with TemporaryDirectory(dir=folder, prefix=".") as drafts:
                files = pooch.create(
                    drafts, "", registry={name: None}, urls=named, retry_if_failed=RETRIES
                )
                Path(files.fetch(name, downloader=fetch)).replace(folder / name)
        except (OSError, ValueError) as error:
            raise PhylomotifError(
                f"Could not download {url}: {error}\nCheck the address, and repeat "
                f"the command; finished files are kept in {folder}. Without a network, fetch "
                "elsewhere with --download-only and copy the folder."
            ) from error
    return [folder / name for name in named]
