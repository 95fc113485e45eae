"""The report: one HTML file that needs no network. Jinja escapes all text."""

import base64
import io
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd
from matplotlib.figure import Figure

from phylomotif import __version__
from phylomotif.analysis.triplets.logic import PREDICTS
from phylomotif.cypher.runs import Run
from phylomotif.files import writing


@dataclass(frozen=True)
class Picture:
    """`name` is the stem of its files."""

    name: str
    caption: str
    figure: Figure

    @property
    def address(self) -> str:
        svg = io.BytesIO()
        self.figure.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
        return "data:image/svg+xml;base64," + base64.b64encode(svg.getvalue()).decode()


@dataclass(frozen=True)
class Listing:
    """A searchable table. A column `link` opens each row in Browser."""

    title: str
    note: str
    table: pd.DataFrame


@dataclass(frozen=True)
class Portrait:
    """One system or module in full."""

    title: str
    summary: str
    families: pd.DataFrame
    pictures: list[Picture]


@dataclass(frozen=True)
class Chapter:
    """One run."""

    run: Run
    title: str
    summary: str
    record: pd.DataFrame
    left_out: dict[str, list[str]]
    cautions: list[str] = field(default_factory=list)
    listings: list[Listing] = field(default_factory=list)
    pictures: list[Picture] = field(default_factory=list)
    portraits: list[Portrait] = field(default_factory=list)

    @property
    def all_pictures(self) -> list[Picture]:
        return [*self.pictures, *(p for portrait in self.portraits for p in portrait.pictures)]


def _text(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        whole = abs(value) < 1e15 and (value.is_integer() or abs(value) >= 1000)
        return "" if math.isnan(value) else f"{value:.0f}" if whole else f"{value:.3g}"
    if isinstance(value, list | tuple):
        return ", ".join(f"({_text(v)})" if isinstance(v, list) else _text(v) for v in value)
    return "" if value is None else str(value)


def _breaks(row: dict[str, Any], column: str) -> bool:
    """Whether this is a triplet's count of organisms that go against its rule."""
    if not (len(column) == 4 and column[0] == "n" and column[1:].isdigit() and row[column]):
        return False
    return bool(PREDICTS[row["type"], int(column[1:3], 2)] != (column[3] == "1"))


def write_report(path: Path | str, chapters: Sequence[Chapter]) -> None:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("phylomotif.outputs"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["text"] = _text
    page = environment.get_template("report.html").render(
        chapters=chapters, version=__version__, breaks=_breaks
    )
    with writing(path) as stream:
        stream.write(page.encode())
