"""Profiles from the tabular hits of BLAST or DIAMOND, in which each query protein is a family.

The user searches one proteome against each genome. The files are not recognised by their content,
because `load blast` is a command of its own. They may have the twelve standard columns of
``-outfmt 6``, or any columns that a header or the comments of ``-outfmt 7`` name.

OrthoFinder's files are recognised by names such as `Blast0_3.txt`, which holds the hits of proteome
0 in proteome 3. Proteomes and proteins are numbered there, and `SpeciesIDs.txt` and
`SequenceIDs.txt` in the same folder give their names.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from phylomotif.errors import PhylomotifError, quoted
from phylomotif.loaders import samples
from phylomotif.loaders.matrices.cells import MAX_COPIES
from phylomotif.loaders.matrices.counts import Counts, repeated_ids, zero_matrix
from phylomotif.loaders.organism_names import Renaming
from phylomotif.loaders.reading.source import Source
from phylomotif.notices import log, track_progress

_ORTHOFINDER_HITS = re.compile(r"Blast(?P<query>\d+)_(?P<subject>\d+)\.txt(\.gz)?")
_ORTHOFINDER_ID_FILES = ("SpeciesIDs.txt", "SequenceIDs.txt")
#: How the names of the query's, the subject's and the e-value's columns may begin.
_PREFIXES = (("query", "qseqid"), ("subject", "sseqid"), ("evalue", "e-value", "expected value"))
#: Files that often lie in a folder of hits: id lists, sequences, databases, logs and notes.
_NOT_HITS = re.compile(r"(IDs\.txt|\.(fa|faa|fasta|dmnd|log|md|p[a-z]{2}))(\.gz)?$", re.IGNORECASE)
#: A larger number suggests that the column holds something else, such as a position or a score.
#: The value is a judgement: it is 100 times the cut-off that BLAST applies by default.
_MAX_PLAUSIBLE_EVALUE = 1000


def read_blast(
    sources: Sequence[Source],
    *,
    evalue: float = 0.01,
    subjects: dict[str, str] | None = None,
    separator: str | None = None,
    renaming: Renaming | None = None,
) -> Counts:
    """Count, for each query and organism, the distinct subjects that the query hits.

    A subject is a sequence in the searched genome. Its organism is the one that its file is named
    for, unless `subjects` or `separator` is given. A query with no row in any file is no family of
    the result. One that has only hits above `evalue` is a family with no copies. A subject that
    is hit in two files counts once in each.

    Parameters
    ----------
    sources
        Files of hits, or folders of them.
    evalue
        The highest e-value that counts as a hit. The default is the one used in the paper that
        `pairs` follows (docs/methods/sources.md lists the literature).
    subjects
        The organism of each subject, by the subject's id.
    separator
        The text that follows the organism's name in a subject's id, as in ``genome|protein``.
    renaming
        The changes to make to the organisms' names.
    """
    if not 0 <= evalue < math.inf:
        raise PhylomotifError(f"--evalue is {evalue}. Give a number from 0 up, such as 1e-5.")
    if subjects and separator:
        raise PhylomotifError("Give --subjects or --separator, not both.")
    is_named_by_file = not (subjects or separator)
    files = _find_hit_files(sources)
    orthofinder_organisms, query_headers = _orthofinder_names(files)
    owners = samples.organisms_of_files([source.path for source in files])
    query_rows: dict[str, int] = {}
    # For each organism: its number of subjects, by the row of the query.
    subject_counts: dict[str, Counter[int]] = defaultdict(Counter)
    file_of: dict[str, Source] = {}
    n_hits = n_weak = 0
    for source in track_progress(files, "Reading hits", len(files)):
        organism = orthofinder_organisms.get(source.path) or owners[source.path].organism
        if is_named_by_file and file_of.setdefault(organism, source) is not source:
            problem = f"{file_of[organism]} and {source} are both {organism!r}."
            raise PhylomotifError(f"{problem} Keep one, or name each file for its organism.")
        # For each organism: the pairs of a query's row and a subject. A set counts several
        # alignments of one pair once. An organism with no good hit still gets its empty set.
        pairs_of: dict[str, set[tuple[int, str]]] = defaultdict(set)
        if is_named_by_file:
            pairs_of[organism] = set()
        for line, query, subject, hit_evalue in _read_hits(source):
            if not is_named_by_file:
                organism = _organism_of_subject(source, line, subject, subjects, separator)
            row, pairs = query_rows.setdefault(query, len(query_rows)), pairs_of[organism]
            n_hits += 1
            if hit_evalue <= evalue:
                pairs.add((row, subject))
            else:
                n_weak += 1
        for name, pairs in pairs_of.items():
            subject_counts[name].update(row for row, _ in pairs)
    if len(files) == 1 and is_named_by_file:
        log.warning("All hits count for %r. If not, use --subjects or --separator.", organism)
    log.info(f"{n_weak:,} of {n_hits:,} hits have an e-value over {evalue:g}, and are left out.")
    if n_weak == n_hits:
        raise PhylomotifError(f"No hit has an e-value of {evalue:g} or less. Raise --evalue.")
    copies = zero_matrix("The table of hits", len(query_rows), len(subject_counts))
    for j, counts in enumerate(subject_counts.values()):
        copies[list(counts), j] = np.minimum(list(counts.values()), MAX_COPIES)
    families = _describe_queries(list(query_rows), query_headers)
    organisms = (renaming or Renaming()).new_names(subject_counts, "The hits")
    return Counts("tabular hits", families, organisms, copies)


def _describe_queries(queries: list[str], headers: dict[str, str]) -> pd.DataFrame:
    """Return each query's `id` and `name`, from OrthoFinder's FASTA `headers` if there are any."""
    if not headers:
        return pd.DataFrame({"id": queries, "name": None})
    split_headers = (headers.get(query, query).partition(" ") for query in queries)
    ids, _, names = zip(*split_headers, strict=True)
    if repeats := repeated_ids(ids):
        advice = "Give each query its own name."
        raise PhylomotifError(f"SequenceIDs.txt repeats {quoted(repeats)}. {advice}")
    return pd.DataFrame({"id": ids, "name": [name or None for name in names]})


def _find_hit_files(sources: Sequence[Source]) -> list[Source]:
    """Return each file of hits once. From a folder that has OrthoFinder's, only those count."""
    files: dict[Path, Source] = {}
    for source in sources:
        paths = [source.path]
        if source.path.is_dir():
            all_paths = samples.files_in(source.path)
            paths = [path for path in all_paths if _ORTHOFINDER_HITS.fullmatch(path.name)]
            paths = paths or [path for path in all_paths if not _NOT_HITS.search(path.name)]
            if others := sorted({path.name for path in set(all_paths).difference(paths)}):
                log.info("%s: %s are not files of hits.", source, quoted(others))
        paths = [path for path in paths if not path.name.startswith(_ORTHOFINDER_ID_FILES)]
        files.update({path.resolve(): source.with_path(path) for path in paths})
    if not files:
        raise PhylomotifError(f"No file of hits in {quoted(sources)}. Name BLAST's tabular output.")
    return list(files.values())


