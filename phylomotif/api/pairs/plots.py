"""Plots of the checks on a pairs run."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import MaxNLocator, NullFormatter, PercentFormatter, StrMethodFormatter

from phylomotif.outputs import figures


@contextmanager
def _panel(stem: Path, title: str) -> Iterator[Axes]:
    with figures.panel(stem, (5.5, 3.6)) as axes:
        axes.set_title(title)
        yield axes


def _plain_ticks(axis: Axis) -> None:
    axis.set_major_formatter(StrMethodFormatter("{x:,.10g}"))
    axis.set_minor_formatter(NullFormatter())


def _by_rank(axes: Axes, table: pd.DataFrame, group: str, column: str) -> None:
    lines = []
    for names, rows in table.groupby([c for c in ("run", group) if c in table], sort=False):
        label = figures.label(", ".join(map(str, names)), 50)
        lines += axes.plot(rows["pairs"], rows[column], "o-", markersize=3, label=label)
        axes.axhline(rows["chance"].iloc[0], color=lines[-1].get_color(), linestyle=":")
    axes.set_xscale("log")
    _plain_ticks(axes.xaxis)
    axes.set_ylim(bottom=0)
    axes.legend(handles=lines, title="Dotted: by chance")


def plot_precision(table: pd.DataFrame, stem: Path, title: str) -> None:
    """The share of the best pairs that have a pathway, or a GO process, in common."""
    with _panel(stem, title) as axes:
        _by_rank(axes, table, "truth", "precision")
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.set(xlabel="First pairs of annotated families", ylabel="Pairs that share a term")


def plot_network_scores(table: pd.DataFrame, stem: Path, title: str) -> None:
    """The mean score of the best pairs in each network."""
    with _panel(stem, title) as axes:
        _by_rank(axes, table, "network", "mean_score")
        axes.set(xlabel="First pairs of families in the network", ylabel="Mean score (0 to 1000)")


def plot_degrees(table: pd.DataFrame, stem: Path, title: str) -> None:
    """How many families have each number of partners among the best pairs."""
    runs = list(table.groupby("run", sort=False)) if "run" in table else [("", table)]
    pairs = max((rows["degree"] * rows["families"]).sum() // 2 for _, rows in runs)
    with _panel(stem, title) as axes:
        for name, rows in runs:
            axes.plot(rows["degree"], rows["families"], "o", markersize=3, label=name)
        if len(runs) > 1:
            axes.legend()
        axes.set(yscale="log", ylim=(0.7, None), ylabel="Families")
        axes.set_xlabel(f"Partners among the first {pairs:,} pairs")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        _plain_ticks(axes.yaxis)
