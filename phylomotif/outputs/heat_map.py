"""The report's heat map of systems by traits, which shows the systems that traits share."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from matplotlib.colors import CenteredNorm, LinearSegmentedColormap
from matplotlib.figure import Figure

from phylomotif.outputs import figures
from phylomotif.outputs.hits import Hit


@dataclass(frozen=True)
class HeatMap:
    """A table with a row for each system and a column for each trait.

    Attributes
    ----------
    rows
        Each row is a pair of a system's name and its cells by trait. A cell is a pair too: the
        system as it was found for that trait, and its statistic, which is negative if the trait
        goes with the system's absence. A trait that has no such system has no cell.
    note
        The caption.
    """

    traits: list[str]
    rows: list[tuple[str, dict[str, tuple[Hit, float]]]]
    note: str

    @cached_property
    def max_statistic(self) -> float:
        """The largest absolute statistic, which gets the full colour."""
        return max(abs(statistic) for _, cells in self.rows for _, statistic in cells.values())

    def figure(self) -> Figure:
        """Draw the heat map, with blue for presence and red for absence."""
        no_cell = None, np.nan  # A statistic of NaN is drawn white.
        grid = [[cells.get(trait, no_cell)[1] for trait in self.traits] for _, cells in self.rows]
        figure, axes = figures.new_figure(5 + 0.25 * len(self.traits), 2.4 + 0.16 * len(self.rows))
        colours = LinearSegmentedColormap.from_list("", [figures.VERMILION, "white", figures.BLUE])
        scale = CenteredNorm(halfrange=self.max_statistic)
        mesh = axes.pcolormesh(grid, cmap=colours.with_extremes(bad="white"), norm=scale)
        mesh.set(edgecolor="#DDDDDD", linewidth=0.4)
        system_labels = [figures.short_label(name, 55) for name, _ in self.rows]
        axes.set_yticks(np.arange(len(self.rows)) + 0.5, system_labels, size=7)
        trait_labels = list(map(figures.short_label, self.traits))
        axes.set_xticks(np.arange(len(self.traits)) + 0.5, trait_labels, rotation=90, size=8)
        axes.invert_yaxis()
        axes.tick_params(length=0)
        axes.spines[:].set_visible(False)
        bar = figure.colorbar(mesh, label="statistic (negative: goes with absence)", shrink=0.6)
        assert bar.solids
        bar.solids.set(rasterized=False, edgecolor="face")  # The SVG then holds no bitmap.
        return figure
