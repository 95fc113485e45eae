"""hAMRonization's table, which gives the hits of many resistance tools in one common layout.

It has a row for each hit, and is recognised by the columns `input_file_name` and `gene_symbol`.
"""

import re

from phylomotif.loaders.matrices.resistance_report import Report, cells_at
from phylomotif.loaders.reading.table import Table
from phylomotif.values import is_unknown_or_dash

#: These tools work on reads. They give a row for each variant or drug of a gene, not for each copy.
_READ_MAPPERS = ("ariba", "mykrobe", "tb-profiler", "tbprofiler", "srst2", "groot")


def read_report(table: Table) -> Report:
    """Read a hit for each copy of a gene. Each mutation is a family, such as ``gyrA_S83L``.

    A variant whose row does not say what changed gives a family such as ``gyrA_mutated``.
    """
    report, gene_column = Report(table.source), table.require_column("gene_symbol")
    software_column = table.find_column("analysis_software_name")
    search_columns = software_column, table.find_column("reference_database_name")
    description_columns = table.find_column("gene_name"), table.find_column("drug_class")
    protein_column = table.find_column("amino_acid_mutation", "mutation")
    dna_column = table.find_column("nucleotide_mutation")
    variation_column = table.find_column("genetic_variation_type")
    position_columns = table.find_column("input_sequence_id"), table.find_column("input_gene_start")
    genome_column = table.require_column("input_file_name")
    rows = report.read_rows(table, gene_column, genome_column, *search_columns)
    counted_copies = set()
    for genome, search, cells in rows:
        software, database, variation = cells_at(cells, *search_columns, variation_column)
        symbol = report.gene_symbol(cells[gene_column], database)
        mutations = _mutations(*cells_at(cells, protein_column, dna_column))
        if not mutations and re.search("variant|mutation", variation, re.IGNORECASE):
            mutations = ["mutated"]
        maps_reads = software.lower() in _READ_MAPPERS
        contig, start = ("", "") if maps_reads else cells_at(cells, *position_columns)
        for family in [f"{symbol}_{mutation}" for mutation in mutations] or [symbol]:
            # Rows at one position are one copy: Kleborate repeats a hit for each class of drug.
            # Rows without a position count separately, unless they are from a read mapper.
            copy = (genome, search, family, contig, start)
            if copy not in counted_copies:
                report.add_hit(genome, search, family, *cells_at(cells, *description_columns))
            if maps_reads or start.isdigit():
                counted_copies.add(copy)
    return report


def _mutations(protein_cell: str, dna_cell: str) -> list[str]:
    """Return a row's changes to the protein, or else to the DNA. ``p.S83L`` becomes ``S83L``."""
    for cell in (protein_cell, dna_cell):
        # Mykrobe's rows have "(None,)" for no change.
        if not is_unknown_or_dash(cell.strip("(,)")):
            return re.findall(r"(?:p\.\s*)?([^\s,;]+)", cell)
    return []
