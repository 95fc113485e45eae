"""Genes in order, from gene tables, NCBI's ptt files and NCBI's COG assignments."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice, pairwise
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from phylomotif.data.genome import Genome
from phylomotif.errors import some
from phylomotif.loaders import organism_names
from phylomotif.loaders.matrices.presence import no_family
from phylomotif.loaders.reading import ambiguous_columns
from phylomotif.loaders.reading.column_roles import FAMILY_COLUMNS, FAMILY_ID, ORGANISM_COLUMNS, key
from phylomotif.loaders.reading.source import Row, Source
from phylomotif.loaders.reading.spool import Spool
from phylomotif.loaders.reading.table import Table, check_ids
from phylomotif.notices import log
from phylomotif.values import flag, is_unset, label, whole_number

T = TypeVar("T")

GENE_COLUMNS = ("gene id", "locus tag", "gene", "protein id", "protein", "id")
FAMILY_LISTS = ("families", "cogs", *(n for n in FAMILY_COLUMNS if not n.startswith("gene")))
OWNER_COLUMNS = ("organism", "genome", "assembly")
_OTHER_OWNER_COLUMNS = {*ORGANISM_COLUMNS, "bin", "mag", "species"} - {"accession"}
MOST_GENES = 500_000
COG = re.compile(r"(?<![A-Za-z])COG\d{4}")

#: The names that each optional column of a gene table may have.
_OPTIONAL = {
    "contig": ("contig", "seqid", "scaffold", "chromosome", "replicon"),
    "position": ("position", "pos", "order", "rank"),
    "start": ("start", "begin"),
    "end": ("end", "stop"),
    "strand": ("strand",),
    "product": ("product", "description"),
    "old_locus_tag": ("old locus tag",),
    "circular": ("circular",),
}
_STRANDS = {
    "+": "+",
    "1": "+",
    "+1": "+",
    "-": "-",
    "-1": "-",
    "−": "-",
    "−1": "-",
    "1.0": "+",
    "-1.0": "-",
}
_TAG = re.compile(r"(.*?)(\d{1,12})(?:[A-Za-z]{1,2}|\.\d)?")
_ACCESSION = re.compile(r"([A-Z]{3}|[A-Z]P_)\d+\.\d+")


def read_gene_table(table: Table, organism: str, counted: Counter[str]) -> Iterator[Genome]:
    """The genome in a table of genes, or one for each value of its organism column."""
    owner = table.find(*OWNER_COLUMNS)
    used = [owner, table.need(*GENE_COLUMNS), table.need(*FAMILY_LISTS)]
    used += [table.find(*spellings) for spellings in _OPTIONAL.values()]
    if unused := table.unused(used):
        counted[f"gene tables have the columns {some(unused)}, which are not used"] += 1
    rows = ambiguous_columns.rows_that_stand(table, used, strict=False)
    if owner is None:
        genes = list(islice(rows, MOST_GENES + 1))
        _refuse_other_owners(table, genes)
        yield _genome(table, organism, genes, counted)
        return
    spool = by_organism(table.source, rows, owner)
    for name in spool.names():
        yield _genome(table, name, [row for part in spool.get(name) for row in part], counted)


def _refuse_other_owners(table: Table, rows: list[Row]) -> None:
    """Refuse to read as one genome a table in which a column such as ``strain`` names several."""
    for at, column in enumerate(table.header):
        if key(column) in _OTHER_OWNER_COLUMNS and not table.source.ignores(column):
            owners = dict.fromkeys(cells[at] for _, cells in rows if cells[at])
            if len(owners) > 1:
                raise table.source.fault(
                    table.line,
                    f"the column {column!r} seems to name several genomes: {some(owners, 3)}. "
                    f"Call it 'organism' if it does, or else say --ignore {column!r}.",
                )


def by_organism(source: Source, rows: Iterator[Row], column: int) -> Spool[list[Row]]:
    """Sort rows onto disk by the organism in `column`."""
    spool: Spool[list[Row]] = Spool()
    while batch := list(islice(rows, 100_000)):
        groups = defaultdict(list)
        for row in batch:
            groups[row[1][column]].append(row)
        if "" in groups:
            raise source.fault(groups[""][0][0], "the gene has no organism. Fill it in.")
        for name, group in groups.items():
            spool.add(name, group)
    return spool


def too_many(source: Source, line: int) -> Exception:
    """The error for a file with more genes than any genome has."""
    return source.fault(line, f"over {MOST_GENES:,} genes in one organism. Give one file a genome.")


def _genome(table: Table, organism: str, rows: list[Row], counted: Counter[str]) -> Genome:
    source = table.source
    ids, families = table.need(*GENE_COLUMNS), table.need(*FAMILY_LISTS)
    if len(rows) > MOST_GENES:
        raise too_many(source, rows[MOST_GENES][0])
    lines, cells = zip(*rows, strict=True)
    columns = list(zip(*cells, strict=True))
    check_ids(source, lines, columns[ids], "gene")

    def parsed(parse: Callable[[str], T | None], wanted: str, name: str) -> list[T | None] | None:
        if (at := table.find(*_OPTIONAL[name])) is None:
            return None
        meaning = {cell: parse(cell) for cell in dict.fromkeys(columns[at])}
        for cell, value in meaning.items():
            if value is None and not is_unset(cell):
                line = lines[columns[at].index(cell)]
                raise source.fault(line, f"the {name} {cell!r} is not {wanted}. Mend or clear it.")
        return list(map(meaning.__getitem__, columns[at]))

    number = "a whole number"
    found: dict[str, Any] = {
        "id": columns[ids],
        "families": _family_lists(columns[families], counted),
        "contig": parsed(lambda cell: cell or None, "", "contig"),
        "position": parsed(whole_number, number, "position"),
        "start": parsed(whole_number, number, "start"),
        "end": parsed(whole_number, number, "end"),
        "strand": parsed(_STRANDS.get, "+ or -", "strand"),
        "product": parsed(lambda cell: cell or None, "", "product"),
        "old_locus_tag": parsed(lambda c: None if is_unset(c) else c, "", "old_locus_tag"),
    }
    if twins := organism_names.twins(lines, found["contig"] or ()):
        log.warning("%s, line %d: the contig %s. They count as two contigs.", source, *twins)
    if not re.fullmatch("[A-Z0-9,]*", "".join(columns[families])):
        usual = [c if FAMILY_ID.fullmatch(label(c).upper()) else None for c in columns[families]]
        if twins := organism_names.twins(lines, usual):
            raise source.fault(twins[0], f"the family {twins[1]}. Spell it one way.")
    if places := found["position"] or found["start"]:
        contigs = found["contig"] or [organism] * len(places)
        found["contig"] = [
            None if place is None and contig == "NA" else contig
            for contig, place in zip(contigs, places, strict=True)
        ]
    proteins = protein_frame(found)
    rings = parsed(flag, "yes or no", "circular") or []
    return in_order(
        organism, proteins, proteins["contig"][[i for i, ring in enumerate(rings) if ring]].dropna()
    )


def _family_lists(cells: Sequence[str], counted: Counter[str]) -> list[tuple[str, ...]]:
    """The families that each cell lists."""
    listed = {
        cell: tuple(dict.fromkeys(map(str.strip, re.split("[,;]", cell))))
        if "," in cell or ";" in cell
        else (cell,)
        for cell in set(cells)
    }
    gaps = no_family(set().union(*listed.values()))
    if "NA" in listed and "NA" not in gaps:
        note = "genes are in a family called 'NA' (leave the cell blank for none)"
        counted[note] += cells.count("NA")
    if gaps:
        listed = {cell: tuple(f for f in own if f not in gaps) for cell, own in listed.items()}
    return list(map(listed.__getitem__, cells))


def protein_frame(columns: dict[str, Any]) -> pd.DataFrame:
    """The frame of a `Genome`. It always has `contig` and `position`, set or not."""
    unset = [None] * len(columns["id"])
    given = {"contig": unset, "position": unset} | {
        name: values for name, values in columns.items() if values is not None
    }
    for name, values in given.items():
        if name in ("position", "start", "end"):
            given[name] = pd.array(np.array(values, float), dtype="Int64")
        else:
            given[name] = pd.Series(list(values), dtype=object)
    return pd.DataFrame(given)


def in_order(organism: str, proteins: pd.DataFrame, circular: Iterable[str] = ()) -> Genome:
    """Make a genome. Genes without positions are numbered along each contig by their starts."""
    if "start" in proteins and proteins["position"].isna().all():
        ranks = proteins["start"].astype(float).groupby(proteins["contig"]).rank(method="first")
        proteins["position"] = ranks.astype("Int64")
    sizes = {}
    if rings := set(circular):
        for contig, positions in proteins["position"].dropna().groupby(proteins["contig"]):
            if contig in rings:
                sizes[str(contig)] = int(positions.max()) + int(positions.min() == 0)
    return Genome(organism, proteins, sizes)


def read_ptt(source: Source, organism: str) -> Genome:
    """Read one replicon. The format does not say whether it is circular, so it counts as linear."""
    rows = list(source.records())
    top = next((i for i, (_, cells) in enumerate(rows[:5]) if cells[0] == "Location"), None)
    if top is None or top == len(rows) - 1:
        raise source.fault(1, "no genes below a header that begins 'Location'. Is this a ptt file?")
    stated = re.match(r"(\d+) proteins", rows[top - 1][1][0])
    if stated and int(stated[1]) != len(rows) - top - 1:
        raise source.fault(
            rows[-1][0],
            f"the file has {len(rows) - top - 1:,} genes, but its heading says {stated[0]}. "
            "Get it again, or mend the heading.",
        )
    genes = []
    for line, cells in rows[top + 1 :]:
        place = re.fullmatch(r"(\d{1,12})\.\.(\d{1,12})", cells[0])
        if not place or len(cells) < 9 or cells[1] not in ("+", "-"):
            raise source.fault(line, "not a gene in the nine columns of ptt. Mend the row.")
        name = cells[3] if cells[5] in ("", "-") else cells[5]
        families = tuple(dict.fromkeys(COG.findall(cells[7])))
        genes.append((name, families, int(place[1]), int(place[2]), cells[1], cells[8]))
    fields = ("id", "families", "start", "end", "strand", "product")
    columns: dict[str, Any] = dict(zip(fields, zip(*genes, strict=True), strict=True))
    check_ids(source, (line for line, _ in rows[top + 1 :]), columns["id"], "gene")
    contig = source.path.name.removesuffix(".gz").removesuffix(".ptt")
    return in_order(organism, protein_frame(columns | {"contig": [contig] * len(genes)}))


def read_cog_csv(source: Source, wanted: Callable[[str], bool]) -> Iterator[Genome]:
    """The `wanted` assemblies of cog-20.cog.csv, with gene order inferred from locus tags."""

    def rows() -> Iterator[Row]:
        for line, cells in source.records(","):
            if len(cells) < 13 or not cells[0] or not COG.fullmatch(cells[6]):
                raise source.fault(
                    line, "not the 13 columns of NCBI's COG assignments. Mend the row."
                )
            if wanted(cells[1]):
                yield line, [cells[1], cells[0], cells[6]]

    spool = by_organism(source, rows(), 0)
    for organism in spool.names():
        genes: dict[str, dict[str, None]] = defaultdict(dict)
        for part in spool.get(organism):
            for _, (_, gene, family) in part:
                genes[gene][family] = None
        ids = sorted(genes)
        columns = {"id": ids, "families": [tuple(genes[gene]) for gene in ids]}
        yield Genome(organism, protein_frame(columns | order_from_ids(ids)))


def order_from_ids(ids: Sequence[str]) -> dict[str, Any]:
    """Take an id's prefix for its contig, and its number, in the usual step, for its position.

    Protein accessions, and ids that do not end in a number, get no place.
    """
    tags = [None if _ACCESSION.fullmatch(name) else _TAG.fullmatch(name) for name in ids]
    numbers = defaultdict(set)
    for tag in filter(None, tags):
        numbers[tag[1]].add(int(tag[2]))
    steps = {}
    for prefix, own in numbers.items():
        gaps = Counter(b - a for a, b in pairwise(sorted(own)))
        steps[prefix] = max((1, 5, 10), key=lambda step: gaps[step] if gaps[step] > 2 else 0)
    return {
        "contig": [tag and (tag[1].rstrip("_") or "tags") for tag in tags],
        "position": [tag and int(tag[2]) // steps[tag[1]] for tag in tags],
    }
