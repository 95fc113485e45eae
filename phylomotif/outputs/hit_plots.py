"""The figures of a modules run: presence on the tree, family network, gene order and the null."""

from collections.abc import Mapping, Sequence
from itertools import groupby

import networkx as nx
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch, Polygon
from matplotlib.transforms import offset_copy

from phylomotif.compute.arrays import Ints
from phylomotif.data.dataset import Dataset
from phylomotif.data.tree import Tree
from phylomotif.outputs import figures
from phylomotif.outputs.figures import BLUE, GREEN, ORANGE, SKY, VERMILION
from phylomotif.outputs.hits import Hit

_ABSENT, _OTHER = "#F2F2F2", "#D0D0D0"
#: The most families in one figure, and genes in one stretch of a genome.
MOST_FAMILIES, STRETCH = 60, 24


def presence(hit: Hit, dataset: Dataset, tree: Tree) -> Figure:
    """The tree over the trait, the carriers and each family's presence."""
    (trait,), order = dataset.traits, tree.tip_order()
    present = hit.present[:MOST_FAMILIES]
    grid = np.vstack([trait.positive * 1, hit.carriers * 2, np.full(len(order), 4), present * 3])
    height = 0.15 * len(grid)
    figure = Figure(figsize=(10, 2.6 + height))
    above, axes = figure.subplots(2, sharex=True, height_ratios=(1.3, height))
    _draw_tree(above, tree, order)
    colours = ListedColormap([_ABSENT, ORANGE, GREEN, BLUE, "white"])
    axes.imshow(grid[:, order], colours, aspect="auto", interpolation="none", vmin=0, vmax=4)
    names = [trait.caption, "carrier", "", *hit.labels[:MOST_FAMILIES]]
    axes.set_yticks(range(len(grid)), map(figures.label, names), fontsize=8)
    axes.set_xticks([])
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    _name_lineages(axes, dataset.organisms["phylum"].astype("str").fillna("").iloc[order].tolist())
    keys = {"has the trait": ORANGE, f"carries the {hit.kind}": GREEN, "family present": BLUE}
    handles = [Patch(color=colour, label=label) for label, colour in keys.items()]
    figure.legend(handles=handles, loc="outside upper center", ncols=3)
    return figure


def _draw_tree(axes: Axes, tree: Tree, order: Ints) -> None:
    depth, x = tree.depths(), np.argsort(order).tolist()
    for children in tree.children()[len(order) :]:
        below = [x[child] for child in children]
        x.append((min(below) + max(below)) / 2)
    at, up, gap = np.array(x), tree.parent[:-1], np.full(len(x) - 1, np.nan)
    axes.plot(
        np.column_stack([at[:-1], at[:-1], at[up], gap]).ravel(),
        -np.column_stack([depth[:-1], depth[up], depth[up], gap]).ravel(),
        color="#444444",
        linewidth=0.5,
    )
    axes.set_axis_off()


def _name_lineages(axes: Axes, lineage: list[str]) -> None:
    """Underline and name the long stretches of one phylum. Unknown organisms break none."""
    known = [(j, name) for j, name in enumerate(lineage) if name]
    below = offset_copy(
        axes.get_xaxis_transform(), axes.get_figure(root=True), y=-4, units="points"
    )
    centres = {}
    for name, members in groupby(known, key=lambda item: item[1]):
        columns = [j for j, _ in members]
        if len(columns) >= 0.03 * len(lineage):
            ends = (columns[0], columns[-1])
            axes.plot(ends, (0, 0), color="black", linewidth=2, transform=below, clip_on=False)
            centres[sum(ends) / 2] = figures.label(name, 20)
    axes.set_xticks(list(centres), centres.values(), rotation=30, ha="right", fontsize=8)
    axes.tick_params(axis="x", pad=7)


