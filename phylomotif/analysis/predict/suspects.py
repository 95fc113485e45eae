"""Which labels look wrong.

A label is suspect if a model that has proved itself contradicts it, and the trait's routes do not
account for it. The routes matter because a model that has seen few carriers of a rare cause
contradicts the labels of all the others.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any, Self

import numpy as np

from phylomotif.analysis.explain.find import explain_each
from phylomotif.analysis.modules.find import by_class
from phylomotif.analysis.modules.options import Options
from phylomotif.analysis.predict.accuracy import balanced_calls, halves_error_of_guess
from phylomotif.compute.arrays import Array, Bools, Floats
from phylomotif.compute.blocks import Runner
from phylomotif.data.dataset import Dataset
from phylomotif.data.traits import Trait
from phylomotif.errors import PhylomotifError
from phylomotif.notices import log, silenced

#: The model contradicts a label whose chance is below this, or which is off by so many standard
#: deviations of the errors.
SUSPECT_CHANCE, SUSPECT_DEVIATIONS = 0.05, 4


@dataclass(frozen=True)
class RouteCoverage:
    """The organisms in which routes to a trait or to one class were sought, and what was found."""

    organisms: frozenset[str]
    positives: frozenset[str]
    carriers: frozenset[str]

    @classmethod
    def of(cls, dataset: Dataset, facts: Mapping[str, Any]) -> Self:
        """Take the dataset and the facts of a run of `explain`."""
        organisms = dataset.profiles.organisms
        positives = frozenset(compress(organisms, dataset.traits[0].positive))
        carriers = positives.difference(facts["unexplained"]).union(facts["exceptions"])
        return cls(frozenset(organisms), positives, carriers)


#: Gives the coverage of each class of one trait. It is called only if some label is in doubt.
RouteSource = Callable[[], Sequence[RouteCoverage]]


def why_unproven(facts: Mapping[str, Any]) -> str | None:
    """Why a model with this accuracy may question no label, or None if it may.

    Significance is not enough: a weak model gives low chances to most labels of a rare class.
    """
    if not facts["beats_relative"]:
        return "the model is not significantly better than both"
    if not halves_error_of_guess(facts):
        return "the model does not halve the error of a guess"
    return None


def contradicted_classes(labels: Array, classes: Array, chances: Floats) -> Bools:
    """Labels with a low chance. That of a rare class must also be low for so rare a class."""
    truth = labels[:, None] == classes
    is_missed = classes[balanced_calls(chances, truth.mean(axis=0))] != labels
    return np.asarray((chances[truth] < SUSPECT_CHANCE) & is_missed)


def contradicted_numbers(labels: Trait, predicted: Floats) -> Bools:
    """Outliers, and labels far from their predictions.

    A prediction beyond a censored number agrees with it.
    """
    errors = predicted - labels.amounts
    spread = errors.std()
    if labels.censored is not None:
        errors[np.char.startswith(labels.censored, "<") & (errors < 0)] = 0
        errors[np.char.startswith(labels.censored, ">") & (errors > 0)] = 0
    return np.asarray((np.abs(errors) > SUSPECT_DEVIATIONS * spread) | labels.outliers)


def suspect_labels(organisms: Sequence[str], contradicted: Bools, routes: RouteSource) -> Bools:
    """The `contradicted` labels that the routes do not account for."""
    if not contradicted.any():
        return contradicted
    try:
        unaccounted = _unaccounted(routes())
    except PhylomotifError as fault:
        log.warning("No label is called suspect, since the routes could not be sought: %s", fault)
        unaccounted = set()
    return np.asarray(contradicted & [organism in unaccounted for organism in organisms])


def search_routes(datasets: Sequence[Dataset], seed: int, runner: Runner) -> list[RouteCoverage]:
    """The routes that `explain` finds by default, with one dataset for each class of a trait."""
    log.info("Checking the labels that the model contradicts against the routes to the trait.")
    with silenced():
        return [
            RouteCoverage.of(datasets[i], explanation.facts)
            for i, explanation in explain_each(datasets, Options(seed=seed), runner)
        ]


def routes_in_memory(dataset: Dataset, seed: int, runner: Runner) -> list[RouteCoverage]:
    """`search_routes` among the labelled organisms of a dataset."""
    labelled = dataset.take(
        np.arange(len(dataset.families)), np.flatnonzero(dataset.traits[0].known)
    )
    return search_routes(by_class(labelled), seed, runner)


def _unaccounted(classes: Sequence[RouteCoverage]) -> set[str]:
    """The organisms whose label disagrees with the routes, or all if the trait has no route.

    A route to an organism's own class accounts for its label, whatever else it carries. An organism
    that the search left out may have a route, so it is not among these.
    """
    with_routes = [coverage for coverage in classes if coverage.carriers]
    if not with_routes:
        return {organism for coverage in classes for organism in coverage.organisms}
    misfits, explained = set[str](), set[str]()
    for coverage in with_routes:
        misfits |= coverage.positives ^ coverage.carriers
        explained |= coverage.positives & coverage.carriers
    return misfits - explained
