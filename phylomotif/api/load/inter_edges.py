"""`load inter-edges`: write edges between organisms, for looking at and querying."""

from collections import Counter

import numpy as np
import pandas as pd

from phylomotif.analysis.modules.divided import count_edges, list_edges
from phylomotif.analysis.modules.options import MOST_INTER_EDGES
from phylomotif.api.modules.storage import stored_families
from phylomotif.arguments import Names, texts
from phylomotif.compute.arrays import Bools
from phylomotif.cypher import inter_edges as graph
from phylomotif.cypher import runs
from phylomotif.cypher.loads import Stored
from phylomotif.data.dataset import family_ids
from phylomotif.errors import PhylomotifError, some
from phylomotif.notices import log, track
from phylomotif.study.datasets import StoredDataset, read_dataset
from phylomotif.study.opening import Study, uses_server
from phylomotif.study.selection import Selection

_REMEDY = "Choose fewer with --module, --system, --family or --organisms."


@uses_server
def load_inter_edges(
    study: Study,
    *,
    run: str | None = None,
    module: int | None = None,
    system: int | None = None,
    families: Names = (),
    organisms: Names | None = None,
    network: str | None = None,
    min_score: int | None = None,
    limit: int = MOST_INTER_EDGES,
    count_only: bool = False,
    replace: bool = False,
) -> pd.DataFrame:
    """Store the edges of some `families`, of a run's `module` or `system`, or of every family.

    A run also supplies the organisms and network that are not given. The edges are counted first,
    and more than `limit` are refused. Those already stored are kept; any that the network no
    longer supports need `replace`. Returns the number of `edges` of each `relationship`, with a
    `summary` of the load in `attrs`.
    """
    families = texts(families)
    from_run = (run, module, system) != (None, None, None)
    if families and from_run:
        raise PhylomotifError("--family replaces --run, --module and --system. Give one choice.")
    with study.db.locked():
        if from_run:
            families, origin, source = stored_families(study, run, module=module, system=system)
            log.info("Taking the %d families of %s.", len(families), origin)
            organisms = list(runs.used(study.db, source.id)) if organisms is None else organisms
            if network is None:
                network = source.selection["network"]
                min_score = source.selection["min_score"] if min_score is None else min_score
        selection = Selection(
            organisms=organisms, needs_network=True, network=network, min_score=min_score
        )
        dataset = read_dataset(study, selection)
        assert dataset.networks is not None
        known = dataset.families.index
        named = families if from_run else family_ids(dataset.families, families)
        chosen = known.isin(named) if families else np.ones(len(known), bool)
        counts = count_edges(dataset.profiles, dataset.networks, chosen)
        table = pd.DataFrame({"relationship": ["ORTHOLOGOUS", "CONSERVED"], "edges": counts})
        table.attrs["summary"] = "counted, and nothing written"
        if count_only:
            return table
        if sum(counts) > limit:
            raise PhylomotifError(
                f"That is {sum(counts):,} inter-organismal edges, above the --limit of {limit:,}. "
                f"`modules` does not need them. {_REMEDY}"
            )
        study.db.check_fits("This load", sum(counts), _REMEDY)
        table.attrs["summary"] = str(_store(study, dataset, chosen, replace))
    return table


def _store(study: Study, dataset: StoredDataset, chosen: Bools, replace: bool) -> Stored:
    db, profiles, network = study.db, dataset.profiles, dataset.selection.network
    assert dataset.networks is not None and network is not None
    names, organisms = profiles.families, profiles.organisms
    families = [names[i] for i in np.flatnonzero(chosen)]
    nodes = [
        graph.representatives(db, organism, families)
        for organism in track(organisms, "Choosing proteins", len(organisms))
    ]
    holds = profiles.present[chosen].sum(axis=0)
    if bare := [o for o, own, n in zip(organisms, nodes, holds, strict=True) if len(own) < n]:
        raise PhylomotifError(
            f"These edges join proteins, and {some(bare)} have families without any. "
            "Load their genes, or leave them out with --organisms."
        )
    wanted = [
        graph.Edge(nodes[i][names[a]], nodes[j][names[b]], names[a], names[b])
        for i, a, j, b in list_edges(profiles, dataset.networks, chosen).tolist()
    ]
    known = graph.stored(db, network, organisms, set(families))
    new = [edge for edge in wanted if known.pop(edge, None) is None]
    if known and not replace:
        raise PhylomotifError(
            f"The study holds {len(known):,} edges among these families that this network and "
            "--min-score do not give. Nothing was written. Add --replace to remove them."
        )
    graph.write(db, network, new, list(known.values()))
    return Stored(len(new), len(wanted) - len(new), removed=Counter(edges=len(known)))
