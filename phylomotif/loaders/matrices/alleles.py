"""Refusing tables of allele numbers, which look like matrices of copies."""

import re
from collections.abc import Sequence
from pathlib import PurePath

import numpy as np

from phylomotif.compute.arrays import Ints
from phylomotif.loaders.file_names import FASTA, ends_in
from phylomotif.loaders.reading.column_roles import FAMILY_COLUMNS, FAMILY_ID, key
from phylomotif.loaders.reading.table import Table

#: chewBBACA's classes of a call, and a locus with its allele as mlst writes it: ``adk(12)``.
_CALL = re.compile(r"INF-\*?\d+|LNF|PLOT[35]|NIPH(EM)?|LOTSC|PAMA|\w+\(~?\d+\??\)")
_WAY_OUT = (
    "An allele's number is a name, and would be counted as so many copies. Give the genomes to "
    "`load genes`, or make a matrix of 0 and 1 with a column for each locus or each allele."
)
#: The numbers of this many rows and columns are examined.
_SAMPLE = 500
#: A smaller matrix, or one with only lower numbers, gives too little evidence.
_MIN_CELLS, _MIN_HIGHEST = 20, 5
#: Nearly every genome has every locus of a typing scheme.
_MAX_SHARE_OF_ZEROS = 0.2
_MIN_ORDERED_LOCI = 10


def refuse_allele_calls(table: Table) -> None:
    """Refuse a table whose cells are written as allele callers write them."""
    for cells in table.sample:
        calls = [cell for cell in set(cells[1:]) if _CALL.fullmatch(cell)]
        if sum(map(cells.count, calls)) > 1 or any(call.startswith("INF-") for call in calls):
            raise table.source.fault(
                table.line,
                f"the table holds allele calls such as {min(calls)!r}, as chewBBACA and mlst "
                f"write them. {_WAY_OUT}",
            )


def refuse_allele_numbers(
    table: Table, corner: str, rows: Sequence[str], columns: Sequence[str], copies: Ints
) -> None:
    """Refuse a matrix of whole numbers if its header or its numbers are those of alleles.

    Allele callers write no ids such as ``COG0001``, and no `corner` cell such as ``family``.
    """
    if key(corner) in FAMILY_COLUMNS or any(FAMILY_ID.fullmatch(ids[0]) for ids in (rows, columns)):
        return
    first = copies[:_SAMPLE, :_SAMPLE].astype(int)
    spread = copies[:: 1 + len(rows) // _SAMPLE, :: 1 + len(columns) // _SAMPLE]
    if first.max() <= 1:
        return
    if key(corner) == "file" and all(ends_in(PurePath(name), FASTA) for name in columns):
        evidence = "the header is that of chewBBACA"
    elif _lacks_absences(spread):
        evidence = "most cells are above 1 and hardly any is 0"
    elif _is_numbered_in_order(first) or _is_numbered_in_order(first.T):
        evidence = "each locus counts up from 1 in the order of the genomes"
    else:
        return
    raise table.source.fault(
        table.line,
        f"the cells seem to be allele numbers, as in MLST or cgMLST, because {evidence}. "
        f"{_WAY_OUT} If the cells are copies, say --keep '*'.",
    )


def _lacks_absences(cells: Ints) -> bool:
    if cells.size < _MIN_CELLS or cells.max() < _MIN_HIGHEST:
        return False
    return bool(np.mean(cells == 0) <= _MAX_SHARE_OF_ZEROS and np.mean(cells > 1) > 0.5)


def _is_numbered_in_order(cells: Ints) -> bool:
    """Whether each new number in a column is the next one, as when a scheme is made anew."""
    varied = cells[:, cells.max(axis=0) >= 3]
    steps = np.diff(np.maximum.accumulate(varied, axis=0), axis=0, prepend=0)
    ordered = np.count_nonzero((steps <= 1).all(axis=0))
    return bool(ordered >= max(_MIN_ORDERED_LOCI, 0.9 * varied.shape[1]))
