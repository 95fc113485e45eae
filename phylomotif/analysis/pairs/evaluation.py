"""The tables that `evaluate` makes from a ranking of pairs: precision, network scores, degrees."""

from collections.abc import Iterable, Iterator, Mapping

import numpy as np
import pandas as pd

from phylomotif.analysis.pairs.ranking import Ranking
from phylomotif.compute.arrays import Array, Floats, Ints
from phylomotif.data.ontology import share_a_term, term_bits
from phylomotif.notices import report_progress

#: Degrees are counted in the network of this many best pairs. The number is a convention.
NETWORK_PAIRS = 10_000
#: The rows of the array in which `_CumulativeGain` describes groups of tied pairs.
_SCORE, _START, _STOP, _GAIN = range(4)


def precision_by_rank(ranking: Ranking, terms: Mapping[str, Iterable[str]]) -> pd.DataFrame:
    """Measure how often the best pairs share an annotation, such as a pathway.

    `terms` maps a family to its annotations, such as GO terms. Only pairs of two annotated families
    count. A row gives the `precision` and `recall` among the first 10, 20, 50, ... `pairs`.
    `chance` is the precision over all pairs, and `average_precision` sums up the whole ranking.
    The table is empty if no two families share an annotation.
    """
    ranking = ranking.restricted_to(np.array([bool(terms.get(f)) for f in ranking.families]))
    bits = term_bits(ranking.families, terms)
    sharing = _CumulativeGain(
        (scores, share_a_term(bits, np.column_stack([a, b]))) for a, b, scores in _scores(ranking)
    )
    cutoffs = _cutoffs(sharing.n_pairs if sharing.total else 0)
    n_sharing = sharing.sum_up_to(cutoffs)
    precision, recall = n_sharing / cutoffs, n_sharing / (sharing.total or 1)
    table = pd.DataFrame({"pairs": cutoffs, "precision": precision, "recall": recall})
    return table.assign(chance=sharing.mean, average_precision=sharing.average_precision())


def network_score_by_rank(ranking: Ranking, links: pd.DataFrame) -> pd.DataFrame:
    """Measure the mean score that a network, such as STRING, gives to the best pairs.

    `links` has the columns `a`, `b` and `score`. Only pairs of two families of the network count.
    A pair with several links takes the highest score, and a pair with none scores 0. A row gives
    the `mean_score` of the first 10, 20, 50, ... `pairs`. `chance` is the mean over all pairs.
    """
    linked_families = pd.concat([links["a"], links["b"]])
    ranking = ranking.restricted_to(pd.Index(ranking.families).isin(linked_families))
    families = pd.Index(ranking.families)
    first, second = (families.get_indexer(pd.Index(links[end])) for end in "ab")
    # One integer names each pair. A link to an unranked family gets a negative one, never read.
    pair_keys = np.minimum(first, second) * len(families) + np.maximum(first, second)
    link_scores = links["score"].astype(float).groupby(pair_keys).max()
    gain = _CumulativeGain(
        (scores, link_scores.reindex(a * len(families) + b, fill_value=0).to_numpy())
        for a, b, scores in _scores(ranking)
    )
    cutoffs = _cutoffs(gain.n_pairs)
    mean_score = gain.sum_up_to(cutoffs) / cutoffs
    return pd.DataFrame({"pairs": cutoffs, "mean_score": mean_score, "chance": gain.mean})


def degree_distribution(ranking: Ranking, n_pairs: int = NETWORK_PAIRS) -> pd.DataFrame:
    """Count the `families` that have each `degree` in the network of the best `n_pairs` pairs."""
    best = ranking.top(n_pairs)
    partner_counts = pd.concat([best["a"], best["b"]]).value_counts().to_numpy()
    degrees, n_families = np.unique(partner_counts, return_counts=True)
    return pd.DataFrame({"degree": degrees, "families": n_families})


def _cutoffs(n_pairs: int) -> Ints:
    """Return the ranks 10, 20, 50, 100, ... below `n_pairs`, and `n_pairs` unless it is zero."""
    round_numbers = np.outer(10 ** np.arange(1, 12), (1, 2, 5)).ravel()
    cutoffs = np.append(round_numbers[round_numbers < n_pairs], n_pairs)
    return cutoffs[cutoffs > 0]


def _scores(ranking: Ranking) -> Iterator[tuple[Ints, Ints, Floats]]:
    """Yield the chunks of `Ranking.chunks` with z-scores made absolute, and report progress."""
    n_done = 0
    for a, b, values in ranking.chunks():
        report_progress("Checking pairs", n_done, len(ranking))
        yield a, b, np.abs(values) if ranking.signed else values
        n_done += len(a)
    report_progress("Checking pairs", n_done, len(ranking))


class _CumulativeGain:
    """The running sum, along a ranking, of a gain that each pair brings.

    A *gain* here is a pair's worth, such as 1 for sharing a pathway, and not the gain of a gene.

    It is built from chunks of (scores, gains), best first. Pairs with tied scores form one group,
    which shares its gain equally, so the order within a tie does not matter. Group i covers the
    ranks from `starts[i]` to just before `stops[i]`, counted from 0, and gains `gains[i]` in all.
    Groups without any gain are dropped to save memory.
    """

    def __init__(self, chunks: Iterable[tuple[Floats, Array]]) -> None:
        self.n_pairs = 0
        closed_groups = []
        # The last group of a chunk stays open, because its tie may go on in the next chunk.
        open_group = np.array([[np.nan], [0], [0], [0]])
        for scores, gains in chunks:
            if not len(scores):
                continue
            starts = np.append(0, np.flatnonzero(np.diff(scores)) + 1)
            edges = self.n_pairs + np.append(starts, len(scores))
            group_gains = np.add.reduceat(gains, starts, dtype=float)
            groups = np.array([scores[starts], edges[:-1], edges[1:], group_gains])
            if scores[0] == open_group[_SCORE, 0]:
                groups[_START, 0] = open_group[_START, 0]
                groups[_GAIN, 0] += open_group[_GAIN, 0]
            else:
                groups = np.hstack([open_group, groups])
            closed_groups.append(groups[:, np.flatnonzero(groups[_GAIN, :-1])])
            open_group = groups[:, -1:]
            self.n_pairs += len(scores)
        _, self.starts, self.stops, self.gains = np.hstack([*closed_groups, open_group])
        self.total = float(self.gains.sum())
        self.mean = self.total / (self.n_pairs or 1)

    def sum_up_to(self, cutoffs: Ints) -> Floats:
        """Return the summed gain of the first pairs, for each number of pairs in `cutoffs`."""
        sums = np.cumsum(self.gains)
        edges = np.column_stack([self.starts, self.stops]).ravel()
        sums_at_edges = np.column_stack([sums - self.gains, sums]).ravel()
        return np.asarray(np.interp(cutoffs, edges, sums_at_edges))

    def average_precision(self) -> float:
        """Return the average precision, for gains that are 1 for a true pair and 0 otherwise."""
        precision_sum = (self.gains * np.cumsum(self.gains) / self.stops).sum()
        return float(precision_sum / self.total) if self.total else np.nan
