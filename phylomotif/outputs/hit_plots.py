"""The figures of a modules run: a system's network, its gene order, and the null distribution.

The bare numbers here are sizes and offsets, which affect only the look of a figure.
"""

from collections.abc import Mapping, Sequence
from functools import partial

import networkx as nx
import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, Polygon

from phylomotif.outputs import figures
from phylomotif.outputs.figures import BLUE, SKY, VERMILION
from phylomotif.outputs.hits import Hit
from phylomotif.outputs.presence_plot import MAX_FAMILIES_DRAWN

_GREY = "#D0D0D0"
#: The figure of gene order shows this many consecutive genes. The value is a choice of layout.
_WINDOW_GENES = 24
#: An organism's name, and its genes from `densest_window`.
Window = tuple[str, pd.DataFrame]


def draw_network(hit: Hit, edges: pd.DataFrame) -> Figure:
    """Draw a hit's families, joined by lines that widen with the organisms that link them.

    Each row of `edges` has two families, `a` and `b`, and the number of `organisms` that link them.
    Only the first `MAX_FAMILIES_DRAWN` families are drawn.
    """
    labels = dict(zip(hit.families[:MAX_FAMILIES_DRAWN], hit.labels, strict=False))
    edges = edges[edges["a"].isin(labels) & edges["b"].isin(labels)]
    max_organisms = max(edges["organisms"], default=1)
    graph = nx.Graph()
    graph.add_nodes_from(labels)
    shares = edges["organisms"] / max_organisms
    graph.add_weighted_edges_from(zip(edges["a"], edges["b"], shares, strict=True))
    # The strongest link gets the length 1 and a weak one nearly 3, which keeps the labels apart.
    paths = dict(nx.shortest_path_length(graph, weight=lambda a, b, edge: 3 - 2 * edge["weight"]))
    unconnected = 1 + max(max(lengths.values()) for lengths in paths.values())
    distances = {a: {b: paths[a].get(b, unconnected) for b in labels} for a in labels}
    layout = nx.kamada_kawai_layout(graph, distances)

    inches = min(7.0, 1.6 + 0.8 * len(labels) ** 0.5)
    figure, axes = figures.new_figure(1.45 * inches, inches + 0.5)
    weights = np.array([weight for _, _, weight in graph.edges(data="weight")])
    if len(weights):
        widths, alphas = 0.3 + 3 * weights, 0.1 + 0.7 * weights
        nx.draw_networkx_edges(graph, layout, ax=axes, width=widths, alpha=alphas, edge_color=BLUE)
    box = {"boxstyle": "round,pad=0.25", "facecolor": "white", "edgecolor": BLUE}
    for family, (x, y) in layout.items():
        text = figures.short_label(labels[family], 20)
        axes.text(x, y, text, ha="center", va="center", fontsize=8, bbox=box)
    axes.set(xlim=(-1.2, 1.2), ylim=(-1.15, 1.15))
    axes.set_axis_off()
    keys = []  # The legend shows the strongest link, and one of a quarter as many organisms.
    for organisms in sorted({max(max_organisms // 4, 1), max_organisms}):
        width, alpha = 0.3 + 3 * organisms / max_organisms, 0.1 + 0.7 * organisms / max_organisms
        keys.append(Line2D([], [], color=BLUE, lw=width, alpha=alpha, label=f"{organisms:,}"))
    figure.legend(handles=keys, title="linked in organisms", loc="outside lower center", ncols=2)
    return figure


def densest_window(proteins: pd.DataFrame, families: Sequence[str]) -> pd.DataFrame:
    """Return the window of `_WINDOW_GENES` consecutive genes with the most genes of these families.

    `proteins` is a table like `Genome.proteins`. The result is its rows in the window, which is
    centred on the families' genes and does not wrap around a circular contig. The new column `slot`
    numbers the places in the window from 0. The result is empty if no gene of these families has a
    position.
    """
    if "position" not in proteins or "contig" not in proteins:
        return proteins.iloc[:0]
    placed = proteins.dropna(subset=["contig", "position"])
    members = placed[[not set(ids).isdisjoint(families) for ids in placed["families"]]]
    best_count, window = 0, placed.iloc[:0]
    for contig, genes in members.groupby("contig"):
        positions = np.sort(genes["position"].to_numpy(int))
        # A window that starts at member i holds the members from i up to, but without, ends[i].
        ends = np.searchsorted(positions, positions + _WINDOW_GENES)
        first = int((ends - np.arange(len(positions))).argmax())
        if ends[first] - first > best_count:
            best_count = ends[first] - first
            start = (positions[first] + positions[ends[first] - 1] - _WINDOW_GENES) // 2 + 1
            slot = placed["position"].astype(int) - start
            is_inside = (placed["contig"] == contig) & slot.between(0, _WINDOW_GENES - 1)
            window = placed.assign(slot=slot)[is_inside]
    return window


def draw_gene_order(hit: Hit, windows: Sequence[Window], labels: Mapping[str, str]) -> Figure:
    """Draw a row of genes for each of several organisms, with the hit's genes in blue.

    `labels` has the display names of families by id. A gene points along its strand if known.
    """
    figure, axes = figures.new_figure(10, 0.7 + 0.85 * len(windows))
    for row, (_, genes) in enumerate(windows):
        axes.plot([-0.6, _WINDOW_GENES - 0.4], [-row, -row], color=_GREY, linewidth=1, zorder=0)
        for gene in genes.drop_duplicates("slot").to_dict("records"):
            members = [family for family in gene["families"] if family in hit.families]
            # A gene is an arrow with five corners, or a rectangle if it has no direction.
            direction = {"+": 1, "-": -1}.get(str(gene.get("strand")), 0)
            shoulder = 0.25 if direction else 0.45
            x = np.array([-0.45, shoulder, 0.45, shoulder, -0.45]) * (direction or 1) + gene["slot"]
            y = np.array([-0.1, -0.1, 0, 0.1, 0.1]) - row
            axes.add_patch(Polygon(np.column_stack([x, y]), facecolor=BLUE if members else _GREY))
            name = "+".join(labels.get(family, family) for family in members or gene["families"])
            text, colour = figures.short_label(name, 14), "black" if members else "#666666"
            axes.text(gene["slot"] - 0.2, 0.14 - row, text, rotation=40, fontsize=7, color=colour)
    organism_labels = [figures.short_label(name, 45) for name, _ in windows]
    axes.set_yticks(-np.arange(len(windows)), organism_labels, style="italic")
    axes.set(xticks=[], xlim=(-0.7, _WINDOW_GENES + 0.4), ylim=(0.7 - len(windows), 0.7))
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    keys = [Patch(color=BLUE, label=f"of the {hit.kind}"), Patch(color=_GREY, label="other gene")]
    figure.legend(handles=keys, loc="outside lower center", ncols=2)
    return figure


def draw_null_distribution(
    null_maxima: Sequence[float], observed: Sequence[float], level: float
) -> Figure:
    """Draw a histogram of the modules' `observed` statistics over that of the null distribution.

    `null_maxima` has the best statistic that each null trait reached. A dashed line marks their 1 -
    `level` quantile, at which the adjusted p-value is about `level`.
    """
    figure, axes = figures.new_figure(7, 2.6)
    bins = np.histogram_bin_edges([*null_maxima, *observed], 60).tolist()
    histogram = partial(axes.hist, bins=bins, histtype="stepfilled")
    histogram(null_maxima, color=SKY, label="best candidate of each trait with no cause")
    if len(observed):
        histogram(observed, color=VERMILION, alpha=0.8, label="modules of the real trait")
        tip, arrow = (max(observed), 0), {"arrowstyle": "->"}
        note = axes.annotate("best", tip, (0, 25), textcoords="offset points", arrowprops=arrow)
        note.set_horizontalalignment("center")
    cutoff = float(np.quantile(null_maxima, 1 - level))
    axes.axvline(cutoff, color="black", ls="--", linewidth=1, label=f"adjusted p = {level:g}")
    axes.set(xlabel="statistic", ylabel="count")
    axes.legend()
    return figure
