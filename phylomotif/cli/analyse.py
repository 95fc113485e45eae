"""`phylomotif analyse`."""

import re
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from phylomotif.cli import load_options as shared
from phylomotif.cli import options
from phylomotif.cli.terminal import say
from phylomotif.errors import PhylomotifError, with_flags


def analyse(
    ctx: typer.Context,
    traits: Annotated[Path, typer.Option(metavar="SHEET", help="The organisms and their traits.")],
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="The folder for the report, tables and study.")
    ],
    inputs: Annotated[
        list[Path] | None,
        typer.Argument(metavar="INPUT...", help="Genomes, as files or folders; or matrices."),
    ] = None,
    samples: shared.Samples = None,
    tree: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A tree. [default: inferred from genes]")
    ] = None,
    families: Annotated[
        Path | None,
        typer.Option(
            metavar="TABLE", help="A pangenome table for the genomes, or descriptions of families."
        ),
    ] = None,
    metadata: Annotated[
        Path | None,
        typer.Option(metavar="TABLE", help="The organisms' names, taxonomy, phylogroup or ST."),
    ] = None,
    trait: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Only this column of the sheet. Repeatable."),
    ] = None,
    covariate: options.Covariates = None,
    organisms: options.Organisms = None,
    scheme: shared.Scheme = None,
    identity: shared.Identity = None,
    trusted: Annotated[
        bool, typer.Option("--trusted", help="Keep the tree even where gene content disagrees.")
    ] = False,
    seed: options.Seed = 0,
    top: Annotated[
        int | None, typer.Option(min=0, help="How many results of each analysis to store.")
    ] = None,
    ignore: shared.Ignore = None,
    keep: shared.Keep = None,
    missing_as_absent: shared.MissingAsAbsent = False,
    rename: shared.Rename = None,
    strip_prefix: shared.Prefixes = None,
    strip_suffix: shared.Suffixes = None,
    encoding: shared.Encoding = None,
    sheet: shared.Sheet = None,
    replace: Annotated[
        bool,
        typer.Option("--replace", help="Give what a fresh folder would, and keep earlier runs."),
    ] = False,
    scheduler: options.Scheduler = None,
) -> None:
    """Go from files to a report: load them, and run the analyses that suit them.

    A repeat takes up where the last one stopped.

    Example: phylomotif analyse genomes --traits traits.xlsx --out results
    """
    from phylomotif.study.warming import start_compiling

    start_compiling(at_once=True)
    from phylomotif.api.analyse.command import analyse

    with _naming_other_commands(ctx):
        done = analyse(
            inputs or (),
            traits,
            out,
            samples=samples,
            tree=tree,
            families=families,
            metadata=metadata,
            trait=trait or (),
            covariates=covariate or (),
            organisms=options.organism_list(organisms),
            scheme=scheme,
            identity=identity,
            trusted=trusted,
            seed=seed,
            top=top,
            reading=shared.reading(
                encoding, sheet, rename, strip_prefix, strip_suffix, ignore, keep, missing_as_absent
            ),
            replace=replace,
            workspace=ctx.obj.workspace,
            threads=ctx.obj.threads,
            scheduler=scheduler or ctx.obj.scheduler,
        )
    for topic, answer in done.answers.items():
        say(f"\n{topic}", style="bold")
        say(answer)
    say(f"\nOpen {done.report}. The tables and figures lie beside it.", style="bold")
    say(f"For the graph: phylomotif --workspace {shlex.quote(str(done.workspace))} db browser")


@contextmanager
def _naming_other_commands(ctx: typer.Context) -> Iterator[None]:
    """An error's way out may be an option that only a load or a single analysis has."""
    try:
        yield
    except PhylomotifError as error:
        own = {flag for c in (ctx, ctx.find_root()) for p in c.command.params for flag in p.opts}
        outside_commands = re.sub("`[^`]*`", "", with_flags(error))
        if others := sorted(set(re.findall("(?<= )--[a-z-]+", outside_commands)) - own):
            raise PhylomotifError(
                f"{with_flags(error)}\nanalyse does not take {' or '.join(others)}. For that, go "
                "step by step: `phylomotif load`, then `explain`, `modules` and `report`."
            ) from error
        raise
