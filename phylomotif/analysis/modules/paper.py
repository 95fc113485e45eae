"""The selection and order of Schmidt et al. (2011), which take the organisms as independent."""

from typing import Any

import numpy as np

from phylomotif.analysis.modules import thresholds
from phylomotif.analysis.modules.diversity import spread
from phylomotif.analysis.modules.findings import (
    Findings,
    Ranked,
    best_first,
    carrier_counts,
    describe,
)
from phylomotif.analysis.modules.options import Options
from phylomotif.analysis.modules.search import search
from phylomotif.compute.arrays import Bools, count, pack
from phylomotif.compute.blocks import Runner
from phylomotif.data.dataset import Dataset
from phylomotif.data.networks import Networks
from phylomotif.errors import OptionError
from phylomotif.notices import log


def by_paper(dataset: Dataset, trait: Bools, options: Options, runner: Runner) -> Findings:
    """The modules that meet an (α, β) pair, by rising hypergeometric p."""
    if dataset.networks is None:
        raise OptionError("{test} paper needs a network. Load one, or use {test} tree.")
    organisms, positives = len(trait), int(trait.sum())
    facts: dict[str, Any] = {}
    if options.alpha is not None and options.beta is not None:
        pairs = [(min(options.alpha, organisms + 1), options.beta)]
    else:
        facts["level"] = options.level(organisms)
        pairs = thresholds.significant_pairs(positives, organisms - positives, facts["level"])
        log.info("p <= %g gives %d (α, β) pairs%s.", facts["level"], len(pairs), _ends(pairs))
    sets, narrowed = search(
        dataset.networks,
        trait,
        thresholds.needed_positives(pairs, organisms),
        support=options.support,
        budget=options.budget,
        runner=runner,
    )
    log_p = thresholds.log_p_values(positives, organisms - positives)
    sets = sets.take(best_first(sets, log_p[carrier_counts(sets, trait)].round(9)))
    table = describe(dataset, sets, trait).assign(
        p_value=np.exp(log_p[carrier_counts(sets, trait)])
    )
    if dataset.tree:
        tree = dataset.tree.of_organisms(dataset.profiles.organisms)
        table = table.assign(**spread(tree, sets.carriers, trait))
    facts |= {"alpha_beta": pairs, "narrowed": narrowed}
    if not len(sets):
        facts["empty"] = _why_no_clique(dataset.networks, trait, pairs)
    return Findings(Ranked(table, sets), facts)


def _ends(pairs: list[tuple[int, int]]) -> str:
    return (
        f", from {pairs[0]} to {pairs[-1]}" if len(pairs) > 1 else "".join(f": {p}" for p in pairs)
    )


def _why_no_clique(networks: Networks, trait: Bools, pairs: list[tuple[int, int]]) -> str:
    positives, negatives = int(trait.sum()), int((~trait).sum())
    if not pairs:
        least = np.exp(thresholds.log_p_values(positives, negatives)[-1, 0])
        return (
            f"with {positives} positive and {negatives} negative organisms no p is below "
            f"{least:.2g}. Raise `p_value`, or add organisms."
        )
    if not len(networks.pairs):
        return "the networks have no edges. Lower `min_score`."
    most = count(networks.carriers & pack(trait)).max()
    if most < pairs[0][0]:
        return (
            f"no two families are linked in more than {most} of the {positives} positives, which "
            "is below every α. Lower `alpha` or `min_score`, or raise `p_value`."
        )
    return "those in enough positives are in too many negatives. Raise `p_value` or `beta`."
