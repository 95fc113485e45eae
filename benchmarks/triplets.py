"""The speed of the triplet search, beside this machine's bare rate of counting bits.

    python -m benchmarks.triplets COG_FOLDER [--threads 2] [--rows 13673]

Compilation and Neo4j are left out. The rate counts only triplets that pass the cell minimum. The
paper's size is the usable rows of profiles-182, resampled with 2% of their bits flipped.
"""

import argparse
import resource
import sys
import time
from pathlib import Path

import numpy as np

from phylomotif.analysis.triplets import Settings
from phylomotif.analysis.triplets.paper import PaperSearch
from phylomotif.analysis.triplets.prepare import varies
from phylomotif.compute import budget
from phylomotif.compute.arrays import Bits, compiled, popcount
from phylomotif.compute.blocks import Block, Threads
from phylomotif.data.profiles import Profiles
from validation import cog

PAPER = Settings(test="paper", keep_identical=True)
ROUNDS, WORDS = 1_000_000, 2048


@compiled
def count_bits(words: Bits, rounds: int) -> int:
    total = 0
    for mask in range(rounds):
        for i in range(len(words)):
            total += popcount(words[i] & np.uint64(mask))
    return total


def _count_block(words: Bits, _: int) -> Block:
    return (np.array(count_bits(words, ROUNDS)),)


def popcount_rate(threads: int) -> float:
    """64-bit words masked and counted in a second, from the first-level cache."""
    words = np.random.default_rng(0).integers(1 << 63, size=WORDS, dtype=np.uint64)
    count_bits(words, 1)
    began = time.perf_counter()
    list(Threads(threads)("Counting bits", _count_block, words, 2 * threads))
    return 2 * threads * ROUNDS * WORDS / (time.perf_counter() - began)


def papers_size(profiles: Profiles, rows: int) -> Profiles:
    rng = np.random.default_rng(0)
    usable = profiles.present[varies(profiles.present, len(profiles.organisms) // 10)]
    present = usable[rng.integers(len(usable), size=rows)]
    present ^= rng.random(present.shape) < 0.02
    return Profiles(tuple(map(str, range(rows))), profiles.organisms, present)


def measure(name: str, profiles: Profiles, settings: Settings, threads: int) -> str:
    """One line on preparing, searching and ranking."""
    wall, cpu = time.perf_counter(), time.process_time()
    plan, total = PaperSearch.of(profiles, settings), np.zeros((), np.int64)
    plan.frame(plan.best(1000, Threads(threads), total), {})
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    unit = 1 if sys.platform == "darwin" else 1024
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / budget.GB
    rows, genomes = plan.usable.present.shape
    return (
        f"{name}\t{rows:,}\t{genomes:,}\t{plan.search.scored:,}\t{int(total):,}\t{wall:.2f}\t"
        f"{cpu:.2f}\t{plan.search.scored / wall / 1e9:.2f}\t{peak:.2f}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--threads", type=int, default=budget.cores())
    parser.add_argument("--rows", type=int, default=13_673)
    arguments = parser.parse_args()
    threads, everything = arguments.threads, cog.profiles(arguments.folder)
    small = everything.of_organisms(cog.cohort(arguments.folder, "profiles-182"))
    first = small.where(np.arange(len(small.families)) < 200)
    measure("compiling", first, PAPER, 1)

    print(f"Bare popcount on {threads} threads: {popcount_rate(threads) / 1e9:.1f} G words/s")
    print("search\tprofiles\tgenomes\tscored\tpassed\tseconds\tCPU s\tG triplets/s\tpeak GB so far")
    for name, profiles, settings in [
        ("profiles-182, paper", small, PAPER),
        ("profiles-182, raw", small, Settings(test="paper", keep_identical=True, raw=True)),
        ("the paper's size", papers_size(small, arguments.rows), PAPER),
        ("all genomes, paper", everything, PAPER),
    ]:
        print(measure(name, profiles, settings, threads), flush=True)


if __name__ == "__main__":
    main()
