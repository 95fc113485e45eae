"""Reading the ``.emapper.annotations`` files of eggNOG-mapper 2.0, 2.1 and 3.

Such a file is a tab-separated table with a row for each protein (query) that had a hit. Comments
begin with ``#``, and so may the header. The file is recognised by a header that begins with the
columns ``query`` and ``seed_...``, or by a comment that begins with ``emapper``.

Version 3 differs from version 2 in three ways. It has the COGs in the column ``COG_category``, it
writes a domain's coordinates after the name of its Pfam, and its orthologous groups may differ
only in the part after the bar, as in ``P53@7742|HX-17``, so that the whole text is a group's id.
"""

import re

from phylomotif.errors import PhylomotifError, quoted
from phylomotif.loaders.genomes.annotation import Scheme, SearchAssignments
from phylomotif.loaders.genomes.protein_frames import COG_ID, limit_genes
from phylomotif.loaders.reading.source import Row, Source
from phylomotif.loaders.reading.table import check_ids

#: One of the file's first lines matches this pattern.
FIRST_LINES_PATTERN = r"^(#?query(_name)?\tseed_|#+ emapper[- ])"

#: The header of version 2.0 may name only this many columns, although its rows have five more.
_SHORT_HEADER_WIDTH = 17
_UNNAMED_COLUMNS = ("taxonomic scope", "eggNOG_OGs", "best OG", "COG_category", "Description")
#: The headers of version 2.0 that version 2.1 renamed, each with its new spelling.
_OLDER_HEADERS = {"eggNOG OGs": "eggNOG_OGs", "eggNOG free text desc.": "Description"}
_FAMILY_HEADERS = {"cog": "eggNOG_OGs", "ko": "KEGG_ko", "pfam": "PFAMs"}
#: Either of these columns shows that version 3 wrote the file.
_VERSION_3_HEADERS = {"tax_ceiling", "annotation_confidence"}
#: An orthologous group is written ``COG0001@2|Bacteria`` in version 2, and ``P53@7742|HX-17`` in
#: version 3. The three parts are its name, the taxid of its level, and what follows the bar.
_GROUP = re.compile(r"([^,@]+)@(\d+)(?:\|([^,]*))?")


def read_eggnog(source: Source, scheme: Scheme | None, level: str | None) -> SearchAssignments:
    """Read the families of `scheme`, which are COGs by default, and each query's description.

    With a taxonomic `level`, the families are eggNOG's orthologous groups at that level instead.
    The level is a taxid or, for version 2, the name of a taxon.
    """
    scheme = scheme or "cog"
    header, rows = _read_rows(source)
    is_version_3 = not _VERSION_3_HEADERS.isdisjoint(header)
    family_header = _FAMILY_HEADERS[scheme]
    if is_version_3 and scheme == "cog" and not level:
        family_header = "COG_category"
    if family_header not in header:
        advice = "Choose another --scheme, or use eggNOG-mapper 2.1."
        raise PhylomotifError(f"{source} has no column {family_header}. {advice}")
    queries = [cells[0] for _, cells in rows]
    check_ids(source, (line for line, _ in rows), queries, "query")

    family_column = header.index(family_header)
    distinct_cells = {cells[family_column] for _, cells in rows}
    parsed = {cell: _families(cell, scheme, level, is_version_3) for cell in distinct_cells}
    if level and not any(parsed.values()):
        groups = (group for cell in parsed for group in _GROUP.findall(cell))
        levels = {id_ if is_version_3 else f"{id_} {taxon}".strip() for _, id_, taxon in groups}
        offered = quoted(sorted(levels, key=lambda text: int(text.split()[0])), 12)
        advice = f"Give --level a taxid that covers every genome; this one has {offered}."
        raise PhylomotifError(f"{source} has no group at the level {level!r}. {advice}")
    descriptions = dict.fromkeys(queries)
    if "Description" in header:
        i = header.index("Description")
        descriptions |= {cells[0]: cells[i] for _, cells in rows if cells[i] not in ("", "-")}
    families = {cells[0]: parsed[cells[family_column]] for _, cells in rows}
    return SearchAssignments(families, descriptions)


def _families(cell: str, scheme: Scheme, level: str | None, is_version_3: bool) -> tuple[str, ...]:
    """Return the distinct families in one cell of the column that holds the families."""
    if level and is_version_3:
        names = [group[0] for group in _GROUP.finditer(cell) if group[2] == level]
    elif level:
        groups = _GROUP.findall(cell)
        names = [name for name, taxid, taxon in groups if level.lower() in (taxid, taxon.lower())]
    elif scheme == "cog":
        names = COG_ID.findall(cell)
    else:
        names = [name.removeprefix("ko:") for name in cell.split(",") if name not in ("", "-")]
        if is_version_3 and scheme == "pfam":
            names = [re.sub(r"_\d+_\d+$", "", name) for name in names]
    return tuple(dict.fromkeys(names))


def _read_rows(source: Source) -> tuple[list[str], list[Row]]:
    """Return the header, in the spelling of version 2.1, and the rows of the queries.

    eggNOG-mapper writes its command line in a comment at the top, and its count of queries in one
    at the end. A file with a command line but no count after it is incomplete, and is refused. So
    is a file without rows.
    """
    header: list[str] = []
    rows: list[Row] = []
    is_unfinished = False
    line = 1
    for line, cells in source.unquoted_rows():
        if cells[0].startswith("#query") or cells[0] == "query":
            header = [_OLDER_HEADERS.get(name, name) for name in cells if name]
            if len(header) == _SHORT_HEADER_WIDTH and "eggNOG_OGs" not in header:
                header += _UNNAMED_COLUMNS
        elif cells[0].startswith("#"):
            if "emapper.py " in cells[0] or "queries scanned" in cells[0]:
                is_unfinished = "emapper.py " in cells[0]
        elif not header:
            raise source.line_error(line, "no '#query' header above. Keep eggNOG-mapper's header.")
        elif len(cells) < len(header) or any(cells[len(header) :]):
            problem = f"{len(cells)} columns, where the header has {len(header)}. Mend the row."
            raise source.line_error(line, problem)
        else:
            rows.append((line, cells))
            limit_genes(source, line, len(rows))
    if is_unfinished or not rows:
        raise source.line_error(
            line,
            "the file stops before eggNOG-mapper's closing count of queries, so the job or the "
            "copy did not finish. Get it again; if you cut it yourself, delete its '##' lines.",
        )
    return header, rows
