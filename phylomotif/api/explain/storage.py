"""Storing a trait's routes in the graph, as Route nodes."""

from itertools import compress

from phylomotif.analysis.explain.result import Explanation
from phylomotif.association.options import Options
from phylomotif.cypher import queries
from phylomotif.cypher.runs import Run
from phylomotif.study.datasets import StoredDataset
from phylomotif.study.opening import Study
from phylomotif.study.storing import store_run

_CYPHER = queries.load("queries", beside=__file__)


def store_routes(
    study: Study, dataset: StoredDataset, result: Explanation, options: Options, top: int | None
) -> Run:
    """Store a run with its first `top` routes, or with all if `top` is None."""
    # The query takes each carrier as a pair of its id and whether it has the trait.
    labels = list(zip(dataset.profiles.organisms, dataset.traits[0].positive.tolist(), strict=True))
    rows, entities = [], 0
    for i, properties in enumerate(result.table.iloc[:top].to_dict("records")):
        families, carriers = result.families[i], list(compress(labels, result.carriers[i]))
        properties |= {
            "rank": properties["route"],
            "families": [term.family for term in families.members],
            "absent": [term.family for term in families.members if term.is_absent],
            "equivalents": [term.signed_id for term in families.equivalents],
            "passengers": [term.signed_id for term in families.passengers],
        }
        members = [(term.family, term.is_absent) for term in families.members]
        rows.append({"properties": properties, "members": members, "carriers": carriers})
        # A route takes a node and its FOUND relationship, a CONTAINS for each member, and for each
        # carrier a CONSERVED_IN and at most one EXPLAINS.
        entities += 2 + len(members) + 2 * len(carriers)
    return store_run(
        study,
        dataset,
        kind="explain",
        parameters=options.run_parameters(),
        seed=options.seed,
        facts=result.facts,
        found=len(result.table),
        stored=len(rows),
        entities=entities,
        write=lambda tx, run_id: tx.run_in_batches(_CYPHER["create_routes"], rows, run=run_id),
    )
