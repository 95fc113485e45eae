"""Linear models of one target, from those that use all families to those that trust a few.

Families are weighted by how strongly they go with the target beyond descent, since such an
association is the kind that carries over to another clade.
"""

import warnings
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression, Ridge

from phylomotif.analysis.modules.association import TIP_NOISE
from phylomotif.compute.arrays import (
    Array,
    Bits,
    Floats,
    Ints,
    batches,
    count,
    take_columns,
    unpack,
)
from phylomotif.data.traits import Trait
from phylomotif.data.tree import Tree
from phylomotif.descent.contrasts import Contrasts, by_step, deviate, normalise

#: For each model: the most profiles, and the prior variance of the score that they add up to.
MODELS = {"broad": (5000, 10.0), "weighted": (1000, 10.0), "sharp": (100, 10.0)}
#: The pull of a blend towards equal weights, in organisms.
_PULL = 5.0


@dataclass(frozen=True)
class Linear:
    """Row i of `coefficients` weighs the patterns for one model, on top of `intercepts[i]`."""

    coefficients: Floats
    intercepts: Floats

    @classmethod
    def fit(cls, patterns: Bits, tree: Tree, target: Trait, columns: Ints) -> Self:
        """Each of `MODELS`, from the organisms at these positions alone."""
        own, bits = target.take(columns), take_columns(patterns, columns)
        share, is_binary = count(bits) / len(columns), target.kind == "binary"
        y = own.values if is_binary else own.values.astype(np.float32)
        middle = logit((y.sum() + 0.5) / (len(y) + 1)) if is_binary else y.mean()
        coefficients = np.zeros((len(MODELS), len(patterns)), np.float32)
        intercepts, spread = np.full(len(MODELS), middle), share * (1 - share)
        if y.min() == y.max() or not spread.any():
            return cls(coefficients, intercepts)
        strength = _strength(bits, tree.of_organisms([tree.tips[j] for j in columns]), own.scores)
        priors = np.ones(len(bits)), np.exp(strength - strength.max())
        for i, (prior, (most, variance)) in enumerate(
            zip((*priors, priors[1] ** 2), MODELS.values(), strict=True)
        ):
            rows = np.argsort(-prior * spread, kind="stable")[: min(most, np.count_nonzero(spread))]
            weights = prior[rows] * np.sqrt(variance / (prior[rows] ** 2 @ spread[rows]))
            x = (unpack(bits[rows], len(y)).T - share[rows].astype(np.float32)) * weights.astype(
                np.float32
            )
            model = LogisticRegression(tol=1e-3) if is_binary else Ridge(1.0, solver="lsqr")
            with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
                model.fit(x, y)
            coefficients[i, rows] = np.ravel(model.coef_) * weights
            intercepts[i] = np.ravel(model.intercept_)[0] - coefficients[i] @ share
        return cls(coefficients, intercepts)

    def scores(self, content: Bits) -> Floats:
        """A row for each organism's packed patterns, and a column for each model."""
        size = self.coefficients.shape[1]
        parts = [
            unpack(part, size).astype(np.float32) @ self.coefficients.T
            for part in batches(content, 256)
        ]
        return np.asarray(np.concatenate(parts) + self.intercepts)

    def blended(self, scores: Floats, y: Array) -> "Linear":
        """One model from these, by the `scores` that their likes gave organisms they had not seen.

        This is stacking (Wolpert 1992), and for yes or no also Platt's calibration.
        """
        design = np.column_stack([scores - scores.mean(axis=0), np.ones(len(y))])
        equal, is_binary = np.append(np.full(len(MODELS), 1 / len(MODELS)), 0), y.dtype == bool
        unit = 1.0 if is_binary else float(y.var()) or 1.0
        # Platt's targets keep a perfect score on few organisms from being read as certainty.
        goal = np.where(y, (y.sum() + 1) / (y.sum() + 2), 1 / ((~y).sum() + 2)) if is_binary else y

        def loss(weights: Floats) -> tuple[float, Floats]:
            score, off = design @ weights, np.append((weights - equal)[:-1], 0)
            if is_binary:
                misfit, slope = np.logaddexp(0, score) - goal * score, expit(score) - goal
            else:
                misfit, slope = (score - goal) ** 2 / 2, score - goal
            return misfit.sum() / unit + _PULL * off @ off, slope @ design / unit + 2 * _PULL * off

        bounds = [*[(0, None)] * len(MODELS), (None, None)]
        *weights, level = minimize(loss, equal, jac=True, bounds=bounds).x
        intercept = weights @ (self.intercepts - scores.mean(axis=0)) + level
        return Linear((weights @ self.coefficients)[None].astype(np.float32), np.array([intercept]))


def _strength(bits: Bits, tree: Tree, scores: Array) -> Floats:
    """The size of each row's deviate against the scores."""
    contrasts = Contrasts.scaled(tree, TIP_NOISE)
    strips = by_step(normalise(contrasts(scores[None])))
    products = np.concatenate([contrasts.products(part, strips) for part in batches(bits)], axis=1)
    return np.asarray(
        np.abs(deviate(products[0, :, 0], products[1, :, 0], 1 / strips.shape[1])), float
    )
