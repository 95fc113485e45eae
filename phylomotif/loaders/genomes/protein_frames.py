"""Building the table of a genome's proteins, and putting its genes in order.

Every reader of genes ends here, so that all formats give the same columns and data types. A gene's
*position* is its rank along its contig, whereas its *start* and *end* count bases.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from phylomotif.data.genome import Genome
from phylomotif.loaders.reading.source import Source

#: A file with more genes for one organism is taken to hold many genomes. The limit is a round
#: number far above the tens of thousands of genes of a typical eukaryote.
MAX_GENES = 500_000
#: The id of a Cluster of Orthologous Genes. It does not match within another id, such as arCOG0001.
COG_ID = re.compile(r"(?<![A-Za-z])COG\d{4}")

#: A locus tag has a prefix and a number, and may end in a mark such as ``c``, ``A`` or ``.1``.
_LOCUS_TAG = re.compile(r"(?P<prefix>.*?)(?P<number>\d{1,12})(?:[A-Za-z]{1,2}|\.\d)?")
#: The number in a protein's accession, such as ``WP_000001.1``, says nothing about gene order.
_PROTEIN_ACCESSION = re.compile(r"([A-Z]{3}|[A-Z]P_)\d+\.\d+")
#: Annotators number their locus tags in one of these steps, to leave room for later genes.
_TAG_STEPS = (1, 5, 10)
#: A step of 5 or 10 is believed only if at least this many pairs of successive tags differ by it,
#: since one or two such gaps may be due to missing genes. The value is a judgement.
_MIN_GAPS_FOR_STEP = 3


def protein_frame(columns: Mapping[str, Any]) -> pd.DataFrame:
    """Make the frame for `Genome.proteins` from the values of each column.

    The column ``id`` is required, and a column that is None is left out. The frame always begins
    with ``contig`` and ``position``, which are empty if they are not given.
    """
    empty = [None] * len(columns["id"])
    frame: dict[str, Any] = {"contig": empty, "position": empty}
    frame |= {name: values for name, values in columns.items() if values is not None}
    for name, values in frame.items():
        if name in ("position", "start", "end"):
            frame[name] = pd.array(np.array(values, float), dtype="Int64")
        else:
            frame[name] = pd.Series(list(values), dtype=object)
    return pd.DataFrame(frame)


def ordered_genome(organism: str, proteins: pd.DataFrame, circular: Iterable[str] = ()) -> Genome:
    """Make a genome from a `protein_frame` and the names of its `circular` contigs.

    If no gene has a position, the genes of each contig are numbered from 1 in order of their start.
    These numbers are written into `proteins` itself.
    """
    if "start" in proteins and proteins["position"].isna().all():
        ranks = proteins["start"].astype(float).groupby(proteins["contig"]).rank(method="first")
        proteins["position"] = ranks.astype("Int64")
    # Distances wrap around a circular contig, so the genome needs its number of positions.
    position_counts = {}
    if circular_contigs := set(circular):
        for contig, positions in proteins["position"].dropna().groupby(proteins["contig"]):
            if contig in circular_contigs:
                # A user's table may count positions from 0 instead of from 1.
                position_counts[str(contig)] = int(positions.max()) + int(positions.min() == 0)
    return Genome(organism, proteins, position_counts)


def infer_order_from_ids(ids: Sequence[str]) -> dict[str, Any]:
    """Return the columns ``contig`` and ``position`` that the genes' ids suggest.

    An id's prefix is taken for its contig. Its number, divided by the step in which that prefix is
    numbered, is its position. Protein accessions and ids without a number get None in both.
    """
    tags = [None if _PROTEIN_ACCESSION.fullmatch(id_) else _LOCUS_TAG.fullmatch(id_) for id_ in ids]
    numbers = defaultdict(set)
    for tag in filter(None, tags):
        numbers[tag["prefix"]].add(int(tag["number"]))
    steps = {}
    for prefix in numbers:
        gaps = Counter(second - first for first, second in pairwise(sorted(numbers[prefix])))
        commonest = max(_TAG_STEPS, key=gaps.__getitem__)
        steps[prefix] = commonest if gaps[commonest] >= _MIN_GAPS_FOR_STEP else 1
    # Ids that are bare numbers lie on one contig, which is called "tags".
    contigs = [(tag["prefix"].rstrip("_") or "tags") if tag else None for tag in tags]
    positions = [int(tag["number"]) // steps[tag["prefix"]] if tag else None for tag in tags]
    return {"contig": contigs, "position": positions}


def with_column(genome: Genome, name: str, values: list[Any]) -> Genome:
    """Return a genome whose proteins have these values in the column `name`, which may be new."""
    proteins = genome.proteins.assign(**{name: pd.Series(values, dtype=object)})
    return replace(genome, proteins=proteins)


def limit_genes(source: Source, line: int, count: int) -> None:
    """Refuse a file if `count`, the genes of one organism so far, is over `MAX_GENES`."""
    if count > MAX_GENES:
        problem = f"over {MAX_GENES:,} genes in one organism. Give one file a genome."
        raise source.line_error(line, problem)
