"""The command `phylomotif analyse`, which goes from files to a report."""

import re
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

import phylomotif as pm
from phylomotif.api.analyse.options import AnalyseCohort, InputOptions
from phylomotif.cli import options
from phylomotif.cli.expansion import with_option_flags
from phylomotif.cli.load.common import MatrixReading
from phylomotif.cli.terminal import print_line
from phylomotif.errors import PhylomotifError, with_flags
from phylomotif.options import Expanded, Help


@with_option_flags
def analyse(
    ctx: typer.Context,
    traits: Annotated[Path, Help("The organisms and their traits.", "SHEET")],
    out: Annotated[Path, Help("The folder for the report, tables and study.", "DIR")],
    inputs: Annotated[
        list[Path] | None,
        typer.Argument(metavar="INPUT...", help="Genomes or matrices, and VCF files."),
    ] = None,
    *,
    input_options: Annotated[InputOptions, Expanded()],
    cohort: AnalyseCohort,
    seed: options.Seed = 0,
    top: Annotated[int | None, Help("How many results of each analysis to store.", min=0)] = None,
    reading: MatrixReading,
    scheduler: options.Scheduler = None,
) -> None:
    """Go from files to a report: load them, and run the analyses that suit them.

    If the command is repeated, it continues where the last one stopped.

    Example: phylomotif analyse genomes --traits traits.xlsx --out results
    """
    from phylomotif.study.warming import start_compiling

    # The first use of `pm.analyse` imports the analyses, which is slow. The kernels compile in the
    # background meanwhile.
    start_compiling(at_once=True)
    with _explaining_unavailable_flags(ctx):
        result = pm.analyse(
            inputs or (),
            traits,
            out,
            options=input_options,
            cohort=cohort,
            seed=seed,
            top=top,
            reading=reading,
            workspace=ctx.obj.workspace,
            threads=ctx.obj.threads,
            scheduler=scheduler or ctx.obj.scheduler,
        )
    for topic, answer in result.answers.items():
        print_line(f"\n{topic}", style="bold")
        print_line(answer)
    print_line(f"\nOpen {result.report}. The tables and figures lie beside it.", style="bold")
    workspace = shlex.quote(str(result.workspace))
    print_line(f"For the graph: phylomotif --workspace {workspace} db browser")


@contextmanager
def _explaining_unavailable_flags(ctx: typer.Context) -> Iterator[None]:
    """If an error suggests a flag that `analyse` lacks, add the advice to go step by step."""
    try:
        yield
    except PhylomotifError as error:
        parameters = [*ctx.command.params, *ctx.find_root().command.params]
        available = {flag for parameter in parameters for flag in parameter.opts}
        # A flag between backticks is part of another command, which the message already names.
        unquoted_text = re.sub("`[^`]*`", "", with_flags(error))
        if unavailable := sorted(set(re.findall("(?<= )--[a-z-]+", unquoted_text)) - available):
            raise PhylomotifError(
                f"{with_flags(error)}\nanalyse does not take {' or '.join(unavailable)}. For that, "
                "go step by step: `phylomotif load`, then `explain`, `modules` and `report`."
            ) from error
        raise
