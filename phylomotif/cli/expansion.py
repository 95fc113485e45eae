"""Turning the groups of options that `phylomotif.options` describes into a command's flags."""

import inspect
from collections.abc import Callable, Sequence
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, get_args

import typer

from phylomotif.arguments import Names
from phylomotif.errors import flag_of
from phylomotif.options import Help, expand_options

#: For each type of an option that Typer cannot parse, the type that its flag has instead.
_COMMAND_LINE_TYPES: dict[Any, Any] = {
    Names: list[str] | None,
    tuple[str, ...]: list[str] | None,
    Names | None: list[str] | None,
    Path | str | None: Path | None,
    Path | str | Sequence[Path | str]: list[Path] | None,
}


def with_option_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command a flag for each option that has a `Help`, in a group or by itself.

    A group is a dataclass of options. The command receives it whole, built from its fields' flags.
    """
    expanded = expand_options(command)
    signature = inspect.signature(expanded)
    parameters = signature.parameters
    helps = {
        name: note
        for name, parameter in parameters.items()
        for note in get_args(parameter.annotation)
        if isinstance(note, Help)
    }

    @wraps(command)
    def with_flags(**values: Any) -> None:
        for name, note in helps.items():
            if values[name] is None:  # The flag was not given.
                values[name] = parameters[name].default
            elif note.listed_in_file:
                from phylomotif.loaders.annotations.organisms import read_organism_list

                values[name] = read_organism_list(values[name])
        expanded(**values)

    flags = [_flag(p, helps[name]) if name in helps else p for name, p in parameters.items()]
    vars(with_flags)["__signature__"] = signature.replace(parameters=flags)
    with_flags.__annotations__ = {parameter.name: parameter.annotation for parameter in flags}
    return with_flags


def _flag(parameter: inspect.Parameter, note: Help) -> inspect.Parameter:
    """Return the parameter with the annotation and the default from which Typer makes its flag."""
    value_type = Path | None if note.listed_in_file else get_args(parameter.annotation)[0]
    value_type = _COMMAND_LINE_TYPES.get(value_type, value_type)
    spellings = (note.flags or flag_of(parameter.name)).split()
    option = typer.Option(*spellings, help=note.text, metavar=note.metavar, min=note.min)
    # Typer marks a repeatable flag that was not given by None, which `with_flags` turns back to ().
    default = None if parameter.default == () else parameter.default
    return parameter.replace(annotation=Annotated[value_type, option], default=default)
