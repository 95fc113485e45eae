"""The checks of Schmidt et al. (2011) on a run: resampling, the (α, β) grid, and DENSE."""

from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from phylomotif.analysis.extend.dense import find_extensions
from phylomotif.analysis.modules.findings import carrier_counts
from phylomotif.analysis.modules.options import Options
from phylomotif.analysis.modules.search import search
from phylomotif.analysis.modules.thresholds import log_p_values
from phylomotif.compute.arrays import Bools, Ints
from phylomotif.compute.blocks import Block, Runner
from phylomotif.data.dataset import Dataset
from phylomotif.data.networks import Networks
from phylomotif.notices import log, silenced, track

RESAMPLES, FOLLOWED = 20, 10
#: A resample keeps from this share of the genera up, as the paper kept 8 to 13 of 13.
LEAST_SHARE = 0.6
#: The most values of α, and of β, in the grid.
GRID = 21
#: Steps of DENSE in one organism.
DENSE_STEPS = 300_000

Families = frozenset[str]


def one_of_each_genus(genera: Sequence[object], rng: np.random.Generator) -> Ints:
    """The positions of one organism from each of some genera. One with no genus is its own."""
    drawn = {
        genera[j] if isinstance(genera[j], str) else j: j for j in rng.permutation(len(genera))
    }
    size = rng.integers(int(np.ceil(LEAST_SHARE * len(drawn))), len(drawn) + 1)
    return np.sort(rng.choice(list(drawn.values()), size, replace=False))


def resampling(
    dataset: Dataset, best: Sequence[Families], rank: Callable[[Dataset], list[Families]], seed: int
) -> pd.DataFrame:
    """How often each of the `best` modules is among the first ten that `rank` gives for a resample.

    It is `in_top_ten` as it is, and `overlaps` if one of the ten has half of its families.
    """
    same, near, done = np.zeros(len(best)), np.zeros(len(best)), 0
    everything, trait = np.arange(len(dataset.families)), dataset.traits[0].positive
    for draw in track(range(RESAMPLES), "Resampling", RESAMPLES):
        columns = one_of_each_genus(
            dataset.organisms["genus"].tolist(), np.random.default_rng((seed, draw))
        )
        if trait[columns].any() and not trait[columns].all():
            first, done = rank(dataset.take(everything, columns))[:FOLLOWED], done + 1
            same += [own in first for own in best]
            near += [any(2 * len(own & other) >= len(own) for other in first) for own in best]
    genes = [", ".join(sorted(dataset.labels[family] for family in own)) for own in best]
    table = pd.DataFrame({"rank": np.arange(len(best)) + 1, "genes": genes, "resamples": done})
    return table.assign(in_top_ten=same / max(done, 1), overlaps=near / max(done, 1))


def grid(networks: Networks, trait: Bools, options: Options, runner: Runner) -> pd.DataFrame:
    """The modules with at least α positive and at most β negative carriers, from α = 0.

    In a large cohort, those with under `min_carriers` in all are too many to count.
    """
    sides = int(trait.sum()), int((~trait).sum())
    everyone, needed = (
        np.ones(len(trait), bool),
        np.full(len(trait) + 1, least := max(len(trait) // 30, 1)),
    )
    sets, _ = search(
        networks, everyone, needed, support=options.support, budget=options.budget, runner=runner
    )
    cells = np.zeros((sides[0] + 1, sides[1] + 1), int)
    np.add.at(cells, carrier_counts(sets, trait), 1)
    counts, log_p = cells[::-1].cumsum(axis=0)[::-1].cumsum(axis=1), log_p_values(*sides)
    alphas, betas = (np.unique(np.linspace(0, side, GRID).round().astype(int)) for side in sides)
    rows = [(a, b, counts[a, b], np.exp(log_p[a, b])) for a in alphas for b in betas]
    return pd.DataFrame(rows, columns=["alpha", "beta", "modules", "p_value"]).assign(
        min_carriers=least
    )


def dense(dataset: Dataset, query: Families, runner: Runner) -> pd.DataFrame:
    """The families that DENSE adds to those of all modules, and in how many positive organisms."""
    assert dataset.networks
    organisms = np.array(dataset.profiles.organisms)[dataset.traits[0].positive].tolist()
    with silenced():
        blocks = list(
            runner("Extending", _dense_block, (dataset.networks, query, organisms), len(organisms))
        )
    if cut := sum(not complete for _, complete in blocks):
        log.warning(
            "DENSE ran out of steps in %d of %d organisms, so its counts are too low. `extend` "
            "searches one organism further.",
            *(cut, len(organisms)),
        )
    counts = Counter(family for added, _ in blocks for family in added.tolist())
    rows = [
        (f, dataset.labels[f], n)
        for f, n in sorted(counts.items(), key=lambda each: (-each[1], each[0]))
    ]
    return pd.DataFrame(rows, columns=["family", "gene", "organisms"])


def _dense_block(shared: tuple[Networks, Families, list[str]], block: int) -> Block:
    networks, query, organisms = shared
    found = find_extensions(networks, organisms[block], query, work_limit=DENSE_STEPS)
    added = sorted({family for own in found["added"] for family in own})
    return np.array(added, str), np.array(found.attrs["complete"])
