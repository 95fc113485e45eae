"""Exact tail probabilities for the weighted methods, by dynamic programming over the genomes.

Under the null model, each of two families is in genome i with probability `weights[i]`,
independently. The statistic is the number of genomes that have both families or, if `runs` is
true, the number of runs of neighbouring genomes that have both.

The genomes are read one at a time, and each family has a *state* that either stays or moves up by
one. When genomes are counted, the state is the number of presences so far. When runs are counted,
it is the number of switches between absence and presence, so an odd state lies inside a run. The
table holds the distribution of the statistic given both states. Conditional probabilities stay
within the range of doubles where joint ones would underflow.
"""

from dataclasses import dataclass

import numpy as np

from phylomotif.compute.arrays import Floats, Ints, compiled
from phylomotif.notices import track_progress

#: The table is multiplied by this, so that doubles can hold probabilities down to 1e-608.
SCALE = 1e300
#: No tail of shared genomes is below 4 ** -genomes, a probability that the scaled table can hold
#: for up to this many genomes. Larger cohorts use `saddlepoint.py`.
MAX_EXACT_GENOMES = 1000
#: Each row of the table has this many zeros on both sides, since the recurrence reads past its end.
_PADDING = 2


@dataclass(frozen=True)
class ExactTail:
    """A table of upper tail probabilities, whose rows are laid end to end.

    For two families that are in a and b genomes, or have a and b runs, P(statistic >= k) is
    `table[offsets[a, b] + k] / SCALE`.
    """

    offsets: Ints
    table: Floats

    def __call__(self, a: Ints, b: Ints, shared: Ints) -> Floats:
        """Return ln P(statistic >= shared[i, j]) for families with the counts a[i] and b[j]."""
        positions = self.offsets[np.maximum.outer(a, b), np.minimum.outer(a, b)] + shared
        tail = np.maximum(self.table[positions], np.finfo(float).smallest_subnormal)
        return np.asarray(np.minimum(np.log(tail) - np.log(SCALE), 0))


def exact_tail(weights: Floats, max_count: int, *, runs: bool) -> ExactTail:
    """Tabulate the upper tail for families that have up to `max_count` genomes, or runs."""
    states_per_count = 2 if runs else 1
    n_states = states_per_count * max_count + 1
    offsets, table_size = _lay_out_rows(n_states, len(weights), runs)
    table = np.zeros(table_size)
    # A family in state 0 is in no genome, so the statistic is 0 for certain.
    table[offsets[:, 0]] = SCALE
    # log_prob[s] is the log probability that one family is in state s.
    log_prob = np.full(n_states, -np.inf)
    log_prob[0] = 0
    is_inside_run = runs & (np.arange(n_states) % 2 == 1)
    label = f"Tabulating shared {'runs' if runs else 'genomes'}"
    for n_read, weight in enumerate(track_progress(weights, label, len(weights)), 1):
        move_prob = np.where(is_inside_run, 1 - weight, weight)
        with np.errstate(divide="ignore"):
            stayed = log_prob + np.log1p(-move_prob)
            moved = np.append(-np.inf, (log_prob + np.log(move_prob))[:-1])
        log_prob = np.logaddexp(stayed, moved)
        _add_genome(table, offsets, _ratio(stayed, log_prob), _ratio(moved, log_prob), n_read, runs)
    if runs:
        # A family with r runs ends in state 2r - 1 or 2r.
        log_either = np.append(0, np.repeat(np.logaddexp(log_prob[1::2], log_prob[2::2]), 2))
        _merge_end_states(table, offsets, _ratio(log_prob, log_either), len(weights))
    _sum_into_tails(table, offsets, states_per_count, len(weights), runs)
    return ExactTail(offsets[::states_per_count, ::states_per_count], table)


def _ratio(log_part: Floats, log_whole: Floats) -> Floats:
    """Divide probabilities that are given as logarithms. An impossible whole gives zero."""
    return np.exp(log_part - np.where(np.isfinite(log_whole), log_whole, 0))


