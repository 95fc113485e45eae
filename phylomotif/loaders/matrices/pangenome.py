"""Tables from Roary, Panaroo and OrthoFinder that list each family's genes in each genome."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import pandas as pd

from phylomotif.loaders.matrices.counts import Counts, stack
from phylomotif.loaders.matrices.presence import Presence
from phylomotif.loaders.reading import ambiguous_columns
from phylomotif.loaders.reading.column_roles import FAMILY_ID, ORGANISM_COLUMNS, key, role
from phylomotif.loaders.reading.table import Table, check_ids
from phylomotif.notices import log
from phylomotif.values import flag, is_text, is_unset

#: Columns that only Roary's layout has, so that any of them identifies it.
_ROARY = {
    *("noisolates", "nosequences", "avgsequencesperisolate", "genomefragment"),
    *("orderwithinfragment", "accessoryfragment", "accessoryorderwithfragment"),
    *("mingroupsizenuc", "maxgroupsizenuc", "avggroupsizenuc"),
}
_METADATA = {
    *("gene", "nonuniquegenename", "annotation", "qc", "inference", *_ROARY),
    *("orthogroup", "hog", "og", "genetreeparentclade", "total", "genesymbol"),
}
ROARY_MARK, ORTHOFINDER_MARK = re.compile(r'[\s;,"]+'), re.compile(r",\s*")
#: PPanGGOLiN writes Roary's layout, with a family's partition in place of its gene name.
_PARTITION = r"persistent|shell(_S?\d+)?|cloud|undefined"


@dataclass(frozen=True)
class Pangenome:
    """A table, the columns that hold its genomes, and the reader of their cells."""

    table: Table
    columns: list[int]
    presence: Presence
    _families: list[dict[str, str | None]] = field(default_factory=list)

    @property
    def organisms(self) -> list[str]:
        """The names of the genome columns."""
        return [self.table.header[column] for column in self.columns]

    def rows(self) -> Iterator[tuple[int, str, list[str]]]:
        """Yield each family's line, id and genome cells. They can be read once."""
        table, lines = self.table, []
        ids = _id_column(table)
        symbols = table.find("non-unique gene name", "gene symbol")
        named = {"name": table.find("annotation"), "gene": symbols}
        for line, cells, chosen in table.rows_with(self.columns):
            lines.append(line)
            about = {name: cells[at] for name, at in named.items() if at is not None}
            about = {name: "" if is_unset(text) else text for name, text in about.items()}
            self._families.append({"id": cells[ids]} | {n: t or None for n, t in about.items()})
            yield line, cells[ids], chosen
        check_ids(table.source, lines, [str(family["id"]) for family in self._families], "family")

    def definitions(self) -> pd.DataFrame:
        """What the rows that were read say of their families. One named for its gene keeps that."""
        frame = pd.DataFrame(self._families, dtype="str")
        if self.table.find("non-unique gene name") is None:
            return frame
        if frame["gene"].str.fullmatch(_PARTITION).all():
            return frame.drop(columns="gene")
        own = frame["id"].where(~frame["id"].str.fullmatch(r"group_\d+"))
        return frame.assign(gene=frame["gene"].str.extract("([^;]+)")[0].fillna(own))

    def counts(self, kind: str) -> Counts:
        """Read the copies of each family in each genome."""
        organisms = self.organisms
        rows = (self.presence.row(line, organisms, cells) for line, _, cells in self.rows())
        copies = stack(self.table.source, rows, len(organisms))
        if not self.presence.numbered:
            ambiguous_columns.refuse_outsized(self.table, organisms, copies, set())
        self.report_broken()
        return Counts(kind, self.definitions(), organisms, copies)

    def report_broken(self) -> None:
        if broken := self.presence.broken:
            log.warning(
                "%s genes that Panaroo refound are pseudogenes, and are left out.", f"{broken:,}"
            )


def is_roary(table: Table) -> bool:
    return not _ROARY.isdisjoint(map(key, table.header))


def is_orthofinder(table: Table) -> bool:
    """Whether genes are listed under the columns, or beside the ids, that OrthoFinder writes."""
    names = set(map(key, table.header))
    if "genetreeparentclade" in names:
        return True
    ids, *others = zip(*table.sample, strict=True)
    has_groups = key(table.header[0]) == "orthogroup" or all(re.match(r"OG\d{7}$", i) for i in ids)
    listed = [
        any(map(is_text, cells))
        for name, cells in zip(table.header[1:], others, strict=True)
        if role(name) is None
    ]
    is_long = not names.isdisjoint(ORGANISM_COLUMNS)
    return has_groups and any(listed) and not is_long


def open_roary(table: Table) -> Pangenome:
    return open_pangenome(table, ROARY_MARK)


def open_orthofinder(table: Table) -> Pangenome:
    return open_pangenome(table, ORTHOFINDER_MARK)


def open_pangenome(table: Table, mark: re.Pattern[str]) -> Pangenome:
    """Tell the genomes from the metadata by name, and stop at a column unlike the others.

    `mark` parts the genes in a cell.
    """
    source, ids = table.source, _id_column(table)
    columns, metadata = [], []
    for i, name in enumerate(table.header):
        if i == ids or source.ignores(name) or not (i or name):
            continue
        if source.keeps(name) or not (key(name) in _METADATA or role(name)):
            columns.append(i)
        elif key(name) not in _METADATA:
            metadata.append(name)
    if not columns:
        raise source.fault(table.line, "no column names a genome. Is this the right file?")
    names = [table.header[column] for column in columns]
    check_ids(source, [table.line] * len(names), names, "genome column")
    contents = [_content([row[column] for row in table.sample], mark) for column in columns]
    tally = Counter(contents)
    usual = max(("gene ids", "numbers", "other text"), key=tally.__getitem__)
    odd = [name for name, own in zip(names, contents, strict=True) if own not in (usual, None)]
    ambiguous_columns.refuse_uncertain(
        table, odd, f"the cells are unlike the other columns' {usual}"
    )
    ambiguous_columns.report_metadata(table, metadata)
    presence = Presence(source, mark, numbered=usual != "numbers", worded=usual == "other text")
    return Pangenome(table, columns, presence)


def _id_column(table: Table) -> int:
    return table.find("hog", "orthogroup", "gene") or 0


def _content(cells: Sequence[str], mark: re.Pattern[str]) -> str | None:
    """What a column's first cells hold. Gene ids have digits, and seldom repeat."""
    filled = [cell for cell in cells if not is_unset(cell) and flag(cell) is not False]
    if not filled:
        return None
    if not any(map(is_text, filled)):
        return "numbers"
    words = [word for cell in filled if is_text(cell) for word in mark.split(cell) if word]
    ids = {w for w in words if any(map(str.isdigit, w)) and not FAMILY_ID.fullmatch(w)}
    return "gene ids" if 2 * len(ids) > len(words) else "other text"
