"""The module search alone, on one core, beside igraph on the explicit divided network.

    python -m benchmarks.modules COG_FOLDER [--cohort motility-141]

Each case runs in a process of its own, whose peak memory includes the data. Times are CPU seconds
after compilation. igraph needs minutes and about 5 GB on motility-141.
"""

import argparse
import logging
import resource
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

from phylomotif.analysis.modules.divided_network import list_edges
from phylomotif.analysis.modules.thresholds import min_positives_for_pairs, significant_pairs
from phylomotif.association.module_search import search_modules
from phylomotif.association.options import Options
from phylomotif.compute.arrays import Bools, Ints, unpack
from phylomotif.data.profiles import Profiles
from validation import cog

Modules = set[tuple[tuple[int, ...], tuple[int, ...]]]


def _read(folder: Path, cohort: str) -> tuple[Profiles, Bools, Ints]:
    organisms = cog.cohort(folder, cohort)
    trait = cog.trait(folder, "aerobic" if cohort.startswith("oxygen") else "motile", organisms)
    pairs = significant_pairs(
        trait.sum(), (~trait).sum(), Options(test="paper").paper_level(len(trait))
    )
    return cog.profiles(folder, organisms), trait, min_positives_for_pairs(pairs, len(trait))


def _timed(work: Callable, *, warm: bool = True) -> tuple[Any, float]:
    if warm:
        work()
    began = time.process_time()
    return work(), time.process_time() - began


def by_search(folder: Path, cohort: str) -> tuple[Modules, float]:
    profiles, trait, needed = _read(folder, cohort)
    networks = cog.neighbourhoods(folder, profiles)
    (sets, _), seconds = _timed(lambda: search_modules(networks, trait, needed, support="partial"))
    carriers = (np.flatnonzero(row).tolist() for row in unpack(sets.carriers, len(trait)))
    return {(tuple(sets[i].tolist()), tuple(own)) for i, own in enumerate(carriers)}, seconds


def by_igraph(folder: Path, cohort: str) -> tuple[Modules, float]:
    """Only `maximal_cliques` is timed, and it is told the least size that α allows."""
    import igraph

    profiles, trait, needed = _read(folder, cohort)
    graph = igraph.Graph(edges=_divided_network(folder, profiles))
    cliques, seconds = _timed(lambda: graph.maximal_cliques(min=int(needed[0])), warm=False)
    modules = set()
    for clique in cliques:
        organisms, families = map(np.unique, np.divmod(clique, len(profiles.families)))
        if len(families) > 1 and trait[organisms].sum() >= needed[(~trait[organisms]).sum()]:
            modules.add((tuple(families.tolist()), tuple(organisms.tolist())))
    return modules, seconds


def _divided_network(folder: Path, profiles: Profiles) -> np.ndarray:
    networks, size = cog.neighbourhoods(folder, profiles), len(profiles.families)
    between = list_edges(profiles, networks, np.ones(size, bool))
    within = [networks.edges_of(o) + j * size for j, o in enumerate(profiles.organisms)]
    return np.concatenate([between[:, ::2] * size + between[:, 1::2], *within])


def _with_peak(case: Callable, *arguments: object) -> tuple[Modules, float, float]:
    logging.disable()
    result, seconds = case(*arguments)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return result, seconds, peak / 2 ** (30 if sys.platform == "darwin" else 20)


def _measure(label: str, case: Callable, *arguments: object) -> tuple[Modules, float]:
    with ProcessPoolExecutor(1) as pool:
        result, seconds, peak = pool.submit(_with_peak, case, *arguments).result()
    print(f"{label}: {len(result):,} modules; {seconds:.2f} s, {peak:.2f} GB", flush=True)
    return result, seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--cohort", default="motility-141")
    arguments = parser.parse_args()
    folder, cohort = arguments.folder, arguments.cohort
    ours, fast = _measure(f"{cohort}, partial, search alone", by_search, folder, cohort)
    theirs, slow = _measure(f"{cohort}, partial, igraph", by_igraph, folder, cohort)
    if ours != theirs:
        sys.exit(f"The two differ in {len(ours ^ theirs):,} modules.")
    print(f"The same modules and carriers, {slow / fast:.0f} times faster.")


if __name__ == "__main__":
    main()
