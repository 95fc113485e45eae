"""A network of families, which all organisms share, from one of two formats.

- "pairs" is the table that the command `pairs` writes. It is recognised by the columns `a`, `b` and
  `score`. Its scores have no fixed scale.
- "string" is any other table. It is read as STRING's links between COGs, with columns such as
  `group1`, `group2` and `combined_score`, and scores from 0 to 1000.
"""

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
from phylomotif.values import parse_number

LinkFormat = Literal["string", "pairs"]

#: The links are held in memory and stored in one transaction, so their number needs a limit. It
#: applies before repeated pairs are merged. The value is a judgement.
MAX_LINKS = 10_000_000
#: Rows are converted to arrays this many at a time. The value affects the order of the links, and
#: which family of a link comes first, but not which links are kept.
_BATCH_ROWS = 500
#: Our exported tables put an apostrophe before text that a spreadsheet would run as a formula.
_ESCAPED_FORMULA = re.compile(r"'+\s*[=+\-@]")
#: A batch of links: the first family of each, the second family of each, and their scores.
_Batch = tuple[list[str], list[str], Ints]


def read_family_links(
    source: Source,
    *,
    format: LinkFormat | None = None,
    min_score: float | None = None,
    top: int | None = None,
    drop_channels: Collection[str] = (),
    families: Collection[str] | None = None,
) -> tuple[LinkFormat, pd.DataFrame]:
    """Return the file's format, and its links as the columns `a`, `b` and `score`.

    Each pair of families is returned once, with its highest score. A table of pairs needs
    `min_score` or `top`, and each of its links that passes gets the score 1000. Its pairs with a
    negative `sign` are left out, and so is any link from a family to itself.

    Parameters
    ----------
    format
        The format, which with None is recognised.
    min_score
        The lowest score to keep, on the file's own scale.
    top
        How many of the best rows of a table of pairs to keep. In a tie the earlier row wins.
    drop_channels
        The channels of STRING's evidence to leave out of the scores.
    families
        If this is given, only the links between two of these families are kept. This is applied
        after `top`, so fewer than `top` links may remain.
    """
    table = read_table(source)
    is_pairs = all(table.find_column(name) is not None for name in ("a", "b", "score"))
    format = format or ("pairs" if is_pairs else "string")
    if format == "pairs":
        batches = _read_pairs(table, min_score, top, drop_channels)
    elif top is None:
        batches = _read_cog_links(table, min_score or 0, drop_channels)
    else:
        raise PhylomotifError("--top cuts a table from `pairs`. For this file use --min-score.")
    index: dict[str, int] = {}
    parts, row_count, unknown_rows = [], 0, 0
    for firsts, seconds, scores in batches:
        indices = [index.setdefault(family, len(index)) for family in firsts + seconds]
        # `ends` has the shape (links, 2), and holds the indices of each link's two families.
        ends = np.array(indices, int).reshape(2, -1).T
        if families is not None:
            pairs = zip(firsts, seconds, strict=True)
            is_inside = np.array([a in families and b in families for a, b in pairs], bool)
            ends, scores = ends[is_inside], scores[is_inside]
            unknown_rows += len(firsts) - len(scores)
        parts.append((ends, scores))
        row_count += len(scores)
        if row_count > MAX_LINKS:
            advice = "Raise --min-score, or keep the study's families with --known-families."
            raise PhylomotifError(f"{source} has over {MAX_LINKS:,} rows to keep. {advice}")
    ends, scores = string_scores.unique_links(*map(np.concatenate, zip(*parts, strict=True)))
    if unknown_rows:
        log.info(f"{unknown_rows:,} rows name a family that the study lacks, and are left out.")
    if repeat_count := row_count - len(scores):
        log.info(f"{repeat_count:,} rows repeat a pair or link a family to itself.")
    if not len(scores):
        raise PhylomotifError(f"No link of {source} is left. Lower --min-score, or check the file.")
    names = np.array(list(index), object)
    return format, pd.DataFrame({"a": names[ends[:, 0]], "b": names[ends[:, 1]], "score": scores})


