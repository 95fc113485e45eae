"""Reports of resistance and virulence genes, from AMRFinderPlus and abricate."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd

from phylomotif.compute.arrays import Ints
from phylomotif.loaders import samples
from phylomotif.loaders.matrices.counts import Counts, merge_families, stack
from phylomotif.loaders.reading.source import Source
from phylomotif.loaders.reading.table import Table, check_ids
from phylomotif.notices import log
from phylomotif.values import number

_SYMBOL = ("Element symbol", "Gene symbol")
#: The notices for AMRFinderPlus's rows that are no gene, by their method or the end of their name.
_BROKEN = {
    "INTERNAL_STOP": "hits have an internal stop codon, and are left out",
    "FRAMESHIFT": "hits have a frameshift, and are left out",
}
_NO_RESISTANCE = {
    "[WILDTYPE]": "rows give a wild-type allele, and are left out",
    "[UNKNOWN]": "rows give a mutation of unknown effect, and are left out",
}
_PARTIAL = "hits cover only part of their gene, and count as present"
_NUMBERED = "hits lose the number of ResFinder's reference sequence, so that sul1_2 is sul1"
_REFERENCE_NUMBER = re.compile(r"(?<=.)_\d+(_[A-Z]{1,4}_?\d{5,}(\.\d+)?)?$")
_RESISTANCE_GENE = re.compile(
    r"bla[A-Z]|(sul|mcr-)\d|(tet|aac|aph|ant|erm|mph)\(|(aad|dfr|mec|cat|qnr|fos)[A-Z]"
)


class Hit(NamedTuple):
    """One copy of a gene or a mutation, with the tool and database of the `search` for it."""

    search: str
    family: str
    name: str
    drug_class: str


@dataclass
class Report:
    """The hits of each genome in one file, and counts of the rows that deserve a notice.

    `genomes` has the searches of each genome that a row names, whether or not it is a hit; it is
    "" in rows that name none. `names_files` says that genomes are named by their files' paths.
    `resumed` has the genomes that come again below a second header, with the line, and `repeated`
    those whose very rows do. A report that `lists_mutations` is the output of AMRFinderPlus's
    --mutation_all, which never `has_genes`.
    """

    source: Source
    names_files: bool
    hits: dict[str, list[Hit]] = field(default_factory=lambda: defaultdict(list))
    distinct: dict[tuple[str, ...], Hit] = field(default_factory=dict)
    genomes: dict[str, set[str]] = field(default_factory=dict)
    resumed: dict[str, int] = field(default_factory=dict)
    repeated: dict[str, int] = field(default_factory=dict)
    notes: Counter[str] = field(default_factory=Counter)
    has_genes: bool = True
    lists_mutations: bool = False

    def add(self, genome: str, *fields: str) -> None:
        """Add a genome's `Hit`. Equal hits are one object, since most of them repeat."""
        hit = self.distinct.get(fields) or self.distinct.setdefault(fields, Hit(*fields))
        self.hits[genome].append(hit)

    def rows(
        self, table: Table, gene: int, genome: int | None, *search: int | None
    ) -> Iterator[tuple[str, str, list[str]]]:
        """Each row's genome, search and cells, without the headers that joining reports leaves."""
        beginnings: dict[tuple[str, str], tuple[int, int]] = {}
        part, columns = 0, [at for at in search if at is not None]
        for line, cells in table.rows:
            if cells == table.header:
                if genome is None:
                    raise table.source.fault(
                        line,
                        "another report begins, and no column 'Name' says whose. Give a folder "
                        "with a file for each genome, or run amrfinder with --name.",
                    )
                part += 1
                continue
            if not cells[gene] or (genome is not None and not cells[genome]):
                raise table.source.fault(line, "the row lacks its gene or its genome. Fill it in.")
            name = "" if genome is None else cells[genome]
            searched = " ".join([cells[at] for at in columns]) if columns else ""
            if (first := beginnings.get((name, searched))) is None:
                beginnings[name, searched] = part, hash(tuple(cells))
                self.genomes.setdefault(name, set()).add(searched)
            elif first[0] != part:
                self.resumed.setdefault(name, line)
                if first[1] == hash(tuple(cells)):
                    self.repeated.setdefault(name, line)
            yield name, searched, cells

    def gene_of(self, reference: str, database: str) -> str:
        """The gene of a reference sequence. ResFinder numbers the sequences of each gene."""
        if database.lower() != "resfinder":
            return reference
        gene = _REFERENCE_NUMBER.sub("", reference)
        self.notes[_NUMBERED] += gene != reference
        return gene


