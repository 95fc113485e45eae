"""The commands that load annotations: `load traits`, `tree`, `organisms`, `families`, `go`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

import phylomotif as pm
from phylomotif.api.load import options as load_options
from phylomotif.arguments import Names
from phylomotif.cli.expansion import with_option_flags
from phylomotif.cli.load import common
from phylomotif.cli.options import open_study
from phylomotif.errors import PhylomotifError
from phylomotif.options import Expanded, Help


@with_option_flags
def traits(
    ctx: typer.Context,
    file: common.FileArgument,
    *,
    columns: Annotated[
        Names, Help("Load only this column. Repeatable.", "COLUMN", flags="--trait --column")
    ] = (),
    options: Annotated[load_options.TraitLoadOptions, Expanded()],
    organisms: load_options.Organisms = None,
    reading: common.OrganismTableReading,
    replace: load_options.Replace = False,
    drop_others: Annotated[
        bool, Help("With --replace: remove the values of organisms that the file lacks.")
    ] = False,
) -> None:
    """Load yes/no values, numbers, MICs or classes from CSV, TSV or xlsx.

    Blanks and NA are unknown.

    Example: phylomotif load traits sheet.xlsx --trait oxygen --positive aerobe --negative anaerobe
    """
    table = pm.load_traits(
        open_study(ctx, create=True),
        file,
        traits=columns,
        options=options,
        organisms=organisms,
        reading=reading,
        replace=replace,
        drop_others=drop_others,
    )
    common.print_result(table, max_rows=100)


@with_option_flags
def tree(
    ctx: typer.Context,
    file: common.FileArgument,
    *,
    name: Annotated[str | None, Help("What to call the tree. [default: the file's name]")] = None,
    trusted: load_options.Trusted = False,
    reading: common.TextReading,
    replace: load_options.Replace = False,
) -> None:
    """Load a Newick or NEXUS tree.

    Example: phylomotif load tree bac120.tree --name gtdb --strip-prefix RS_ --strip-prefix GB_
    """
    study = open_study(ctx, create=True)
    table = pm.load_tree(study, file, name=name, trusted=trusted, reading=reading, replace=replace)
    common.print_summary(table)


@with_option_flags
def organisms(
    ctx: typer.Context,
    file: common.FileArgument,
    *,
    format: Annotated[
        Literal["table", "list", "ncbi", "checkm", "gtdb"] | None, load_options.FORMAT_HELP
    ] = None,
    reading: common.OrganismTableReading,
    storing: load_options.ExpandedStoreOptions,
) -> None:
    """Load the organisms' names, taxids, lineages and completeness, as from CheckM or GTDB.

    Example: phylomotif load organisms quality_report.tsv --strip-suffix .fa
    """
    study = open_study(ctx, create=True)
    table = pm.load_organisms(study, file, format=format, reading=reading, storing=storing)
    common.print_summary(table)


@with_option_flags
def families(
    ctx: typer.Context,
    file: common.FileArgument,
    *,
    format: Annotated[Literal["table", "ncbi"] | None, load_options.FORMAT_HELP] = None,
    reading: common.FamilyTableReading,
    replace: load_options.Replace = False,
) -> None:
    """Load the names, genes, categories and pathways of families.

    Example: phylomotif load families cog-20.def.tab
    """
    study = open_study(ctx, create=True)
    table = pm.load_families(study, file, format=format, reading=reading, replace=replace)
    common.print_summary(table)


@with_option_flags
def go(
    ctx: typer.Context,
    gaf: Annotated[Path, typer.Argument(metavar="GAF")],
    obo: Annotated[Path, typer.Argument(metavar="OBO")],
    organism: Annotated[
        str | None, Help("The organism that the GAF file annotates, if several match it.", "ID")
    ] = None,
    encoding: load_options.Encoding = None,
    replace: load_options.Replace = False,
) -> None:
    """Give families the GO processes of one loaded organism's genes, for `evaluate`.

    Example: phylomotif load go ecocyc.gaf.gz go-basic.obo
    """
    if ".obo" in gaf.suffixes:
        raise PhylomotifError(f"{gaf} is the ontology. Give the GAF file first.")
    study = open_study(ctx)
    table = pm.load_go(study, gaf, obo, organism=organism, encoding=encoding, replace=replace)
    common.print_summary(table)
