"""Proteinortho's table of groups, which have no ids. A star stands for no gene."""

from phylomotif.loaders import samples
from phylomotif.loaders.matrices.pangenome import Pangenome, open_orthofinder
from phylomotif.loaders.reading.table import Table


def open_proteinortho(table: Table) -> Pangenome:
    """The group in the n-th row is called ``group_n``."""
    totals = {table.find(name) for name in ("# Species", "Genes", "Alg.-Conn.")}
    genomes = [at for at in range(len(table.header)) if at not in totals]
    header = ["Orthogroup", *samples.of_files([table.header[at] for at in genomes])]

    def row(count: int, cells: list[str]) -> list[str]:
        return [f"group_{count}", *("" if cells[at] == "*" else cells[at] for at in genomes)]

    return open_orthofinder(table.rewritten(header, row))
