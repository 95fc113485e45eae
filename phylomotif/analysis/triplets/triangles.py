"""The tree test's search for rules of the types 1 to 6, in which c rises or falls with each input.

Noisy copies of one profile go together whichever of them is held constant. The inputs of a rule
do not: given "c = a or b", a genome that lacks a must have b. So a rule shows as a *triangle* of
profiles whose three partial correlations have a negative product. This module scans the matrix of
correlations of contrasts for such triangles, and for possible sharp rules (see `support.py`). It
checks each against the plain counts of genomes, and decides which profile is the output.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from phylomotif.analysis.triplets import logic, support
from phylomotif.analysis.triplets.hits import HIT, score_triplets
from phylomotif.analysis.triplets.settings import Settings
from phylomotif.analysis.triplets.support import LARGE_COHORT, WEAKEST_FACTOR, triangle_support
from phylomotif.compute.arrays import Array, Bits, Bools, Floats, Ints, compiled
from phylomotif.compute.blocks import Block, Runner
from phylomotif.descent.contrasts import Contrasts

#: A block covers about `_ROWS_PER_BLOCK` profiles, which bounds its time. It keeps at most
#: `_MAX_BLOCK_TRIANGLES`, which bounds its memory. If it finds more, it raises its own *floor*, the
#: support from which triangles are kept.
_ROWS_PER_BLOCK, _MAX_BLOCK_TRIANGLES = 200, 1 << 17
#: To bound the search for sharp rules, the average output gets at most about this many pairs of
#: inputs. The value is a judgement.
_MAX_SHARP_PAIRS = 400
#: In the plain counts, each two profiles must be associated given the third, by a z-score of
#: `MIN_Z` in size. `MIN_Z_IF_DISSIMILAR` suffices if some two of them correlate by less than
#: `MIN_COPY_CORRELATION` in size, since noisy copies would be more alike. All three are judgements.
MIN_Z, MIN_Z_IF_DISSIMILAR = 3.0, 2.0
MIN_COPY_CORRELATION = 0.3

#: Compiled code cannot take a `TriangleSearch`, so `_scan` gets these fields of it: `correlation`,
#: `is_requested`, `n_real` and `min_sharp_correlation`.
_ScanInputs = tuple[Floats, Bools, int, float]


@dataclass(frozen=True)
class TriangleSearch:
    """A search among real profiles, which may be followed by decoys.

    Attributes
    ----------
    bits, correlation
        The packed profiles, and the matrix of the correlations of their `contrasts`.
    is_requested
        Every triplet includes a row that is marked here.
    n_real
        The number of real profiles. If decoys follow, every triplet includes exactly one of them.
    min_sharp_correlation
        How well both inputs must correlate with c for a sharp rule to be sought.
    """

    bits: Bits
    correlation: Floats
    is_requested: Bools
    n_real: int
    n_genomes: int
    contrasts: Contrasts
    settings: Settings
    min_cell: int
    min_sharp_correlation: float

    def hits(self, floor: float, runner: Runner) -> Iterator[tuple[Array, float]]:
        """Yield each block's hits with a support of `floor` or more, and the floor that it used."""
        n_blocks = len(self.bits) // _ROWS_PER_BLOCK + 1
        for hits, floor_used in runner("Triplets", _block, (self, floor, n_blocks), n_blocks):
            yield hits, float(floor_used)

    def as_rules(self, triangles: Ints) -> Array:
        """Turn each row of three profiles into a hit that is scored by support, or drop it.

        Each profile is tried as the output, and the rule with the fewest exceptions wins. A row is
        dropped if it looks like noisy copies of one profile, or if no rule is admissible.
        """
        triangles = triangles[differ_from_copies(self._count_states(triangles))]
        forms = [self._fit_rule(triangles[:, order]) for order in ([0, 1, 2], [0, 2, 1], [1, 2, 0])]
        rules, exceptions = map(np.array, zip(*forms, strict=True))
        hits = rules[exceptions.argmin(axis=0), np.arange(len(triangles))]
        hits = np.asarray(hits[np.isfinite(exceptions.min(axis=0))], HIT)
        hits["score"] = triangle_supports(self.correlation, np.ascontiguousarray(hits["members"]))
        is_sharp = support.are_sharp(hits, self.n_genomes)
        hits["score"][is_sharp] = support.support(self.contrasts, self.bits, hits[is_sharp])
        return hits

    def _count_states(self, triplets: Ints) -> Ints:
        return logic.count_states(self.bits, self.n_genomes, np.ascontiguousarray(triplets))

    def _fit_rule(self, triplets: Ints) -> tuple[Array, Floats]:
        """Return a hit for each row (a, b, c), and the number of genomes that break its rule.

        That number is doubled for `AND_NOT` and `NOT_OR`, and is infinite if the rule is not
        admissible. An admissible rule goes in the directions of its partial correlations, and
        reaches `min_delta_u` if that is set. Only one of its cells may be under `min_cell`: "both"
        for OR and NOR, since alternatives may never meet, or "neither" for AND.
        """
        rules, exceptions = np.zeros(len(triplets), HIT), np.full(len(triplets), np.inf)
        counts = self._count_states(triplets)
        few_neither, few_b, few_a, few_both = (logic.cell_sizes(counts) < self.min_cell).T
        is_scored = ~(few_a | few_b | (few_neither & few_both))
        scored, raw = np.ascontiguousarray(triplets[is_scored]), self.settings.raw
        hits = score_triplets(self.bits, self.n_genomes, scored, raw=raw, min_cell=self.min_cell)
        a, b, c = hits["members"].T
        r, types = self.correlation, hits["type"]
        # Each bracket has the sign of the partial correlation of one input with c, given the other.
        # XOR and XNOR have no direction, and so never pass.
        is_admissible = (r[a, c] - r[a, b] * r[b, c]) * logic.DIRECTIONS[types, 0] > 0
        is_admissible &= (r[b, c] - r[a, b] * r[a, c]) * logic.DIRECTIONS[types, 1] > 0
        is_admissible &= ~few_neither[is_scored] | (types == logic.AND)
        is_admissible &= ~few_both[is_scored] | (types == logic.OR) | (types == logic.NOR)
        if self.settings.min_delta_u is not None:
            is_admissible &= hits["delta_u"] >= self.settings.min_delta_u
        # The states are counted again, because a and b may have changed places.
        counts = self._count_states(hits["members"])
        n_broken = np.where(logic.TRUTH_TABLE[types], counts[:, ::2], counts[:, 1::2]).sum(axis=1)
        # "a iff c and not b" excuses some genomes that break "c iff a or b". So that the plainer
        # rule is preferred, the exceptions to the types 5 and 6 count twice.
        n_broken = n_broken * np.where(types >= logic.AND_NOT, 2, 1)
        rules[is_scored], exceptions[is_scored] = hits, np.where(is_admissible, n_broken, np.inf)
        return rules, exceptions


