"""Keeping the routes that are significant, each tested among the organisms with no other route."""

from dataclasses import dataclass, field, replace

import numpy as np

from phylomotif.analysis.explain.description_length import (
    Route,
    RuleScorer,
    is_absence,
    other_routes,
    term_of_pattern,
    without_term,
)
from phylomotif.analysis.explain.search import MAX_ROUTES, RuleSearch
from phylomotif.association.multiple_testing import family_wise_p_values, is_significant
from phylomotif.association.significance import AssociationResult, test_association
from phylomotif.association.trait_tests import TraitAssociation
from phylomotif.compute.arrays import Bits, Floats, count_bits, pack
from phylomotif.compute.blocks import Runner
from phylomotif.data.traits import MIN_GROUP_SIZE

#: A term that only marks a lineage leaves errors that are not independent, even as they are counted
#: on the tree. So the evidence for a term is divided by `ERROR_OVERDISPERSION` if the rule's
#: misfits point to a missing cause, or if over `MAX_MISFITS_LEFT` of those among the carriers of
#: the shorter route remain. Both are judgements; validation/credible_sets.py counts the needless
#: terms.
ERROR_OVERDISPERSION, MAX_MISFITS_LEFT = 3.0, 1 / 3
#: Causes that mask each other are sought only if the best candidate has at most this p-value. That
#: spares the search for most traits that have no cause. The value is a judgement.
MAX_P_IF_MASKED = 0.2


