"""The time and memory of `find_modules` on very many simulated genomes.

    python -m benchmarks.many_genomes

Each case runs in a process of its own, whose peak memory includes Python and the data.
"""

import logging
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np

import phylomotif as pm
from phylomotif.compute.budget import GB, available_cores
from phylomotif.descent.simulation import evolve, random_tree
from validation import poor_trees

GENOMES, FAMILIES = 10_000, 2000
#: The seconds allowed with each tree.
LIMITS = {"true": 20, "inferred": 60, "tenth swapped": 60}


def measure(genomes: int, tree: str) -> tuple[float, float, bool]:
    """Seconds, peak GB, and whether the planted cause came first."""
    logging.disable()
    rng = np.random.default_rng(0)
    truth = random_tree(tuple(f"g{j:05}" for j in range(genomes)), rng)
    events = np.geomspace(genomes / 20, 2, FAMILIES)
    present = evolve(truth, rng.uniform(0.05, 0.95, FAMILIES), events, rng)
    profiles = pm.Profiles([f"F{i:04}" for i in range(FAMILIES)], truth.tips, present)
    trait, given = (
        present[0] ^ (rng.random(genomes) < 0.05),
        poor_trees.degrade_tree(truth, tree, rng),
    )
    began = time.perf_counter()
    found = pm.find_modules(profiles, trait, tree=given, runner=pm.Threads(available_cores()))
    seconds = time.perf_counter() - began
    peak = Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]
    return seconds, int(peak) * 1024 / GB, list(found["families"][:1]) == ["F0000"]


def checks() -> Iterator[tuple[str, str, bool]]:
    """Each case, its figures, and whether they are within the limits."""
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        pool.submit(measure, 200, "tenth swapped").result()  # compiles the kernels
        for tree, limit in LIMITS.items():
            seconds, size, found = pool.submit(measure, GENOMES, tree).result()
            name = f"{GENOMES:,} genomes by {FAMILIES:,} families, tree {tree}"
            yield name, f"{seconds:.1f} s, {size:.2f} GB", found and seconds < limit and size < 1


if __name__ == "__main__":
    for name, figures, _ in checks():
        print(f"{name}: {figures}")
