"""Finding the column of a trait sheet that names the organisms."""

import re
from collections.abc import Collection, Sequence

from phylomotif.errors import quoted
from phylomotif.loaders.organism_names import Renaming
from phylomotif.loaders.reading.column_roles import ORGANISM_HEADINGS, name_key
from phylomotif.loaders.reading.table import Table
from phylomotif.loaders.traits.long_traits import MIN_SHARE_DISTINCT, find_drug_column
from phylomotif.notices import log
from phylomotif.values import is_text, is_unknown, parse_measurement, parse_yes_no

_ID_HEADINGS = (*ORGANISM_HEADINGS, "id", "name")
#: The name of a species, such as ``Escherichia coli`` or ``E. coli``.
_SPECIES = re.compile(r"[A-Z](\. ?|[a-z]+[ _])[a-z]+\.?")


def find_id_column(
    table: Table, cells: list[Sequence[str]], organisms: Collection[str], renaming: Renaming
) -> int:
    """Return the position of the column that names the organisms.

    `cells` holds the cells of each column. The column that holds the most of the study's
    `organisms` after renaming is chosen. If none holds any, as in an empty study, the headings and
    the cells decide. A sheet whose first row is data rather than a header is refused.
    """
    organisms = set(organisms)
    match_counts = [len(organisms & set(map(renaming.new_name, set(column)))) for column in cells]
    # The default is the column with an id's heading, or else the first. If the first column is
    # unnamed, it is the default in any case.
    position = (table.find_column(*_ID_HEADINGS) or 0) if table.header[0] else 0
    if not any(match_counts):
        position = _column_that_tells_rows_apart(table, cells, position)
    elif match_counts[position] < max(match_counts):
        position = match_counts.index(max(match_counts))
    heading = table.header[position]
    others = [name for i, name in enumerate(table.header) if i != position]
    # The header is really a row of data if it names an organism, or holds values and no id heading.
    are_yes_no = all(is_unknown(name) or parse_yes_no(name) is not None for name in others)
    are_values = (others and are_yes_no) or "0" in others or "1" in others
    if (are_values and not _may_head_ids(heading)) or renaming.new_name(heading) in organisms:
        advice = "Put a header above it that names the traits, such as: organism, motile."
        raise table.header_error(f"{quoted(table.header)} is a row of values. {advice}")
    return position


def _may_head_ids(heading: str) -> bool:
    """Tell whether a heading is a usual one for ids, or is empty, as above the row names of R."""
    return name_key(heading) in ("", *_ID_HEADINGS)


def _column_that_tells_rows_apart(table: Table, cells: list[Sequence[str]], default: int) -> int:
    """Return the position `default`, unless that column holds groups and another holds ids.

    A column called "organism" may hold species, and a first column may hold sites. Such groups
    repeat, whereas ids are distinct. In a long sheet, ids are distinct among the rows of one drug.

    A column is mostly distinct if it tells over half of the rows apart. A rival with an id's
    heading must tell twice as many apart as the default, unless the default holds species. Both
    factors are judgements, and were not fitted.
    """
    row_count = len(cells[0])
    drug_position = find_drug_column(table)

    def count_distinct(position: int) -> int:
        if drug_position is None:
            return len(set(cells[position]))
        return len(set(zip(cells[position], cells[drug_position], strict=True)))

    holds_species = all(_SPECIES.fullmatch(cell) for cell in set(cells[default]) if cell)
    is_default_doubtful = holds_species or not _may_head_ids(table.header[default])
    default_count = count_distinct(default)
    is_mostly_distinct = default_count > row_count / 2
    # A few repeats in a plausible id column are mistakes, which the caller reports as such.
    if default_count == row_count or (is_mostly_distinct and not is_default_doubtful):
        return default

    def holds_better_ids(position: int) -> bool:
        heading, values = name_key(table.header[position]), set(cells[position])
        count = count_distinct(position)
        if position == drug_position or "" in values or count <= default_count:
            return False
        if heading in _ID_HEADINGS or heading.endswith(("id", "sample", "accession")):
            return holds_species or count >= max(MIN_SHARE_DISTINCT * row_count, 2 * default_count)
        are_names = all(is_text(value) and parse_measurement(value) is None for value in values)
        return are_names and count == row_count and is_default_doubtful

    # The columns that have an id's heading are tried first.
    lacks_id_heading = [name_key(heading) not in _ID_HEADINGS for heading in table.header]
    for position in sorted(range(len(cells)), key=lambda i: lacks_id_heading[i]):
        if holds_better_ids(position):
            reason = f"the column {table.header[default]!r} repeats its values"
            choice = f"{table.header[position]!r} is taken to name the organisms"
            log.info(f"{table.source}: {reason}, so {choice}.")
            return position
    if holds_species and drug_position is not None and not is_mostly_distinct:
        raise table.header_error(
            f"the column {table.header[default]!r} holds species ({quoted(set(cells[default]))}), "
            "and no column tells their isolates apart. Add one that is called 'isolate'."
        )
    return default
