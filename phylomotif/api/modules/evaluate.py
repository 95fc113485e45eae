"""`evaluate` for a run of `modules`: the checks of Schmidt et al. (2011), and their plots."""

from dataclasses import fields
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.ticker import PercentFormatter

from phylomotif.analysis.modules import evaluation
from phylomotif.api.common.stored_results import read_results
from phylomotif.api.common.trait_runs import prepare_for_test
from phylomotif.association.options import Options
from phylomotif.cypher.runs import Run
from phylomotif.notices import log
from phylomotif.outputs import figures
from phylomotif.outputs.tables import write_tsv
from phylomotif.study.datasets import dataset_of_run
from phylomotif.study.opening import Study
from phylomotif.study.running import analysis_runner

#: The chart of the families that DENSE adds stops here to stay legible. Its table has them all.
_MAX_BARS = 30


def evaluate(study: Study, run: Run, *, out: Path) -> dict[str, pd.DataFrame]:
    """Write each check's table and plot into the folder `out`, and return the tables by name.

    ``resampling`` says how often the best modules recur in samples of one organism for each genus.
    With a network, ``alpha-beta`` counts the modules that have at least α positive and at most β
    negative carriers, and ``dense`` lists the families that DENSE, the search of `extend`, adds to
    those of the stored modules.
    """
    recorded = {f.name: run.parameters[f.name] for f in fields(Options) if f.name in run.parameters}
    # A run of the paper's test records no seed, so its resamples are drawn with seed 0.
    options, stored_dataset = Options(**recorded, seed=run.seed or 0), dataset_of_run(study, run)
    dataset = prepare_for_test(stored_dataset, options)
    modules = list(map(frozenset, read_results(study.db, run)["families"]))
    with analysis_runner(study, "evaluate-modules", run.parameters, stored_dataset) as runner:
        stability = evaluation.stability_under_resampling(dataset, modules, options, runner)
        tables = {"resampling": stability}
        if networks := dataset.networks:
            is_positive, all_families = dataset.traits[0].positive, frozenset().union(*modules)
            grid = evaluation.modules_by_threshold(networks, is_positive, options, runner)
            tables["alpha-beta"] = grid
            tables["dense"] = evaluation.families_added_by_dense(dataset, all_families, runner)
    if dataset.organisms["genus"].isna().all():
        log.info(
            "No organism has a genus, so each was drawn by itself. `load organisms` adds them."
        )
    out.mkdir(parents=True, exist_ok=True)
    plotters = {"resampling": _plot_resampling, "alpha-beta": _plot_grid, "dense": _plot_dense}
    for name, table in tables.items():
        write_tsv(out / f"{name}.tsv", table)
        plotters[name](table, out / name)
    return tables


def _plot_resampling(table: pd.DataFrame, stem: Path) -> None:
    """Plot how often a resample's best ten include each module, or one with half its families."""
    with figures.saved_axes(stem, (7, 1.2 + 0.3 * len(table))) as axes:
        bars = range(len(table))
        axes.barh(bars, table["overlaps"], color=figures.SKY, label="half its families")
        axes.barh(bars, table["in_top_ten"], color=figures.BLUE, label="itself")
        axes.set_yticks(bars, [figures.short_label(genes, 45) for genes in table["genes"]])
        axes.set(xlim=(0, 1), xlabel="Resamples with the module in their top ten")
        axes.xaxis.set_major_formatter(PercentFormatter(1))
        axes.invert_yaxis()
        axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2)


def _plot_grid(table: pd.DataFrame, stem: Path) -> None:
    """Plot the number of modules at each threshold (α, β)."""
    grid = table.pivot_table("modules", "beta", "alpha")
    with figures.saved_axes(stem, (5.5, 4.2)) as axes:
        mesh = axes.pcolormesh(grid.columns, grid.index, np.log10(grid + 1), shading="nearest")
        axes.figure.colorbar(mesh, label="log10 (modules + 1)")
        axes.set(xlabel="α, the fewest positive carriers", ylabel="β, the most negative carriers")


def _plot_dense(table: pd.DataFrame, stem: Path) -> None:
    """Plot the families that DENSE adds in the most organisms."""
    organisms = table.head(_MAX_BARS).set_index("gene")["organisms"]
    figures.save_bar_chart(organisms, stem, "Positive organisms in which DENSE adds the family")
