"""The `triplets` command: read profiles, search them, and store the best."""

from dataclasses import asdict, replace
from functools import partial
from pathlib import Path

import pandas as pd

from phylomotif.analysis.triplets import prepare
from phylomotif.analysis.triplets.settings import Settings
from phylomotif.api.common.analyse_plan import AnalysePlan
from phylomotif.api.triplets import preparing, searching, storage
from phylomotif.api.triplets.queries import write_triplets
from phylomotif.arguments import Names
from phylomotif.data.dataset import family_ids
from phylomotif.errors import PhylomotifError
from phylomotif.files import check_outputs
from phylomotif.study.opening import Study, uses_server
from phylomotif.study.selection import Selection
from phylomotif.study.storing import check_top, store_run

RETURNED = 10_000


@uses_server
def triplets(
    study: Study,
    settings: Settings | None = None,
    *,
    organisms: Names | None = None,
    tree: str | None = None,
    one_per_family: bool = False,
    thin: float = 0.0,
    top: int | None = None,
    out: Path | str | None = None,
    ranking: Path | str | None = None,
) -> pd.DataFrame:
    """Search the logic triplets, and store the best `top` as a run.

    `settings.families` are ids or gene names. The frame holds the best `RETURNED`, or `top` if
    that is more. Its `attrs` give the `run`, how many were `found` and `stored`, and with the
    tree test how many are `significant`. The file `out` gets all that were found. Under the tree
    test those are findings, and `ranking` gets every variant of them.
    """
    settings = settings or Settings()
    check_top(top)
    if tree is not None and settings.test == "paper":
        raise PhylomotifError("--test paper uses no tree. Leave out --tree.")
    prepare.check_thinning(thin)
    check_outputs(out=out, ranking=ranking)
    if settings.test == "paper" and ranking is not None:
        raise PhylomotifError("--ranking belongs to --test tree. Here --out has every triplet.")
    selection = Selection(organisms=organisms, needs_tree=settings.test == "tree", tree=tree)
    dataset = preparing.representatives(study, selection, one_per_family, thin, settings.reference)
    settings = replace(settings, families=tuple(family_ids(dataset.families, settings.families)))
    most = max(top or 0, RETURNED)
    if settings.test == "paper":
        found = searching.by_paper(study, dataset, settings, top, most, out)
    else:
        found = searching.by_tree(study, dataset, settings, most, out, ranking)
    rows, entities = storage.to_store(found.frame, found.members, top)
    run = store_run(
        study,
        dataset,
        kind="triplets",
        parameters=asdict(settings)
        | found.parameters
        | {"one_per_family": one_per_family, "thin": thin},
        seed=settings.seed if settings.test == "tree" else None,
        facts=found.facts,
        found=found.total,
        stored=len(rows),
        entities=entities,
        write=partial(write_triplets, rows=rows),
    )
    found.frame.attrs.update(found.facts, run=run.id, found=run.found, stored=run.stored)
    return found.frame


def run_for_analyse(study: Study, plan: AnalysePlan) -> list[str]:
    """Run the analysis as a step of `analyse`, and return the id of its run."""
    found = triplets(
        study,
        Settings(seed=plan.seed),
        organisms=plan.cohort.organisms,
        tree=plan.cohort.tree,
        top=plan.top,
        out=plan.table("triplets"),
    )
    return [found.attrs["run"]]
