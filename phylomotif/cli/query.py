"""The command `phylomotif query`, which runs a query and prints a table, TSV or JSON."""

import json
import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from phylomotif.cli import options, terminal

if TYPE_CHECKING:
    import pandas as pd

Format = Literal["table", "tsv", "json"]


def query(
    ctx: typer.Context,
    cypher: Annotated[
        str | None,
        typer.Argument(metavar="CYPHER|NAME", help="Cypher, a cookbook name or a .cypher file."),
    ] = None,
    param: Annotated[
        list[str] | None,
        typer.Option("--param", "-p", metavar="NAME=TEXT", help="A parameter; or NAME:=JSON."),
    ] = None,
    layout: Annotated[Format, typer.Option("--format", help="How to print.")] = "table",
    write: Annotated[bool, typer.Option("--write", help="Allow changes.")] = False,
) -> None:
    """Run Cypher or a named query. With no argument, list the named queries.

    Example: phylomotif query family --param family=FlgB
    """
    from phylomotif.api import query as api
    from phylomotif.outputs.tables import as_tsv

    parameters = dict(map(_parse_parameter, param or []))
    if cypher is None:
        table = api.cookbook()
    else:
        table = api.query(options.open_study(ctx), cypher, parameters, write=write)
    if layout == "json":
        print(json.dumps(_for_json(table.to_dict("records")), indent=1))
    elif layout == "tsv":
        print(as_tsv(_convert_cells(table, _for_tsv)), end="")
    else:
        terminal.print_table(_convert_cells(table, _for_terminal))


def _parse_parameter(argument: str) -> tuple[str, Any]:
    """Return the name and the value of ``NAME=TEXT`` or ``NAME:=JSON``."""
    name, equals_sign, value = argument.partition("=")
    if not equals_sign:
        raise typer.BadParameter(f"{argument!r} has no '='. Write --param NAME=VALUE.")
    try:
        return (name.removesuffix(":"), json.loads(value)) if name.endswith(":") else (name, value)
    except ValueError as error:
        raise typer.BadParameter(f"{value!r} is not JSON. Use NAME=VALUE for text.") from error


def _convert_cells(table: "pd.DataFrame", convert: Callable[[Any], Any]) -> "pd.DataFrame":
    """Return a copy of the table with `convert` applied to each cell of its columns of objects."""
    import pandas as pd

    table = table.copy()
    for name in table.columns[table.dtypes == "object"]:
        # Series.map would infer a new type, and so turn integers beside a None into floats.
        table[name] = pd.Series([convert(value) for value in table[name]], dtype=object)
    return table


def _for_json(value: Any) -> Any:
    """Turn NaN and infinity into text, at any depth, because JSON has no such numbers."""
    if isinstance(value, dict):
        return {key: _for_json(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_for_json(item) for item in value]
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value


def _for_tsv(value: Any) -> Any:
    """Turn a dictionary or a nested list into JSON text, so that one cell holds all of it."""
    is_nested = isinstance(value, list) and any(isinstance(item, dict | list) for item in value)
    return json.dumps(value, ensure_ascii=False) if is_nested or isinstance(value, dict) else value


def _for_terminal(value: Any) -> Any:
    """Shorten a node to a caption like "(Family flgB)", and a relationship to "[CONTAINS]"."""
    if isinstance(value, list):
        return [_for_terminal(item) for item in value]
    if isinstance(value, dict) and "_type" in value:
        return f"[{value['_type']}]"
    if isinstance(value, dict) and "_label" in value:
        # The first of these properties that the node has is its caption.
        captions = [value[key] for key in ("gene", "id", "rule", "name", "rank") if key in value]
        return f"({value['_label']} {captions[0]})" if captions else f"({value['_label']})"
    return value
