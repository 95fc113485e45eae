"""The command `phylomotif extend`."""

from typing import Annotated

import typer

from phylomotif.analysis.extend.options import DEFAULT_TOP, ExtendOptions
from phylomotif.cli import options, terminal
from phylomotif.cli.expansion import with_option_flags
from phylomotif.options import Expanded, NetworkCohort


@with_option_flags
def extend(
    ctx: typer.Context,
    *,
    organism: Annotated[str, typer.Option(metavar="ID", help="Whose network to search.")],
    run: options.RunId = None,
    module: options.ModuleRank = None,
    system: options.SystemRank = None,
    family: options.Families = None,
    cohort: NetworkCohort,
    search: Annotated[ExtendOptions, Expanded()],
    top: options.Top = DEFAULT_TOP,
    out: options.Out = None,
) -> None:
    """Find the loosely linked partners of a module or system in one organism (DENSE).

    By default, the first system of the latest run of `modules` is extended, or its first module if
    that run used the paper's test.

    Example: phylomotif extend --system 1 --organism GCF_000005845.2 --gamma 0.5 --mu 0.5
    """
    from phylomotif.api.extend.run import extend

    study = options.open_study(ctx)
    query = {"run": run, "module": module, "system": system, "families": family or ()}
    table = extend(study, organism, **query, cohort=cohort, options=search, top=top, out=out)
    if table.empty:
        terminal.print_line("No extensions.")
        return
    columns = ["rank", "genes", "added_genes", "size", "density", "enrichment"]
    terminal.print_table(table[columns], "Extensions", rows=15)
    options.show_link(study, table.attrs["run"])
