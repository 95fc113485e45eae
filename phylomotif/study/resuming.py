"""Skipping the steps of a long command that were done before, on a graph that is still the same."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Literal

from phylomotif.compute.shelf import Shelf, pack_names, unpack_names
from phylomotif.cypher import reads, runs
from phylomotif.notices import log
from phylomotif.study.content import current_shelf
from phylomotif.study.opening import Study, code_edition

Step = Callable[[], list[str]]


def checksums(files: Iterable[Path]) -> list[tuple[str, str]]:
    """Each file's name and a hash of its content."""
    found = []
    for path in files:
        with path.open("rb") as stream:
            found.append((str(path), hashlib.file_digest(stream, "sha256").hexdigest()))
    return found


def load_once(
    study: Study, part: Literal["content", "tables"], key: Sequence[object], load: Step
) -> list[str]:
    """The names that a load returns. It is done again if anybody has changed that part since."""
    key = ["load", code_edition(), *key]
    if not study.is_new and (shelf := _shelf(study, part)) and (kept := shelf.get(key)):
        log.info("The %s are loaded already.", "genomes" if part == "content" else "tables")
        return unpack_names(kept[0])
    names = load()
    if shelf := _shelf(study, part):
        shelf.put(key, (pack_names(names),))
    return names


def run_once(study: Study, key: Sequence[object], files: Sequence[Path], run: Step) -> list[str]:
    """The ids of an analysis's runs. It is repeated if one is gone, or its `files` differ."""
    key, shelf = ["run", code_edition(), *key], _shelf(study, "tables")
    if shelf and (kept := shelf.get(key)) and all(path.exists() for path in files):
        ids, written = map(unpack_names, kept)
        if {each.id for each in runs.every(study.db)}.issuperset(ids) and written == _hashes(files):
            log.info("Done already: %s.", ", ".join(ids))
            return ids
    ids = run()
    if shelf and ids:
        shelf.put(key, (pack_names(ids), pack_names(_hashes(files))))
    return ids


def _hashes(files: Sequence[Path]) -> list[str]:
    return [checksum for _, checksum in checksums(files)]


def _shelf(study: Study, part: Literal["content", "tables"]) -> Shelf | None:
    with study.db.locked():
        current_shelf(study)
        return study.cache.shelf(reads.signal(study.db), part)
