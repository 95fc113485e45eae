"""The look that all figures share, and saving them."""

from contextlib import AbstractContextManager
from pathlib import Path

import matplotlib as mpl
from cycler import cycler
from matplotlib.figure import Figure

from phylomotif.files import replacing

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


def save(figure: Figure, stem: Path) -> None:
    """Write `stem`.svg and `stem`.png."""
    for ending in ("svg", "png"):
        with replacing(f"{stem}.{ending}") as draft:
            figure.savefig(draft, format=ending, dpi=150)