def _orthofinder_names(files: list[Source]) -> tuple[dict[Path, str], dict[str, str]]:
    """Return the organism of each of OrthoFinder's files, and the FASTA header of each query.

    Both are empty if no file is OrthoFinder's. An organism is "" if no list of ids names it.
    """
    matches = {file.path: _ORTHOFINDER_HITS.fullmatch(file.path.name) for file in files}
    hit_files = {path: match for path, match in matches.items() if match}
    if not hit_files:
        return {}, {}
    query_proteome, *others = {match["query"] for match in hit_files.values()}
    if others:
        raise PhylomotifError("These hits have several query proteomes. Name one: Blast0_*.txt.")

    def read_ids(file_name: str) -> Iterator[tuple[str, str]]:
        """Yield the number and the name in each line such as ``3: coli.faa`` or ``0_12: header``.

        ``0_12`` is protein 12 of proteome 0. Proteins outside the query proteome are skipped.
        """
        for path in sorted(next(iter(hit_files)).parent.glob(f"{file_name}*"))[:1]:
            for _, line in files[0].with_path(path).lines(require_line_end=True):
                number, _, name = line.partition(": ")
                if "_" not in number or number.startswith(f"{query_proteome}_"):
                    yield number, name.strip()

    proteome_files, headers = (dict(read_ids(name)) for name in _ORTHOFINDER_ID_FILES)
    file_names = {path: proteome_files.get(m["subject"], "") for path, m in hit_files.items()}
    return {path: name.rsplit(".", 1)[0] for path, name in file_names.items()}, headers


def _organism_of_subject(
    source: Source, line: int, subject: str, subjects: dict[str, str] | None, separator: str | None
) -> str:
    """Return a subject's organism, from the start of its id or else from the table `subjects`."""
    if separator and separator in subject[1:]:
        return subject.partition(separator)[0]
    if subjects and subject in subjects:
        return subjects[subject]
    problem = f"has no {separator!r}" if separator else "is not in the --subjects table"
    raise source.line_error(
        line, f"the subject {subject!r} {problem}, so its organism is not known."
    )


def _read_hits(source: Source) -> Iterator[tuple[int, str, str, float]]:
    """Yield each hit's line number, query, subject and e-value."""
    # These are the columns of -outfmt 6. A header, if there is one, replaces them.
    query_column, subject_column, evalue_column, width = 0, 1, 10, 12
    has_rows = False
    for line, cells in source.unquoted_rows():
        if cells[0].startswith("# Fields: ") or cells[0] in ("qseqid", "#qseqid"):
            names = ", ".join(cells).removeprefix("# Fields: ").lstrip("#").lower().split(", ")
            matches = [[i for i, name in enumerate(names) if name.startswith(f)] for f in _PREFIXES]
            if not all(matches):
                problem = "the fields lack the query, subject or evalue. Add them."
                raise source.line_error(line, problem)
            # Of several fitting columns, such as "query id" and "query length", the first is used.
            query_column, subject_column, evalue_column = map(min, matches)
            width = len(names)
        elif not cells[0].startswith("#"):
            has_rows = True
            if len(cells) >= width and cells[subject_column] == "*":
                continue  # This is DIAMOND's row for a query with no hit.
            try:
                evalue = float(cells[evalue_column]) if len(cells) >= width else math.nan
            except ValueError:
                evalue = math.nan
            if not 0 <= evalue <= _MAX_PLAUSIBLE_EVALUE or not cells[query_column]:
                problem = f"not {width} columns with an e-value in column {evalue_column + 1}."
                advice = "Search with -outfmt 6 and its standard columns, or with -outfmt 7."
                raise source.line_error(line, f"{problem} {advice}")
            yield line, cells[query_column], cells[subject_column], evalue
    if not has_rows:
        problem = "no hits, as a failed search leaves. Search again, or remove the file."
        raise source.line_error(1, problem)
