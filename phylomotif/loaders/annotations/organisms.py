"""Reading lists of organisms, and tables of their names, lineage and completeness.

The tables may be the user's own, or come from NCBI's COG database, from CheckM (which estimates how
complete a genome is) or from GTDB (the Genome Taxonomy Database).
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Literal

import pandas as pd

from phylomotif.data.dataset import LINEAGE_COLUMNS, TAXONOMIC_RANKS
from phylomotif.errors import quoted
from phylomotif.loaders.reading.column_roles import ORGANISM_HEADINGS, name_key
from phylomotif.loaders.reading.source import Source
from phylomotif.loaders.reading.table import (
    Table,
    check_ids,
    peek_rows,
    table_with_header,
    table_without_header,
)
from phylomotif.notices import log
from phylomotif.values import is_unknown_or_dash, parse_number, parse_whole_number

#: A "list" has one id on each line, and "ncbi" is the COG database's ``cog-20.org.csv``.
OrganismFormat = Literal["table", "list", "ncbi", "checkm", "gtdb"]

_ID_HEADINGS = ("id", *ORGANISM_HEADINGS, "name", "taxonid", "taxid")
_NAMES = ("name", "organism name", "ncbi organism name", "scientific name", "official name ncbi")
#: The headings under which each property of an organism may stand, in order of preference.
#: "lineage" holds all ranks in one cell, and "st" is the sequence type.
_HEADINGS = {
    "name": _NAMES,
    "taxid": ("taxid", "ncbi taxid", "taxon id", "taxonomy id"),
    "completeness": ("completeness", "checkm2 completeness", "checkm completeness"),
    "lineage": ("gtdb taxonomy", "classification", "lineage", "taxonomy"),
    **{rank: (rank,) for rank in TAXONOMIC_RANKS},
    "phylogroup": ("phylogroup", "phylotype", "clermont type", "clermont phylogroup"),
    "st": ("st", "mlst", "sequence type", "mlst st"),
}
#: CheckM2 may write the estimates of two models, and a third column that says which one to use.
_CHECKM2_HEADINGS = ("completeness general", "completeness specific", "completeness model used")
#: The first columns of NCBI's file, which has no header. Any further ones are not read.
_NCBI_HEADER = ["id", "name", "taxid", "phylum"]
#: What typing programs write for a genome of no known type: NF is "not found", NT "not typeable"
#: and U "unknown". A ``*``, ``?`` or ``~`` marks an uncertain call.
_UNTYPED = re.compile(r"(?i)novel|new|nf\*?|nt|u|non?[ -]?type?able|untype?(able|d)|0|.*[*?~].*")


@dataclass(frozen=True)
class OrganismTable:
    """A file of organisms as it was read.

    `table` has the column `id`, and any of `name`, `taxid`, `completeness` (in percent), the
    taxonomic ranks from `domain` to `species`, `phylogroup` and `st` (the sequence type).
    """

    format: OrganismFormat
    table: pd.DataFrame


def read_organism_list(path: Path, *, encoding: str | None = None) -> list[str]:
    """Return the distinct ids in a list, or in the id column of a table, in their order there."""
    table, _ = _open_table(Source(Path(path), encoding), None)
    position = table.require_column(*_ID_HEADINGS)
    return list(dict.fromkeys(cells[position] for _, cells in table.rows if cells[position]))


def is_organism_property(heading: str) -> bool:
    """Tell whether a heading is in `_HEADINGS`. Other headings of completeness do not count."""
    return name_key(heading) in map(name_key, chain(*_HEADINGS.values()))


def read_organisms(source: Source, *, format: OrganismFormat | None = None) -> OrganismTable:
    """Read a list or a table of organisms. Without a `format`, the first rows decide it."""
    table, format = _open_table(source, format)
    positions = _find_columns(table, format)
    table.report_unused(positions.values())
    # Only the used cells are kept, since GTDB's table is very large and has many other columns.
    rows = [(line, *(cells[i] for i in positions.values())) for line, cells in table.rows]
    lines, *used_columns = zip(*rows, strict=True)
    columns: dict[str, Sequence[str]] = dict(zip(positions, used_columns, strict=True))
    check_ids(source, lines, columns["id"], "organism")
    # For each genome, CheckM2 says whether its specific or its general model applies.
    if "model" in columns:
        models, specific = columns.pop("model"), columns.pop("specific")
        columns["completeness"] = [
            specific[i] if "specific" in models[i].lower() else general
            for i, general in enumerate(columns.pop("completeness"))
        ]
    lineages = columns.pop("lineage", [""] * len(lines))
    frame = pd.DataFrame([_parse_lineage(cell) for cell in lineages])
    if frame.empty and not all(map(is_unknown_or_dash, lineages)):
        log.warning("%s: the lineages lack ranks such as 'p__', and are not used.", source)
    frame.insert(0, "id", columns.pop("id"))
    for name, cells in columns.items():
        if name == "taxid":
            frame[name] = pd.array(_parse_taxids(source, lines, cells), dtype="Int64")
        elif name == "completeness":
            frame[name] = pd.Series(_parse_completeness(source, lines, cells), dtype=float)
        elif name in TAXONOMIC_RANKS:
            frame[name] = [None if is_unknown_or_dash(cell) else cell for cell in cells]
        # The ranks were handled above, so this is the phylogroup or the sequence type.
        elif name in LINEAGE_COLUMNS:
            frame[name] = [_parse_type(cell) for cell in cells]
        else:
            frame[name] = [cell or None for cell in cells]
    return OrganismTable(format, frame)


def _find_columns(table: Table, format: OrganismFormat) -> dict[str, int]:
    """Return the position of the id column and of each property that the table has."""
    positions: dict[str, int | None] = {"id": table.require_column(*_ID_HEADINGS)}
    for name, headings in _HEADINGS.items():
        if name == "completeness":
            positions |= _find_completeness(table, format)
        else:
            positions[name] = table.find_column(*headings)
    if positions["name"] == positions["id"]:
        del positions["name"]
    return {name: position for name, position in positions.items() if position is not None}


def _find_completeness(table: Table, format: OrganismFormat) -> dict[str, int | None]:
    """Return the position of the completeness, or None, under the key "completeness".

    For CheckM2's two models, "completeness" is the position of the general model's estimate,
    "specific" that of the other's, and "model" that of the column which chooses between them.
    """
    general, specific, model = map(table.find_column, _CHECKM2_HEADINGS)
    if (position := table.find_column(*_HEADINGS["completeness"])) is not None:
        return {"completeness": position}
    if None not in (general, specific, model):
        return {"completeness": general, "specific": specific, "model": model}
    # With neither a usual heading nor CheckM2's, one other heading may mention the completeness.
    keys = map(name_key, table.header)
    matches = [i for i, key in enumerate(keys) if "completeness" in key and i != model]
    if len(matches) > 1 or (format == "checkm" and not matches):
        names = quoted([table.header[i] for i in matches] or table.header, 12)
        advice = "Call that column 'completeness'."
        raise table.header_error(f"which of {names} is the completeness? {advice}")
    return {"completeness": matches[0] if matches else None}


def _open_table(source: Source, format: OrganismFormat | None) -> tuple[Table, OrganismFormat]:
    """Open a file of organisms as a table, with a header supplied if it has none.

    Return the table and its format. A header is looked for in the first few rows, not only in the
    first, because titles may stand above it.
    """
    first_rows, rest = peek_rows(source, split_on_spaces=False)
    if format == "list" or (not format and not any(any(cells[1:]) for _, cells in first_rows)):
        rows = [row for row in chain(first_rows, rest) if not row[1][0].startswith(("#", "```"))]
        # A heading such as "genome" is dropped with any titles above it. If the caller gave the
        # format "list", it is an id like any other.
        headers = [i for i, (_, cells) in enumerate(rows[:5]) if name_key(cells[0]) in _ID_HEADINGS]
        if headers and not format:
            log.info("%s: line %d is taken for a header.", source, rows[headers[0]][0])
            rows = rows[headers[0] + 1 :]
        if not rows:
            last_line, _ = first_rows[-1]
            raise source.line_error(last_line, "the file names no organism. Write one id a line.")
        return table_without_header(source, rows, iter(()), ["id"], min_cells=1), "list"
    # Without a heading of ids, the file may be NCBI's or GTDB's, neither of which has a header.
    if not any(name_key(cell) in _ID_HEADINGS for _, cells in first_rows[:10] for cell in cells):
        _, top_cells = first_rows[0]
        width = len(_NCBI_HEADER)
        if format == "ncbi" or (len(top_cells) >= width and re.match(r"GC[AF]_\d", top_cells[0])):
            header = _NCBI_HEADER + [""] * (len(top_cells) - width)
            return table_without_header(source, first_rows, rest, header, min_cells=width), "ncbi"
        if len(top_cells) == 2 and top_cells[1].startswith("d__"):
            header = ["id", "lineage"]
            return table_without_header(source, first_rows, rest, header, min_cells=2), "gtdb"
    table = table_with_header(source, first_rows, rest)
    if not table.header[0] and table.find_column("id", *ORGANISM_HEADINGS) is None:
        table.header[0] = "id"
    if table.find_column("gtdb taxonomy", "user genome") is not None:
        return table, format or "gtdb"
    if table.find_column("marker lineage", "bin id", *_CHECKM2_HEADINGS) is not None:
        return table, format or "checkm"
    return table, format or "table"


def _parse_lineage(cell: str) -> dict[str, str]:
    """Return the taxon at each rank of a lineage such as ``d__Bacteria;p__Bacillota``."""
    ranks = {rank[0]: rank for rank in TAXONOMIC_RANKS}
    if "d__" not in cell:  # Some tools then write the domain as a kingdom, ``k__Bacteria``.
        ranks["k"] = "domain"
    parts = (part.strip().partition("__") for part in cell.split(";"))
    return {ranks[letter]: taxon for letter, _, taxon in parts if taxon and letter in ranks}


def _parse_type(cell: str) -> str | None:
    """Return a phylogroup or sequence type, or None. ``ST131`` and ``131.0`` become ``131``."""
    if is_unknown_or_dash(cell) or _UNTYPED.fullmatch(cell):
        return None
    return re.sub(r"(?i)^(?:ST[ _-]?)?(\d+)(?:\.0)?$", r"\1", cell)


def _parse_taxids(source: Source, lines: Sequence[int], cells: Sequence[str]) -> list[int | None]:
    """Return each cell as an NCBI taxonomy id, or as None if it is unknown."""
    taxids = [parse_whole_number(cell) for cell in cells]
    for line, cell, taxid in zip(lines, cells, taxids, strict=True):
        if taxid is None and not is_unknown_or_dash(cell):
            problem = f"the taxid {cell!r} is no whole number. Mend or clear it."
            raise source.line_error(line, problem)
    return taxids


def _parse_completeness(
    source: Source, lines: Sequence[int], cells: Sequence[str]
) -> list[float | None]:
    """Return each cell as a percentage, or as None if it is unknown.

    A column whose highest value is above 0 and at most 1 is refused, as it seems to hold fractions.
    """
    values = [parse_number(cell.removesuffix("%").strip()) for cell in cells]
    for line, cell, value in zip(lines, cells, values, strict=True):
        if not is_unknown_or_dash(cell) and (value is None or not 0 <= value <= 100):
            problem = f"the completeness {cell!r} is no percentage from 0 to 100. Mend or clear it."
            raise source.line_error(line, problem)
    if 0 < max((value for value in values if value is not None), default=0) <= 1:
        problem = "no completeness is above 1. Write percentages, such as 98.5 for 0.985."
        raise source.line_error(lines[0], problem)
    return values
