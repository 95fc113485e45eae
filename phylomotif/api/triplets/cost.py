"""Refusing, before it starts, a search for triplets that cannot fit in memory or on the disk.

The figures here are rough estimates, and change no result. Memory and disk can refuse a run. Time
is only announced.
"""

from pathlib import Path

from phylomotif.analysis.triplets import hits, screen, table
from phylomotif.analysis.triplets.delta_u_search import MAX_BLOCK_HITS, DeltaUSearch
from phylomotif.analysis.triplets.settings import Settings
from phylomotif.analysis.triplets.tree_search import MAX_TRIPLETS, TreeSearch
from phylomotif.arguments import OutputFile
from phylomotif.compute import budget, sorting
from phylomotif.data.dataset import Dataset
from phylomotif.descent.model import Descent
from phylomotif.files import is_stream
from phylomotif.study.opening import Study

#: One row of the table takes about this many bytes as text, and ten times as many in memory.
_ROW_BYTES = 200
#: The time of one core for each hit, on top of the time of the screen.
_SECONDS_PER_HIT = 2e-6
#: The time of one core for each unit of `TreeSearch.replicate_work`.
_SECONDS_PER_UNIT_OF_WORK = 1e-7
_REMEDY = "Raise --min-delta-u or --min-cell, or choose a --family."


def prepare_tree_search(study: Study, dataset: Dataset, settings: Settings) -> TreeSearch:
    """Prepare the tree test, unless the model of descent or the search cannot fit in memory."""
    seconds, size = Descent.estimate_cost(dataset.gene_profiles)
    remedy = "Use fewer organisms (--organisms or --thin)."
    budget.check_memory("Checking the tree", seconds=seconds, size=size, remedy=remedy)
    search = TreeSearch.prepare(dataset, settings)
    n_rows, n_genomes = search.profiles.present.shape
    # A thread holds the correlations, the contrasts, and a bit for each profile and finding.
    size = (16 * n_rows**2 + 20 * n_rows * n_genomes + n_rows * MAX_TRIPLETS // 6) * study.threads
    # The search of the real profiles is counted as one more replicate.
    seconds = (1 + search.replicates) * search.replicate_work * _SECONDS_PER_UNIT_OF_WORK
    remedy = "Raise --min-cell, lower --threads, or keep the families of a --reference."
    budget.check_memory("The triplet search", seconds=seconds, size=size, remedy=remedy)
    return search


def check_paper_search(
    study: Study, scan: DeltaUSearch, n_best: int, *, saves_all: bool, out: OutputFile = None
) -> None:
    """Refuse a search by ΔU that cannot fit. Its best `n_best` hits are kept in memory.

    Finished blocks are saved for resuming. If `saves_all` is true, room is needed for every hit
    twice: in its block, and in the file in which hits are sorted. Otherwise only the best `n_best`
    of each block are saved. `out` is the file for the table of all hits.
    """
    n_hits = scan.expected_hits
    # A thread holds one tile's counts with every output, and the working arrays of one block.
    thread_bytes = 4 * screen.TILE * len(scan.present) + 10 * MAX_BLOCK_HITS * hits.HIT.itemsize
    sorting_bytes = 4 * hits.HIT.itemsize * min(sorting.RECORDS_PER_RUN, n_hits)
    table_bytes = 10 * _ROW_BYTES * min(n_best + table.ROWS_PER_CHUNK, n_hits)
    size = 12 * scan.present.size + study.threads * thread_bytes + sorting_bytes + table_bytes
    seconds = scan.n_scored * scan.seconds_per_triplet + n_hits * _SECONDS_PER_HIT
    remedy = f"Lower --top or --threads. {_REMEDY}"
    budget.check_memory("The triplet search", seconds=seconds, size=size, remedy=remedy)
    # A block that fills up with hits is split, which adds further blocks.
    n_blocks = len(scan.spans) + 2 * n_hits / scan.max_block_hits
    n_saved = 2 * n_hits if saves_all else min(n_hits, n_best * n_blocks)
    needs = [(study.scratch, n_saved * hits.HIT.itemsize)]
    if out is not None and not is_stream(out):
        needs.append((Path(out).resolve().parent, n_hits * _ROW_BYTES))
    budget.check_disk(f"Keeping about {n_hits:.2g} triplets", needs, _REMEDY)
