"""The `pairs` command: read profiles, score every pair of families, and store the best."""

from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from phylomotif.analysis.pairs import scoring
from phylomotif.analysis.pairs.exact import MOST_GENOMES
from phylomotif.api.common.analyse_plan import AnalysePlan
from phylomotif.api.pairs.queries import write_pairs
from phylomotif.api.pairs.scoring import check_cost, described_groups, frames, with_genes
from phylomotif.arguments import Names, optional_text
from phylomotif.data.dataset import family_ids
from phylomotif.errors import PhylomotifError
from phylomotif.files import check_outputs
from phylomotif.notices import log
from phylomotif.outputs.tables import write_tsv
from phylomotif.study.datasets import read_dataset
from phylomotif.study.opening import Study, uses_server
from phylomotif.study.running import running
from phylomotif.study.selection import Selection
from phylomotif.study.storing import check_top, store_run

DEFAULT_TOP = 10_000
RETURNED = 10_000
SIGNIFICANT = 0.05


@uses_server
def pairs(
    study: Study,
    *,
    method: str = "tree",
    organisms: Names | None = None,
    tree: str | None = None,
    reference: str | int | None = None,
    families: Names = (),
    sign: int | None = None,
    seed: int = 0,
    top: int = DEFAULT_TOP,
    out: Path | str | None = None,
    groups: Path | str | None = None,
) -> pd.DataFrame:
    """Score all pairs of families, store the best `top` as a run, and write every one to `out`.

    `families` are ids or gene names. No method draws at random, so `seed` is only recorded. The
    frame holds the best `RETURNED`, or `top` if that is more, with `gene_a` and `gene_b`. Its
    `attrs` give the `run`, how many were `found` and `stored`, and with the method `tree` how
    many are `significant`, and the `groups` that travel together, which that file gets too.
    """
    scoring.check_method(method, sign)
    check_top(top)
    if tree is not None and method != "tree":
        raise PhylomotifError(f"--method {method} uses no tree. Leave out --tree.")
    check_outputs(out=out, groups=groups)
    if groups is not None and (method != "tree" or sign == -1):
        raise PhylomotifError("--groups needs the method tree, and pairs of sign 1. Leave it out.")
    selection = Selection(organisms=organisms, needs_tree=method == "tree", tree=tree)
    dataset = read_dataset(study, selection)
    chosen = sorted(set(family_ids(dataset.families, families)))
    parameters: dict[str, Any] = {
        "method": method,
        "reference": optional_text(reference),
        "families": chosen,
        "sign": sign,
    }
    found = check_cost(study, dataset, parameters, out=out)
    study.db.check_fits("This run", min(top, found), "Lower --top; --out keeps every result.")

    with running(study, "pairs", parameters, dataset) as runner:
        ranking = scoring.rank_pairs(dataset, runner=runner, with_groups=True, **parameters)
        blocks = described_groups(ranking, dataset.labels)
        if groups is not None:
            write_tsv(groups, blocks)
        if out is not None:
            write_tsv(out, frames(ranking, dataset.labels))
        best = ranking.top(max(top, RETURNED))
        facts = {"scored_families": len(ranking.families)}
        if ranking.descent:
            facts |= ranking.descent.facts
            facts["significant"] = ranking.significant(SIGNIFICANT)
        if method in scoring.WEIGHTED:
            facts["exact"] = len(dataset.profiles.organisms) <= MOST_GENOMES
        stored = best.head(top)
        run = store_run(
            study,
            dataset,
            kind="pairs",
            parameters=parameters,
            seed=seed,
            facts=facts,
            found=ranking.listed,
            stored=len(stored),
            entities=len(stored) + int((blocks["size"] + 2).sum()),
            write=partial(write_pairs, method=method, pairs=stored, groups=blocks),
        )
    best = with_genes(best, dataset.labels)
    best.attrs.update(
        facts, run=run.id, found=run.found, stored=run.stored, groups=blocks.to_dict("records")
    )
    return best


def run_for_analyse(study: Study, plan: AnalysePlan) -> list[str]:
    """Write only the best pairs, since a table of all grows as the square of the families."""
    top, table = DEFAULT_TOP if plan.top is None else plan.top, plan.table("pairs")
    best = pairs(
        study, organisms=plan.cohort.organisms, tree=plan.cohort.tree, seed=plan.seed, top=top
    )
    write_tsv(table, best)
    if len(best) < best.attrs["significant"]:
        log.warning(
            "%s has the best %s of %s significant pairs; `phylomotif pairs --out` writes all.",
            *(table, f"{len(best):,}", f"{best.attrs['significant']:,}"),
        )
    return [best.attrs["run"]]
