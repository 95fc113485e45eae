"""Reading a table of organisms and loci whose cells are allele numbers, copy numbers or depths."""

import re
from collections import defaultdict
from collections.abc import Callable
from itertools import count
from pathlib import PurePath
from typing import NamedTuple

import numpy as np

from phylomotif.compute.arrays import Floats, Ints
from phylomotif.data.variants import Locus, Variant, as_set, check_size
from phylomotif.loaders.file_names import FASTA_EXTENSIONS, has_extension, stem
from phylomotif.loaders.matrices.matrix import RowKind, StudyNames, infer_rows
from phylomotif.loaders.reading import ambiguous_columns
from phylomotif.loaders.reading.column_roles import (
    ID_HEADINGS,
    ORGANISM_HEADINGS,
    metadata_role,
    name_key,
)
from phylomotif.loaders.reading.table import Table, check_ids
from phylomotif.notices import log
from phylomotif.values import is_unknown_or_dash, parse_number

#: A locus gets a feature for having at least each of these numbers of copies. Each is about one and
#: a half times the last, since small differences between high numbers are mostly noise.
COPY_THRESHOLDS = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128)
#: Numbers are depths, and not copies, if an organism's typical locus has at least this value.
_MIN_TYPICAL_DEPTH = 5
#: Typing schemes ask for calls at 95% of their core loci.
_MAX_SHARE_OF_FAILED_CALLS = 0.05
#: A larger table is refused. It would take 4 GB of memory.
MAX_TABLE_CELLS = 500_000_000
#: An allele's name, as in ``12``, chewBBACA's new ``INF-12`` or ``*12``, or a sequence's hash.
_ALLELE = re.compile(r"(?:INF-)?(\*?\d+)(?:\.0)?|([0-9a-f]{8,})", re.ASCII)
#: chewBBACA's reasons for making no call, and the marks of mlst and EnteroBase for uncertain ones.
#: ``1,200`` is not among them, since it may be one number or two.
_NO_CALL = re.compile(
    r"LNF|PLOT[35]|NIPH(EM)?|LOTSC|PAMA|A[LS]M|~\d+|\d+\?|-\d+|(?!\d{1,3},\d{3}$)\d+([,;] ?\d+)+"
)
#: These headings name a type of the whole genome, and no locus.
_TYPE_HEADINGS = ("st", "cgst", "wgst", "cc", "clonalcomplex", "scheme", "lineage")


class LocusTable(NamedTuple):
    """A table whose cell for locus i and organism j is ``texts[codes[i, j]]``.

    `first_lines` has the line on which each text first occurs.
    """

    table: Table
    loci: list[str]
    organisms: list[str]
    codes: Ints
    texts: list[str]
    first_lines: list[int]

    def parse(self, parser: Callable[[str], float | None], expected: str) -> Floats:
        """Return each text's number, or NaN if it is unknown. Refuse one that `parser` rejects."""
        values = [np.nan if is_unknown_or_dash(text) else parser(text) for text in self.texts]
        if None in values:
            i = values.index(None)
            advice = "Mend it, or leave out a column of metadata with --ignore."
            problem = f"{self.texts[i][:80]!r} is no {expected}. {advice}"
            raise self.table.source.line_error(self.first_lines[i], problem)
        return np.array(values, float)


def locus_columns(table: Table) -> list[int]:
    """Return the positions of the columns after the first that are not metadata or ignored."""
    source = table.source
    return [
        i
        for i, name in enumerate(table.header)
        if i and name and not source.ignores(name)
        if source.keeps(name) or not (metadata_role(name) or name_key(name) in _TYPE_HEADINGS)
    ]


def read_locus_table(table: Table, rows: RowKind | None, known: StudyNames) -> LocusTable:
    """Read a table with ids in its first column, and turn it so that the loci are its rows."""
    table = _with_ids_first(table)
    source, columns = table.source, locus_columns(table)
    if not columns:
        raise table.header_error("no column follows that of the ids. Check the separator.")
    ambiguous_columns.report_metadata(table, table.unused_columns({0, *columns}))
    code_of: dict[str, int] = defaultdict(count().__next__)
    lines, row_ids, code_rows, first_lines = [], [], [], list[int]()
    for line, cells, selected in table.rows_with_selection(columns):
        code_rows.append(np.fromiter(map(code_of.__getitem__, selected), np.int32, len(columns)))
        first_lines += [line] * (len(code_of) - len(first_lines))
        lines.append(line)
        row_ids.append(cells[0])
        if len(lines) * len(columns) > MAX_TABLE_CELLS:
            raise source.line_error(line, f"over {MAX_TABLE_CELLS:,} cells. Leave out some loci.")
    column_ids, codes = [table.header[i] for i in columns], np.array(code_rows)
    check_ids(source, lines, row_ids, "row")
    table.check_headings(column_ids, "column")
    # Tables of loci usually have a row for each organism, and more loci than organisms.
    rows = rows or infer_rows(table, table.header[0], row_ids, column_ids, known, wide="organisms")
    if rows == "organisms":
        row_ids, column_ids, codes = column_ids, row_ids, codes.T
    loci, organisms = (
        list(map(_without_extension, row_ids)),
        list(map(_without_extension, column_ids)),
    )
    check_ids(source, [table.header_line] * len(loci), loci, "locus")
    check_ids(source, [table.header_line] * len(organisms), organisms, "organism")
    return LocusTable(table, loci, organisms, codes, list(code_of), first_lines)


