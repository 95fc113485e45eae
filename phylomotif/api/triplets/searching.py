"""Running either test of `triplets` on a study's dataset, and writing its files."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass, replace
from math import ceil

import numpy as np
import pandas as pd

from phylomotif.analysis.triplets.decoys import REPLICATES_PER_ROUND
from phylomotif.analysis.triplets.hits import HIT, BestHits, sort_key
from phylomotif.analysis.triplets.paper_search import PaperSearch
from phylomotif.analysis.triplets.selection import SearchProfiles
from phylomotif.analysis.triplets.settings import Settings
from phylomotif.analysis.triplets.table import ROWS_PER_CHUNK
from phylomotif.api.triplets.cost import check_paper_search, prepare_tree_search
from phylomotif.arguments import OutputFile
from phylomotif.association.options import FDR_LEVEL
from phylomotif.compute.arrays import Array, row_batches
from phylomotif.compute.sorting import sorted_on_disk
from phylomotif.descent.model import TreeCheck
from phylomotif.notices import log, report_progress
from phylomotif.outputs.tables import write_tsv
from phylomotif.study.datasets import StoredDataset
from phylomotif.study.opening import Study
from phylomotif.study.running import analysis_runner

#: The table in memory holds this many of the best triplets, or `top` if that is more. The value is
#: a round number that keeps the table small; the file `out` holds all.
MIN_RETURNED = 10_000
#: A stored triplet is at least a node, and relationships from its run and to three families.
_MIN_ENTITIES_PER_TRIPLET = 5


@dataclass(frozen=True)
class TripletFacts:
    """What a run of `triplets` records besides its options. A field that does not apply is None.

    Attributes
    ----------
    usable_families, profiles
        The number of families that vary enough to be searched, and of the profiles that are left
        once identical ones are merged.
    scored
        Under the paper's test, the number of triplets whose four cells were large enough.
    tree
        The check of the tree against gene content. Only the tree test has this field and the rest.
    triplets, significant
        The number of triplets that were kept, variants included, and of significant findings.
    floor
        The support, before the discount for few events, from which every triplet was kept.
    """

    usable_families: int
    profiles: int
    scored: int | None = None
    tree: TreeCheck | None = None
    triplets: int | None = None
    floor: float | None = None
    significant: int | None = None


@dataclass(frozen=True)
class SearchOutcome:
    """The best of `n_found` results, both as a `table` and as `hits` among `profiles`.

    In `settings`, the defaults that depend on the data are filled in.
    """

    table: pd.DataFrame
    hits: Array
    profiles: SearchProfiles
    n_found: int
    settings: Settings
    facts: TripletFacts


def search_by_paper(
    study: Study, dataset: StoredDataset, settings: Settings, top: int, out: OutputFile
) -> SearchOutcome:
    """Run the paper's test, and write every triplet that passes to `out`.

    `top` is the number of triplets that the user wants stored, or 0 if the user gave none.
    """
    search = PaperSearch.prepare(dataset.gene_profiles, settings)
    scan, labels, n_best = search.scan, dataset.display_names, max(top, MIN_RETURNED)
    facts = replace(_announce(search.profiles, dataset, scan.min_cell), scored=scan.n_scored)
    log.info("Scoring %s triplets, for ΔU >= %g.", f"{scan.n_scored:,}", scan.threshold)
    n_entities = _MIN_ENTITIES_PER_TRIPLET * int(min(top, scan.expected_hits))
    study.db.check_transaction_size("This run", n_entities, "Lower --top.")
    check_paper_search(study, scan, n_best, saves_all=out is not None, out=out)
    # Saved blocks can be reused only by a run that keeps as many hits of each.
    block_parameters = asdict(settings) | {"kept": "all" if out else n_best}
    with analysis_runner(study, "triplets", block_parameters, dataset) as runner:
        if out is None:
            hits, n_found = search.best_hits(n_best, runner)
        else:
            best = BestHits(n_best)
            all_hits = best.add_and_yield(scan.hits(runner))
            with sorted_on_disk(all_hits, sort_key, study.scratch) as pieces:
                write_tsv(out, _chunks_of_table(search, pieces, labels, best.n_added))
            hits, n_found = best.ranked(), best.n_added
    settings = replace(settings, min_delta_u=scan.threshold, min_cell=scan.min_cell)
    return SearchOutcome(
        search.table(hits, labels), hits, search.profiles, n_found, settings, facts
    )


def search_by_tree(
    study: Study,
    dataset: StoredDataset,
    settings: Settings,
    top: int,
    out: OutputFile,
    ranking: OutputFile,
) -> SearchOutcome:
    """Run the tree test. Write every finding to `out`, and their variants too to `ranking`.

    `top` is as in `search_by_paper`.
    """
    search = prepare_tree_search(study, dataset, settings)
    facts = _announce(search.profiles, dataset, search.min_cell)
    with analysis_runner(study, "triplets", asdict(settings), dataset) as runner:
        findings = search.run(runner)
    n_found, n_best = len(findings.rows), max(top, MIN_RETURNED)
    table = findings.table(dataset.display_names, n_best if out is None else n_found)
    if out is not None:
        write_tsv(out, table)
    if ranking is not None:
        write_tsv(ranking, findings.tables_with_variants(dataset.display_names))
    if findings.floor > search.initial_floor:
        notice = f"Kept the best {len(findings.hits):,} triplets, whose correlations reach"
        log.info(f"{notice} {findings.floor:.2f}. --family finds weaker ones.")
    n_significant = int((findings.q_values[findings.rows] <= FDR_LEVEL).sum())
    # With r replicates, the best k findings cannot have a q-value below REPLICATES_PER_ROUND / rk.
    # So a single finding needs this many replicates to be significant.
    min_replicates = ceil(REPLICATES_PER_ROUND / FDR_LEVEL)
    if n_found and not n_significant and search.replicates < min_replicates:
        n_together = ceil(min_replicates / search.replicates)
        need = f"{n_together} triplets must stand out together to reach q <= {FDR_LEVEL:g}"
        way_out = f"--replicates {min_replicates} can call a single one."
        log.warning(f"With --replicates {search.replicates}, {need}. {way_out}")
    facts = replace(facts, tree=search.descent.check, significant=n_significant)
    facts = replace(facts, triplets=len(findings.hits), floor=round(findings.floor, 4))
    settings = replace(settings, min_cell=search.min_cell, replicates=search.replicates)
    hits = findings.hits[findings.rows[:n_best]]
    return SearchOutcome(table.head(n_best), hits, search.profiles, n_found, settings, facts)


def _announce(profiles: SearchProfiles, dataset: StoredDataset, min_cell: int) -> TripletFacts:
    """Tell the user how many families are searched, and return the facts that both tests share."""
    n_usable, n_profiles = sum(map(len, profiles.families)), len(profiles.families)
    usable = f"{n_usable:,} of {len(dataset.gene_profiles.families):,} families"
    condition = f"present in, and absent from, at least {min_cell} of the organisms"
    log.info(f"{usable} are {condition}; they give {n_profiles:,} profiles.")
    return TripletFacts(n_usable, n_profiles)


def _chunks_of_table(
    search: PaperSearch, sorted_hits: Iterable[Array], labels: Mapping[str, str], n_hits: int
) -> Iterator[pd.DataFrame]:
    """Yield the whole table in chunks. The first is empty, so that there is always a header."""
    yield search.table(np.empty(0, HIT), labels)
    n_done = 0
    for chunk in (chunk for piece in sorted_hits for chunk in row_batches(piece, ROWS_PER_CHUNK)):
        report_progress("Writing triplets", n_done, n_hits)
        yield search.table(chunk, labels).assign(rank=n_done + np.arange(len(chunk)) + 1)
        n_done += len(chunk)
    report_progress("Writing triplets", n_hits, n_hits)