def _read_cog_links(table: Table, min_score: float, dropped: Collection[str]) -> Iterator[_Batch]:
    """Yield the links in STRING's format that reach `min_score` without the `dropped` channels."""
    string_scores.check_options(min_score, dropped)
    if table.find_column("protein1") is not None:
        raise table.header_error("these links join proteins. Use `load string`.")
    reader = string_scores.ScoreReader(table.source, table.header, min_score, dropped)
    column_a = table.find_column("group1", "family1", "cog1", "node1", "a", "family a")
    column_b = table.find_column("group2", "family2", "cog2", "node2", "b", "family b")
    if column_a is None or column_b is None:
        # The first two columns are taken for the families, unless one of them holds scores.
        if min(reader.columns) < 2:
            table.require_column("group1" if column_a is None else "group2")
        column_a, column_b = 0, 1
    weak_count = 0
    while batch := list(islice(table.rows, _BATCH_ROWS)):
        lines, rows = zip(*batch, strict=True)
        columns = list(zip(*rows, strict=True))
        firsts, seconds = columns[column_a], columns[column_b]
        for side in (firsts, seconds):
            if "" in side:
                line = lines[side.index("")]
                raise table.source.line_error(line, "a family is missing. Fill it in.")
        scores = reader.scores(lines, [columns[i] for i in reader.columns])
        passing = np.flatnonzero(scores >= reader.min_score).tolist()
        weak_count += len(scores) - len(passing)
        yield [firsts[i] for i in passing], [seconds[i] for i in passing], scores[passing]
    if weak_count:
        log.info(f"{weak_count:,} rows score under {reader.min_score:.0f}, and are left out.")


def _read_pairs(
    table: Table, min_score: float | None, top: int | None, drop_channels: Collection[str]
) -> Iterator[_Batch]:
    """Yield the links of a table of pairs that pass the cut, except those with a negative sign."""
    source = table.source
    if drop_channels:
        raise PhylomotifError(f"{source} is a table of pairs, which has no channels to drop.")
    if min_score is None and top is None:
        raise PhylomotifError(
            f"{source} is a table of scored pairs, and needs a cut: give --min-score on the scale "
            "of its scores, or --top N. If they run from 0 to 1000, --format string keeps them."
        )
    if (top is not None and top < 1) or math.isnan(min_score or 0):
        raise PhylomotifError("Give --top a number from 1 up, and --min-score a number.")
    column_a, column_b, score_column = map(table.require_column, ("a", "b", "score"))
    sign_column = table.find_column("sign")
    row_count = link_count = n_negative = 0

    def passing_rows() -> Iterator[tuple[float, str, str]]:
        nonlocal row_count, n_negative
        for line, cells in table.rows:
            row_count += 1
            text = cells[score_column]
            score = float(text) if text in ("inf", "-inf") else parse_number(_unescape(text))
            if score is None or not cells[column_a] or not cells[column_b]:
                raise source.line_error(line, "not two families and a number. Mend the row.")
            if sign_column is not None and _unescape(cells[sign_column]).startswith("-"):
                n_negative += 1
            elif min_score is None or score >= min_score:
                yield score, _unescape(cells[column_a]), _unescape(cells[column_b])

    rows = passing_rows()
    if top is not None:
        rows = iter(heapq.nlargest(top, rows, key=lambda row: row[0]))
    while batch := list(islice(rows, _BATCH_ROWS)):
        link_count += len(batch)
        scores = np.full(len(batch), string_scores.MAX_SCORE)
        yield [a for _, a, _ in batch], [b for _, _, b in batch], scores
    if n_negative:
        log.info(f"{n_negative:,} pairs have the sign -1, so avoid each other, and are left out.")
    if not link_count:
        raise PhylomotifError(f"No pair in {source} passes the cut. Lower --min-score.")
    log.info(f"{link_count:,} of {row_count:,} pairs pass the cut.")


def _unescape(cell: str) -> str:
    """Remove the apostrophe that keeps a spreadsheet from running a cell as a formula."""
    return cell[1:] if _ESCAPED_FORMULA.match(cell) else cell