@dataclass(frozen=True)
class RouteTester:
    """Repeats the tree test on subsets of the organisms. `association` is the test on them all.

    No route gets a lower p-value than `min_p`, which is that of the evidence that the trait has any
    cause in the data. By default it is the p-value of the best candidate.
    """

    scorer: RuleScorer
    association: TraitAssociation
    runner: Runner
    min_p: float | None = None
    _cache: dict[tuple[bytes, bytes], AssociationResult | None] = field(default_factory=dict)

    def significant_routes(self, rule: list[Route]) -> dict[Route, float]:
        """Return the routes that pass, each with its p-value before the correction across traits.

        The rule's failing routes are dropped first. Then a new route is grown from the one
        strongest term among the organisms that have no route, and is tested like the rest. This is
        repeated until the strongest term fails the test or was tried before, those organisms can no
        longer be tested, or there are `MAX_ROUTES` routes. No weaker term is tried.
        """
        scorer, routes, tried_terms = self.scorer, self.drop_failing(rule), set[int]()
        while len(routes) < MAX_ROUTES:
            covered = scorer.covered(routes)
            if (result := self._test_among(scorer.everyone & ~covered)) is None:
                break
            statistics, p_values = self._by_term(result)
            term = int(np.where(np.isinf(scorer.term_costs), 0, statistics).argmax())
            if term in tried_terms or not self._passes(p_values[term]):
                break
            tried_terms.add(term)
            route = RuleSearch(scorer).best_route(covered, (term,)) or (term,)
            if self._reduces_errors(route, list(routes)):
                routes = self.drop_failing([*routes, route])
        return routes

    def masked_routes(self) -> dict[Route, float]:
        """Return the routes of a trait for which no candidate is significant by itself.

        Two causes mask each other, since each leaves the other's positives unexplained. So the best
        presence, and the best among the organisms without it, are tested as a union. A Bonferroni
        correction allows for the search of all pairs. They are reported only if the union passes,
        and each also passes given the other.
        """
        scorer, pair = self.scorer, list[Route]()
        is_allowed = ~is_absence(np.arange(len(scorer.term_costs))) & np.isfinite(scorer.term_costs)
        for _ in range(2):
            result = self._test_among(scorer.everyone & ~scorer.covered(pair))
            if result is None:
                return {}
            statistics, p_values = self._by_term(result)
            term = int(np.where(is_allowed, statistics, 0).argmax())
            if not is_allowed[term] or p_values[term] > MAX_P_IF_MASKED:
                return {}
            pair.append((term,))
        # With n terms there are n / 2 times as many pairs.
        extra_cost = np.log(max(is_allowed.sum() / 2, 1))
        result = self._test_among(scorer.everyone, scorer.covered(pair))
        if result is None or not self._passes(p_value := _p_of_last(result, extra_cost)):
            return {}
        tester = replace(self, min_p=p_value)
        return tester.significant_routes(pair) if len(tester.drop_failing(pair)) == 2 else {}

    def _passes(self, p_value: float) -> bool:
        """Tell whether a p-value reaches the level, lowered to allow for the other traits."""
        level = self.association.options.tree_test_level / self.association.cross_trait.factor
        return bool(is_significant(p_value, level))

    def drop_failing(self, rule: list[Route]) -> dict[Route, float]:
        """Drop one failing term or route at a time until all pass, and return their p-values.

        The route with the fewest carriers is tested first, since the others depend least on it. A
        route's p-value is the highest of its own and those of its terms, so it is low only if the
        route goes with the trait and also needs every term (an intersection-union test).
        """
        carriers = self.scorer.carriers
        rule = sorted(set(rule), key=lambda route: (int(count_bits(carriers(route))), route))
        p_values = {}
        for route in rule:
            others = other_routes(rule, route)
            p_value = self._p_value(route, others) if self._reduces_errors(route, others) else 1.0
            if not self._passes(p_value):
                return self.drop_failing(others)
            if len(route) > 1:
                p_of_term, _, weakest = max(self._test_term(t, route, others) for t in route)
                if not self._passes(p_of_term):
                    return self.drop_failing([*others, without_term(route, weakest)])
                p_value = max(p_value, p_of_term)
            p_values[route] = p_value
        return p_values

    def _test_term(self, term: int, route: Route, others: list[Route]) -> tuple[float, float, int]:
        """Test whether a route needs a term. Return the p-value, a tie-break, and the term.

        The tree test is applied among the organisms that meet the rest of the route and have no
        other. It has no power if the term changed only a few times there, although the term may
        put hundreds of them right. So the p-value is at most exp(-gain), where the gain is what
        the term saves in description length.
        """
        scorer, shorter = self.scorer, without_term(route, term)
        covered = scorer.covered(others)
        predictions = covered | np.array([scorer.carriers(shorter), scorer.carriers(route)])
        cost_without, cost_with = scorer.error_cost(predictions)
        within = scorer.carriers(shorter) & ~covered
        misfits_without, misfits_with = count_bits((predictions ^ scorer.positives) & within)
        is_doubtful = (
            misfits_with > MAX_MISFITS_LEFT * misfits_without
            or self.association.misfits_of(scorer.unpacked(predictions[1])).is_cause_missing
        )
        dispersion = ERROR_OVERDISPERSION if is_doubtful else 1
        gain = (cost_without - cost_with) / dispersion - scorer.term_costs[term]
        p_value = float(np.exp(-max(gain, 0)))
        # The tree test could give nothing lower than this.
        if p_value > 1 / (self.association.options.replicates + 1):
            result = self._test_among(within)
            p_value = min(p_value, 1.0 if result is None else self._by_term(result)[1][term])
        return p_value, -gain, term

    def _reduces_errors(self, route: Route, others: list[Route]) -> bool:
        """Tell whether adding a route lowers the errors as they are measured on the tree.

        These are the `RuleScorer.errors`, and not a plain count of misfits.
        """
        predictions = [self.scorer.covered(others), self.scorer.covered([*others, route])]
        errors_without, errors_with = self.scorer.errors(np.array(predictions))
        return bool(errors_with < errors_without)

    def _p_value(self, route: Route, others: list[Route]) -> float:
        """Test whether a route goes with the trait, among the organisms that have no other route.

        This is the lower of the p-values of its best term and of its whole conjunction. The null
        traits are searched for single terms only. A Bonferroni correction allows for the extra
        terms that were searched for a conjunction.
        """
        scorer = self.scorer
        conjunction = scorer.carriers(route) if len(route) > 1 else None
        result = self._test_among(scorer.everyone & ~scorer.covered(others), conjunction)
        if result is None:
            return 1.0
        p_value = self._by_term(result)[1][list(route)].min()
        if conjunction is not None:
            extra_cost = scorer.route_cost(route) - scorer.term_costs[list(route)].min()
            p_value = min(p_value, _p_of_last(result, extra_cost))
        return max(float(p_value), self.min_p or self.association.result.best_p)

    def _by_term(self, result: AssociationResult) -> tuple[Floats, Floats]:
        """Return the statistics and the adjusted p-values as arrays that are indexed by term.

        A term's statistic is positive if meeting it goes with the trait. Otherwise its p is 1.
        """
        candidates, term_count = self.scorer.candidates, len(self.scorer.term_costs)
        statistics, p_values = np.zeros(term_count), np.ones(term_count)
        presence = term_of_pattern(candidates.pattern_of_set, is_absent=False)
        absence = term_of_pattern(candidates.pattern_of_set, is_absent=True)
        # The result may have a further pattern after the candidates.
        statistics[presence] = result.statistics[: len(candidates.sets)]
        statistics[absence] = -statistics[presence]
        p_values[presence] = p_values[absence] = result.p_adjusted[: len(candidates.sets)]
        return statistics, np.where(statistics > 0, p_values, 1)

    def _test_among(self, organisms: Bits, further: Bits | None = None) -> AssociationResult | None:
        """Test all candidates among some organisms, and last any `further` set of carriers.

        Return None if those organisms have too few positives, or no negatives.
        """
        key = organisms.tobytes(), b"" if further is None else further.tobytes()
        if key not in self._cache:
            self._cache[key] = self._run_test(organisms, further)
        return self._cache[key]

    def _run_test(self, organisms: Bits, further: Bits | None) -> AssociationResult | None:
        """Do the work of `_test_among`, without its cache."""
        scorer, association = self.scorer, self.association
        columns = np.flatnonzero(scorer.unpacked(organisms))
        is_positive = scorer.is_positive[columns]
        is_everyone = len(columns) == len(scorer.is_positive)
        # Only a binary trait can reuse the test on all organisms. A numeric one was tested as
        # numbers, whereas its routes are tested on its high values against its low ones.
        if is_everyone and association.trait.kind == "binary" and further is None:
            return association.result
        if is_positive.sum() < MIN_GROUP_SIZE or is_positive.all():
            return None
        candidates = scorer.candidates.of_organisms(columns)
        if further is not None:
            carriers = pack(scorer.unpacked(further)[columns])
            # These get a pattern, and so the last entry of each result. They get no entry in
            # `sets`, which the test does not read.
            candidates = replace(
                candidates,
                patterns=np.vstack([candidates.patterns, carriers]),
                pattern_of_set=np.append(candidates.pattern_of_set, len(candidates.patterns)),
            )
        return test_association(candidates, is_positive, association.options, self.runner)


def _p_of_last(result: AssociationResult, extra_cost: float) -> float:
    """Return the p-value of a result's last pattern, which came from a wider search than the rest.

    Twice the cost of that search, in nats, is subtracted from its squared statistic.
    """
    corrected = np.sqrt(max(max(result.statistics[-1], 0) ** 2 - 2 * extra_cost, 0))
    p_corrected = float(family_wise_p_values(np.array(corrected), result.null_maxima))
    # `p_corrected` lacks the floor of 2^-k for a trait that changed only k times. The pattern's own
    # adjusted p-value has that floor.
    return max(p_corrected, float(result.p_adjusted[-1]))
