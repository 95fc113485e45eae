"""Pangenome tables, which have a row for each family and list its genes in each genome's column.

- Roary's `gene_presence_absence.csv` is recognised by any of its columns of statistics, such as
  `No. isolates`. PPanGGOLiN's `matrix.csv` has the same layout.
- Panaroo's `gene_presence_absence.csv` has no statistics, and is recognised by the column
  `Non-unique Gene name`.
- OrthoFinder's `N0.tsv` is recognised by the column `Gene Tree Parent Clade`. Its `Orthogroups.tsv`
  is recognised by lists of genes beside the column `Orthogroup`, or beside ids such as `OG0000001`.

`pirate.py` and `proteinortho.py` convert those tools' tables, and then open them here.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import pandas as pd

from phylomotif.data.neighbours import nearest_named, neighbourhoods
from phylomotif.loaders.matrices.cells import CellReader, means_nothing
from phylomotif.loaders.matrices.counts import Counts, stack_rows
from phylomotif.loaders.reading import ambiguous_columns, column_roles
from phylomotif.loaders.reading.column_roles import FAMILY_ID, metadata_role, name_key
from phylomotif.loaders.reading.table import Table, check_ids
from phylomotif.notices import log
from phylomotif.values import is_text, is_unknown_or_dash

# Column names are given here in lower case and without punctuation.
#: Columns that only Roary's layout has, so that any one of them identifies it.
_ROARY_COLUMNS = {
    *("noisolates", "nosequences", "avgsequencesperisolate", "genomefragment"),
    *("orderwithinfragment", "accessoryfragment", "accessoryorderwithfragment"),
    *("mingroupsizenuc", "maxgroupsizenuc", "avggroupsizenuc"),
}
#: The columns that the tools write beside the genomes. They are left out without a notice.
_TOOL_COLUMNS = {
    *("gene", "nonuniquegenename", "annotation", "qc", "inference", *_ROARY_COLUMNS),
    *("orthogroup", "hog", "og", "genetreeparentclade", "total", "genesymbol"),
}
#: Where Roary writes a family's gene name, PPanGGOLiN writes its partition: a class of frequency.
_PARTITION = r"persistent|shell(_S?\d+)?|cloud|undefined"


@dataclass(frozen=True)
class Pangenome:
    """An open pangenome table, whose rows can be read once, by `rows` or by `counts`.

    `id_column` and `genome_columns` are indices into the header of `table`. `_families` gains each
    family's id and properties as its row is read, so `definitions` is complete only afterwards.
    """

    table: Table
    id_column: int
    genome_columns: list[int]
    cell_reader: CellReader
    _families: list[dict[str, str | None]] = field(default_factory=list)
    # Roary's layout puts the families in order along fragments of the pangenome.
    _fragments: dict[str, list[tuple[int, str]]] = field(default_factory=lambda: defaultdict(list))

    @property
    def organisms(self) -> list[str]:
        """The names of the genome columns."""
        return [self.table.header[i] for i in self.genome_columns]

    def rows(self) -> Iterator[tuple[int, str, list[str]]]:
        """Yield each family's line number, its id, and its cell in each genome column."""
        table, lines = self.table, []
        symbol_column = table.find_column("non-unique gene name", "gene symbol")
        properties = {"name": table.find_column("annotation"), "gene": symbol_column}
        places = table.find_column("genome fragment"), table.find_column("order within fragment")
        for line, cells, genome_cells in table.rows_with_selection(self.genome_columns):
            lines.append(line)
            texts = {key: cells[i] for key, i in properties.items() if i is not None}
            details = {
                key: None if is_unknown_or_dash(text) else text for key, text in texts.items()
            }
            self._families.append({"id": cells[self.id_column], **details})
            fragment, order = (None if i is None else cells[i] for i in places)
            if fragment and order and order.isdecimal():
                self._fragments[fragment].append((int(order), cells[self.id_column]))
            yield line, cells[self.id_column], genome_cells
        check_ids(table.source, lines, [str(family["id"]) for family in self._families], "family")

    def definitions(self) -> pd.DataFrame:
        """Return the families read so far: `id`, and `name` and `gene` if the table gives them.

        `name` is the annotation, and `gene` is the gene's symbol.
        """
        families = pd.DataFrame(self._families, dtype="str")
        if self.table.find_column("non-unique gene name") is None:
            return families
        if families["gene"].str.fullmatch(_PARTITION).all():
            return families.drop(columns="gene")
        # Roary and Panaroo use a gene's symbol as the family's id, or else an id such as group_12.
        symbol_in_id = families["id"].where(~families["id"].str.fullmatch(r"group_\d+"))
        first_symbol = families["gene"].str.extract("([^;]+)")[0]
        families["gene"] = first_symbol.fillna(symbol_in_id)
        orders = [[family for _, family in sorted(placed)] for placed in self._fragments.values()]
        near = nearest_named(orders, families.set_index("id")["gene"].dropna().to_dict())
        for column, texts in (("near", near), ("neighbours", neighbourhoods(orders))):
            if texts:
                families[column] = families["id"].map(texts)
        return families

    def counts(self, description: str) -> Counts:
        """Read all rows, and return the copies of each family in each genome."""
        organisms, row_copies = self.organisms, self.cell_reader.row_copies
        rows = ((line, id, row_copies(line, organisms, cells)) for line, id, cells in self.rows())
        _, _, copies = stack_rows(self.table.source, rows)
        if not self.cell_reader.has_numeric_ids:
            # The cells hold counts, so a numeric column of metadata could pass for a genome.
            ambiguous_columns.refuse_outsized(self.table, organisms, copies, set())
        self.warn_of_pseudogenes()
        return Counts(description, self.definitions(), organisms, copies)

    def warn_of_pseudogenes(self) -> None:
        """Warn of the pseudogenes that were left out of the cells read so far."""
        if count := self.cell_reader.pseudogene_count:
            log.warning(f"{count:,} genes that Panaroo refound are pseudogenes, and are left out.")


