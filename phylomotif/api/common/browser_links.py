"""Addresses that open a run's results in Neo4j Browser."""

from phylomotif.cypher import results
from phylomotif.cypher.runs import Run
from phylomotif.errors import PhylomotifError
from phylomotif.registry import ANALYSES
from phylomotif.server import browser, lifecycle
from phylomotif.study.opening import Study


def link_to_results(study: Study, run: Run, rank: int | str | None, label: str = "") -> str:
    """Return a link that draws a run's result of one rank, or its best ten if `rank` is None.

    `rank` may also be a placeholder that the caller replaces later. `label` is the Neo4j label of
    the nodes to draw, such as ``System``. If it is empty, the analysis's main results are drawn.
    The workspace's server is started if it is stopped, because the link needs its ports.
    """
    # For an analysis that stores no results, any label will do: the link then draws nothing.
    query = browser.result_query(run.id, label or ANALYSES[run.kind].label or "Run", rank)
    return browser.address(*server_ports(study), query)


def check_rank(study: Study, run: Run, label: str, rank: int) -> None:
    """Refuse a rank that the run did not store, among its systems if `label` is ``System``."""
    stored, of_systems = run.stored, ""
    if label == "System":
        stored, of_systems = len(results.nodes(study.db, run.id, label)), " of systems"
    if not 1 <= rank <= stored:
        ranks = f"ranks 1 to {stored}" if stored else "no rank"
        raise PhylomotifError(
            f"The run {run.id} stores {ranks}{of_systems}, not {rank}. Give another."
        )


def server_ports(study: Study) -> tuple[int, int]:
    """Return the HTTP and Bolt ports of the workspace's server, and start it if it is stopped."""
    workspace = study.managed_workspace
    workspace.require()
    with workspace.management_lock():
        server = lifecycle.start(workspace)
    return server.http, server.bolt
