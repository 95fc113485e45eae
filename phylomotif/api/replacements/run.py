"""The `replacements` command: read profiles, find what replaces what, and store it."""

from functools import partial
from pathlib import Path

import pandas as pd

from phylomotif.analysis.replacements import find
from phylomotif.api.common.analyse_plan import AnalysePlan
from phylomotif.api.pairs.queries import write_replacements
from phylomotif.api.pairs.scoring import check_cost
from phylomotif.arguments import Names
from phylomotif.data.dataset import family_ids
from phylomotif.files import check_writable
from phylomotif.options import ProfileCohort, expand_options
from phylomotif.outputs.tables import write_tsv
from phylomotif.study.datasets import read_dataset
from phylomotif.study.opening import Study, uses_server
from phylomotif.study.running import running
from phylomotif.study.selection import Selection
from phylomotif.study.storing import check_top, store_run


@uses_server
@expand_options
def replacements(
    study: Study,
    *,
    families: Names = (),
    cohort: ProfileCohort,
    seed: int = 0,
    top: int | None = None,
    out: Path | str | None = None,
) -> pd.DataFrame:
    """List the families that stand in for each other, and store the first `top` as a run.

    `families` are ids or gene names. The frame and `out` hold the significant pairs, from 200 to
    5,000, or `top` if that is more. Nothing is drawn at random, so `seed` is only recorded. `attrs`
    give the `run`, and how many pairs are `significant`.
    """
    check_top(top)
    check_writable(out)
    dataset = read_dataset(study, Selection(**vars(cohort), needs_tree=True))
    chosen = sorted(set(family_ids(dataset.families, families)))
    parameters = {"method": "tree", "families": chosen}
    check_cost(study, dataset, parameters | {"reference": None})
    with running(study, "replacements", parameters, dataset) as runner:
        table, facts = find.replacements(dataset, chosen, top or 0, runner)
    if out is not None:
        write_tsv(out, table)
    stored = table.iloc[:top]
    run = store_run(
        study,
        dataset,
        kind="replacements",
        parameters=parameters,
        seed=seed,
        facts=facts,
        found=len(table),
        stored=len(stored),
        entities=len(stored),
        write=partial(write_replacements, pairs=stored),
    )
    table.attrs.update(facts, run=run.id)
    return table


def run_for_analyse(study: Study, plan: AnalysePlan) -> list[str]:
    """Run the analysis as a step of `analyse`, and return the id of its run."""
    table = plan.table("replacements")
    found = replacements(study, cohort=plan.cohort, seed=plan.seed, top=plan.top, out=table)
    return [found.attrs["run"]]
