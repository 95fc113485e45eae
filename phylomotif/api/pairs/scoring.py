"""Whether a ranking of pairs fits, and its table in pieces."""

from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path
from typing import Any

import pandas as pd

from phylomotif.analysis.pairs import scoring
from phylomotif.analysis.pairs.exact import MOST_GENOMES
from phylomotif.analysis.pairs.ranking import Ranking
from phylomotif.compute import budget
from phylomotif.compute.blocks import in_order
from phylomotif.files import is_stream
from phylomotif.notices import log, progress
from phylomotif.study.datasets import StoredDataset
from phylomotif.study.opening import Study

_SMALLER = "Choose a --family, or keep one genome's families with --reference."


def check_cost(
    study: Study,
    dataset: StoredDataset,
    parameters: Mapping[str, Any],
    *,
    out: Path | str | None = None,
) -> int:
    """Count the pairs to score, and refuse them if they cannot fit in memory or on the disk."""
    method, chosen = parameters["method"], parameters["families"]
    kept = scoring.usable(dataset.profiles, reference=parameters["reference"], families=chosen)
    families, genomes = kept.shape
    rows = len(chosen) or families
    pairs = rows * families - rows * (rows + 1) // 2
    seconds, size = scoring.cost(method, families, genomes, pairs)
    budget.check(
        f"Scoring {'and writing ' if out else ''}{pairs:,} pairs",
        seconds=seconds + (7e-7 * pairs if out else 0),
        size=size + study.threads * 80 * min(pairs, scoring.BLOCK_PAIRS),
        remedy=f"{_SMALLER} Fewer --organisms or --threads also help.",
    )
    # Finished blocks are kept for resuming.
    needs = [(study.scratch, (4 if method == "tree" else 8) * pairs)]
    if out is not None and not is_stream(out):
        row = 4 * sum(map(len, kept.families)) // families + (60 if method == "tree" else 30)
        packing = 3 if Path(out).suffix == ".gz" else 1
        needs.append((Path(out).resolve().parent, row * pairs // packing))
    budget.check_disk(f"Scoring {pairs:,} pairs", needs, _SMALLER)
    if method in scoring.WEIGHTED and genomes > MOST_GENOMES:
        log.info("With over %s genomes, tail probabilities are approximate.", f"{MOST_GENOMES:,}")
    return int(pairs)


def with_genes(pairs: pd.DataFrame, labels: Mapping[str, str]) -> pd.DataFrame:
    """Add `gene_a` and `gene_b`."""
    genes = {}
    for end in "ab":
        codes, families = pairs[end].factorize()
        genes[f"gene_{end}"] = pd.array([labels[family] for family in families], "str")[codes]
    return pairs.assign(**genes)


def described_groups(ranking: Ranking, labels: Mapping[str, str]) -> pd.DataFrame:
    """The groups that travel together, with their `genes`."""
    if ranking.groups is None:
        return pd.DataFrame(columns=["group", "size", "families"])
    genes = [", ".join(map(labels.__getitem__, own)) for own in ranking.groups["families"]]
    return ranking.groups.assign(genes=pd.array(genes, "str"))


def frames(ranking: Ranking, labels: Mapping[str, str]) -> Iterator[pd.DataFrame]:
    """The whole ranking in pieces, with gene names, and its progress reported."""
    done, pieces = 0, (with_genes(frame, labels) for frame in ranking.frames())
    with ThreadPoolExecutor(1) as pool:  # which sorts the next pieces while one is written
        for frame in in_order((pool.submit(next, pieces, None) for _ in count()), ahead=3):
            if frame is None:
                break
            progress("Writing pairs", done, ranking.listed)
            yield frame
            done += len(frame)
    progress("Writing pairs", done, ranking.listed)
