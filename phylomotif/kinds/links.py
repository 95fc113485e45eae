"""Addresses that open results in Neo4j Browser."""

from phylomotif import kinds
from phylomotif.cypher.runs import Run
from phylomotif.server import browser, lifecycle
from phylomotif.study.opening import Study


def browser_link_to(study: Study, run: Run, rank: int | str | None, label: str = "") -> str:
    """A link to a run's result of one rank, or its best ten. `label` is that of other nodes."""
    own = kinds.part(run.kind, "storage").LABEL if run.kind in kinds.NAMES else "!System"
    return browser.address(*ports(study), browser.result_query(run.id, label or own, rank))


def ports(study: Study) -> tuple[int, int]:
    """The HTTP and Bolt ports of the workspace's server, which is started if need be."""
    workspace = study.own_workspace
    workspace.require()
    with workspace.managing():
        live = lifecycle.start(workspace)
    return live.http, live.bolt
