"""Refusing a table of genes in which the role of a column is ambiguous.

A column of lengths that is read as a genome, or a column ``status`` that is overlooked, would give
wrong profiles without any sign. So the load stops, until the user names the column with --ignore
(it is metadata) or --keep (it is a genome or a family).
"""

import re
import shlex
from collections.abc import Collection, Iterator, Sequence

import numpy as np

from phylomotif.compute.arrays import Ints
from phylomotif.errors import PhylomotifError, quoted
from phylomotif.loaders.reading.column_roles import FAMILY_ID, ORGANISM_ID, metadata_role, name_key
from phylomotif.loaders.reading.source import Row, matches_pattern
from phylomotif.loaders.reading.table import Table
from phylomotif.notices import log
from phylomotif.values import is_unknown_or_dash, parse_yes_no

#: Part of the heading of a column that may say whether the row's gene is really there.
_STATUS_HEADING = re.compile(
    "detect|found|presen|absen|status|signific|pseudo|partial|truncat|fragment|frameshift"
    "|^(call|result|pass|passed|hit)$"
)
#: A cell which says that the row's gene is missing or broken.
_BAD_STATUS = re.compile(
    r"(?i)pseudo(gene)?|partial|truncated|fragment(ed)?|disrupted|frameshift(ed)?|fail(ed)?"
    r"|miss(ing)?|lost|deleted|rejected|(not|below)\b.*"
)
#: A longer cell is taken for a description rather than a status. The length is a judgement.
_MAX_STATUS_LENGTH = 29
#: Part of the heading of a column that may count the gene's copies, which could be 0.
_COUNT_HEADING = re.compile("count|num|freq|total|sum|prevalence|genes$")
#: The headings of columns that identify or locate the row's gene, as `name_key` writes them.
_GENE_IDS = {"gene", "geneid", "protein", "proteinid", "locus", "locustag", "orthoid", "contig"}
#: Columns are outsized if their medians exceed this many times the largest cell of all others.
#: Lengths and totals are often that large, and copy numbers rarely. The factor is a judgement.
_MIN_OUTSIZED_RATIO = 3
#: A table is not expected to have more columns of numeric metadata than this. It is a judgement.
_MAX_OUTSIZED_COLUMNS = 20


def check_ignore_patterns(table: Table) -> None:
    """Refuse an --ignore that names no column, since the column that was meant would be read."""
    header = table.header
    for pattern in table.source.ignore:
        if not any(matches_pattern(name, pattern) for name in header):
            raise table.header_error(f"--ignore {pattern!r} names none of {quoted(header, 12)}.")


def refuse_ambiguous(table: Table, columns: Sequence[str], reason: str) -> None:
    """Refuse columns that may be either data or metadata, unless --keep names them.

    `reason` completes the sentence "... may be metadata or data, because".
    """
    if unsettled := [name for name in columns if not table.source.keeps(name)]:
        raise table.header_error(
            f"{quoted(unsettled)} may be metadata or data, because {reason}. Say "
            f"{_spell_flags('--ignore', unsettled)} for metadata, or "
            f"{_spell_flags('--keep', unsettled)} for a genome or a family."
        )


def report_metadata(table: Table, columns: Sequence[str]) -> None:
    """Warn that these columns, if there are any, were taken for metadata and left out."""
    if columns:
        names = quoted(columns, 20)
        log.warning(f"{table.source}: the columns {names} are metadata, and are left out.")


