"""The commands that load networks: `load string`, `family-links` and `inter-edges`."""

from typing import Annotated

import typer

import phylomotif as pm
from phylomotif.api.load import options as load_options
from phylomotif.cli import terminal
from phylomotif.cli.expansion import with_option_flags
from phylomotif.cli.load import common
from phylomotif.cli.options import Families, ModuleRank, RunId, SystemRank, open_study
from phylomotif.options import Cohort, Expanded, Help


@with_option_flags
def string(
    ctx: typer.Context,
    paths: common.Paths,
    *,
    options: Annotated[load_options.StringLoadOptions, Expanded()],
    reading: common.StringReading,
    storing: load_options.ExpandedStoreOptions,
) -> None:
    """Load STRING's links and info, with COG.mappings or protein.orthology.

    Example: phylomotif load string string/ --min-score 700 --drop-channel cooccurence
    """
    study = open_study(ctx, create=True)
    table = pm.load_string(study, paths, options=options, reading=reading, storing=storing)
    common.print_result(table)


@with_option_flags
def family_links(
    ctx: typer.Context,
    file: common.FileArgument,
    *,
    options: Annotated[load_options.LinkLoadOptions, Expanded()],
    reading: common.FamilyTableReading,
    replace: load_options.Replace = False,
) -> None:
    """Load one network for all organisms: STRING's COG links, or the output of `pairs`.

    Example: phylomotif load family-links COG.links.v12.0.txt.gz --min-score 700 --known-families
    """
    study = open_study(ctx, create=True)
    table = pm.load_family_links(study, file, options=options, reading=reading, replace=replace)
    common.print_summary(table)


@with_option_flags
def inter_edges(
    ctx: typer.Context,
    *,
    run: RunId = None,
    module: ModuleRank = None,
    system: SystemRank = None,
    families: Families = None,
    cohort: Annotated[Cohort, Expanded(without=("tree", "covariates"))],
    limit: Annotated[
        int, Help("Refuse to write more edges than this.", min=0)
    ] = load_options.DEFAULT_MAX_INTER_EDGES,
    count: Annotated[bool, Help("Count the edges and write nothing.")] = False,
    replace: Annotated[bool, Help("Remove stored edges that no longer apply.")] = False,
) -> None:
    """Write the edges between organisms, for a module, some families or a whole small study.

    These edges are for your own queries and pictures. The command `modules` does not need them.

    Example: phylomotif load inter-edges --module 1
    """
    table = pm.load_inter_edges(
        open_study(ctx),
        run=run,
        module=module,
        system=system,
        families=families or (),
        cohort=cohort,
        limit=limit,
        count_only=count,
        replace=replace,
    )
    terminal.print_table(table)
    terminal.print_line(f"Inter-organismal edges: {table.attrs['summary']}.")
