"""The commands of `phylomotif runs`, which list, show and delete stored runs."""

import json
from typing import Annotated

import typer

import phylomotif as pm
from phylomotif.cli import options
from phylomotif.cli.terminal import print_line, print_table

app = typer.Typer()


@app.callback(invoke_without_command=True)
def _runs(ctx: typer.Context) -> None:
    """List, show and delete stored runs.

    Example: phylomotif runs
    """
    if ctx.invoked_subcommand is None:
        list_all(ctx)


@app.command("list")
def list_all(ctx: typer.Context) -> None:
    """List the runs, oldest first.

    Example: phylomotif runs list
    """
    print_table(pm.list_runs(options.open_study(ctx)))


@app.command("show")
def show_one(ctx: typer.Context, run: Annotated[str | None, typer.Argument()] = None) -> None:
    """Show all that a run records; by default the latest run.

    Example: phylomotif runs show modules-1
    """
    for name, value in pm.show_run(options.open_study(ctx), run).itertuples(index=False):
        # A long list of numbers, such as the maxima of the null traits, would fill the screen.
        if isinstance(value, list) and len(value) > 20 and isinstance(value[0], float):
            value = f"{len(value):,} numbers from {min(value):.4g} to {max(value):.4g}"
        if isinstance(value, dict | list):
            value = json.dumps(value, ensure_ascii=False)
        if value is not None:
            print_line(f"{name}: {value}")


@app.command()
def delete(ctx: typer.Context, run: str) -> None:
    """Delete a run and its results. Loaded data stays.

    Example: phylomotif runs delete modules-1
    """
    pm.delete_run(options.open_study(ctx), run)
