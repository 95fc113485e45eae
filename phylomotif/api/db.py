"""Managing a workspace's own Neo4j."""

from dataclasses import dataclass
from pathlib import Path

from phylomotif.api.common.browser_links import browser_link_to, check_rank, ports
from phylomotif.cypher import checks, loads, reads, runs
from phylomotif.cypher.cookbook import recipes
from phylomotif.errors import PhylomotifError, some
from phylomotif.files import check_writable, is_stream
from phylomotif.server import backup, browser, lifecycle, repair
from phylomotif.study.opening import Study


def stop_server(study: Study) -> bool:
    """Stop the server once no load or analysis is running, and tell whether it ran."""
    workspace = study.own_workspace
    workspace.require()
    with lifecycle.idle(workspace) as failed:
        stopped = lifecycle.stop(workspace, kill=failed)
    study.close()
    return stopped


def server_status(study: Study) -> dict[str, str]:
    """Where the study is, and how to reach it. This starts nothing."""
    if study.workspace is None:
        return {"server": "your own", "bolt": study.db.uri, "database": study.db.name}
    study.workspace.require()
    status = {"workspace": str(study.workspace.path), "server": "stopped"}
    if live := lifecycle.running(study.workspace):
        status |= {
            "server": f"running, pid {live.pid}",
            "bolt": live.uri,
            "browser": browser.address(live.http, live.bolt),
            "tunnel": f"ssh -L {live.http}:localhost:{live.http} "
            f"-L {live.bolt}:localhost:{live.bolt} {live.host}",
            "user": "neo4j",
            "password": f"in {study.workspace.password_file}",
        }
    return status


def browser_link(
    study: Study, run: str | None = None, rank: int | None = None, *, system: bool = False
) -> str:
    """Browser's address; with `run`, for its result of this `rank`, or else for its ten best.

    The ten best of a run that has systems are systems. With `system`, so is that of `rank`.
    """
    if run is None:
        return browser.address(*ports(study))
    found = runs.find(study.db, run)
    has_systems = found.has_significance and found.kind == "modules" and found.stored
    label = "System" if system or (has_systems and rank is None) else ""
    if system or rank is not None:
        check_rank(study, found, label, 1 if rank is None else rank)
    return browser_link_to(study, found, rank, label)


def keep_unfinished_loads(study: Study) -> int:
    """Accept what interrupted loads committed, and return how many there were."""
    return loads.keep_unfinished(study.db)


def backup_study(study: Study, file: Path | str, *, replace: bool = False) -> None:
    """Write the whole study to one file. The server pauses meanwhile."""
    workspace, file = study.own_workspace, Path(file)
    check_writable(file)
    if file.exists() and not replace and not is_stream(file):
        raise PhylomotifError(f"{file} exists. Choose another name, or add --replace.")
    was_running = workspace.exists() and lifecycle.running(workspace)
    study.db.ping()  # starting it recovers a store that was not shut down cleanly
    study.close()
    with lifecycle.idle(workspace):
        backup.dump(workspace, file)
        if was_running:
            lifecycle.start(workspace)


def restore_study(study: Study, file: Path | str, *, replace: bool = False) -> None:
    """Fill a new or empty workspace from a backup; one that holds data needs `replace`."""
    workspace = study.own_workspace
    backup.check(Path(file))
    if workspace.exists() and not replace and reads.holds_data(study.db):
        raise PhylomotifError(
            f"{workspace.path} holds data. Choose a new --workspace, or add --replace to lose it."
        )
    study.close()
    workspace.create()
    with lifecycle.idle(workspace):
        backup.restore(workspace, Path(file))


@dataclass(frozen=True)
class Repair:
    """The copy of the `logs`, what was `lost`, the `faults` that remain, and what is `held`."""

    logs: Path
    lost: list[str]
    faults: list[str]
    held: dict[str, int]


def repair_study(study: Study) -> Repair:
    """Recover all that was committed to a database that stopped or does not start, and check it."""
    workspace = study.own_workspace
    workspace.require()
    study.close()
    with lifecycle.idle(workspace):
        recovery = repair.recover(workspace)
    try:
        db, lost = study.db, []
    except PhylomotifError as error:
        raise PhylomotifError(
            f"The database could not be recovered; {workspace.home / 'logs/debug.log'} says why. "
            f"Its logs are kept in {recovery.logs}. Restore a backup, or load the study anew."
        ) from error
    if recovery.discarded:
        lost.append(
            f"The last {recovery.discarded:,} bytes of the transaction log could not be read. "
            "After a full disk or a power cut, they are a write that was never confirmed."
        )
    for kind, pending in loads.unfinished(db):
        missing = sorted(set(pending) - reads.profiled(db))
        lost.append(
            f"A load of {kind} for {len(pending):,} organisms did not finish. Without genes: "
            f"{some(missing)}. Repeat that load, or run `phylomotif load keep`."
        )
    held = dict(map(tuple, db.read(recipes()["overview"].text)))
    return Repair(recovery.logs, lost, [*filter(None, [recovery.damage]), *checks.faults(db)], held)
