"""Running either search for triplets on a study, and writing its files."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from phylomotif.analysis.triplets import decoys
from phylomotif.analysis.triplets.paper import PaperSearch
from phylomotif.analysis.triplets.prepare import Usable
from phylomotif.analysis.triplets.ranking import Leaders, sort_key
from phylomotif.analysis.triplets.search import HIT
from phylomotif.analysis.triplets.settings import Settings
from phylomotif.api.triplets.preparing import ROWS_AT_ONCE, check_cost, tree_search
from phylomotif.api.triplets.storage import SIGNIFICANT, Members
from phylomotif.compute.arrays import Array, batches
from phylomotif.compute.sorting import sorted_on_disk
from phylomotif.notices import log, progress
from phylomotif.outputs.tables import write_tsv
from phylomotif.study.datasets import StoredDataset
from phylomotif.study.opening import Study
from phylomotif.study.running import running


@dataclass(frozen=True)
class Found:
    """The best of a `total` of results. `parameters` are the settings that had defaults."""

    frame: pd.DataFrame
    members: list[Members]
    total: int
    parameters: dict[str, Any]
    facts: dict[str, Any]


def by_paper(
    study: Study,
    dataset: StoredDataset,
    settings: Settings,
    top: int | None,
    most: int,
    out: Path | str | None,
) -> Found:
    plan, total = PaperSearch.of(dataset.profiles, settings), np.zeros((), np.int64)
    search = plan.search
    facts = _announce(plan.usable, dataset, search.min_cell) | {"scored": search.scored}
    log.info("Scoring %s triplets, for ΔU >= %g.", f"{search.scored:,}", search.threshold)
    study.db.check_fits("This run", 5 * int(min(top or 0, plan.expected_hits)), "Lower --top.")
    # Finished blocks are saved for resuming, and a file needs a sorted copy of them too.
    check_cost(study, plan, kept=most, copies=0 if out is None else 2, out=out)
    with running(
        study, "triplets", asdict(settings) | {"kept": "all" if out else most}, dataset
    ) as runner:
        if out is None:
            best = plan.best(most, runner, total)
        else:
            leaders = Leaders(most)
            with sorted_on_disk(
                leaders.noting(plan.hits(runner, total)), sort_key, study.scratch
            ) as pieces:
                write_tsv(out, _frames(plan, pieces, dataset.labels, int(total)))
            best = leaders.ranked()
    parameters = {"min_delta_u": search.threshold, "min_cell": search.min_cell}
    return Found(
        plan.frame(best, dataset.labels), _members(plan.usable, best), int(total), parameters, facts
    )


def by_tree(
    study: Study,
    dataset: StoredDataset,
    settings: Settings,
    most: int,
    out: Path | str | None,
    ranking: Path | str | None,
) -> Found:
    search = tree_search(study, dataset, settings)
    facts = _announce(search.usable, dataset, search.min_cell) | search.descent.facts
    with running(study, "triplets", asdict(settings), dataset) as runner:
        findings = search.run(runner)
    total, significant = len(findings.rows), findings.significant(SIGNIFICANT)
    frame = findings.frame(dataset.labels, most if out is None else total)
    if out is not None:
        write_tsv(out, frame)
    if ranking is not None:
        write_tsv(ranking, findings.ranking(dataset.labels))
    if findings.floor > search.least_support:
        log.info(
            "Kept the best %s triplets, whose correlations reach %.2f. --family finds weaker ones.",
            *(f"{len(findings.hits):,}", findings.floor),
        )
    alone = math.ceil(decoys.PARTS / SIGNIFICANT)
    if total and not significant and search.replicates < alone:
        log.warning(
            "With --replicates %d, %d triplets must stand out together to reach q <= %g. "
            "--replicates %d can call a single one.",
            *(search.replicates, math.ceil(alone / search.replicates), SIGNIFICANT, alone),
        )
    facts |= {
        "triplets": len(findings.hits),
        "floor": round(findings.floor, 4),
        "significant": significant,
    }
    members = _members(search.usable, findings.hits[findings.rows[:most]])
    parameters = {"min_cell": search.min_cell, "replicates": search.replicates}
    return Found(frame.head(most), members, total, parameters, facts)


def _announce(usable: Usable, dataset: StoredDataset, min_cell: int) -> dict[str, Any]:
    """Say what the preparation left, and return that as facts of the run."""
    families, distinct = sum(map(len, usable.members)), len(usable.members)
    log.info(
        "%s of %s families are present in, and absent from, at least %d of the organisms; they "
        "give %s profiles.",
        *(f"{families:,}", f"{len(dataset.families):,}", min_cell, f"{distinct:,}"),
    )
    return {"usable_families": families, "profiles": distinct}


def _members(usable: Usable, found: Array) -> list[Members]:
    return [[usable.members[row] for row in rows] for rows in found["members"].tolist()]


def _frames(
    plan: PaperSearch, pieces: Iterable[Array], names: Mapping[str, str], total: int
) -> Iterator[pd.DataFrame]:
    """The whole table in chunks, after an empty one that gives the header."""
    yield plan.frame(np.empty(0, HIT), names)
    done = 0
    for chunk in (chunk for piece in pieces for chunk in batches(piece, ROWS_AT_ONCE)):
        progress("Writing triplets", done, total)
        yield plan.frame(chunk, names, done + 1)
        done += len(chunk)
    progress("Writing triplets", total, total)
