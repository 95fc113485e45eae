"""The test of Schmidt et al. (2011), which treats the organisms as independent.

A module passes if it has at least α positive carriers and at most β negative ones, for some pair
(α, β) whose hypergeometric p-value is within the level.
"""

import numpy as np

from phylomotif.analysis.modules import result, thresholds
from phylomotif.analysis.modules.diversity import diversity_columns
from phylomotif.analysis.modules.thresholds import Pairs, log_p_values
from phylomotif.association.module_search import search_modules
from phylomotif.association.options import Options
from phylomotif.compute.arrays import Bools, count_bits, pack
from phylomotif.compute.blocks import Runner
from phylomotif.data.dataset import Dataset
from phylomotif.data.networks import Networks
from phylomotif.errors import OptionError, OptionMessage, with_flags
from phylomotif.notices import log


def apply_paper_test(dataset: Dataset, options: Options, runner: Runner) -> result.ModulesResult:
    """Return the modules that meet an (α, β) pair, by rising hypergeometric p-value."""
    dataset.traits[0].check_varies()
    if dataset.networks is None:
        raise OptionError("{test} paper needs a network. Load one, or use {test} tree.")
    networks, is_positive = dataset.networks, dataset.traits[0].positive
    organisms, positives = len(is_positive), int(is_positive.sum())
    if options.alpha is not None and options.beta is not None:
        # Every α above the number of organisms is equally out of reach, so it is capped there.
        level, pairs = None, [(min(options.alpha, organisms + 1), options.beta)]
    else:
        level = options.paper_level(organisms)
        pairs = thresholds.significant_pairs(positives, organisms - positives, level)
        log.info("p <= %g gives %d (α, β) pairs%s.", level, len(pairs), _describe_range(pairs))
    needed = thresholds.min_positives_for_pairs(pairs, organisms)
    sets, narrowed = search_modules(
        networks, is_positive, needed, support=options.support, budget=options.budget, runner=runner
    )
    log_p = log_p_values(positives, organisms - positives)[result.carrier_counts(sets, is_positive)]
    # Rounding lets equal p-values tie, although they were computed from different counts.
    order = result.order_by(sets, log_p.round(9))
    sets, empty = sets.take(order), None
    table = result.basic_table(dataset, sets).assign(p_value=np.exp(log_p[order]))
    if dataset.tree:
        tree = dataset.tree.of_organisms(dataset.profiles.organisms)
        table = table.assign(**diversity_columns(tree, sets.carriers, is_positive))
    if not len(sets):
        reason = _why_no_module(networks, is_positive, pairs)
        log.warning("No modules: %s", reason)
        empty = with_flags(reason)
    facts = result.ModulesFacts(level=level, alpha_beta=pairs, narrowed=narrowed, empty=empty)
    return result.ModulesResult(result.RankedSets(table, sets), facts)


def _describe_range(pairs: Pairs) -> str:
    if len(pairs) > 1:
        return f", from {pairs[0]} to {pairs[-1]}"
    return f": {pairs[0]}" if pairs else ""


def _why_no_module(networks: Networks, is_positive: Bools, pairs: Pairs) -> OptionMessage:
    """Explain an empty result, in words that follow a colon."""
    positives, negatives = int(is_positive.sum()), int((~is_positive).sum())
    if not pairs:
        # The best possible module is carried by all the positives and by no negative.
        lowest_p = np.exp(log_p_values(positives, negatives)[-1, 0])
        return OptionMessage(
            f"with {positives} positive and {negatives} negative organisms no p is below "
            f"{lowest_p:.2g}. Raise {{p_value}}, or add organisms."
        )
    if not len(networks.pairs):
        return OptionMessage("the networks have no edges. Lower {min_score}.")
    best_support = count_bits(networks.carriers & pack(is_positive)).max()
    lowest_alpha = pairs[0][0]
    if best_support < lowest_alpha:
        return OptionMessage(
            f"no two families are linked in more than {best_support} of the {positives} positives, "
            "which is below every α. Lower {alpha} or {min_score}, or raise {p_value}."
        )
    return OptionMessage(
        "those in enough positives are in too many negatives. Raise {p_value} or {beta}."
    )
