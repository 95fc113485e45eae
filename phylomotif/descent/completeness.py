"""Estimating how complete each genome is, from the families that its relatives have.

The association test adjusts for this, since a trait may go with poorer assemblies. The constants
here are judgements and were not fitted.
"""

import numpy as np

from phylomotif.compute.arrays import Bits, Floats, Ints, count_bits, transpose
from phylomotif.data.tree import Tree
from phylomotif.descent.parsimony import expected_families

#: Markers are added until a genome is expected to have this many, on average. A percentage of 100
#: markers has a standard error of at most 5 points. If all families together give fewer than half
#: as many, there is no estimate.
MARKERS_PER_GENOME = 100
#: Where genomes miss genes, the families that are most often present are those with several copies,
#: which show a loss least. So if the markers are missed more often than `_MISSED_IF_COMPLETE`,
#: their number grows in proportion, up to `_MAX_MARKER_GROWTH` times. Complete genomes keep few
#: markers, because further ones would measure real gene loss.
_MISSED_IF_COMPLETE, _MAX_MARKER_GROWTH = 0.005, 4
#: A family's rate of presence is shrunk to the overall rate, with the weight of this many genomes.
#: Otherwise a family that is expected in only a few genomes would look perfectly reliable.
_PRIOR_GENOMES = 20


def estimate_completeness(tree: Tree, bits: Bits) -> Floats | None:
    """Return the percentage of its markers that each genome has, or None if markers are too few.

    `tree` is binary, and `bits` has a packed row of its tips for each family. A family is
    *expected* in a genome if parsimony on the other genomes puts it there. The markers are the
    families that are most often present where they are expected.
    """
    n_tips = len(tree.tips)
    if len(bits) < MARKERS_PER_GENOME / 2:
        return None
    expected = transpose(expected_families(tree, transpose(bits, n_tips)), len(bits))
    n_expected, n_present = count_bits(expected), count_bits(expected & bits)
    if n_expected.sum() < MARKERS_PER_GENOME / 2 * n_tips:
        return None
    prior = _PRIOR_GENOMES * n_present.sum() / n_expected.sum()
    order = np.argsort(-(n_present + prior) / (n_expected + _PRIOR_GENOMES), kind="stable")

    def best_families(per_genome: float) -> Ints:
        return order[: np.searchsorted(np.cumsum(n_expected[order]), per_genome * n_tips) + 1]

    markers = best_families(MARKERS_PER_GENOME)
    share_missed = 1 - n_present[markers].sum() / n_expected[markers].sum()
    growth = np.clip(share_missed / _MISSED_IF_COMPLETE, 1, _MAX_MARKER_GROWTH)
    markers = best_families(MARKERS_PER_GENOME * growth)
    markers_expected = count_bits(transpose(expected[markers], n_tips))
    markers_present = count_bits(transpose(expected[markers] & bits[markers], n_tips))
    # Adding one keeps the share defined for a genome in which no marker is expected.
    return np.asarray(100 * (markers_present + 1) / (markers_expected + 1))
