"""Predicting a trait in data that is in memory."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit

from phylomotif.analysis.predict import accuracy, suspects
from phylomotif.analysis.predict.contrasting_pairs import contrasting_pairs
from phylomotif.analysis.predict.cross_validation import CrossValidation
from phylomotif.analysis.predict.distances import far_genomes, nearest_in_other_folds
from phylomotif.analysis.predict.facts import PredictFacts
from phylomotif.analysis.predict.models import MODEL_DESIGNS
from phylomotif.analysis.predict.summary import summarise_accuracy
from phylomotif.compute.arrays import Bools, Floats, Ints
from phylomotif.compute.blocks import ONE_THREAD, Runner
from phylomotif.data.dataset import Dataset
from phylomotif.data.profiles import Profiles
from phylomotif.data.traits import Trait, cells_by_organism
from phylomotif.data.tree import Tree
from phylomotif.descent.model import Descent
from phylomotif.errors import PhylomotifError
from phylomotif.options import check_seed
from phylomotif.records import to_record
from phylomotif.values import Measurement, TraitValue

#: With fewer labels, the five folds would not even have two organisms each.
MIN_LABELLED = 10
#: Each class needs models of its own, and a column with more values is probably a column of names.
MAX_CLASSES = 50
#: These words say what was held out, for the values of `hold_out` that name no taxonomic rank.
_HELD_OUT_WORDS = {None: "groups of close relatives", "groups": "the given groups"}


@dataclass(frozen=True)
class Predictions:
    """The predictions of one trait, with a row of `table` for each organism, and their accuracy."""

    table: pd.DataFrame
    facts: PredictFacts


class _Outcome(NamedTuple):
    """What the models' scores say, for one kind of trait.

    `columns` go into the table. `is_contradicted` has an entry for each labelled organism. For
    every organism, `target` is the column of scores that its evidence is to account for, and
    `direction` tells whether that score is high (1) or low (-1).
    """

    columns: dict[str, Any]
    facts: PredictFacts
    is_contradicted: Bools
    target: Ints
    direction: Floats


def predict_trait(
    profiles: Profiles,
    trait: Any,
    *,
    tree: Tree | None = None,
    groups: Any = None,
    seed: int = 0,
    runner: Runner = ONE_THREAD,
) -> pd.DataFrame:
    """Predict a trait in every organism, from the organisms in which it is known.

    Parameters
    ----------
    trait
        It is given as to `find_modules`, but values may be missing.
    groups
        The groups to hold out together, such as each organism's order, given like `trait`. By
        default, groups of close relatives are held out, each with up to 5% of the organisms.

    Returns
    -------
    A row for each organism. A labelled organism has its held-out prediction. `attrs` holds the
    accuracy, and its `summary` in words.
    """
    check_seed(seed)
    organisms, names = profiles.organisms, None
    if groups is not None:
        names = [name or None for name in cells_by_organism("groups", groups, organisms)]
    dataset = Dataset(
        profiles=profiles,
        organisms=pd.DataFrame({"groups": names}, index=organisms),
        traits=(Trait.parse("trait", trait, organisms, allow_missing=True),),
        tree=tree,
    )
    routes = partial(suspects.routes_in_memory, dataset, seed, runner)
    result = predict_dataset(dataset, None if groups is None else "groups", seed, runner, routes)
    summary = summarise_accuracy(dataset.traits[0].title, result.facts)
    result.table.attrs.update(to_record(result.facts), summary=summary)
    return result.table


def predict_dataset(
    dataset: Dataset, hold_out: str | None, seed: int, runner: Runner, routes: suspects.RouteSource
) -> Predictions:
    """Predict the trait of a dataset. The table's rows are in the order of `Dataset.sorted`.

    `hold_out` names the column of the organisms whose groups are held out, or is None for clades.
    `routes` is called only if some label is in doubt.
    """
    dataset = dataset.sorted()
    (trait,), profiles = dataset.traits, dataset.profiles
    _check_trait(trait)
    descent = Descent.of_dataset(dataset)
    descent.log_tree_check()
    validation = CrossValidation.plan(dataset, descent.tree, hold_out, seed)
    models = [validation.fit(target, runner) for target in validation.targets()]
    scores = np.column_stack([validation.scores(model_of_fold) for model_of_fold in models])
    content = profiles.by_organism
    nearest, distance = nearest_in_other_folds(content, validation.fold, trait.is_known)
    labelled = np.flatnonzero(trait.is_known)
    # This turns positions among all organisms into positions among the labelled ones.
    relative = np.searchsorted(labelled, nearest[labelled])
    interpret = _interpret_numbers if trait.kind == "numeric" else _interpret_classes
    labelled_tree = descent.tree.of_organisms([profiles.organisms[j] for j in labelled])
    pairs = contrasting_pairs(labelled_tree, trait.without_unknown.values)
    outcome = interpret(trait, scores, accuracy.Kinship(relative, validation.group, pairs))

    is_far = far_genomes(content, trait.is_known, nearest, distance)
    is_doubtful = np.zeros(len(scores), bool)
    if suspects.why_model_is_unproven(outcome.facts) is None:
        is_doubtful[labelled] = outcome.is_contradicted & ~is_far[labelled]
    is_suspect = suspects.suspect_labels(profiles.organisms, is_doubtful, routes)
    names = dataset.organisms["name"]
    columns = {
        "trait": trait.title,
        "organism": profiles.organisms,
        **({"name": names.tolist()} if names.notna().any() else {}),
        **outcome.columns,
        "observed": pd.Series(list(map(_observed_cell, trait.to_values())), dtype=object),
        "evidence": validation.evidence(models, outcome.target, outcome.direction),
        "far": is_far,
        "suspect": is_suspect,
        "distance": distance.round(4),
        "fold": pd.Series(validation.fold + 1, dtype="Int64").where(trait.is_known),
    }
    facts = replace(
        outcome.facts,
        labelled=len(labelled),
        suspects=int(is_suspect.sum()),
        held_out=_HELD_OUT_WORDS.get(hold_out, f"each {hold_out} whole"),
        tree=descent.check,
    )
    return Predictions(pd.DataFrame(columns), facts)


def estimate_cost(dataset: Dataset) -> tuple[float, float]:
    """Estimate the seconds of one core, and the peak bytes, to predict one trait. It is rough."""
    families, organisms = dataset.profiles.shape
    seconds, size = Descent.estimate_cost(dataset.tree_profiles)
    cells = organisms * min(families, MODEL_DESIGNS[0].max_patterns)
    return seconds + 5e-7 * cells, max(size, 30 * cells)


def _check_trait(trait: Trait) -> None:
    """Refuse a trait that has too few labels, only one value, or too many classes."""
    if (label_count := int(trait.is_known.sum())) < MIN_LABELLED:
        raise PhylomotifError(
            f"{trait.title!r} is known in {label_count} organisms with a profile, and a prediction "
            f"needs {MIN_LABELLED}. Load more values."
        )
    trait.check_varies()
    trait.warn_of_outliers()
    classes = np.unique(trait.without_unknown.values)
    if trait.kind == "class" and len(classes) > MAX_CLASSES:
        raise PhylomotifError(
            f"{trait.name!r} has {len(classes):,} classes, and at most {MAX_CLASSES} are "
            f"predicted. Merge some, or name one as in '{trait.name}={classes[0]}'."
        )


def _interpret_numbers(trait: Trait, scores: Floats, kinship: accuracy.Kinship) -> _Outcome:
    """Interpret a single column of scores, which is on the scale of the trait's `amounts`."""
    labels, predicted = trait.without_unknown, scores[:, 0]
    values = 2**predicted if labels.is_log2_scale else predicted
    return _Outcome(
        {"prediction": list(map(accuracy.four_digits, values))},
        accuracy.numeric_accuracy(labels, predicted[trait.is_known], kinship),
        suspects.contradicted_numbers(labels, predicted[trait.is_known]),
        np.zeros(len(scores), int),
        np.sign(predicted - labels.amounts.mean()),
    )


