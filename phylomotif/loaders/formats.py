"""The formats of genomes and of profiles: how each is recognised, and which function reads it.

To add a format, write a module in `genomes/` or `matrices/` with one of the readers that `Format`
describes, and add a row to `FORMATS`. The loads and `analyse` then recognise it.

Plain matrices, long tables and Coinfinder's two columns have no row, because no fixed column name
identifies them. `matrices/read_profiles.py` tries them when no format here fits. BLAST hits have a
command of their own.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from phylomotif.errors import PhylomotifError
from phylomotif.loaders.genomes import dram, eggnog, fasta, genbank, gff, kofam
from phylomotif.loaders.genomes.annotation import Annotation, Scheme, SearchAssignments
from phylomotif.loaders.matrices import abricate, amrfinder, anvio, ariba, pangenome, pirate
from phylomotif.loaders.matrices.counts import Counts
from phylomotif.loaders.matrices.hamronization import read_report as read_hamronization
from phylomotif.loaders.matrices.proteinortho import open_proteinortho
from phylomotif.loaders.matrices.resistance_report import Report
from phylomotif.loaders.reading import unsupported_formats
from phylomotif.loaders.reading.source import Row, Source
from phylomotif.loaders.reading.table import Table, is_workbook, peek_rows, table_with_header

#: A signature is searched for in the first `_MAX_SIGNATURE_LINES` lines, which leaves room for
#: opening comments. Each is cut to `_MAX_SIGNATURE_WIDTH` characters, which keeps the search of a
#: wide table quick. Both values are judgements.
_MAX_SIGNATURE_LINES, _MAX_SIGNATURE_WIDTH = 200, 2000
#: A resistance report's header must be among this many rows. The value is a judgement, which
#: leaves room for a few titles above the header.
_MAX_HEADER_ROW = 6


@dataclass(frozen=True)
class Format:
    """One file format, with its signature and at most one of six kinds of reader.

    The kind of reader decides which command takes the file. `load genes` takes those with
    `read_annotation`, `read_assignments` or `to_gene_table`, and `load profiles` takes those with
    `read_counts` or `read_report`. Both take those with `open_pangenome`. The formats "ptt" and
    "cog-csv" have no reader here: `load genes` reads them with `genomes/ptt.py` and
    `genomes/cog_csv.py`.

    Attributes
    ----------
    name
        The key in `FORMATS`. Where the option --format offers the format, this is its value.
    title
        What messages call a file of this format.
    signature
        How the format is recognised: either a regular expression that is searched for in the
        file's first lines, or a function that tells from a table's header and first rows. A
        format whose reader takes a `Table` needs such a function. The signature is None only for
        plain gene tables, which are the fallback of `load genes`.
    read_annotation
        Reads one genome's genes, with their positions or their sequences. It takes the file, the
        organism, the scheme of the families, and whether the proteins are needed.
    read_assignments
        Reads the families that a tool assigned to one genome's genes. It takes the file, the
        scheme, and the taxonomic level of eggNOG's groups.
    to_gene_table
        Gives a tool's table the columns of a plain gene table, which may hold many genomes.
    open_pangenome
        Opens a table that lists the genes of each family in each genome. Such a table gives
        profiles by itself, and beside genomes it gives their genes' families.
    read_counts
        Reads the profiles of many organisms from one table.
    read_report
        Reads the hits of a search for resistance genes, in one genome or in many.
    """

    name: str
    title: str
    signature: str | Callable[[Table], bool] | None = None
    read_annotation: Callable[[Source, str, Scheme, bool], Annotation] | None = None
    read_assignments: Callable[[Source, Scheme | None, str | None], SearchAssignments] | None = None
    to_gene_table: Callable[[Table, Scheme | None], Table] | None = None
    open_pangenome: Callable[[Table], pangenome.Pangenome] | None = None
    read_counts: Callable[[Table], Counts] | None = None
    read_report: Callable[[Table], Report] | None = None

    def fits_text(self, text: str) -> bool:
        """Tell whether the first lines of a file hold this format's signature."""
        return isinstance(self.signature, str) and bool(re.search(self.signature, text, re.M))

    def fits_table(self, table: Table) -> bool:
        """Tell whether a table has this format's signature."""
        return callable(self.signature) and self.signature(table)


def _has_columns(*names: str) -> Callable[[Table], bool]:
    """Return the signature of a format whose tables have all of these columns."""
    return lambda table: table.has_columns(*names)


