"""Tables of two columns that need no header: a family, and a genome or a gene that it has."""

from collections.abc import Collection, Iterator
from itertools import chain, islice

import pandas as pd

from phylomotif.errors import PhylomotifError, some
from phylomotif.loaders.matrices.counts import Counts, Tally
from phylomotif.loaders.matrices.matrix import Rows
from phylomotif.loaders.reading.column_roles import FAMILY_COLUMNS, FAMILY_ID, ORGANISM_ID, key
from phylomotif.loaders.reading.source import Row, Source
from phylomotif.loaders.reading.table import MOST_CELLS, Table, without_header
from phylomotif.notices import log
from phylomotif.values import is_text

_FAMILIES = {"representative", "rep", "centroid", "clusterid", *FAMILY_COLUMNS} - {"gene", "geneid"}
_MEMBERS = {"member", "gene", "geneid", "protein", "proteinid", "locustag", "sequence"}


def is_pairs(table: Table) -> bool:
    """Whether both of a table's two columns hold names, where a matrix would hold counts."""
    return len(table.header) == 2 and all(is_text(cells[1]) for cells in table.sample if cells[1])


def read_carriers(table: Table, rows: Rows | None, organisms: Collection[str]) -> Counts:
    """Read Coinfinder's input, a family and a genome a row, or the reverse.

    `rows` says what the first column holds, and else the `organisms` that are known do.
    """
    source, tally = table.source, Tally()
    top = [(table.line, table.header)] if table.header[0] else []  # A single name is a title.
    for line, (family, organism) in chain(top, table.rows):
        if not family or not organism:
            raise source.fault(line, "the row lacks its family or its genome. Fill it in.")
        tally.add(family, organism)
        if family == organism:
            raise source.fault(
                line,
                f"{family!r} is in both columns, as in a table of clusters and their genes, which "
                "names no genomes. Give it to `load genes` as --families, with the genomes' files.",
            )
    found = tally.counts(source, "a family and a genome on each row")
    first, second = found.families["id"].tolist(), found.organisms
    if found.copies[0].sum() == found.copies[:, 0].sum() == 1 and not rows:
        raise source.fault(
            table.line,
            f"{some(table.header)} occur once, and may be a header. Put the header 'gene', "
            "'genome' in its place or above it.",
        )
    if (rows or _first_column(table, first, second, set(organisms))) == "families":
        return found
    families = pd.DataFrame({"id": second})
    return Counts("a genome and a family on each row", families, first, found.copies.T)


def _first_column(table: Table, first: list[str], second: list[str], known: set[str]) -> Rows:
    def evidence(families: list[str], organisms: list[str]) -> tuple[int, bool]:
        looks = all(map(FAMILY_ID.fullmatch, families)) or all(map(ORGANISM_ID.match, organisms))
        return len(known.intersection(organisms)), looks

    if (straight := evidence(first, second)) != (turned := evidence(second, first)):
        return "families" if straight > turned else "organisms"
    if len(second) > len(first):
        raise table.source.fault(
            table.line,
            f"nothing tells whether {some(first, 3)} or {some(second, 3)} are the families. Say "
            "--rows families if the first column holds them, or --rows organisms.",
        )
    log.warning(
        "%s has no header, so its first column (%s) is taken for families, as Coinfinder takes "
        "it. Say --rows organisms if it is not.",
        table.source,
        some(first, 3),
    )
    return "families"


def read_members(source: Source, first: list[Row], rest: Iterator[Row]) -> dict[str, str]:
    """The family of each gene, from MMseqs2's, DIAMOND's or PPanGGOLiN's table of clusters.

    PPanGGOLiN adds the gene's id in its GFF3, where that differs, and an F for a fragment.
    """
    while len(first) > 1 and not any(first[0][1][1:]):
        log.info("%s: line %d is a title, and is skipped.", source, first.pop(0)[0])
    family, gene = 0, 1
    heads = list(map(key, first[0][1][:2]))
    if len(first) > 1 and not _FAMILIES.isdisjoint(heads) and not _MEMBERS.isdisjoint(heads):
        family, gene = (0, 1) if heads[0] in _FAMILIES else (1, 0)
        first = first[1:]
    rows = without_header(source, first, rest, ["family", "gene", "local", "F"], needed=2).rows
    members: dict[str, str] = {}
    families: dict[str, str] = {}
    for line, cells in islice(rows, MOST_CELLS):
        if not cells[family] or not cells[gene] or cells[3] not in ("", "F"):
            raise source.fault(
                line,
                "this is no family beside one of its genes. Mend the row, or give a pangenome "
                "table that docs/reference/formats.md lists.",
            )
        own = families.setdefault(cells[family], cells[family])
        if cells[2] not in ("", "F") and members.setdefault(cells[2], own) != own:
            members[cells[2]] = ""  # Several genomes use this id, so it tells nothing.
        if members.setdefault(cells[gene], own) != own:
            raise source.fault(
                line,
                f"the gene {cells[gene]!r} is in {members[cells[gene]]!r} and in {own!r}. Put the "
                "family first, and give each genome's genes ids of their own.",
            )
    if next(rows, None):
        raise PhylomotifError(f"{source} lists over {MOST_CELLS:,} genes. Split it by genome.")
    return {gene: family for gene, family in members.items() if family}
