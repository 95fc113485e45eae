"""Storing routes, and reading them back."""

from itertools import compress

from phylomotif.analysis.explain.find import Explanation
from phylomotif.analysis.modules.options import Options
from phylomotif.api.modules.storage import records
from phylomotif.cypher import explanations
from phylomotif.cypher.runs import Run
from phylomotif.study.datasets import StoredDataset
from phylomotif.study.opening import Study
from phylomotif.study.storing import store_run


def store(
    study: Study, dataset: StoredDataset, options: Options, found: Explanation, top: int | None
) -> Run:
    """Store a run with its first `top` routes."""
    organisms = list(
        zip(dataset.profiles.organisms, dataset.traits[0].positive.tolist(), strict=True)
    )
    routes = [
        explanations.Route(
            properties=row
            | {
                "rank": row["route"],
                "families": [family for family, _ in members],
                "absent": [family for family, is_absent in members if is_absent],
                "equivalents": [term.signed_id for term in equivalents],
                "passengers": [term.signed_id for term in passengers],
            },
            members=[(term.family, term.is_absent) for term in members],
            carriers=list(compress(organisms, carriers)),
        )
        for row, (members, equivalents, passengers), carriers in zip(
            records(found.table), found.families, found.carriers, strict=True
        )
    ][:top]
    return store_run(
        study,
        dataset,
        kind="explain",
        parameters=options.recorded(),
        seed=options.seed,
        facts=found.facts,
        found=len(found.table),
        stored=len(routes),
        entities=sum(2 + len(own["members"]) + 2 * len(own["carriers"]) for own in routes),
        write=lambda tx, run: explanations.create_routes(tx, run, routes),
    )
