"""Whether a route or its equivalents hold a single cause that has linked cargo."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from phylomotif.association.options import Options
from phylomotif.data.dataset import Dataset
from phylomotif.data.profiles import Profiles
from validation.error_rates import within_level
from validation.modules_calibration import candidates
from validation.real_answers import Check
from validation.routes import FEWEST_OWN, WRONG_LABELS, explained, matrix

PENETRANCE = 0.8
#: Each cause gets this many genes of cargo. One is missing from 1% to 20% of the cause's carriers,
#: and occurs in about as many other organisms.
CARGO_GENES = 12
#: Fitting the tree is slow, so this many causes and their cargo are added to a matrix at once.
CAUSES_PER_MATRIX = 20


def trials_with_cargo(dataset: Dataset, trials: int, seed: int) -> tuple[Counter[str], list[int]]:
    """Count the causes that get a route, are `held` by it, or have a `needless` term in it.

    A cause is a random family in 5% to 40% of the organisms. Its route is the one whose carriers
    agree best with its own. The sizes of those routes' sets, members included, come second.
    """
    rng, counts, sizes = np.random.default_rng(seed), Counter[str](), []
    profiles, present = dataset.profiles, dataset.profiles.present
    shares, organisms = present.mean(axis=1), present.shape[1]
    usable = np.flatnonzero((shares >= max(0.05, 2 * FEWEST_OWN / organisms)) & (shares <= 0.4))
    for start in range(0, trials, CAUSES_PER_MATRIX):
        causes = rng.choice(usable, min(CAUSES_PER_MATRIX, trials - start), replace=False)
        linked = present[causes].repeat(CARGO_GENES, axis=0)
        lost = np.exp(rng.uniform(np.log(0.01), np.log(0.2), (len(linked), 1)))
        odds = linked.mean(axis=1, keepdims=True) / (~linked).mean(axis=1, keepdims=True)
        cargo = linked ^ (rng.random(linked.shape) < np.where(linked, lost, lost * odds))
        families = (*profiles.families, *(f"cargo{i:03}" for i in range(len(cargo))))
        extended = Profiles(families, profiles.organisms, np.vstack([present, cargo]))
        with_cargo = replace(dataset, profiles=extended).sorted()
        among = candidates(with_cargo)
        for trial, cause in enumerate(causes, start):
            trait = rng.random(organisms) < np.where(present[cause], PENETRANCE, WRONG_LABELS)
            found = explained(with_cargo, among, trait, Options(replicates=199, seed=trial))
            if found.table.empty:
                continue
            both, either = found.carriers & present[cause], found.carriers | present[cause]
            route = found.families[(both.sum(axis=1) / either.sum(axis=1)).argmax()]
            listed = {*route.members, *route.equivalents}
            counts.update(routes=1, held=(profiles.families[cause], False) in listed)
            counts.update(needless=len(route.members) > 1)
            sizes.append(len(listed))
    return counts, sizes


def with_cargo(name: str, data: Path, trials: int, seed: int) -> Iterator[Check]:
    """The checks of `trials_with_cargo` in one real matrix."""
    counts, sizes = trials_with_cargo(matrix(data, name), trials, seed)
    routes, held, needless = counts["routes"], counts["held"], counts["needless"]
    told = (
        f"{held} of {routes} hold the cause, of {trials} planted; median size {np.median(sizes):g}"
    )
    yield f"credible sets, {name}", told, held >= 0.9 * routes > 0 and np.median(sizes) < 10
    yield f"needless terms, {name}", f"{needless} of {routes}", within_level(needless, routes)
