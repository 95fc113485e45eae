"""Reading ptt files, the protein tables that NCBI used to publish for each replicon.

A file has a title, a line such as "4146 proteins", and then a tab-separated table with the columns
Location, Strand, Length, PID, Gene, Synonym (the locus tag), Code, COG and Product. It is
recognised by a line that begins with ``Location`` and ``Strand``.
"""

import re
from collections.abc import Sequence

import pandas as pd

from phylomotif.data.genome import Genome
from phylomotif.errors import PhylomotifError, quoted
from phylomotif.loaders.genomes.protein_frames import COG_ID, ordered_genome, protein_frame
from phylomotif.loaders.reading.source import Row, Source
from phylomotif.loaders.reading.table import check_ids

#: NCBI writes the header as the third row. Looking a little further allows for an added note.
_MAX_ROWS_TO_HEADER = 5


def read_ptt(sources: Sequence[Source], organism: str) -> Genome:
    """Read one genome from the files of its replicons.

    The format does not say whether a replicon is circular, so all count as linear.
    """
    replicons = [ordered_genome(organism, _read_replicon(source)).proteins for source in sources]
    proteins = pd.concat(replicons, ignore_index=True)
    repeated = proteins["id"][proteins["id"].duplicated()]
    if not repeated.empty:
        problem = f"{quoted(sources)} share the genes {quoted(repeated)}. Keep each once."
        raise PhylomotifError(problem)
    return Genome(organism, proteins)


def _read_replicon(source: Source) -> pd.DataFrame:
    """Return the proteins of one file, on a contig that is named for the file."""
    rows = _gene_rows(source)
    genes = []
    for line, cells in rows:
        location = re.fullmatch(r"(\d{1,12})\.\.(\d{1,12})", cells[0])
        if not location or len(cells) < 9 or cells[1] not in ("+", "-"):
            raise source.line_error(line, "not a gene in the nine columns of ptt. Mend the row.")
        _, strand, _, protein_id, _, locus_tag, _, cogs, product, *_ = cells
        gene_id = protein_id if locus_tag in ("", "-") else locus_tag
        families = tuple(dict.fromkeys(COG_ID.findall(cogs)))
        genes.append((gene_id, families, int(location[1]), int(location[2]), strand, product))
    names = ("id", "families", "start", "end", "strand", "product")
    columns = dict(zip(names, zip(*genes, strict=True), strict=True))
    check_ids(source, (line for line, _ in rows), columns["id"], "gene")
    contig = source.path.name.removesuffix(".gz").removesuffix(".ptt")
    return protein_frame({**columns, "contig": [contig] * len(genes)})


def _gene_rows(source: Source) -> list[Row]:
    """Return the rows below the header, and check their number against the file's own count."""
    rows = list(source.unquoted_rows())
    first_cells = [cells[0] for _, cells in rows]
    # The last row is not searched, because a header there would have no genes below it.
    if "Location" not in first_cells[:-1][:_MAX_ROWS_TO_HEADER]:
        problem = "no genes below a header that begins 'Location'. Is this a ptt file?"
        raise source.line_error(1, problem)
    header_index = first_cells.index("Location")
    gene_rows = rows[header_index + 1 :]
    stated_count = re.match(r"(\d+) proteins", first_cells[header_index - 1])
    if stated_count and int(stated_count[1]) != len(gene_rows):
        problem = f"the file has {len(gene_rows):,} genes, but its heading says {stated_count[0]}."
        raise source.line_error(rows[-1][0], f"{problem} Get it again, or mend the heading.")
    return gene_rows
