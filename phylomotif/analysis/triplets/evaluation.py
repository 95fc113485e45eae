"""The tables that `evaluate` makes from a search for triplets, after Cui et al. (2011).

`Census` tallies all triplets by type, family and annotation. `compare_with_annotations` counts how
often the three families of a triplet share an annotation. `stability` tells how the best triplets
fare when some genomes are left out.

An annotation is a GO process or a functional category. The tables call it a `term`, as GO does,
and name its source in the column `truth`. `labels` always maps family ids to gene names.
"""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from phylomotif.analysis.pairs.coevolution import TIP_NOISE
from phylomotif.analysis.triplets import logic
from phylomotif.analysis.triplets.hits import BestHits, score_triplets
from phylomotif.analysis.triplets.paper_search import PaperSearch
from phylomotif.analysis.triplets.selection import SearchProfiles
from phylomotif.analysis.triplets.settings import Settings
from phylomotif.analysis.triplets.support import discount_for_few_events, support
from phylomotif.analysis.triplets.table import hit_table
from phylomotif.analysis.triplets.tree_search import Findings
from phylomotif.compute.arrays import Array, Bools, Ints, pack
from phylomotif.compute.blocks import Block, Runner
from phylomotif.data.ontology import share_a_term, term_bits
from phylomotif.data.tree import Tree
from phylomotif.descent.contrasts import Contrasts, normalise

#: ΔU is counted in bins of 0.05, from -1 to 1. These are their lower edges.
BINS_PER_UNIT = 20
BIN_EDGES = np.arange(-BINS_PER_UNIT, BINS_PER_UNIT + 1) / BINS_PER_UNIT

#: The annotations that one source gives to each family, by the family's id.
Annotations = Mapping[str, Collection[str]]
#: The table `share-by-rank` has a row for the first 10, 20, ... annotated triplets of each ranking.
CUTOFFS = (10, 20, 50, 100, 200, 500, 1000, 2000, 5000, 10_000)
#: The share by chance is estimated from this many random triplets, to a standard error under 0.001.
_RANDOM_TRIPLETS = 500_000

