"""The commands of `phylomotif db`, which manage a workspace's own Neo4j.

A command's docstring is its help text. The rest of the package is imported when a command runs
(`pm` loads its functions lazily), so that `--help` does not wait for pandas and the driver.
"""

import sys
from pathlib import Path
from typing import Annotated

import typer

import phylomotif as pm
from phylomotif.cli import options
from phylomotif.cli.expansion import with_option_flags
from phylomotif.cli.terminal import print_line
from phylomotif.errors import PhylomotifError
from phylomotif.options import Help

app = typer.Typer(
    no_args_is_help=True, help="Manage the workspace's Neo4j.\n\nExample: phylomotif db status"
)


def _workspace_study(ctx: typer.Context, *, create: bool = False) -> "pm.Study":
    """Open the workspace's study until the command ends, even if NEO4J_URI names another server."""
    from phylomotif.study.opening import Study, find_workspace

    return ctx.with_resource(Study(find_workspace(ctx.obj.workspace).path, create=create))


def _show_status(study: "pm.Study") -> None:
    from phylomotif.api.db import server_status

    for name, value in server_status(study).items():
        print_line(f"{name + ':':<11}{value}")


@app.command()
def install() -> None:
    """Download Neo4j now, so that everything runs offline afterwards, and starts faster.

    Example: phylomotif db install
    """
    from phylomotif.server import distribution
    from phylomotif.study.installing import install_neo4j

    install_neo4j()
    folder = distribution.download_folder()
    print_line(f"Neo4j {distribution.VERSION} is verified and cached in {folder}.")


@app.command()
def start(ctx: typer.Context) -> None:
    """Start the server, making the workspace if need be.

    Example: phylomotif --workspace motility db start
    """
    study = _workspace_study(ctx, create=True)
    study.db.ping()
    pm.browser_link(study)  # This waits until Neo4j Browser is up too.
    _show_status(study)


@app.command()
def stop(ctx: typer.Context) -> None:
    """Stop the server, after any load or analysis that is running.

    Example: phylomotif db stop
    """
    was_running = pm.stop_server(_workspace_study(ctx))
    print_line("Stopped Neo4j." if was_running else "Neo4j was not running.")


@app.command()
def status(ctx: typer.Context) -> None:
    """Show whether the server runs, and its addresses.

    Example: phylomotif db status
    """
    _show_status(options.open_study(ctx))


@app.command()
@with_option_flags
def browser(
    ctx: typer.Context,
    run: Annotated[str | None, Help("Draw the best results of this run.", "ID")] = None,
    rank: Annotated[int | None, Help("Draw only its result of this rank.")] = None,
    system: Annotated[bool, Help("--rank is that of a system.")] = False,
    open_window: Annotated[bool, Help("Open a window.", flags="--open/--no-open")] = True,
) -> None:
    """Open Neo4j Browser, with captions, colours and a guide.

    Example: phylomotif db browser --run modules-1 --rank 3
    """
    import webbrowser

    if run is None and (rank is not None or system):
        raise typer.BadParameter("--rank and --system need --run.")
    study = options.open_study(ctx)
    link = pm.browser_link(study, run, rank, system=system)
    print_line(link)
    # The password is shown only on a terminal, so that it ends up in no log or pipe.
    if study.workspace and sys.stdout.isatty():
        print_line(f"Log in as neo4j with the password {study.workspace.password}")
    elif study.workspace:
        print_line(f"Log in as neo4j with the password in {study.workspace.password_file}")
    if open_window and sys.stdout.isatty():
        webbrowser.open(link)


@app.command()
@with_option_flags
def backup(
    ctx: typer.Context, file: Path, replace: Annotated[bool, Help("Overwrite FILE.")] = False
) -> None:
    """Write the whole study to one file.

    Example: phylomotif db backup motility.backup
    """
    pm.backup_study(_workspace_study(ctx), file, replace=replace)
    print_line(f"Wrote {file}.")


@app.command()
@with_option_flags
def restore(
    ctx: typer.Context,
    file: Path,
    replace: Annotated[bool, Help("Discard what the workspace holds.")] = False,
) -> None:
    """Fill a workspace from a backup.

    Example: phylomotif --workspace copy db restore motility.backup
    """
    pm.restore_study(_workspace_study(ctx), file, replace=replace)
    print_line(f"Restored {file}.")


@app.command()
def repair(ctx: typer.Context) -> None:
    """Recover a study that stopped or does not start, as after a full disk, and check it.

    Example: phylomotif db repair
    """
    outcome = pm.repair_study(_workspace_study(ctx))
    contents = ", ".join(f"{count:,} {noun}" for noun, count in outcome.counts.items() if count)
    print_line(f"The study holds {contents or 'nothing'}.")
    for loss in outcome.lost or ["Nothing was lost."]:
        print_line(loss)
    print_line(f"The logs as they were are in {outcome.logs}. Delete them once you are content.")
    if outcome.problems:
        problems = "\n".join(outcome.problems)
        raise PhylomotifError(f"The check of the graph found faults.\n{problems}")
    print_line("The check of the graph found no fault.")