def _interpret_classes(trait: Trait, scores: Floats, kinship: accuracy.Kinship) -> _Outcome:
    """Interpret log odds: of the second of two classes, or of each class against the rest.

    The table gives the probability of yes for a binary trait, and otherwise the likeliest class.
    That can differ from the class that `accuracy.call_classes` calls for the balanced accuracy.
    """
    labels = trait.without_unknown
    classes, probabilities = np.unique(labels.values), expit(scores)
    if len(classes) == 2:
        target, direction = np.zeros(len(scores), int), np.sign(scores[:, 0])
        probabilities = np.column_stack([1 - probabilities, probabilities])
    else:
        target, direction = probabilities.argmax(axis=1), np.ones(len(scores))
        probabilities = probabilities / probabilities.sum(axis=1, keepdims=True)
    columns: dict[str, Any] = {"prediction": probabilities[:, 1].round(4)}
    if trait.kind == "class":
        likeliest = classes[probabilities.argmax(axis=1)]
        columns = {"prediction": likeliest, "probability": probabilities.max(axis=1).round(4)}
    held_out = probabilities[trait.is_known]
    facts = accuracy.class_accuracy(labels, classes, held_out, kinship)
    is_contradicted = suspects.contradicted_classes(labels.values, classes, held_out)
    return _Outcome(columns, facts, is_contradicted, target, direction)


def _observed_cell(label: TraitValue | None) -> object:
    """Return a label as the table shows it: 1 or 0, a class, a number, or text such as ``>32``."""
    if isinstance(label, Measurement):
        return str(label) if label.censored else label.value
    return int(label) if isinstance(label, bool) else label
