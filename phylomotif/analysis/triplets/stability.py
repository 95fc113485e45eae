"""The check by `evaluate` of how the best triplets fare when some genomes are left out."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from phylomotif.analysis.pairs.coevolution import TIP_NOISE
from phylomotif.analysis.triplets import logic
from phylomotif.analysis.triplets.hits import score_triplets
from phylomotif.analysis.triplets.selection import SearchProfiles
from phylomotif.analysis.triplets.settings import Settings
from phylomotif.analysis.triplets.support import discount_for_few_events, support
from phylomotif.analysis.triplets.table import hit_table
from phylomotif.compute.arrays import Array, pack
from phylomotif.compute.blocks import Block, Runner
from phylomotif.data.tree import Tree
from phylomotif.descent.contrasts import Contrasts, normalise

#: The table follows the best ten triplets through 100 samples of 80% of the genomes. These are
#: conventional values.
N_FOLLOWED = 10
N_RESAMPLES = 100
SAMPLED_SHARE = 0.8
#: A sample ranks only this many of the run's best triplets, which spares it a whole search.
MAX_COMPETITORS = 10_000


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
    the run's threshold, and the triplet stays among the best ten.
    """
    settings, profiles = competitors.settings, competitors.profiles
    followed = competitors.hits[:N_FOLLOWED]
    table = hit_table(followed, profiles, labels, raw=settings.raw, min_cell=competitors.min_cell)
    blocks = runner("Resampling genomes", _resample, competitors, N_RESAMPLES)
    delta_u, ranks, is_same_rule = (np.array(part) for part in zip(*blocks, strict=True))
    low, high = pd.DataFrame(delta_u).quantile([0.05, 0.95]).to_numpy()
    threshold = -1 if settings.min_delta_u is None else settings.min_delta_u
    return table[["rank", "a", "b", "c", "rule", "delta_u"]].assign(
        delta_u_low=low,
        delta_u_high=high,
        same_rule=is_same_rule.mean(axis=0),
        passes=(delta_u >= threshold).mean(axis=0),
        median_rank=np.median(ranks, axis=0),
        in_top_ten=(ranks <= N_FOLLOWED).mean(axis=0),
    )


def _resample(competitors: Competitors, number: int) -> Block:
    """Score all competitors on one sample of the genomes.

    Return each followed hit's ΔU, its rank, and whether its rule stayed the same. Ties share the
    better rank. A triplet that has lost a whole cell, or whose c has become constant, ranks last.
    """
    hits, n_genomes = competitors.hits, competitors.profiles.n_genomes
    raw, min_cell = competitors.settings.raw, competitors.min_cell
    rng = np.random.default_rng((competitors.settings.seed, number))
    sample = np.sort(rng.choice(n_genomes, round(SAMPLED_SHARE * n_genomes), replace=False))
    present = competitors.profiles.present[:, sample]
    bits, members = pack(present), np.ascontiguousarray(hits["members"])
    counts = logic.fill_small_cells(logic.count_states(bits, len(sample), members), min_cell)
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
