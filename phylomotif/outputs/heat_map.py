"""The systems that go with each of several traits."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from matplotlib.colors import CenteredNorm, LinearSegmentedColormap
from matplotlib.figure import Figure

from phylomotif.outputs import figures
from phylomotif.outputs.hits import Hit


@dataclass(frozen=True)
class HeatMap:
    """Each row has a name, and by trait its system with that system's signed statistic."""

    traits: list[str]
    rows: list[tuple[str, dict[str, tuple[Hit, float]]]]
    note: str

    @cached_property
    def strongest(self) -> float:
        return max(abs(value) for _, cells in self.rows for _, value in cells.values())

    def figure(self) -> Figure:
        grid = [[own[t][1] if t in own else np.nan for t in self.traits] for _, own in self.rows]
        figure = Figure(
            figsize=(5 + 0.25 * len(self.traits), 2.4 + 0.16 * len(grid)), layout="constrained"
        )
        axes = figure.subplots()
        colours = LinearSegmentedColormap.from_list("", [figures.VERMILION, "white", figures.BLUE])
        scale = CenteredNorm(halfrange=self.strongest)
        mesh = axes.pcolormesh(grid, cmap=colours.with_extremes(bad="white"), norm=scale)
        mesh.set(edgecolor="#DDDDDD", linewidth=0.4)
        names = [figures.label(name, 55) for name, _ in self.rows]
        axes.set_yticks(np.arange(len(grid)) + 0.5, names, size=7)
        traits = list(map(figures.label, self.traits))
        axes.set_xticks(np.arange(len(traits)) + 0.5, traits, rotation=90, size=8)
        axes.invert_yaxis()
        axes.tick_params(length=0)
        axes.spines[:].set_visible(False)
        bar = figure.colorbar(mesh, label="statistic (negative: goes with absence)", shrink=0.6)
        assert bar.solids
        bar.solids.set(rasterized=False, edgecolor="face")
        return figure
