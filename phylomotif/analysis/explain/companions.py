"""The families around a route: those that fit as well as its own, and those that ride along."""

from collections.abc import Sequence

import numpy as np

from phylomotif.analysis.explain.fit import Fit, Route
from phylomotif.analysis.explain.search import SHORTLIST
from phylomotif.compute.arrays import Ints, count
from phylomotif.descent.contrasts import by_step, normalise

#: An equivalent has this share of a route's own carriers and of what the term gains, and is worse
#: by so many standard errors at most.
SHARE, MARGIN = 2 / 3, 2.0
#: The least correlation of a passenger with its route.
RIDING = 0.2


def equivalents(fit: Fit, route: Route, term: int, others: Sequence[Route]) -> Ints:
    """The terms that could stand in for one of a route's, best first. It is among them.

    Where two rules disagree, each organism sides with one: a sign test, counted on the tree.
    """
    covered = fit.covered(others)
    free = fit.everyone & ~covered
    within = fit.carriers(tuple(t for t in route if t != term)) & free
    terms = np.union1d(fit.shortlist(within, free, 5 * SHORTLIST), [term])
    rows, own = fit.rows(terms) & within, fit.carriers(route) & free
    is_near = count(rows & own) >= SHARE * count(rows | own)
    terms, rows = terms[is_near], rows[is_near]
    without = covered | within if len(route) > 1 else covered
    best, bare = fit.errors(np.array([covered | own, without]))
    worse = fit.errors(covered | rows) - best
    apart = (fit.whitened(fit.flags(rows).astype(np.int8) - fit.flags(own)) ** 2).sum(axis=1)
    order = np.argsort(worse.round(3), kind="stable")
    fits = worse <= np.minimum(MARGIN * np.sqrt(apart), (1 - SHARE) * max(bare - best, 0)) + 1e-3
    return np.asarray(terms[order[fits[order]]])


def riders(fit: Fit, routes: Sequence[Route], terms: Ints) -> Ints:
    """For each term, the position of the route that it goes with most, or -1."""
    carriers = fit.flags(np.array([fit.carriers(route) for route in routes]))
    strips = by_step(normalise(fit.among.contrasts(carriers)))
    correlations = fit.among.contrasts.products(fit.rows(terms), strips)[0]
    return np.where(correlations.max(axis=1) >= RIDING, correlations.argmax(axis=1), -1)
