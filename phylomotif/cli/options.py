"""The single flags that several commands share, and opening the study that a command works on.

Options that are also keywords of the public functions come in groups, which `phylomotif.options`
describes.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer

import phylomotif as pm
from phylomotif.cli.terminal import print_line

Traits = Annotated[
    list[str] | None,
    typer.Option(
        "--trait", metavar="NAME", help="A trait, or TRAIT=CLASS for one class. Repeatable."
    ),
]
AllTraits = Annotated[
    bool,
    typer.Option(
        "--all-traits", help="Take every trait of the study, but not ST, batch or the like."
    ),
]
#: A run stores its seed, which must therefore fit Neo4j's 64-bit integers.
Seed = Annotated[int, typer.Option(min=0, max=2**63 - 1, help="Seed of all random draws.")]
Top = Annotated[int, typer.Option(min=0, help="How many results to store in Neo4j.")]
TopOrAll = Annotated[
    int | None, typer.Option(min=0, help="How many results to store in Neo4j. [default: all]")
]
Out = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Write every result here as TSV, best first.")
]
Ranking = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Write every candidate here as TSV, significant or not."),
]
ModuleRank = Annotated[
    int | None, typer.Option("--module", metavar="RANK", help="Take this module of the run.")
]
SystemRank = Annotated[
    int | None, typer.Option("--system", metavar="RANK", help="Take this system of the run.")
]
Families = Annotated[
    list[str] | None,
    typer.Option("--family", metavar="ID", help="Take this family or gene name. Repeatable."),
]
RunId = Annotated[
    str | None, typer.Option("--run", metavar="ID", help="Which run; the default is the latest.")
]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Compute on this Dask cluster.")
]


@dataclass(frozen=True)
class GlobalOptions:
    """The options that come before the command."""

    workspace: Path | None
    threads: int | None
    scheduler: str | None


def open_study(
    ctx: typer.Context, *, create: bool = False, scheduler: str | None = None
) -> "pm.Study":
    """Open the study until the command ends. The command's `scheduler` overrides the global one."""
    settings: GlobalOptions = ctx.obj
    scheduler = scheduler or settings.scheduler
    return ctx.with_resource(
        pm.Study(settings.workspace, create=create, threads=settings.threads, scheduler=scheduler)
    )


def show_link(study: "pm.Study", run: str) -> None:
    """Print the link to a run's results in Neo4j Browser, unless the server is the user's own."""
    if study.workspace:
        link = pm.browser_link(study, run)
        print_line(f"In Neo4j Browser (`db browser` gives the login): {link}")
