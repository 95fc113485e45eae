"""Profiles from tabular BLAST or DIAMOND hits: each query protein is a family."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from phylomotif.errors import PhylomotifError, some
from phylomotif.loaders import samples
from phylomotif.loaders.matrices.counts import Counts, empty_matrix
from phylomotif.loaders.matrices.presence import MOST_COPIES
from phylomotif.loaders.organism_names import Renaming
from phylomotif.loaders.reading.source import Source
from phylomotif.notices import log, track

_ORTHOFINDER = re.compile(r"Blast(\d+)_(\d+)\.txt(\.gz)?")
_COMPANIONS = ("SpeciesIDs.txt", "SequenceIDs.txt")
#: How BLAST and DIAMOND name the columns of the query, the subject and the e-value.
_FIELDS = (("query", "qseqid"), ("subject", "sseqid"), ("evalue", "e-value", "expected value"))
_NOT_HITS = re.compile(r"(IDs\.txt|\.(fa|faa|fasta|dmnd|log|md|p[a-z]{2}))(\.gz)?$", re.IGNORECASE)


def read_blast(
    sources: Sequence[Source],
    *,
    evalue: float = 0.01,
    subjects: dict[str, str] | None = None,
    separator: str | None = None,
    renaming: Renaming | None = None,
) -> Counts:
    """Count each query's distinct subjects with an e-value at or under `evalue`, by organism.

    A subject's organism is given by `subjects`, or stands before `separator` in its id, or else
    is the name of its file. OrthoFinder's numbers are replaced by the names listed beside them.
    """
    if not 0 <= evalue < math.inf:
        raise PhylomotifError(f"--evalue is {evalue}. Give a number from 0 up, such as 1e-5.")
    if subjects and separator:
        raise PhylomotifError("Give --subjects or --separator, not both.")
    files = _files(sources)
    species, proteins = _orthofinder_names(files)
    queries: dict[str, int] = {}
    columns: dict[str, Counter[int]] = defaultdict(Counter)
    owners: dict[str, Source] = {}
    hits = weak = 0
    by_path = samples.by_path([source.path for source in files])
    for source in track(files, "Reading hits", len(files)):
        own = species.get(source.path) or by_path[source.path].organism
        if not (subjects or separator) and owners.setdefault(own, source) is not source:
            raise PhylomotifError(
                f"{owners[own]} and {source} are both {own!r}. Keep one, or name each file for "
                "its organism."
            )
        found: dict[str, set[tuple[int, str]]] = defaultdict(set)
        if not (subjects or separator):
            found[own] = set()
        for line, query, subject, value in _hits(source):
            organism = own
            if subjects or separator:
                organism = _owner(source, line, subject, subjects, separator)
            row, hits = queries.setdefault(query, len(queries)), hits + 1
            passed = found[organism]
            if value <= evalue:
                passed.add((row, subject))
            else:
                weak += 1
        for organism, passed in found.items():
            columns[organism].update(row for row, _ in passed)
    if len(files) == 1 and not (subjects or separator):
        log.warning("All hits count for %r. If not, use --subjects or --separator.", own)
    log.info(
        "%s of %s hits have an e-value over %g, and are left out.", f"{weak:,}", f"{hits:,}", evalue
    )
    if weak == hits:
        raise PhylomotifError(f"No hit has an e-value of {evalue:g} or less. Raise --evalue.")
    copies = empty_matrix("The table of hits", len(queries), len(columns))
    for j, counts in enumerate(columns.values()):
        copies[list(counts), j] = np.minimum(list(counts.values()), MOST_COPIES)
    about = [
        proteins.get(query, query).partition(" ") if proteins else (query, "", "")
        for query in queries
    ]
    families = pd.DataFrame({"id": [a[0] for a in about], "name": [a[2] or None for a in about]})
    if (twice := families["id"][families["id"].duplicated()]).size:
        raise PhylomotifError(
            f"SequenceIDs.txt repeats {some(twice)}. Give each query its own name."
        )
    return Counts(
        "tabular hits", families, (renaming or Renaming()).all(columns, "The hits"), copies
    )


def _files(sources: Sequence[Source]) -> list[Source]:
    files: dict[Path, Source] = {}
    for source in sources:
        paths = [source.path]
        if source.path.is_dir():
            everything = samples.files_in(source.path)
            paths = [path for path in everything if _ORTHOFINDER.fullmatch(path.name)]
            paths = paths or [path for path in everything if not _NOT_HITS.search(path.name)]
            if others := sorted({path.name for path in set(everything).difference(paths)}):
                log.info("%s: %s are not files of hits.", source, some(others))
        hits = [path for path in paths if not path.name.startswith(_COMPANIONS)]
        files.update({path.resolve(): source.at(path) for path in hits})
    if not files:
        raise PhylomotifError(f"No file of hits in {some(sources)}. Name BLAST's tabular output.")
    return list(files.values())


def _orthofinder_names(files: list[Source]) -> tuple[dict[Path, str], dict[str, str]]:
    """The organism of each file named Blast<query>_<subject>.txt, and the header of each query."""
    numbered = {f.path: match for f in files if (match := _ORTHOFINDER.fullmatch(f.path.name))}
    if not numbered:
        return {}, {}
    if len(searched := {match[1] for match in numbered.values()}) > 1:
        raise PhylomotifError("These hits have several query proteomes. Name one: Blast0_*.txt.")
    lists: list[dict[str, str]] = [{}, {}]
    for name, entries in zip(_COMPANIONS, lists, strict=True):
        for path in sorted(next(iter(numbered)).parent.glob(f"{name}*"))[:1]:
            for _, line in files[0].at(path).lines(whole=True):
                number, _, value = line.partition(": ")
                if "_" not in number or number.partition("_")[0] in searched:
                    entries[number] = value.strip()
    species = {
        path: lists[0].get(match[2], "").rsplit(".", 1)[0] for path, match in numbered.items()
    }
    return species, lists[1]


def _owner(
    source: Source, line: int, subject: str, subjects: dict[str, str] | None, separator: str | None
) -> str:
    if separator and separator in subject[1:]:
        return subject.partition(separator)[0]
    if subjects and subject in subjects:
        return subjects[subject]
    lack = f"has no {separator!r}" if separator else "is not in the --subjects table"
    raise source.fault(line, f"the subject {subject!r} {lack}, so its organism is not known.")


def _hits(source: Source) -> Iterator[tuple[int, str, str, float]]:
    """The twelve standard columns of -outfmt 6, or those that -outfmt 7 or a header names."""
    query, subject, evalue, width, any_hit = 0, 1, 10, 12, False
    for line, cells in source.records():
        if cells[0].startswith("# Fields: ") or cells[0] in ("qseqid", "#qseqid"):
            listed = ", ".join(cells).removeprefix("# Fields: ").lstrip("#")
            fields = listed.lower().split(", ")
            found = [[i for i, name in enumerate(fields) if name.startswith(s)] for s in _FIELDS]
            if not all(found):
                raise source.fault(line, "the fields lack the query, subject or evalue. Add them.")
            (query, subject, evalue), width = (at[0] for at in found), len(fields)
        elif not cells[0].startswith("#"):
            any_hit = True
            if len(cells) >= width and cells[subject] == "*":
                continue  # DIAMOND's row for a query with no hit.
            try:
                value = float(cells[evalue]) if len(cells) >= width else math.nan
            except ValueError:
                value = math.nan
            if not 0 <= value <= 1000 or not cells[query]:
                raise source.fault(
                    line,
                    f"not {width} columns with an e-value in column {evalue + 1}. Search with "
                    "-outfmt 6 and its standard columns, or with -outfmt 7.",
                )
            yield line, cells[query], cells[subject], value
    if not any_hit:
        raise source.fault(
            1, "no hits, as a failed search leaves. Search again, or remove the file."
        )
