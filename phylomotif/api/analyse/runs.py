"""Running the analyses that suit the data, and skipping those that an earlier call finished."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path

import pandas as pd

from phylomotif.analysis.explain.find import explain
from phylomotif.analysis.modules.find import tested_together
from phylomotif.analysis.modules.options import Options
from phylomotif.api.analyse.folder import TRAIT_TABLES, ResultsFolder
from phylomotif.api.common.analyse_plan import AnalysePlan
from phylomotif.api.explain.run import keep_routes
from phylomotif.api.modules.preparing import prepared, selection_for
from phylomotif.api.modules.run import keep_modules
from phylomotif.cypher import runs
from phylomotif.errors import PhylomotifError
from phylomotif.notices import log, silenced
from phylomotif.outputs.tables import write_tsv
from phylomotif.registry import ANALYSES, Analysis
from phylomotif.study.datasets import read_dataset, read_each
from phylomotif.study.opening import Study, uses_server
from phylomotif.study.resuming import checksum, work_once
from phylomotif.study.running import running
from phylomotif.study.selection import Selection
from phylomotif.study.traits import selections


@uses_server
def run_analyses(study: Study, plan: AnalysePlan, folder: ResultsFolder) -> list[str]:
    """Return the ids of the runs. An analysis that does not suit is left out, with a notice."""
    explain_traits = partial(_explain_traits, folder=folder)
    run_ids = _run_once(study, plan, "Explaining the traits.", TRAIT_TABLES, explain_traits)
    # Only `explain` and `modules` use a network or covariates.
    cohort = replace(plan.cohort, covariates=(), network=None)
    plan = replace(plan, cohort=cohort, earlier_runs=tuple(run_ids))
    with silenced():
        families, organisms = read_dataset(study, Selection(**vars(cohort))).profiles.shape
    for analysis in ANALYSES.values():
        run_ids += _run_if_suited(study, plan, analysis, families, organisms)
    return run_ids


def _run_if_suited(
    study: Study, plan: AnalysePlan, analysis: Analysis, families: int, organisms: int
) -> list[str]:
    """Run an analysis's step. If it is left out or fails, remove the table of an earlier call."""
    if (step := analysis.analyse_step) is None:
        return []
    if organisms >= step.min_organisms and families <= step.max_families:
        run = analysis.module("run").run_for_analyse
        try:
            return _run_once(study, plan, f"Looking for {step.table}.", [step.table], run)
        except PhylomotifError as error:
            log.warning("No %s: %s", step.table, error)
    else:
        too_few, too_many = (
            f"under {step.min_organisms} organisms",
            f"over {step.max_families:,} families",
        )
        reason = too_few if organisms < step.min_organisms else too_many
        log.info(
            "No %s are sought in %s; `phylomotif %s` does so.", step.table, reason, analysis.name
        )
    plan.table(step.table).unlink(missing_ok=True)
    return []


def _run_once(
    study: Study,
    plan: AnalysePlan,
    title: str,
    tables: Sequence[str],
    run: Callable[[Study, AnalysePlan], list[str]],
) -> list[str]:
    """Run a step, unless its runs and tables from an earlier call are all still there."""

    def outcome(run_ids: list[str]) -> str:
        stored = [stored.id for stored in runs.every(study.db) if stored.id in run_ids]
        return repr((stored, checksum(map(plan.table, tables))))

    log.info("%s", title)
    # The folder may have been moved since, and the tables with it.
    key = [title, repr(replace(plan, table_folder=Path(), earlier_runs=()))]
    return work_once(study, key, lambda: run(study, plan), outcome)


def _explain_traits(study: Study, plan: AnalysePlan, *, folder: ResultsFolder) -> list[str]:
    """Run `explain` and `modules` together, since they share the test of each trait."""
    options, table, cohort = Options(seed=plan.seed), plan.table, plan.cohort
    base = selection_for(
        None, options, cohort.organisms, cohort.network, None, cohort.tree, cohort.covariates
    )
    base = replace(base, needs_network=cohort.network is not None)
    datasets = read_each(study, selections(study.db, base, plan.traits, all_traits=False))
    ready, routes, findings = [prepared(dataset, options) for dataset in datasets], {}, {}
    with running(study, "analyse", asdict(options), *datasets) as runner:
        for i, tested, across in tested_together(ready, options, runner):
            routes[i], findings[i] = explain(tested, across, runner), tested.findings(across)
        folder.remove_results()
        first = keep_routes(
            study, datasets, options, routes, plan.top, table("routes"), table("misfits")
        )
        of_modules = map(table, ("modules", "ranking", "systems-by-trait"))
        second = keep_modules(study, datasets, options, findings, plan.top, *of_modules)
    write_tsv(
        table("systems"),
        pd.concat(each.systems.table for each in findings.values() if each.systems),
    )
    return [
        *first.attrs["runs"].values(),
        *second.attrs.get("runs", {"": second.attrs["run"]}).values(),
    ]
