"""Adding gene names to the tables of `pairs`."""

from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import pandas as pd

from phylomotif.analysis.pairs.ranking import Ranking
from phylomotif.compute.blocks import results_in_order
from phylomotif.notices import report_progress


def with_gene_names(pairs: pd.DataFrame, labels: Mapping[str, str]) -> pd.DataFrame:
    """Add the columns `gene_a` and `gene_b`. `labels` maps each family id to its name."""
    columns = {}
    for end in "ab":
        codes, families = pairs[end].factorize()
        columns[f"gene_{end}"] = pd.array([labels[family] for family in families], "str")[codes]
    return pairs.assign(**columns)


def groups_table(ranking: Ranking, labels: Mapping[str, str]) -> pd.DataFrame:
    """Return the groups of families that travel together, with their names in `genes`."""
    if ranking.groups is None:
        return pd.DataFrame(columns=["group", "size", "families"])
    genes = [", ".join(labels[f] for f in families) for families in ranking.groups["families"]]
    return ranking.groups.assign(genes=pd.array(genes, "str"))


def all_pairs_in_chunks(ranking: Ranking, labels: Mapping[str, str]) -> Iterator[pd.DataFrame]:
    """Yield the whole ranking with gene names, and report the progress of writing it."""
    chunks = (with_gene_names(frame, labels) for frame in ranking.frames())
    n_done = 0
    # Another thread sorts the next chunks while the caller writes this one.
    with ThreadPoolExecutor(1) as pool:
        for chunk in results_in_order((pool.submit(next, chunks, None) for _ in count()), ahead=3):
            report_progress("Writing pairs", n_done, ranking.n_listed)
            if chunk is None:
                return
            yield chunk
            n_done += len(chunk)
