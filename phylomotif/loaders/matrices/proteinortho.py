"""Proteinortho's table of orthologous groups.

It has a row for each group, three columns of statistics, and a column for each proteome's file. It
is recognised by the columns `Genes` and `Alg.-Conn.`. Commas separate the genes in a cell, and a
star stands for no gene.
"""

from phylomotif.loaders import samples
from phylomotif.loaders.matrices.pangenome import Pangenome, open_orthofinder
from phylomotif.loaders.reading.table import Table


def open_proteinortho(table: Table) -> Pangenome:
    """Open the table as one of OrthoFinder's. Groups have no ids, so row n becomes ``group_n``."""
    statistics = {table.find_column(name) for name in ("# Species", "Genes", "Alg.-Conn.")}
    genome_columns = [i for i in range(len(table.header)) if i not in statistics]
    organisms = samples.distinct_organisms_of_paths([table.header[i] for i in genome_columns])

    def convert_row(number: int, cells: list[str]) -> list[str]:
        return [f"group_{number}", *("" if cells[i] == "*" else cells[i] for i in genome_columns)]

    return open_orthofinder(table.with_layout(["Orthogroup", *organisms], convert_row))
