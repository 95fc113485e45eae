"""The tallies over all triplets that Cui et al. (2011) report, for `evaluate`."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from phylomotif.analysis.triplets import logic
from phylomotif.analysis.triplets.paper_search import PaperSearch
from phylomotif.compute.arrays import Array, Ints
from phylomotif.compute.blocks import Block, Runner

#: ΔU is counted in bins of 0.05, from -1 to 1. These are their lower edges.
BINS_PER_UNIT = 20
BIN_EDGES = np.arange(-BINS_PER_UNIT, BINS_PER_UNIT + 1) / BINS_PER_UNIT

#: The annotations of each family, such as its GO processes.
Terms = Mapping[str, Collection[str]]


def _bin_of(hits: Array) -> Ints:
    # The tiny term keeps a ΔU that lies on an edge from being rounded into the bin below.
    return np.asarray(np.floor(hits["delta_u"] * BINS_PER_UNIT + 1e-9) + BINS_PER_UNIT, np.int64)


def count_by_delta_u(hits: Array) -> Ints:
    """Count the hits in each bin of ΔU."""
    return np.bincount(_bin_of(hits), minlength=len(BIN_EDGES))


def _count_block(hits: Array) -> Block:
    return (count_by_delta_u(hits),)


class Census:
    """Running counts of the hits of a search by ΔU.

    `type_counts[bin, type]` counts them by ΔU and by logic type. `role_counts[profile]` counts how
    often a profile is an input, and how often it is the output.
    """

    def __init__(self, search: PaperSearch) -> None:
        self.scan = search.scan
        self.families = search.profiles.families
        self.type_counts = np.zeros((len(BIN_EDGES), len(logic.TRUTH_TABLE)), int)
        self.role_counts = np.zeros((len(self.families), 2), int)

    def add(self, hits: Array) -> None:
        """Count one batch of hits."""
        np.add.at(self.type_counts, (_bin_of(hits), hits["type"]), 1)
        np.add.at(self.role_counts, (hits["members"], np.array([0, 0, 1])), 1)

    def by_type(self) -> pd.DataFrame:
        """Return a row for each bin of ΔU that has hits, and a column for each type."""
        has_hits = self.type_counts.any(axis=1)
        columns = {f"type_{t}": self.type_counts[has_hits, t] for t in logic.CONDITIONS}
        return pd.DataFrame({"from_delta_u": BIN_EDGES[has_hits], **columns})

    def by_family(self, labels: Mapping[str, str]) -> pd.DataFrame:
        """Return how many triplets each family is in, the most frequent first."""
        rows = [
            (family, labels.get(family, family), *counts, sum(counts))
            for families, counts in zip(self.families, self.role_counts.tolist(), strict=True)
            for family in families
        ]
        columns = ["family", "gene", "as_input", "as_output", "triplets"]
        return _most_frequent_first(pd.DataFrame(rows, columns=columns))

    def by_term(self, annotations: Mapping[str, Terms]) -> pd.DataFrame:
        """Return how many profiles have each term, and how often those profiles are in a triplet.

        `annotations` maps the name of each source of terms, the column `truth`, to its terms.
        """
        n_profiles, n_triplets = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
        for families, counts in zip(self.families, self.role_counts.tolist(), strict=True):
            keys = {
                (source, term)
                for source, terms in annotations.items()
                for family in families
                for term in terms.get(family, ())
            }
            n_profiles.update(sorted(keys))
            n_triplets.update(dict.fromkeys(keys, sum(counts)))
        rows = [(*key, n_profiles[key], n_triplets[key]) for key in n_profiles]
        columns = ["truth", "term", "profiles", "triplets"]
        return _most_frequent_first(pd.DataFrame(rows, columns=columns))

    def p_values(self, seed: int, runner: Runner) -> pd.DataFrame:
        """Return, for each ΔU, the share of triplets that reach it once each profile is shuffled.

        As in the paper's test, a shuffle keeps a family's number of carriers and ignores descent.
        """
        shuffled_rows = np.random.default_rng(seed).permuted(self.scan.present, axis=1)
        shuffled = replace(self.scan, present=shuffled_rows)
        shuffled_counts = np.zeros(len(BIN_EDGES), int)
        for (counts,) in shuffled.summarise(_count_block, runner, "Shuffled triplets"):
            shuffled_counts += counts
        real_counts = self.type_counts.sum(axis=1)
        table = pd.DataFrame({"from_delta_u": np.maximum(BIN_EDGES, self.scan.threshold)})
        table["triplets"] = np.cumsum(real_counts[::-1])[::-1]
        table["shuffled"] = np.cumsum(shuffled_counts[::-1])[::-1]
        table["p_value"] = (table["shuffled"] + 1) / (shuffled.n_scored + 1)
        return table.iloc[np.flatnonzero(real_counts)].reset_index(drop=True)


def _most_frequent_first(table: pd.DataFrame) -> pd.DataFrame:
    """Sort the rows that have any `triplets` by that column, and drop the others."""
    table = table[table["triplets"] > 0]
    return table.sort_values("triplets", ascending=False, kind="stable", ignore_index=True)
