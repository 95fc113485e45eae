"""PIRATE.gene_families.tsv. Semicolons part a cell's copies, and (a:b) is one in pieces."""

import re

from phylomotif.loaders.matrices.pangenome import Pangenome, open_pangenome
from phylomotif.loaders.reading.column_roles import key
from phylomotif.loaders.reading.table import Table

_METADATA = {
    *("allelename", "genefamily", "clusterfamily", "consensusgenename", "consensusproduct"),
    *("threshold", "allelesatmaximumthreshold", "numbergenomes", "averagedose", "mindose"),
    *("maxdose", "genomescontainingfissions", "genomescontainingduplications", "numberfissionloci"),
    *("numberduplicatedloci", "noloci", "products", "genenames", "minlengthbp", "maxlengthbp"),
    *("averagelengthbp", "cluster", "clusterorder", "syntenycluster", "syntenyclusterorder"),
}


def is_pirate(table: Table) -> bool:
    return table.has("allele_name", "gene_family") or table.has("allele_name", "cluster_family")


def open_pirate(table: Table) -> Pangenome:
    named = {
        "Gene": table.need("gene_family", "cluster_family"),
        "Gene symbol": table.find("consensus_gene_name"),
        "Annotation": table.find("consensus_product"),
    }
    header = [name for name, at in named.items() if at is not None]
    genomes = [at for at, name in enumerate(table.header) if key(name) not in _METADATA]
    columns = [at for at in named.values() if at is not None] + genomes
    header += [table.header[at] for at in genomes]
    kept = table.rewritten(header, lambda _, cells: [cells[at] for at in columns])
    return open_pangenome(kept, re.compile(r"[;\s]+"))
