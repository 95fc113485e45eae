"""Checking the full ranking of a pairs run against pathways and scored networks."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

import pandas as pd

from phylomotif.analysis.pairs import checks
from phylomotif.analysis.pairs.scoring import rank_pairs
from phylomotif.api.pairs import plots
from phylomotif.api.pairs.queries import family_links, protein_links
from phylomotif.api.pairs.scoring import check_cost
from phylomotif.cypher import reads
from phylomotif.cypher.go import family_terms
from phylomotif.cypher.runs import Run
from phylomotif.notices import log
from phylomotif.outputs.tables import write_tsv
from phylomotif.study.datasets import StoredDataset, dataset_of
from phylomotif.study.opening import Study
from phylomotif.study.running import running

_PLOTS = {
    "precision-by-rank": plots.plot_precision,
    "string-by-rank": plots.plot_network_scores,
    "degrees": plots.plot_degrees,
}


def evaluate(study: Study, run: Run, *, out: Path) -> dict[str, pd.DataFrame]:
    """Score the run's pairs again, and write each check to the folder `out` with its plot.

    The checks are `precision-by-rank`, if families share pathways or GO processes,
    `string-by-rank`, if the study has a scored network, and `degrees`.
    """
    dataset = dataset_of(study, run)
    check_cost(study, dataset, run.parameters)
    truths: dict[str, Mapping[str, Iterable[str]]] = {
        "pathway": {str(f): [p] for f, p in dataset.families["pathway"].dropna().items() if p},
        "GO process": family_terms(study.db),
    }
    with running(study, "evaluate-pairs", run.parameters, dataset) as runner:
        ranking = rank_pairs(dataset, runner=runner, **run.parameters)
    precision = _stacked(
        "truth", {name: checks.precision_by_rank(ranking, t) for name, t in truths.items() if t}
    )
    if precision.empty:
        log.info(
            "No two scored families share a pathway or a GO process, so precision is not "
            "measured. `phylomotif load families` and `load go` add them."
        )
    networks = _scored_networks(study, dataset, run.parameters["reference"])
    string = _stacked(
        "network", {name: checks.score_by_rank(ranking, links) for name, links in networks}
    )
    if string.empty:
        log.info(
            "No scored network holds these families, so STRING scores are not compared. "
            "`phylomotif load string` and `load family-links` add one."
        )
    tables = {
        "precision-by-rank": precision,
        "string-by-rank": string,
        "degrees": checks.degrees(ranking),
    }
    return _written(tables, out, f"Pairs by the method {run.parameters['method']}")


def overlay(
    checked: Sequence[tuple[Run, Mapping[str, pd.DataFrame]]], out: Path
) -> dict[str, pd.DataFrame]:
    """Write each check of several runs as one table, with a column `run`, and one plot."""
    named = {f"{run.id} ({run.parameters['method']})": tables for run, tables in checked}
    joined = {
        name: _stacked("run", {run: own[name] for run, own in named.items() if name in own})
        for name in _PLOTS
    }
    return _written(joined, out, "Pairs")


def _written(tables: Mapping[str, pd.DataFrame], out: Path, title: str) -> dict[str, pd.DataFrame]:
    out.mkdir(parents=True, exist_ok=True)
    filled = {name: table for name, table in tables.items() if not table.empty}
    for name, table in filled.items():
        write_tsv(out / f"{name}.tsv", table)
        _PLOTS[name](table, out / name, title)
    return filled


def _scored_networks(
    study: Study, dataset: StoredDataset, reference: str | None
) -> Iterator[tuple[str, pd.DataFrame]]:
    """Each network but those of gene order, as links of families.

    A protein network is read in the reference organism if that has it, and else in the cohort.
    """
    for name in reads.network_names(study.db):
        network = reads.network(study.db, name)
        if network is None or any("window" in own for own in network.parameters.values()):
            continue
        holders = [o for o in dataset.profiles.organisms if o in network.parameters]
        if network.shared:
            yield name, family_links(study.db, name)
        elif holders:
            chosen = [reference] if reference and reference in holders else holders
            yield name, protein_links(study.db, name, chosen)


def _stacked(column: str, tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    if not tables:
        return pd.DataFrame()
    return pd.concat(tables, names=[column]).reset_index(column).reset_index(drop=True)
