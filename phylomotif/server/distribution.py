"""Downloading Neo4j Community from Maven, once for each user.

jars.txt pins every Java archive (jar) by its path and its SHA-256. tools/pin_neo4j.py writes it.
"""

import logging
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import platformdirs

from phylomotif.errors import PhylomotifError
from phylomotif.notices import log, track_progress

#: `VERSION` is the release of the Neo4j server, and `BROWSER_VERSION` that of Neo4j Browser.
VERSION = "5.26.30"
BROWSER_VERSION = "5.24.0"
JAR_LIST = Path(__file__).with_name("jars.txt")


def download_folder() -> Path:
    """Return the folder for all downloads: PHYLOMOTIF_CACHE, or else the platform's user cache."""
    return Path(os.environ.get("PHYLOMOTIF_CACHE") or platformdirs.user_cache_path("phylomotif"))


def make_cache_folder(folder: Path) -> Path:
    """Create a folder in the user's cache if it does not exist, and return it."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        remedy = "Set PHYLOMOTIF_CACHE to a folder that you can write to."
        raise PhylomotifError(f"Cannot make {folder}: {error.strerror}. {remedy}") from error
    return folder


def install() -> list[Path]:
    """Return the paths of Neo4j's jars, downloading any that is missing or fails its checksum.

    Browser's jar comes last, since each workspace has its own copy, which no class archive covers.
    """
    # These are imported late, so that a command whose server already runs does not wait for them.
    import pooch
    from jgo.constants import MAVEN_CENTRAL_URL

    pooch.get_logger().setLevel(logging.ERROR)
    pinned = (line.split() for line in JAR_LIST.read_text().splitlines())
    checksums = dict(sorted(pinned, key=lambda jar: "neo4j-browser" in jar[0]))
    mirror = (os.environ.get("PHYLOMOTIF_MAVEN_MIRROR") or MAVEN_CENTRAL_URL).rstrip("/")
    folder = make_cache_folder(download_folder().resolve() / f"neo4j-{VERSION}")
    downloader = pooch.create(folder, base_url=mirror, registry=checksums, retry_if_failed=2)
    is_complete = all((folder / name).exists() for name in checksums)
    if not is_complete:
        log.info("Downloading Neo4j Community %s (GPL-3.0) to %s.", VERSION, folder)
        # pooch fails if another command makes a jar's folder at the same moment as it does.
        for name in checksums:
            make_cache_folder((folder / name).parent)
    try:
        # There are some 200 jars, so several are fetched and hashed at a time.
        with ThreadPoolExecutor(max_workers=8) as pool:
            paths = map(Path, pool.map(downloader.fetch, checksums))
            return list(paths if is_complete else track_progress(paths, "Neo4j", len(checksums)))
    except (OSError, ValueError) as error:
        raise PhylomotifError(
            f"Could not download Neo4j: {error}\nRepeat the command to continue, set "
            "PHYLOMOTIF_MAVEN_MIRROR to a Maven mirror, or run `phylomotif db install` on a "
            f"machine with a network and copy {folder} here."
        ) from error
