"""Choosing among variants that explain a trait about equally well."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from phylomotif.analysis.explain.description_length import (
    Route,
    RuleScorer,
    is_absence,
    other_routes,
    pattern_of_term,
    term_of_pattern,
    without_term,
)
from phylomotif.analysis.explain.pools import catalogue
from phylomotif.analysis.explain.related_terms import credible_set
from phylomotif.analysis.explain.route_tests import RouteTester
from phylomotif.compute.arrays import Ints, count_bits
from phylomotif.data.dataset import GENE_KIND
from phylomotif.data.names import Term


def wild_type_terms(tester: RouteTester) -> Ints:
    """Return the terms for the absence of variants that even most negatives lack.

    Such an absence is the ordinary state. It may be needed for a trait, but is no route by itself.
    """
    scorer, sets = tester.scorer, tester.scorer.candidates.sets
    is_gene = (tester.association.dataset.features["kind"] == GENE_KIND).to_numpy()
    negatives = scorer.everyone & ~scorer.positives
    is_wild_type = 2 * count_bits(scorer.candidates.patterns & negatives) < count_bits(negatives)
    is_wild_type[scorer.candidates.pattern_of_set[is_gene[sets.members[sets.start[:-1]]]]] = False
    return np.asarray(term_of_pattern(np.flatnonzero(is_wild_type), is_absent=True))


def prefer_changes_with_effect(
    tester: RouteTester, routes: dict[Route, float]
) -> dict[Route, float]:
    """Replace each silent change by the best member of its credible set that is not silent.

    The changes of a recombined allele differ in a few carriers, so the best fit is a matter of
    chance. The silent change stays if the other one is not significant.
    """
    scorer, sets = tester.scorer, tester.scorer.candidates.sets
    is_silent = tester.association.dataset.is_silent[sets.members[sets.start[:-1]]]
    has_effect = np.zeros(len(scorer.candidates.patterns), bool)
    has_effect[scorer.candidates.pattern_of_set[~is_silent]] = True
    for route in list(routes):
        silent = [term for term in route if not has_effect[pattern_of_term(term)]]
        for term in silent:
            others = other_routes(routes, route)
            rivals = credible_set(scorer, route, term, others)
            for rival in rivals[has_effect[pattern_of_term(rivals)]][:1].tolist():
                changed = tuple(sorted({*without_term(route, term), rival}))
                passing = tester.drop_failing([*others, changed])
                if set(passing) == {*others, changed}:
                    routes, route = passing, changed
    return routes


def prefer_single_changes(tester: RouteTester, routes: dict[Route, float]) -> dict[Route, float]:
    """Replace a pooled route by single changes, if those are significant and leave no more errors.

    The search alone would seldom do so, since several changes cost more to name than one pool.
    """
    scorer, dataset = tester.scorer, tester.association.dataset
    sets, row_of = scorer.candidates.sets, dataset.features.index
    singles = np.flatnonzero(sets.sizes == 1)
    rows, patterns = sets.members[sets.start[singles]], scorer.candidates.pattern_of_set[singles]
    for route in list(routes):
        if route not in routes or len(route) > 1 or is_absence(route[0]):
            continue
        terms = [Term(row_of[row]) for row in rows[patterns == pattern_of_term(route[0])]]
        members = [r["id"] for r in catalogue(dataset, 0, terms) if r["positives"] > r["negatives"]]
        member_patterns = patterns[np.isin(rows, row_of.get_indexer(pd.Index(members)))]
        if not len(member_patterns) or pattern_of_term(route[0]) in member_patterns:
            continue
        rival = [
            *other_routes(routes, route),
            *((int(term_of_pattern(p, False)),) for p in member_patterns),
        ]
        if _fits_as_well(scorer, rival, routes):
            passing = tester.drop_failing(rival)
            routes = passing if _fits_as_well(scorer, passing, routes) else routes
    return routes


def _fits_as_well(scorer: RuleScorer, rule: Iterable[Route], other: Iterable[Route]) -> bool:
    errors = scorer.errors(np.array([scorer.covered(rule), scorer.covered(other)]))
    return bool(errors[0].round(3) <= errors[1].round(3))
