"""The look that all figures share, and saving them."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

import matplotlib as mpl
import pandas as pd
from cycler import cycler
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from phylomotif.files import writing
from phylomotif.outputs.text import printable

#: Okabe and Ito's palette, which readers with any common colour blindness can tell apart.
BLUE, ORANGE, GREEN, VERMILION = "#0072B2", "#E69F00", "#009E73", "#D55E00"
PURPLE, SKY, BLACK = "#CC79A7", "#56B4E9", "#000000"
PALETTE = (BLUE, ORANGE, GREEN, VERMILION, PURPLE, SKY, BLACK)


def styled() -> AbstractContextManager[None]:
    """Draw and save inside this. Names stay text, so log axes need a plain tick formatter."""
    return mpl.rc_context(
        {
            "axes.prop_cycle": cycler(color=PALETTE),
            "axes.spines.right": False,
            "axes.spines.top": False,
            "figure.constrained_layout.use": True,
            "font.size": 9,
            "legend.frameon": False,
            "svg.fonttype": "none",
            "svg.hashsalt": "phylomotif",
            "text.parse_math": False,
        }
    )


@contextmanager
def panel(stem: Path, inches: tuple[float, float]) -> Iterator[Axes]:
    """The axes of a figure that is saved once it is drawn."""
    with styled():
        figure = Figure(figsize=inches)
        yield figure.add_subplot()
        save(figure, stem)


def label(name: str, most: int = 28) -> str:
    """A user's text as a figure can hold it: one line of at most `most` printable characters."""
    text = printable(" ".join(name.split()))
    return text if len(text) <= most else text[: most - 1] + "…"


def save(figure: Figure, stem: Path) -> None:
    """Write `stem`.svg and `stem`.png."""
    for ending in ("svg", "png"):
        with writing(f"{stem}.{ending}") as stream:
            figure.savefig(stream, format=ending, dpi=150)


def bars(counts: "pd.Series[int]", stem: Path, what: str) -> None:
    """A bar for each name of the index, from the top down."""
    with panel(stem, (6, 1.2 + 0.2 * len(counts))) as axes:
        axes.barh(range(len(counts)), counts)
        axes.set_yticks(range(len(counts)), list(map(label, counts.index)))
        axes.invert_yaxis()
        axes.set_xlabel(what)
