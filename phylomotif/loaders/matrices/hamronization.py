"""hAMRonization's table, which gives the hits of many resistance tools under one header."""

import re

from phylomotif.loaders.matrices.resistance import Report, cells_at
from phylomotif.loaders.reading.table import Table
from phylomotif.values import is_unset

#: These tools map reads, and give a row for each variant or drug of a gene, not for each copy.
_READ_MAPPERS = ("ariba", "mykrobe", "tb-profiler", "tbprofiler", "srst2", "groot")


def is_hamronized(table: Table) -> bool:
    return table.has("input_file_name", "gene_symbol")


def read_hamronization(table: Table) -> Report:
    """A copy for each gene that is found. Each mutation is a family, such as ``gyrA_S83L``."""
    report, gene = Report(table.source, names_files=True), table.need("gene_symbol")
    tool, database = table.find("analysis_software_name"), table.find("reference_database_name")
    described = [table.find(name) for name in ("gene_name", "drug_class")]
    changed = [table.find("amino_acid_mutation", "mutation"), table.find("nucleotide_mutation")]
    variation = table.find("genetic_variation_type")
    located = [table.find(name) for name in ("input_sequence_id", "input_gene_start")]
    seen = set()
    for genome, search, cells in report.rows(
        table, gene, table.need("input_file_name"), tool, database
    ):
        software, database_name, kind = cells_at(cells, tool, database, variation)
        symbol = report.gene_of(cells[gene], database_name)
        changes = _changes(*cells_at(cells, *changed))
        if not changes and re.search("variant|mutation", kind, re.IGNORECASE):
            changes = ["mutated"]
        maps_reads = software.lower() in _READ_MAPPERS
        contig, start = ("", "") if maps_reads else cells_at(cells, *located)
        for family in [f"{symbol}_{change}" for change in changes] or [symbol]:
            # Kleborate repeats a hit for each class of drug.
            if (hit := (genome, search, family, contig, start)) not in seen:
                report.add(genome, search, family, *cells_at(cells, *described))
            if maps_reads or start.isdigit():
                seen.add(hit)
    return report


def _changes(of_protein: str, of_dna: str) -> list[str]:
    """The mutations that a row lists, in the protein if it says so. ``p.S83L`` is ``S83L``."""
    for cell in (of_protein, of_dna):
        # Mykrobe's rows have "(None,)" for no change.
        if not is_unset(cell.strip("(,)")):
            return re.findall(r"(?:p\.\s*)?([^\s,;]+)", cell)
    return []
