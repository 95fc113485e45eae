"""Storing the edges between organisms of Schmidt et al. (2011), for queries and pictures.

An ORTHOLOGOUS edge joins the proteins of one family in two organisms. If families A and B are
linked in both organisms, CONSERVED edges join A in each organism to B in the other. No analysis
reads these edges, and their number grows with the square of the number of organisms.
"""

import dataclasses
from collections import Counter
from typing import Annotated

import numpy as np
import pandas as pd

from phylomotif.analysis.modules.divided_network import count_edges, list_edges
from phylomotif.api.load.options import DEFAULT_MAX_INTER_EDGES
from phylomotif.api.load.result import with_summary
from phylomotif.api.modules.storage import stored_families
from phylomotif.arguments import Names, as_names
from phylomotif.compute.arrays import Bools
from phylomotif.cypher import inter_edges, runs
from phylomotif.cypher.connection import Database
from phylomotif.cypher.loads import LoadCounts
from phylomotif.data.dataset import family_ids
from phylomotif.errors import PhylomotifError, quoted
from phylomotif.notices import log, track_progress
from phylomotif.options import Cohort, Expanded, expand_options
from phylomotif.study.datasets import StoredDataset, read_dataset
from phylomotif.study.opening import Study, uses_server
from phylomotif.study.selection import Selection

_REMEDY = "Choose fewer with --module, --system, --family or --organisms."


@uses_server
@expand_options
def load_inter_edges(
    study: Study,
    *,
    run: str | None = None,
    module: int | None = None,
    system: int | None = None,
    families: Names = (),
    cohort: Annotated[Cohort, Expanded(without=("tree", "covariates"))],
    limit: int = DEFAULT_MAX_INTER_EDGES,
    count_only: bool = False,
    replace: bool = False,
) -> pd.DataFrame:
    """Store the edges of some `families`, of a run's `module` or `system`, or of every family.

    `module` and `system` are ranks in a run of `modules`, which also supplies the organisms and
    the network unless they are given. The edges are counted first, and more than `limit` are
    refused. `count_only` stops after the count. Edges that are already stored stay. If the network
    no longer supports some of them, the load needs `replace`, and removes those.

    Returns
    -------
    The number of `edges` of each `relationship`, with a `summary` of the load in `attrs`.
    """
    families = as_names(families)
    uses_run = (run, module, system) != (None, None, None)
    if families and uses_run:
        raise PhylomotifError("--family replaces --run, --module and --system. Give one choice.")
    with study.db.locked():
        if uses_run:
            families, title, stored_run = stored_families(study, run, module=module, system=system)
            log.info("Taking the %d families of %s.", len(families), title)
            cohort = _with_defaults_from_run(study.db, cohort, stored_run)
        dataset = read_dataset(study, Selection(**vars(cohort), needs_network=True))
        assert dataset.networks is not None
        is_wanted = np.ones(len(dataset.features), bool)
        if families:
            wanted_ids = families if uses_run else family_ids(dataset.features, families)
            is_wanted = dataset.features.index.isin(wanted_ids)
        counts = count_edges(dataset.profiles, dataset.networks, is_wanted)
        table = pd.DataFrame({"relationship": ["ORTHOLOGOUS", "CONSERVED"], "edges": counts})
        if count_only:
            return with_summary(table, stored=None)
        if sum(counts) > limit:
            raise PhylomotifError(
                f"That is {sum(counts):,} inter-organismal edges, above the --limit of {limit:,}. "
                f"`modules` does not need them. {_REMEDY}"
            )
        study.db.check_transaction_size("This load", sum(counts), _REMEDY)
        return with_summary(table, _store_edges(study.db, dataset, is_wanted, replace))


def _with_defaults_from_run(db: Database, cohort: Cohort, run: runs.Run) -> Cohort:
    """Fill in the organisms and the network that a run used, where the user has chosen none."""
    if cohort.organisms is None:
        cohort = dataclasses.replace(cohort, organisms=list(runs.organisms_used(db, run.id)))
    if cohort.network is None:
        min_score = run.selection["min_score"] if cohort.min_score is None else cohort.min_score
        cohort = dataclasses.replace(cohort, network=run.selection["network"], min_score=min_score)
    return cohort


def _store_edges(
    db: Database, dataset: StoredDataset, is_wanted: Bools, replace: bool
) -> LoadCounts:
    """Write the missing edges among the families in `is_wanted`, and remove outdated edges."""
    profiles, network = dataset.profiles, dataset.selection.network
    assert dataset.networks is not None and network is not None
    families, organisms = profiles.families, profiles.organisms
    wanted_families = [families[i] for i in np.flatnonzero(is_wanted)]
    # nodes[i][family] is the node id of the one protein that stands for the family in organism i.
    nodes = [
        inter_edges.representative_proteins(db, organism, wanted_families)
        for organism in track_progress(organisms, "Choosing proteins", len(organisms))
    ]
    family_counts = profiles.present[is_wanted].sum(axis=0)
    incomplete = [organisms[i] for i, count in enumerate(family_counts) if len(nodes[i]) < count]
    if incomplete:
        raise PhylomotifError(
            f"These edges join proteins, and {quoted(incomplete)} have families without any. "
            "Load their genes, or leave them out with --organisms."
        )
    # An edge runs from family a in organism i to family b in organism j.
    edges = [
        inter_edges.Edge(nodes[i][families[a]], nodes[j][families[b]], families[a], families[b])
        for i, a, j, b in list_edges(profiles, dataset.networks, is_wanted).tolist()
    ]
    # Each wanted edge is taken out of the stored ones, so that only the outdated ones remain.
    outdated = inter_edges.stored_edges(db, network, organisms, set(wanted_families))
    new_edges = [edge for edge in edges if outdated.pop(edge, None) is None]
    if outdated and not replace:
        raise PhylomotifError(
            f"The study holds {len(outdated):,} edges among these families that this network and "
            "--min-score do not give. Nothing was written. Add --replace to remove them."
        )
    inter_edges.write_edges(db, network, new_edges, list(outdated.values()))
    unchanged = len(edges) - len(new_edges)
    return LoadCounts(len(new_edges), unchanged, removed=Counter(edges=len(outdated)))
