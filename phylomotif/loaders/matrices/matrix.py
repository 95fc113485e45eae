"""Plain matrices of counts or of yes and no, such as Roary's Rtab file or a spreadsheet.

A matrix has no signature: it is the layout of any table that fits no other one. Families may be its
rows or its columns, and columns of metadata may stand among the counts. Most of this module tells
those cases apart. Where it cannot be sure, it "asks" the user: it raises an error that names the
option which settles the matter.

The "corner" is the header of the column of ids. "Study ids" are the names of the organisms and
families that are already known, which are always taken for data.
"""

from collections.abc import Sequence
from pathlib import PurePath
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from phylomotif.compute.arrays import Ints
from phylomotif.errors import quoted
from phylomotif.loaders.file_names import GENOME_EXTENSIONS, REPORT_EXTENSIONS, has_extension
from phylomotif.loaders.matrices import alleles
from phylomotif.loaders.matrices.cells import CellReader
from phylomotif.loaders.matrices.counts import Counts, repeated_ids, stack_rows, sum_repeats
from phylomotif.loaders.organism_names import Renaming
from phylomotif.loaders.reading import ambiguous_columns, column_roles
from phylomotif.loaders.reading.ambiguous_columns import refuse_ambiguous
from phylomotif.loaders.reading.column_roles import FAMILY_ID, ORGANISM_ID, metadata_role, name_key
from phylomotif.loaders.reading.table import Table, check_ids
from phylomotif.notices import log
from phylomotif.values import is_text, is_unknown_or_dash, parse_yes_no

#: What the rows of a matrix are.
RowKind = Literal["families", "organisms"]

# These four limits are judgements, and were not fitted to data.
#: A column is suspected of holding totals only beside at least `_MIN_SUMMED_COLUMNS` others, and
#: only if at least `_MIN_TOTALS_TO_SUSPECT` of its cells are above 1. With fewer, a genome may well
#: equal the others' sum by chance.
_MIN_SUMMED_COLUMNS, _MIN_TOTALS_TO_SUSPECT = 3, 2
#: With this many cells above 1, chance is unlikely, and the column is dropped without asking.
_MIN_TOTALS_TO_DROP = 10
#: An ordinary word has at least this many characters. Shorter text may be a marker of presence,
#: such as ``X``, or a gene's symbol, such as ``recA``.
_MIN_WORD_LENGTH = 5

#: Ids that end like this are names of files, and so stand for organisms.
_FILE_EXTENSIONS = GENOME_EXTENSIONS + REPORT_EXTENSIONS


class StudyNames(NamedTuple):
    """The names that are already known, and how a file's organisms are renamed to match them."""

    organisms: set[str]
    families: set[str]
    renaming: Renaming


class _Axis(NamedTuple):
    """The ids along one side of a matrix. The fields are in the order that `check_ids` takes.

    `lines` has each id's line number, and `noun` is "row" or "column", for messages.
    """

    lines: list[int]
    ids: list[str]
    noun: str


def read_matrix(
    table: Table, rows: RowKind | None, study: StudyNames, *, merge_repeats: bool, are_copies: bool
) -> Counts:
    """Read a matrix, and turn it if need be so that families are the rows of the result.

    Parameters
    ----------
    rows
        What the file's rows are. With None it is inferred.
    merge_repeats
        Whether to add up the copies of a family that is named twice, which is otherwise refused.
    are_copies
        Whether the user has vouched that the numbers are copies, even if they look like alleles.
    """
    source, study_ids = table.source, study.organisms | study.families
    alleles.refuse_allele_calls(table)
    id_column, count_columns = _choose_columns(table, study_ids)
    corner, column_ids = table.header[id_column], [table.header[i] for i in count_columns]
    if len(column_ids) > 1 and set(column_ids) <= {"0", "1"}:
        raise table.header_error("this is a row of values. Put a header of names above it.")
    reader = CellReader(source)
    parsed_rows = (
        (line, cells[id_column], reader.row_copies(line, column_ids, count_cells))
        for line, cells, count_cells in table.rows_with_selection(count_columns)
    )
    lines, row_ids, copies = stack_rows(source, parsed_rows)

    column_ids, copies = _drop_totals(table, column_ids, copies, study_ids)
    if not are_copies and not all(map(source.keeps, column_ids)):
        alleles.refuse_allele_numbers(table, corner, row_ids, column_ids, copies)
    ambiguous_columns.refuse_outsized(table, column_ids, copies, study_ids)
    _refuse_words_among_family_ids(table, column_ids, study_ids)
    for line, name in zip(lines, row_ids, strict=True):
        if name not in study_ids and metadata_role(name) == "measure" and not source.keeps(name):
            problem = f"the row {name!r} looks like metadata. Remove it, or say --keep {name!r}."
            raise source.line_error(line, problem)

    rows = rows or infer_rows(table, corner, row_ids, column_ids, study)
    family_axis = _Axis(lines, row_ids, "row")
    organism_axis = _Axis([table.header_line] * len(column_ids), column_ids, "column")
    if rows == "organisms":
        family_axis, organism_axis, copies = organism_axis, family_axis, copies.T
    check_ids(source, *organism_axis)
    family_ids = family_axis.ids
    if merge_repeats and "" not in family_ids:
        if repeats := repeated_ids(family_ids):
            log.info("%s: added up the repeats of %s.", source, quoted(repeats))
        family_ids, copies = sum_repeats(family_ids, copies)
    else:
        check_ids(source, *family_axis, "Keep one, or add them up with --merge-repeats.")
    description = f"a matrix with {rows} as rows"
    return Counts(description, pd.DataFrame({"id": family_ids}), organism_axis.ids, copies)


