"""Finding the labels that look wrong.

A label is suspect if a model that has proved itself contradicts it, and the trait's routes do not
account for it. The routes matter because a model that has seen few carriers of a rare cause
contradicts the labels of all its other carriers.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Self

import numpy as np

from phylomotif.analysis.explain.find import explain_traits
from phylomotif.analysis.explain.result import ExplainFacts
from phylomotif.analysis.predict.accuracy import call_classes
from phylomotif.analysis.predict.facts import PredictFacts
from phylomotif.association.in_memory import split_by_class
from phylomotif.association.options import DEFAULT_LEVEL, Options
from phylomotif.compute.arrays import Array, Bools, Floats
from phylomotif.compute.blocks import Runner
from phylomotif.data.dataset import Dataset
from phylomotif.data.traits import Trait
from phylomotif.errors import PhylomotifError
from phylomotif.notices import log, silencing_notices

#: The model contradicts a class to which it gives a lower probability than this conventional level.
MIN_PLAUSIBLE_PROBABILITY = 0.05
#: The model contradicts a number that is off by more than this many standard deviations of all
#: errors. Fewer than one in 10,000 normally distributed errors are that large.
MAX_PLAUSIBLE_DEVIATIONS = 4


@dataclass(frozen=True)
class RouteCoverage:
    """The outcome of a search for routes to a trait or to one class, as sets of organism ids.

    Of the organisms that were `searched`, the `positives` have the trait and the `carriers` have at
    least one route.
    """

    searched: frozenset[str]
    positives: frozenset[str]
    carriers: frozenset[str]

    @classmethod
    def from_run(cls, dataset: Dataset, facts: ExplainFacts) -> Self:
        """Work out who has a route from the dataset and the facts of a run of `explain`."""
        organisms = dataset.profiles.organisms
        positives = frozenset(compress(organisms, dataset.traits[0].positive))
        carriers = positives.difference(facts.unexplained).union(facts.exceptions)
        return cls(frozenset(organisms), positives, carriers)


#: A function that returns the coverage for each class of one trait. Searching for routes is slow,
#: so it is called only if some label is in doubt.
RouteSource = Callable[[], Sequence[RouteCoverage]]


def why_model_is_unproven(facts: PredictFacts) -> str | None:
    """Say why a model with this accuracy may not question labels, or return None if it may.

    It must beat both baselines significantly, tell close relatives apart, and halve the error of a
    guess. Significance is not enough, because a weak model gives low probabilities to most labels
    of a rare class.
    """
    if max(facts.p_relative or 1, facts.p_guess or 1) > DEFAULT_LEVEL:
        return "the model is not significantly better than both"
    error, guess_error = facts.mean_error, facts.guess_mean_error
    if error is None or guess_error is None:
        error = 1 - (facts.balanced_accuracy or 0)
        guess_error = 1 - (facts.guess_balanced_accuracy or 0)
    if 2 * error > guess_error:
        return "the model does not halve the error of a guess"
    if facts.may_only_know_lineages:
        return "the model is not shown to tell close relatives apart"
    return None


def contradicted_classes(labels: Array, classes: Array, probabilities: Floats) -> Bools:
    """Mark the labels that are improbable, and for which another class is called.

    The second condition protects a rare class, whose probability is low nearly everywhere.
    """
    is_true = labels[:, None] == classes
    is_miscalled = classes[call_classes(probabilities, is_true.mean(axis=0))] != labels
    return np.asarray((probabilities[is_true] < MIN_PLAUSIBLE_PROBABILITY) & is_miscalled)


def contradicted_numbers(labels: Trait, predicted: Floats) -> Bools:
    """Mark the outliers, and the labels that are far from their predictions.

    `predicted` is on the scale of the labels' `amounts`. A prediction agrees with a censored number
    such as ``>32`` if it lies beyond that number's amount, on the censored side.
    """
    errors = predicted - labels.amounts
    limit = MAX_PLAUSIBLE_DEVIATIONS * errors.std()
    if labels.censored is not None:
        errors[np.char.startswith(labels.censored, "<") & (errors < 0)] = 0
        errors[np.char.startswith(labels.censored, ">") & (errors > 0)] = 0
    return np.asarray((np.abs(errors) > limit) | labels.outliers)


def suspect_labels(organisms: Sequence[str], is_doubtful: Bools, routes: RouteSource) -> Bools:
    """Mark those of the doubtful labels that the routes do not account for."""
    if not is_doubtful.any():
        return is_doubtful
    try:
        unaccounted = _not_accounted_for(routes())
    except PhylomotifError as error:
        log.warning("No label is called suspect, since the routes could not be sought: %s", error)
        unaccounted = set()
    return np.asarray(is_doubtful & [organism in unaccounted for organism in organisms])


def search_routes(datasets: Sequence[Dataset], seed: int, runner: Runner) -> list[RouteCoverage]:
    """Find the routes as `explain` does by default, given a dataset for each class of a trait."""
    log.info("Checking the labels that the model contradicts against the routes to the trait.")
    with silencing_notices():
        results = explain_traits(datasets, Options(seed=seed), runner)
        return [RouteCoverage.from_run(datasets[i], result.facts) for i, result in results]


def routes_in_memory(dataset: Dataset, seed: int, runner: Runner) -> list[RouteCoverage]:
    """Search for routes among the labelled organisms of a dataset."""
    all_families = np.arange(len(dataset.features))
    labelled = np.flatnonzero(dataset.traits[0].is_known)
    return search_routes(split_by_class(dataset.take(all_families, labelled)), seed, runner)


def _not_accounted_for(classes: Sequence[RouteCoverage]) -> set[str]:
    """Return the organisms whose label disagrees with the routes.

    If no class has a route, these are all the organisms that were searched. A route to the class of
    an organism's label accounts for that label, whatever else the organism carries. An organism
    that the search left out may have a route, so it is never returned.
    """
    with_routes = [coverage for coverage in classes if coverage.carriers]
    if not with_routes:
        return {organism for coverage in classes for organism in coverage.searched}
    misfits, explained = set[str](), set[str]()
    for coverage in with_routes:
        misfits |= coverage.positives ^ coverage.carriers
        explained |= coverage.positives & coverage.carriers
    return misfits - explained
