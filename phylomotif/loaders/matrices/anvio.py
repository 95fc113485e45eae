"""The summary of gene clusters that anvi-summarize writes for a pangenome."""

from phylomotif.loaders.matrices.counts import Counts, Tally
from phylomotif.loaders.reading.table import Table


def read_anvio(table: Table) -> Counts:
    """A copy for each row. A family is named from the first source of functions."""
    family, organism = table.need("gene_cluster_id"), table.need("genome_name")
    sources = [
        at
        for at, name in enumerate(table.header)
        if table.has(f"{name}_ACC")
        and not name.upper().endswith(("CATEGORY", "PATHWAY", "CLASS", "MODULE", "BRITE"))
    ]
    tally = Tally()
    for line, cells in table.rows:
        if not cells[family] or not cells[organism]:
            raise table.source.fault(line, "the row lacks its cluster or its genome. Fill it in.")
        tally.add(cells[family], cells[organism])
        functions = (cells[at].partition("!!!")[0] for at in sources)
        tally.about.add(cells[family], name=next(filter(None, functions), None))
    return tally.counts(table.source, "a summary of gene clusters from anvi'o")
