"""Lists of organisms, and tables of their names, lineage and completeness."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Literal

import pandas as pd

from phylomotif.data.dataset import LINEAGE, RANKS
from phylomotif.errors import some
from phylomotif.loaders.reading.column_roles import ORGANISM_COLUMNS, key
from phylomotif.loaders.reading.source import Source
from phylomotif.loaders.reading.table import Table, check_ids, peek, with_header, without_header
from phylomotif.notices import log
from phylomotif.values import is_unknown, is_unset, number, whole_number

OrganismFormat = Literal["table", "list", "ncbi", "checkm", "gtdb"]

_IDS = ("id", *ORGANISM_COLUMNS, "name", "taxonid", "taxid")
_NAMES = ("name", "organism name", "ncbi organism name", "scientific name", "official name ncbi")
_TAXIDS = ("taxid", "ncbi taxid", "taxon id", "taxonomy id")
_COMPLETENESS = ("completeness", "checkm2 completeness", "checkm completeness")
_CHECKM2 = ("completeness general", "completeness specific", "completeness model used")
_PHYLOGROUPS = ("phylogroup", "phylotype", "clermont type", "clermont phylogroup")
_TYPES = ("st", "mlst", "sequence type", "mlst st")
#: What typing programs write for a genome that fits no known type, or none for certain.
_UNTYPED = re.compile(r"(?i)novel|new|nf\*?|nt|u|non?[ -]?type?able|untype?(able|d)|0|.*[*?~].*")
_LINEAGES = ("gtdb taxonomy", "classification", "lineage", "taxonomy")


@dataclass(frozen=True)
class Organisms:
    """`table` has `id` and any of `name`, `taxid`, `completeness` (percent) and `LINEAGE`."""

    format: OrganismFormat
    table: pd.DataFrame


def read_organism_list(path: Path, *, encoding: str | None = None) -> list[str]:
    """The ids in a list, or in a table's id column, in order and each once."""
    table, _ = _open(Source(Path(path), encoding), None)
    column = table.need(*_IDS)
    ids = [cells[column] for _, cells in table.rows]
    return list(dict.fromkeys(name for name in ids if name))


def describes_organisms(column: str) -> bool:
    """Whether `read_organisms` takes a column of this name."""
    names = (*_NAMES, *_TAXIDS, *_COMPLETENESS, *_LINEAGES, *RANKS, *_PHYLOGROUPS, *_TYPES)
    return key(column) in map(key, names)


def read_organisms(source: Source, *, format: OrganismFormat | None = None) -> Organisms:
    """Read a list or table of organisms, NCBI's org.csv, or a table from CheckM or GTDB."""
    table, format = _open(source, format)
    named = {
        "id": table.need(*_IDS),
        "name": table.find(*_NAMES),
        "taxid": table.find(*_TAXIDS),
        **_completeness_columns(table, format),
        "lineage": table.find(*_LINEAGES),
        **{rank: table.find(rank) for rank in RANKS},
        "phylogroup": table.find(*_PHYLOGROUPS),
        "st": table.find(*_TYPES),
    }
    if named["name"] == named["id"]:
        named["name"] = None
    used = {name: column for name, column in named.items() if column is not None}
    table.report_unused(used.values())
    kept = [(line, *(cells[column] for column in used.values())) for line, cells in table.rows]
    lines, *cells = zip(*kept, strict=True)
    columns: dict[str, Sequence[str]] = dict(zip(used, cells, strict=True))
    check_ids(source, lines, columns["id"], "organism")
    if "model" in columns:
        models = zip(*map(columns.pop, ("model", "completeness", "specific")), strict=True)
        columns["completeness"] = [
            specific if "specific" in model.lower() else general
            for model, general, specific in models
        ]
    lineages = columns.pop("lineage", [""] * len(lines))
    frame = pd.DataFrame([_lineage(cell) for cell in lineages])
    if frame.empty and not all(map(is_unset, lineages)):
        log.warning("%s: the lineages lack ranks such as 'p__', and are not used.", source)
    for name, values in columns.items():
        if name == "id":
            frame.insert(0, "id", values)
        elif name == "taxid":
            frame[name] = pd.array(_taxids(source, lines, values), dtype="Int64")
        elif name == "completeness":
            frame[name] = pd.Series(_percentages(source, lines, values), dtype=float)
        elif name in LINEAGE and name not in RANKS:
            frame[name] = [_type(value) for value in values]
        else:
            frame[name] = [None if name in RANKS and is_unknown(v) else v or None for v in values]
    return Organisms(format, frame)


