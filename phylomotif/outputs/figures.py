"""The colours and style that all figures share, and saving a figure as SVG and PNG."""

import io
import re
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import matplotlib as mpl
import pandas as pd
from cycler import cycler
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from phylomotif.files import open_output
from phylomotif.outputs.text import printable

#: The palette of Okabe and Ito (2008), which readers with any common colour blindness tell apart.
BLUE, ORANGE, GREEN, VERMILION = "#0072B2", "#E69F00", "#009E73", "#D55E00"
PURPLE, SKY, BLACK = "#CC79A7", "#56B4E9", "#000000"
#: What an SVG path can do without: digits after the second decimal, and spaces at the end of a
#: line. A hundredth of a point is finer than print, and this halves the size of a large tree.
_NEEDLESS_IN_PATH = re.compile(rb"(?<=\.\d\d)\d+| (?=\n)")


def styled() -> AbstractContextManager[None]:
    """Return a context with the shared Matplotlib style. Draw and save every figure inside it.

    The style turns off mathematical notation, so that a gene's name with "$" in it stays as it is.
    A logarithmic axis therefore needs a tick formatter that writes plain numbers.
    """
    return mpl.rc_context(
        {
            "axes.prop_cycle": cycler(color=(BLUE, ORANGE, GREEN, VERMILION, PURPLE, SKY, BLACK)),
            "axes.spines.right": False,
            "axes.spines.top": False,
            "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial", "Helvetica"],
            "font.size": 9,
            "legend.frameon": False,
            "path.simplify": False,
            "svg.fonttype": "none",  # Labels stay text, which can be edited.
            "svg.hashsalt": "phylomotif",  # The same figure then always gives the same file.
            "text.parse_math": False,
        }
    )


def new_figure(width: float, height: float) -> tuple[Figure, Axes]:
    """Return a figure of this width and height in inches, and its one pair of axes."""
    figure = Figure(figsize=(width, height), layout="constrained")
    return figure, figure.add_subplot()


@contextmanager
def saved_axes(stem: Path, inches: tuple[float, float]) -> Iterator[Axes]:
    """Yield the axes of a new figure, and `save` it to `stem` when the `with` ends.

    `inches` is the figure's width and height.
    """
    with styled():
        figure, axes = new_figure(*inches)
        yield axes
        save(figure, stem)


def short_label(name: str, max_length: int = 28) -> str:
    """Shorten a user's text to one line of at most `max_length` printable characters.

    A text that ends in a bracket loses its middle and not its end, because families that share a
    gene name differ only in the id in brackets, as "bla (group_1)" and "bla (group_2)" do.
    """
    text = printable(" ".join(name.split()))
    if len(text) <= max_length:
        return text
    ending = text[-(max_length // 2) :] if text.endswith(")") else ""
    return f"{text[: max_length - 1 - len(ending)]}…{ending}"


@dataclass(frozen=True)
class Picture:
    """A figure with its caption. `name` is the name of its files, without the extension."""

    name: str
    caption: str
    figure: Figure

    @cached_property
    def svg(self) -> bytes:
        """The figure as SVG, with no date in it and with its coordinates cut to two decimals."""
        stream = io.BytesIO()
        self.figure.savefig(stream, format="svg", metadata={"Date": None, "Creator": None})
        svg = stream.getvalue()
        return re.sub(rb'<path d="[^"]*"', lambda path: _NEEDLESS_IN_PATH.sub(b"", path[0]), svg)

    def save(self, folder: Path, *, png: bool = True) -> None:
        """Write the figure into a folder as SVG, and with `png` also as PNG."""
        with open_output(folder / f"{self.name}.svg") as stream:
            stream.write(self.svg)
        if png:
            with open_output(folder / f"{self.name}.png") as stream:
                self.figure.savefig(stream, format="png", dpi=150)


def save(figure: Figure, stem: Path) -> None:
    """Write a figure to `stem`.svg and `stem`.png."""
    Picture(stem.name, "", figure).save(stem.parent)


def save_bar_chart(counts: "pd.Series[int]", stem: Path, axis_label: str) -> None:
    """Save a chart with a horizontal bar for each count, named by its index, from the top down."""
    # The height, in inches, is room for the axis plus a line of text for each bar.
    with saved_axes(stem, (6, 1.2 + 0.2 * len(counts))) as axes:
        axes.barh(range(len(counts)), counts)
        axes.set_yticks(range(len(counts)), list(map(short_label, counts.index)))
        axes.invert_yaxis()
        axes.set_xlabel(axis_label)