def sharp_search_threshold(correlation: Floats, n_genomes: int) -> float:
    """Return how well both inputs must correlate with c for a sharp rule to be sought.

    Where many profiles go together, as in a pangenome, the threshold rises in steps of 15% until
    the search is within `_MAX_SHARP_PAIRS`. A large cohort gets 2, which no correlation reaches.
    """
    threshold = support.MIN_SHARP_CORRELATION if n_genomes < LARGE_COHORT else 2.0
    while threshold < 1:
        # The 1 is each profile's correlation with itself.
        n_inputs = (abs(correlation) >= threshold).sum(axis=1) - 1.0
        if (n_inputs**2).sum() / 2 <= _MAX_SHARP_PAIRS * len(correlation):
            break
        threshold *= 1.15
    return threshold


def _block(job: tuple[TriangleSearch, float, int], block: int) -> Block:
    """Search from every `n_blocks`-th profile, and return the hits and the floor that was used."""
    search, floor, n_blocks = job
    rows = np.arange(block, search.n_real, n_blocks)
    triangles = np.empty((_MAX_BLOCK_TRIANGLES, 3), np.int32)
    bounds = np.empty(_MAX_BLOCK_TRIANGLES)
    inputs = (search.correlation, search.is_requested, search.n_real, search.min_sharp_correlation)
    while (n_found := _scan(inputs, rows, floor, triangles, bounds)) < 0:
        # There were too many, so try again from just above the median of those that fitted.
        floor = float(np.median(bounds)) + 1e-6
    hits = search.as_rules(triangles[:n_found])
    return hits[hits["score"] >= floor], np.array(floor)


@compiled
def differ_from_copies(counts: Ints) -> Bools:
    """Tell, for each row of eight counts, whether it is unlike three noisy copies of one profile.

    Each two profiles are tested for association given the third, by the Mantel-Haenszel test. All
    three z-scores must be large enough, and their product must be negative.
    """
    passes = np.empty(len(counts), np.bool_)
    for t in range(len(counts)):
        weakest_z, product, required_z = np.inf, 1.0, MIN_Z
        # A state has the number 4a + 2b + c, so 4, 2 and 1 stand for the profiles a, b and c.
        for given, x, y in ((1, 2, 4), (2, 4, 1), (4, 1, 2)):
            excess, variance = 0.0, 1e-12
            # A stratum is the genomes without, or with, the given profile. n10 counts the genomes
            # with x but not y in one stratum, and t10 is the total of n10 over the two strata.
            t00 = t10 = t01 = t11 = 0.0
            for stratum in (0, given):
                n00, n10 = float(counts[t, stratum]), float(counts[t, stratum + x])
                n01, n11 = float(counts[t, stratum + y]), float(counts[t, stratum + x + y])
                n = max(n00 + n10 + n01 + n11, 2.0)
                excess += (n00 * n11 - n10 * n01) / n
                margins = (n00 + n10) * (n01 + n11) * (n00 + n01) * (n10 + n11)
                variance += margins / (n * n * (n - 1))
                t00, t10, t01, t11 = t00 + n00, t10 + n10, t01 + n01, t11 + n11
            weakest_z = min(weakest_z, abs(excess) / np.sqrt(variance))
            product *= excess
            # This compares the plain correlation of the two profiles with the limit.
            margins = (t00 + t10) * (t01 + t11) * (t00 + t01) * (t10 + t11)
            if abs(t00 * t11 - t10 * t01) < MIN_COPY_CORRELATION * np.sqrt(margins):
                required_z = MIN_Z_IF_DISSIMILAR
        passes[t] = product < 0 and weakest_z >= required_z
    return passes


