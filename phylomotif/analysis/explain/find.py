"""Explain a trait in data that is in memory."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from phylomotif.analysis.explain.fit import Fit
from phylomotif.analysis.explain.search import MOST_ROUTES, best_rule
from phylomotif.analysis.explain.table import Describer, Families
from phylomotif.analysis.explain.testing import Examiner
from phylomotif.analysis.modules.across import Across, passes
from phylomotif.analysis.modules.corrected import Tested
from phylomotif.analysis.modules.find import by_class, in_memory, joined_tables, tested_together
from phylomotif.analysis.modules.options import Options
from phylomotif.compute.arrays import Bools
from phylomotif.compute.blocks import ONE_THREAD, Runner
from phylomotif.data.dataset import Dataset
from phylomotif.data.networks import Networks
from phylomotif.data.profiles import Profiles
from phylomotif.data.tree import Tree
from phylomotif.errors import OptionError
from phylomotif.notices import log

#: Why a trait has no route, although some candidate is significant.
ONLY_MODULES = "some families go with the trait, but none is a route to it. `modules` lists them."


@dataclass(frozen=True)
class Explanation:
    """Row i of `table` is a route with the `families[i]` and the `carriers[i]`."""

    table: pd.DataFrame
    families: list[Families]
    carriers: Bools
    facts: dict[str, Any]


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
    The routes, by the positives that each adds. `attrs` holds the facts of the run, among them the
    `unexplained` positives and the `exceptions`, which have a route and lack the trait.
    """
    datasets = by_class(in_memory(profiles, trait, networks, tree, completeness, covariates))
    found = [each for _, each in explain_each(datasets, Options(**options), runner)]
    return joined_tables([each.table for each in found], [each.facts for each in found])


def explain_each(
    datasets: Sequence[Dataset], options: Options, runner: Runner
) -> Iterator[tuple[int, Explanation]]:
    """Explain the trait of each dataset, given by its position, with errors held across them."""
    if options.test != "tree":
        raise OptionError("Routes are always corrected for descent. Drop {test} paper.")
    for i, tested, across in tested_together(datasets, options, runner):
        yield i, explain(tested, across, runner)


def explain(tested: Tested, across: Across, runner: Runner) -> Explanation:
    """A trait has routes only if some candidate passes on all organisms."""
    (trait,), level = tested.dataset.traits, tested.facts["level"]
    fit, routes = Fit.of(tested.among, trait.positive, tested.options.sign), {}
    facts: dict[str, Any] = {}
    if has_cause := passes(across(np.array(tested.best_p)), level):
        log.info("Searching for routes, and testing each given the others.")
        routes = Examiner(fit, tested, level / across.factor, runner).significant(best_rule(fit))
    if not routes:
        facts["empty"] = ONLY_MODULES if has_cause else tested.why_empty(across)
        log.warning("No routes: %s", facts["empty"])
    if len(routes) == MOST_ROUTES:
        log.warning("The search stops at %d routes, and there may be more.", MOST_ROUTES)
    table, families, carriers = Describer(tested, fit, across).routes(routes)
    organisms, covered = np.array(tested.dataset.profiles.organisms), carriers.any(axis=0)
    facts |= {
        "positives": int(trait.positive.sum()),
        "negatives": int((~trait.positive).sum()),
        "unexplained": organisms[trait.positive & ~covered].tolist(),
        "exceptions": organisms[~trait.positive & covered].tolist(),
    }
    shared = {name: fact for name, fact in tested.facts.items() if name != "null_maxima"}
    return Explanation(table, families, carriers, shared | facts | across.facts)


def summary(title: str, routes: pd.DataFrame, facts: dict[str, Any]) -> str:
    """The answer in a few sentences."""
    if "positive_from" in facts:
        title = f"{title} from {facts['positive_from']} up"
    if routes.empty:
        return f"{title} has no route: {facts['empty']}"
    rules = [
        f"{row.genes}{' (or an equivalent)' * bool(row.equivalents)}" for row in routes.itertuples()
    ]
    positives, missed, wrong = facts["positives"], len(facts["unexplained"]), facts["exceptions"]
    share = 100 * (positives - missed) // positives
    verb = "has" if len(wrong) == 1 else "have"
    return (
        f"{title} goes with {', or '.join(rules)}. That covers {share}% of the "
        f"{positives:,} positives, and leaves {missed:,} unexplained. Of the "
        f"{facts['negatives']:,} negatives, {len(wrong):,} {verb} a route."
    )
