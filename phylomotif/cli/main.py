"""The entry point of the `phylomotif` program: its global options, commands and exit codes.

A command imports its function from `api/` only when it runs. That keeps numpy, pandas and the
Neo4j driver out of ``--help``, which stays quick.
"""

import atexit
import gc
import sys
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any, NoReturn

import typer

from phylomotif import __version__
from phylomotif.cli import options, terminal
from phylomotif.errors import PhylomotifError, is_disk_full, with_flags
from phylomotif.registry import ANALYSES

_RESULT_COMMANDS = ("evaluate", "query", "report", "export", "locus", "representatives")
#: The commands, in the order of the help. The command NAME is the function NAME in cli/NAME.py.
_COMMANDS = ("analyse", "demo", *ANALYSES, *_RESULT_COMMANDS)
#: The commands that have subcommands. Each is the Typer `app` of the module with its name.
_COMMAND_GROUPS = ("load", "fetch", "runs", "db")
#: The global options that a user may also write after the command's name.
_MOVABLE_FLAGS = ("--workspace", "--threads")
#: How many new objects Python may make between searches for reference cycles. With the far lower
#: default, those searches slow the import of the libraries. The value is a judgement.
_GARBAGE_COLLECTION_THRESHOLD = 200_000

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def _print_version(is_requested: bool) -> None:
    if is_requested:
        terminal.print_line(f"phylomotif {__version__}")
        raise typer.Exit


@app.callback()
def _read_global_options(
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
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Print the version."
        ),
    ] = False,
) -> None:
    """Explain and predict traits, and find genes that evolve together or follow a logic.

    Example: phylomotif demo
    """
    ctx.obj = options.GlobalOptions(workspace, threads, scheduler)


for _name in _COMMANDS:
    app.command()(getattr(import_module(f"phylomotif.cli.{_name}"), _name))
for _name in _COMMAND_GROUPS:
    app.add_typer(import_module(f"phylomotif.cli.{_name}").app, name=_name)


def _move_global_options_first(arguments: list[str]) -> list[str]:
    """Move the `_MOVABLE_FLAGS` and their values to the front, where Typer expects them."""
    global_words, other_words = [], []
    words = iter(arguments)
    for word in words:
        flag, equals_sign, _ = word.partition("=")
        if flag not in _MOVABLE_FLAGS:
            other_words.append(word)
        elif equals_sign:
            global_words.append(word)
        elif (value := next(words, None)) is not None:
            global_words += [flag, value]
        else:
            return [flag]  # Given the flag alone, Typer says that it needs a value.
    return global_words + other_words


def _refuse_repeated_options(command: Any, arguments: list[str]) -> None:
    """Exit if an option that takes one value is given twice, since Typer would keep only the last.

    `command` is Typer's description of the program. It is replaced by that of each subcommand that
    the `arguments` name, so a subcommand's options are counted apart from the global ones.
    """
    seen_options: set[str] = set()
    words = iter(arguments)
    for word in words:
        flag, equals_sign, _ = word.partition("=")
        option = next((param for param in command.params if flag in param.opts), None)
        if word in getattr(command, "commands", ()):
            command, seen_options = command.commands[word], set()
        elif option and flag.startswith("-") and not option.is_flag:
            if option.name in seen_options and not option.multiple:
                _exit_with_error(f"{flag} is given twice, and takes one value. Give it once.", 2)
            seen_options.add(option.name)
            if not equals_sign:
                next(words, None)  # The next word is the option's value.


def main(arguments: list[str] | None = None) -> None:
    """Run one command and exit: 0 on success, 1 on an error, 2 on wrong usage, 130 on Ctrl-C.

    If `arguments` is None, they are read from the command line. The process then belongs to
    phylomotif, so its garbage collector is tuned too.
    """
    if arguments is None:
        gc.set_threshold(_GARBAGE_COLLECTION_THRESHOLD)
        atexit.register(gc.freeze)  # This skips the last search for cycles, at exit.
    command = typer.main.get_command(app)
    arguments = _move_global_options_first(sys.argv[1:] if arguments is None else arguments)
    _refuse_repeated_options(command, arguments)
    try:
        with terminal.showing_notices():
            command(arguments, prog_name="phylomotif")
    except (PhylomotifError, OSError) as error:
        if is_disk_full(error):
            _exit_with_error(f"The disk is full: {error}. Free some space.")
        _exit_with_error(with_flags(error))
    except MemoryError:
        _exit_with_error("Out of memory. Use fewer organisms (--organisms) or a larger machine.")


def _exit_with_error(message: str, status: int = 1) -> NoReturn:
    terminal.print_error(message)
    sys.exit(status)