def _completeness_columns(table: Table, format: OrganismFormat) -> dict[str, int | None]:
    """CheckM2 may write the estimates of two models, and then says which suits each genome."""
    general, specific, model = map(table.find, _CHECKM2)
    if (plain := table.find(*_COMPLETENESS)) is not None:
        return {"completeness": plain}
    if None not in (general, specific, model):
        return {"completeness": general, "specific": specific, "model": model}
    named = [i for i, name in enumerate(table.header) if "completeness" in key(name) and i != model]
    if len(named) > 1 or (format == "checkm" and not named):
        found = some([table.header[i] for i in named] or table.header, 12)
        raise table.source.fault(
            table.line, f"which of {found} is the completeness? Call that column 'completeness'."
        )
    return {"completeness": named[0] if named else None}


def _open(source: Source, format: OrganismFormat | None) -> tuple[Table, OrganismFormat]:
    first, rest = peek(source, spaces=False)
    top = first[0][1]
    headed = any(key(cell) in _IDS for _, cells in first[:10] for cell in cells)
    if format == "list" or (not format and not any(any(cells[1:]) for _, cells in first)):
        rows = [row for row in chain(first, rest) if not row[1][0].startswith(("#", "```"))]
        heads = [i for i, (_, cells) in enumerate(rows[:5]) if key(cells[0]) in _IDS]
        if heads and not format:
            log.info("%s: line %d is taken for a header.", source, rows[heads[0]][0])
            rows = rows[heads[0] + 1 :]
        if not rows:
            raise source.fault(first[-1][0], "the file names no organism. Write one id a line.")
        return without_header(source, rows, iter(()), ["id"], needed=1), "list"
    if not headed and (format == "ncbi" or (len(top) >= 4 and re.match(r"GC[AF]_\d", top[0]))):
        header = ["id", "name", "taxid", "phylum", *[""] * (len(top) - 4)]
        return without_header(source, first, rest, header, needed=4), "ncbi"
    if not headed and len(top) == 2 and top[1].startswith("d__"):
        return without_header(source, first, rest, ["id", "lineage"], needed=2), "gtdb"
    table = with_header(source, first, rest)
    if not table.header[0] and table.find("id", *ORGANISM_COLUMNS) is None:
        table.header[0] = "id"
    if table.find("gtdb taxonomy", "user genome") is not None:
        return table, format or "gtdb"
    if table.find("marker lineage", "bin id", *_CHECKM2) is not None:
        return table, format or "checkm"
    return table, format or "table"


def _lineage(cell: str) -> dict[str, str]:
    """The ranks of ``d__Bacteria;p__Bacillota;...``."""
    ranks = {"k": "domain"} | {rank[0]: rank for rank in RANKS}
    parts = (part.strip().partition("__") for part in cell.split(";"))
    return {ranks[letter]: name for letter, _, name in parts if name and letter in ranks}


def _type(cell: str) -> str | None:
    """A phylogroup or sequence type: ``ST131``, ``131`` and ``131.0`` are one."""
    if is_unset(cell) or _UNTYPED.fullmatch(cell):
        return None
    return re.sub(r"(?i)^(?:ST[ _-]?)?(\d+)(?:\.0)?$", r"\1", cell)


def _taxids(source: Source, lines: Sequence[int], cells: Sequence[str]) -> list[int | None]:
    taxids = [whole_number(cell) for cell in cells]
    for line, cell, taxid in zip(lines, cells, taxids, strict=True):
        if taxid is None and not is_unset(cell):
            raise source.fault(line, f"the taxid {cell!r} is no whole number. Mend or clear it.")
    return taxids


def _percentages(source: Source, lines: Sequence[int], cells: Sequence[str]) -> list[float | None]:
    values = [number(cell.removesuffix("%").strip()) for cell in cells]
    for line, cell, value in zip(lines, cells, values, strict=True):
        if not is_unset(cell) and (value is None or not 0 <= value <= 100):
            raise source.fault(
                line, f"the completeness {cell!r} is no percentage from 0 to 100. Mend or clear it."
            )
    if 0 < max((value for value in values if value is not None), default=0) <= 1:
        raise source.fault(
            lines[0], "no completeness is above 1. Write percentages, such as 98.5 for 0.985."
        )
    return values
