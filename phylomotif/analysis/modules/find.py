"""Finding the modules of a trait, in data that is in memory."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from phylomotif.analysis.modules.paper import apply_paper_test
from phylomotif.analysis.modules.result import ModulesFacts, ModulesResult
from phylomotif.analysis.modules.tables import ModuleTables
from phylomotif.association.gene_count import gene_count_caution
from phylomotif.association.in_memory import datasets_from_arguments, public_frame
from phylomotif.association.options import Options
from phylomotif.association.trait_tests import TraitAssociation, test_traits
from phylomotif.compute.blocks import ONE_THREAD, Runner
from phylomotif.data.dataset import Dataset
from phylomotif.data.networks import Networks
from phylomotif.data.profiles import Profiles
from phylomotif.data.tree import Tree
from phylomotif.errors import OptionError, OptionMessage, quoted, with_flags
from phylomotif.notices import log


def find_modules(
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
    """Find the families and modules that go with a trait.

    Parameters
    ----------
    trait
        A value for each organism of `profiles`, in their order or as a Series indexed by them. The
        values are yes or no, numbers that may be censored, or classes.
    networks
        The links between families. Without them, the tree test tests single families only.
    tree
        A tree of the organisms. It is checked against gene content, which supplies what it lacks.
    completeness
        A number for each organism, given like `trait`. The tree test also makes its own estimate.
    covariates
        What to hold constant: a frame or a mapping of columns, each given like `trait`.
    options
        The fields of `Options`.

    Returns
    -------
    The modules that pass, best first. `attrs` holds the facts of the run, which under the tree test
    include the `near_misses` as records. For several classes, ``attrs["classes"]`` has the facts of
    each class.
    """
    datasets = datasets_from_arguments(profiles, trait, networks, tree, completeness, covariates)
    results = [result for _, result in modules_of_traits(datasets, Options(**options), runner)]
    return public_frame([r.modules.table for r in results], [r.facts for r in results])


def modules_of_trait(
    dataset: Dataset, options: Options, runner: Runner = ONE_THREAD
) -> ModulesResult:
    """Find the modules of the trait of one dataset."""
    ((_, result),) = modules_of_traits([dataset], options, runner)
    return result


def modules_of_traits(
    datasets: Sequence[Dataset], options: Options, runner: Runner
) -> Iterator[tuple[int, ModulesResult]]:
    """Yield the position of each dataset that can be tested, with the modules of its trait.

    Under the tree test, errors are controlled across the traits. A warning explains each empty
    result, and each search that was narrowed.
    """
    if options.test == "paper":
        if len(datasets) > 1 or datasets[0].traits[0].kind != "binary" or datasets[0].covariates:
            raise OptionError(
                "{test} paper takes one trait of yes or no, and no covariate. Drop it, or load the "
                "trait with --threshold or --positive."
            )
        result = apply_paper_test(datasets[0], options, runner)
        _warn_if_narrowed(result.facts.narrowed)
        yield 0, result
        return
    for i, association in test_traits(datasets, options, runner):
        _warn_if_narrowed(association.candidates.narrowed)
        if not association.significant.any():
            log.warning("No modules: %s", association.why_nothing_passes())
        yield i, significant_modules(association)


def significant_modules(association: TraitAssociation) -> ModulesResult:
    """Return the candidates that pass the tree test, with their systems and the near misses."""
    tables, significant = ModuleTables(association), association.significant
    modules = tables.rank_candidates(np.flatnonzero(significant))
    systems = tables.gather_systems(modules)
    if failing := systems.table["name"][~systems.table["survives_gene_count"]].tolist():
        log.warning("%s", gene_count_caution(failing))
    empty = None if significant.any() else with_flags(association.why_nothing_passes())
    facts = ModulesFacts(
        **vars(replace(association.facts, empty=empty)),
        null_maxima=association.result.null_maxima.tolist(),
        systems=len(systems.table),
        near_misses=tables.near_misses().to_dict("records"),
    )
    return ModulesResult(modules, facts, systems, tables.whole_ranking)


def _warn_if_narrowed(families: Sequence[str]) -> None:
    if families:
        template = (
            "{count} neighbourhoods were too dense to search in full, so only some of their "
            "modules were tried (raise {min_score} or {budget} for more): {names}."
        )
        log.warning("%s", OptionMessage(template, count=len(families), names=quoted(families, 100)))
