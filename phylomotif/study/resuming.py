"""Skipping the steps of a long command that were done before, on a graph that is still the same."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Literal

from phylomotif.compute.memo import digest
from phylomotif.compute.shelf import Shelf, pack_names, unpack_names
from phylomotif.cypher import reads
from phylomotif.notices import log
from phylomotif.study.content import current_shelf
from phylomotif.study.opening import Study, code_edition

Step = Callable[[], list[str]]


def checksum(files: Iterable[Path]) -> str:
    """A hash of the names and contents of those that exist."""
    parts = []
    for path in filter(Path.is_file, files):
        with path.open("rb") as stream:
            parts += [path.name, hashlib.file_digest(stream, "sha256").hexdigest()]
    return digest(parts)


def load_once(
    study: Study, part: Literal["content", "tables"], key: Sequence[object], load: Step
) -> list[str]:
    """The names that a load returns. It is repeated if anybody has changed that part since."""
    key = ["load", code_edition(), *key]
    if not study.is_new and (shelf := _shelf(study, part)) and (kept := shelf.get(key)):
        log.info("The %s are loaded already.", "genomes" if part == "content" else "tables")
        return unpack_names(kept[0])
    names = load()
    if shelf := _shelf(study, part):
        shelf.put(key, (pack_names(names),))
    return names


def work_once(
    study: Study, key: Sequence[object], work: Step, outcome: Callable[[list[str]], str]
) -> list[str]:
    """The texts that a step returns. It is repeated if the data or its `outcome` has changed.

    `outcome` takes those texts, and describes what is left of the step's work.
    """
    key, shelf = ["work", code_edition(), *key], _shelf(study, "tables")
    if shelf and (kept := shelf.get(key)):
        left, *texts = unpack_names(kept[0])
        if outcome(texts) == left:
            log.info("That is done already.")
            return texts
    texts = work()
    if shelf:
        shelf.put(key, (pack_names([outcome(texts), *texts]),))
    return texts


def _shelf(study: Study, part: Literal["content", "tables"]) -> Shelf | None:
    with study.db.locked():
        current_shelf(study)
        return study.cache.shelf(reads.signal(study.db), part)
