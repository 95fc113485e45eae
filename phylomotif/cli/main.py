"""The `phylomotif` command. Commands import the API when they run, which keeps --help quick."""

import atexit
import gc
import sys
from importlib import import_module
from itertools import islice
from pathlib import Path
from typing import Annotated, Any

import typer

from phylomotif import __version__
from phylomotif.cli import (
    analyse,
    db,
    demo,
    evaluate,
    export,
    fetch,
    go,
    inter_edges,
    keep,
    load,
    options,
    query,
    report,
    representatives,
    runs,
    terminal,
)
from phylomotif.errors import PhylomotifError, is_disk_full, with_flags
from phylomotif.registry import ANALYSES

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
    """Explain and predict traits, and find genes that evolve together or follow a logic.

    Example: phylomotif demo
    """
    ctx.obj = options.GlobalOptions(workspace, threads, scheduler)


for _loader in (go.go, inter_edges.inter_edges, keep.keep):
    load.app.command()(_loader)
_COMMANDS: list[Any] = [
    analyse.analyse,
    demo.demo,
    *(getattr(import_module(f"phylomotif.cli.{name}"), name) for name in ANALYSES),
    evaluate.evaluate,
    query.query,
    report.report,
    export.export,
    representatives.representatives,
]
for _command in _COMMANDS:
    app.command()(_command)
for _name, _group in {"load": load, "fetch": fetch, "runs": runs, "db": db}.items():
    app.add_typer(_group.app, name=_name)


def _settings_first(arguments: list[str]) -> list[str]:
    """Let --workspace and --threads stand after the command too."""
    settings, others, words = [], [], iter(arguments)
    for word in words:
        if word.partition("=")[0] in ("--workspace", "--threads"):
            value = [] if "=" in word else list(islice(words, 1))
            if "=" not in word and not value:
                return [word]
            settings += [word, *value]
        else:
            others.append(word)
    return settings + others


def _refuse_repeats(command: Any, arguments: list[str]) -> None:
    """Refuse an option of one value that is given twice, since the last would silently win."""
    given: set[str] = set()
    words = iter(arguments)
    for word in words:
        flag, equals, _ = word.partition("=")
        option = next((p for p in command.params if flag in p.opts and flag[0] == "-"), None)
        if word in getattr(command, "commands", ()):
            command, given = command.commands[word], set()
        elif option and not option.is_flag:
            if option.name in given and not option.multiple:
                terminal.complain(f"{flag} is given twice, and takes one value. Give it once.")
                sys.exit(2)
            given.add(option.name)
            if not equals:
                next(words, None)


def main(arguments: list[str] | None = None) -> None:
    """Run one command and exit: 0 on success, 1 on an error, 2 on wrong usage, 130 on Ctrl-C."""
    if arguments is None:
        # Looking for cycles among the libraries' many objects slows a short command.
        gc.set_threshold(200_000)
        atexit.register(gc.freeze)
    command = typer.main.get_command(app)
    arguments = _settings_first(sys.argv[1:] if arguments is None else arguments)
    _refuse_repeats(command, arguments)
    try:
        with terminal.showing_notices():
            command(arguments, prog_name="phylomotif")
    except (PhylomotifError, OSError) as error:
        is_full = is_disk_full(error)
        terminal.complain(
            f"The disk is full: {error}. Free some space." if is_full else with_flags(error)
        )
        sys.exit(1)
    except MemoryError:
        terminal.complain("Out of memory. Use fewer organisms (--organisms) or a larger machine.")
        sys.exit(1)
