"""Finding the routes to a trait in data that is in memory, and putting them into words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from phylomotif.analysis.explain.description_length import RuleScorer
from phylomotif.analysis.explain.route_tests import RouteTester
from phylomotif.analysis.explain.search import MAX_ROUTES, best_rule
from phylomotif.analysis.explain.table import RouteFamilies, RouteTable
from phylomotif.association.facts import AssociationFacts
from phylomotif.association.in_memory import datasets_from_arguments, public_frame
from phylomotif.association.options import Options
from phylomotif.association.trait_tests import TraitAssociation, test_traits
from phylomotif.compute.arrays import Bools
from phylomotif.compute.blocks import ONE_THREAD, Runner
from phylomotif.data.dataset import Dataset
from phylomotif.data.networks import Networks
from phylomotif.data.profiles import Profiles
from phylomotif.data.tree import Tree
from phylomotif.errors import OptionError, with_flags
from phylomotif.notices import log

#: The reason that a run records if some candidate is significant, and yet there is no route.
ONLY_MODULES = "some families go with the trait, but none is a route to it. `modules` lists them."


@dataclass(frozen=True, kw_only=True)
class ExplainFacts(AssociationFacts):
    """What a run of `explain` records."""

    #: These count the organisms with the trait and without it. A number is split into high and low.
    positives: int
    negatives: int
    #: `unexplained` has the ids of the positives that have no route, and `exceptions` has those of
    #: the negatives that have one.
    unexplained: Sequence[str]
    exceptions: Sequence[str]


@dataclass(frozen=True)
class Explanation:
    """The routes to one trait.

    Row i of `table` is the route with ``families[i]``. ``carriers[i]`` marks its carriers among the
    organisms of the dataset that was tested, which is the result of `Dataset.sorted`.
    """

    table: pd.DataFrame
    families: list[RouteFamilies]
    carriers: Bools
    facts: ExplainFacts


def find_routes(
    profiles: Profiles,
    trait: Any,
    *,
    networks: Networks | None = None,
    tree: Tree | None = None,
    completeness: Any = None,
    covariates: Any = None,
    runner: Runner = ONE_THREAD,
    **options: Any,
) -> pd.DataFrame:
    """Find the fewest independent routes to a trait. The arguments are those of `find_modules`.

    Returns
    -------
    The routes, ordered by the positives that each adds. `attrs` holds the facts of the run, such as
    the `unexplained` positives, and the `exceptions`, which have a route but lack the trait.
    """
    datasets = datasets_from_arguments(profiles, trait, networks, tree, completeness, covariates)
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
    """Find the routes to a trait. It has none unless some candidate passed the tree test."""
    is_positive, has_association = association.trait.positive, association.significant.any()
    scorer = RuleScorer.for_trait(association.candidates, is_positive, association.options.sign)
    routes, empty = {}, None
    if has_association:
        log.info("Searching for routes, and testing each given the others.")
        routes = RouteTester(scorer, association, runner).significant_routes(best_rule(scorer))
    if not routes:
        reason = ONLY_MODULES if has_association else association.why_nothing_passes()
        log.warning("No routes: %s", reason)
        empty = with_flags(reason)
    if len(routes) == MAX_ROUTES:
        log.warning("The search stops at %d routes, and there may be more.", MAX_ROUTES)
    table, families, carriers = RouteTable(association, scorer).build(routes)
    organisms, has_route = np.array(association.dataset.profiles.organisms), carriers.any(axis=0)
    facts = ExplainFacts(
        **vars(replace(association.facts, empty=empty)),
        positives=int(is_positive.sum()),
        negatives=int((~is_positive).sum()),
        unexplained=organisms[is_positive & ~has_route].tolist(),
        exceptions=organisms[~is_positive & has_route].tolist(),
    )
    return Explanation(table, families, carriers, facts)


def summarise_routes(trait: str, routes: pd.DataFrame, facts: ExplainFacts) -> str:
    """Put a table of routes into a few sentences, for the terminal, the report and Python."""
    if facts.positive_from is not None:
        trait = f"{trait} from {facts.positive_from} up"
    if routes.empty:
        return f"{trait} has no route: {facts.empty}"
    names = [
        f"{route.genes} (or an equivalent)" if route.equivalents else str(route.genes)
        for route in routes.itertuples()
    ]
    unexplained, exceptions = len(facts.unexplained), len(facts.exceptions)
    percent_covered = 100 * (facts.positives - unexplained) // facts.positives
    verb = "has" if exceptions == 1 else "have"
    return (
        f"{trait} goes with {', or '.join(names)}. That covers {percent_covered}% of the "
        f"{facts.positives:,} positives, and leaves {unexplained:,} unexplained. Of the "
        f"{facts.negatives:,} negatives, {exceptions:,} {verb} a route."
    )
