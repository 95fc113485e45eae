"""Printing results to standard output, and notices and progress to standard error."""

import logging
import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, cast

from rich import box, progress
from rich.console import Console, JustifyMethod
from rich.table import Table
from rich.text import Text

from phylomotif.notices import log, notice_text, progress_log
from phylomotif.outputs.text import printable

if TYPE_CHECKING:
    import pandas as pd


def plain_text(text: str) -> Text:
    """Return text that Rich will not read as markup, with its control characters spelled out."""
    return Text(printable(text))


def print_line(text: str = "", *, style: str = "") -> None:
    """Print one line of results, unwrapped so that it can be copied."""
    Console().print(plain_text(text), style=style or None, soft_wrap=True)


def print_error(text: str) -> None:
    """Print an error message to standard error."""
    Console(stderr=True).print(Text("Error: ", "bold red") + plain_text(text), soft_wrap=True)


def without_blank_description(table: "pd.DataFrame") -> "pd.DataFrame":
    """Drop a table's column `description` if it is blank in every row."""
    return table if any(table["description"]) else table.drop(columns="description")


def _cell(value: object) -> str:
    """Format one cell, which is blank for None and NaN.

    A float gets four significant digits. From 1,000 up to 1e15 it is rounded to a whole number
    instead, so that a count shows no exponent.
    """
    if isinstance(value, list | tuple):
        return ", ".join(map(_cell, value))
    if isinstance(value, float) and not math.isnan(value):
        return f"{value:.0f}" if 1e3 <= value < 1e15 else f"{value:.4g}"
    return "" if value is None or isinstance(value, float) else str(value)


def print_table(table: "pd.DataFrame", title: str = "", *, rows: int | None = None) -> None:
    """Print a frame, or its first `rows` and how many more there are.

    In a terminal, long cells wrap. In a file or a pipe, each row stays on one line.
    """
    if title:
        print_line(title, style="bold")
    shown = table.head(rows) if rows is not None else table
    grid = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=True)
    for name, column in shown.items():
        is_number = column.dtype.kind in "iuf"
        side: JustifyMethod = "right" if is_number else "left"
        grid.add_column(plain_text(str(name)), justify=side, overflow="fold", no_wrap=is_number)
    for row in shown.astype(object).where(shown.notna(), None).itertuples(index=False):
        grid.add_row(*(plain_text(_cell(value)) for value in row))
    console = Console()
    if console.is_terminal:
        console.print(grid)
    else:
        wide = Console(width=100_000)  # This is wide enough that no row wraps.
        with wide.capture() as text:
            wide.print(grid)
        print(*(line.rstrip() for line in text.get().splitlines()), sep="\n")
    if len(shown) < len(table):
        print_line(f"... and {len(table) - len(shown):,} more")
    print_line()


class _NoticeHandler(logging.Handler):
    """Prints notices and progress. Progress is a bar on a terminal, or else a line every 10 s."""

    def __init__(self) -> None:
        super().__init__()
        self.console = Console(stderr=True)
        self.bar: progress.Progress | None = None
        self.label = ""
        self.start_time = self.last_line_time = 0.0

    def emit(self, record: logging.LogRecord) -> None:
        if record.name == progress_log.name:
            self._advance(*cast(tuple[str, int, int], record.args))
        else:
            style = "yellow" if record.levelno >= logging.WARNING else None
            self.console.print(plain_text(notice_text(record)), style=style, soft_wrap=True)

    def _advance(self, label: str, done: int, total: int) -> None:
        """Show that `done` of the `total` steps of the task with this `label` are finished."""
        now = time.monotonic()
        if label != self.label or done == 0:
            self.end_bar()
            self.label, self.start_time, self.last_line_time = label, now, now
        if done >= total:
            self.end_bar()
        elif self.console.is_terminal:
            if self.bar is None:
                self.bar = progress.Progress(
                    progress.TextColumn("{task.description}", markup=False),
                    progress.BarColumn(),
                    progress.TaskProgressColumn(),
                    progress.TimeRemainingColumn(),
                    console=self.console,
                    transient=True,
                    redirect_stdout=False,
                )
                self.bar.add_task(label, total=total)
                self.bar.start()
            self.bar.update(self.bar.task_ids[0], completed=done, total=total)
        elif done and now - self.last_line_time >= 10:
            self.last_line_time = now
            seconds_left = (now - self.start_time) * (total - done) / done
            self.console.print(
                plain_text(f"{label}: {done / total:.0%}, about {seconds_left:.0f} s left")
            )

    def end_bar(self) -> None:
        """Remove the progress bar, if one is showing."""
        if self.bar:
            self.bar.stop()
        self.bar = None


@contextmanager
def showing_notices() -> Iterator[None]:
    """Print the notices and progress of the logger ``phylomotif`` until the block ends."""
    handler, level = _NoticeHandler(), log.level
    log.addHandler(handler)
    logging.getLogger("neo4j").setLevel(logging.CRITICAL)  # Its errors are raised anyway.
    log.setLevel(logging.DEBUG)
    try:
        yield
    finally:
        handler.end_bar()
        log.removeHandler(handler)
        log.setLevel(level)
