"""The calibration plot: predicted probabilities against how often they came true."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure


def calibration_plot(curves: Mapping[str, Sequence[Sequence[float]]]) -> Figure:
    """Draw each named curve, which is a list of bins from `accuracy.calibration_bins`.

    A bin is its mean predicted probability, the share of its predictions that came true, and their
    number. The error bars are 95% intervals from the normal approximation to the binomial, with the
    variance that the predicted probability implies.
    """
    figure = Figure(figsize=(4.2, 4), layout="constrained")
    axes = figure.subplots()
    axes.plot((0, 1), (0, 1), color="black", linestyle=":", linewidth=1)
    for name, bins in curves.items():
        chance, observed, sizes = np.array(bins).T
        margin = 1.96 * np.sqrt(chance * (1 - chance) / sizes)
        axes.errorbar(chance, observed, margin, marker="o", markersize=4, linewidth=1, label=name)
    axes.set(xlabel="Predicted chance", ylabel="Share that came true", xlim=(0, 1), ylim=(0, 1))
    if len(curves) > 1:
        axes.legend()
    return figure
