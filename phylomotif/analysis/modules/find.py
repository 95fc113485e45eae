"""Find the modules of a trait in data that is in memory."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from phylomotif.analysis.modules.across import Across, fewest_replicates
from phylomotif.analysis.modules.corrected import Tested
from phylomotif.analysis.modules.findings import Findings
from phylomotif.analysis.modules.options import REPLICATES, Options
from phylomotif.analysis.modules.paper import by_paper
from phylomotif.compute.arrays import count
from phylomotif.compute.blocks import ONE_THREAD, Runner
from phylomotif.data.dataset import Dataset
from phylomotif.data.networks import Networks
from phylomotif.data.profiles import Profiles
from phylomotif.data.traits import Trait, tested_classes
from phylomotif.data.tree import Tree
from phylomotif.descent.model import Descent
from phylomotif.errors import OptionError, PhylomotifError, some
from phylomotif.notices import MOST_IN_DETAIL, about, leaving_out, log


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
        Yes or no, a number that may be censored, or a class for each organism of `profiles`: in
        their order, or as a Series indexed by them.
    networks
        Without them, the tree test tests single families.
    tree
        It is checked against gene content, which supplies whatever it lacks.
    completeness
        A number for each organism, given like `trait`. The tree test also estimates its own.
    covariates
        What to hold constant: a frame or a mapping of columns, each given like `trait`.
    options
        Those of `Options`.

    Returns
    -------
    The modules that pass, best first. `attrs` holds the facts of the run, and under the tree test
    the `near_misses` as records. For several classes, `attrs["classes"]` has those of each.
    """
    dataset = in_memory(profiles, trait, networks, tree, completeness, covariates)
    found = [
        findings for _, findings in analyse_each(by_class(dataset), Options(**options), runner)
    ]
    facts = [
        f.facts
        | ({} if f.near_misses is None else {"near_misses": f.near_misses.to_dict("records")})
        for f in found
    ]
    return joined_tables([findings.modules.table for findings in found], facts)


def in_memory(
    profiles: Profiles,
    trait: Any,
    networks: Networks | None,
    tree: Tree | None,
    completeness: Any,
    covariates: Any,
) -> Dataset:
    """The dataset of what `find_modules` takes."""
    organisms, columns = profiles.organisms, {} if covariates is None else covariates
    return Dataset(
        profiles=profiles,
        traits=(Trait.parsed("trait", trait, organisms),),
        covariates=tuple(Trait.parsed(str(k), own, organisms) for k, own in columns.items()),
        qualities=()
        if completeness is None
        else (Trait.numeric("completeness", completeness, organisms),),
        networks=networks,
        tree=tree,
    )


def by_class(dataset: Dataset) -> list[Dataset]:
    """The dataset itself, or one for each class of its trait."""
    (trait,) = dataset.traits
    if trait.kind != "class":
        return [dataset]
    classes = tested_classes(trait.name, trait.values)
    return [replace(dataset, traits=(trait.being(each),)) for each in classes]


def joined_tables(tables: Sequence[pd.DataFrame], facts: Sequence[dict[str, Any]]) -> pd.DataFrame:
    """One frame for the classes of a trait, with the facts of each in its `attrs`."""
    table = pd.concat(tables, ignore_index=True)
    table.attrs.update(facts[0] if len(facts) == 1 else {"classes": list(facts)})
    return table


def analyse(dataset: Dataset, options: Options, *, runner: Runner = ONE_THREAD) -> Findings:
    """Test the dataset's trait. An empty result and a narrowed search are explained in notices."""
    ((_, findings),) = analyse_each([dataset], options, runner)
    return findings


def analyse_each(
    datasets: Sequence[Dataset], options: Options, runner: Runner
) -> Iterator[tuple[int, Findings]]:
    """`analyse` on several datasets, each given by its position, with errors held across them."""
    if options.test == "tree":
        for i, tested, across in tested_together(datasets, options, runner):
            yield i, _told(tested.findings(across))
        return
    for i, dataset in enumerate(datasets):
        (trait,) = dataset.traits
        if trait.kind != "binary" or dataset.covariates or len(datasets) > 1:
            raise OptionError(
                "{test} paper takes one trait of yes or no, and no covariate. Drop it, or load the "
                "trait with --threshold or --positive."
            )
        trait.check_varies()
        yield i, _told(by_paper(dataset, trait.values, options, runner))


def tested_together(
    datasets: Sequence[Dataset], options: Options, runner: Runner
) -> Iterator[tuple[int, Tested, Across]]:
    """Test all traits, and then give each with what allows for the others.

    Among several, one that cannot be tested is left out, and notices name their trait.
    """
    level, tested = options.level(0), {}
    if options.replicates < (needed := fewest_replicates(len(datasets), level)):
        if options.replicates != REPLICATES:
            raise OptionError(
                "{value} traits or classes need {limit:,} replicates. Raise {replicates}.",
                value=len(datasets),
                limit=needed,
            )
        options = replace(options, replicates=needed)
        log.info("Using %s replicates, as %d traits need.", f"{needed:,}", len(datasets))
    subjects = [dataset.traits[0].title for dataset in datasets]
    for i, dataset in enumerate(datasets):
        if len(datasets) > MOST_IN_DETAIL:
            log.info("Testing %s in %s organisms.", subjects[i], f"{len(dataset.organisms):,}")
        with about(subjects[i], len(datasets)), leaving_out(is_one_of_several=len(datasets) > 1):
            dataset.traits[0].check_varies()
            dataset.traits[0].warn_of_outliers()
            tested[i] = Tested.of(dataset.sorted(), options, runner)
    if not tested:
        raise PhylomotifError("None of the traits can be tested; the notices above say why.")
    adjustments = Across.of([each.best_p for each in tested.values()], level)
    for (i, each), across in zip(tested.items(), adjustments, strict=True):
        with about(subjects[i], len(datasets)):
            yield i, each, across


def _told(findings: Findings) -> Findings:
    if narrowed := findings.facts["narrowed"]:
        log.warning(
            "%d neighbourhoods were too dense to search in full, so only some of their modules "
            "were tried (raise `min_score` or `budget` for more): %s.",
            len(narrowed),
            some(narrowed, 100),
        )
    if reason := findings.facts.get("empty"):
        log.warning("No modules: %s", reason)
    return findings


def cost(dataset: Dataset, options: Options) -> tuple[float, float]:
    """Rough seconds of one core, and peak bytes, for `analyse`."""
    families, organisms = dataset.profiles.shape
    edges = dataset.networks.carriers if dataset.networks else np.empty((0, 0), np.uint64)
    partial = options.support == "partial"
    seconds, size = len(edges) * (2e-5 if partial else 3e-7), edges.nbytes * (8.0 if partial else 3)
    if options.test == "paper":
        return seconds, size + 2 * organisms**2
    # Each pair with enough carriers tends to give one or two candidates.
    floor = options.floor(organisms, organisms // 2)
    candidates = families + 2 * int((count(edges) >= floor).sum())
    fitting, room = Descent.cost(dataset.profiles)
    seconds += fitting + options.replicates * (5e-11 * candidates + 3e-7) * organisms
    return seconds, size + max(
        room, 14 * options.replicates * organisms
    ) + candidates * organisms // 2