@compiled
def triangle_supports(r: Floats, triplets: Ints) -> Floats:
    """Return the triangle support of each row of three indices into the correlation matrix `r`."""
    supports = np.empty(len(triplets))
    for t in range(len(triplets)):
        a, b, c = triplets[t, 0], triplets[t, 1], triplets[t, 2]
        supports[t] = triangle_support(float(r[a, b]), float(r[a, c]), float(r[b, c]))
    return supports


@compiled
def _scan(inputs: _ScanInputs, rows: Ints, floor: float, triangles: Ints, bounds: Floats) -> int:
    """Fill `triangles` with those that may reach a support of `floor`, and return their number.

    Each row gets three profiles in rising order, and `bounds` gets an upper bound on its support.
    The result is -1 if the arrays are too short. A triangle is reached once, from its strongest
    side (i, j), where i is one of `rows`. Its third profile is k, and x, y and z are the
    correlations of (i, j), (i, k) and (j, k). For triangle support, |x| must be at least
    floor / (1 + floor). The factors 0.99, 0.999 and 1.001 ease each bound against float32 rounding.
    """
    r, is_requested, n_real, min_sharp_correlation = inputs
    n_found, size, one = 0, len(r), np.float32(1)
    min_square = np.float32(0.99 * (floor / WEAKEST_FACTOR) ** 2)
    min_sharp = np.float32(0.999 * max(min_sharp_correlation, floor / WEAKEST_FACTOR))
    max_ratio = np.float32(1.001 * support.MAX_INPUT_CORRELATION_RATIO)
    is_possible = np.empty(size, np.bool_)
    for i in rows:
        for j in range(i + 1, size):
            x = r[i, j]
            # Two profiles that correlate perfectly have no partial correlations.
            if not min(0.999 * floor / (1 + floor), min_sharp) <= abs(x) < 0.99999:
                continue
            # If there are decoys and j is real, then k must be a decoy. Otherwise k is real.
            first, stop = (n_real, size) if j < n_real < size else (0, n_real)
            r_i, r_j = r[i, first:], r[j, first:]
            strongest, unexplained = abs(x), one - x * x
            # This first loop has no branches, so that the compiler can use vector instructions.
            any_possible = False
            for k in range(stop - first):
                y, z = r_i[k], r_j[k]
                # These are the numerators of the partial correlations of (i, k) and (j, k).
                partial_y, partial_z = y - x * z, z - x * y
                higher, lower = max(abs(y), abs(z)), min(abs(y), abs(z))
                may_be_triangle = (
                    (partial_y * partial_z * (x - y * z) < 0)
                    & (partial_y * partial_y >= min_square * unexplained * (one - z * z))
                    & (partial_z * partial_z >= min_square * unexplained * (one - y * y))
                )
                may_be_sharp = (higher >= min_sharp) & (lower <= max_ratio * higher)
                is_possible[k] = (higher <= strongest) & (may_be_triangle | may_be_sharp)
                any_possible |= is_possible[k]
            for k in range(first, stop if any_possible else first):
                if not is_possible[k - first]:
                    continue
                if k in (i, j) or not (is_requested[i] or is_requested[j] or is_requested[k]):
                    continue
                y, z = r[i, k], r[j, k]
                # Of equally strong sides, the one with the earliest rows counts.
                if (abs(y) == strongest and k < j) or (abs(z) == strongest and k < i):
                    continue
                bound = triangle_support(float(x), float(y), float(z))
                higher, lower = max(abs(y), abs(z)), min(abs(y), abs(z))
                if higher >= min_sharp and lower <= max_ratio * higher:
                    bound = max(bound, 1.001 * WEAKEST_FACTOR * higher)
                if bound >= floor:
                    if n_found == len(bounds):
                        return -1
                    low, high = min(i, k), max(j, k)
                    triangles[n_found, 0], triangles[n_found, 1] = low, i + j + k - low - high
                    triangles[n_found, 2], bounds[n_found] = high, bound
                    n_found += 1
    return n_found
