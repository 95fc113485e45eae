"""Plots of the checks on a modules run."""

from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.ticker import PercentFormatter

from phylomotif.outputs import figures

_MOST_BARS = 30


def plot_resampling(table: pd.DataFrame, stem: Path) -> None:
    """How often the best modules stay among the first ten."""
    with figures.panel(stem, (7, 1.2 + 0.3 * len(table))) as axes:
        for column, label, colour in (
            ("overlaps", "half its families", figures.SKY),
            ("in_top_ten", "itself", figures.BLUE),
        ):
            axes.barh(range(len(table)), table[column], color=colour, label=label)
        axes.set_yticks(range(len(table)), [figures.label(genes, 45) for genes in table["genes"]])
        axes.set(xlim=(0, 1), xlabel="Resamples with the module in their top ten")
        axes.xaxis.set_major_formatter(PercentFormatter(1))
        axes.invert_yaxis()
        axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2)


def plot_grid(table: pd.DataFrame, stem: Path) -> None:
    """The modules at each (α, β)."""
    cells = table.pivot_table("modules", "beta", "alpha")
    with figures.panel(stem, (5.5, 4.2)) as axes:
        mesh = axes.pcolormesh(cells.columns, cells.index, np.log10(cells + 1), shading="nearest")
        axes.figure.colorbar(mesh, label="log10 (modules + 1)")
        axes.set(xlabel="α, the fewest positive carriers", ylabel="β, the most negative carriers")


def plot_dense(table: pd.DataFrame, stem: Path) -> None:
    """The families that DENSE adds in the most organisms."""
    shown = table.head(_MOST_BARS).set_index("gene")["organisms"]
    figures.bars(shown, stem, "Positive organisms in which DENSE adds the family")
