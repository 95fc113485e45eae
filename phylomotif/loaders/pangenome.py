"""Tables from Roary, Panaroo and OrthoFinder that list each family's genes in each genome."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import pandas as pd

from phylomotif.loaders.cells import key
from phylomotif.loaders.table import Table, check_ids

PangenomeFormat = Literal["roary", "panaroo", "orthofinder"]

TOOLS = {"roary": "Roary", "panaroo": "Panaroo", "orthofinder": "OrthoFinder"}
_METADATA = {
    *("gene", "nonuniquegenename", "annotation", "noisolates", "nosequences"),
    *("avgsequencesperisolate", "genomefragment", "orderwithinfragment", "accessoryfragment"),
    *("accessoryorderwithfragment", "qc", "mingroupsizenuc", "maxgroupsizenuc", "avggroupsizenuc"),
    *("inference", "orthogroup", "hog", "og", "genetreeparentclade", "total"),
}
_MARKS = {"roary": re.compile(r"\s*[\t;]\s*"), "orthofinder": re.compile(r",\s*")}


@dataclass(frozen=True)
class Pangenome:
    """A table, with the columns that hold genomes."""

    format: PangenomeFormat
    table: Table
    columns: list[int]

    @property
    def organisms(self) -> list[str]:
        """The names of the genome columns."""
        return [self.table.header[column] for column in self.columns]

    def genes(self, cell: str) -> list[str]:
        """The genes listed in a cell."""
        mark = _MARKS["orthofinder" if self.format == "orthofinder" else "roary"]
        return [gene for gene in mark.split(cell) if gene]

    def rows(self, families: list[dict[str, str | None]]) -> Iterator[tuple[int, str, list[str]]]:
        """Yield each family's line, id and genome cells, and add its definition to `families`."""
        table, lines = self.table, []
        ids = table.find("hog", "orthogroup", "gene") or 0
        named = {"name": table.find("annotation"), "gene": table.find("non-unique gene name")}
        first, end = self.columns[0], self.columns[-1] + 1
        together = end - first == len(self.columns)
        for line, cells in table.rows:
            lines.append(line)
            about = {name: cells[at] or None for name, at in named.items() if at is not None}
            families.append({"id": cells[ids], **about})
            yield (
                line,
                cells[ids],
                cells[first:end] if together else [cells[i] for i in self.columns],
            )
        check_ids(table.source, lines, [str(family["id"]) for family in families], "family")


def recognise(table: Table) -> PangenomeFormat | None:
    """The tool that wrote a table of gene lists, by its header."""
    names = set(map(key, table.header))
    if "nonuniquegenename" in names:
        return "roary" if "noisolates" in names else "panaroo"
    if "genetreeparentclade" in names:
        return "orthofinder"
    cells = (cell for row in table.sample for cell in row[1:] if cell)
    listed = not all(cell.replace(".", "").isdigit() for cell in cells)
    return (
        "orthofinder"
        if key(table.header[0]) == "orthogroup" and listed and "total" not in names
        else None
    )


def open_pangenome(table: Table, format: PangenomeFormat) -> Pangenome:
    """Tell the genomes from the metadata by name, so that no count of columns is assumed."""
    columns = [i for i, name in enumerate(table.header) if i and key(name) not in _METADATA]
    if not columns:
        raise table.source.fault(table.line, "no column names a genome. Is this the right file?")
    names = [table.header[column] for column in columns]
    check_ids(table.source, [table.line] * len(names), names, "genome column")
    return Pangenome(format, table, columns)


def definitions(families: list[dict[str, str | None]]) -> pd.DataFrame:
    """The definitions that `Pangenome.rows` gathered. A family named for its gene keeps that."""
    frame = pd.DataFrame(families)
    if "gene" in frame:
        own = frame["id"].where(~frame["id"].str.fullmatch(r"group_\d+"))
        frame["gene"] = (
            frame["gene"].str.strip(";").str.split(";").str[0].fillna(own)
            if frame["gene"].notna().any()
            else own
        )
    return frame
