"""Checking the full ranking of a triplets run against annotations, and by resampling."""

from collections.abc import Callable
from dataclasses import fields, replace
from functools import partial
from pathlib import Path

import pandas as pd

from phylomotif.analysis.triplets import checks
from phylomotif.analysis.triplets.paper import PaperSearch
from phylomotif.analysis.triplets.settings import Settings
from phylomotif.api.triplets import plots
from phylomotif.api.triplets.preparing import check_cost, tree_search
from phylomotif.cypher.go import family_terms
from phylomotif.cypher.runs import Run
from phylomotif.notices import log
from phylomotif.outputs.tables import write_tsv
from phylomotif.study.datasets import dataset_of
from phylomotif.study.opening import Study
from phylomotif.study.running import running

# COG's letters for a general prediction only, and for an unknown function.
_UNKNOWN_CATEGORIES = frozenset("RS")


def evaluate(study: Study, run: Run, *, out: Path) -> dict[str, pd.DataFrame]:
    """Search the run's triplets again, and write each check to the folder `out` with its plot.

    The checks are `share-by-delta-u`, `share-by-rank` and `terms`, if families have GO processes or
    categories; and `types`, `genes`, `p-values` and `stability`. Only the last and a line of
    `share-by-rank` are of the tree test. The others are of the paper's search.
    """
    dataset = dataset_of(study, run)
    given = {f.name: run.parameters[f.name] for f in fields(Settings) if f.name in run.parameters}
    settings = Settings(**given)
    by_tree = tree_search(study, dataset, settings) if settings.test == "tree" else None
    as_paper = (
        replace(settings, test="paper", replicates=None, min_cell=None) if by_tree else settings
    )
    plan = PaperSearch.of(dataset.profiles, as_paper)
    check_cost(study, plan, kept=checks.RIVALS, copies=2)
    truths = {
        "GO process": family_terms(study.db),
        "category": {
            str(f): _categories(c) for f, c in dataset.families["category"].dropna().items()
        },
    }
    truths = {name: terms for name, terms in truths.items() if any(terms.values())}
    if "GO process" not in truths:
        log.info("No family has a GO process. `phylomotif load go` adds the paper's check.")
    with running(study, "evaluate-triplets", run.parameters, dataset) as runner:
        findings = by_tree.run(runner) if by_tree else None
        by_delta_u, by_rank, census, best = checks.agreement(plan, truths, findings, runner)
        rivals = checks.Rivals(best, plan.usable, settings, plan.search.threshold)
        if by_tree and findings:
            best, tree = findings.hits[findings.rows[: checks.RIVALS]], by_tree.descent.tree
            rivals = checks.Rivals(
                best, by_tree.usable, settings, settings.min_delta_u, tree, by_tree.min_cell
            )
        results: list[tuple[str, pd.DataFrame, Callable[[pd.DataFrame, Path], None]]] = [
            ("types", census.by_type(), plots.plot_types),
            (
                "genes",
                census.by_family(dataset.labels),
                partial(plots.plot_most, by="gene"),
            ),
            ("p-values", census.p_values(settings.seed, runner), plots.plot_p_values),
            (
                "stability",
                checks.stability(rivals, dataset.labels, runner),
                plots.plot_stability,
            ),
        ]
    if truths:
        results[:0] = [
            ("share-by-delta-u", by_delta_u, plots.plot_by_delta_u),
            ("share-by-rank", by_rank, plots.plot_by_rank),
            ("terms", census.by_term(truths), partial(plots.plot_most, by="term")),
        ]
    out.mkdir(parents=True, exist_ok=True)
    for name, table, plot in results:
        write_tsv(out / f"{name}.tsv", table)
        plot(table, out / name)
    return {name: table for name, table, _ in results}


def _categories(text: str) -> frozenset[str]:
    """Each letter of a COG category such as `NU`; any other text is one category."""
    if text.isalpha() and text.isupper():
        return frozenset(text) - _UNKNOWN_CATEGORIES
    return frozenset([text] if text.strip("- ") else [])