def _choose_columns(table: Table, study_ids: set[str]) -> tuple[int, list[int]]:
    """Return the index of the column of ids, and the indices of the columns of counts.

    Any other column is left out as metadata if its name and its cells both say so, or if it holds
    ordinary words and columns of counts are in the majority. Otherwise the user is asked.
    """
    source, header = table.source, table.header
    # `preview[i]` holds the first cells of column i.
    preview = list(zip(*table.preview, strict=True))
    has_text = [_holds_text(cells) for cells in preview]
    id_column, id_headers = 0, (*column_roles.ID_HEADINGS, "id")
    if not has_text[0] and name_key(header[0]) not in id_headers:
        # The first column shows no sign of ids, so a later one with a fitting name may hold them.
        later = table.find_column(*id_headers)
        # An unnamed first column may hold R's row names, and gives way only to a column of text.
        id_column = later if later is not None and (header[0] or has_text[later]) else 0
    count_columns, metadata, unexplained_text, named_like_metadata = [], [], [], []
    for i, name in enumerate(header):
        # An unnamed column is skipped if it is empty, or if it is first and so holds row numbers.
        is_filler = not name and (i == 0 or not any(preview[i]))
        if i == id_column or source.ignores(name) or is_filler:
            continue
        role = metadata_role(name)
        if name in study_ids or source.keeps(name) or (role is None and not has_text[i]):
            count_columns.append(i)
        elif role is None:
            unexplained_text.append(i)
        elif has_text[i] or _holds_metadata(name, preview[i]):
            metadata.append(name)
        else:
            named_like_metadata.append(name)
    if not count_columns and not named_like_metadata:
        problem = f"no column holds counts; the header has {quoted(header)}."
        advice = "If its cells list genes, say --format roary or --format orthofinder."
        raise table.header_error(f"{problem} {advice}")
    text_names = [header[i] for i in unexplained_text]
    are_words = all(_holds_words(preview[i]) for i in unexplained_text)
    if are_words and len(unexplained_text) < len(count_columns):
        metadata += text_names
    else:
        refuse_ambiguous(table, text_names, "the cells hold text (gene lists need --format roary)")
    refuse_ambiguous(table, named_like_metadata, "the name suggests metadata and the cells do not")
    ambiguous_columns.report_metadata(table, metadata)
    return id_column, count_columns


def _holds_text(cells: Sequence[str]) -> bool:
    """Tell whether a column has values, and none of them is a number or a yes or no."""
    values = {cell for cell in set(cells) if not is_unknown_or_dash(cell)}
    return bool(values) and all(map(is_text, values))


def _holds_words(cells: Sequence[str]) -> bool:
    """Tell whether at least half of a column's text is ordinary words. Gene ids have digits."""
    tokens = [token for cell in cells for token in cell.split()]
    long_tokens = (token for token in tokens if len(token) >= _MIN_WORD_LENGTH)
    return sum(not any(map(str.isdigit, token)) for token in long_tokens) >= len(tokens) / 2


def _holds_metadata(name: str, cells: Sequence[str]) -> bool:
    """Tell whether a column is empty, or is named for a quantity and holds more than yes and no."""
    values = [cell for cell in cells if not is_unknown_or_dash(cell)]
    is_measure = metadata_role(name) == "measure"
    return not values or (is_measure and any(parse_yes_no(cell) is None for cell in values))


