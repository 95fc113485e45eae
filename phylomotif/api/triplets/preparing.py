"""What a search for triplets reads, and whether it fits."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from phylomotif.analysis.triplets import prepare
from phylomotif.analysis.triplets.by_tree import TreeSearch
from phylomotif.analysis.triplets.paper import PaperSearch
from phylomotif.analysis.triplets.screen import TILE
from phylomotif.analysis.triplets.search import HIT, ROOM
from phylomotif.analysis.triplets.settings import Settings
from phylomotif.compute import budget, sorting
from phylomotif.data.profiles import Profiles
from phylomotif.descent.model import Descent
from phylomotif.errors import PhylomotifError, some
from phylomotif.files import is_stream
from phylomotif.notices import log
from phylomotif.study.datasets import StoredDataset, read_dataset
from phylomotif.study.opening import Study
from phylomotif.study.selection import Selection

ROWS_AT_ONCE = 50_000
_BYTES_PER_ROW = 200
_SMALLER = "Raise --min-delta-u or --min-cell, or choose a --family."


def representatives(
    study: Study, selection: Selection, one_per_family: bool, thin: float, reference: str | None
) -> StoredDataset:
    """The inputs on the organisms that remain after the two ways of thinning.

    Those compare the families of any `reference`, which itself stays.
    """
    dataset = read_dataset(study, selection)
    whole, left_out = dataset.profiles.of_reference(reference), {}
    profiles = whole

    def narrow(kept: Profiles, reason: str) -> Profiles:
        kept = whole.of_organisms(sorted({*kept.organisms, *filter(None, [reference])}))
        if dropped := sorted(set(profiles.organisms).difference(kept.organisms)):
            left_out[reason] = dropped
            log.info("Left out %s organisms %s: %s.", f"{len(dropped):,}", reason, some(dropped))
        return kept

    if one_per_family:
        taxa = {str(o): str(taxon) for o, taxon in dataset.organisms["family"].dropna().items()}
        if not taxa:
            raise PhylomotifError(
                "--one-per-family needs taxonomic families, and these organisms have none. "
                "Give `phylomotif load organisms` a table with a `family` column."
            )
        genes = dataset.organisms["genes"].to_numpy(float)
        kept = prepare.one_per_taxon(profiles, taxa, genes=None if np.isnan(genes).any() else genes)
        profiles = narrow(kept, "whose taxonomic family has a larger genome")
    if thin:
        profiles = narrow(prepare.thin(profiles, thin), "that nearly copy a larger genome")
    if not left_out:
        return dataset
    if len(profiles.organisms) < 4:
        raise PhylomotifError(
            f"Thinning leaves only {some(profiles.organisms)}, and a triplet needs four "
            "organisms. Lower --thin, or leave out --one-per-family."
        )
    narrowed = read_dataset(study, replace(dataset.selection, organisms=profiles.organisms))
    return replace(narrowed, left_out=dataset.left_out | left_out)


def tree_search(study: Study, dataset: StoredDataset, settings: Settings) -> TreeSearch:
    """The tree test, unless it cannot fit in memory."""
    seconds, size = Descent.cost(dataset.profiles)
    remedy = "Use fewer organisms (--organisms or --thin)."
    budget.check("Checking the tree", seconds=seconds, size=size, remedy=remedy)
    search = TreeSearch.of(dataset, settings)
    seconds, size = search.cost()
    remedy = "Raise --min-cell, lower --threads, or keep the families of a --reference."
    budget.check("The triplet search", seconds=seconds, size=size * study.threads, remedy=remedy)
    return search


def check_cost(
    study: Study, plan: PaperSearch, *, kept: int, copies: int, out: Path | str | None = None
) -> None:
    """Refuse a search that cannot fit in memory, or whose triplets cannot fit on the disk.

    The disk holds `copies` of every triplet, or with none the best `kept` of each block.
    """
    rows, cells = len(plan.usable.members), plan.usable.present.size
    each_thread = 4 * TILE * rows + 10 * ROOM * HIT.itemsize
    budget.check(
        "The triplet search",
        seconds=plan.seconds,
        size=12 * cells
        + study.threads * each_thread
        + 4 * HIT.itemsize * min(sorting.RUN, plan.expected_hits)
        + 10 * _BYTES_PER_ROW * min(kept + ROWS_AT_ONCE, plan.expected_hits),
        remedy=f"Lower --top or --threads. {_SMALLER}",
    )
    blocks = len(plan.search.spans) + 2 * plan.expected_hits / plan.search.room
    saved = copies * plan.expected_hits or min(plan.expected_hits, kept * blocks)
    needs = [(study.scratch, saved * HIT.itemsize)]
    if out is not None and not is_stream(out):
        needs.append((Path(out).resolve().parent, plan.expected_hits * _BYTES_PER_ROW))
    budget.check_disk(f"Keeping about {plan.expected_hits:.2g} triplets", needs, _SMALLER)
