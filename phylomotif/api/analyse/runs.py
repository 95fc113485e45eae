"""Running the analyses that suit the data, and skipping those that an earlier call finished."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import pandas as pd

from phylomotif.analysis.explain.find import explain_trait
from phylomotif.analysis.modules.find import significant_modules
from phylomotif.api.analyse.folder import TRAIT_TABLES, ResultsFolder
from phylomotif.api.common.analyse_plan import AnalysePlan
from phylomotif.api.common.trait_runs import lineage_markers_of, open_batch, selection_for_test
from phylomotif.api.explain.run import write_routes
from phylomotif.api.explain.storage import store_routes
from phylomotif.api.modules.run import write_modules
from phylomotif.api.modules.storage import store_modules
from phylomotif.arguments import as_names
from phylomotif.association.options import Options
from phylomotif.association.trait_tests import test_traits
from phylomotif.cypher import reads, runs
from phylomotif.errors import PhylomotifError
from phylomotif.notices import log, silencing_notices
from phylomotif.outputs.tables import write_tsv
from phylomotif.registry import ANALYSES, Analysis
from phylomotif.study.datasets import read_dataset, read_datasets, with_other_traits
from phylomotif.study.opening import Study, uses_server
from phylomotif.study.selection import Selection
from phylomotif.study.steps import files_checksum, run_step_once
from phylomotif.study.traits import select_traits

#: A function that runs one step of `analyse`, and returns the ids of the runs that it stored.
RunStep = Callable[[Study, AnalysePlan], list[str]]


@uses_server
def run_analyses(study: Study, plan: AnalysePlan, folder: ResultsFolder) -> list[str]:
    """Run `explain`, `modules` and each optional analysis, and return the ids of their runs.

    An optional analysis that does not suit the size of the data is left out, with a notice.
    """
    explain_traits = partial(_explain_traits, folder=folder)
    run_ids = _run_once(study, plan, "Explaining the traits.", TRAIT_TABLES, explain_traits)
    # Only `explain` and `modules` use a network or covariates.
    cohort = replace(plan.cohort, covariates=(), network=None)
    plan = replace(plan, cohort=cohort, earlier_runs=tuple(run_ids))
    n_families, n_organisms = 0, len(as_names(cohort.organisms or ()))
    if not reads.organisms_with_profiles(study.db).isdisjoint(as_names(cohort.organisms or ())):
        with silencing_notices():
            n_families, n_organisms = read_dataset(study, Selection(**vars(cohort))).profiles.shape
    for analysis in ANALYSES.values():
        run_ids += _run_if_suited(study, plan, analysis, n_families, n_organisms)
    return run_ids


def _run_if_suited(
    study: Study, plan: AnalysePlan, analysis: Analysis, n_families: int, n_organisms: int
) -> list[str]:
    """Run an analysis's step if it has one that suits the data, and return the ids of its runs.

    A step that raises a `PhylomotifError` only draws a warning. If the step is left out or fails,
    the table that an earlier call wrote for it is removed.
    """
    if (step := analysis.analyse_step) is None:
        return []
    if step.needs_genes and not n_families:
        log.info("No %s are sought, as the inputs have no gene content.", step.table)
    elif n_organisms >= step.min_organisms and n_families <= step.max_families:
        run = analysis.module("run").run_for_analyse
        try:
            return _run_once(study, plan, f"Looking for {step.table}.", [step.table], run)
        except PhylomotifError as error:
            log.warning("No %s: %s", step.table, error)
    else:
        reason = f"over {step.max_families:,} families"
        if n_organisms < step.min_organisms:
            reason = f"under {step.min_organisms} organisms"
        message = "No %s are sought in %s; `phylomotif %s` does so."
        log.info(message, step.table, reason, analysis.name)
    plan.table(step.table).unlink(missing_ok=True)
    return []


def _run_once(
    study: Study, plan: AnalysePlan, title: str, tables: Sequence[str], run: RunStep
) -> list[str]:
    """Run a step, unless an earlier call's runs are still stored and its tables unchanged."""

    def outcome(run_ids: list[str]) -> str:
        stored_ids = [stored.id for stored in runs.all_runs(study.db) if stored.id in run_ids]
        return repr((stored_ids, files_checksum(map(plan.table, tables))))

    log.info("%s", title)
    # The key leaves out the folder, which may have been moved with its tables since the earlier
    # call. It also leaves out the ids of this call's earlier runs.
    key = [title, repr(replace(plan, table_folder=Path(), earlier_runs=()))]
    return run_step_once(study, key, lambda: run(study, plan), outcome)


def _explain_traits(study: Study, plan: AnalysePlan, *, folder: ResultsFolder) -> list[str]:
    """Run `explain` and `modules` together, since they share the test of each trait."""
    options, table = Options(seed=plan.seed), plan.table
    # A network that the files of this call did not give is not used, even if the study holds one.
    has_network = plan.cohort.network is not None
    base = replace(selection_for_test(plan.cohort, options), needs_network=has_network)
    datasets = read_datasets(study, select_traits(study.db, base, plan.traits, all_traits=False))
    datasets = with_other_traits(study, datasets)
    # Both are keyed by the trait's index in the batch.
    routes, modules = {}, {}
    with open_batch(study, "analyse", datasets, options) as batch:
        for i, association in test_traits(batch.prepared, options, batch.runner):
            routes[i] = explain_trait(association, batch.runner)
            modules[i] = significant_modules(association)
        folder.remove_results()
        write_routes(batch, routes, out=table("routes"), misfits=table("misfits"))
        explain_runs = batch.store_runs(store_routes, routes, plan.top)
        ranking, by_trait = table("ranking"), table("systems-by-trait")
        write_modules(batch, modules, out=table("modules"), ranking=ranking, by_trait=by_trait)
        modules_runs = batch.store_runs(store_modules, modules, plan.top)
    write_tsv(table("systems"), pd.concat(m.systems.table for m in modules.values() if m.systems))
    write_tsv(table("lineage-associated"), lineage_markers_of(explain_runs))
    return [run.run.id for run in explain_runs] + [run.run.id for run in modules_runs]
