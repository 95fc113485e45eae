"""The plots that `evaluate` draws for runs of `pairs`.

Each function saves its plot as SVG and PNG, at `stem`, which is the path without an extension.
"""

from pathlib import Path

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import MaxNLocator, NullFormatter, PercentFormatter, StrMethodFormatter

from phylomotif.outputs import figures

#: The width and the height of each plot.
_INCHES = (5.5, 3.6)


def _plain_numbers(axis: Axis) -> None:
    """Label a logarithmic axis with plain numbers, not with powers of ten."""
    axis.set_major_formatter(StrMethodFormatter("{x:,.10g}"))
    axis.set_minor_formatter(NullFormatter())


def _plot_by_rank(axes: Axes, table: pd.DataFrame, line_column: str, y_column: str) -> None:
    """Draw a line, and its level by chance, for each run and each value of `line_column`."""
    lines = []
    for names, rows in table.groupby([c for c in ("run", line_column) if c in table], sort=False):
        label = figures.short_label(", ".join(map(str, names)), 50)
        lines += axes.plot(rows["pairs"], rows[y_column], "o-", markersize=3, label=label)
        axes.axhline(rows["chance"].iloc[0], color=lines[-1].get_color(), linestyle=":")
    axes.set(xscale="log", ylim=(0, None))
    _plain_numbers(axes.xaxis)
    axes.legend(handles=lines, title="Dotted: by chance")


def plot_precision(table: pd.DataFrame, stem: Path, title: str) -> None:
    """Plot the share of the best pairs that have a pathway, or a GO process, in common."""
    with figures.saved_axes(stem, _INCHES) as axes:
        _plot_by_rank(axes, table, "truth", "precision")
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.set(title=title, xlabel="First pairs of annotated families")
        axes.set_ylabel("Pairs that share a term")


def plot_network_scores(table: pd.DataFrame, stem: Path, title: str) -> None:
    """Plot the mean score that each network gives to the best pairs."""
    with figures.saved_axes(stem, _INCHES) as axes:
        _plot_by_rank(axes, table, "network", "mean_score")
        axes.set(title=title, xlabel="First pairs of families in the network")
        axes.set_ylabel("Mean score (0 to 1000)")


def plot_degrees(table: pd.DataFrame, stem: Path, title: str) -> None:
    """Plot how many families have each number of partners among the best pairs."""
    runs = list(table.groupby("run", sort=False)) if "run" in table else [("", table)]
    # Each pair adds one to the degrees of two families.
    n_pairs = max((rows["degree"] * rows["families"]).sum() // 2 for _, rows in runs)
    with figures.saved_axes(stem, _INCHES) as axes:
        for name, rows in runs:
            axes.plot(rows["degree"], rows["families"], "o", markersize=3, label=name)
        if len(runs) > 1:
            axes.legend()
        # The axis starts below 1, so that the point for a single family is not cut off.
        axes.set(title=title, yscale="log", ylim=(0.7, None), ylabel="Families")
        axes.set_xlabel(f"Partners among the first {n_pairs:,} pairs")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        _plain_numbers(axes.yaxis)
