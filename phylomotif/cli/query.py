"""`phylomotif query`."""

import json
import math
from collections.abc import Callable
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, Any

import typer

from phylomotif.cli import options, terminal

if TYPE_CHECKING:
    import pandas as pd


class Format(StrEnum):
    table = "table"
    tsv = "tsv"
    json = "json"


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
    layout: Annotated[Format, typer.Option("--format", help="How to print.")] = Format.table,
    write: Annotated[bool, typer.Option("--write", help="Allow changes.")] = False,
) -> None:
    """Run Cypher or a named query. With no argument, list the named queries.

    Example: phylomotif query family --param family=FlgB
    """
    from phylomotif.api import query as api
    from phylomotif.outputs.tables import as_tsv

    parameters = dict(map(_parameter, param or []))
    if cypher is None:
        table = api.cookbook()
    else:
        table = api.query(options.opened(ctx), cypher, parameters, write=write)
    if layout == Format.json:
        print(json.dumps(_finite(table.to_dict("records")), indent=1))
    elif layout == Format.tsv:
        print(as_tsv(_mapped(table, _whole)), end="")
    else:
        terminal.show(_mapped(table, _brief))


def _parameter(text: str) -> tuple[str, Any]:
    name, equals, value = text.partition("=")
    if not equals:
        raise typer.BadParameter(f"{text!r} has no '='. Write --param NAME=VALUE.")
    try:
        return (name[:-1], json.loads(value)) if name.endswith(":") else (name, value)
    except ValueError as error:
        raise typer.BadParameter(f"{value!r} is not JSON. Use NAME=VALUE for text.") from error


def _mapped(table: "pd.DataFrame", convert: Callable[[Any], Any]) -> "pd.DataFrame":
    import pandas as pd

    table = table.copy()
    for name in table.columns[table.dtypes == "object"]:
        table[name] = pd.Series([convert(value) for value in table[name]], dtype=object)
    return table


def _finite(value: Any) -> Any:
    """JSON has no NaN or infinity, so those become text."""
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_finite(item) for item in value]
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value


def _whole(value: Any) -> Any:
    nested = isinstance(value, list) and any(isinstance(item, dict | list) for item in value)
    return json.dumps(value, ensure_ascii=False) if nested or isinstance(value, dict) else value


def _brief(value: Any) -> Any:
    """Nodes and relationships by their captions."""
    if isinstance(value, list):
        return [_brief(item) for item in value]
    if isinstance(value, dict) and "_type" in value:
        return f"[{value['_type']}]"
    if isinstance(value, dict) and "_label" in value:
        keys = [key for key in ("gene", "id", "rule", "name", "rank") if key in value]
        return f"({value['_label']} {value[keys[0]]})" if keys else f"({value['_label']})"
    return value
