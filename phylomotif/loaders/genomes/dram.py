"""Reading the annotations of DRAM (``annotations.tsv``) and DRAM 2 (``raw-annotations.tsv``).

Both are tables with a row for each gene of many genomes, and with columns for the hits in each
database that was searched. `is_dram` recognises them by their columns. They are read by rewriting
them as a gene table, which `gene_table.py` then reads.
"""

import re

from phylomotif.loaders.genomes.annotation import FAMILY_ID_PATTERNS, Scheme
from phylomotif.loaders.reading.table import Table

#: The columns that may hold each scheme's families. All that are present are read.
_FAMILY_HEADERS = {"ko": ("ko_id", "kegg_id", "kofam_id"), "pfam": ("pfam_hits", "pfam_id")}
#: What the versions of DRAM call each column of a gene table.
_HEADERS = {
    "organism": ("fasta", "input_fasta", "sample"),
    "contig": ("scaffold",),
    "position": ("gene_position",),
    "start": ("start_position",),
    "end": ("end_position", "stop_position"),
    "strand": ("strandedness",),
    "product": ("kegg_hit", "kegg_description", "kofam_description", "kofam_definition"),
}
#: Prodigal names a gene for its contig and its position there, as in ``contig7_12``.
_PRODIGAL_ID = re.compile(r"(.+)_(\d{1,9})")


def is_dram(table: Table) -> bool:
    """Tell whether the table has the columns of either version of DRAM."""
    version_2 = (table.has_columns("query_id", "strandedness", h) for h in _HEADERS["organism"])
    return table.has_columns("fasta", "scaffold", "gene_position") or any(version_2)


def as_gene_table(table: Table, scheme: Scheme | None) -> Table:
    """Return the same genes as a gene table. The families are KOs, unless `scheme` says Pfams.

    A gene's position is its rank along its contig. DRAM 2 has no such column, so the contig and
    the position are taken from the gene's id. The column `gene_number` is not used, because it
    counts rows that are sorted as text, with 10 before 2.
    """
    scheme = scheme or "ko"
    if scheme not in _FAMILY_HEADERS:
        raise table.header_error("DRAM gives no COGs. Say --scheme ko or pfam.")
    indices = {name: table.find_column(*headers) for name, headers in _HEADERS.items()}
    copied = {name: index for name, index in indices.items() if index is not None}
    # The first version of DRAM has the ids in its first column, which has no header.
    id_column = table.find_column("query id", "gene", "gene id") or 0
    hit_headers = _FAMILY_HEADERS[scheme]
    hit_columns = [index for index in map(table.find_column, hit_headers) if index is not None]
    if not hit_columns:
        advice = "Annotate with that database, or choose another --scheme."
        raise table.header_error(f"DRAM's table has no column {' or '.join(hit_headers)}. {advice}")
    if id_column in copied.values():
        raise table.header_error("the first column, of gene ids, is gone. Restore it.")
    taken_from_id = [] if "position" in copied else ["contig", "position"]
    copied = {name: index for name, index in copied.items() if name not in taken_from_id}

    def rewrite_row(_: int, cells: list[str]) -> list[str]:
        hits = " ".join(cells[index] for index in hit_columns)
        row = [cells[id_column], ",".join(FAMILY_ID_PATTERNS[scheme].findall(hits))]
        if taken_from_id:
            prodigal_id = _PRODIGAL_ID.fullmatch(cells[id_column])
            row += prodigal_id.groups() if prodigal_id else ("", "")
        return row + [cells[index] for index in copied.values()]

    return table.with_layout(["gene", "families", *taken_from_id, *copied], rewrite_row)
