"""The summary of gene clusters that anvi'o's `anvi-summarize` writes for a pangenome.

It has a row for each gene, and is recognised by the columns `gene_cluster_id` and `genome_name`.
Each source of functions adds two columns, such as `COG20_FUNCTION` and `COG20_FUNCTION_ACC`.
"""

from phylomotif.loaders.matrices.counts import Counts, GeneCounter
from phylomotif.loaders.reading.table import Table

#: Sources whose names end like this give a broad class, which would not do as a family's name.
_BROAD_SOURCES = ("CATEGORY", "PATHWAY", "CLASS", "MODULE", "BRITE")


def read_summary(table: Table) -> Counts:
    """Count each row as a copy of its cluster, which is named by its genes' commonest function."""
    family_column, organism_column = map(table.require_column, ("gene_cluster_id", "genome_name"))
    header = table.header
    specific = (i for i, name in enumerate(header) if not name.upper().endswith(_BROAD_SOURCES))
    function_columns = [i for i in specific if table.has_columns(f"{header[i]}_ACC")]
    source, counter = table.source, GeneCounter()
    for line, cells in table.rows:
        family, organism = cells[family_column], cells[organism_column]
        if not family or not organism:
            raise source.line_error(line, "the row lacks its cluster or its genome. Fill it in.")
        counter.add(family, organism)
        # anvi'o separates a gene's functions with "!!!". Only the first function is used,
        # from the leftmost source that gives the gene any.
        functions = (cells[i].partition("!!!")[0] for i in function_columns)
        counter.descriptions.add(family, name=next(filter(None, functions), None))
    return counter.counts(source, "a summary of gene clusters from anvi'o")
