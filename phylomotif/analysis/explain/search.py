"""The rule with the shortest description: routes are added, swapped and dropped while it helps."""

from dataclasses import dataclass, field, replace
from itertools import combinations

import numpy as np

from phylomotif.analysis.explain.fit import Fit, Route
from phylomotif.compute.arrays import Bits, count
from phylomotif.data.traits import FEWEST

MOST_ROUTES, MOST_TERMS = 20, 3
#: So many terms are fitted on the tree at each step, and so many routes are grown further.
SHORTLIST, BEAM = 400, 4
#: A term is barred together with those whose carriers agree with its own by this Jaccard index.
NEAR_COPY = 0.8
_GAIN = 1e-3

#: The best route with one more term, if any, and those that promise most, lowest key first.
_Step = tuple[Route, list[tuple[float, Route]]]


def best_rule(fit: Fit) -> list[Route]:
    """The better of two searches: one from nothing, and one from the best rule of single terms."""
    search = Search(fit)
    starts = list[Route](), replace(search, most_terms=1).improved([])
    return min(map(search.improved, starts), key=fit.total)


@dataclass(frozen=True)
class Search:
    """Local search among routes of at most `most_terms` terms, none of them `barred`."""

    fit: Fit
    most_terms: int = MOST_TERMS
    barred: tuple[int, ...] = ()
    _steps: dict[tuple[bytes, Route, tuple[int, ...]], _Step] = field(default_factory=dict)

    def improved(self, routes: list[Route]) -> list[Route]:
        """Add routes one by one, and then try to do without each.

        A passenger that rides with several causes beats any one of them, and hides them once it is
        in. So each term in turn is barred, and the rule is grown again.
        """
        total, routes = self.fit.total, self._grown(routes)
        untried = list(routes)
        while untried:
            route = untried.pop(0)
            others = [other for other in routes if other != route]
            rival = min((self._without(term)._grown(others) for term in route), key=total)
            if total(rival) < total(routes) - _GAIN:
                routes = self._grown(rival)
                untried = list(routes)
        return routes

    def best_route(self, covered: Bits, stem: Route = ()) -> Route | None:
        """The route that adds most to a rule, by a beam search from `stem`."""
        fit, found, stems = self.fit, [stem], [stem]
        for _ in range(self.most_terms - len(stem)):
            steps = [self._longer(covered, each) for each in stems]
            found += [best for best, _ in steps]
            promising = sorted({each for _, own in steps for each in own})
            stems = list(dict.fromkeys(route for _, route in promising))[:BEAM]
        if not (found := list(filter(None, found))):
            return None
        losses = fit.loss(covered | np.array([fit.carriers(route) for route in found]))
        return found[int(np.argmin(losses + list(map(fit.cost, found))))]

    def _without(self, term: int) -> "Search":
        patterns, own = self.fit.among.patterns, self.fit.among.patterns[term // 2]
        copies = np.flatnonzero(count(patterns & own) >= NEAR_COPY * count(patterns | own))
        return replace(self, barred=tuple((2 * copies + term % 2).tolist()))

    def _grown(self, routes: list[Route]) -> list[Route]:
        total = self.fit.total
        while len(routes) < MOST_ROUTES:
            added = self.best_route(self.fit.covered(routes))
            if added is None or total([*routes, added]) >= total(routes) - _GAIN:
                break
            routes = [*routes, added]
        return self._polished(routes)

    def _polished(self, routes: list[Route]) -> list[Route]:
        """Drop a route, or drop, swap or add a term, until no such step helps."""
        total, before = self.fit.total, np.inf
        while total(routes) < before - _GAIN:
            before = total(routes)
            for route in list(routes):
                others = [other for other in routes if other != route]
                covered, stems = (
                    self.fit.covered(others),
                    [*combinations(route, len(route) - 1), route],
                )
                longer = [self._longer(covered, s)[0] for s in stems if len(s) < self.most_terms]
                rivals = [[*others, rival] for rival in (*stems, *longer) if rival]
                if total(best := min([others, *rivals], key=total)) < total(routes) - _GAIN:
                    routes = best
        return routes

    def _longer(self, covered: Bits, stem: Route) -> _Step:
        if (key := (covered.tobytes(), stem, self.barred)) not in self._steps:
            self._steps[key] = self._step(covered, stem)
        return self._steps[key]

    def _step(self, covered: Bits, stem: Route) -> _Step:
        """Half a conjunction may make a rule worse, so promise is correlation with what is left."""
        fit = self.fit
        free = fit.everyone & ~covered
        within = fit.carriers(stem) & free
        terms = fit.shortlist(within, free, SHORTLIST, self.barred)
        rows = fit.rows(terms) & within
        is_ample = count(rows & fit.positives) >= FEWEST
        if not is_ample.any():
            return (), []
        terms, rows = terms[is_ample], rows[is_ample]
        losses = (fit.loss(covered | rows) + fit.costs[terms]).round(3)
        promise = fit.correlations(rows, fit.residual(covered))

        def route(i: int) -> Route:
            return tuple(sorted((*stem, int(terms[i]))))

        leaders = np.argsort(-promise, kind="stable")[:BEAM]
        return route(int(losses.argmin())), [(-float(promise[i]), route(i)) for i in leaders]
