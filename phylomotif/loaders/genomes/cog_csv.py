"""Reading ``cog-20.cog.csv``, in which NCBI assigns the genes of many assemblies to COGs.

The file has no header and 13 comma-separated columns, of which the first is the gene's locus tag,
the second the assembly, and the seventh the COG. A gene has one row for each of its COGs. The file
is recognised by a row of that width with a COG's id in the seventh column.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator

from phylomotif.data.genome import Genome
from phylomotif.loaders.genomes.gene_table import rows_by_organism
from phylomotif.loaders.genomes.protein_frames import COG_ID, infer_order_from_ids, protein_frame
from phylomotif.loaders.reading.source import Row, Source

#: The positions of the columns that are read.
_GENE, _ASSEMBLY, _COG = 0, 1, 6


def read_cog_csv(source: Source, is_wanted: Callable[[str], bool]) -> Iterator[Genome]:
    """Yield the genome of each wanted assembly. Gene order is inferred from the locus tags."""
    for assembly, rows in rows_by_organism(source, _wanted_rows(source, is_wanted), column=0):
        cogs = defaultdict(list)
        for _, (_, gene, cog) in rows:
            cogs[gene].append(cog)
        ids = sorted(cogs)
        columns = {"id": ids, "families": [tuple(dict.fromkeys(cogs[gene])) for gene in ids]}
        yield Genome(assembly, protein_frame(columns | infer_order_from_ids(ids)))


def _wanted_rows(source: Source, is_wanted: Callable[[str], bool]) -> Iterator[Row]:
    """Check every row, and yield those of the wanted assemblies as assembly, gene and COG."""
    for line, cells in source.unquoted_rows(","):
        if len(cells) < 13 or not cells[_GENE] or not COG_ID.fullmatch(cells[_COG]):
            problem = "not the 13 columns of NCBI's COG assignments. Mend the row."
            raise source.line_error(line, problem)
        if is_wanted(cells[_ASSEMBLY]):
            yield line, [cells[_ASSEMBLY], cells[_GENE], cells[_COG]]