def network(hit: Hit) -> Figure:
    """The families, joined by lines that widen with the organisms in which they are linked."""
    labels = dict(zip(hit.families[:MOST_FAMILIES], hit.labels, strict=False))
    edges = hit.edges[hit.edges["a"].isin(labels) & hit.edges["b"].isin(labels)]
    most = max(edges["organisms"], default=1)
    graph = nx.Graph()
    graph.add_nodes_from(labels)
    graph.add_weighted_edges_from(
        zip(edges["a"], edges["b"], edges["organisms"] / most, strict=True)
    )
    # Linked families lie at distances from 1 to 3, which keeps the labels apart.
    lengths = dict(nx.shortest_path_length(graph, weight=lambda a, b, e: 3 - 2 * e["weight"]))
    apart = 1 + max(max(row.values()) for row in lengths.values())
    at = nx.kamada_kawai_layout(
        graph, {a: {b: lengths[a].get(b, apart) for b in labels} for a in labels}
    )
    side = min(7.0, 1.6 + 0.8 * len(labels) ** 0.5)
    figure = Figure(figsize=(1.45 * side, side))
    axes = figure.subplots()
    weights = [weight for _, _, weight in graph.edges(data="weight")]
    if weights:
        widths, shades = [0.3 + 3 * w for w in weights], [0.1 + 0.7 * w for w in weights]
        nx.draw_networkx_edges(graph, at, ax=axes, width=widths, alpha=shades, edge_color=BLUE)
    box = {"boxstyle": "round,pad=0.25", "facecolor": "white", "edgecolor": BLUE}
    for family, (x, y) in at.items():
        axes.text(
            x, y, figures.label(labels[family], 16), ha="center", va="center", fontsize=8, bbox=box
        )
    axes.set(xlim=(-1.2, 1.2), ylim=(-1.15, 1.15))
    axes.set_axis_off()
    return figure


def richest_stretch(proteins: pd.DataFrame, families: Sequence[str]) -> pd.DataFrame:
    """The `STRETCH` positions of a genome that hold the most of these families' genes."""
    if "position" not in proteins or "contig" not in proteins:
        return proteins.iloc[:0]
    placed = proteins.dropna(subset=["contig", "position"])
    members = placed[[not set(own).isdisjoint(families) for own in placed["families"]]]
    best, stretch = 0, placed.iloc[:0]
    for contig, own in members.groupby("contig"):
        positions = np.sort(own["position"].to_numpy(int))
        reach = np.searchsorted(positions, positions + STRETCH)
        first = int((reach - np.arange(len(positions))).argmax())
        if reach[first] - first > best:
            best = reach[first] - first
            start = (positions[first] + positions[reach[first] - 1] - STRETCH) // 2 + 1
            slot = placed["position"].astype(int) - start
            stretch = placed.assign(slot=slot)[
                (placed["contig"] == contig) & slot.between(0, STRETCH - 1)
            ]
    return stretch


def neighbourhoods(
    hit: Hit, stretches: Sequence[tuple[str, pd.DataFrame]], labels: Mapping[str, str]
) -> Figure:
    """One row of genes for each named organism. Genes point along their strand where known."""
    figure = Figure(figsize=(10, 0.4 + 0.85 * len(stretches)))
    axes = figure.subplots()
    for row, (_, genes) in enumerate(stretches):
        axes.plot([-0.6, STRETCH - 0.4], [-row, -row], color=_OTHER, linewidth=1, zorder=0)
        for gene in genes.drop_duplicates("slot").to_dict("records"):
            own = [family for family in gene["families"] if family in hit.families]
            tip = {"+": 1, "-": -1}.get(str(gene.get("strand")), 0)
            x = np.array([-0.45, 0.25 if tip else 0.45, 0.45, 0.25 if tip else 0.45, -0.45])
            y = np.array([-0.1, -0.1, 0, 0.1, 0.1]) - row
            outline = np.column_stack([gene["slot"] + x * (tip or 1), y])
            axes.add_patch(Polygon(outline, facecolor=BLUE if own else _OTHER))
            name = "+".join(labels.get(family, family) for family in own or gene["families"])
            axes.text(
                gene["slot"] - 0.2,
                0.14 - row,
                figures.label(name, 10),
                rotation=40,
                fontsize=7,
                color="black" if own else "#666666",
            )
    axes.set_yticks(-np.arange(len(stretches)), [figures.label(name, 34) for name, _ in stretches])
    axes.set(xticks=[], xlim=(-0.7, STRETCH + 0.4), ylim=(0.7 - len(stretches), 0.7))
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    return figure


def against_null(null_maxima: Sequence[float], observed: Sequence[float], level: float) -> Figure:
    """The stored modules' statistics beside the best statistic of each simulated trait."""
    figure = Figure(figsize=(7, 2.6))
    axes = figure.subplots()
    bins = np.histogram_bin_edges([*null_maxima, *observed], 60).tolist()
    axes.hist(null_maxima, bins, color=SKY, label="best candidate of each trait with no cause")
    if len(observed):
        axes.hist(observed, bins, color=VERMILION, alpha=0.8, label="modules of the real trait")
        axes.annotate(
            "best",
            (max(observed), 0),
            (0, 25),
            textcoords="offset points",
            ha="center",
            arrowprops={"arrowstyle": "->"},
        )
    cut = float(np.quantile(null_maxima, 1 - level))
    axes.axvline(cut, color="black", linestyle="--", linewidth=1, label=f"adjusted p = {level:g}")
    axes.set(xlabel="statistic", ylabel="count")
    axes.legend()
    return figure
