"""Reading unitigs or k-mers, as unitig-caller and fsm-lite write them, and placing them.

A file is either a table of 0 and 1 with a sequence in the first column, or has pyseer's lines such
as ``ACGT | sample1:1 sample2:1``.
"""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from phylomotif.data.variants import Variant, as_set, check_size
from phylomotif.loaders.matrices.cells import CellReader
from phylomotif.loaders.reading.source import Source
from phylomotif.loaders.reading.table import read_table
from phylomotif.notices import log
from phylomotif.sequences.reference import Reference, reverse_complement

#: One sequence, or several that have the same carriers, joined by commas.
SEQUENCES = re.compile(r"[ACGT]{9,}(,[ACGT]{9,})*", re.IGNORECASE)
_SPARSE_LINE = re.compile(rf"({SEQUENCES.pattern}) +\|( |$)", re.IGNORECASE)
#: Sequences are looked up in the reference by at most this many of their first bases.
_SEED_LENGTH = 31


def is_sparse(source: Source) -> bool:
    """Tell whether a file's first line that is not blank has pyseer's form."""
    first = next((text for _, text in source.lines() if text.strip()), "")
    return bool(_SPARSE_LINE.match(first))


def read_unitigs(source: Source) -> tuple[list[str], list[Variant]]:
    """Return the organisms, and a variant for each distinct sequence, whichever its strand."""
    columns: dict[str, int] = {}
    variants: dict[str, Variant] = {}
    for sequences, carriers in (_sparse_rows if is_sparse(source) else _table_rows)(
        source, columns
    ):
        bases = sequences.upper()
        canonical = min(bases, reverse_complement(bases))
        # Twelve hexadecimal digits make a clash unlikely among millions of sequences.
        name = hashlib.sha256(canonical.encode()).hexdigest()[:12]
        variant = Variant(
            kind="sequence", change=name, wording=f"unitig {name}", carriers=0, alt=bases
        )
        variants.setdefault(name, variant).carriers |= carriers
        check_size(source, len(variants), len(columns))
    return list(columns), [variant for variant in variants.values() if variant.carriers]


def _sparse_rows(source: Source, columns: dict[str, int]) -> Iterator[tuple[str, int]]:
    """Yield each line's sequence and carriers, and add new organisms to `columns`."""
    bit_of_entry: dict[str, int] = {}
    for line, text in source.lines(require_line_end=True):
        if not text.strip():
            continue
        if not (start := _SPARSE_LINE.match(text)):
            raise source.line_error(line, f"{text[:60]!r} is not a sequence and a bar. Mend it.")
        entries = set(text[start.end() :].split())
        for entry in sorted(entries - bit_of_entry.keys()):
            name, _, copies = entry.rpartition(":")
            if not (name and copies.isdecimal()):
                raise source.line_error(line, f"{entry[:60]!r} is not like sample:1. Mend it.")
            bit_of_entry[entry] = (int(copies) > 0) << columns.setdefault(name, len(columns))
        yield start[1], sum(set(map(bit_of_entry.__getitem__, entries)))


def _table_rows(source: Source, columns: dict[str, int]) -> Iterator[tuple[str, int]]:
    table, reader = read_table(source), CellReader(source)
    names = table.header[1:]
    table.check_headings(names, "organism")
    columns.update({name: j for j, name in enumerate(names)})
    for line, cells in table.rows:
        if not SEQUENCES.fullmatch(cells[0]):
            raise source.line_error(line, f"{cells[0][:60]!r} is no sequence of bases. Mend it.")
        yield cells[0], as_set(reader.row_copies(line, names, cells[1:]) > 0)


def place_unitigs(variants: Sequence[Variant], reference: Reference) -> None:
    """Give a position, and a gene if there is one, to each sequence that matches in one place."""
    by_seed = defaultdict[str, list[tuple[int, str]]](list)
    sequences = [(i, part) for i, v in enumerate(variants) for part in (v.alt or "").split(",")]
    seed_length = min([_SEED_LENGTH, *(len(bases) for _, bases in sequences)])
    for i, bases in sequences:
        for strand in {bases, reverse_complement(bases)}:
            by_seed[strand[:seed_length]].append((i, strand))
    places = defaultdict[tuple[int, str], list[tuple[str, int]]](list)
    for contig, genome in reference.contigs.items():
        for start in range(len(genome)):
            for i, bases in by_seed.get(genome[start : start + seed_length], ()):
                if genome.startswith(bases, start):
                    places[i, min(bases, reverse_complement(bases))].append((contig, start + 1))
    for (i, bases), ((contig, first), *others) in places.items():
        if others or (variant := variants[i]).contig:
            continue
        middle = first + len(bases) // 2
        genes = reference.genes_near(contig, middle, middle)
        variant.locus = next((g.locus for g in genes if g.offset(middle) is not None), None)
        variant.contig, variant.position = contig, first
        variant.wording = f"unitig {variant.change} at {first} in {{}}"
    placed = sum(variant.contig is not None for variant in variants)
    notice = (
        "%s of %s unitigs match the reference exactly in one place. The others have no position."
    )
    log.info(notice, f"{placed:,}", f"{len(variants):,}")
