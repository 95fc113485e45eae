"""The equivalents and the passengers of a route.

An *equivalent* fits the trait about as well as one of the route's terms, so the data cannot tell
the two apart. A *passenger* goes with the trait and with the route, but does not improve the rule.
"""

from collections.abc import Sequence

import numpy as np

from phylomotif.analysis.explain.description_length import Route, RuleScorer
from phylomotif.analysis.explain.search import SHORTLIST_SIZE
from phylomotif.compute.arrays import Ints, count_bits
from phylomotif.descent.contrasts import normalise, to_strips

#: With an equivalent in a term's place, the organisms that only this route covers must have at
#: least this Jaccard index with the original ones, and at least this share of the term's reduction
#: in errors must remain. The value is a judgement of "about as well".
MIN_SHARE_KEPT = 2 / 3
#: An equivalent may be worse than the term by this many standard errors, the usual margin for 95%
#: confidence.
MAX_STANDARD_ERRORS = 2.0
#: A family whose contrasts correlate less than this with every route is no passenger of any. The
#: value is a judgement, and is low because such a family has already passed the tree test.
MIN_PASSENGER_CORRELATION = 0.2
#: Linked genes can be very many, so more terms are tried here than in one step of the search.
_TERMS_TRIED = 5 * SHORTLIST_SIZE


def equivalent_terms(scorer: RuleScorer, route: Route, term: int, others: Sequence[Route]) -> Ints:
    """Return the terms that could replace one term of a route, best first, including that term.

    `others` are the rule's other routes. Each organism on which two rules disagree supports one of
    them, so the standard error of their difference in errors is that of a sign test: the square
    root of the number of such organisms, counted on the tree.
    """
    covered = scorer.covered(others)
    uncovered = scorer.everyone & ~covered
    within = scorer.carriers(tuple(other for other in route if other != term)) & uncovered
    terms = np.union1d(scorer.shortlist(within, uncovered, _TERMS_TRIED), [term])
    carriers, route_carriers = scorer.meeting(terms) & within, scorer.carriers(route) & uncovered
    both, either = count_bits(carriers & route_carriers), count_bits(carriers | route_carriers)
    is_similar = both >= MIN_SHARE_KEPT * either
    terms, carriers = terms[is_similar], carriers[is_similar]
    # Without its only term a route vanishes, whereas a conjunction admits more organisms.
    without_term = covered | within if len(route) > 1 else covered
    errors_with, errors_without = scorer.errors(np.array([covered | route_carriers, without_term]))
    extra_errors = scorer.errors(covered | carriers) - errors_with
    differences = scorer.unpacked(carriers).astype(np.int8) - scorer.unpacked(route_carriers)
    standard_errors = np.sqrt((scorer.scaled_contrasts(differences) ** 2).sum(axis=1))
    allowed_loss = (1 - MIN_SHARE_KEPT) * max(errors_without - errors_with, 0)
    # The 1e-3 allows for rounding error, so that the term itself always fits.
    fits = extra_errors <= np.minimum(MAX_STANDARD_ERRORS * standard_errors, allowed_loss) + 1e-3
    order = np.argsort(extra_errors.round(3), kind="stable")
    return np.asarray(terms[order[fits[order]]])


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
