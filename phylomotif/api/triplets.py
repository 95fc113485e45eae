"""The `triplets` command: read profiles, search them, and store the best."""

from dataclasses import asdict, replace
from functools import partial
from pathlib import Path

import pandas as pd

from phylomotif.analysis.triplets import prepare
from phylomotif.analysis.triplets.find import Settings, new_tally
from phylomotif.analysis.triplets.ranking import Leaders, sort_key
from phylomotif.arguments import Names
from phylomotif.compute.sorting import sorted_on_disk
from phylomotif.cypher.triplets import write_triplets
from phylomotif.data.dataset import family_ids
from phylomotif.errors import PhylomotifError
from phylomotif.files import check_outputs
from phylomotif.kinds.triplets import preparing, storage
from phylomotif.notices import log
from phylomotif.outputs.tables import write_tsv
from phylomotif.study.opening import Study, uses_server
from phylomotif.study.running import running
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
    """Search all logic triplets, and store the best `top` as a run.

    `settings.families` are ids or gene names. The frame holds the best `RETURNED`, or `top` if
    that is more. Its `attrs` give the `run`, how many were `found` and `stored`, and with the
    tree test how many are `significant`. The file `ranking` gets every triplet. So does `out`
    under the paper's test; under the tree test it gets the frame's, and any other significant ones.
    """
    settings = settings or Settings()
    check_top(top)
    if tree is not None and settings.test == "paper":
        raise PhylomotifError("--test paper uses no tree. Leave out --tree.")
    prepare.check_thinning(thin)
    check_outputs(out=out, ranking=ranking)
    if settings.test == "paper" and ranking is not None:
        raise PhylomotifError("--ranking belongs to --test tree. Here --out has every triplet.")
    if settings.test == "paper":
        out, ranking = None, out
    selection = Selection(organisms=organisms, needs_tree=settings.test == "tree", tree=tree)
    dataset = preparing.representatives(study, selection, one_per_family, thin)
    settings = replace(settings, families=tuple(family_ids(dataset.families, settings.families)))
    plan = preparing.planned(dataset, settings)
    facts = preparing.announce(plan, dataset.profiles)
    most = max(top or 0, RETURNED)
    study.db.check_fits("This run", 5 * int(min(top or 0, plan.expected_hits)), "Lower --top.")
    # Finished blocks are saved for resuming, and `ranking` needs a sorted copy of them too.
    preparing.check_cost(study, plan, kept=most, copies=0 if ranking is None else 2, out=ranking)
    parameters = asdict(settings) | {
        "min_delta_u": plan.search.threshold,
        "min_cell": plan.search.min_cell,
        "replicates": plan.replicates or None,
        "one_per_family": one_per_family,
        "thin": thin,
    }

    in_blocks = {"kept": most if ranking is None else "all"}
    with running(study, "triplets", parameters | in_blocks, dataset) as runner:
        tally = new_tally()
        if ranking is None:
            best = plan.best(most, runner, tally)
            q_values = plan.q_values(runner, tally)
        else:
            leaders = Leaders(most)
            found = leaders.noting(plan.hits(runner, tally))
            with sorted_on_disk(found, sort_key, study.scratch) as pieces:
                q_values = plan.q_values(runner, tally)
                write_tsv(
                    ranking,
                    storage.frames(plan, pieces, q_values, dataset.labels, int(tally.sum())),
                )
            best = leaders.ranked()
        frame = plan.frame(best, q_values, dataset.labels)
        if q_values is not None:
            facts["significant"] = storage.significant(plan, tally, q_values)
        if out is not None:
            wanted = max(len(best), facts["significant"])
            listed = best if wanted == len(best) else plan.best(wanted, runner, new_tally())
            write_tsv(out, storage.frames(plan, [listed], q_values, dataset.labels, wanted))
            if ranking is None and wanted < tally.sum():
                log.info(
                    "%s has the best %s of %s triplets, with all that are significant. --ranking "
                    "writes the rest too.",
                    out,
                    *(f"{n:,}" for n in (wanted, tally.sum())),
                )
        rows, entities = storage.to_store(plan, best, frame, top)
        run = store_run(
            study,
            dataset,
            kind="triplets",
            parameters=parameters,
            seed=settings.seed if plan.descent else None,
            facts=facts,
            found=int(tally.sum()),
            stored=len(rows),
            entities=entities,
            write=partial(write_triplets, rows=rows),
        )
    frame.attrs.update(facts, run=run.id, found=run.found, stored=run.stored)
    return frame