@compiled
def _value_range(a: int, b: int, n_genomes: int, runs: bool) -> tuple[int, int]:
    """Return a half-open range that holds every value of the statistic in the states a >= b."""
    if not runs:
        return max(0, a + b - n_genomes), b + 1
    return 0, min((a + 1) // 2 + (b + 1) // 2, (n_genomes + 1) // 2 + 1) if b else 1


@compiled
def _lay_out_rows(n_states: int, n_genomes: int, runs: bool) -> tuple[Ints, int]:
    """Return the offset of the row of each two states, and the size of the whole table.

    The entry for the value k lies at `offsets[a, b] + k`, though a row need not begin at k = 0.
    """
    offsets = np.zeros((n_states, n_states), np.int64)
    size = _PADDING
    for a in range(n_states):
        for b in range(a + 1):
            low, high = _value_range(a, b, n_genomes, runs)
            offsets[a, b] = offsets[b, a] = size - low
            if runs and b == 0:
                # This row has one entry, but the recurrence reads as far as the next row reaches.
                high = _value_range(a, 1, n_genomes, runs)[1]
            size += high - low + _PADDING
    return offsets, size + _PADDING


@compiled
def _add_genome(
    table: Floats, offsets: Ints, stay: Floats, move: Floats, n_read: int, runs: bool
) -> None:
    """Update the table in place for one more genome, which makes `n_read` genomes in all.

    `stay[s]` and `move[s]` are the probabilities that a family which is now in state s stayed
    there, or moved up to it. High states come first, since a row needs the old lower rows.
    """
    for a in range(min(n_read, len(offsets) - 1), 0, -1):
        for b in range(a, 0, -1):
            low, high = _value_range(a, b, n_read, runs)
            # The statistic grows by these amounts when one family moves, and when both do.
            gain_one = int(runs and a % 2 == 1 and b % 2 == 1)
            gain_both = gain_one if runs else 1
            row = table[offsets[a, b] + low : offsets[a, b] + high]
            a_moved = table[offsets[a - 1, b] + low - gain_one :]
            b_moved = table[offsets[a, b - 1] + low - gain_one :]
            both_moved = table[offsets[a - 1, b - 1] + low - gain_both :]
            # pij is the probability that the first family moved by i, and the second by j.
            p00, p10 = stay[a] * stay[b], move[a] * stay[b]
            p01, p11 = stay[a] * move[b], move[a] * move[b]
            for k in range(len(row)):
                row[k] = p00 * row[k] + p10 * a_moved[k] + p01 * b_moved[k] + p11 * both_moved[k]


@compiled
def _merge_end_states(table: Floats, offsets: Ints, share: Floats, n_genomes: int) -> None:
    """Mix the states 2r - 1 and 2r into 2r. `share[s]` is the probability of s given r runs."""
    for a in range(2, len(offsets), 2):
        for b in range(2, a + 1, 2):
            for k in range(_value_range(a, b, n_genomes, True)[1]):
                total = 0.0
                for i in (a - 1, a):
                    for j in (b - 1, b):
                        total += share[i] * share[j] * table[offsets[i, j] + k]
                table[offsets[a, b] + k] = total


@compiled
def _sum_into_tails(table: Floats, offsets: Ints, step: int, n_genomes: int, runs: bool) -> None:
    """Turn P(statistic = k) into P(statistic >= k) in place, for every `step`-th state."""
    for a in range(0, len(offsets), step):
        for b in range(0, a + 1, step):
            low, high = _value_range(a, b, n_genomes, runs)
            for k in range(high - 2, low - 1, -1):
                table[offsets[a, b] + k] += table[offsets[a, b] + k + 1]


def lower_tail_of_runs(weights: Floats, max_shared: int, max_runs: int) -> Floats:
    """Return a table whose entry [c, t] is ln P(shared runs <= t | c shared genomes).

    c goes up to `max_shared`, and t up to `max_runs`. The table serves the method `runs`, and is
    exact for any number of genomes. The row of a c that the weights make impossible holds NaN.
    """
    # These hold ln P(c shared genomes in t runs so far), with the latest genome outside or inside
    # a run. The last column gathers all higher values of t, so that a row sums to P(c).
    outside = np.full((max_shared + 1, max_runs + 2), -np.inf)
    inside = outside.copy()
    outside[0, 0] = 0
    for n_read, weight in enumerate(track_progress(weights, "Tabulating runs", len(weights)), 1):
        _add_genome_to_runs(outside, inside, weight**2, n_read)
    cumulative = np.logaddexp.accumulate(np.logaddexp(outside, inside), axis=1)
    with np.errstate(invalid="ignore"):
        return np.asarray(cumulative[:, :-1] - cumulative[:, -1:])


@compiled
def _add_genome_to_runs(outside: Floats, inside: Floats, shared_prob: float, n_read: int) -> None:
    """Update both tables in place for a genome that has both families with `shared_prob`."""
    log_shared, log_unshared = np.log(shared_prob), np.log1p(-shared_prob)
    last_column = outside.shape[1] - 1
    for c in range(min(n_read, len(outside) - 1), 0, -1):
        for t in range(1, min(c, n_read - c + 1, last_column) + 1):
            outside[c, t] = log_unshared + np.logaddexp(outside[c, t], inside[c, t])
            # A shared genome either extends a run or starts a new one.
            log_before = np.logaddexp(inside[c - 1, t], outside[c - 1, t - 1])
            if t == last_column:
                log_before = np.logaddexp(log_before, outside[c - 1, t])
            inside[c, t] = log_shared + log_before
    outside[0, 0] += log_unshared
