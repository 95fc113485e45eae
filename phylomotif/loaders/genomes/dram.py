"""DRAM's annotations.tsv and DRAM 2's raw-annotations.tsv, which hold the genes of many genomes."""

import re

from phylomotif.loaders.genomes.annotation import INLINE, Scheme
from phylomotif.loaders.reading.table import Table

#: The columns that may hold each scheme's families. DRAM 2 has one for each database searched.
_FAMILIES = {"ko": ("ko_id", "kegg_id", "kofam_id"), "pfam": ("pfam_hits", "pfam_id")}
_COLUMNS = {
    "organism": ("fasta", "input_fasta", "sample"),
    "contig": ("scaffold",),
    "position": ("gene_position",),
    "start": ("start_position",),
    "end": ("end_position", "stop_position"),
    "strand": ("strandedness",),
    "product": ("kegg_hit", "kegg_description", "kofam_description", "kofam_definition"),
}
_PRODIGAL_ID = re.compile(r"(.+)_(\d{1,9})")


def is_dram(table: Table) -> bool:
    """Whether the table has the columns of either version of DRAM."""
    return table.has("fasta", "scaffold", "gene_position") or (
        table.has("query_id", "strandedness") and any(map(table.has, _COLUMNS["organism"]))
    )


def as_gene_table(table: Table, scheme: Scheme | None) -> Table:
    """The same genes under the columns of a gene table, with KOs unless `scheme` says Pfams.

    DRAM 2's genes are placed by their ids, which are Prodigal's: ``contig_12``. Its column
    `gene_number` will not do, since it counts rows that are sorted as text, with 10 before 2.
    """
    scheme = scheme or "ko"
    if scheme not in _FAMILIES:
        raise table.source.fault(table.line, "DRAM gives no COGs. Say --scheme ko or pfam.")
    found = {name: table.find(*spellings) for name, spellings in _COLUMNS.items()}
    columns = {name: at for name, at in found.items() if at is not None}
    gene = table.find("query id", "gene", "gene id") or 0
    hits = [at for at in map(table.find, _FAMILIES[scheme]) if at is not None]
    if not hits:
        raise table.source.fault(
            table.line,
            f"DRAM's table has no column {' or '.join(_FAMILIES[scheme])}. Annotate with that "
            "database, or choose another --scheme.",
        )
    if gene in columns.values():
        raise table.source.fault(table.line, "the first column, of gene ids, is gone. Restore it.")
    from_id = [] if "position" in columns else ["contig", "position"]
    columns = {name: at for name, at in columns.items() if name not in from_id}

    def row(_: int, cells: list[str]) -> list[str]:
        families = ",".join(INLINE[scheme].findall(" ".join(cells[at] for at in hits)))
        place = _place_of(cells[gene]) if from_id else ()
        return [cells[gene], families, *place, *(cells[at] for at in columns.values())]

    return table.rewritten(["gene", "families", *from_id, *columns], row)


def _place_of(gene_id: str) -> tuple[str, ...]:
    """The contig and the position in an id, which are blank if Prodigal did not name the gene."""
    parts = _PRODIGAL_ID.fullmatch(gene_id)
    return parts.groups() if parts else ("", "")
