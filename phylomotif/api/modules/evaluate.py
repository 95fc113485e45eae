"""The checks of the modules paper on a run of `modules`."""

from dataclasses import fields, replace
from pathlib import Path

import pandas as pd

from phylomotif.analysis.modules import checks
from phylomotif.analysis.modules.find import analyse
from phylomotif.analysis.modules.options import Options
from phylomotif.api.common.stored_results import read_results
from phylomotif.api.modules import evaluation_plots
from phylomotif.api.modules.preparing import prepared
from phylomotif.cypher.runs import Run
from phylomotif.data.dataset import Dataset
from phylomotif.notices import log, silenced
from phylomotif.outputs.tables import write_tsv
from phylomotif.study.datasets import dataset_of
from phylomotif.study.opening import Study
from phylomotif.study.running import running

#: A resample only ranks, so few null traits do.
_REPLICATES = 19


def evaluate(study: Study, run: Run, *, out: Path) -> dict[str, pd.DataFrame]:
    """Write `resampling`, and with a network `alpha-beta` and `dense`, each with its plot."""
    given = {f.name: run.parameters[f.name] for f in fields(Options) if f.name in run.parameters}
    options = Options(**given, seed=run.seed or 0)
    dataset = prepared(stored := dataset_of(study, run), options)
    modules = [frozenset(own) for own in read_results(study.db, run)["families"]]
    # Fewer organisms pass a level less easily, and only the order is compared.
    if options.test == "tree":
        ranking = replace(options, p_value=None, replicates=_REPLICATES)
    else:
        ranking = replace(options, alpha=None, beta=None, p_value=max(options.p_value or 0, 0.005))
    with running(study, "evaluate-modules", run.parameters, stored) as runner:

        def rank(part: Dataset) -> list[checks.Families]:
            with silenced():
                found = analyse(part, ranking, runner=runner)
            sets, ids = found.modules.sets, part.profiles.families
            best = [
                frozenset(ids[f] for f in sets[i]) for i in range(min(len(sets), checks.FOLLOWED))
            ]
            near: list[str] = (
                [] if found.near_misses is None else list(found.near_misses["families"])
            )
            return best + [frozenset(own.split(",")) for own in near]

        best = modules[: checks.FOLLOWED]
        results = [
            (
                "resampling",
                checks.resampling(dataset, best, rank, options.seed),
                evaluation_plots.plot_resampling,
            )
        ]
        if dataset.networks:
            counts = checks.grid(dataset.networks, dataset.traits[0].positive, options, runner)
            added = checks.dense(dataset, frozenset().union(*modules), runner)
            results += [
                ("alpha-beta", counts, evaluation_plots.plot_grid),
                ("dense", added, evaluation_plots.plot_dense),
            ]
    if dataset.organisms["genus"].isna().all():
        log.info(
            "No organism has a genus, so each was drawn by itself. `load organisms` adds them."
        )
    out.mkdir(parents=True, exist_ok=True)
    for name, table, plot in results:
        write_tsv(out / f"{name}.tsv", table)
        plot(table, out / name)
    return {name: table for name, table, _ in results}
