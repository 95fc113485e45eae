"""Plots of the checks on a triplets run."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter, PercentFormatter, StrMethodFormatter

from phylomotif.outputs import figures

_COLOURS = {"balanced": figures.BLUE, "raw": figures.ORANGE, "tree": figures.GREEN}

#: A share of fewer annotated triplets is mostly noise, so it is drawn hollow and not joined.
_FEW = 30


def _panels(table: pd.DataFrame, stem: Path) -> Iterator[tuple[Axes, pd.DataFrame]]:
    """One panel of shares for each truth; the figure is saved after the last."""
    groups = list(table.groupby("truth", sort=False))
    with figures.styled():
        figure = Figure(figsize=(4.5 * max(len(groups), 1), 3.4), layout="constrained")
        for i, (truth, rows) in enumerate(groups, 1):
            axes = figure.add_subplot(1, len(groups), i)
            yield axes, rows
            axes.axhline(rows["chance"].iloc[0], color="grey", linestyle=":", label="chance")
            axes.set_ylabel(f"Triplets that share a {truth}")
            axes.set_ylim(bottom=0)
            axes.yaxis.set_major_formatter(PercentFormatter(1))
            axes.legend()
        if not groups:
            figure.text(0.5, 0.5, "No annotated triplets", ha="center")
        figures.save(figure, stem)


def _line(axes: Axes, x: "pd.Series[float]", rows: pd.DataFrame, label: str) -> None:
    colour, few = _COLOURS[label.split()[0]], rows["annotated"] < _FEW
    axes.plot(x[~few], rows["share"][~few], "o-", color=colour, markersize=4, label=label)
    axes.plot(x[few], rows["share"][few], "o", color=colour, markersize=4, fillstyle="none")


def plot_by_delta_u(table: pd.DataFrame, stem: Path) -> None:
    """The share with a common term in each bin of ΔU, balanced against raw."""
    for axes, rows in _panels(table, stem):
        for scores, line in rows.groupby("scores"):
            _line(axes, line["from_delta_u"] + 0.025, line, str(scores))
        axes.set_xlabel(f"ΔU (hollow: under {_FEW} annotated triplets)")


def plot_by_rank(table: pd.DataFrame, stem: Path) -> None:
    """The share with a common term among the first triplets of each ranking."""
    for axes, rows in _panels(table, stem):
        for ranking, line in rows.groupby("ranking"):
            _line(axes, line["annotated"], line, str(ranking))
        axes.set_xscale("log")
        axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,g}"))
        axes.xaxis.set_minor_formatter(NullFormatter())
        axes.set_xlabel("First annotated triplets")


def plot_stability(table: pd.DataFrame, stem: Path) -> None:
    """The range of ΔU of the best triplets over resamples, and how often they stay the best."""
    rows = range(len(table))
    with figures.styled():
        figure = Figure(figsize=(9, 1.2 + 0.3 * len(table)), layout="constrained")
        left = figure.add_subplot(1, 2, 1)
        right = figure.add_subplot(1, 2, 2, sharey=left)
        left.hlines(rows, table["delta_u_low"], table["delta_u_high"], color=figures.SKY, lw=4)
        left.plot(table["delta_u"], rows, "o", color=figures.BLUE)
        left.set_yticks(rows, [figures.label(rule, 60) for rule in table["rule"]])
        left.invert_yaxis()
        left.set_xlabel("ΔU, and its 5% to 95% range")
        right.barh(rows, table["in_top_ten"], color=figures.BLUE)
        right.set_xlim(0, 1)
        right.xaxis.set_major_formatter(PercentFormatter(1))
        right.tick_params(labelleft=False)
        right.set_xlabel("Resamples in the top ten")
        figures.save(figure, stem)


def plot_types(table: pd.DataFrame, stem: Path) -> None:
    """The triplets of each type in each bin of ΔU."""
    with figures.panel(stem, (6, 3.6)) as axes:
        for i, (name, counts) in enumerate(table.set_index("from_delta_u").items()):
            axes.plot(
                counts.index + 0.025,
                counts,
                "o-" if i < 7 else "s--",
                markersize=3,
                label=str(name)[-1],
            )
        axes.set(xlabel="ΔU", ylabel="Triplets", yscale="symlog")
        axes.yaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
        axes.legend(title="Type", ncols=2)


def plot_most(table: pd.DataFrame, stem: Path, *, by: str) -> None:
    """The genes or terms with the most triplets."""
    figures.bars(table.head(_FEW).set_index(by)["triplets"], stem, "Triplets")


def plot_p_values(table: pd.DataFrame, stem: Path) -> None:
    """The real and the shuffled triplets that reach each ΔU."""
    with figures.panel(stem, (5.5, 3.6)) as axes:
        for column, label in (("triplets", "real profiles"), ("shuffled", "shuffled profiles")):
            axes.plot(table["from_delta_u"], table[column], "o-", markersize=3, label=label)
        axes.set(xlabel="ΔU", ylabel="Triplets that reach it", yscale="symlog")
        axes.yaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
        axes.legend()
