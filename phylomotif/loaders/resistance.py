"""Reports of resistance and virulence genes, from AMRFinderPlus and abricate."""

from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from phylomotif.compute.arrays import Ints
from phylomotif.loaders import names
from phylomotif.loaders.counts import Counts, Tally, stack
from phylomotif.loaders.source import Row
from phylomotif.loaders.table import Table, check_ids
from phylomotif.notices import log
from phylomotif.values import number

_SYMBOL = ("Element symbol", "Gene symbol")
_STOPPED = "hits have an internal stop codon, and are left out"
_WILD = "rows give a wild-type allele, and are left out"
_PARTIAL = "hits cover only part of their gene, and count as present"


def is_amrfinder(table: Table) -> bool:
    """Version 4 renamed most columns; searches of proteins alone have no contigs."""
    marks = ("Contig id", "Protein identifier", "Element subtype", "Element name")
    return any(map(table.has, _SYMBOL)) and any(map(table.has, marks))


def read_amrfinder(tables: Iterable[Table]) -> Counts:
    """A copy for each row. The organism is the column `Name`, or else the name of the file."""
    tally, noted = Tally(), Counter[str]()
    for table in tables:
        source, owner, symbol = table.source, table.find("Name"), table.need(*_SYMBOL)
        product, method = table.find("Element name", "Sequence name"), table.find("Method")
        drugs, seen = table.find("Class"), len(tally.organisms)
        if owner is None or not table.sample:
            _begin(tally, table)
        for line, cells in _hits(table, symbol, owner):
            organism = names.stem(source.path) if owner is None else cells[owner]
            name, how, drug = ("" if at is None else cells[at] for at in (product, method, drugs))
            if tally.measured(organism) < seen:
                raise source.fault(line, f"{organism!r} is in an earlier file too. Keep one.")
            if how.upper() == "INTERNAL_STOP" or name.endswith("[WILDTYPE]"):
                noted[_WILD if name.endswith("[WILDTYPE]") else _STOPPED] += 1
                continue
            noted[_PARTIAL] += how.upper().startswith("PARTIAL")
            tally.add(cells[symbol], organism)
            tally.about.add(cells[symbol], name=name, gene=cells[symbol], pathway=drug)
        _say_who_is_missing(table, len(tally.organisms) - seen)
    for note, count in (+noted).items():
        log.info("%s %s.", f"{count:,}", note)
    return tally.counts(source, "a report from AMRFinderPlus")


def read_abricate(tables: Iterable[Table]) -> Counts:
    """A copy for each row, in the organism that its `#FILE` is named for."""
    tally = Tally()
    for table in tables:
        owner, gene, product = table.need("#FILE"), table.need("GENE"), table.find("PRODUCT")
        seen = len(tally.organisms)
        if not table.sample:
            _begin(tally, table)
        for _, cells in _hits(table, gene, owner):
            tally.add(cells[gene], cells[owner])
            name = None if product is None else cells[product]
            tally.about.add(cells[gene], name=name, gene=cells[gene])
        _say_who_is_missing(table, len(tally.organisms) - seen)
    organisms = names.of_files(list(tally.organisms))
    return tally.counts(table.source, "a report from abricate", organisms)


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
    families = pd.DataFrame({"id": genes, "gene": genes})
    return Counts("a summary from abricate", families, names.of_files(files), matrix.T)


def _begin(tally: Tally, table: Table) -> None:
    """Count in the organism that a file is named for, which may have no hit at all."""
    if (organism := names.stem(table.source.path)) in tally.organisms:
        raise table.source.fault(table.line, f"{organism!r} is in an earlier file too. Keep one.")
    tally.measured(organism)


def _hits(table: Table, gene: int, owner: int | None) -> Iterator[Row]:
    """The rows, without the headers that joining reports has left among them."""
    for line, cells in table.rows:
        if cells == table.header:
            if owner is None:
                raise table.source.fault(
                    line,
                    "another report begins, and no column 'Name' says whose. Give a folder with a "
                    "file for each genome, or run amrfinder with --name.",
                )
        elif not cells[gene] or (owner is not None and not cells[owner]):
            raise table.source.fault(line, "the row lacks its gene or its genome. Fill it in.")
        else:
            yield line, cells


def _say_who_is_missing(table: Table, organisms: int) -> None:
    if organisms > 1:
        log.info(
            "%s: a genome with no hit has no row, and so gets no profile. A folder with each "
            "genome's own report includes it.",
            table.source,
        )
