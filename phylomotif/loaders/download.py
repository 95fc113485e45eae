"""Downloading public files, whole or not at all, into a folder that keeps them."""

import logging
from collections import deque
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from phylomotif.errors import PhylomotifError
from phylomotif.loaders import text
from phylomotif.notices import log, progress

RETRIES = 2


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
        pooch.HTTPDownloader(meter, chunk_size=1 << 20, timeout=60)(url, draft, owner)
        try:
            blocks = text.blocks(Path(draft), encoding="iso-8859-15")
            if next(blocks, (1, "<"))[1].lstrip().startswith("<"):
                raise ValueError("the server sent a web page or nothing in place of the file")
            deque(blocks, maxlen=0)
        except PhylomotifError as error:
            raise ValueError(str(error).replace(draft, name)) from error

    pooch.get_logger().setLevel(logging.ERROR)
    named = {url.rpartition("/")[2]: url for url in urls}
    files = pooch.create(
        folder, "", registry=dict.fromkeys(named), urls=named, retry_if_failed=RETRIES
    )
    for name, url in named.items():
        try:
            if refresh:
                (folder / name).unlink(missing_ok=True)
            files.fetch(name, downloader=fetch)
        except (OSError, ValueError) as error:
            raise PhylomotifError(
                f"Could not download {url}: {error}\nCheck the address and the taxid, and repeat "
                f"the command; finished files are kept in {folder}. Without a network, fetch "
                "elsewhere with --download-only and copy the folder."
            ) from error
    return [folder / name for name in named]
