"""Refusing tables of allele numbers, as MLST and cgMLST give them.

Such a table looks like a matrix of copies, but its numbers are names: allele 7 is not seven copies.
It is recognised by the notation of allele callers, or else by the pattern of its numbers.
"""

import re
from collections.abc import Sequence
from pathlib import PurePath

import numpy as np

from phylomotif.compute.arrays import Ints
from phylomotif.loaders.file_names import FASTA_EXTENSIONS, has_extension
from phylomotif.loaders.reading.column_roles import FAMILY_HEADINGS, FAMILY_ID, name_key
from phylomotif.loaders.reading.table import Table

#: The codes of the allele caller chewBBACA, such as ``INF-12`` (a newly inferred allele) and
#: ``LNF`` (locus not found), or a locus with its allele as the program mlst writes it: ``adk(12)``.
_ALLELE_CALL = re.compile(r"INF-\*?\d+|LNF|PLOT[35]|NIPH(EM)?|LOTSC|PAMA|\w+\(~?\d+\??\)")
_ADVICE = (
    "An allele's number is a name, and would be counted as that many copies. Give the table to "
    "`analyse` as --alleles TABLE, or to `load variants --format alleles`."
)

# The limits below are judgements, and were not fitted to data. They only ever cause a refusal,
# which the user can override with --keep.
#: At most this many rows and columns are examined, which keeps the check quick.
_MAX_SAMPLE = 500
#: A matrix with under `_MIN_CELLS` cells, or with no number that reaches `_MIN_LARGEST_NUMBER`,
#: gives too little evidence for `_is_mostly_above_one`.
_MIN_CELLS, _MIN_LARGEST_NUMBER = 20, 5
#: Nearly every genome has every locus of a typing scheme, so at most `_MAX_SHARE_OF_ZEROS` of the
#: cells are 0. It seldom has allele 1, so over `_MIN_SHARE_ABOVE_ONE` of them are higher. Most gene
#: families, in contrast, are absent or have one copy.
_MAX_SHARE_OF_ZEROS, _MIN_SHARE_ABOVE_ONE = 0.2, 0.5
#: A locus whose highest number is below this counts upwards by chance too often to be evidence.
_MIN_ALLELES = 3
#: Of the loci that reach `_MIN_ALLELES`, at least the number `_MIN_ORDERED_LOCI` and at least the
#: share `_MIN_ORDERED_SHARE` must count upwards.
_MIN_ORDERED_LOCI, _MIN_ORDERED_SHARE = 10, 0.9


def allele_call_in(table: Table) -> str | None:
    """Return a cell of the first rows that is in the notation of chewBBACA or mlst, or None.

    One such cell in a row could be a gene's name, so it takes two, or one that begins ``INF-``.
    """
    for cells in table.preview:
        calls = [cell for cell in set(cells[1:]) if _ALLELE_CALL.fullmatch(cell)]
        if sum(map(cells.count, calls)) > 1 or any(call.startswith("INF-") for call in calls):
            return min(calls)
    return None


def has_chewbbaca_header(corner: str, column_ids: Sequence[str]) -> bool:
    """Tell whether a header is ``FILE`` followed by the names of FASTA files."""
    are_fasta_files = (has_extension(PurePath(name), FASTA_EXTENSIONS) for name in column_ids)
    return name_key(corner) == "file" and all(are_fasta_files)


def refuse_allele_calls(table: Table) -> None:
    """Refuse a table that has an `allele_call_in` it."""
    if call := allele_call_in(table):
        problem = f"the table holds allele calls such as {call!r}"
        raise table.header_error(f"{problem}, as chewBBACA and mlst write them. {_ADVICE}")


def refuse_allele_numbers(
    table: Table, corner: str, row_ids: Sequence[str], column_ids: Sequence[str], numbers: Ints
) -> None:
    """Refuse a matrix of whole numbers if its header or its numbers are typical of alleles.

    `corner` is the header of the column of ids, and `numbers` has the shape (rows, columns).
    """
    # Allele callers write no ids such as COG0001, and no corner such as "family".
    has_family_ids = FAMILY_ID.fullmatch(row_ids[0]) or FAMILY_ID.fullmatch(column_ids[0])
    if has_family_ids or name_key(corner) in FAMILY_HEADINGS:
        return
    # The test of order needs consecutive genomes from the first on. The test of shares is better
    # served by a sample that is spread evenly over the whole matrix.
    top_left = numbers[:_MAX_SAMPLE, :_MAX_SAMPLE].astype(int)
    even_sample = numbers[:: 1 + len(row_ids) // _MAX_SAMPLE, :: 1 + len(column_ids) // _MAX_SAMPLE]
    if top_left.max() <= 1:
        return
    if has_chewbbaca_header(corner, column_ids):
        evidence = "the header is that of chewBBACA"
    elif _is_mostly_above_one(even_sample):
        evidence = "most cells are above 1 and hardly any is 0"
    elif _is_numbered_in_order(top_left) or _is_numbered_in_order(top_left.T):
        evidence = "each locus counts up from 1 in the order of the genomes"
    else:
        return
    problem = f"the cells seem to be allele numbers, as in MLST or cgMLST, because {evidence}."
    raise table.header_error(f"{problem} {_ADVICE} If the cells are copies, say --keep '*'.")


def _is_mostly_above_one(numbers: Ints) -> bool:
    """Tell whether most numbers are above 1, and few are 0."""
    if numbers.size < _MIN_CELLS or numbers.max() < _MIN_LARGEST_NUMBER:
        return False
    has_few_zeros = np.mean(numbers == 0) <= _MAX_SHARE_OF_ZEROS
    return bool(has_few_zeros and np.mean(numbers > 1) > _MIN_SHARE_ABOVE_ONE)


def _is_numbered_in_order(numbers: Ints) -> bool:
    """Tell whether, down nearly every column, the highest number so far never rises by over 1.

    A new typing scheme looks like this, because it numbers the alleles as it meets them.
    """
    loci = numbers[:, numbers.max(axis=0) >= _MIN_ALLELES]
    rises = np.diff(np.maximum.accumulate(loci, axis=0), axis=0, prepend=0)
    ordered_count = np.count_nonzero((rises <= 1).all(axis=0))
    return bool(ordered_count >= max(_MIN_ORDERED_LOCI, _MIN_ORDERED_SHARE * loci.shape[1]))