def _with_ids_first(table: Table) -> Table:
    """If the first column holds numbers and a later one is headed as organisms, move that first."""
    at = table.find_column("file", *ORGANISM_HEADINGS)
    has_ids = name_key(table.header[0]) in ("", "id", *ID_HEADINGS)
    if not at or has_ids or any(parse_number(row[0]) is None for row in table.preview if row[0]):
        return table

    def moved(cells: list[str]) -> list[str]:
        return [*cells[at : at + 1], *cells[:at], *cells[at + 1 :]]

    return table.with_layout(moved(table.header), lambda _, cells: moved(cells))


def _without_extension(name: str) -> str:
    """Remove the extension by which chewBBACA names a locus or a genome after its FASTA file."""
    return stem(PurePath(name)) if has_extension(PurePath(name), FASTA_EXTENSIONS) else name


def allele_variants(table: LocusTable) -> list[Variant]:
    """Return a variant for each allele of each locus that has several.

    0 is no call in chewBBACA's tables, and in any other where it is as rare as failed calls are.
    A commoner 0 is an allele, or says that a locus is absent, which is a feature too.
    """
    names: dict[str, int] = defaultdict(count().__next__)

    def parse(text: str) -> float | None:
        if allele := _ALLELE.fullmatch(text):
            return names[allele[1] or allele[2]]
        return np.nan if _NO_CALL.fullmatch(text) else None

    alleles = np.nan_to_num(table.parse(parse, "allele number"), nan=-1).astype(np.int32)[
        table.codes
    ]
    if "0" in names:
        is_common = np.mean(alleles == names["0"]) > _MAX_SHARE_OF_FAILED_CALLS
        is_allele = is_common and name_key(table.table.header[0]) != "file"
        meaning = (
            "an allele. Write NA for no call" if is_allele else "no call. Renumber an allele 0"
        )
        log.warning("%s: 0 is read as %s.", table.table.source, meaning)
        alleles[alleles == names["0"]] = names["0"] if is_allele else -1
    variants, texts = [], list(names)
    for name, row in zip(table.loci, alleles, strict=True):
        distinct, missing = np.unique(row[row >= 0]), as_set(row < 0)
        for allele in distinct if len(distinct) > 1 else ():
            change, carriers = f"allele {texts[allele]}", as_set(row == allele)
            variants.append(
                Variant(
                    kind="allele",
                    change=change,
                    carriers=carriers,
                    missing=missing,
                    locus=Locus(name, name),
                )
            )
        check_size(table.table.source, len(variants), len(row))
    return variants


def copy_variants(table: LocusTable) -> list[Variant]:
    """Return a variant for each locus and each of the `COPY_THRESHOLDS` that divides its organisms.

    Copies are rounded to whole numbers. Depths are first divided by each organism's median.
    """

    def parse(text: str) -> float | None:
        number = parse_number(text)
        return number if number is not None and 0 <= number < np.inf else None

    copies = table.parse(parse, "number of copies").astype(np.float32)[table.codes]
    typical = np.array(
        [np.median(column[column > 0]) if (column > 0).any() else 1 for column in copies.T]
    )
    if np.median(typical) >= _MIN_TYPICAL_DEPTH:
        log.info(
            "%s holds depths, which are divided by each organism's median.", table.table.source
        )
        copies /= typical
    variants = []
    for name, row in zip(table.loci, copies + 0.5, strict=True):
        missing, last = as_set(np.isnan(row)), as_set(row >= 0)
        for threshold in COPY_THRESHOLDS:
            if not (carriers := as_set(row >= threshold)):
                break
            if carriers != last:
                wording = f"{{}} ≥ {threshold} {'copy' if threshold == 1 else 'copies'}"
                variants.append(
                    Variant(
                        kind="copies",
                        change=f"copies>={threshold}",
                        wording=wording,
                        carriers=carriers,
                        missing=missing,
                        locus=Locus(name, name),
                    )
                )
            last = carriers
    return variants
