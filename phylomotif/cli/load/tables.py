"""The commands that load one small file: `load tree`, `organisms`, `families`, `family-links`."""

from typing import Annotated, Literal

import typer

from phylomotif.api.load.options import FORMAT_HELP, ExpandedStoreOptions, Replace
from phylomotif.cli.expansion import with_option_flags
from phylomotif.cli.load import common
from phylomotif.cli.options import open_study
from phylomotif.options import Help


@with_option_flags
def tree(
    ctx: typer.Context,
    file: common.FileArgument,
    *,
    name: Annotated[str | None, Help("What to call the tree. [default: the file's name]")] = None,
    trusted: Annotated[bool, Help("Keep the tree even where gene content disagrees.")] = False,
    reading: common.TextReading,
    replace: Replace = False,
) -> None:
    """Load a Newick or NEXUS tree.

    Example: phylomotif load tree bac120.tree --name gtdb --strip-prefix RS_ --strip-prefix GB_
    """
    from phylomotif.api.load.tables import load_tree

    study = open_study(ctx, create=True)
    table = load_tree(study, file, name=name, trusted=trusted, reading=reading, replace=replace)
    common.print_summary(table)


@with_option_flags
def organisms(
    ctx: typer.Context,
    file: common.FileArgument,
    *,
    format: Annotated[
        Literal["table", "list", "ncbi", "checkm", "gtdb"] | None, FORMAT_HELP
    ] = None,
    reading: common.OrganismTableReading,
    storing: ExpandedStoreOptions,
) -> None:
    """Load the organisms' names, taxids, lineages and completeness, as from CheckM or GTDB.

    Example: phylomotif load organisms quality_report.tsv --strip-suffix .fa
    """
    from phylomotif.api.load.tables import load_organisms

    study = open_study(ctx, create=True)
    table = load_organisms(study, file, format=format, reading=reading, storing=storing)
    common.print_summary(table)


@with_option_flags
def families(
    ctx: typer.Context,
    file: common.FileArgument,
    *,
    format: Annotated[Literal["table", "ncbi"] | None, FORMAT_HELP] = None,
    reading: common.FamilyTableReading,
    replace: Replace = False,
) -> None:
    """Load the names, genes, categories and pathways of families.

    Example: phylomotif load families cog-20.def.tab
    """
    from phylomotif.api.load.tables import load_families

    study = open_study(ctx, create=True)
    table = load_families(study, file, format=format, reading=reading, replace=replace)
    common.print_summary(table)


@with_option_flags
def family_links(
    ctx: typer.Context,
    file: common.FileArgument,
    *,
    min_score: Annotated[
        float | None, Help("Keep links with at least this score, on the file's scale.")
    ] = None,
    top: Annotated[int | None, Help("Keep this many of the best pairs from `pairs`.")] = None,
    drop_channels: common.DropChannels = None,
    known_families: Annotated[bool, Help("Keep only links among the study's families.")] = False,
    format: Annotated[Literal["string", "pairs"] | None, FORMAT_HELP] = None,
    name: common.NetworkName = "family-links",
    reading: common.FamilyTableReading,
    replace: Replace = False,
) -> None:
    """Load one network for all organisms: STRING's COG links, or the output of `pairs`.

    Example: phylomotif load family-links COG.links.v12.0.txt.gz --min-score 700 --known-families
    """
    from phylomotif.api.load.tables import load_family_links

    table = load_family_links(
        open_study(ctx, create=True),
        file,
        name=name,
        format=format,
        min_score=min_score,
        top=top,
        drop_channels=drop_channels or (),
        known_families=known_families,
        reading=reading,
        replace=replace,
    )
    common.print_summary(table)
