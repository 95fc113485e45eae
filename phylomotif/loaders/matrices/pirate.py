"""PIRATE's pangenome table, `PIRATE.gene_families.tsv`.

It has a row for each family, about twenty columns of metadata, and a column for each genome. It is
recognised by the column `allele_name` beside `gene_family` or `cluster_family`. Semicolons separate
the genes in a cell, and ``(a:b)`` is one gene that is split into the pieces a and b. Such a gene
counts as one copy.
"""

import re

from phylomotif.loaders.matrices.pangenome import Pangenome, open_gene_lists
from phylomotif.loaders.reading.column_roles import name_key
from phylomotif.loaders.reading.table import Table

#: The columns that are not genomes, in lower case and without punctuation.
_METADATA = {
    *("allelename", "genefamily", "clusterfamily", "consensusgenename", "consensusproduct"),
    *("threshold", "allelesatmaximumthreshold", "numbergenomes", "averagedose", "mindose"),
    *("maxdose", "genomescontainingfissions", "genomescontainingduplications", "numberfissionloci"),
    *("numberduplicatedloci", "noloci", "products", "genenames", "minlengthbp", "maxlengthbp"),
    *("averagelengthbp", "cluster", "clusterorder", "syntenycluster", "syntenyclusterorder"),
}


def is_pirate(table: Table) -> bool:
    """Tell whether a table is from PIRATE."""
    has_families = table.has_columns("gene_family") or table.has_columns("cluster_family")
    return has_families and table.has_columns("allele_name")


def open_pirate(table: Table) -> Pangenome:
    """Open PIRATE's table, by giving it the column names that `open_gene_lists` knows."""
    renamed = {
        "Gene": table.require_column("gene_family", "cluster_family"),
        "Gene symbol": table.find_column("consensus_gene_name"),
        "Annotation": table.find_column("consensus_product"),
    }
    columns = [(name, i) for name, i in renamed.items() if i is not None]
    columns += [(name, i) for i, name in enumerate(table.header) if name_key(name) not in _METADATA]
    header, indices = zip(*columns, strict=True)
    converted = table.with_layout(list(header), lambda _, cells: [cells[i] for i in indices])
    return open_gene_lists(converted, re.compile(r"[;\s]+"))
