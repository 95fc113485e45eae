"""The formats of genes and profiles: how each is recognised, and what reads it.

A new format is a module with its reader, and a row in `FORMATS`.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Protocol

from phylomotif.errors import PhylomotifError
from phylomotif.loaders.genomes import dram, eggnog, fasta, genbank, gff, kofam
from phylomotif.loaders.genomes.annotation import Annotation, Assignments, Scheme
from phylomotif.loaders.matrices import (
    anvio,
    ariba,
    hamronization,
    pangenome,
    pirate,
    proteinortho,
    resistance,
)
from phylomotif.loaders.matrices.counts import Counts
from phylomotif.loaders.reading import unsupported_formats
from phylomotif.loaders.reading.source import Row, Source
from phylomotif.loaders.reading.table import Table, is_workbook, peek, with_header

#: So many lines are looked at for how a file begins.
_HEAD = 200
#: A report's header is looked for among so many rows, since titles may stand above it.
_TITLE_ROWS = 6


class _Annotating(Protocol):
    def __call__(
        self, source: Source, organism: str, *, scheme: Scheme, with_sequences: bool
    ) -> Annotation: ...


class _Assigning(Protocol):
    def __call__(
        self, source: Source, *, scheme: Scheme | None, level: str | None
    ) -> Assignments: ...


@dataclass(frozen=True)
class Format:
    """A format is known by a pattern for how it `begins`, or by what its table `has`.

    Its reader gives one of these, and the format is for `load genes` if that is among the first
    three or if it has none.

    annotation
        One genome's genes, with their places or their sequences.
    assignments
        The families of one genome's genes.
    gene_table
        The genes of many genomes, under the columns of a gene table.
    gene_lists
        The genes of each family in each genome, for profiles and for ``--families``.
    counts
        Profiles from one table.
    reports
        The hits of a search for resistance genes, in one genome or in many.
    """

    name: str
    title: str
    begins: str | None = None
    has: Callable[[Table], bool] | None = None
    annotation: _Annotating | None = None
    assignments: _Assigning | None = None
    gene_table: Callable[[Table, Scheme | None], Table] | None = None
    gene_lists: Callable[[Table], pangenome.Pangenome] | None = None
    counts: Callable[[Table], Counts] | None = None
    reports: Callable[[Table], resistance.Report] | None = None


def _columns(*names: str) -> Callable[[Table], bool]:
    return lambda table: table.has(*names)


# fmt: off
#: The first that fits is taken.
FORMATS = {format.name: format for format in (
    Format("eggnog", "eggNOG-mapper annotations", eggnog.BEGINS, assignments=eggnog.read_eggnog),
    Format("gff", "GFF3", gff.BEGINS, annotation=gff.read_gff),
    Format("genbank", "GenBank", unsupported_formats.GENBANK, annotation=genbank.read_genbank),
    Format("embl", "EMBL", unsupported_formats.EMBL, annotation=genbank.read_genbank),
    Format("fasta", "FASTA", unsupported_formats.FASTA, annotation=fasta.read_fasta),
    Format("ptt", "ptt", r"^Location\tStrand\t"),
    Format("cog-csv", "NCBI's COG assignments, with gene order inferred from locus tags",
           r"^([^,\t\n]*,){6}COG\d{4}(,[^,\n]*){6}"),
    Format("kofam", "KofamScan's results", kofam.BEGINS, assignments=kofam.read_kofam),
    Format("dram", "annotations from DRAM", has=dram.is_dram, gene_table=dram.as_gene_table),
    Format("amrfinder", "a report from AMRFinderPlus", has=resistance.is_amrfinder,
           reports=resistance.read_amrfinder),
    Format("abricate", "a report from abricate", has=_columns("#FILE", "SEQUENCE", "GENE"),
           reports=resistance.read_abricate),
    Format("abricate-summary", "a summary from abricate", has=_columns("#FILE", "NUM_FOUND"),
           counts=resistance.read_abricate_summary),
    Format("hamronization", "a table from hAMRonization", has=hamronization.is_hamronized,
           reports=hamronization.read_hamronization),
    Format("ariba", "a summary from ARIBA", has=ariba.is_summary, counts=ariba.read_summary),
    Format("anvio", "a summary from anvi'o", has=_columns("gene_cluster_id", "genome_name"),
           counts=anvio.read_anvio),
    Format("pirate", "a table from PIRATE", has=pirate.is_pirate, gene_lists=pirate.open_pirate),
    Format("proteinortho", "a table from Proteinortho", has=_columns("Genes", "Alg.-Conn."),
           gene_lists=proteinortho.open_proteinortho),
    Format("roary", "a table from Roary", has=pangenome.is_roary, gene_lists=pangenome.open_roary),
    Format("panaroo", "a table from Panaroo", has=_columns("Non-unique Gene name"),
           gene_lists=pangenome.open_roary),
    Format("orthofinder", "a table from OrthoFinder", has=pangenome.is_orthofinder,
           gene_lists=pangenome.open_orthofinder),
    Format("table", "gene tables", gene_table=lambda table, _: table),
)}
# fmt: on


def by_beginning(source: Source) -> Format | None:
    """The format that a file's first lines show, if they show one."""
    if is_workbook(source.path):
        lines = ["\t".join(cells) for _, cells in peek(source)[0]]
        candidates = [FORMATS["kofam"]]
    else:
        lines = [text[:2000] for _, text in islice(source.lines(is_table=False), _HEAD)]
        candidates = list(FORMATS.values())
    head = "\n".join([*lines, ""])
    fitting = (f for f in candidates if f.begins and re.search(f.begins, head, re.MULTILINE))
    return next(fitting, None)


def by_columns(table: Table) -> Format | None:
    """The tool that wrote a table, if its columns show one."""
    return next((format for format in FORMATS.values() if format.has and format.has(table)), None)


def as_report(source: Source, first: list[Row], rest: Iterator[Row]) -> tuple[Format, Table] | None:
    """The tool and the table of a resistance report, which has no rows if there was no hit."""
    tools = [format for format in FORMATS.values() if format.reports]
    for at, (line, cells) in enumerate(first[:_TITLE_ROWS]):
        if len(cells) > unsupported_formats.WIDEST_REPORT:
            break
        bare = Table(source, line, cells, [], iter(()))
        if tool := next((tool for tool in tools if tool.has and tool.has(bare)), None):
            return tool, with_header(source, first, rest) if first[at + 1 :] else bare
    return None


def report_format(source: Source) -> Format | None:
    """The tool whose resistance report this is, if it is one that can be read."""
    with suppress(PhylomotifError):
        found = None if source.path.is_dir() else as_report(source, *peek(source))
        return found[0] if found else None
    return None
