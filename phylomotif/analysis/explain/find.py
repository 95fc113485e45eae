"""Finding the routes to a trait in data that is in memory."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from phylomotif.analysis.explain.description_length import RuleScorer, feature_surcharges
from phylomotif.analysis.explain.preferred_changes import (
    prefer_changes_with_effect,
    prefer_single_changes,
    wild_type_terms,
)
from phylomotif.analysis.explain.result import ExplainFacts, Explanation
from phylomotif.analysis.explain.route_tests import MAX_P_IF_MASKED, RouteTester
from phylomotif.analysis.explain.search import MAX_ROUTES, best_rule
from phylomotif.analysis.explain.table import RouteTable
from phylomotif.association.in_memory import datasets_from_arguments, named_columns, public_frame
from phylomotif.association.inherited_misfits import kinds_not_searched
from phylomotif.association.options import Options
from phylomotif.association.trait_tests import TraitAssociation, test_traits
from phylomotif.compute.blocks import ONE_THREAD, Runner
from phylomotif.data.dataset import Dataset
from phylomotif.data.networks import Networks
from phylomotif.data.profiles import Profiles
from phylomotif.data.traits import Trait
from phylomotif.data.tree import Tree
from phylomotif.errors import OptionError, with_flags
from phylomotif.notices import log

#: The reason that a run records if some candidate is significant, and yet there is no route.
ONLY_MODULES = "some families go with the trait, but none is a route to it. `modules` lists them."


def find_routes(
    profiles: Profiles,
    trait: Any,
    *,
    networks: Networks | None = None,
    tree: Tree | None = None,
    completeness: Any = None,
    covariates: Any = None,
    other_traits: Any = None,
    runner: Runner = ONE_THREAD,
    **options: Any,
) -> pd.DataFrame:
    """Find the fewest independent routes to a trait.

    The arguments are those of `find_modules`, and `other_traits`: a frame or a mapping of further
    traits, which may have missing values. A route that is better explained by one of them is weak.

    Returns
    -------
    The routes, ordered by the positives that each adds. `attrs` holds the facts of the run, such as
    the `unexplained` positives, and the `exceptions`, which have a route but lack the trait.
    """
    datasets = datasets_from_arguments(profiles, trait, networks, tree, completeness, covariates)
    others, ids = named_columns("other_traits", other_traits), profiles.organisms
    parsed = [Trait.parse(name, given, ids, allow_missing=True) for name, given in others.items()]
    datasets = [dataset.compared_with(parsed) for dataset in datasets]
    results = [result for _, result in explain_traits(datasets, Options(**options), runner)]
    return public_frame([result.table for result in results], [result.facts for result in results])


def explain_traits(
    datasets: Sequence[Dataset], options: Options, runner: Runner
) -> Iterator[tuple[int, Explanation]]:
    """Yield the position of each dataset that can be tested, with the routes to its trait."""
    if options.test != "tree":
        raise OptionError("Routes are always corrected for descent. Drop {test} paper.")
    for i, association in test_traits(datasets, options, runner):
        yield i, explain_trait(association, runner)


def explain_trait(association: TraitAssociation, runner: Runner) -> Explanation:
    """Find the routes to a trait. It has none unless a candidate, or the union of two, passes."""
    is_positive, has_association = association.trait.positive, association.significant.any()
    sign, surcharges = association.options.sign, feature_surcharges(association.dataset)
    scorer = RuleScorer.for_trait(association.candidates, is_positive, sign, surcharges)
    routes, empty = {}, None
    tester = RouteTester(scorer, association, runner)
    if has_association:
        log.info("Searching for routes, and testing each given the others.")
        routes, wild_types = tester.significant_routes(best_rule(scorer)), wild_type_terms(tester)
        if any(len(route) == 1 and route[0] in wild_types for route in routes):
            term_costs = scorer.term_costs.copy()
            term_costs[wild_types] = np.inf
            scorer = replace(scorer, term_costs=term_costs)
            tester = replace(tester, scorer=scorer)
            routes = tester.significant_routes(best_rule(scorer))
        routes = prefer_changes_with_effect(tester, prefer_single_changes(tester, routes))
    elif association.result.best_p <= MAX_P_IF_MASKED:
        routes = tester.masked_routes()
    if not routes:
        reason = ONLY_MODULES if has_association else association.why_nothing_passes()
        log.warning("No routes: %s", reason)
        empty = with_flags(reason)
    if len(routes) == MAX_ROUTES:
        log.warning("The search stops at %d routes, and there may be more.", MAX_ROUTES)
    dataset, has_route = association.dataset, scorer.unpacked(scorer.covered(routes))
    misfits = association.misfits_of(has_route) if routes else association.misfits_of_best_marker
    table, families, carriers = RouteTable(association, scorer).build(routes, misfits)
    organisms = np.array(dataset.profiles.organisms)
    # A cause that another one masks is no candidate that passes by itself, and yet it is a route.
    in_routes = {term.family for route in families for term in route.members}
    markers = [
        row
        for row in association.facts.lineage_associated
        if in_routes.isdisjoint(row["families"].split(","))
    ]
    facts = ExplainFacts(
        **vars(replace(association.facts, empty=empty, lineage_associated=markers)),
        positives=int(is_positive.sum()),
        negatives=int((~is_positive).sum()),
        unexplained=organisms[is_positive & ~has_route].tolist(),
        exceptions=organisms[~is_positive & has_route].tolist(),
        misfit_clustering=misfits.clustering,
        cause_missing=misfits.is_cause_missing,
        not_searched=kinds_not_searched(dataset),
        pool_members=[record for route in families for record in route.pool_members],
        compared_with=[other.title for other in dataset.other_traits],
    )
    return Explanation(table, families, carriers, facts)
