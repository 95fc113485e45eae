"""The plots that `evaluate` draws for a run of `triplets`.

Each function saves its plot as SVG and PNG, at `stem`, which is the path without an extension.
"""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter, PercentFormatter, StrMethodFormatter

from phylomotif.analysis.triplets.evaluation import BINS_PER_UNIT
from phylomotif.outputs import figures

#: A line's colour goes by the first word of its label.
_COLOURS = {"balanced": figures.BLUE, "raw": figures.ORANGE, "tree": figures.GREEN}
#: A share among fewer annotated triplets than this is mostly noise, so its point is drawn hollow
#: and is left out of the line.
_MIN_ANNOTATED = 30
#: A bar chart shows at most this many genes or annotations, so that its labels stay legible.
_MAX_BARS = 30
#: A point is drawn in the middle of its bin of ΔU.
_HALF_BIN = 0.5 / BINS_PER_UNIT


def _share_panels(table: pd.DataFrame, stem: Path) -> Iterator[tuple[Axes, pd.DataFrame]]:
    """Yield a panel, with its rows, for each source of annotations, which `truth` names.

    Each panel is finished once the caller has drawn in it, and the figure is saved after the last.
    """
    sources = list(table.groupby("truth", sort=False))
    with figures.styled():
        figure = Figure(figsize=(4.5 * max(len(sources), 1), 3.4), layout="constrained")
        for i, (source, rows) in enumerate(sources, 1):
            axes = figure.add_subplot(1, len(sources), i)
            yield axes, rows
            axes.axhline(rows["chance"].iloc[0], color="grey", linestyle=":", label="chance")
            axes.set(ylabel=f"Triplets that share a {source}", ylim=(0, None))
            axes.yaxis.set_major_formatter(PercentFormatter(1))
            axes.legend()
        if not sources:
            figure.text(0.5, 0.5, "No annotated triplets", ha="center")
        figures.save(figure, stem)


def _share_line(axes: Axes, x: "pd.Series[float]", rows: pd.DataFrame, label: str) -> None:
    """Draw the column `share` of these rows against `x`."""
    is_noisy = rows["annotated"] < _MIN_ANNOTATED
    plot = partial(axes.plot, color=_COLOURS[label.split()[0]], markersize=4)
    plot(x[~is_noisy], rows["share"][~is_noisy], "o-", label=label)
    plot(x[is_noisy], rows["share"][is_noisy], "o", fillstyle="none")


def _plot_share_by_delta_u(table: pd.DataFrame, stem: Path) -> None:
    """Plot the share of triplets that share an annotation, by bin of balanced and raw ΔU."""
    for axes, rows in _share_panels(table, stem):
        for weighting, line in rows.groupby("scores"):
            _share_line(axes, line["from_delta_u"] + _HALF_BIN, line, str(weighting))
        axes.set_xlabel(f"ΔU (hollow: under {_MIN_ANNOTATED} annotated triplets)")


def _plot_share_by_rank(table: pd.DataFrame, stem: Path) -> None:
    """Plot the share of triplets that share an annotation, among the best of each ranking."""
    for axes, rows in _share_panels(table, stem):
        for ranking, line in rows.groupby("ranking"):
            _share_line(axes, line["annotated"], line, str(ranking))
        axes.set(xscale="log", xlabel="First annotated triplets")
        axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,g}"))
        axes.xaxis.set_minor_formatter(NullFormatter())


def _plot_stability(table: pd.DataFrame, stem: Path) -> None:
    """Plot the range of the best triplets' ΔU over the samples, and how often they stay on top."""
    rows = range(len(table))
    with figures.styled():
        figure = Figure(figsize=(9, 1.2 + 0.3 * len(table)), layout="constrained")
        left = figure.add_subplot(1, 2, 1, xlabel="ΔU, and its 5% to 95% range")
        left.hlines(rows, table["delta_u_low"], table["delta_u_high"], color=figures.SKY, lw=4)
        left.plot(table["delta_u"], rows, "o", color=figures.BLUE)
        right = figure.add_subplot(1, 2, 2, sharey=left)
        left.set_yticks(rows, [figures.short_label(rule, 60) for rule in table["rule"]])
        left.invert_yaxis()
        right.barh(rows, table["in_top_ten"], color=figures.BLUE)
        right.set(xlim=(0, 1), xlabel="Resamples in the top ten")
        right.xaxis.set_major_formatter(PercentFormatter(1))
        right.tick_params(labelleft=False)
        figures.save(figure, stem)


def _plot_types(table: pd.DataFrame, stem: Path) -> None:
    """Plot the number of triplets of each type in each bin of ΔU."""
    with figures.saved_axes(stem, (6, 3.6)) as axes:
        for rule_type, (_, counts) in enumerate(table.set_index("from_delta_u").items(), 1):
            style = "s--" if rule_type == 8 else "o-"  # The eighth line repeats a colour.
            axes.plot(counts.index + _HALF_BIN, counts, style, markersize=3, label=str(rule_type))
        axes.set(xlabel="ΔU", ylabel="Triplets", yscale="symlog")
        axes.yaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
        axes.legend(title="Type", ncols=2)


def _plot_most_frequent(column: str, table: pd.DataFrame, stem: Path) -> None:
    """Plot the genes, or the annotations, that are in the most triplets."""
    figures.save_bar_chart(table.head(_MAX_BARS).set_index(column)["triplets"], stem, "Triplets")


def _plot_p_values(table: pd.DataFrame, stem: Path) -> None:
    """Plot how many real and how many shuffled triplets reach each ΔU."""
    with figures.saved_axes(stem, (5.5, 3.6)) as axes:
        for column, label in (("triplets", "real profiles"), ("shuffled", "shuffled profiles")):
            axes.plot(table["from_delta_u"], table[column], "o-", markersize=3, label=label)
        axes.set(xlabel="ΔU", ylabel="Triplets that reach it", yscale="symlog")
        axes.yaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
        axes.legend()


#: The names of the tables, each with the function that plots it.
PLOTS: dict[str, Callable[[pd.DataFrame, Path], None]] = {
    "share-by-delta-u": _plot_share_by_delta_u,
    "share-by-rank": _plot_share_by_rank,
    "terms": partial(_plot_most_frequent, "term"),
    "types": _plot_types,
    "genes": partial(_plot_most_frequent, "gene"),
    "p-values": _plot_p_values,
    "stability": _plot_stability,
}
