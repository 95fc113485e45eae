"""The three checks that Schmidt et al. (2011) apply to modules, which `evaluate` repeats.

They are the stability of the best modules under resampling, the number of modules at each
threshold (α, β), and the families that DENSE (Hendrix et al. 2011) adds to the modules.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from phylomotif.analysis.extend.dense import find_extensions
from phylomotif.analysis.extend.options import ExtendOptions
from phylomotif.analysis.modules.find import modules_of_trait
from phylomotif.analysis.modules.result import carrier_counts
from phylomotif.analysis.modules.thresholds import log_p_values
from phylomotif.association.module_search import search_modules
from phylomotif.association.options import PAPER_LEVEL_SMALL, Options
from phylomotif.compute.arrays import Bools, Ints
from phylomotif.compute.blocks import Block, Runner
from phylomotif.data.dataset import Dataset
from phylomotif.data.networks import Networks
from phylomotif.notices import log, silencing_notices, track_progress

#: The `TOP_MODULES` best modules are followed through `RESAMPLES` resamples. Twenty of those give
#: shares in steps of 5%.
RESAMPLES, TOP_MODULES = 20, 10
#: A resample keeps at least this share of the genera, as the paper kept 8 to 13 of its 13.
MIN_SHARE_OF_GENERA = 0.6
#: A resample is only ranked, so it gets the fewest null traits that can reach a level of 0.05.
_RESAMPLE_REPLICATES = 19
#: The grid has α and β in steps of 5% of their ranges.
_GRID_POINTS = 21
#: The grid counts a module only if it has at least one carrier for every this many organisms. In a
#: large cohort, rarer modules are too many to enumerate.
_ORGANISMS_PER_CARRIER = 30
#: DENSE runs on every positive organism, so each gets a hundredth of the default work limit of
#: `extend`.
DENSE_STEPS = 300_000

#: The ids of a module's families.
Module = frozenset[str]


def sample_one_per_genus(genera: Sequence[object], rng: np.random.Generator) -> Ints:
    """Draw some genera, and return the position of one random organism from each.

    An organism whose genus is unknown counts as a genus by itself.
    """
    shuffled = rng.permutation(len(genera))
    organism_of_genus = {genera[j] if isinstance(genera[j], str) else j: j for j in shuffled}
    genus_count = len(organism_of_genus)
    size = rng.integers(int(np.ceil(MIN_SHARE_OF_GENERA * genus_count)), genus_count + 1)
    return np.sort(rng.choice(list(organism_of_genus.values()), size, replace=False))


def stability_under_resampling(
    dataset: Dataset, modules: Sequence[Module], options: Options, runner: Runner
) -> pd.DataFrame:
    """Return how often each of the first ten `modules` is among the best ten of a resample.

    `in_top_ten` is the share of resamples whose best ten include the module itself. `overlaps` is
    the share in which one of them has at least half of its families. A resample that lacks
    positives or negatives is skipped, and the column `resamples` counts the rest.
    """
    best, genera = modules[:TOP_MODULES], dataset.organisms["genus"].tolist()
    identical, overlapping, resamples = np.zeros(len(best)), np.zeros(len(best)), 0
    all_families, is_positive = np.arange(len(dataset.features)), dataset.traits[0].positive
    for draw in track_progress(range(RESAMPLES), "Resampling", RESAMPLES):
        columns = sample_one_per_genus(genera, np.random.default_rng((options.seed, draw)))
        if is_positive[columns].any() and not is_positive[columns].all():
            top = _top_modules(dataset.take(all_families, columns), options, runner)
            identical += [module in top for module in best]
            overlapping += [any(2 * len(m & other) >= len(m) for other in top) for m in best]
            resamples += 1
    genes = [", ".join(sorted(dataset.display_names[f] for f in module)) for module in best]
    table = pd.DataFrame({"rank": np.arange(len(best)) + 1, "genes": genes, "resamples": resamples})
    divisor = max(resamples, 1)
    return table.assign(in_top_ten=identical / divisor, overlaps=overlapping / divisor)


def _top_modules(resample: Dataset, options: Options, runner: Runner) -> list[Module]:
    """Return a resample's best modules: those that pass, and then the near misses.

    A resample is smaller than the cohort, so a strict level is relaxed: to the default under the
    tree test, and to at least that for small cohorts under the paper's test.
    """
    if options.test == "tree":
        options = replace(options, p_value=None, replicates=_RESAMPLE_REPLICATES)
    else:
        level = max(options.p_value or 0, PAPER_LEVEL_SMALL)
        options = replace(options, alpha=None, beta=None, p_value=level)
    with silencing_notices():
        result = modules_of_trait(resample, options, runner)
    passing = result.modules.sets.take(np.arange(min(len(result.modules.sets), TOP_MODULES)))
    near_misses = [row["families"].split(",") for row in result.facts.near_misses or ()]
    ranked = [*passing.named(resample.profiles.families), *near_misses]
    return list(map(frozenset, ranked[:TOP_MODULES]))


def modules_by_threshold(
    networks: Networks, is_positive: Bools, options: Options, runner: Runner
) -> pd.DataFrame:
    """Count the modules with at least α positive and at most β negative carriers, on a grid.

    Only modules with at least `min_carriers` carriers, which is a column of the table, are counted.
    """
    organisms, positives = len(is_positive), int(is_positive.sum())
    negatives, min_carriers = organisms - positives, max(organisms // _ORGANISMS_PER_CARRIER, 1)
    everyone, needed = np.ones(organisms, bool), np.full(organisms + 1, min_carriers)
    sets, _ = search_modules(
        networks, everyone, needed, support=options.support, budget=options.budget, runner=runner
    )
    exactly = np.zeros((positives + 1, negatives + 1), int)
    np.add.at(exactly, carrier_counts(sets, is_positive), 1)
    # ``exactly[a, b]`` counts the modules with a positive and b negative carriers, and ``counts[a,
    # b]`` those with at least a and at most b.
    counts = exactly[::-1].cumsum(axis=0)[::-1].cumsum(axis=1)
    log_p = log_p_values(positives, negatives)
    alphas = np.unique(np.linspace(0, positives, _GRID_POINTS).round().astype(int))
    betas = np.unique(np.linspace(0, negatives, _GRID_POINTS).round().astype(int))
    rows = [(a, b, counts[a, b], np.exp(log_p[a, b]), min_carriers) for a in alphas for b in betas]
    return pd.DataFrame(rows, columns=["alpha", "beta", "modules", "p_value", "min_carriers"])


def families_added_by_dense(dataset: Dataset, query: Module, runner: Runner) -> pd.DataFrame:
    """Return the families that DENSE adds to a query, and in how many positive organisms."""
    assert dataset.networks
    organisms = np.array(dataset.profiles.organisms)[dataset.traits[0].positive].tolist()
    inputs = dataset.networks, query, organisms
    with silencing_notices():
        blocks = list(runner("Extending", _extend_in_organism, inputs, len(organisms)))
    if unfinished := sum(not is_complete for _, is_complete in blocks):
        log.warning(
            "DENSE ran out of steps in %d of %d organisms, so its counts are too low. `extend` "
            "searches one organism further.",
            unfinished,
            len(organisms),
        )
    counts = Counter(family for added, _ in blocks for family in added.tolist())
    commonest_first = sorted(counts, key=lambda family: (-counts[family], family))
    rows = [(family, dataset.display_names[family], counts[family]) for family in commonest_first]
    return pd.DataFrame(rows, columns=["family", "gene", "organisms"])


def _extend_in_organism(inputs: tuple[Networks, Module, list[str]], block: int) -> Block:
    """Return the families that DENSE adds in one organism, and whether its search was complete."""
    networks, query, organisms = inputs
    options = ExtendOptions(work_limit=DENSE_STEPS)
    extensions, is_complete = find_extensions(networks, organisms[block], query, options)
    added = sorted({family for families in extensions["added"] for family in families})
    return np.array(added, str), np.array(is_complete)
