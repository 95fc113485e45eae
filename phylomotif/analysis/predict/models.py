"""Four ridge regressions of a trait on gene content, and their blend into one linear model.

They range from one that uses thousands of families equally to one that relies on a few. Families
are weighted by how strongly they go with the trait beyond descent, since that kind of association
carries over to other clades. The constants below make up the model's design, which was chosen on 45
traits of the COG 2020 genomes, none of them among those that docs/validation/accuracy.md reports.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.optimize import brentq, minimize
from scipy.special import expit
from sklearn.linear_model import LogisticRegression, Ridge

from phylomotif.association.statistic import TIP_NOISE
from phylomotif.compute import arrays
from phylomotif.compute.arrays import Array, Bits, Floats, Ints, row_batches, unpack
from phylomotif.data.traits import Trait
from phylomotif.data.tree import Tree
from phylomotif.descent.contrasts import Contrasts, bennett_z_score, normalise, to_strips


class ModelDesign(NamedTuple):
    """One of the regressions, which is fitted either to the organisms or to their contrasts.

    Let z be the normal deviate of a pattern's association with the trait, and f its frequency. The
    model uses the `max_patterns` patterns with the highest exp(|z|) f (1 - f), and scales each by
    exp(`sharpness` |z|). The model's share of the blend is drawn towards `prior_share`.
    """

    on_contrasts: bool
    sharpness: float
    max_patterns: int
    prior_share: float


MODEL_DESIGNS = (
    ModelDesign(on_contrasts=False, sharpness=0, max_patterns=4000, prior_share=0.2),
    ModelDesign(on_contrasts=True, sharpness=0.5, max_patterns=2000, prior_share=0.5),
    ModelDesign(on_contrasts=False, sharpness=1, max_patterns=1000, prior_share=0.2),
    ModelDesign(on_contrasts=False, sharpness=2, max_patterns=100, prior_share=0.1),
)
#: This is the prior variance of a model's score, relative to that of the noise. Its inverse is the
#: ridge penalty of the models that are fitted to organisms.
_PRIOR_VARIANCE = 10.0
#: A blend's *slope* is the sum of its weights. `_USUAL_BINARY_SLOPE` is in log odds, and
#: `_USUAL_NUMERIC_SLOPE` in standard deviations of the trait, each per unit of standard score.
_USUAL_BINARY_SLOPE, _USUAL_NUMERIC_SLOPE = 2.0, 0.8
#: A blend pays `_SHARE_PENALTY` times the squared distance of its shares from the prior ones, and
#: `_SLOPE_PENALTY` times the square of the amount by which its slope is below the usual one.
_SHARE_PENALTY, _SLOPE_PENALTY = 20.0, 10.0


@dataclass(frozen=True)
class LinearModels:
    """Linear models on presence patterns. Model i has ``coefficients[i]`` and ``intercepts[i]``."""

    coefficients: Floats
    intercepts: Floats

    @classmethod
    def fit(cls, patterns: Bits, tree: Tree, target: Trait, training: Ints) -> Self:
        """Fit each of `MODEL_DESIGNS` to the organisms at the positions `training`.

        Each model is scaled so that its scores for those organisms have mean 0 and variance 1.
        If the labels or all the patterns are constant among them, every score is 0.
        """
        labels, patterns = target.take(training), arrays.take_columns(patterns, training)
        frequency = (arrays.count_bits(patterns) / len(training)).astype(np.float32)
        variance = frequency * (1 - frequency)
        coefficients = np.zeros((len(MODEL_DESIGNS), len(patterns)), np.float32)
        if labels.values.min() == labels.values.max() or not variance.any():
            return cls(coefficients, np.zeros(len(MODEL_DESIGNS)))
        training_tree = tree.of_organisms([tree.tips[j] for j in training])
        contrasts = Contrasts.from_scaled_tree(training_tree, TIP_NOISE)
        z = _absolute_deviates(patterns, contrasts, labels.scores)
        prior = np.exp(z - z.max())
        best_first = np.argsort(-prior * variance, kind="stable")[: np.count_nonzero(variance)]
        for design, model_coefficients in zip(MODEL_DESIGNS, coefficients, strict=True):
            rows = best_first[: design.max_patterns]
            scales = prior[rows] ** design.sharpness
            scales = (scales / np.sqrt(scales**2 @ variance[rows])).astype(np.float32)
            x = (unpack(patterns[rows], len(training)) - frequency[rows, None]) * scales[:, None]
            slopes = _ridge_slopes(x, labels.values, contrasts if design.on_contrasts else None)
            model_coefficients[rows] = slopes * scales / ((slopes @ x).std() or 1)
        return cls(coefficients, -coefficients @ frequency)

    def scores(self, content: Bits) -> Floats:
        """Return a column of scores for each model, given a packed row for each organism."""
        size, weights = self.coefficients.shape[1], self.coefficients.T
        batches = row_batches(content, 256)
        parts = [unpack(batch, size).astype(np.float32) @ weights for batch in batches]
        return np.asarray(np.concatenate(parts) + self.intercepts)

    def blend(self, out_of_fold: Floats, in_sample: Floats, y: Array) -> "LinearModels":
        """Combine these models into one, which predicts the log odds of y, or y if it is a number.

        The weights are fitted to `out_of_fold` scores, which is stacking (Wolpert 1992) and, for
        yes or no, also the calibration of Platt (1999). The intercept is fitted to these models'
        own `in_sample` scores, because the offset of a few held-out clades is mostly chance.
        Both arrays have a row for each entry of y and a column for each model.
        """
        is_binary = y.dtype == bool
        prior_shares = np.array([design.prior_share for design in MODEL_DESIGNS])
        if is_binary:
            # Platt's targets keep a perfect score on few organisms from being read as certainty.
            target = np.where(y, (y.sum() + 1) / (y.sum() + 2), 1 / ((~y).sum() + 2))
            unit, usual_slope = 1.0, _USUAL_BINARY_SLOPE
        else:
            unit, usual_slope = float(y.std()) or 1.0, _USUAL_NUMERIC_SLOPE
            target = (y - y.mean()) / unit

        def loss(parameters: Floats) -> float:
            weights, offset = parameters[:-1], parameters[-1]
            fit, slope = out_of_fold @ weights + offset, weights.sum()
            losses = np.logaddexp(0, fit) - target * fit if is_binary else (fit - target) ** 2 / 2
            penalty = _SHARE_PENALTY * ((weights / (slope + 1e-6) - prior_shares) ** 2).sum()
            return float(losses.sum() + penalty + _SLOPE_PENALTY * min(slope - usual_slope, 0) ** 2)

        bounds = [*[(0, None)] * len(MODEL_DESIGNS), (None, None)]
        start = np.append(usual_slope * prior_shares, 0)
        weights = unit * minimize(loss, start, bounds=bounds).x[:-1]
        intercept = y.mean()
        if is_binary:
            log_odds, mean_label = in_sample @ weights, target.mean()
            intercept = brentq(lambda shift: expit(log_odds + shift).mean() - mean_label, -1e3, 1e3)
        coefficients = (weights[None] @ self.coefficients).astype(np.float32)
        return LinearModels(coefficients, np.array([weights @ self.intercepts + intercept]))


def _ridge_slopes(x: Floats, y: Array, contrasts: Contrasts | None) -> Floats:
    """Return the slope of y on each row of x, which has a column for each organism.

    With `contrasts`, the regression is linear, and its penalty is the mean squared length of a
    column of the contrasts of x. Without them it is logistic for booleans, with both classes
    weighted equally, and linear for numbers.
    """
    if contrasts is None and y.dtype == bool:
        # Weighting every organism by the prior variance divides the default penalty by it. The
        # parameter for the penalty is avoided, because its name depends on scikit-learn's version.
        model = LogisticRegression(tol=1e-3, max_iter=1000, class_weight="balanced")
        return np.ravel(model.fit(x.T, y, sample_weight=np.full(len(y), _PRIOR_VARIANCE)).coef_)
    y, penalty = (y - y.mean()).astype(np.float32), 1 / _PRIOR_VARIANCE
    if contrasts:
        x, y = contrasts(x), contrasts(y[None])[0]
        penalty = float((x**2).sum()) / len(y)
    return np.ravel(Ridge(penalty, fit_intercept=False).fit(x.T.astype(float), y).coef_)


def _absolute_deviates(patterns: Bits, contrasts: Contrasts, trait: Array) -> Floats:
    """Return |z| for the association of each pattern with a trait, beyond descent."""
    target = to_strips(normalise(contrasts(trait[None])))
    products = [contrasts.sum_products(batch, target) for batch in row_batches(patterns)]
    # These are the sums of x * y and of (x * y) ** 2. Axis 1 of `target` runs over the contrasts.
    correlation, sum_squares = np.concatenate(products, axis=1)[:, :, 0]
    return np.asarray(np.abs(bennett_z_score(correlation, sum_squares, 1 / target.shape[1])), float)