#: `stability` follows the best `N_FOLLOWED` triplets through `N_RESAMPLES` samples, each of which
#: has `SAMPLED_SHARE` of the genomes. These are conventional values.
N_FOLLOWED, N_RESAMPLES, SAMPLED_SHARE = 10, 100, 0.8
#: A sample ranks only this many of the run's best triplets, which spares it a whole search.
MAX_COMPETITORS = 10_000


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

    `type_counts[bin, type]` counts them by ΔU and by logic type, which starts at 1.
    `role_counts[profile]` holds how often a profile is an input, and how often it is the output.
    """

    def __init__(self, search: PaperSearch) -> None:
        self.scan, self.families = search.scan, search.profiles.families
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
        return _most_frequent_first(rows, ["family", "gene", "as_input", "as_output", "triplets"])

    def by_term(self, annotations: Mapping[str, Annotations]) -> pd.DataFrame:
        """Return how many profiles have each annotation, and how often they are in a triplet.

        `annotations` is keyed by the name of the source. A triplet counts once for each of its
        members that has the annotation.
        """
        n_profiles, n_triplets = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
        for families, counts in zip(self.families, self.role_counts.tolist(), strict=True):
            keys = set[tuple[str, str]]()
            for source, of_family in annotations.items():
                keys |= {
                    (source, term) for family in families for term in of_family.get(family, ())
                }
            n_profiles.update(sorted(keys))
            n_triplets.update(dict.fromkeys(keys, sum(counts)))
        rows = [(*key, n_profiles[key], n_triplets[key]) for key in n_profiles]
        return _most_frequent_first(rows, ["truth", "term", "profiles", "triplets"])

    def p_values(self, seed: int, runner: Runner) -> pd.DataFrame:
        """Return, for each ΔU, the share of triplets that reach it once each profile is shuffled.

        As in the paper's test, a shuffle keeps a family's number of carriers and ignores descent.
        One is added to both counts of the share, so that no `p_value` is zero. `triplets` and
        `shuffled` count the real and the shuffled triplets that reach `from_delta_u`.
        """
        shuffled_rows = np.random.default_rng(seed).permuted(self.scan.present, axis=1)
        shuffled = replace(self.scan, present=shuffled_rows)
        blocks = shuffled.summarise(_count_block, runner, "Shuffled triplets")
        shuffled_counts = sum((counts for (counts,) in blocks), np.zeros(len(BIN_EDGES), int))
        real_counts = self.type_counts.sum(axis=1)
        table = pd.DataFrame({"from_delta_u": np.maximum(BIN_EDGES, self.scan.threshold)})
        table["triplets"] = np.cumsum(real_counts[::-1])[::-1]
        table["shuffled"] = np.cumsum(shuffled_counts[::-1])[::-1]
        table["p_value"] = (table["shuffled"] + 1) / (shuffled.n_scored + 1)
        return table.iloc[np.flatnonzero(real_counts)].reset_index(drop=True)


def _most_frequent_first(rows: Sequence[tuple[object, ...]], columns: list[str]) -> pd.DataFrame:
    """Return a table of the rows that have any `triplets`, sorted by that column."""
    table = pd.DataFrame(rows, columns=columns)
    table = table[table["triplets"] > 0]
    return table.sort_values("triplets", ascending=False, kind="stable", ignore_index=True)


class _AnnotatedProfiles:
    """The annotations of each profile, which are those of all the families merged into it."""

    def __init__(self, profiles: SearchProfiles, of_family: Annotations) -> None:
        pooled = {
            families[0]: {term for family in families for term in of_family.get(family, ())}
            for families in profiles.families
        }
        self.bits = term_bits(list(pooled), pooled)
        self.is_annotated = np.asarray(self.bits.any(axis=1))

    def annotated(self, hits: Array) -> Array:
        """Return the hits whose three profiles all have an annotation."""
        return np.asarray(hits[self.is_annotated[hits["members"]].all(axis=1)])

    def share_a_term(self, triplets: Ints) -> Bools:
        """Tell, for each row of three profiles, whether some annotation belongs to all three."""
        return share_a_term(self.bits, np.ascontiguousarray(triplets, np.int64))

    def share_by_chance(self) -> float:
        """Return the share of random triplets of annotated profiles that share an annotation."""
        rows = np.flatnonzero(self.is_annotated)
        if len(rows) < 3:
            return np.nan
        # The seed is fixed, because this share describes the annotations and not the run.
        a, b, c = np.random.default_rng(0).choice(rows, (3, _RANDOM_TRIPLETS))
        triplets = np.column_stack([a, b, c])[(a != b) & (a != c) & (b != c)]
        return float(self.share_a_term(triplets).mean())


def compare_with_annotations(
    search: PaperSearch,
    annotations: Mapping[str, Annotations],
    findings: Findings | None,
    runner: Runner,
) -> tuple[dict[str, pd.DataFrame], Census, Array]:
    """Run the search with balanced and with raw ΔU, and count the hits that share an annotation.

    `annotations` is keyed by the name of the source. The table `share-by-rank` also covers the tree
    test's `findings`, if they are given. A triplet with an unannotated member is left out of every
    share.

    Return the tables by name, the census, and the best `MAX_COMPETITORS` hits. There are no tables
    without annotations. The census and the hits use the ΔU, raw or balanced, that `search` has.
    """
    sources = {
        name: _AnnotatedProfiles(search.profiles, of_family)
        for name, of_family in annotations.items()
    }
    best_hits, census = BestHits(MAX_COMPETITORS), Census(search)
    # Both are keyed by source and ranking. `bin_counts` has three rows, which count all hits, the
    # annotated ones and the sharing ones in each bin of ΔU. `is_sharing` tells of each annotated
    # hit, best first, whether its three profiles share an annotation.
    bin_counts: dict[tuple[str, str], Ints] = {}
    is_sharing: dict[tuple[str, str], Bools] = {}
    for weighting, raw in (("balanced", False), ("raw", True)):
        best_annotated = {name: BestHits(CUTOFFS[-1]) for name in sources}
        bin_counts |= {(name, weighting): np.zeros((3, len(BIN_EDGES)), int) for name in sources}
        for hits in replace(search.scan, raw=raw).hits(runner, f"Triplets, {weighting}"):
            if raw == search.scan.raw:
                best_hits.add(hits)
                census.add(hits)
            for name, source in sources.items():
                annotated = source.annotated(hits)
                sharing = annotated[source.share_a_term(annotated["members"])]
                bin_counts[name, weighting] += [
                    count_by_delta_u(h) for h in (hits, annotated, sharing)
                ]
                best_annotated[name].add(annotated)
        for name, best in best_annotated.items():
            is_sharing[name, f"{weighting} ΔU"] = sources[name].share_a_term(
                best.ranked()["members"]
            )
    if findings:
        for name, of_family in annotations.items():
            source = _AnnotatedProfiles(findings.profiles, of_family)
            annotated = source.annotated(findings.hits[findings.rows])
            is_sharing[name, "tree support"] = source.share_a_term(annotated["members"])

    delta_u_rows, rank_rows = [], []
    for key, counts in sorted(bin_counts.items()):
        delta_u_rows += [(*key, BIN_EDGES[i], *counts[:, i]) for i in np.flatnonzero(counts[0])]
    for key, shares_term in sorted(is_sharing.items()):
        cutoffs = sorted({min(rank, len(shares_term)) for rank in CUTOFFS} - {0})
        rank_rows += [(*key, cutoff, int(shares_term[:cutoff].sum())) for cutoff in cutoffs]
    columns = ["truth", "scores", "from_delta_u", "triplets", "annotated", "sharing"]
    by_delta_u = pd.DataFrame(delta_u_rows, columns=columns)
    by_rank = pd.DataFrame(rank_rows, columns=["truth", "ranking", "annotated", "sharing"])
    chance = {name: source.share_by_chance() for name, source in sources.items()}
    for table in (by_delta_u, by_rank):
        table["share"] = table["sharing"] / table["annotated"]
        table["chance"] = table["truth"].map(chance)
    tables = {"share-by-delta-u": by_delta_u, "share-by-rank": by_rank} if annotations else {}
    return tables, census, best_hits.ranked()


@dataclass(frozen=True)
class Competitors:
    """A run's best `hits` in order, and what is needed to score them again.

    Under the tree test, they are ranked by their support on `tree`, and `logic.fill_small_cells`
    uses `min_cell`. Under the paper's test there is no tree, and they are ranked by ΔU.
    """

    hits: Array
    profiles: SearchProfiles
    settings: Settings
    tree: Tree | None = None
    min_cell: int = 0


def stability(competitors: Competitors, labels: Mapping[str, str], runner: Runner) -> pd.DataFrame:
    """Return the table `stability`, which has a row for each of the first `N_FOLLOWED` hits.

    It gives the 5% and 95% quantiles of ΔU over the samples, and the median rank. `same_rule`,
    `passes` and `in_top_ten` are the shares of samples in which the type stays the same, ΔU reaches
    the run's threshold, and the triplet stays among the best ten. Ranks are among `competitors`.
    """
    settings, profiles = competitors.settings, competitors.profiles
    followed = competitors.hits[:N_FOLLOWED]
    table = hit_table(followed, profiles, labels, raw=settings.raw, min_cell=competitors.min_cell)
    blocks = runner("Resampling genomes", _resample, competitors, N_RESAMPLES)
    delta_u, ranks, is_same_rule = (np.array(part) for part in zip(*blocks, strict=True))
    low, high = pd.DataFrame(delta_u).quantile([0.05, 0.95]).to_numpy()
    # No ΔU is below -1, so without a threshold a triplet passes wherever it can be scored.
    threshold = -1 if settings.min_delta_u is None else settings.min_delta_u
    table = table[["rank", "a", "b", "c", "rule", "delta_u"]]
    table = table.assign(delta_u_low=low, delta_u_high=high, same_rule=is_same_rule.mean(axis=0))
    table["passes"] = (delta_u >= threshold).mean(axis=0)
    table["median_rank"] = np.median(ranks, axis=0)
    table["in_top_ten"] = (ranks <= N_FOLLOWED).mean(axis=0)
    return table


def _resample(competitors: Competitors, sample_number: int) -> Block:
    """Score all competitors on one sample of the genomes.

    Return each followed hit's ΔU, its rank, and whether its rule stayed the same. Ties share the
    better rank. A triplet that has lost a whole cell, or whose c has become constant, ranks last
    and has a ΔU of NaN.
    """
    hits, n_genomes = competitors.hits, competitors.profiles.n_genomes
    raw, min_cell = competitors.settings.raw, competitors.min_cell
    rng = np.random.default_rng((competitors.settings.seed, sample_number))
    sample = np.sort(rng.choice(n_genomes, round(SAMPLED_SHARE * n_genomes), replace=False))
    present = competitors.profiles.present[:, sample]
    bits, members = pack(present), np.ascontiguousarray(hits["members"])
    counts = logic.fill_small_cells(logic.count_states(bits, len(sample), members), min_cell)
    # The even columns count the genomes without c, and the odd ones those with it.
    c_varies = counts[:, ::2].any(axis=1) & counts[:, 1::2].any(axis=1)
    rows = np.flatnonzero(logic.cell_sizes(counts).all(axis=1) & c_varies)
    rescored = score_triplets(bits, len(sample), members[rows], raw=raw, min_cell=min_cell)
    is_same_rule = np.zeros(len(hits), bool)
    same_members = (rescored["members"] == members[rows]).all(axis=1)
    is_same_rule[rows] = same_members & (rescored["type"] == hits["type"][rows])
    if competitors.tree is not None:
        tree = competitors.tree.of_organisms([competitors.tree.tips[j] for j in sample])
        contrasts = Contrasts.from_scaled_tree(tree, TIP_NOISE)
        rescored["score"] = support(contrasts, bits, rescored)
        # The discount takes the profiles in the order that they had in the run.
        rescored["members"] = members[rows]
        rescored["score"] = discount_for_few_events(rescored, normalise(contrasts(present)))

    delta_u, ranks = np.full(len(hits), np.nan), np.full(len(hits), len(hits) + 1)
    delta_u[rows] = rescored["delta_u"]
    n_not_better = np.searchsorted(np.sort(rescored["score"]), rescored["score"], side="right")
    ranks[rows] = len(rows) - n_not_better + 1
    return delta_u[:N_FOLLOWED], ranks[:N_FOLLOWED], is_same_rule[:N_FOLLOWED]
