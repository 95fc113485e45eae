"""The analyses of `analyse`: which suit the data, and the tables that they write."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import partial

import pandas as pd

from phylomotif.analysis.explain.find import explain
from phylomotif.analysis.modules.find import tested_together
from phylomotif.analysis.modules.options import Options
from phylomotif.analysis.triplets.settings import Settings
from phylomotif.api.analyse.folder import TRAIT_TABLES, ResultsFolder
from phylomotif.api.explain.run import keep_routes
from phylomotif.api.modules.preparing import prepared, selection_for
from phylomotif.api.modules.run import keep_modules
from phylomotif.api.pairs import run as pairs_api
from phylomotif.api.predict.run import predict
from phylomotif.api.replacements.run import replacements
from phylomotif.api.triplets.run import triplets
from phylomotif.cypher import runs
from phylomotif.errors import PhylomotifError
from phylomotif.notices import log, silenced
from phylomotif.outputs.tables import write_tsv
from phylomotif.study.datasets import read_dataset, read_each
from phylomotif.study.opening import Study, uses_server
from phylomotif.study.resuming import checksum, work_once
from phylomotif.study.running import running
from phylomotif.study.selection import Selection
from phylomotif.study.traits import selections

#: The fewest organisms in which each analysis can find something, and the most families for which
#: it takes well under a minute.
SUITED = {"pairs": (30, 10_000), "replacements": (100, 10_000), "triplets": (100, 10_000)}


@dataclass(frozen=True)
class Plan:
    """What to analyse, and the `folder` for the tables."""

    organisms: list[str]
    traits: list[str]
    tree: str
    network: str | None
    covariates: Sequence[str]
    options: Options
    top: int | None
    folder: ResultsFolder = field(repr=False)


@uses_server
def run_analyses(study: Study, plan: Plan) -> list[str]:
    """The ids of the runs. An analysis that does not suit is left out, with a notice."""

    def once(
        title: str, tables: Sequence[str], run: Callable[[Study, Plan], list[str]]
    ) -> list[str]:
        def outcome(ids: list[str]) -> str:
            stored = [each.id for each in runs.every(study.db) if each.id in ids]
            return repr((stored, checksum(map(plan.folder.table, tables))))

        log.info("%s", title)
        return work_once(study, [title, repr(plan)], lambda: run(study, plan), outcome)

    def optional(name: str, run: Callable[[Study, Plan], list[str]]) -> list[str]:
        try:
            return once(f"Looking for {name}.", [name], run)
        except PhylomotifError as fault:
            log.warning("No %s: %s", name, fault)
            plan.folder.table(name).unlink(missing_ok=True)
            return []

    ids = once("Explaining the traits.", TRAIT_TABLES, _explain)
    explain_runs = [
        run.id for run in runs.every(study.db) if run.id in ids and run.kind == "explain"
    ]
    ids += optional("predictions", partial(_predict, explain_runs=explain_runs))
    with silenced():
        whole = read_dataset(study, Selection(organisms=plan.organisms))
    families, organisms = whole.profiles.shape
    searches = {"pairs": _pairs, "replacements": _replacements, "triplets": _triplets}
    for name, run in searches.items():
        fewest, most = SUITED[name]
        if organisms >= fewest and families <= most:
            ids += optional(name, run)
            continue
        reason = f"under {fewest} organisms" if organisms < fewest else f"over {most:,} families"
        log.info("No %s are sought in %s; `phylomotif %s` does so.", name, reason, name)
        plan.folder.table(name).unlink(missing_ok=True)
    return ids


def _explain(study: Study, plan: Plan) -> list[str]:
    """`explain` and `modules` share the test of each trait."""
    options, table = plan.options, plan.folder.table
    base = selection_for(
        None, options, plan.organisms, plan.network, None, plan.tree, plan.covariates
    )
    base = replace(base, needs_network=plan.network is not None)
    datasets = read_each(study, selections(study.db, base, plan.traits, all_traits=False))
    ready, routes, findings = [prepared(dataset, options) for dataset in datasets], {}, {}
    with running(study, "analyse", asdict(options), *datasets) as runner:
        for i, tested, across in tested_together(ready, options, runner):
            routes[i], findings[i] = explain(tested, across, runner), tested.findings(across)
        plan.folder.remove_results()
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


def _predict(study: Study, plan: Plan, *, explain_runs: list[str]) -> list[str]:
    found = predict(
        study,
        plan.traits,
        organisms=plan.organisms,
        tree=plan.tree,
        explain_runs=explain_runs,
        seed=plan.options.seed,
        top=plan.top,
        out=plan.folder.table("predictions"),
    )
    return list(found.attrs["runs"].values())


def _pairs(study: Study, plan: Plan) -> list[str]:
    """The table of all pairs would be as large as the square of the families."""
    top = pairs_api.DEFAULT_TOP if plan.top is None else plan.top
    best = pairs_api.pairs(
        study, organisms=plan.organisms, tree=plan.tree, seed=plan.options.seed, top=top
    )
    write_tsv(plan.folder.table("pairs"), best)
    if len(best) < best.attrs["significant"]:
        log.warning(
            "%s has the best %s of %s significant pairs; `phylomotif pairs --out` writes all.",
            *(plan.folder.table("pairs"), f"{len(best):,}", f"{best.attrs['significant']:,}"),
        )
    return [best.attrs["run"]]


def _replacements(study: Study, plan: Plan) -> list[str]:
    found = replacements(
        study,
        organisms=plan.organisms,
        tree=plan.tree,
        seed=plan.options.seed,
        top=plan.top,
        out=plan.folder.table("replacements"),
    )
    return [found.attrs["run"]]


def _triplets(study: Study, plan: Plan) -> list[str]:
    found = triplets(
        study,
        Settings(seed=plan.options.seed),
        organisms=plan.organisms,
        tree=plan.tree,
        top=plan.top,
        out=plan.folder.table("triplets"),
    )
    return [found.attrs["run"]]
