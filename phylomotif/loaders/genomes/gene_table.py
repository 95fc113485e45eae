"""Reading a gene table, which is phylomotif's own format for genes that already have families.

The table has a row for each gene, with the columns ``gene`` and ``families``. Optional columns give
the gene's place and product, and a column ``organism`` lets one file hold many genomes. Each column
may also have one of the other headers that are listed here.

In a folder, `file_search.py` recognises the format by its two required columns. A table that the
user names is read as a gene table if it has no other format.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple

from phylomotif.data.genome import Genome
from phylomotif.errors import quoted
from phylomotif.loaders import organism_names
from phylomotif.loaders.genomes import protein_frames
from phylomotif.loaders.matrices.cells import no_family_markers
from phylomotif.loaders.reading import ambiguous_columns, column_roles
from phylomotif.loaders.reading.column_roles import FAMILY_HEADINGS, FAMILY_ID, ORGANISM_HEADINGS
from phylomotif.loaders.reading.source import Row, Source
from phylomotif.loaders.reading.spool import Spool
from phylomotif.loaders.reading.table import Table, check_ids
from phylomotif.notices import log
from phylomotif.values import is_unknown_or_dash, normalise_text, parse_whole_number, parse_yes_no

GENE_HEADERS = ("gene id", "locus tag", "gene", "protein id", "protein", "id")
FAMILY_HEADERS = ("families", "cogs", *(h for h in FAMILY_HEADINGS if not h.startswith("gene")))
ORGANISM_HEADERS = ("organism", "genome", "assembly")
#: A column with one of these headers may name genomes. A table is not split by such a column, but
#: is refused if the column has several names. ``accession`` is left out, since in a gene table it
#: may be that of a protein or a contig.
_POSSIBLE_ORGANISM_HEADERS = {*ORGANISM_HEADINGS, "bin", "mag", "species"} - {"accession"}
#: This many rows are held in memory at once while a table is sorted by organism.
_BATCH_ROWS = 100_000
#: Spreadsheets may write a strand as a decimal number, or with a typographic minus sign.
_STRANDS = dict.fromkeys(("+", "1", "+1", "1.0"), "+")
_STRANDS |= dict.fromkeys(("-", "-1", "-1.0", "−", "−1"), "-")


#: The line number of each of a genome's rows.
_Lines = Sequence[int]


class _Column(NamedTuple):
    """The headers that an optional column may have, and how its cells are read.

    `parse` returns None for a cell that is empty or invalid. `expected` describes a valid cell.
    """

    headers: tuple[str, ...]
    parse: Callable[[str], object] = lambda cell: cell or None
    expected: str = "text"


_OPTIONAL_COLUMNS = {
    "contig": _Column(("contig", "seqid", "scaffold", "chromosome", "replicon")),
    "position": _Column(("position", "pos", "order", "rank"), parse_whole_number, "a whole number"),
    "start": _Column(("start", "begin"), parse_whole_number, "a whole number"),
    "end": _Column(("end", "stop"), parse_whole_number, "a whole number"),
    "strand": _Column(("strand",), _STRANDS.get, "+ or -"),
    "product": _Column(("product", "description")),
    "old_locus_tag": _Column(("old locus tag",), lambda t: None if is_unknown_or_dash(t) else t),
    "circular": _Column(("circular",), parse_yes_no, "yes or no"),
}


def read_gene_table(table: Table, organism: str, warnings: Counter[str]) -> Iterator[Genome]:
    """Yield a genome for each name in the table's organism column, or else one for `organism`.

    `warnings` counts how often each warning applies, so that the caller can give it only once. A
    key is the text that follows the count, such as "gene tables have ...".
    """
    organism_column = table.find_column(*ORGANISM_HEADERS)
    required = [table.require_column(*GENE_HEADERS), table.require_column(*FAMILY_HEADERS)]
    optional = [table.find_column(*column.headers) for column in _OPTIONAL_COLUMNS.values()]
    used = [organism_column, *required, *optional]
    if unused := table.unused_columns(used):
        warnings[f"gene tables have the columns {quoted(unused)}, which are not used"] += 1
    rows = ambiguous_columns.rows_of_present_genes(table, used, strict=False)
    if organism_column is None:
        # One row beyond the limit is read, so that `_read_genome` can refuse the table.
        genome_rows = list(islice(rows, protein_frames.MAX_GENES + 1))
        _refuse_several_genomes(table, genome_rows)
        yield _read_genome(table, organism, genome_rows, warnings)
    else:
        for name, genome_rows in rows_by_organism(table.source, rows, organism_column):
            yield _read_genome(table, name, genome_rows, warnings)


def rows_by_organism(
    source: Source, rows: Iterator[Row], column: int
) -> Iterator[tuple[str, list[Row]]]:
    """Yield each organism in `column` with its rows. Meanwhile, the other rows wait on disk."""
    spool: Spool[list[Row]] = Spool()
    while batch := list(islice(rows, _BATCH_ROWS)):
        groups = defaultdict(list)
        for line, cells in batch:
            if not cells[column]:
                raise source.line_error(line, "the gene has no organism. Fill it in.")
            groups[cells[column]].append((line, cells))
        for organism, group in groups.items():
            spool.add(organism, group)
    for organism in spool.names():
        yield organism, list(chain.from_iterable(spool.get(organism)))


def _refuse_several_genomes(table: Table, rows: list[Row]) -> None:
    """Refuse to read a table as one genome if a column such as ``strain`` names several."""
    for column, header in enumerate(table.header):
        may_name_genomes = column_roles.name_key(header) in _POSSIBLE_ORGANISM_HEADERS
        if may_name_genomes and not table.source.ignores(header):
            names = dict.fromkeys(cells[column] for _, cells in rows if cells[column])
            if len(names) > 1:
                raise table.header_error(
                    f"the column {header!r} seems to name several genomes: {quoted(names, 3)}. "
                    f"Call it 'organism' if it does, or else say --ignore {header!r}."
                )


def _read_genome(table: Table, organism: str, rows: list[Row], warnings: Counter[str]) -> Genome:
    """Check and convert the rows of one organism."""
    source = table.source
    lines, cells_by_row = zip(*rows[: protein_frames.MAX_GENES + 1], strict=True)
    protein_frames.limit_genes(source, lines[-1], len(lines))
    cells_by_column = list(zip(*cells_by_row, strict=True))
    ids = cells_by_column[table.require_column(*GENE_HEADERS)]
    family_cells = cells_by_column[table.require_column(*FAMILY_HEADERS)]
    check_ids(source, lines, ids, "gene")
    columns: dict[str, Any] = {"id": ids, "families": _parse_families(family_cells, warnings)}
    for name, column in _OPTIONAL_COLUMNS.items():
        if (index := table.find_column(*column.headers)) is not None:
            columns[name] = _parse_column(source, name, lines, cells_by_column[index])
    _check_spellings(source, lines, columns.get("contig", ()), family_cells)
    if places := columns.get("position") or columns.get("start"):
        # Without a column of contigs, the genome is one contig. "NA" may be a contig's real name,
        # so it means "no contig" only for a gene that has no position (or start) either.
        contigs = columns.get("contig") or [organism] * len(places)
        pairs = zip(contigs, places, strict=True)
        columns["contig"] = [None if name == "NA" and at is None else name for name, at in pairs]
    circular_rows = [row for row, is_set in enumerate(columns.pop("circular", ())) if is_set]
    proteins = protein_frames.protein_frame(columns)
    circular_contigs = proteins["contig"][circular_rows].dropna()
    return protein_frames.ordered_genome(organism, proteins, circular_contigs)


def _parse_column(source: Source, name: str, lines: _Lines, cells: Sequence[str]) -> list[object]:
    """Return the values of the optional column `name`. Each distinct cell is parsed once."""
    _, parse, expected = _OPTIONAL_COLUMNS[name]
    values = {cell: parse(cell) for cell in dict.fromkeys(cells)}
    for cell, value in values.items():
        if value is None and not is_unknown_or_dash(cell):
            problem = f"the {name} {cell!r} is not {expected}. Mend or clear it."
            raise source.line_error(lines[cells.index(cell)], problem)
    return list(map(values.__getitem__, cells))


def _parse_families(cells: Sequence[str], warnings: Counter[str]) -> list[tuple[str, ...]]:
    """Return the families that each cell lists, between commas or semicolons.

    Placeholders such as "none" are dropped. ``NA`` is kept, with a warning, where it could be a
    family's real name.
    """
    families: dict[str, tuple[str, ...]] = {cell: (cell,) for cell in set(cells)}
    for cell in families:
        if "," in cell or ";" in cell:
            families[cell] = tuple(dict.fromkeys(map(str.strip, re.split("[,;]", cell))))
    placeholders = no_family_markers(set().union(*families.values()))
    if "NA" in families and "NA" not in placeholders:
        warning = "genes are in a family called 'NA' (leave the cell blank for none)"
        warnings[warning] += cells.count("NA")
    if placeholders:
        for cell, names in families.items():
            families[cell] = tuple(name for name in names if name not in placeholders)
    return list(map(families.__getitem__, cells))


def _check_spellings(
    source: Source, lines: _Lines, contigs: Sequence[str | None], cells: Sequence[str]
) -> None:
    """Warn of a contig that is spelled in two ways, and refuse a family that is.

    `cells` are those of the column of families. Only cells that hold a single standard id are
    compared, as ``COG0001`` and ``cog0001`` do.
    """
    if clash := organism_names.find_second_spelling(lines, contigs):
        log.warning("%s, line %d: the contig %s. They count as two contigs.", source, *clash)
    # Ids of only capitals and digits, which are the usual case, have no second spelling.
    if not re.fullmatch("[A-Z0-9,]*", "".join(cells)):
        ids = [id_ if FAMILY_ID.fullmatch(normalise_text(id_).upper()) else None for id_ in cells]
        if clash := organism_names.find_second_spelling(lines, ids):
            line, spellings = clash
            raise source.line_error(line, f"the family {spellings}. Spell it one way.")
