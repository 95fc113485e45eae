"""Refusing, before it starts, a ranking of pairs that cannot fit in memory or on the disk.

The figures here are rough estimates, and change no result. Memory and disk can refuse a run. Time
is only announced.
"""

from pathlib import Path

from phylomotif.analysis.pairs.exact_tails import MAX_EXACT_GENOMES
from phylomotif.analysis.pairs.options import WEIGHTED_METHODS, PairOptions
from phylomotif.analysis.pairs.scoring import MAX_BLOCK_PAIRS, scorable_profiles
from phylomotif.analysis.pairs.weighted import has_exact_tails
from phylomotif.arguments import OutputFile
from phylomotif.compute import budget
from phylomotif.data.profiles import Profiles
from phylomotif.files import is_stream
from phylomotif.notices import log
from phylomotif.study.opening import Study

_REMEDY = "Choose a --family, or keep one genome's families with --reference."


def check_cost(
    study: Study, profiles: Profiles, options: PairOptions, out: OutputFile = None
) -> int:
    """Return the number of pairs to score, or refuse them. `out` is the file for all of them."""
    profiles = scorable_profiles(profiles, options)
    n_families, n_genomes = profiles.shape
    n_rows = len(options.families) or n_families
    n_pairs = n_rows * n_families - n_rows * (n_rows + 1) // 2
    seconds, peak_bytes = _scoring_cost(options.method, n_families, n_genomes, n_pairs)
    # Writing takes about 0.7 µs a pair, and a thread holds ten doubles a pair of its block.
    seconds += 7e-7 * n_pairs if out else 0
    peak_bytes += study.threads * 80 * min(n_pairs, MAX_BLOCK_PAIRS)
    task = f"Scoring {'and writing ' if out else ''}{n_pairs:,} pairs"
    remedy = f"{_REMEDY} Fewer --organisms or --threads also help."
    budget.check_memory(task, seconds=seconds, size=peak_bytes, remedy=remedy)
    # Finished blocks are saved for resuming, at `score_bytes` a pair. `number_bytes` is the text of
    # one row's numbers. The method `tree` has single precision, and more columns.
    score_bytes, number_bytes = (4, 60) if options.method == "tree" else (8, 30)
    needs = [(study.scratch, score_bytes * n_pairs)]
    if out is not None and not is_stream(out):
        # A row holds its numbers, and two ids and two gene names that are taken to be as long.
        # gzip is taken to shrink the text to a third.
        row_bytes = number_bytes + 4 * sum(map(len, profiles.families)) // n_families
        compression = 3 if Path(out).suffix == ".gz" else 1
        needs.append((Path(out).resolve().parent, row_bytes * n_pairs // compression))
    budget.check_disk(f"Scoring {n_pairs:,} pairs", needs, _REMEDY)
    if has_exact_tails(options.method, n_genomes) is False:
        log.info(f"With over {MAX_EXACT_GENOMES:,} genomes, tail probabilities are approximate.")
    return int(n_pairs)


def _scoring_cost(method: str, families: int, genomes: int, pairs: int) -> tuple[float, float]:
    """Estimate the seconds of one core, and the peak bytes, from the counts of what is scored.

    The powers follow from the algorithms, and the factors are rough seconds or bytes for each unit.
    """
    entries = families * genomes
    if method == "tree":
        side = min(families, genomes)  # Damping decomposes a square matrix with this side.
        # Time goes to matrix products and damping, to ranking, and to the model of descent.
        seconds = (4 * pairs * genomes + 3 * entries * side + 20 * side**3) / 6e10 + pairs * 3e-8
        seconds += genomes**2 * (4e-8 + 1e-11 * families)
        # Memory peaks either with the scores, or with the square matrices of damping or descent.
        matrices = max(40 * side**2, 4 * genomes**2)
        return seconds, 4e8 + 3 * entries + max(8 * entries + 8 * pairs, 4 * entries + matrices)
    seconds = pairs * (1e-7 + genomes * 1e-11)
    peak_bytes = 8e8 + 3 * entries + 16 * pairs  # Each score is held twice, as a double.
    if method in WEIGHTED_METHODS:
        n_tables = 2 if method == "modified-runs" else 1
        if genomes <= MAX_EXACT_GENOMES:
            # An exact table has about genomes³ entries, and is updated once for each genome.
            seconds += n_tables * genomes**4 * 2e-11
            peak_bytes += n_tables * 0.7 * genomes**3
        else:
            seconds += n_tables * (genomes * 1e-2 + pairs * 2e-7)
        if method != "weighted":
            peak_bytes += 32 * genomes**2  # Ordering the genomes takes four matrices of doubles.
        if method == "runs":
            seconds += genomes**3 * 3e-9
    return seconds, peak_bytes
