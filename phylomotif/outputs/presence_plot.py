"""The figure of a hit on the tree, beside columns for the trait, the hit and each of its families.

Each organism is one row. All coordinates are inches from the top left corner of the tree, so that
text has the same size whatever the number of organisms. The bare numbers here are such lengths, or
sizes in points, and affect only the look of the figure.
"""

from itertools import groupby
from math import ceil, floor, log10
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, PathPatch
from matplotlib.path import Path

from phylomotif.compute.arrays import Bools
from phylomotif.data.dataset import LINEAGE_COLUMNS, Dataset
from phylomotif.descent.parsimony import ancestral_states
from phylomotif.outputs import figures
from phylomotif.outputs.figures import BLUE, GREEN, ORANGE, SKY, VERMILION
from phylomotif.outputs.hits import Hit
from phylomotif.outputs.text import organism_names
from phylomotif.outputs.tree_layout import TreeLayout

#: A figure draws at most `MAX_FAMILIES_DRAWN` families, and names every organism if there are at
#: most `MAX_ORGANISMS_NAMED`. At one line of text each, these take 6 inches across and 9 inches
#: down, which is about a page.
MAX_FAMILIES_DRAWN, MAX_ORGANISMS_NAMED = 60, 90
#: The size of text in points, and the inches that one line and one letter of it take.
_FONT_PT, _LINE_HEIGHT, _LETTER_WIDTH = 6.5, 0.1, 0.05
#: These are in inches. `_TREE_HEIGHT` applies only if not every organism is named.
_TREE_WIDTH, _TREE_HEIGHT, _MARGIN = 2.0, 7.0, 0.1
_LIGHT_GREY = "#EEEEEE"


class _RowLabel(NamedTuple):
    """The name of an organism or a clade, with the first and the last row that it covers."""

    text: str
    first: int
    last: int
    is_italic: bool


def draw_presence(hit: Hit, data: Dataset, tree: TreeLayout, *, name_all: bool = False) -> Figure:
    """Draw a hit on the tree, on one page. With `name_all`, draw as tall as all the names need."""
    (trait,) = data.traits
    n_tips = len(tree.order)
    is_named = name_all or n_tips <= MAX_ORGANISMS_NAMED
    row_height = _LINE_HEIGHT if is_named else _TREE_HEIGHT / n_tips
    # Each column is a heading, a yes or no for each organism, and the colour and meaning of a yes.
    columns = [(trait.positive_label, trait.positive, ORANGE, "has the trait")]
    # The hit gets a column of its own unless that would only repeat its single family's.
    if len(hit.families) > 1 or (hit.carriers != hit.present[0]).any():
        meaning = "fits any route" if hit.parts else hit.wording.carrier
        columns.append((hit.title, hit.carriers, GREEN, meaning))
    if hit.unlinked.any():
        columns.append(("genes not linked", hit.unlinked, SKY, "has the genes, not linked"))
    n_summary_columns = len(columns)
    routes = [(part.name, part.carriers) for part in hit.parts]
    members = routes or list(zip(hit.labels, hit.present, strict=True))
    meaning = "fits this route" if hit.parts else "has the family"
    columns += [(name, cells, BLUE, meaning) for name, cells in members[:MAX_FAMILIES_DRAWN]]
    headings = [figures.short_label(name, 30) for name, *_ in columns]

    pitch = float(np.clip(2.5 / len(columns), _LINE_HEIGHT, 0.22))  # From one column to the next.
    lefts = _TREE_WIDTH + 0.1 + pitch * np.arange(len(columns))
    lefts[n_summary_columns:] += 0.06  # A gap sets the families off from the columns before them.
    right, bottom = lefts[-1] + pitch, row_height * n_tips
    labels = _row_labels(data.organisms.iloc[tree.order], ceil(_LINE_HEIGHT / row_height))
    labels_width = _LETTER_WIDTH * max(len(label.text) for label in labels)
    width = max(right + 0.25 + labels_width, 4.8) + _MARGIN  # The minimum is room for the legend.
    top = 0.2 + 1.1 * _LETTER_WIDTH * max(map(len, headings))

    figure = Figure(figsize=(width + _MARGIN, top + bottom + 0.85))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(-_MARGIN, width), ylim=(bottom + 0.85, -top))
    axes.set_axis_off()
    keys: list[Line2D | Patch] = [*_draw_tree(axes, tree, hit, row_height)]
    _draw_scale_bar(axes, tree, bottom + 0.1)
    for left, heading, (_, cells, colour, _) in zip(lefts, headings, columns, strict=True):
        _shade(axes, np.ones(n_tips, bool), left, 0.9 * pitch, row_height, _LIGHT_GREY)
        _shade(axes, cells[tree.order], left, 0.9 * pitch, row_height, colour)
        x = left + 0.45 * pitch
        axes.text(x, -0.04, heading, rotation=90, ha="center", va="bottom", size=_FONT_PT)
    for label in labels:
        ends = row_height * (label.first + 0.3), row_height * (label.last + 0.7)
        if not is_named:
            axes.plot((right + 0.03,) * 2, ends, color="black", lw=1.5, solid_capstyle="butt")
        style = "italic" if label.is_italic else "normal"
        axes.text(right + 0.08, sum(ends) / 2, label.text, va="center", size=_FONT_PT, style=style)
    meanings = {colour: meaning for _, _, colour, meaning in columns} | {_LIGHT_GREY: "does not"}
    keys += [Patch(color=colour, label=meaning) for colour, meaning in meanings.items()]
    axes.legend(handles=keys, loc="lower left", ncols=3, fontsize=7)
    return figure


