"""How good held-out predictions are, beside copying the nearest relative."""

from typing import Any

import numpy as np
from sklearn.metrics import roc_auc_score

from phylomotif.compute.arrays import Array, Floats, Ints
from phylomotif.data.traits import Trait

#: The model must beat the relative, and a guess, by so many standard errors over clades: p = 0.05.
_BETTER = 1.645
_BINS = 10


def of_classes(
    trait: Trait, classes: Array, chances: Floats, relative: Ints, group: Ints
) -> dict[str, Any]:
    """`chances` has a column for each of `classes`. Every class counts alike, however rare."""
    truth = trait.values[:, None] == classes
    shares = truth.mean(axis=0)
    called, weight = classes[(chances / shares).argmax(axis=1)], truth @ (1 / shares) / truth.size
    own, copied = (weight * (calls == trait.values) for calls in (called, trait.values[relative]))
    areas = [roc_auc_score(*each) for each in zip(truth.T, chances.T, strict=True)]
    shown = slice(1, None) if trait.kind == "binary" else slice(None)
    return {
        "auroc": round(float(np.mean(areas)), 4),
        "brier": round(float(((chances - truth)[:, shown] ** 2).sum(axis=1).mean()), 4),
        "balanced_accuracy": round(float(own.sum()), 4),
        "relative_balanced_accuracy": round(float(copied.sum()), 4),
        "beats_relative": _is_gain(own - copied, group)
        and _is_gain(own - weight / len(classes), group),
        "calibration": calibration(chances[:, shown].ravel(), truth[:, shown].ravel()),
    }


def of_numbers(amounts: Floats, predicted: Floats, relative: Ints, group: Ints) -> dict[str, Any]:
    own, copied = np.abs(predicted - amounts), np.abs(amounts[relative] - amounts)
    return {
        "r_squared": round(float(1 - (own**2).mean() / (amounts.var() or 1)), 4),
        "mean_error": float(f"{own.mean():.4g}"),
        "relative_mean_error": float(f"{copied.mean():.4g}"),
        "beats_relative": _is_gain(copied - own, group)
        and _is_gain(np.abs(amounts - amounts.mean()) - own, group),
    }


def calibration(chances: Floats, truth: Array) -> list[list[float]]:
    """For each tenth of the scale: the mean chance given, the share that was true, and how many."""
    step = np.minimum((chances * _BINS).astype(int), _BINS - 1)
    return [
        [round(float(chances[own].mean()), 4), round(float(truth[own].mean()), 4), int(own.sum())]
        for own in (step == each for each in np.unique(step))
    ]


def _is_gain(gains: Floats, group: Ints) -> bool:
    by_clade = np.bincount(group, gains)
    return bool(by_clade.sum() > _BETTER * np.sqrt((by_clade**2).sum()) + 1e-9)


def summary(title: str, facts: dict[str, Any]) -> str:
    """The accuracy in a few sentences."""
    if "auroc" in facts:
        own = (
            f"AUROC is {facts['auroc']:.2f} and balanced accuracy {facts['balanced_accuracy']:.0%}"
        )
        copied = f"{facts['relative_balanced_accuracy']:.0%}"
    else:
        unit = " doublings" * (facts["unit"] == "doublings")
        own = f"R² is {facts['r_squared']:.2f} and the mean error {facts['mean_error']:.3g}{unit}"
        copied = f"{facts['relative_mean_error']:.3g}"
    verdict = (
        "The genes do better."
        if facts["beats_relative"]
        else "The genes are NO BETTER than that, or than a guess."
    )
    return (
        f"{title}: on {facts['labelled']:,} labelled organisms, with {facts['held_out']} held out, "
        f"{own}. Copying the nearest relative gives {copied}. {verdict}"
    )
