"""Reports from AMRFinderPlus 3 and 4, with a row for each gene or point mutation that it found.

A report is recognised by the column `Element symbol` (`Gene symbol` before version 4) beside one of
a few other typical columns. It names its genome only if it was run with --name.
"""

from phylomotif.loaders.matrices.resistance_report import Report, cells_at
from phylomotif.loaders.reading.table import Table

_SYMBOL_COLUMNS = ("Element symbol", "Gene symbol")
#: No one of these is in every report: version 4 renamed most columns, and a search of proteins
#: alone has no contigs.
_TYPICAL_COLUMNS = ("Contig id", "Protein identifier", "Element subtype", "Element name")
#: The values of `Method` that mean a broken gene, each with its notice to the user.
_BROKEN_GENE_NOTICES = {
    "INTERNAL_STOP": "hits have an internal stop codon, and are left out",
    "FRAMESHIFT": "hits have a frameshift, and are left out",
}
#: The tags that end the name of an allele with no known resistance, each with its notice.
_WILD_TYPE_NOTICES = {
    "[WILDTYPE]": "rows give a wild-type allele, and are left out",
    "[UNKNOWN]": "rows give a mutation of unknown effect, and are left out",
}
_PARTIAL_NOTICE = "hits cover only part of their gene, and count as present"


def is_report(table: Table) -> bool:
    """Tell whether a table is a report from AMRFinderPlus."""
    has_symbols = any(map(table.has_columns, _SYMBOL_COLUMNS))
    return has_symbols and any(map(table.has_columns, _TYPICAL_COLUMNS))


def read_report(table: Table) -> Report:
    """Read each row as a hit, except for broken genes and alleles with no known resistance.

    A partial gene counts as present. So do virulence and stress genes, if the report has them.
    """
    # `has_genes` becomes true at the first row that is not a point mutation.
    report = Report(table.source, genomes_are_paths=False, has_databases=False, has_genes=False)
    symbol_column = table.require_column(*_SYMBOL_COLUMNS)
    columns = [table.find_column("Element name", "Sequence name"), table.find_column("Class")]
    columns += [table.find_column("Method"), table.find_column("Subtype", "Element subtype")]
    for genome, search, cells in report.read_rows(table, symbol_column, table.find_column("Name")):
        element_name, drug_class, method, subtype = cells_at(cells, *columns)
        method = method.upper()
        # The tag, if there is one, is the text from the last "[" on.
        if notice := _WILD_TYPE_NOTICES.get(element_name[element_name.rfind("[") :]):
            report.notices[notice] += 1
            report.has_wild_type_rows = True
            continue
        is_mutation = subtype.startswith("POINT") or method.startswith("POINT")
        report.has_genes |= not is_mutation
        # A resistance mutation may itself be a stop codon or a frameshift, and then it counts.
        if method in _BROKEN_GENE_NOTICES and not is_mutation:
            report.notices[_BROKEN_GENE_NOTICES[method]] += 1
        else:
            report.notices[_PARTIAL_NOTICE] += int(method.startswith("PARTIAL"))
            report.add_hit(genome, search, cells[symbol_column], element_name, drug_class)
    return report
