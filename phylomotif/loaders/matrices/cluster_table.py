"""Cluster tables, with a family and one of its genes on each row.

MMseqs2 and DIAMOND write these two columns without a header. PPanGGOLiN's `gene_families.tsv` may
add the gene's local id, which is its id in its own GFF3 file, and an F if the gene is a fragment.

A cluster table names no genomes, so it gives no profiles by itself. It has no signature either:
`load genes` takes the file given to --families for a cluster table if no other format fits it.
"""

from collections.abc import Iterator
from itertools import islice

from phylomotif.errors import PhylomotifError
from phylomotif.loaders.reading.column_roles import FAMILY_HEADINGS, name_key
from phylomotif.loaders.reading.source import Row, Source
from phylomotif.loaders.reading.table import MAX_CELLS, table_without_header
from phylomotif.notices import log

#: The headings that the column of genes may have if someone has added a header.
_GENE_NAMES = {"member", "gene", "geneid", "protein", "proteinid", "locustag", "sequence"}
#: The headings that the column of families may have.
_FAMILY_NAMES = {"representative", "rep", "centroid", "clusterid", *FAMILY_HEADINGS} - _GENE_NAMES


def read_cluster_table(
    source: Source, first_rows: list[Row], rest: Iterator[Row]
) -> dict[str, str]:
    """Return the family of each gene, by the gene's id and by its local id if it has one.

    `first_rows` and `rest` are the result of `peek_rows`. A fragment counts like any other gene. A
    local id that occurs in several families is left out.
    """
    while len(first_rows) > 1 and not any(first_rows[0][1][1:]):
        title_line, _ = first_rows.pop(0)
        log.info("%s: line %d is a title, and is skipped.", source, title_line)
    header = list(map(name_key, first_rows[0][1][:2]))
    is_gene_first = False
    if len(first_rows) > 1 and _FAMILY_NAMES & set(header) and _GENE_NAMES & set(header):
        is_gene_first = header[0] in _GENE_NAMES
        first_rows = first_rows[1:]
    columns = ["family", "gene", "local id", "fragment"]
    rows = table_without_header(source, first_rows, rest, columns, min_cells=2).rows
    family_of: dict[str, str] = {}
    # All the genes of a family share one string, which saves memory in a table of millions.
    shared_strings: dict[str, str] = {}
    for line, (family, gene, local_id, fragment) in islice(rows, MAX_CELLS):
        if is_gene_first:
            family, gene = gene, family
        if not family or not gene or fragment not in ("", "F"):
            advice = "Mend the row, or give a pangenome table that docs/reference/formats.md lists."
            raise source.line_error(line, f"this is no family beside one of its genes. {advice}")
        family = shared_strings.setdefault(family, family)
        # In a table without local ids, the F of a fragment stands in their column.
        if local_id not in ("", "F") and family_of.setdefault(local_id, family) != family:
            family_of[local_id] = ""  # Several genomes use this id, so it identifies no gene.
        if family_of.setdefault(gene, family) != family:
            problem = f"the gene {gene!r} is in {family_of[gene]!r} and in {family!r}."
            advice = "Put the family first, and give each genome's genes ids of their own."
            raise source.line_error(line, f"{problem} {advice}")
    if next(rows, None):
        raise PhylomotifError(f"{source} lists over {MAX_CELLS:,} genes. Split it by genome.")
    return {gene: family for gene, family in family_of.items() if family}
