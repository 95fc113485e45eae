"""The methods `weighted`, `runs` and `modified-runs`, from the weighted hypergeometric model.

Under the null model, a family is in each genome with that genome's weight, which is the share of
all families that the genome has. H is the probability that two families share at least as many
genomes as they do, given how many genomes each is in. A *run* is a stretch of neighbouring genomes,
in the order of `genome_order`, that all have a family (Cokus et al. 2007). The scores are:

- `weighted`: -log10 H
- `modified-runs`: -log10 H - log10 P(shared runs >= observed | each family's runs)
- `runs`: -log10 H + log10 P(shared runs <= observed | shared genomes)
"""

from dataclasses import dataclass

import numpy as np

from phylomotif.analysis.pairs import exact_tails
from phylomotif.analysis.pairs.count_scores import count_shared
from phylomotif.analysis.pairs.exact_tails import MAX_EXACT_GENOMES
from phylomotif.analysis.pairs.genome_order import genome_order
from phylomotif.analysis.pairs.options import WEIGHTED_METHODS
from phylomotif.analysis.pairs.saddlepoint import ApproximateTail, approximate_tail
from phylomotif.compute.arrays import Bits, Floats, Ints, count_bits, pack
from phylomotif.compute.blocks import Runner
from phylomotif.data.profiles import Profiles

Tail = exact_tails.ExactTail | ApproximateTail


@dataclass(frozen=True)
class WeightedScorer:
    """Scores pairs of families by one of the weighted methods. It is a `scoring.Scorer`.

    Attributes
    ----------
    present, continued
        Each has a packed row for each family. `continued` marks the genomes that have the family
        and whose next genome has it too. So a family's number of runs is its number of bits in
        `present` minus its number of bits in `continued`.
    genomes_tail
        The function that gives ln H.
    runs_upper_tail
        The function that gives ln P(shared runs >= observed). Only `modified-runs` has one.
    runs_lower_tail
        The table of `exact_tails.lower_tail_of_runs`. Only the method `runs` has one.
    """

    present: Bits
    continued: Bits
    genomes_tail: Tail
    runs_upper_tail: Tail | None
    runs_lower_tail: Floats | None

    def __call__(self, rows: slice, columns: slice) -> Floats:
        genomes_a, genomes_b = count_bits(self.present[rows]), count_bits(self.present[columns])
        shared_genomes = count_shared(self.present[rows], self.present[columns])
        shared_runs = shared_genomes - count_shared(self.continued[rows], self.continued[columns])
        log_score = self.genomes_tail(genomes_a, genomes_b, shared_genomes)
        if self.runs_upper_tail is not None:
            runs_a = genomes_a - count_bits(self.continued[rows])
            runs_b = genomes_b - count_bits(self.continued[columns])
            log_score += self.runs_upper_tail(runs_a, runs_b, shared_runs)
        if self.runs_lower_tail is not None:
            log_score -= self.runs_lower_tail[shared_genomes, shared_runs]
        # Subtracting from zero, unlike negating, never gives -0.0.
        return np.asarray((0 - log_score) / np.log(10))


def has_exact_tails(method: str, n_genomes: int) -> bool | None:
    """Tell whether a weighted method is exact for `n_genomes`. Any other method gives None."""
    return n_genomes <= MAX_EXACT_GENOMES if method in WEIGHTED_METHODS else None


def weighted_scorer(
    profiles: Profiles, method: str, *, runner: Runner, max_exact_genomes: int = MAX_EXACT_GENOMES
) -> WeightedScorer:
    """Tabulate what a method needs. Upper tails are approximate beyond `max_exact_genomes`."""
    present = profiles.present
    if method != "weighted":
        present = present[:, genome_order(profiles)]
    weights = present.mean(axis=0)
    bits, continued = pack(present), pack(present[:, 1:] & present[:, :-1])
    n_carriers = count_bits(bits)
    n_runs = n_carriers - count_bits(continued)

    def upper_tail(counts: Ints, *, runs: bool) -> Tail:
        if len(weights) <= max_exact_genomes:
            return exact_tails.exact_tail(weights, int(counts.max()), runs=runs)
        return approximate_tail(weights, counts, runs=runs, runner=runner)

    genomes_tail = upper_tail(n_carriers, runs=False)
    runs_upper_tail = upper_tail(n_runs, runs=True) if method == "modified-runs" else None
    runs_lower_tail = None
    if method == "runs":
        # Two families share no more runs than they have together, and runs need gaps between them.
        max_runs = min(2 * int(n_runs.max()), (len(weights) + 1) // 2)
        runs_lower_tail = exact_tails.lower_tail_of_runs(weights, int(n_carriers.max()), max_runs)
    return WeightedScorer(bits, continued, genomes_tail, runs_upper_tail, runs_lower_tail)
