"""Stopping at a column whose role is uncertain, until --ignore or --keep settles it."""

import re
import shlex
from collections.abc import Collection, Iterator, Sequence

import numpy as np

from phylomotif.compute.arrays import Ints
from phylomotif.errors import PhylomotifError, some
from phylomotif.loaders.reading.column_roles import FAMILY_ID, ORGANISM_ID, key, role
from phylomotif.loaders.reading.source import Row, matches
from phylomotif.loaders.reading.table import Table
from phylomotif.notices import log
from phylomotif.values import flag, is_unset

_VERDICT_COLUMN = re.compile(
    "detect|found|presen|absen|status|signific|pseudo|partial|truncat|fragment|frameshift"
    "|^(call|result|pass|passed|hit)$"
)
_VERDICT = re.compile(
    r"(?i)pseudo(gene)?|partial|truncated|fragment(ed)?|disrupted|frameshift(ed)?|fail(ed)?"
    r"|miss(ing)?|lost|deleted|rejected|(not|below)\b.*"
)
_TALLY_COLUMN = re.compile("count|num|freq|total|sum|prevalence|genes$")
_OF_A_GENE = {"gene", "geneid", "protein", "proteinid", "locus", "locustag", "orthoid", "contig"}


def _options(option: str, columns: Sequence[str]) -> str:
    shown = " ".join(f"{option} {shlex.quote(name)}" for name in columns[:3])
    return shown if len(columns) <= 3 else f"{shown} and so on (wildcards work)"


def check_settled(table: Table) -> None:
    """Refuse an --ignore that names no column, since the column that was meant would be read."""
    for pattern in table.source.ignore:
        if not any(matches(name, pattern) for name in table.header):
            raise table.source.fault(
                table.line, f"--ignore {pattern!r} names none of {some(table.header, 12)}."
            )


def refuse_uncertain(table: Table, columns: Sequence[str], reason: str) -> None:
    """Stop at columns that may be data or metadata. `reason` says why, after 'because'."""
    if columns := [name for name in columns if not table.source.keeps(name)]:
        raise table.source.fault(
            table.line,
            f"{some(columns)} may be metadata or data, because {reason}. Say "
            f"{_options('--ignore', columns)} for metadata, or {_options('--keep', columns)} for "
            "a genome or a family.",
        )


def report_metadata(table: Table, columns: Sequence[str]) -> None:
    if columns:
        log.warning(
            "%s: the columns %s are metadata, and are left out.", table.source, some(columns, 20)
        )


def refuse_outsized(table: Table, names: Sequence[str], copies: Ints, known: set[str]) -> None:
    """Stop at the few columns, if any, whose usual value dwarfs every cell of the others."""
    highest = copies.max(axis=0).astype(int)
    order, lowest_median = np.argsort(-highest, kind="stable"), np.inf
    for taken, column in enumerate(order[: min(len(order) - 1, 20)], 1):
        name = names[column]
        if name in known or FAMILY_ID.fullmatch(name) or ORGANISM_ID.fullmatch(name):
            return
        lowest_median = min(lowest_median, float(np.median(copies[:, column])))
        if lowest_median > 3 * max(highest[order[taken]], 1) and len(copies) > 1:
            outsized = [names[j] for j in sorted(order[:taken])]
            refuse_uncertain(table, outsized, "the other columns hold far smaller numbers")


def rows_that_stand(
    table: Table, used: Collection[int | None], *, strict: bool, counted: bool = False
) -> Iterator[Row]:
    """The rows of a table in which a row says that a gene is there, unless a column may deny it.

    An unused column stops the reading if its name or a cell sounds like a verdict. With `strict`,
    so does any column that is not known to describe the gene or the organism, and unless the rows
    are `counted`, a gene that lacks its id, place or length.
    """
    source, watched = table.source, {}
    for i, name in enumerate(table.header):
        if i in used or source.ignores(name) or not (name or i):
            continue
        is_of_gene = key(name) in _OF_A_GENE or role(name) == "measure"
        watched[i] = strict and is_of_gene and not counted
        if is_of_gene or role(name):
            is_doubtful = strict and _TALLY_COLUMN.search(key(name)) is not None
        else:
            is_doubtful = strict or _VERDICT_COLUMN.search(key(name)) is not None
        if is_doubtful:
            raise _may_deny(table, table.line, f"the column {name!r}", i, strict)
    for line, cells in table.rows:
        for i, is_needed in watched.items():
            if _denies(cells[i]) or (is_needed and (is_unset(cells[i]) or cells[i] == "0")):
                what = f"{cells[i]!r} in the column {table.header[i]!r}"
                raise _may_deny(table, line, what, i, strict)
        yield line, cells


def _denies(cell: str) -> bool:
    """Whether a cell is a word for no, or for a gene that is not whole. 0 and - may be anything."""
    is_word = 1 < len(cell) < 30 and cell[0].isalpha()
    return is_word and (flag(cell) is False or _VERDICT.fullmatch(cell) is not None)


def _may_deny(table: Table, line: int, what: str, column: int, counts: bool) -> PhylomotifError:
    name = [table.header[column]]
    counting = f", {_options('--count-column', name)} if it holds the copies or yes and no"
    return table.source.fault(
        line,
        f"{what} may change what a row means, and each row would count as a gene. Say "
        f"{_options('--ignore', name)} if every row does{counting if counts else ''}, or first "
        "remove the rows that do not. --ignore '*' covers all such columns.",
    )
