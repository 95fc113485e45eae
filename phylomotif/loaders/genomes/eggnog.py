"""Annotations from eggNOG-mapper 2 and 3."""

import re

from phylomotif.errors import PhylomotifError, some
from phylomotif.loaders.genomes.annotation import Assignments, Scheme
from phylomotif.loaders.genomes.gene_tables import COG, MOST_GENES, too_many
from phylomotif.loaders.reading.source import Source
from phylomotif.loaders.reading.table import check_ids

BEGINS = r"^(#?query(_name)?\tseed_|#+ emapper[- ])"

#: Version 2.0 writes these after the 17 columns that its header names.
_UNNAMED = ("taxonomic scope", "eggNOG_OGs", "best OG", "COG_category", "Description")
_SPELLINGS = {"eggNOG OGs": "eggNOG_OGs", "eggNOG free text desc.": "Description"}
_COLUMNS = {"cog": "eggNOG_OGs", "ko": "KEGG_ko", "pfam": "PFAMs"}
_GROUP = re.compile(r"([^,@]+)@(\d+)(?:\|([^,]*))?")
#: Only version 3 has these. It moves COGs to another column, writes a domain's coordinates after
#: its Pfam, and tells the groups of one name and level apart by what follows the bar.
_VERSION_3 = {"tax_ceiling", "annotation_confidence"}


def read_eggnog(
    source: Source, *, scheme: Scheme | None = None, level: str | None = None
) -> Assignments:
    """Read COGs, KOs or Pfams, or with `level` (a taxid or a name) the groups at that level."""
    scheme = scheme or "cog"
    header, lines, rows = _rows(source)
    third = not _VERSION_3.isdisjoint(header)
    name = "COG_category" if third and scheme == "cog" and not level else _COLUMNS[scheme]
    if name not in header:
        raise PhylomotifError(
            f"{source} has no column {name}. Choose another --scheme, or use eggNOG-mapper 2.1."
        )
    at = header.index(name)
    queries = [cells[0] for cells in rows]
    check_ids(source, lines, queries, "query")
    meaning = {c: _families(c, scheme, level, third) for c in {cells[at] for cells in rows}}
    if level and not any(meaning.values()):
        levels = {
            taxid if third else f"{taxid} {name}".strip()
            for cell in meaning
            for _, taxid, name in _GROUP.findall(cell)
        }
        shown = some(sorted(levels, key=lambda level: int(level.split()[0])), 12)
        raise PhylomotifError(
            f"{source} has no group at the level {level!r}. Give --level a taxid that covers "
            f"every genome; this one has {shown}."
        )
    about = header.index("Description") if "Description" in header else None
    return Assignments(
        {cells[0]: meaning[cells[at]] for cells in rows},
        {c[0]: None if about is None or c[about] in ("", "-") else c[about] for c in rows},
    )


def _families(cell: str, scheme: Scheme, level: str | None, third: bool) -> tuple[str, ...]:
    if level and third:
        found = [group[0] for group in _GROUP.finditer(cell) if group[2] == level]
    elif level:
        groups = _GROUP.findall(cell)
        found = [og for og, taxid, name in groups if level.lower() in (taxid, name.lower())]
    elif scheme == "cog":
        found = COG.findall(cell)
    else:
        found = [name.removeprefix("ko:") for name in cell.split(",") if name not in ("", "-")]
        if third and scheme == "pfam":
            found = [re.sub(r"_\d+_\d+$", "", name) for name in found]
    return tuple(dict.fromkeys(found))


def _rows(source: Source) -> tuple[list[str], list[int], list[list[str]]]:
    header: list[str] = []
    lines: list[int] = []
    rows: list[list[str]] = []
    running, line = False, 1
    for line, cells in source.records():
        if cells[0].startswith("#query") or cells[0] == "query":
            header = [_SPELLINGS.get(name, name) for name in cells if name]
            if len(header) == 17 and "eggNOG_OGs" not in header:
                header += _UNNAMED
        elif cells[0].startswith("#"):
            running = "emapper.py " in cells[0] or (running and "queries scanned" not in cells[0])
        else:
            if not header:
                raise source.fault(line, "no '#query' header above. Keep eggNOG-mapper's header.")
            if len(cells) < len(header) or any(cells[len(header) :]):
                raise source.fault(
                    line, f"{len(cells)} columns, where the header has {len(header)}. Mend the row."
                )
            if len(rows) == MOST_GENES:
                raise too_many(source, line)
            lines.append(line)
            rows.append(cells)
    if running or not rows:
        raise source.fault(
            line,
            "the file stops before eggNOG-mapper's closing count of queries, so the job or the "
            "copy did not finish. Get it again; if you cut it yourself, delete its '##' lines.",
        )
    return header, lines, rows
