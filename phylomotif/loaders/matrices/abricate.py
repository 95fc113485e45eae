"""The two tables of abricate, which screens assemblies for resistance and virulence genes.

- A report has a row for each hit. It is recognised by the columns `#FILE`, `SEQUENCE` and `GENE`.
- A summary (``abricate --summary``) has a row for each genome and a column for each gene. It is
  recognised by the columns `#FILE` and `NUM_FOUND`.

In both, `#FILE` holds the path of a file, from which the organism gets its name.
"""

import re

import numpy as np
import pandas as pd

from phylomotif.compute.arrays import Ints
from phylomotif.loaders import samples
from phylomotif.loaders.matrices.counts import Counts, stack_rows, sum_repeats
from phylomotif.loaders.matrices.resistance_report import RESFINDER_NOTICE, RESFINDER_SUFFIX, Report
from phylomotif.loaders.reading.table import Table, check_ids
from phylomotif.notices import log
from phylomotif.values import parse_number

#: How the symbols of common resistance genes begin.
_RESISTANCE_GENE = re.compile(
    r"bla[A-Z]|(sul|mcr-)\d|(tet|aac|aph|ant|erm|mph)\(|(aad|dfr|mec|cat|qnr|fos)[A-Z]"
)


def read_report(table: Table) -> Report:
    """Read each row of a report as a hit, whatever its coverage. The drug class is left blank."""
    report, gene_column = Report(table.source), table.require_column("GENE")
    product_column, database_column = table.find_column("PRODUCT"), table.find_column("DATABASE")
    rows = report.read_rows(table, gene_column, table.require_column("#FILE"), database_column)
    for genome, database, cells in rows:
        family = report.gene_symbol(cells[gene_column], database)
        product = "" if product_column is None else cells[product_column]
        report.add_hit(genome, database, family, product, "")
    return report


def read_summary(table: Table) -> Counts:
    """Read a summary. A cell has each copy's coverage, as in ``100.00;81.20``, or a dot if none.

    Every coverage above 0% counts as a copy. If the genes are ResFinder's, they lose the number of
    the reference sequence, and the columns of ``sul1_1`` and ``sul1_2`` are added up as ``sul1``.
    """
    source = table.source
    path_column, total_column = map(table.require_column, ("#FILE", "NUM_FOUND"))
    columns = [i for i, name in enumerate(table.header) if not source.ignores(name)]
    gene_columns = [i for i in columns if i not in (path_column, total_column)]
    genes = [table.header[i] for i in gene_columns]
    if not genes:
        raise table.header_error("no gene was found in any genome. Try another database.")
    table.check_headings(genes, "gene")
    # Each distinct text is parsed once, and remembered here.
    copies_by_cell = {".": 0, "": 0} if source.missing_as_absent else {".": 0}

    def row_copies(line: int, cells: list[str]) -> Ints:
        for cell in sorted(set(cells).difference(copies_by_cell)):
            coverages = list(map(parse_number, cell.split(";")))
            if any(coverage is None or coverage < 0 for coverage in coverages):
                culprit = f"{cell[:80]!r} in the column {genes[cells.index(cell)]!r}"
                advice = "Write '.' for a gene that is absent."
                raise source.line_error(line, f"{culprit} is no coverage. {advice}")
            copies_by_cell[cell] = sum(coverage != 0 for coverage in coverages)
        return np.fromiter(map(copies_by_cell.__getitem__, cells), np.uint16, len(cells))

    rows = (
        (line, cells[path_column], row_copies(line, gene_cells))
        for line, cells, gene_cells in table.rows_with_selection(gene_columns)
    )
    lines, paths, copies = stack_rows(source, rows)
    check_ids(source, lines, paths, "genome")
    copies = copies.T
    # A summary does not name its database, but only ResFinder numbers every resistance gene.
    # One recognisable resistance gene is required, since other genes' names may end in numbers.
    if all(map(RESFINDER_SUFFIX.search, genes)) and any(map(_RESISTANCE_GENE.match, genes)):
        log.info(f"{np.count_nonzero(copies):,} {RESFINDER_NOTICE}.")
        genes, copies = sum_repeats([RESFINDER_SUFFIX.sub("", gene) for gene in genes], copies)
    organisms = samples.distinct_organisms_of_paths(paths)
    families = pd.DataFrame({"id": genes, "gene": genes})
    return Counts("a summary from abricate", families, organisms, copies)