def _draw_tree(axes: Axes, tree: TreeLayout, hit: Hit, row_height: float) -> list[Line2D]:
    """Draw the branches with the hit's gains and losses by parsimony, and return those marks."""
    x, y = tree.x * _TREE_WIDTH / tree.x.max(), (tree.y + 0.5) * row_height
    parent = tree.tree.parent[:-1]  # The last node is the root, which has no branch.
    # All branches are one line, which NaN breaks after each elbow from a node to its parent.
    gap = np.full(len(parent), np.nan)
    line_x = np.column_stack([x[:-1], x[parent], x[parent], gap]).ravel()
    line_y = np.column_stack([y[:-1], y[:-1], y[parent], gap]).ravel()
    axes.plot(line_x, line_y, color="#444444", lw=float(np.clip(30 * row_height, 0.15, 0.6)))
    (has_hit,) = ancestral_states(tree.tree, hit.carriers[None])
    parent_has_hit = np.append(has_hit[parent], False)
    middle = (x + np.append(x[parent], 0)) / 2
    gains = hit.wording.gains, has_hit & ~parent_has_hit, "o", GREEN
    losses = hit.wording.losses, parent_has_hit & ~has_hit, "X", VERMILION
    marks = []
    for name, nodes, marker, colour in (gains, losses):
        # Many marks are drawn smaller, so that they do not hide the tree.
        size, key = 4.5 if nodes.sum() < 60 else 3, f"{name} ({nodes.sum():,})"
        marks += axes.plot(middle[nodes], y[nodes], marker, color=colour, ms=size, mew=0, label=key)
    return marks


def _draw_scale_bar(axes: Axes, tree: TreeLayout, y: float) -> None:
    """Draw a bar of 1, 2 or 5 times a power of ten, as long as fits in half the tree's depth."""
    text = "branch lengths have no scale"
    if tree.unit:
        max_length = tree.x.max() / 2
        power = 10 ** floor(log10(max_length))
        # The small excess allows for rounding in the sums of branch lengths.
        length = max(n * power for n in (1, 2, 5) if n * power <= max_length * (1 + 1e-9))
        axes.plot((0, length * _TREE_WIDTH / tree.x.max()), (y, y), color="black", lw=1)
        text = f"{length:,g} {tree.unit}"
    axes.text(0, y + 0.04, text, va="top", size=_FONT_PT)


def _shade(axes: Axes, cells: Bools, left: float, width: float, height: float, colour: str) -> None:
    """Colour the true cells of a column, each of this `width` and `height`.

    Adjacent ones share a rectangle, which keeps the SVG small.
    """
    # Each row of `spans` is the top and the bottom of one rectangle.
    spans = np.flatnonzero(np.diff(cells, prepend=False, append=False)).reshape(-1, 2) * height
    if len(spans):
        x = np.broadcast_to([left, left + width, left + width, left], (len(spans), 4))
        path = Path.make_compound_path_from_polys(np.dstack([x, spans[:, [0, 0, 1, 1]]]))
        axes.add_artist(PathPatch(path, facecolor=colour, linewidth=0, snap=False))


def _row_labels(organisms: pd.DataFrame, min_rows: int) -> list[_RowLabel]:
    """Return the labels beside the rows. `organisms` is in the order of the rows, from the top.

    One label is `min_rows` rows tall. If that is above 1, not every organism can be named, so
    clades are. Their taxonomic rank is the one that gives the most labels, of those whose labels
    cover at least half of the rows. If that gives fewer than three labels, evenly spaced organisms
    are named.
    """
    ranks = LINEAGE_COLUMNS if min_rows > 1 else ()
    by_rank = [_clade_labels(organisms[rank], min_rows) for rank in ranks]
    for labels in sorted(by_rank, key=len, reverse=True):
        covered_rows = sum(label.last - label.first + 1 for label in labels)
        if len(labels) >= 3 and covered_rows >= len(organisms) / 2:
            return labels
    names, has_name = organism_names(organisms), organisms["name"].notna().tolist()
    rows = range(min_rows // 2, len(names), min_rows)
    return [_RowLabel(figures.short_label(names[row], 60), row, row, has_name[row]) for row in rows]


def _clade_labels(taxa: "pd.Series[str]", min_rows: int) -> list[_RowLabel]:
    """Return a label for each stretch of at least `min_rows` organisms that share a taxon.

    An organism whose taxon is unknown does not interrupt a stretch.
    """
    known_taxa = {row: taxon for row, taxon in enumerate(taxa) if isinstance(taxon, str)}
    prefix = {"st": "ST", "phylogroup": "phylogroup "}.get(str(taxa.name), "")
    groups = groupby(known_taxa, known_taxa.__getitem__)
    stretches = [(figures.short_label(prefix + taxon, 40), list(rows)) for taxon, rows in groups]
    labelled = [(text, rows) for text, rows in stretches if len(rows) >= min_rows]
    return [_RowLabel(text, rows[0], rows[-1], is_italic=not prefix) for text, rows in labelled]
