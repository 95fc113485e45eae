"""`sweep`: run `modules` at falling edge thresholds, to choose one by known families."""

from dataclasses import asdict, replace
from pathlib import Path

import pandas as pd

from phylomotif.analysis.modules.find import analyse
from phylomotif.analysis.modules.options import Options
from phylomotif.analysis.modules.search import TooManyModules
from phylomotif.analysis.sweep.thresholds import THRESHOLDS, compare_thresholds
from phylomotif.api.modules.preparing import prepared, selection_for
from phylomotif.arguments import Names, texts
from phylomotif.cypher import reads
from phylomotif.data.dataset import family_ids
from phylomotif.errors import PhylomotifError
from phylomotif.files import check_writable
from phylomotif.notices import each_notice_once, log
from phylomotif.outputs.tables import write_tsv
from phylomotif.study.datasets import read_dataset
from phylomotif.study.opening import Study, uses_server
from phylomotif.study.running import running
from phylomotif.study.storing import store_run


@uses_server
def sweep(
    study: Study,
    trait: str,
    known: Names,
    options: Options | None = None,
    *,
    share: float = 0.75,
    organisms: Names | None = None,
    network: str | None = None,
    tree: str | None = None,
    out: Path | str | None = None,
) -> pd.DataFrame:
    """One row for each threshold from 999 down to 500, or to the network's load threshold.

    `known` lists families, by id or gene name, that are known to serve the trait. The run keeps
    the table among its facts, and no modules.
    """
    options = options or Options()
    if not 0 < share <= 1:
        raise PhylomotifError(f"--share is {share}. Give a value above 0 and up to 1.")
    known = texts(known)
    if not known:
        raise PhylomotifError("No known families were given. List at least one.")
    check_writable(out)
    ids = sorted(set(family_ids(reads.families(study.db), known)))
    selection = selection_for(trait, options, organisms, network, THRESHOLDS[0], tree)
    modules: dict[int, list[list[str]]] = {}
    narrowed, fingerprint = {}, None
    with each_notice_once():
        dataset = read_dataset(study, selection)
        scores = reads.scores(study.db, dataset.selection.network)
        for threshold in _loaded_thresholds(study, dataset.selection.network):
            if any(threshold <= score < (dataset.selection.min_score or 0) for score in scores):
                dataset = read_dataset(study, replace(selection, min_score=threshold))
            if dataset.fingerprint != fingerprint:
                log.info("Searching at a score of %d.", threshold)
                ready = prepared(dataset, options)
                try:
                    with running(study, "modules", asdict(options), dataset) as runner:
                        findings = analyse(ready, options, runner=runner)
                except TooManyModules:
                    if not modules:
                        raise
                    log.warning("The sweep ends here: at %d there are too many modules.", threshold)
                    break
                fingerprint, sets = dataset.fingerprint, findings.modules.sets
                found = [[dataset.profiles.families[f] for f in sets[i]] for i in range(len(sets))]
            modules[threshold], narrowed[threshold] = found, findings.facts["narrowed"]
    table = compare_thresholds(modules, ids, share)
    table["narrowed"] = [len(families) for families in narrowed.values()]
    if out is not None:
        write_tsv(out, table)
    run = store_run(
        study,
        dataset,
        kind="sweep",
        parameters=options.recorded() | {"known": ids, "share": share},
        seed=options.seed if options.test == "tree" else None,
        facts={"thresholds": table.to_dict("records"), "narrowed": narrowed},
        found=len(table),
        stored=len(table),
        entities=0,
        write=lambda _tx, _run: None,
    )
    table.attrs["run"] = run.id
    return table


def _loaded_thresholds(study: Study, name: str | None) -> list[int]:
    network = reads.network(study.db, name or "")
    assert network is not None
    lowest = max(parameters.get("min_score", 0) for parameters in network.parameters.values())
    if lowest > THRESHOLDS[-1]:
        log.info("The network was loaded from a score of %d, so the sweep goes no lower.", lowest)
    return [threshold for threshold in THRESHOLDS if threshold >= min(lowest, THRESHOLDS[0])]