def _drop_totals(
    table: Table, column_ids: list[str], copies: Ints, study_ids: set[str]
) -> tuple[list[str], Ints]:
    """Return the columns' ids and the matrix, without a last or first column of row totals."""
    source = table.source
    for edge, others in ((-1, slice(None, -1)), (0, slice(1, None))):
        name = column_ids[edge]
        is_data = name in study_ids or source.keeps(name)
        if not is_data and _holds_totals(copies[:, edge], copies[:, others]):
            if np.count_nonzero(copies[:, edge] > 1) < _MIN_TOTALS_TO_DROP:
                refuse_ambiguous(table, [name], "it sums up the other columns")
            log.warning("%s: the column %r sums up the others, and is left out.", source, name)
            column_ids, copies = column_ids[others], copies[:, others]
    return column_ids, copies


def _holds_totals(column: Ints, others: Ints) -> bool:
    """Tell whether a column gives the sum of each row of `others`, or its count of non-zeros.

    With too few columns or too few totals above 1 to judge by, the answer is no.
    """
    has_enough_totals = np.count_nonzero(column > 1) >= _MIN_TOTALS_TO_SUSPECT
    if others.shape[1] < _MIN_SUMMED_COLUMNS or not has_enough_totals:
        return False
    return any(
        all(value == total_of(row) for value, row in zip(column, others, strict=True))
        for total_of in (np.sum, np.count_nonzero)
    )


def _refuse_words_among_family_ids(table: Table, names: list[str], study_ids: set[str]) -> None:
    """Ask about a column such as ``motile`` among ones such as ``K00001``: it may be a trait."""
    words = [name for name in names if not any(map(str.isdigit, name)) and name not in study_ids]
    # Roary mixes ids such as group_12 with genes' names, so words beside those are no surprise.
    standard = [name for name in names if FAMILY_ID.fullmatch(name) and "group_" not in name]
    # There must be at least two standard ids, more of them than words, and no third kind of name.
    if len(standard) > max(1, len(words)) and len(standard) + len(words) == len(names):
        refuse_ambiguous(table, words, f"the other columns are ids such as {standard[0]!r}")


def infer_rows(
    table: Table,
    corner: str,
    row_ids: list[str],
    column_ids: list[str],
    study: StudyNames,
    wide: RowKind | None = None,
) -> RowKind:
    """Decide whether the rows of a matrix are families or organisms.

    The first of these clues that favours one reading decides: the names that are already known,
    the corner, standard ids such as ``COG0001`` or ``GCF_000005845.2``, and names of files. If
    none does, the rows are families, unless they are fewer than the columns. Families nearly
    always outnumber organisms, so in that case the user is asked, unless `wide` says what the rows
    of such a table are.
    """

    def clues(families: list[str], organisms: list[str], corners: Sequence[str]) -> list[int]:
        """Score each clue, supposing that these ids are the families and those the organisms."""
        renamed = map(study.renaming.new_name, organisms)
        matches = len(study.organisms.intersection(renamed)) + len(study.families & set(families))
        are_files = all(has_extension(PurePath(name), _FILE_EXTENSIONS) for name in organisms)
        are_standard = has_standard_ids(families, organisms)
        return [matches, name_key(corner) in corners, are_standard, are_files]

    for_families = clues(row_ids, column_ids, column_roles.FAMILY_HEADINGS)
    for_organisms = clues(column_ids, row_ids, (*column_roles.ORGANISM_HEADINGS, "species", "file"))
    # Lists are compared from left to right, so the first clue that differs decides.
    if for_families != for_organisms:
        return "families" if for_families > for_organisms else "organisms"
    if len(column_ids) > len(row_ids) and wide:
        log.info("%s: the rows (%s) are taken for %s.", table.source, quoted(row_ids, 3), wide)
        return wide
    if len(column_ids) > len(row_ids):
        rows = f"the {len(row_ids):,} rows ({quoted(row_ids, 3)})"
        columns = f"the {len(column_ids):,} columns ({quoted(column_ids, 3)})"
        problem = f"nothing tells whether {rows} or {columns} are the families."
        raise table.header_error(f"{problem} Say --rows families or --rows organisms.")
    log.warning(
        f"{table.source}: nothing tells which side is which, so the rows ({quoted(row_ids, 3)}) "
        "are taken for families. Say --rows organisms if they are not."
    )
    return "families"


def has_standard_ids(families: list[str], organisms: list[str]) -> bool:
    """Tell whether all the families or all the organisms have standard ids.

    Those are ids such as ``K00001`` for families, and assembly accessions for organisms.
    """
    return all(map(FAMILY_ID.fullmatch, families)) or all(map(ORGANISM_ID.fullmatch, organisms))
