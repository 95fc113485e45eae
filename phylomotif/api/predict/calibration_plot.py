"""Predicted chances against how often they came true."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure


def calibration_plot(curves: Mapping[str, Sequence[Sequence[float]]]) -> Figure:
    """Each curve has rows of a mean chance, the share that was true, and how many there were."""
    figure = Figure(figsize=(4.2, 4), layout="constrained")
    axes = figure.subplots()
    axes.plot((0, 1), (0, 1), color="black", linestyle=":", linewidth=1)
    for name, bins in curves.items():
        chance, share, size = np.array(bins).T
        error = np.sqrt(chance * (1 - chance) / size)
        axes.errorbar(
            chance, share, 1.96 * error, marker="o", markersize=4, linewidth=1, label=name
        )
    axes.set(xlabel="Predicted chance", ylabel="Share that came true", xlim=(0, 1), ylim=(0, 1))
    if len(curves) > 1:
        axes.legend()
    return figure
