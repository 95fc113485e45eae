"""Addresses that open results in Neo4j Browser."""

from phylomotif import registry
from phylomotif.cypher import results
from phylomotif.cypher.runs import Run
from phylomotif.errors import PhylomotifError
from phylomotif.server import browser, lifecycle
from phylomotif.study.opening import Study


def browser_link_to(study: Study, run: Run, rank: int | str | None, label: str = "") -> str:
    """A link to a run's result of one rank, or its best ten. `label` is that of other nodes."""
    own = registry.ANALYSES[run.kind].label or "!System"
    return browser.address(*ports(study), browser.result_query(run.id, label or own, rank))


def check_rank(study: Study, run: Run, label: str, rank: int) -> None:
    """Refuse a rank that the run did not store among its results, or among its systems."""
    stored = len(results.nodes(study.db, run.id, label)) if label == "System" else run.stored
    if not 1 <= rank <= stored:
        held = f"ranks 1 to {stored}" if stored else "no rank"
        of = " of systems" * (label == "System")
        raise PhylomotifError(f"The run {run.id} stores {held}{of}, not {rank}. Give another.")


def ports(study: Study) -> tuple[int, int]:
    """The HTTP and Bolt ports of the workspace's server, which is started if need be."""
    workspace = study.own_workspace
    workspace.require()
    with workspace.managing():
        live = lifecycle.start(workspace)
    return live.http, live.bolt
