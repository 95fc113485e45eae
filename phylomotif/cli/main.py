"""The `phylomotif` command. Commands import the API when they run, which keeps --help quick."""

import importlib
import sys
from pathlib import Path
from typing import Annotated

import typer

from phylomotif import __version__
from phylomotif.cli import options, terminal
from phylomotif.errors import PhylomotifError

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def _version(asked: bool) -> None:
    if asked:
        terminal.say(f"phylomotif {__version__}")
        raise typer.Exit


@app.callback()
def _settings(
    ctx: typer.Context,
    workspace: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR",
            help="The study's folder. [default: PHYLOMOTIF_WORKSPACE or ./phylomotif-data]",
        ),
    ] = None,
    threads: Annotated[
        int | None, typer.Option(min=1, help="Threads to compute on. [default: the job's cores]")
    ] = None,
    scheduler: options.Scheduler = None,
    _: Annotated[
        bool, typer.Option("--version", callback=_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Find the protein modules behind a trait, genes that evolve together, and logic triplets.

    Example: phylomotif demo
    """
    ctx.obj = options.Settings(workspace, threads, scheduler)


def _find(name: str) -> object:
    if not (Path(__file__).parent / f"{name}.py").exists():
        return None
    try:
        return importlib.import_module(f"phylomotif.cli.{name}")
    except Exception as error:
        print(f"cli/{name}.py does not import: {error!r}", file=sys.stderr)
        return None


_load = getattr(_find("load"), "app", None) or typer.Typer()
for _name in ("go", "inter_edges", "keep"):
    if _module := _find(_name):
        _load.command()(getattr(_module, _name))
app.add_typer(_load, name="load")
for _name in ("db", "fetch", "runs"):
    if _module := _find(_name):
        app.add_typer(getattr(_module, "app"), name=_name)  # noqa: B009
for _name in "demo modules extend sweep pairs triplets evaluate query report export".split():  # noqa: SIM905
    if _module := _find(_name):
        app.command()(getattr(_module, _name))


def main(arguments: list[str] | None = None) -> None:
    """Run one command and exit: 0 on success, 1 on an error, 2 on wrong usage, 130 on Ctrl-C."""
    try:
        with terminal.showing_notices():
            app(arguments, prog_name="phylomotif")
    except (PhylomotifError, OSError) as error:
        terminal.complain(str(error))
        sys.exit(1)
    except MemoryError:
        terminal.complain("Out of memory. Use fewer organisms (--organisms) or a larger machine.")
        sys.exit(1)