def cells_at(cells: list[str], *columns: int | None) -> list[str]:
    """The cells of these columns, with a blank for a column that the table lacks."""
    return ["" if at is None else cells[at] for at in columns]


def is_amrfinder(table: Table) -> bool:
    """Version 4 renamed most columns; searches of proteins alone have no contigs."""
    marks = ("Contig id", "Protein identifier", "Element subtype", "Element name")
    return any(map(table.has, _SYMBOL)) and any(map(table.has, marks))


def read_amrfinder(table: Table) -> Report:
    """A copy for each row, in the genome of the column `Name` if there is one."""
    report, symbol = Report(table.source, names_files=False), table.need(*_SYMBOL)
    described = (table.find("Element name", "Sequence name"), table.find("Class"))
    called = (table.find("Method"), table.find("Subtype", "Element subtype"))
    report.has_genes = False
    for genome, search, cells in report.rows(table, symbol, table.find("Name")):
        name, drug_class, method, subtype = cells_at(cells, *described, *called)
        method = method.upper()
        if note := _NO_RESISTANCE.get(name[name.rfind("[") :]):
            report.notes[note] += 1
            report.lists_mutations = True
            continue
        # A point mutation may itself be a stop codon or a frameshift.
        is_mutation = subtype.startswith("POINT") or method.startswith("POINT")
        report.has_genes |= not is_mutation
        if method in _BROKEN and not is_mutation:
            report.notes[_BROKEN[method]] += 1
        else:
            report.notes[_PARTIAL] += method.startswith("PARTIAL")
            report.add(genome, search, cells[symbol], name, drug_class)
    report.lists_mutations &= not report.has_genes
    return report


def read_abricate(table: Table) -> Report:
    """A copy for each row, in the genome of the file that `#FILE` names."""
    report, gene = Report(table.source, names_files=True), table.need("GENE")
    product, database = table.find("PRODUCT"), table.find("DATABASE")
    for genome, search, cells in report.rows(table, gene, table.need("#FILE"), database):
        family = report.gene_of(cells[gene], search)
        report.add(genome, search, family, *cells_at(cells, product, None))
    return report


def read_abricate_summary(table: Table) -> Counts:
    """A row for each genome. A cell holds the coverage of each copy, or a dot."""
    source, owner, found = table.source, table.need("#FILE"), table.need("NUM_FOUND")
    columns = [
        at
        for at, name in enumerate(table.header)
        if at not in (owner, found) and not source.ignores(name)
    ]
    genes, lines, files = [table.header[at] for at in columns], [], []
    if not genes:
        raise source.fault(table.line, "no gene was found in any genome. Try another database.")
    check_ids(source, [table.line] * len(genes), genes, "gene")
    meaning = {".": 0, "": 0} if source.missing_as_absent else {".": 0}

    def copies(line: int, cells: list[str], chosen: list[str]) -> Ints:
        lines.append(line)
        files.append(cells[owner])
        for cell in sorted(set(chosen).difference(meaning)):
            coverages = list(map(number, cell.split(";")))
            if any(value is None or value < 0 for value in coverages):
                raise source.fault(
                    line,
                    f"{cell[:80]!r} in the column {genes[chosen.index(cell)]!r} is no coverage. "
                    "Write '.' for a gene that is absent.",
                )
            meaning[cell] = sum(map(bool, coverages))
        return np.fromiter(map(meaning.__getitem__, chosen), np.uint16, len(chosen))

    matrix = stack(source, (copies(*row) for row in table.rows_with(columns)), len(columns))
    check_ids(source, lines, files, "genome")
    matrix = matrix.T
    # A summary does not name its database, but only ResFinder numbers every resistance gene.
    if all(map(_REFERENCE_NUMBER.search, genes)) and any(map(_RESISTANCE_GENE.match, genes)):
        log.info("%s %s.", f"{np.count_nonzero(matrix):,}", _NUMBERED)
        genes, matrix = merge_families([_REFERENCE_NUMBER.sub("", gene) for gene in genes], matrix)
    families = pd.DataFrame({"id": genes, "gene": genes})
    return Counts("a summary from abricate", families, samples.of_files(files), matrix)
