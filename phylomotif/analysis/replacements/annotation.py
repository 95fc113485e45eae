"""Annotating pairs of families, a and b, that replace each other.

- A *group* gathers the pairs that are one finding, as when two whole pathways replace each other.
- The *partner* is the family that needs one of a and b, as AroE needs AroD or AroQ.
- A *gap* is a genome that should need one of a and b, but has neither.
- A *candidate* is a third family that may do their job in the gaps.

The thresholds are judgements. The method was chosen with 32 textbook alternatives in view, and
docs/validation/accuracy.md ("Real logic") has its results on those.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from phylomotif.analysis.triplets.variants import MIN_CORRELATION_TO_MERGE
from phylomotif.compute.arrays import Bools, Floats, Ints, row_batches
from phylomotif.descent.contrasts import Contrasts, bennett_z_score, normalise

#: This stands in place of a family's row when a pair has no partner.
NO_PARTNER = -1
#: If at least this share of the genomes has a or b, every genome is taken to need their job done.
#: The job is then *universal*, and no partner is named.
MIN_UNIVERSAL_SHARE = 0.97
#: A partner's correlation with "a or b" exceeds that with a, and that with b, by at least this many
#: standard errors.
MIN_PARTNER_GAIN = 2.0
#: Candidates are sought only if there are this many gaps, since any family can match one or two.
MIN_GAPS = 3
#: A candidate's contrasts correlate with those of the gaps by at least this z-score.
MIN_CANDIDATE_Z = 3.0
#: A candidate is in at least `MIN_SHARE_IN_GAPS` of the gaps. It is at least
#: `MIN_ENRICHMENT_IN_GAPS` times as common there as in the other genomes that need the job done.
MIN_SHARE_IN_GAPS, MIN_ENRICHMENT_IN_GAPS = 0.5, 2
#: A pair lists at most this many candidates.
MAX_CANDIDATES = 5
#: Pairs are compared with all families in batches of this size, which only bounds memory.
_BATCH_SIZE = 256


@dataclass(frozen=True)
class PairAnnotator:
    """Compares pairs with all families. In each method, pair i is the rows `a[i]` and `b[i]`.

    `present` has a row for each family and a column for each genome. `contrasts` turns such rows
    into independent contrasts.
    """

    present: Bools
    contrasts: Contrasts

    @cached_property
    def unit_contrasts(self) -> Floats:
        """Each family's contrasts at unit length, so that a dot product is a correlation."""
        return normalise(self.contrasts(self.present))

    def group_pairs(self, a: Ints, b: Ints) -> tuple[Ints, Bools]:
        """Return each pair's group, from 0, and whether its sides are swapped within that group.

        Two pairs are linked if each family of the one correlates with a different family of the
        other. A group is a connected set of pairs, and its first pair says which side is a.
        """
        rows, positions = np.unique(np.concatenate([a, b]), return_inverse=True)
        a, b = positions.reshape(2, -1)
        correlation = self.unit_contrasts[rows] @ self.unit_contrasts[rows].T
        is_similar = correlation >= MIN_CORRELATION_TO_MERGE
        group, is_swapped = np.full(len(a), -1), np.zeros(len(a), bool)
        for first in range(len(a)):
            if group[first] >= 0:
                continue
            group[first] = group.max() + 1
            # This is a breadth-first search: the queue grows while the loop runs over it.
            queue = [first]
            for pair in queue:
                straight = is_similar[a[pair], a] & is_similar[b[pair], b]
                crossed = is_similar[a[pair], b] & is_similar[b[pair], a]
                joining = np.flatnonzero((straight | crossed) & (group < 0))
                group[joining] = group[first]
                is_swapped[joining] = ~straight[joining] ^ is_swapped[pair]
                queue += joining.tolist()
        return group, is_swapped

    def find_partners(self, a: Ints, b: Ints) -> Ints:
        """Return the row of each pair's partner, or `NO_PARTNER`.

        The partner is the family whose correlation with "a or b" most exceeds the highest of its
        correlation with a, that with b, and zero. A pair has none if that excess is under
        `MIN_PARTNER_GAIN` standard errors, or if its job is universal.
        """
        unit = self.unit_contrasts
        partners = []
        for batch in row_batches(np.arange(len(a)), _BATCH_SIZE):
            rows_a, rows_b = a[batch], b[batch]
            has_either = self.present[rows_a] | self.present[rows_b]
            with_one = np.maximum(unit[rows_a] @ unit.T, unit[rows_b] @ unit.T).clip(0)
            excess = normalise(self.contrasts(has_either)) @ unit.T - with_one
            # The standard error of a correlation is about 1 / sqrt(number of contrasts).
            stands_out = excess.max(axis=1, initial=0) * np.sqrt(unit.shape[1]) >= MIN_PARTNER_GAIN
            has_partner = stands_out & (has_either.mean(axis=1) < MIN_UNIVERSAL_SHARE)
            partners.append(np.where(has_partner, excess.argmax(axis=1), NO_PARTNER))
        return np.concatenate(partners)

    def find_gaps(self, a: Ints, b: Ints, partner: Ints) -> Bools:
        """Mark, in a row for each pair, the genomes that have the partner but neither a nor b.

        A pair without a partner has gaps only if its job is universal. Every genome with neither a
        nor b is then a gap.
        """
        gaps = ~(self.present[a] | self.present[b]) & self._needs_the_job(partner)
        gaps[(partner == NO_PARTNER) & (gaps.mean(axis=1) > 1 - MIN_UNIVERSAL_SHARE)] = False
        return np.asarray(gaps)

    def find_candidates(self, gaps: Bools, partner: Ints) -> list[Ints]:
        """Return, for each pair, the rows of the families that may fill its gaps, best first."""
        unit, present = self.unit_contrasts, self.present.astype(np.float32)
        squares, variance = unit * unit, 1 / unit.shape[1]
        candidates: list[Ints] = []
        for batch in row_batches(np.arange(len(gaps)), _BATCH_SIZE):
            is_gap = gaps[batch]
            of_gaps = normalise(self.contrasts(is_gap))
            z = bennett_z_score(of_gaps @ unit.T, (of_gaps * of_gaps) @ squares.T, variance)
            # For each pair and family, these are the shares of the genomes that have the family.
            in_gaps, elsewhere = (
                genomes.astype(np.float32) @ present.T / np.maximum(genomes.sum(axis=1), 1)[:, None]
                for genomes in (is_gap, self._needs_the_job(partner[batch]) & ~is_gap)
            )
            z[(in_gaps < MIN_SHARE_IN_GAPS) | (in_gaps < MIN_ENRICHMENT_IN_GAPS * elsewhere)] = 0
            z[is_gap.sum(axis=1) < MIN_GAPS] = 0
            for scores in z:
                rows = np.flatnonzero(scores >= MIN_CANDIDATE_Z)
                candidates.append(rows[np.argsort(-scores[rows], kind="stable")[:MAX_CANDIDATES]])
        return candidates

    def _needs_the_job(self, partner: Ints) -> Bools:
        """Mark each partner's carriers, or all genomes where a pair has no partner."""
        return np.asarray(self.present[partner] | (partner == NO_PARTNER)[:, None])