# fmt: off
#: Every format, by name. The order matters, because a file gets the first format that fits it.
FORMATS = {format.name: format for format in (
    Format("eggnog", "eggNOG-mapper annotations", eggnog.FIRST_LINES_PATTERN,
           read_assignments=eggnog.read_eggnog),
    Format("gff", "GFF3", gff.FIRST_LINES_PATTERN, read_annotation=gff.read_gff),
    Format("genbank", "GenBank", unsupported_formats.GENBANK, read_annotation=genbank.read_genbank),
    Format("embl", "EMBL", unsupported_formats.EMBL, read_annotation=genbank.read_genbank),
    Format("fasta", "FASTA", unsupported_formats.FASTA, read_annotation=fasta.read_fasta),
    Format("ptt", "ptt", r"^Location\tStrand\t"),
    Format("cog-csv", "NCBI's COG assignments, with gene order inferred from locus tags",
           r"^([^,\t\n]*,){6}COG\d{4}(,[^,\n]*){6}"),  # 13 fields, of which the 7th is a COG.
    Format("kofam", "KofamScan's results", kofam.FIRST_LINES_PATTERN,
           read_assignments=kofam.read_kofam),
    Format("dram", "annotations from DRAM", dram.is_dram, to_gene_table=dram.as_gene_table),
    Format("amrfinder", "a report from AMRFinderPlus", amrfinder.is_report,
           read_report=amrfinder.read_report),
    Format("abricate", "a report from abricate", _has_columns("#FILE", "SEQUENCE", "GENE"),
           read_report=abricate.read_report),
    Format("abricate-summary", "a summary from abricate", _has_columns("#FILE", "NUM_FOUND"),
           read_counts=abricate.read_summary),
    Format("hamronization", "a table from hAMRonization",
           _has_columns("input_file_name", "gene_symbol"), read_report=read_hamronization),
    Format("ariba", "a summary from ARIBA", ariba.is_summary, read_counts=ariba.read_summary),
    Format("anvio", "a summary from anvi'o", _has_columns("gene_cluster_id", "genome_name"),
           read_counts=anvio.read_summary),
    Format("pirate", "a table from PIRATE", pirate.is_pirate, open_pangenome=pirate.open_pirate),
    Format("proteinortho", "a table from Proteinortho", _has_columns("Genes", "Alg.-Conn."),
           open_pangenome=open_proteinortho),
    Format("roary", "a table from Roary", pangenome.is_roary, open_pangenome=pangenome.open_roary),
    Format("panaroo", "a table from Panaroo", _has_columns("Non-unique Gene name"),
           open_pangenome=pangenome.open_roary),
    Format("orthofinder", "a table from OrthoFinder", pangenome.is_orthofinder,
           open_pangenome=pangenome.open_orthofinder),
    Format("table", "gene tables", to_gene_table=lambda table, _scheme: table),
)}
# fmt: on


def format_from_first_lines(source: Source) -> Format | None:
    """Return the format that a file's first lines identify, or None if they identify none."""
    if is_workbook(source.path):
        # Of the formats that first lines identify, only KofamScan's is read from a workbook.
        first_rows, _ = peek_rows(source)
        lines = ["\t".join(cells) for _, cells in first_rows]
        candidates = [FORMATS["kofam"]]
    else:
        first_lines = islice(source.lines(is_table=False), _MAX_SIGNATURE_LINES)
        lines = [text[:_MAX_SIGNATURE_WIDTH] for _, text in first_lines]
        candidates = list(FORMATS.values())
    beginning = "\n".join([*lines, ""])
    return next((format for format in candidates if format.fits_text(beginning)), None)


def format_from_columns(table: Table) -> Format | None:
    """Return the format that a table's columns identify, or None if they identify none."""
    return next((format for format in FORMATS.values() if format.fits_table(table)), None)


def open_report(
    source: Source, first_rows: list[Row], later_rows: Iterator[Row]
) -> tuple[Format, Table] | None:
    """Return the format and the table of a resistance report, or None for any other file.

    A report on a genome with no hit is a header alone. Other tables are refused if they have no
    rows, so the header is searched for here, and such a report gets a table without rows.
    """
    for i, (line, cells) in enumerate(first_rows[:_MAX_HEADER_ROW]):
        if len(cells) > unsupported_formats.MAX_REPORT_COLUMNS:
            break
        header_only = Table(source, line, cells, [], iter(()))
        for format in FORMATS.values():
            if format.read_report and format.fits_table(header_only):
                if i + 1 == len(first_rows):
                    return format, header_only
                return format, table_with_header(source, first_rows, later_rows)
    return None


def report_format(source: Source) -> Format | None:
    """Return the format of a resistance report, or None for a folder or any other file."""
    with suppress(PhylomotifError):
        if not source.path.is_dir() and (opened := open_report(source, *peek_rows(source))):
            return opened[0]
    return None