def refuse_outsized(table: Table, names: Sequence[str], copies: Ints, known_ids: set[str]) -> None:
    """Refuse the few columns, if any, whose numbers are far larger than those of all the others.

    `copies` has the shape (rows, columns), and `names` names its columns. The columns are sorted by
    their largest cell, highest first, and the top one, two, three and so on are compared with the
    rest. The search ends at a column whose name is in `known_ids` or looks like the id of a family
    or an organism, because that column is data. A table of a single row is never refused.
    """
    maxima = copies.max(axis=0).astype(int)
    order = np.argsort(-maxima, kind="stable")
    lowest_median = np.inf
    for count, column in enumerate(order[:-1][:_MAX_OUTSIZED_COLUMNS], 1):
        name = names[column]
        if name in known_ids or FAMILY_ID.fullmatch(name) or ORGANISM_ID.fullmatch(name):
            return
        lowest_median = min(lowest_median, float(np.median(copies[:, column])))
        # `order[count]` is the next column, which has the largest cell of the rest. The floor of 1
        # keeps ordinary copies from looking outsized beside columns of zeros.
        if lowest_median > _MIN_OUTSIZED_RATIO * max(maxima[order[count]], 1) and len(copies) > 1:
            outsized = [names[j] for j in sorted(order[:count])]
            refuse_ambiguous(table, outsized, "the other columns hold far smaller numbers")


def rows_of_present_genes(
    table: Table, used: Collection[int | None], *, strict: bool, has_count_column: bool = False
) -> Iterator[Row]:
    """Yield the rows of a table in which each row says that an organism has a gene.

    The table is refused if a column that the reader does not use may contradict that, because its
    heading suggests a status, or because one of its cells says "no", "pseudogene" or the like.

    Parameters
    ----------
    used
        The positions of the columns that the reader uses. None entries are ignored.
    strict
        Also refuse a column that may hold counts, and any column that is not known to describe the
        gene or the organism. The refusal then offers --count-column. A column that --ignore names
        is never examined.
    has_count_column
        Whether a used column gives each row's copies. If none does, `strict` also refuses a blank,
        unknown or 0 in an unused column of gene ids or of numeric metadata, such as a length. Such
        a row may stand for a gene that was not found.
    """

    def contradiction_error(line: int, culprit: str, column: int) -> PhylomotifError:
        """Return the error for a column or cell, described by `culprit`, that may deny a gene."""
        name = shlex.quote(table.header[column])
        offer = f", --count-column {name} if it holds the copies or yes and no" if strict else ""
        return table.source.line_error(
            line,
            f"{culprit} may change what a row means, and each row would count as a gene. Say "
            f"--ignore {name} if every row does{offer}, or first remove the rows that do not. "
            "--ignore '*' covers all such columns.",
        )

    # The keys are the columns whose cells are checked. A value says whether a blank is refused too.
    must_be_filled: dict[int, bool] = {}
    for i, name in enumerate(table.header):
        is_row_index = i == 0 and not name
        if i in used or table.source.ignores(name) or is_row_index:
            continue
        describes_gene = name_key(name) in _GENE_IDS or metadata_role(name) == "measure"
        must_be_filled[i] = strict and describes_gene and not has_count_column
        if describes_gene or metadata_role(name):
            is_ambiguous = strict and _COUNT_HEADING.search(name_key(name)) is not None
        else:
            is_ambiguous = strict or _STATUS_HEADING.search(name_key(name)) is not None
        if is_ambiguous:
            raise contradiction_error(table.header_line, f"the column {name!r}", i)
    for line, cells in table.rows:
        for i, is_required in must_be_filled.items():
            cell = cells[i]
            if _denies_gene(cell) or (is_required and (is_unknown_or_dash(cell) or cell == "0")):
                raise contradiction_error(line, f"{cell!r} in the column {table.header[i]!r}", i)
        yield line, cells


def _denies_gene(cell: str) -> bool:
    """Tell whether a cell is a word for "no", or for a missing or broken gene.

    ``0``, ``-`` and single letters do not count, since they may be a phase, a strand or a category.
    """
    is_word = 1 < len(cell) <= _MAX_STATUS_LENGTH and cell[0].isalpha()
    return is_word and (parse_yes_no(cell) is False or _BAD_STATUS.fullmatch(cell) is not None)


def _spell_flags(option: str, columns: Sequence[str]) -> str:
    """Return the option as the user would type it for each of the first three columns."""
    flags = " ".join(f"{option} {shlex.quote(name)}" for name in columns[:3])
    return flags if len(columns) <= 3 else f"{flags} and so on (wildcards work)"
