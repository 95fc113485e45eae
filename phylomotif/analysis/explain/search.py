"""A local search for the rule with the shortest description.

It adds, swaps and drops routes and terms for as long as that shortens the description.
"""

from dataclasses import dataclass, field, replace
from itertools import combinations
from typing import NamedTuple

import numpy as np

from phylomotif.analysis.explain.description_length import (
    Route,
    RuleScorer,
    is_absence,
    other_routes,
    pattern_of_term,
    term_of_pattern,
)
from phylomotif.compute.arrays import Bits, count_bits
from phylomotif.data.traits import MIN_GROUP_SIZE

#: A longer rule or route would be no explanation that a reader could take in or check.
MAX_ROUTES, MAX_TERMS = 20, 3
#: At each step, `SHORTLIST_SIZE` terms are fitted on the tree for each partial route, and
#: `BEAM_WIDTH` partial routes are kept for the next step. Both trade time for thoroughness, and are
#: judgements; validation/routes.py measures how many planted routes are found with them.
SHORTLIST_SIZE, BEAM_WIDTH = 400, 4
#: When a term is barred, so are its near-copies: the terms of the same direction whose patterns
#: have at least this Jaccard index with its pattern. Otherwise a neighbour on the same plasmid
#: would simply take its place. The value is a judgement.
MIN_JACCARD_OF_NEAR_COPY = 0.8
#: A smaller improvement, in nats, could be rounding error.
_MIN_IMPROVEMENT = 1e-3


class _Extensions(NamedTuple):
    """The routes that come from adding one term to a partial route.

    `best` gives the rule the shortest description, and is empty if no term can be added.
    `promising` has the routes to extend further, as pairs (-r, route), where r is the route's
    correlation with what the rule leaves of the trait. The minus makes them sort best first.
    """

    best: Route
    promising: list[tuple[float, Route]]


def best_rule(scorer: RuleScorer) -> list[Route]:
    """Search from an empty rule and from the best rule of single terms, and return the better."""
    search = RuleSearch(scorer)
    starts = list[Route](), replace(search, max_terms=1).improve([])
    return min(map(search.improve, starts), key=scorer.description_length)


@dataclass(frozen=True)
class RuleSearch:
    """A search among routes of at most `max_terms` terms, none of which is `barred`."""

    scorer: RuleScorer
    max_terms: int = MAX_TERMS
    barred: tuple[int, ...] = ()
    _cache: dict[tuple[bytes, Route, tuple[int, ...]], _Extensions] = field(default_factory=dict)

    def improve(self, rule: list[Route]) -> list[Route]:
        """Add routes to a rule, and then try to replace each of them.

        A passenger that travels with several causes fits better than any one of them, and hides
        them once it is in the rule. So each term is barred in turn, and the rule is grown again.
        """
        length, rule = self.scorer.description_length, self._add_routes(rule)
        untried = list(rule)
        while untried:
            route = untried.pop(0)
            others = other_routes(rule, route)
            rival = min((self._barring(term)._add_routes(others) for term in route), key=length)
            if length(rival) < length(rule) - _MIN_IMPROVEMENT:
                rule = self._add_routes(rival)
                untried = list(rule)
        return rule

    def best_route(self, covered: Bits, start: Route = ()) -> Route | None:
        """Return the best route to add to a rule that already covers some organisms.

        This is a beam search that adds terms to the partial route `start`, which may itself be the
        result. The best route need not improve the rule. The result is None if `start` is empty and
        no term can be added.
        """
        scorer, routes, beam = self.scorer, [start], [start]
        for _ in range(self.max_terms - len(start)):
            steps = [self._extensions(covered, partial) for partial in beam]
            routes += [step.best for step in steps]
            promising = sorted({entry for step in steps for entry in step.promising})
            beam = list(dict.fromkeys(route for _, route in promising))[:BEAM_WIDTH]
        routes = [route for route in routes if route]
        if not routes:
            return None
        error_costs = scorer.error_cost(covered | np.array(list(map(scorer.carriers, routes))))
        return routes[int(np.argmin(error_costs + list(map(scorer.route_cost, routes))))]

    def _barring(self, term: int) -> "RuleSearch":
        """Return a search that bars this term and its near-copies, and shares this one's cache."""
        patterns = self.scorer.candidates.patterns
        both = count_bits(patterns & patterns[pattern_of_term(term)])
        either = count_bits(patterns | patterns[pattern_of_term(term)])
        near_copies = np.flatnonzero(both >= MIN_JACCARD_OF_NEAR_COPY * either)
        return replace(self, barred=tuple(term_of_pattern(near_copies, is_absence(term)).tolist()))

    def _add_routes(self, rule: list[Route]) -> list[Route]:
        """Add the best route for as long as that helps, and then refine the rule."""
        length = self.scorer.description_length
        while len(rule) < MAX_ROUTES:
            route = self.best_route(self.scorer.covered(rule))
            if route is None or length([*rule, route]) >= length(rule) - _MIN_IMPROVEMENT:
                break
            rule = [*rule, route]
        return self._refine(rule)

    def _refine(self, rule: list[Route]) -> list[Route]:
        """Drop a route, or drop, swap or add one term, until no such step helps."""
        length, previous_length = self.scorer.description_length, np.inf
        while length(rule) < previous_length - _MIN_IMPROVEMENT:
            previous_length = length(rule)
            for route in list(rule):
                others = other_routes(rule, route)
                covered = self.scorer.covered(others)
                partials = [*combinations(route, len(route) - 1), route]
                extensible = [partial for partial in partials if len(partial) < self.max_terms]
                extended = [self._extensions(covered, partial).best for partial in extensible]
                rivals = [[*others, variant] for variant in (*partials, *extended) if variant]
                best = min([others, *rivals], key=length)
                if length(best) < length(rule) - _MIN_IMPROVEMENT:
                    rule = best
        return rule

    def _extensions(self, covered: Bits, partial: Route) -> _Extensions:
        """Return the result of `_try_terms`, cached because the search often repeats a question."""
        key = covered.tobytes(), partial, self.barred
        if key not in self._cache:
            self._cache[key] = self._try_terms(covered, partial)
        return self._cache[key]

    def _try_terms(self, covered: Bits, partial: Route) -> _Extensions:
        """Try adding each shortlisted term to a partial route.

        Half of a conjunction may make a rule worse. So a route is judged promising by its
        correlation with the residual of the trait, and not by its description length.
        """
        scorer = self.scorer
        uncovered = scorer.everyone & ~covered
        within = scorer.carriers(partial) & uncovered
        terms = scorer.shortlist(within, uncovered, SHORTLIST_SIZE, self.barred)
        carriers = scorer.meeting(terms) & within
        has_enough_positives = count_bits(carriers & scorer.positives) >= MIN_GROUP_SIZE
        if not has_enough_positives.any():
            return _Extensions((), [])
        terms, carriers = terms[has_enough_positives], carriers[has_enough_positives]
        # Costs that all these routes share are left out. Rounding makes near-equal lengths tie, and
        # a tie goes to the term that is higher on the shortlist.
        lengths = (scorer.error_cost(covered | carriers) + scorer.term_costs[terms]).round(3)
        correlations = scorer.partial_correlations(carriers, scorer.residual_target(covered))

        def extended(i: int) -> Route:
            return tuple(sorted((*partial, int(terms[i]))))

        leaders = np.argsort(-correlations, kind="stable")[:BEAM_WIDTH]
        promising = [(-float(correlations[i]), extended(i)) for i in leaders]
        return _Extensions(extended(int(lengths.argmin())), promising)
