"""`sweep`: running `modules` at falling edge thresholds, to choose one by known families."""

from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from phylomotif.analysis.modules.find import modules_of_trait
from phylomotif.analysis.sweep.thresholds import EDGE_THRESHOLDS, compare_thresholds
from phylomotif.api.common.trait_runs import open_batch, selection_for_test
from phylomotif.arguments import Names, OutputFile, as_names
from phylomotif.association.module_search import TooManyModules
from phylomotif.association.options import Options
from phylomotif.cypher import reads
from phylomotif.data.dataset import family_ids
from phylomotif.errors import OptionError, PhylomotifError
from phylomotif.files import check_writable
from phylomotif.notices import dropping_repeated_notices, log
from phylomotif.options import SweepCohort, expand_options
from phylomotif.outputs.tables import write_tsv
from phylomotif.study.datasets import read_dataset
from phylomotif.study.opening import Study, uses_server
from phylomotif.study.storing import store_run


@dataclass(frozen=True)
class SweepFacts:
    """The rows of the table, and for each threshold the families whose search was narrowed."""

    thresholds: list[dict[Any, Any]]
    narrowed: dict[int, list[str]]


@uses_server
@expand_options
def sweep(
    study: Study,
    trait: str,
    known: Names,
    options: Options | None = None,
    *,
    share: float = 0.75,
    cohort: SweepCohort,
    out: OutputFile = None,
) -> pd.DataFrame:
    """Find a trait's modules at falling thresholds of the edge score, and return a row for each.

    The thresholds are 999, and then 950 down to 500 in steps of 50. The sweep ends early at the
    `min_score` with which the network was loaded, or before a threshold with too many modules.

    `known` lists families, by id or gene name, that are known to serve the trait. The highest
    threshold whose modules of two or more families hold this `share` of them is chosen. The default
    share is that of Schmidt et al. (2011). The run stores the table among its facts, and stores no
    modules. ``attrs["run"]`` is its id.
    """
    options, known = options or Options(), as_names(known)
    if not 0 < share <= 1:
        raise OptionError("{share} is {value}. Give a value above 0 and up to 1.", value=share)
    if not known:
        raise PhylomotifError("No known families were given. List at least one.")
    check_writable(out)
    known_ids = sorted(set(family_ids(reads.families(study.db), known)))
    base = selection_for_test(cohort, options)
    selection = replace(base, trait=trait, min_score=EDGE_THRESHOLDS[0])
    modules, narrowed, searched_fingerprint = dict[int, list[list[str]]](), {}, None
    with dropping_repeated_notices():
        dataset = read_dataset(study, selection)
        scores = reads.distinct_scores(study.db, dataset.selection.network)
        for threshold in _usable_thresholds(study, dataset.selection.network):
            # The data is read and searched again only if the lower threshold admits further edges.
            if any(threshold <= score < (dataset.selection.min_score or 0) for score in scores):
                dataset = read_dataset(study, replace(selection, min_score=threshold))
            if dataset.fingerprint != searched_fingerprint:
                log.info("Searching at a score of %d.", threshold)
                searched_fingerprint = dataset.fingerprint
                try:
                    with open_batch(study, "modules", [dataset], options) as batch:
                        result = modules_of_trait(batch.prepared[0], options, batch.runner)
                except TooManyModules:
                    if not modules:
                        raise
                    log.warning("The sweep ends here: at %d there are too many modules.", threshold)
                    break
                latest_modules = result.modules.sets.named(dataset.profiles.families)
            # A threshold that was not searched repeats the result of the one above it.
            modules[threshold], narrowed[threshold] = latest_modules, list(result.facts.narrowed)
    table = compare_thresholds(modules, known_ids, share)
    table["narrowed"] = list(map(len, narrowed.values()))
    if out is not None:
        write_tsv(out, table)
    run = store_run(
        study,
        dataset,
        kind="sweep",
        parameters=options.run_parameters() | {"known": known_ids, "share": share},
        seed=options.seed if options.test == "tree" else None,
        facts=SweepFacts(table.to_dict("records"), narrowed),
        found=len(table),
        stored=len(table),
        entities=0,
        write=lambda _tx, _run_id: None,
    )
    table.attrs["run"] = run.id
    return table


def _usable_thresholds(study: Study, network_name: str | None) -> list[int]:
    """Return the thresholds at which the study holds every edge of the network."""
    network = reads.network(study.db, network_name or "")
    assert network is not None
    # Each organism may have been loaded with its own `min_score`, and the strictest one limits all.
    lowest = max(parameters.get("min_score", 0) for parameters in network.parameters.values())
    if lowest > EDGE_THRESHOLDS[-1]:
        log.info("The network was loaded from a score of %d, so the sweep goes no lower.", lowest)
    lowest = min(lowest, EDGE_THRESHOLDS[0])  # The highest threshold is always tried.
    return [threshold for threshold in EDGE_THRESHOLDS if threshold >= lowest]
