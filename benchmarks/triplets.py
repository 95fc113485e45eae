"""Timing the search for triplets by ΔU, beside the rate at which this machine can count bits.

    python -m benchmarks.triplets COG_FOLDER [--threads 2] [--rows 13673]

Compilation and Neo4j are left out. The rate counts only the triplets whose four cells are large
enough to be scored. `--rows` is the number of profiles in the search "the paper's size".
"""

import argparse
import resource
import sys
import time
from pathlib import Path

import numpy as np

from phylomotif.analysis.triplets.paper_search import PaperSearch
from phylomotif.analysis.triplets.selection import varies_enough
from phylomotif.analysis.triplets.settings import Settings
from phylomotif.compute import budget
from phylomotif.compute.arrays import Bits, compiled, popcount
from phylomotif.compute.blocks import Block, Threads
from phylomotif.data.profiles import Profiles
from validation import cog

PAPER = Settings(test="paper", keep_identical=True)
#: The bare rate is timed on 16 KB of words, which fit the processor's first-level cache.
WORDS = 2048
ROUNDS = 1_000_000


@compiled
def count_bits(words: Bits, rounds: int) -> int:
    """Count the bits of all words under a new mask in each round, so that no round is skipped."""
    total = 0
    for mask in range(rounds):
        for i in range(len(words)):
            total += popcount(words[i] & np.uint64(mask))
    return total


def _count_block(words: Bits, _: int) -> Block:
    return (np.array(count_bits(words, ROUNDS)),)


def popcount_rate(threads: int) -> float:
    """Return how many 64-bit words these threads can mask and count in a second."""
    words = np.random.default_rng(0).integers(1 << 63, size=WORDS, dtype=np.uint64)
    count_bits(words, 1)
    began = time.perf_counter()
    list(Threads(threads)("Counting bits", _count_block, words, 2 * threads))
    return 2 * threads * ROUNDS * WORDS / (time.perf_counter() - began)


def resampled(profiles: Profiles, rows: int) -> Profiles:
    """Draw this many of the profiles that vary enough, and flip 2% of their bits."""
    rng = np.random.default_rng(0)
    usable = profiles.present[varies_enough(profiles.present, len(profiles.organisms) // 10)]
    present = usable[rng.integers(len(usable), size=rows)]
    present ^= rng.random(present.shape) < 0.02
    return Profiles(tuple(map(str, range(rows))), profiles.organisms, present)


def measure(name: str, profiles: Profiles, settings: Settings, threads: int) -> str:
    """Time the preparation, the search and the ranking, and return a line of the table."""
    wall, cpu = time.perf_counter(), time.process_time()
    search = PaperSearch.prepare(profiles, settings)
    best, n_hits = search.best_hits(1000, Threads(threads))
    search.table(best, {})
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    # macOS gives the peak memory in bytes, and Linux in kilobytes.
    unit = 1 if sys.platform == "darwin" else 1024
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / budget.GB
    rows, genomes = search.profiles.present.shape
    return (
        f"{name}\t{rows:,}\t{genomes:,}\t{search.scan.n_scored:,}\t{n_hits:,}\t{wall:.2f}\t"
        f"{cpu:.2f}\t{search.scan.n_scored / wall / 1e9:.2f}\t{peak:.2f}"
    )


def main() -> None:
    """Print the bare rate, and a line for each search."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--threads", type=int, default=budget.available_cores())
    parser.add_argument("--rows", type=int, default=13_673)
    arguments = parser.parse_args()
    threads, everything = arguments.threads, cog.profiles(arguments.folder)
    small = everything.of_organisms(cog.cohort(arguments.folder, "profiles-182"))
    first = small.take_rows(np.arange(len(small.families)) < 200)
    measure("compiling", first, PAPER, 1)

    print(f"Bare popcount on {threads} threads: {popcount_rate(threads) / 1e9:.1f} G words/s")
    print("search\tprofiles\tgenomes\tscored\tpassed\tseconds\tCPU s\tG triplets/s\tpeak GB so far")
    for name, profiles, settings in [
        ("profiles-182, paper", small, PAPER),
        ("profiles-182, raw", small, Settings(test="paper", keep_identical=True, raw=True)),
        ("the paper's size", resampled(small, arguments.rows), PAPER),
        ("all genomes, paper", everything, PAPER),
    ]:
        print(measure(name, profiles, settings, threads), flush=True)


if __name__ == "__main__":
    main()
