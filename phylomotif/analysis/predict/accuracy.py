"""Measuring the accuracy of held-out predictions, and comparing it with two baselines.

The arrays here cover the labelled organisms only.
"""

from dataclasses import replace
from math import ceil
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr
from sklearn.metrics import roc_auc_score

from phylomotif.analysis.predict.contrasting_pairs import p_among_relatives
from phylomotif.analysis.predict.facts import PredictFacts
from phylomotif.association.options import DEFAULT_LEVEL
from phylomotif.compute.arrays import Array, Floats, Ints
from phylomotif.data.traits import Trait

#: P-values are rounded up to this step, since a normal approximation over about twenty clades
#: cannot support smaller ones.
P_VALUE_STEP = 0.001
#: Probabilities are binned by tenths for the calibration table.
_CALIBRATION_BINS = 10


class Kinship(NamedTuple):
    """How the labelled organisms are related.

    ``relative[i]`` is the position of the nearest genome to organism i in another fold, and
    ``group[i]`` numbers the group that was held out with it. `pairs` are the `contrasting_pairs`.
    """

    relative: Ints
    group: Ints
    pairs: Ints


def class_accuracy(
    trait: Trait, classes: Array, probabilities: Floats, kinship: Kinship
) -> PredictFacts:
    """Score `probabilities`, which has a row for each organism and a column for each class.

    All classes weigh the same in the balanced accuracy and in the area under the ROC curve.
    """
    is_true = trait.values[:, None] == classes
    prevalence = is_true.mean(axis=0)
    # With these weights, the sum over the correct calls is the balanced accuracy.
    weight = is_true @ (1 / prevalence) / is_true.size
    # These are each organism's contributions to that sum, for the model and for the relative.
    model = weight * (classes[call_classes(probabilities, prevalence)] == trait.values)
    copied = weight * (trait.values[kinship.relative] == trait.values)
    areas = list(map(roc_auc_score, is_true.T, probabilities.T))
    # The two columns of a binary trait mirror each other, so only that of the positives is scored.
    scored = slice(1, None) if trait.kind == "binary" else slice(None)
    p_pairs = p_among_relatives(kinship.pairs, is_true.astype(float), probabilities)
    facts = replace(
        _compare_with_baselines(model - copied, model - weight / len(classes), p_pairs, kinship),
        auroc=round(float(np.mean(areas)), 4),
        brier=round(float(((probabilities - is_true)[:, scored] ** 2).sum(axis=1).mean()), 4),
        balanced_accuracy=round(float(model.sum()), 4),
        relative_balanced_accuracy=round(float(copied.sum()), 4),
        guess_balanced_accuracy=round(1 / len(classes), 4),
        calibration=calibration_bins(probabilities[:, scored].ravel(), is_true[:, scored].ravel()),
    )
    if trait.kind == "binary":
        return replace(facts, cut_off=four_digits(prevalence[1]))
    if len(classes) == 2:
        rarer_share, rarer_class = prevalence.min(), str(classes[prevalence.argmin()])
        return replace(facts, cut_off=four_digits(rarer_share), cut_off_class=rarer_class)
    return facts


def numeric_accuracy(trait: Trait, predicted: Floats, kinship: Kinship) -> PredictFacts:
    """Score predictions of a trait's `amounts`. The guess is their mean."""
    amounts = trait.amounts
    # These are each organism's absolute errors, for the model and for the two baselines.
    model, copied = np.abs(predicted - amounts), np.abs(amounts[kinship.relative] - amounts)
    guessed = np.abs(amounts - amounts.mean())
    p_pairs = p_among_relatives(kinship.pairs, amounts[:, None], predicted[:, None])
    return replace(
        _compare_with_baselines(copied - model, guessed - model, p_pairs, kinship),
        r_squared=round(float(1 - (model**2).mean() / (amounts.var() or 1)), 4),
        mean_error=four_digits(model.mean()),
        relative_mean_error=four_digits(copied.mean()),
        guess_mean_error=four_digits(guessed.mean()),
        unit=trait.unit,
    )


def call_classes(probabilities: Floats, prevalence: Floats) -> Ints:
    """Call the class whose probability is highest relative to its prevalence.

    That maximises balanced accuracy. Of two classes, each is called where its probability exceeds
    its prevalence.
    """
    return np.asarray((probabilities / prevalence).argmax(axis=1))


def calibration_bins(probabilities: Floats, is_true: Array) -> list[list[float]]:
    """Bin probabilities by tenths, and return a row for each bin that is not empty.

    A row has the bin's mean probability, the share of its entries that are true, and their number.
    """
    bins = np.minimum((probabilities * _CALIBRATION_BINS).astype(int), _CALIBRATION_BINS - 1)
    by_bin = [(probabilities[rows], is_true[rows]) for rows in bins == np.unique(bins)[:, None]]
    return [[round(float(p.mean()), 4), round(float(y.mean()), 4), len(y)] for p, y in by_bin]


def four_digits(value: float) -> float:
    """Round a number to four significant digits."""
    return float(f"{value:.4g}")


def _compare_with_baselines(
    over_relative: Floats, over_guess: Floats, p_pairs: float, kinship: Kinship
) -> PredictFacts:
    """Test the model's gains over each baseline, given for each organism and positive if better.

    `p_pairs` is the result of `p_among_relatives`. Only the facts of these three tests are set.
    """
    p_relative, p_guess = (_sign_flip_p(g, kinship.group) for g in (over_relative, over_guess))
    return PredictFacts(
        p_relative=p_relative,
        p_guess=p_guess,
        contrasting_pairs=len(kinship.pairs),
        p_among_relatives=_rounded_up(p_pairs),
        beats_relative=max(p_relative, p_guess, _rounded_up(p_pairs)) <= DEFAULT_LEVEL,
    )


def _sign_flip_p(gains: Floats, group: Ints) -> float:
    """Return the one-sided p-value of a test that flips the sign of each group's total gain.

    It uses the normal approximation, and is rounded up to a multiple of `P_VALUE_STEP`.
    """
    by_clade = np.bincount(group, gains)
    z = by_clade.sum() / (np.sqrt((by_clade**2).sum()) + 1e-9)
    return _rounded_up(ndtr(-z))


def _rounded_up(p_value: float) -> float:
    return round(max(ceil(p_value / P_VALUE_STEP), 1) * P_VALUE_STEP, 3)
