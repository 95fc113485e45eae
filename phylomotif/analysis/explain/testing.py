"""Keeping the routes that hold given the others, corrected for descent and for the search."""

from dataclasses import dataclass, field, replace

import numpy as np

from phylomotif.analysis.explain.fit import Fit, Route
from phylomotif.analysis.explain.search import MOST_ROUTES, Search
from phylomotif.analysis.modules.across import passes
from phylomotif.analysis.modules.corrected import Tested
from phylomotif.analysis.modules.significance import Verdict, family_wise, judge
from phylomotif.compute.arrays import Bits, Floats, count, pack
from phylomotif.compute.blocks import Runner
from phylomotif.data.traits import FEWEST


@dataclass(frozen=True)
class Examiner:
    """Runs the tree test on parts of the organisms. `whole` is its result on all of them."""

    fit: Fit
    whole: Tested
    level: float
    runner: Runner
    _done: dict[tuple[bytes, Route], Verdict | None] = field(default_factory=dict)

    def significant(self, routes: list[Route]) -> dict[Route, float]:
        """The routes that pass, each with its adjusted p.

        While some candidate passes among the organisms that have no route, one is grown from it.
        """
        kept, tried = self._pruned(routes), set[int]()
        while len(kept) < MOST_ROUTES:
            covered = self.fit.covered(kept)
            if (verdict := self._verdict(self.fit.everyone & ~covered)) is None:
                break
            statistics, p_values = self._of_terms(verdict)
            term = int(np.where(np.isinf(self.fit.costs), 0, statistics).argmax())
            if term in tried or not passes(p_values, self.level)[term]:
                break
            tried.add(term)
            added = Search(self.fit).best_route(covered, (term,)) or (term,)
            if self._helps(added, list(kept)):
                kept = self._pruned([*kept, added])
        return kept

    def _pruned(self, routes: list[Route]) -> dict[Route, float]:
        """The routes with the fewest carriers go first, as the others depend little on them."""
        routes = sorted(routes, key=lambda route: (int(count(self.fit.carriers(route))), route))
        p_values = {}
        for route in routes:
            others = [other for other in routes if other != route]
            p_values[route] = self._p_value(route, others) if self._helps(route, others) else 1.0
            if not passes(np.array(p_values[route]), self.level):
                return self._pruned(others)
        return p_values

    def _helps(self, route: Route, others: list[Route]) -> bool:
        rules = np.array([self.fit.covered(others), self.fit.covered([*others, route])])
        before, after = self.fit.errors(rules)
        return bool(after < before)

    def _p_value(self, route: Route, others: list[Route]) -> float:
        """Among the organisms with no other route, that of its best term or of the whole.

        The null traits are searched for single terms. A conjunction was found among as many more
        as its further terms cost, which Bonferroni's rule takes off half its squared deviate.
        """
        within = self.fit.everyone & ~self.fit.covered(others)
        if (verdict := self._verdict(within, route if len(route) > 1 else ())) is None:
            return 1.0
        p_value = self._of_terms(verdict)[1][list(route)].min()
        if len(route) > 1:
            further = self.fit.cost(route) - self.fit.costs[list(route)].min()
            left = np.sqrt(max(max(verdict.statistics[-1], 0) ** 2 - 2 * further, 0))
            joint = family_wise(np.array(left), verdict.null_maxima)
            p_value = min(p_value, max(float(joint), verdict.p_adjusted[-1]))
        return max(float(p_value), self.whole.best_p)

    def _of_terms(self, verdict: Verdict) -> tuple[Floats, Floats]:
        """Each term's statistic and adjusted p."""
        statistics, p_values = np.zeros(len(self.fit.costs)), np.ones(len(self.fit.costs))
        present, sets = 2 * self.fit.among.pattern, slice(len(self.fit.among.sets))
        statistics[present] = verdict.statistics[sets]
        statistics[present + 1] = -verdict.statistics[sets]
        p_values[present] = p_values[present + 1] = verdict.p_adjusted[sets]
        return statistics, np.where(statistics > 0, p_values, 1)

    def _verdict(self, within: Bits, joint: Route = ()) -> Verdict | None:
        """The test among some organisms, with a conjunction as its last candidate if given."""
        if (key := (within.tobytes(), joint)) not in self._done:
            self._done[key] = self._judged(within, joint)
        return self._done[key]

    def _judged(self, within: Bits, joint: Route) -> Verdict | None:
        fit, options = self.fit, self.whole.options
        columns, is_binary = (
            np.flatnonzero(fit.flags(within)),
            self.whole.dataset.traits[0].kind == "binary",
        )
        positive = fit.positive[columns]
        if len(columns) == len(fit.positive) and is_binary and not joint:
            return self.whole.verdict
        if positive.sum() < FEWEST or positive.all():
            return None
        among = fit.among.of_organisms(columns)
        if joint:
            patterns = np.vstack([among.patterns, pack(fit.flags(fit.carriers(joint))[columns])])
            among = replace(
                among, patterns=patterns, pattern=np.append(among.pattern, len(patterns) - 1)
            )
        return judge(
            among,
            positive,
            sign=options.sign,
            replicates=options.replicates,
            seed=options.seed,
            runner=self.runner,
        )