def is_roary(table: Table) -> bool:
    """Tell whether a table has Roary's layout."""
    return not _ROARY_COLUMNS.isdisjoint(map(name_key, table.header))


def is_orthofinder(table: Table) -> bool:
    """Tell whether a table is one of OrthoFinder's lists of genes. Its gene counts are a matrix."""
    names = set(map(name_key, table.header))
    if "genetreeparentclade" in names:
        return True
    ids, *other_columns = zip(*table.preview, strict=True)
    has_group_ids = all(re.match(r"OG\d{7}$", family) for family in ids)
    others = zip(table.header[1:], other_columns, strict=True)
    lists_genes = any(any(map(is_text, cells)) for name, cells in others if not metadata_role(name))
    has_groups = name_key(table.header[0]) == "orthogroup" or has_group_ids
    # With a column of organisms, it would be a long table.
    return has_groups and lists_genes and names.isdisjoint(column_roles.ORGANISM_HEADINGS)


def open_roary(table: Table) -> Pangenome:
    """Open a table from Roary, Panaroo or PPanGGOLiN, which separate genes in different ways."""
    return open_gene_lists(table, re.compile(r'[\s;,"]+'))


def open_orthofinder(table: Table) -> Pangenome:
    """Open a table from OrthoFinder, which separates genes with commas."""
    return open_gene_lists(table, re.compile(r",\s*"))


def open_gene_lists(table: Table, gene_separator: re.Pattern[str]) -> Pangenome:
    """Open a pangenome table in which `gene_separator` stands between the genes of a cell.

    Names tell the genome columns from those of metadata. If a supposed genome column holds another
    type of cell than most of them do, the user is asked about it.
    """
    source, id_column = table.source, table.find_column("hog", "orthogroup", "gene") or 0
    genome_columns, metadata = [], []
    for i, name in enumerate(table.header):
        if i == id_column or source.ignores(name) or (i == 0 and not name):
            continue
        if source.keeps(name) or not (name_key(name) in _TOOL_COLUMNS or metadata_role(name)):
            genome_columns.append(i)
        elif name_key(name) not in _TOOL_COLUMNS:
            metadata.append(name)
    if not genome_columns:
        raise table.header_error("no column names a genome. Is this the right file?")
    names = [table.header[i] for i in genome_columns]
    table.check_headings(names, "genome column")
    types = [_cell_type([row[i] for row in table.preview], gene_separator) for i in genome_columns]
    # The commonest type is the usual one. In a tie, the type that is listed first wins.
    usual = max(("gene ids", "numbers", "other text"), key=types.count)
    unusual = [name for name, kind in zip(names, types, strict=True) if kind not in (usual, None)]
    reason = f"the cells are unlike the other columns' {usual}"
    ambiguous_columns.refuse_ambiguous(table, unusual, reason)
    ambiguous_columns.report_metadata(table, metadata)
    has_numeric_ids, has_ids_without_digits = usual != "numbers", usual == "other text"
    reader = CellReader(source, gene_separator, has_numeric_ids, has_ids_without_digits)
    return Pangenome(table, id_column, genome_columns, reader)


def _cell_type(cells: Sequence[str], separator: re.Pattern[str]) -> str | None:
    """Return "gene ids", "numbers" or "other text" for a column, or None if it shows no gene.

    The cells are split into words at `separator`. They hold gene ids if the distinct words that
    have a digit and are no family's id number over half of all the words.
    """
    values = [cell for cell in cells if not means_nothing(cell)]
    if not any(map(is_text, values)):
        return "numbers" if values else None
    words = [word for cell in filter(is_text, values) for word in separator.split(cell) if word]
    ids = {word for word in words if any(map(str.isdigit, word)) and not FAMILY_ID.fullmatch(word)}
    return "gene ids" if len(ids) > len(words) / 2 else "other text"
