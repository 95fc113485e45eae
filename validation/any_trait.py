"""False alarms for numbers, censored numbers and classes with no cause, and for routes."""

import numpy as np

from phylomotif.association.candidates import Candidates
from phylomotif.association.multiple_testing import CrossTraitCorrection, is_significant
from phylomotif.association.options import Options
from phylomotif.association.significance import test_association
from phylomotif.compute.arrays import Floats
from phylomotif.data.traits import Trait, tested_classes
from phylomotif.data.tree import Tree
from phylomotif.values import Measurement
from validation import routes
from validation.modules_calibration import LEVEL, Setting, candidates, null_traits
from validation.simulators import MODELS, simulate_null_trait, sum_from_root

KINDS = ("numbers", "classes", "routes")
#: Only the first is a model that the test assumes.
NUMBER_MODELS = ("brownian", "skewed", "jumps", "few large shifts", "censored")


def number_with_no_cause(tree: Tree, model: str, rng: np.random.Generator) -> Trait:
    """From 1% to 60% of its variance belongs to single organisms."""
    tips, length = len(tree.tips), tree.length / tree.length.sum()
    steps: Floats = rng.normal(size=len(length)) * np.sqrt(length)
    if model == "jumps":
        steps = rng.standard_t(2, len(length)) * (
            rng.random(len(length)) < length * rng.uniform(10, 80)
        )
    if model == "few large shifts":
        inner = tips + rng.choice(len(length) - tips - 1, 6, replace=False)
        steps[inner] += rng.uniform(0.3, 1, 6)
    values = sum_from_root(tree, steps)[:tips]
    values = values / (values.std() or 1) + rng.normal(size=tips) * rng.uniform(0.1, 1.2)
    if model == "censored":
        low, high = np.quantile(values, [rng.uniform(0.3, 0.85), 0.92])
        doublings = np.ceil(4 * (values - low) / (high - low)).tolist()
        signs = ["<=" if d <= 0 else ">" if d > 4 else "" for d in doublings]
        return Trait.from_values(
            model, list(map(Measurement, 2 ** np.clip(doublings, 0, 4), signs))
        )
    return Trait(model, "numeric", np.exp(2 * values) if model == "skewed" else values)


def _best_p(among: Candidates, trait: Trait, seed: int) -> float:
    return float(test_association(among, trait.scores, Options(replicates=199, seed=seed)).best_p)


def false_alarms(setting: Setting, kind: str, trials: int, seed: int) -> int:
    """How many traits with no cause give a module, or for the kind `routes` a route."""
    among, rng, tree = candidates(setting.dataset), np.random.default_rng(seed), setting.truth
    if kind == "routes":
        traits = enumerate(null_traits(setting, trials, seed))
        return sum(routes.has_route(setting.dataset, among, trait, i) for i, trait in traits)
    alarms = 0
    for trial, wanted in enumerate(np.geomspace(*setting.span, trials)):
        if kind == "numbers":
            own = [number_with_no_cause(tree, NUMBER_MODELS[trial % len(NUMBER_MODELS)], rng)]
        else:
            one, two = (
                simulate_null_trait(tree, MODELS[trial % len(MODELS)], round(wanted), rng)
                for _ in "12"
            )
            classes = (
                np.where(one, "a", np.where(two, "b", "c"))
                if trial % 2
                else (2 * one + two).astype(str)
            )
            own = [
                Trait("t", "class", classes).as_one_class(c) for c in tested_classes("t", classes)
            ]
        best = [_best_p(among, trait, trial) for trait in own]
        alarms += any(
            is_significant(across.apply(p), LEVEL)
            for p, across in zip(best, CrossTraitCorrection.for_traits(best, LEVEL), strict=True)
        )
    return alarms
