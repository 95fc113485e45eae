"""The equivalents and the passengers of a route.

The *equivalents* of a term are the rest of its credible set: the fewest families that together have
a posterior probability of 95% of being the term's cause, as in SuSiE (Wang et al. 2020). A
*passenger* goes with the trait and with the route, but cannot take the place of a term. It may be
cargo, or be needed too.
"""

from collections.abc import Sequence

import numpy as np

from phylomotif.analysis.explain.description_length import (
    Route,
    RuleScorer,
    without_term,
)
from phylomotif.analysis.explain.search import SHORTLIST_SIZE
from phylomotif.compute.arrays import Ints, count_bits
from phylomotif.descent.contrasts import normalise, to_strips

#: The posterior probability that a credible set holds, which is the usual one in fine-mapping.
CREDIBLE_LEVEL = 0.95
#: The likelihood is raised to this power, since annotation misses a true cause in some genomes and
#: errors are not independent. The value is a judgement; validation/credible_sets.py measures how
#: often the sets hold the cause.
LIKELIHOOD_POWER = 0.5
#: A family competes for a term's place only if it keeps this share of the term's reduction in
#: errors, and if the two have this share of their positives in common. The route is significant, so
#: the thousands of families that explain little are no rivals.
MIN_SHARE_KEPT = 0.5
#: A family whose contrasts correlate less than this with every route is no passenger of any. The
#: value is a judgement, and is low because such a family has already passed the tree test.
MIN_PASSENGER_CORRELATION = 0.2
#: Linked genes can be very many, so more terms are tried here than in one step of the search.
_TERMS_TRIED = 5 * SHORTLIST_SIZE


def credible_set(scorer: RuleScorer, route: Route, term: int, others: Sequence[Route]) -> Ints:
    """Return the credible set of one term of a route, best first. It includes that term.

    `others` are the rule's other routes. Each single family in turn takes the term's place, and its
    posterior probability follows from the description length of the rule that results.
    """
    covered = scorer.covered(others)
    uncovered = scorer.everyone & ~covered
    within = scorer.carriers(without_term(route, term)) & uncovered
    rivals = scorer.shortlist(within, uncovered, _TERMS_TRIED, scorer.module_terms)
    # A rival that explains other organisms than the term does is another cause, and no substitute.
    of_term = scorer.carriers(route) & uncovered & scorer.positives
    of_rivals = scorer.meeting(rivals) & within & scorer.positives
    fewer = np.minimum(count_bits(of_rivals), count_bits(of_term))
    terms = np.union1d(rivals[count_bits(of_rivals & of_term) >= MIN_SHARE_KEPT * fewer], [term])
    predictions = covered | (scorer.meeting(terms) & within)
    errors = scorer.errors(predictions)
    # Without its only term a route vanishes, whereas a conjunction admits more organisms.
    (errors_without,) = scorer.errors((covered | within if len(route) > 1 else covered)[None])
    reductions, is_term = errors_without - errors, terms == term
    competes = is_term | (reductions >= MIN_SHARE_KEPT * max(reductions[is_term].item(), 0))
    terms = terms[competes]
    # Rounding lets families that fit equally well tie, so that all or none of them are listed.
    costs = LIKELIHOOD_POWER * scorer.error_cost(predictions[competes]) + scorer.term_costs[terms]
    order = np.argsort(costs := costs.round(2), kind="stable")
    terms, costs = terms[order], costs[order]
    cumulative = np.exp(costs[0] - costs).cumsum()
    last = np.searchsorted(cumulative, CREDIBLE_LEVEL * cumulative[-1])
    return np.asarray(terms[(costs <= costs[last]) | (terms == term)])


def route_of_each_passenger(scorer: RuleScorer, routes: Sequence[Route], terms: Ints) -> Ints:
    """Return for each term the position of the route whose contrasts correlate most with its own.

    The position is -1 if even that correlation is below `MIN_PASSENGER_CORRELATION`.
    """
    contrasts = scorer.candidates.contrasts
    carriers = scorer.unpacked(np.array([scorer.carriers(route) for route in routes]))
    targets = to_strips(normalise(contrasts(carriers)))
    correlations = contrasts.sum_products(scorer.meeting(terms), targets)[0]
    is_passenger = correlations.max(axis=1) >= MIN_PASSENGER_CORRELATION
    return np.where(is_passenger, correlations.argmax(axis=1), -1)
