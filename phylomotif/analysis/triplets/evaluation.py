"""The check by `evaluate` of how often the three families of a triplet share an annotation."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from phylomotif.analysis.triplets.census import BIN_EDGES, Census, Terms, count_by_delta_u
from phylomotif.analysis.triplets.findings import Findings
from phylomotif.analysis.triplets.hits import BestHits
from phylomotif.analysis.triplets.paper_search import PaperSearch
from phylomotif.analysis.triplets.selection import SearchProfiles
from phylomotif.analysis.triplets.stability import MAX_COMPETITORS
from phylomotif.compute.arrays import Array, Bools, Ints
from phylomotif.compute.blocks import Runner
from phylomotif.data.ontology import share_a_term, term_bits

#: The table by rank has a row for the first so many annotated triplets of each ranking.
CUTOFFS = (10, 20, 50, 100, 200, 500, 1000, 2000, 5000, 10_000)
#: The share by chance is estimated from this many random triplets, to a standard error under 0.001.
_RANDOM_TRIPLETS = 500_000


class Evaluation(NamedTuple):
    """The tables `share-by-delta-u` and `share-by-rank`, and what else the same search yields.

    `best_hits` are the best by ΔU, which `stability.py` resamples.
    """

    by_delta_u: pd.DataFrame
    by_rank: pd.DataFrame
    census: Census
    best_hits: Array


class _ProfileTerms:
    """The terms of each profile, which are those of all the families that were merged into it."""

    def __init__(self, profiles: SearchProfiles, terms: Terms) -> None:
        pooled = {
            families[0]: {term for family in families for term in terms.get(family, ())}
            for families in profiles.families
        }
        self.bits = term_bits(list(pooled), pooled)
        self.is_annotated = np.asarray(self.bits.any(axis=1))

    def annotated(self, hits: Array) -> Array:
        """Return the hits whose three profiles all have a term."""
        return np.asarray(hits[self.is_annotated[hits["members"]].all(axis=1)])

    def share_a_term(self, triplets: Ints) -> Bools:
        """Tell, for each row of three profiles, whether some term belongs to all three."""
        return share_a_term(self.bits, np.ascontiguousarray(triplets, np.int64))

    def share_by_chance(self) -> float:
        """Return the share of random triplets of annotated profiles that share a term."""
        rows = np.flatnonzero(self.is_annotated)
        if len(rows) < 3:
            return np.nan
        a, b, c = np.random.default_rng(0).choice(rows, (3, _RANDOM_TRIPLETS))
        triplets = np.column_stack([a, b, c])[(a != b) & (a != c) & (b != c)]
        return float(self.share_a_term(triplets).mean())


def compare_with_annotations(
    search: PaperSearch, annotations: Mapping[str, Terms], findings: Findings | None, runner: Runner
) -> Evaluation:
    """Run the search with balanced and with raw ΔU, and count the hits that share a term.

    `annotations` maps the name of each source of terms, the column `truth`, to its terms. The
    table by rank also covers the tree test's `findings`, if there are any. A triplet with an
    unannotated member is left out of every share.
    """
    sources = {name: _ProfileTerms(search.profiles, terms) for name, terms in annotations.items()}
    best_hits, census = BestHits(MAX_COMPETITORS), Census(search)
    # Both are keyed by source and ranking. The first counts all, annotated and sharing hits in
    # each bin of ΔU. The second tells of each annotated hit, best first, whether it shares a term.
    bin_counts: dict[tuple[str, str], Ints] = {}
    is_sharing: dict[tuple[str, str], Bools] = {}
    for scale, raw in (("balanced", False), ("raw", True)):
        best_annotated = {name: BestHits(CUTOFFS[-1]) for name in sources}
        bin_counts |= {(name, scale): np.zeros((3, len(BIN_EDGES)), int) for name in sources}
        for hits in replace(search.scan, raw=raw).hits(runner, f"Triplets, {scale}"):
            if raw == search.scan.raw:
                best_hits.add(hits)
                census.add(hits)
            for name, source in sources.items():
                annotated = source.annotated(hits)
                sharing = annotated[source.share_a_term(annotated["members"])]
                bin_counts[name, scale] += [count_by_delta_u(h) for h in (hits, annotated, sharing)]
                best_annotated[name].add(annotated)
        for name, best in best_annotated.items():
            is_sharing[name, f"{scale} ΔU"] = sources[name].share_a_term(best.ranked()["members"])
    if findings:
        for name, terms in annotations.items():
            source = _ProfileTerms(findings.profiles, terms)
            annotated = source.annotated(findings.hits[findings.rows])
            is_sharing[name, "tree support"] = source.share_a_term(annotated["members"])

    delta_u_rows = [
        (*key, BIN_EDGES[i], *bin_counts[key][:, i])
        for key in sorted(bin_counts)
        for i in np.flatnonzero(bin_counts[key][0])
    ]
    rank_rows = [
        (*key, cutoff, int(is_sharing[key][:cutoff].sum()))
        for key in sorted(is_sharing)
        for cutoff in sorted({min(rank, len(is_sharing[key])) for rank in CUTOFFS} - {0})
    ]
    columns = ["truth", "scores", "from_delta_u", "triplets", "annotated", "sharing"]
    by_delta_u = pd.DataFrame(delta_u_rows, columns=columns)
    by_rank = pd.DataFrame(rank_rows, columns=["truth", "ranking", "annotated", "sharing"])
    chance = {name: source.share_by_chance() for name, source in sources.items()}
    for table in (by_delta_u, by_rank):
        table["share"] = table["sharing"] / table["annotated"]
        table["chance"] = table["truth"].map(chance)
    return Evaluation(by_delta_u, by_rank, census, best_hits.ranked())
