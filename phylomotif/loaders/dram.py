"""DRAM's annotations.tsv, which holds the genes of many genomes."""

from phylomotif.loaders.annotation import INLINE, Scheme
from phylomotif.loaders.table import Table

_FAMILIES = {"ko": ("ko_id", "kegg_id"), "pfam": ("pfam_hits", "pfam_id")}
_COLUMNS = {
    "organism": ("fasta",),
    "contig": ("scaffold",),
    "position": ("gene_position",),
    "start": ("start_position",),
    "end": ("end_position",),
    "strand": ("strandedness",),
    "product": ("kegg_hit",),
}


def as_gene_table(table: Table, scheme: Scheme | None) -> Table:
    """The same genes under the columns of a gene table, with KOs unless `scheme` says Pfams."""
    scheme = scheme or "ko"
    if scheme not in _FAMILIES:
        raise table.source.fault(table.line, "DRAM gives no COGs. Say --scheme ko or pfam.")
    found = {name: table.find(*spellings) for name, spellings in _COLUMNS.items()}
    columns = {name: at for name, at in found.items() if at is not None}
    gene = table.find("gene", "gene id", "query id") or 0
    hits = table.need(*_FAMILIES[scheme])
    if gene in columns.values():
        raise table.source.fault(table.line, "the first column, of gene ids, is gone. Restore it.")

    def row(_: int, cells: list[str]) -> list[str]:
        families = ",".join(INLINE[scheme].findall(cells[hits]))
        return [cells[gene], families, *(cells[at] for at in columns.values())]

    return table.rewritten(["gene", "families", *columns], row)
