"""Downloading public files into a cache folder. A file appears there only when it is complete."""

import logging
from collections import deque
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from phylomotif.errors import PhylomotifError
from phylomotif.loaders.reading import text
from phylomotif.notices import log, report_progress

#: How often a failed download is tried again. It is a convention, to ride out a brief fault.
RETRIES = 2
#: How long a silent server is waited for. It is a convention too.
_TIMEOUT_SECONDS = 60


class NotOnServer(PhylomotifError):
    """The server answered that it has no such file."""


@dataclass
class _ProgressBar:
    """Reports progress through the methods that pooch calls on a progress bar.

    `total` and `done` are in bytes. pooch sets `total` when it learns the file's size.
    """

    label: str
    total: int = 0
    done: int = 0

    def update(self, size: int) -> None:
        self.done += size
        report_progress(self.label, min(self.done, self.total), self.total)

    def reset(self) -> None:
        self.done = 0

    def close(self) -> None:
        report_progress(self.label, self.total, self.total)


def download(urls: list[str], folder: Path, *, refresh: bool = False) -> list[Path]:
    """Download the text files that `folder` lacks, or all with `refresh`.

    Each file is named after the last part of its URL. Return the paths of all the files, including
    those that were there already.
    """
    import pooch

    def fetch_and_check(url: str, draft: str, registry: object) -> None:
        """Download one file to the path `draft`. A ValueError makes pooch try again."""
        name = url.rpartition("/")[2]
        log.info("Downloading %s.", url)
        fetch = pooch.HTTPDownloader(_ProgressBar(name), chunk_size=2**20, timeout=_TIMEOUT_SECONDS)
        try:
            fetch(url, draft, registry)
        except OSError as error:
            if getattr(getattr(error, "response", None), "status_code", None) == 404:
                raise NotOnServer(f"There is no {url} (404). Check the address.") from error
            raise
        try:
            # Reading to the end reveals damaged gzip data, or a web page in place of the file. In
            # ISO 8859-15 every byte is valid, and the deque keeps only the last block in memory.
            if not deque(text.read_blocks(Path(draft), encoding="iso-8859-15"), maxlen=1):
                raise ValueError("the server sent nothing in place of the file")
        except PhylomotifError as error:
            raise ValueError(str(error).replace(draft, name)) from error

    pooch.get_logger().setLevel(logging.ERROR)
    url_by_name = {url.rpartition("/")[2]: url for url in urls}
    for name, url in url_by_name.items():
        if (folder / name).exists() and not refresh:
            continue
        try:
            folder.mkdir(parents=True, exist_ok=True)
            # With a folder for drafts, an earlier copy stays until the new one is complete.
            with TemporaryDirectory(dir=folder, prefix=".") as drafts:
                registry = pooch.create(
                    drafts, "", registry={name: None}, urls=url_by_name, retry_if_failed=RETRIES
                )
                Path(registry.fetch(name, downloader=fetch_and_check)).replace(folder / name)
        except (OSError, ValueError) as error:
            raise PhylomotifError(
                f"Could not download {url}: {error}\nCheck the address, and repeat "
                f"the command; finished files are kept in {folder}. Without a network, fetch "
                "elsewhere with --download-only and copy the folder."
            ) from error
    return [folder / name for name in url_by_name]
