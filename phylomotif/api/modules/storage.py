"""Storing modules and systems, and reading them back."""

from typing import Any, cast

import numpy as np
import pandas as pd

from phylomotif.analysis.modules.findings import Findings, Ranked
from phylomotif.analysis.modules.options import TOP, Options
from phylomotif.compute.arrays import count, unpack
from phylomotif.cypher import result_nodes as graph
from phylomotif.cypher import results as stored
from phylomotif.cypher import runs
from phylomotif.cypher.connection import Database, Transaction
from phylomotif.cypher.runs import Run
from phylomotif.errors import PhylomotifError
from phylomotif.notices import log
from phylomotif.study.datasets import StoredDataset
from phylomotif.study.opening import Study
from phylomotif.study.staleness import refuse_stale
from phylomotif.study.storing import store_run

#: Unless told otherwise, a run stores `TOP` modules and systems, or as many as have these carriers:
TOP_CARRIERS = 150_000


def systems(db: Database, found: Run) -> pd.DataFrame:
    """The stored systems of a modules run. A cut is reported."""
    table = stored.nodes(db, found.id, "System")
    is_whole = found.stored == found.found or not found.has_significance
    total = found.facts.get("systems", len(table) if is_whole else None)
    if total != len(table):
        of = (
            "the systems of its stored modules"
            if total is None
            else f"{len(table):,} of {total:,} systems"
        )
        log.warning("The run %s stored only %s.", found.id, of)
    table.attrs.update(run=found.id, found=total)
    return table


def stored_families(
    study: Study, run: str | None, *, module: int | None, system: int | None
) -> tuple[list[str], str, Run]:
    """The families of a stored module or system, a phrase that names it, and its run.

    With neither rank, it is the run's first system, or under the paper's test its first module.
    A stale run is refused.
    """
    if module is not None and system is not None:
        raise PhylomotifError("Give --module or --system, not both.")
    found = runs.find(study.db, run, "modules")
    label: graph.Label = "Module"
    if system is not None or (module is None and found.parameters["test"] == "tree"):
        label = "System"
    rank = next(rank for rank in (module, system, 1) if rank is not None)
    stored = graph.families_by_rank(study.db, found.id, label)
    if rank not in stored:
        way = f"Give a rank from 1 to {len(stored)}" if stored else "It has none; give --family"
        raise PhylomotifError(f"The run {found.id} has no stored {label.lower()} {rank}. {way}.")
    refuse_stale(study, found)
    return stored[rank], f"{label.lower()} {rank} of {found.id}", found


def records(table: pd.DataFrame | None) -> list[dict[str, Any]]:
    """The rows of a table that may be missing."""
    return [] if table is None else cast(list[dict[str, Any]], table.to_dict("records"))


def _results(ranked: Ranked | None, top: int, dataset: StoredDataset) -> list[graph.Result]:
    if ranked is None:
        return []
    families, organisms = (
        np.array(names, object) for names in (dataset.profiles.families, dataset.profiles.organisms)
    )
    return [
        graph.Result(
            row | {"families": families[ranked.sets[i]].tolist()},
            organisms[unpack(ranked.sets.carriers[i], len(organisms))].tolist(),
        )
        for i, row in enumerate(records(ranked.table.head(top)))
    ]


def _affordable(ranked: Ranked) -> int:
    """How many of the best modules or systems one quick transaction holds."""
    return int((count(ranked.sets.carriers[:TOP]).cumsum() <= TOP_CARRIERS).sum())


def store(
    study: Study, dataset: StoredDataset, options: Options, findings: Findings, top: int | None
) -> Run:
    """Store a run with its best `top` modules, their systems, and the near misses as facts."""
    best = _results(
        findings.modules, _affordable(findings.modules) if top is None else top, dataset
    )
    facts, systems = findings.facts, []
    if findings.systems:
        needed = max((result.properties["system"] for result in best), default=0)
        systems = _results(findings.systems, max(needed, _affordable(findings.systems)), dataset)
        facts = facts | {
            "systems": len(findings.systems.table),
            "near_misses": records(findings.near_misses),
        }
        if len(systems) < facts["systems"]:
            log.warning(
                "Storing the best %s of %s systems; a higher --top stores more.",
                *(f"{n:,}" for n in (len(systems), facts["systems"])),
            )

    def write(tx: Transaction, run: str) -> None:
        graph.create(tx, run, "Module", best)
        if systems:
            graph.create(tx, run, "System", systems)
            graph.join_systems(tx, run)

    return store_run(
        study,
        dataset,
        kind="modules",
        parameters=options.recorded(),
        seed=options.seed if options.test == "tree" else None,
        facts=facts,
        found=len(findings.modules.table),
        stored=len(best),
        entities=sum(result.entities for result in best + systems),
        write=write,
    )
