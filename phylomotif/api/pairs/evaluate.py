"""`evaluate` for a run of `pairs`: comparing its whole ranking with annotations and networks."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

import pandas as pd

from phylomotif.analysis.pairs import evaluation
from phylomotif.analysis.pairs.options import PairOptions
from phylomotif.analysis.pairs.scoring import rank_pairs
from phylomotif.api.pairs import plots
from phylomotif.api.pairs.cost import check_cost
from phylomotif.api.pairs.storage import read_family_links, read_protein_links
from phylomotif.cypher import reads
from phylomotif.cypher.go import family_terms
from phylomotif.cypher.runs import Run
from phylomotif.notices import log
from phylomotif.outputs.tables import write_tsv
from phylomotif.study.datasets import dataset_of_run
from phylomotif.study.opening import Study
from phylomotif.study.running import analysis_runner

#: Tables by their names.
Tables = dict[str, pd.DataFrame]
#: The annotations that one source gives to each family, such as its GO processes.
Annotations = Mapping[str, Iterable[str]]

#: The names of the tables, each with the function that plots it.
_PLOTS = {
    "precision-by-rank": plots.plot_precision,
    "string-by-rank": plots.plot_network_scores,
    "degrees": plots.plot_degrees,
}


def evaluate(study: Study, run: Run, *, out: Path) -> Tables:
    """Score the run's pairs again, and write each table to the folder `out` with its plot.

    Return the tables by name. `precision-by-rank` needs families that share pathways or GO
    processes. `string-by-rank` covers every network with scores, whether or not it is from STRING.
    `degrees` needs nothing. A table without rows is left out.
    """
    dataset, options = dataset_of_run(study, run), PairOptions(**run.parameters)
    check_cost(study, dataset.gene_profiles, options)
    pathways = {str(f): [p] for f, p in dataset.features["pathway"].dropna().items() if p}
    sources: dict[str, Annotations] = {"pathway": pathways, "GO process": family_terms(study.db)}
    with analysis_runner(study, "evaluate-pairs", run.parameters, dataset) as runner:
        ranking = rank_pairs(dataset, options=options, runner=runner)
    by_source = {name: evaluation.precision_by_rank(ranking, t) for name, t in sources.items() if t}
    # The column `truth` names the source of the annotations.
    precision = _stack("truth", by_source)
    if precision.empty:
        problem = "No two scored families share a pathway or a GO process"
        way_out = "`phylomotif load families` and `load go` add them."
        log.info(f"{problem}, so precision is not measured. {way_out}")
    networks = _scored_networks(study, dataset.profiles.organisms, options.reference)
    by_name = {name: evaluation.network_score_by_rank(ranking, links) for name, links in networks}
    network_scores = _stack("network", by_name)
    if network_scores.empty:
        problem = "No scored network holds these families, so STRING scores are not compared."
        log.info(f"{problem} `phylomotif load string` and `load family-links` add one.")
    degrees = evaluation.degree_distribution(ranking)
    tables = {"precision-by-rank": precision, "string-by-rank": network_scores, "degrees": degrees}
    return _write_with_plots(tables, out, f"Pairs by the method {options.method}")


def overlay(evaluated: Sequence[tuple[Run, Tables]], out: Path) -> Tables:
    """Join the tables that `evaluate` gave for several runs, and draw the runs over each other."""
    by_run = {f"{run.id} ({run.parameters['method']})": tables for run, tables in evaluated}
    joined = {
        name: _stack("run", {run: tables[name] for run, tables in by_run.items() if name in tables})
        for name in _PLOTS
    }
    return _write_with_plots(joined, out, "Pairs")


def _write_with_plots(tables: Tables, out: Path, title: str) -> Tables:
    """Write and plot the tables that have rows, and return those."""
    out.mkdir(parents=True, exist_ok=True)
    non_empty = {name: table for name, table in tables.items() if not table.empty}
    for name, table in non_empty.items():
        write_tsv(out / f"{name}.tsv", table)
        _PLOTS[name](table, out / name, title)
    return non_empty


def _scored_networks(
    study: Study, cohort: Sequence[str], reference: str | None
) -> Iterator[tuple[str, pd.DataFrame]]:
    """Yield the name of each network, and its links between families.

    Networks that were built from gene order, which have a `window`, are skipped. A network of
    proteins is read in the reference organism alone if that organism has the network, and otherwise
    in every organism of the cohort that has it.
    """
    for name in reads.network_names(study.db):
        network = reads.network(study.db, name)
        # `parameters` maps each organism that has the network to the options of its load.
        if network is None or any("window" in options for options in network.parameters.values()):
            continue
        organisms = [organism for organism in cohort if organism in network.parameters]
        if reference in organisms:
            organisms = [reference]
        # A shared network links families, and so holds for all organisms. Any other links proteins.
        if network.shared:
            yield name, read_family_links(study.db, name)
        elif organisms:
            yield name, read_protein_links(study.db, name, organisms)


def _stack(column: str, tables: Tables) -> pd.DataFrame:
    """Join tables end to end, with the key of each in a new first column."""
    if not tables:
        return pd.DataFrame()
    return pd.concat(tables, names=[column]).reset_index(column).reset_index(drop=True)
