"""A network on families, from STRING's COG links or from a table of scored pairs."""

import heapq
import math
import re
from collections.abc import Collection, Iterator
from itertools import islice
from typing import Literal

import numpy as np
import pandas as pd

from phylomotif.compute.arrays import Ints
from phylomotif.errors import PhylomotifError
from phylomotif.loaders.networks import string_scores
from phylomotif.loaders.reading.source import Source
from phylomotif.loaders.reading.table import Table, read_table
from phylomotif.notices import log
from phylomotif.values import number

LinkFormat = Literal["string", "pairs"]

MOST_LINKS = 10_000_000
_BATCH = 500
_DEFUSED = re.compile(r"'+\s*[=+\-@]")
_Batch = tuple[list[str], list[str], Ints]


def read_family_links(
    source: Source,
    *,
    format: LinkFormat | None = None,
    min_score: float | None = None,
    top: int | None = None,
    without: Collection[str] = (),
    families: Collection[str] | None = None,
) -> tuple[LinkFormat, pd.DataFrame]:
    """The format, and the columns `a`, `b` and `score`, each pair once with its best score.

    A pairs table has scores on no fixed scale. It needs `min_score` or `top` (ties go to the
    earlier row), and every link that passes scores 1000. `families` keeps links among those only.
    """
    table = read_table(source)
    is_pairs = all(table.find(name) is not None for name in ("a", "b", "score"))
    format = format or ("pairs" if is_pairs else "string")
    if format == "pairs":
        batches = _pairs(table, min_score, top, without)
    else:
        batches = _string(table, min_score or 0, top, without)
    index: dict[str, int] = {}
    parts, kept, foreign = [], 0, 0
    for a, b, score in batches:
        ends = np.array([[index.setdefault(n, len(index)) for n in side] for side in (a, b)], int).T
        if families is not None:
            keep = np.array(
                [x in families and y in families for x, y in zip(a, b, strict=True)], bool
            )
            ends, score, foreign = ends[keep], score[keep], foreign + int((~keep).sum())
        parts.append((ends, score))
        if (kept := kept + len(score)) > MOST_LINKS:
            raise PhylomotifError(
                f"{source} has over {MOST_LINKS:,} rows to keep. Raise --min-score, or keep the "
                "study's families with --known-families."
            )
    ends, score = string_scores.each_once(*map(np.concatenate, zip(*parts, strict=True)))
    if foreign:
        log.info("%s rows name a family that the study lacks, and are left out.", f"{foreign:,}")
    if kept > len(score):
        log.info("%s rows repeat a pair or link a family to itself.", f"{kept - len(score):,}")
    if not len(score):
        raise PhylomotifError(f"No link of {source} is left. Lower --min-score, or check the file.")
    names = np.array(list(index), object)
    return format, pd.DataFrame({"a": names[ends[:, 0]], "b": names[ends[:, 1]], "score": score})


def _string(
    table: Table, min_score: float, top: int | None, without: Collection[str]
) -> Iterator[_Batch]:
    if top is not None:
        raise PhylomotifError("--top cuts a table from `pairs`. For this file use --min-score.")
    string_scores.check_options(min_score, without)
    if table.find("protein1") is not None:
        raise table.source.fault(table.line, "these links join proteins. Use `load string`.")
    scoring = string_scores.Scoring.of(table.source, table.header, without)
    a, b = (
        table.find(f"group{n}", f"family{n}", f"cog{n}", f"node{n}", letter, f"family {letter}")
        for n, letter in ((1, "a"), (2, "b"))
    )
    if a is None or b is None:
        if min(scoring.columns) < 2:
            table.need("group1" if a is None else "group2")
        a, b = 0, 1
    weak = 0
    while batch := list(islice(table.rows, _BATCH)):
        lines, rows = zip(*batch, strict=True)
        cells = list(zip(*rows, strict=True))
        for side in (cells[a], cells[b]):
            if "" in side:
                raise table.source.fault(lines[side.index("")], "a family is missing. Fill it in.")
        score = scoring.scores(lines, [cells[column] for column in scoring.columns])
        keep = np.flatnonzero(score >= max(min_score, scoring.recombined)).tolist()
        weak += len(score) - len(keep)
        yield [cells[a][i] for i in keep], [cells[b][i] for i in keep], score[keep]
    if weak:
        log.info("%s rows score under %d, and are left out.", f"{weak:,}", max(min_score, 1))


def _pairs(
    table: Table, min_score: float | None, top: int | None, without: Collection[str]
) -> Iterator[_Batch]:
    source = table.source
    if without:
        raise PhylomotifError(f"{source} is a table of pairs, which has no channels to drop.")
    if min_score is None and top is None:
        raise PhylomotifError(
            f"{source} is a table of scored pairs, and needs a cut: give --min-score on the scale "
            "of its scores, or --top N. If they run from 0 to 1000, --format string keeps them."
        )
    if (top is not None and top < 1) or math.isnan(min_score or 0):
        raise PhylomotifError("Give --top a number from 1 up, and --min-score a number.")
    a, b, at = table.need("a"), table.need("b"), table.need("score")
    sign = table.find("sign")
    read = kept = opposed = 0

    def passing() -> Iterator[tuple[float, str, str]]:
        nonlocal read, opposed
        for line, cells in table.rows:
            read += 1
            score = float(cells[at]) if cells[at] in ("inf", "-inf") else number(_plain(cells[at]))
            if score is None or not cells[a] or not cells[b]:
                raise source.fault(line, "not two families and a number. Mend the row.")
            if sign is not None and _plain(cells[sign]).startswith("-"):
                opposed += 1
            elif min_score is None or score >= min_score:
                yield score, _plain(cells[a]), _plain(cells[b])

    rows = passing() if top is None else iter(heapq.nlargest(top, passing(), lambda row: row[0]))
    while batch := list(islice(rows, _BATCH)):
        kept += len(batch)
        yield [row[1] for row in batch], [row[2] for row in batch], np.full(len(batch), 1000)
    if opposed:
        log.info(
            "%s pairs have the sign -1, so avoid each other, and are left out.", f"{opposed:,}"
        )
    if not kept:
        raise PhylomotifError(f"No pair in {source} passes the cut. Lower --min-score.")
    log.info("%s of %s pairs pass the cut.", f"{kept:,}", f"{read:,}")


def _plain(cell: str) -> str:
    """Take off the apostrophe that keeps exported text from being a spreadsheet's formula."""
    return cell[1:] if _DEFUSED.match(cell) else cell
