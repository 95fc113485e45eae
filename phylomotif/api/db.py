"""The functions behind `phylomotif db`: stopping, backing up, restoring and repairing a study.

Those that stop the server work only on a workspace's own Neo4j, never on the user's server.
"""

from dataclasses import dataclass
from pathlib import Path

from phylomotif.api.common.browser_links import check_rank, link_to_results, server_ports
from phylomotif.cypher import checks, loads, reads, results, runs
from phylomotif.cypher.cookbook import recipes
from phylomotif.errors import PhylomotifError, quoted
from phylomotif.files import check_writable, is_stream
from phylomotif.server import backup, browser, lifecycle, repair
from phylomotif.study.opening import Study


def stop_server(study: Study) -> bool:
    """Wait for any load or analysis to end, stop the server, and return whether it had been up."""
    workspace = study.managed_workspace
    workspace.require()
    with lifecycle.exclusive_access(workspace) as has_failed:
        was_running = lifecycle.stop(workspace, kill=has_failed)
    study.close()
    return was_running


def server_status(study: Study) -> dict[str, str]:
    """Return where the study is and how to reach it, for `db status`. No server is started."""
    if study.workspace is None:
        return {"server": "your own", "bolt": study.db.uri, "database": study.db.name}
    study.workspace.require()
    server = lifecycle.running_server(study.workspace)
    if server is None:
        return {"workspace": str(study.workspace.path), "server": "stopped"}
    forwards = " ".join(f"-L {port}:localhost:{port}" for port in (server.http, server.bolt))
    return {
        "workspace": str(study.workspace.path),
        "server": f"running, pid {server.pid}",
        "bolt": server.uri,
        "browser": browser.address(server.http, server.bolt),
        "tunnel": f"ssh {forwards} {server.host}",
        "user": "neo4j",
        "password": f"in {study.workspace.password_file}",
    }


def browser_link(
    study: Study, run: str | None = None, rank: int | None = None, *, system: bool = False
) -> str:
    """Return a link that opens the study in Neo4j Browser, starting the server if need be.

    Parameters
    ----------
    run
        The id of a run whose ten best results the link draws. For a run of `modules` with the tree
        test, these results are systems. Without a run, the link only opens Browser.
    rank
        Draw only the result of this rank. In a run of `modules`, that is a module.
    system
        Take `rank` as the rank of a system.
    """
    if run is None:
        return browser.address(*server_ports(study))
    record = runs.find(study.db, run)
    if rank is None and record.used_tree_test and record.stored:
        system = system or not results.nodes(study.db, record.id, "System").empty
    label = "System" if system else ""  # An empty label stands for the analysis's own.
    if system or rank is not None:
        check_rank(study, record, label, 1 if rank is None else rank)
    return link_to_results(study, record, rank, label)


def keep_unfinished_loads(study: Study) -> int:
    """Accept what interrupted loads committed, and return how many such loads there were."""
    return loads.keep_unfinished(study.db)


def backup_study(study: Study, file: Path | str, *, replace: bool = False) -> None:
    """Write the whole study to one file. An existing file is overwritten only with `replace`.

    The server is stopped meanwhile, and is started again if it was running.
    """
    workspace = study.managed_workspace
    file = Path(file)
    check_writable(file)
    if file.exists() and not replace and not is_stream(file):
        raise PhylomotifError(f"{file} exists. Choose another name, or add --replace.")
    was_running = workspace.exists() and lifecycle.running_server(workspace)
    # Connecting starts the server, which recovers a database that was not shut down cleanly.
    study.db.ping()
    study.close()
    with lifecycle.exclusive_access(workspace):
        backup.dump(workspace, file)
        if was_running:
            lifecycle.start(workspace)


def restore_study(study: Study, file: Path | str, *, replace: bool = False) -> None:
    """Fill a new or empty workspace from a backup. Overwriting a study needs `replace`."""
    workspace = study.managed_workspace
    backup.check(Path(file))
    if workspace.exists() and not replace and reads.holds_data(study.db):
        way_out = "Choose a new --workspace, or add --replace to lose it."
        raise PhylomotifError(f"{workspace.path} holds data. {way_out}")
    study.close()
    workspace.create()
    with lifecycle.exclusive_access(workspace):
        backup.restore(workspace, Path(file))


@dataclass(frozen=True)
class Repair:
    """The outcome of `repair_study`.

    Attributes
    ----------
    logs
        The folder with a copy of the transaction logs from before the repair.
    lost
        A message for each loss: an unreadable end of the log, or a load that did not finish.
    problems
        A message for each check of the store or the graph that still fails.
    counts
        What the study now holds, such as the number of "organisms" and of "runs".
    """

    logs: Path
    lost: list[str]
    problems: list[str]
    counts: dict[str, int]


def repair_study(study: Study) -> Repair:
    """Recover all that was committed to a database that stopped or does not start, and check it."""
    workspace = study.managed_workspace
    workspace.require()
    study.close()
    with lifecycle.exclusive_access(workspace):
        recovery = repair.recover(workspace)
    try:
        db = study.db
    except PhylomotifError as error:
        raise PhylomotifError(
            f"The database could not be recovered; {workspace.home / 'logs/debug.log'} says why. "
            f"Its logs are kept in {recovery.saved_logs}. Restore a backup, or load the study anew."
        ) from error
    lost = []
    if recovery.discarded_bytes:
        lost.append(
            f"The last {recovery.discarded_bytes:,} bytes of the transaction log could not be "
            "read. After a full disk or a power cut, they are a write that was never confirmed."
        )
    for kind, organisms in loads.unfinished_loads(db):
        missing = sorted(set(organisms) - reads.organisms_with_profiles(db))
        lost.append(
            f"A load of {kind} for {len(organisms):,} organisms did not finish. Without genes: "
            f"{quoted(missing)}. Repeat that load, or run `phylomotif load keep`."
        )
    counts = dict(map(tuple, db.read(recipes()["overview"].text)))
    problems = recovery.store_problems + checks.find_problems(db)
    return Repair(recovery.saved_logs, lost, problems, counts)
