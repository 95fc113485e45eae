"""The method `tree`: do two families change on the same branches more often than by chance?

Each profile becomes a vector of phylogenetically independent contrasts (Felsenstein 1985). The
effect of genome size is regressed out, and patterns that many families share are damped. The
correlation of two such vectors is then turned into a z-score, which is lowered if the correlation
rests on few gains and losses. docs/methods/pairs.md has the formulas.

Damping lowers the score of every pair within a large group of families that are gained and lost
together, such as a prophage's. So `find_groups` reports each such group as a whole.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from phylomotif.compute.arrays import Array, Bools, Floats, count_bits, pack, row_batches, unpack
from phylomotif.compute.blocks import Block, Runner
from phylomotif.data.profiles import Profiles
from phylomotif.descent.contrasts import bennett_z_score, normalise
from phylomotif.descent.model import Descent
from phylomotif.descent.parsimony import count_changes

#: The variance that is added at each tip to allow for errors of annotation, as a share of the
#: tree's mean depth. Without it, one wrong call between close relatives gives a huge contrast.
#: The value is a judgement. Replacements and triplets use it too.
TIP_NOISE = 0.1
#: A pattern that this many families share has its variance halved. On 985 genomes of COG 2020,
#: damping with this value raises average precision from 0.235 to 0.270 (docs/validation/pairs.md).
DAMPING = 10.0
#: A window holds about this many neighbouring contrasts, and so covers a part of the tree. Within
#: a window, a family's rate of change is taken to be constant. The value is a judgement.
WINDOW_SIZE = 32
#: Genome size is regressed out only if there are this many families, because a count of fewer says
#: little about a genome's size. The value is a judgement.
MIN_FAMILIES_FOR_GENOME_SIZE = 200

#: The contrasts of a group's member correlate at least this well with its central family's, so
#: the two share about half of their variance. The value is a judgement.
MIN_MEMBER_CORRELATION = 0.7
#: From this size on, damping takes half or more of the variance that the members share.
MIN_GROUP_SIZE = DAMPING
#: A group needs this many gains and losses, since with fewer its families may only mark a lineage.
#: The value is a judgement.
MIN_CHANGES = 5
#: This bounds the memory of one block of work, and does not affect the result.
_CORRELATIONS_PER_BLOCK = 1 << 22


@dataclass(frozen=True)
class CoevolutionScorer:
    """Gives a signed z-score to pairs of families. It is a `scoring.Scorer`.

    Attributes
    ----------
    contrasts, squares
        A row of unit length for each family, and the squares of its entries.
    window_sums
        For each family, the sum of its `squares` in each window (see `WINDOW_SIZE`). These sums
        tell where on the tree the family changes.
    window_size
        The mean number of contrasts in a window.
    typical_variance
        The variance of the correlation of two typical families that evolve independently.
    """

    contrasts: Floats
    squares: Floats
    window_sums: Floats
    window_size: float
    typical_variance: float

    def __call__(self, rows: slice, columns: slice) -> Floats:
        """Return the matrix of z-scores of the families in `rows` against those in `columns`."""
        correlation = self.contrasts[rows] @ self.contrasts[columns].T
        # For families x and y, `same_contrast` is Σx²y², which is large if few events carry the
        # correlation. `same_window` multiplies each x² by every y² of its window instead.
        same_contrast = self.squares[rows] @ self.squares[columns].T
        same_window = self.window_sums[rows] @ self.window_sums[columns].T
        # Families that vary in the same clades coincide by chance more often than typical ones.
        local_variance = (same_window - same_contrast) / max(self.window_size - 1, 1)
        variance = np.maximum(local_variance, self.typical_variance)
        # One of k shared events may be only a misplaced genome, so z² is scaled by k / (k + 1),
        # where k = correlation² / same_contrast. The tiny term avoids 0 / 0.
        discount = correlation**2 / (correlation**2 + same_contrast + 1e-20)
        return np.asarray(bennett_z_score(correlation, same_contrast, variance) * np.sqrt(discount))


def coevolution_scorer(contrasts: Floats) -> CoevolutionScorer:
    """Prepare to score rows of unit length, in which the contrasts of a clade lie side by side."""
    n_contrasts = contrasts.shape[1]
    squares = contrasts * contrasts
    n_windows = -(-n_contrasts // WINDOW_SIZE)
    window_sums = np.add.reduceat(squares, np.arange(n_windows) * n_contrasts // n_windows, axis=1)
    # The typical variance is the mean of Σx²y² over all pairs of different families x and y that
    # vary. It is at least 1 / n_contrasts, its value when changes are spread evenly over the tree.
    n_varying = np.count_nonzero(window_sums.any(axis=1))
    all_pairs = (squares.sum(axis=0, dtype=float) ** 2).sum()
    self_pairs = np.einsum("ij,ij->i", squares, squares).sum(dtype=float)
    variance = float((all_pairs - self_pairs) / max(n_varying * (n_varying - 1), 1))
    variance = max(variance, 1 / n_contrasts)
    return CoevolutionScorer(contrasts, squares, window_sums, n_contrasts / n_windows, variance)


def damped_contrasts(present: Bools, descent: Descent) -> Floats:
    """Return each family's contrasts, free of genome size, damped and scaled to unit length."""
    # With one thread, rounding does not depend on the number of cores.
    with threadpool_limits(1):
        return damp(residual_contrasts(present, descent))


def residual_contrasts(present: Bools, descent: Descent) -> Floats:
    """Return each family's contrasts at unit length, with genome size regressed out.

    For each family, genome size is the number of other families that a genome has. With fewer than
    `MIN_FAMILIES_FOR_GENOME_SIZE` rows in `present`, nothing is regressed out.
    """
    contrasts = descent.contrasts(TIP_NOISE)(present)
    if len(contrasts) >= MIN_FAMILIES_FOR_GENOME_SIZE:
        all_families = contrasts.sum(axis=0, dtype=float).astype(np.float32)
        for batch in row_batches(contrasts):
            genome_size = normalise(all_families - batch)
            batch -= np.einsum("ij,ij->i", batch, genome_size)[:, None] * genome_size
    return normalise(contrasts)


def damp(rows: Floats) -> Floats:
    """Replace each singular value s by s / sqrt(s² + k), and restore the rows to unit length.

    k is `DAMPING`, or the largest s² that independent rows would reach (the upper edge of the
    Marchenko-Pastur distribution) if that is more.
    """
    n_families, n_contrasts = rows.shape
    is_varying = rows.any(axis=1)
    k = max(DAMPING, (1 + (np.count_nonzero(is_varying) / n_contrasts) ** 0.5) ** 2)
    # The eigenvalues of the smaller of the two Gram matrices are the s².
    tall = rows if n_families >= n_contrasts else rows.T
    eigenvalues, eigenvectors = np.linalg.eigh(tall.T @ tall)
    # The eigenvectors enter `shrinkage` twice, so each takes a fourth root.
    eigenvectors /= (np.maximum(eigenvalues, 0) + k) ** 0.25
    shrinkage = eigenvectors @ eigenvectors.T
    damped = rows @ shrinkage if n_families >= n_contrasts else shrinkage @ rows
    damped[~is_varying] = 0
    return normalise(damped)


def find_groups(profiles: Profiles, descent: Descent, n_rows: int, runner: Runner) -> pd.DataFrame:
    """Return the groups around any of the first `n_rows` families, largest first.

    Two families are neighbours if their undamped contrasts correlate by `MIN_MEMBER_CORRELATION`.
    The search is greedy: the family with the most neighbours becomes a centre, and takes those
    that are not yet in a group. A group must reach `MIN_GROUP_SIZE` and `MIN_CHANGES`.

    In the table, `carriers` counts the organisms that have over half of a group's `families`, and
    `changes` counts how often being such a carrier is gained or lost, by parsimony.
    """
    n_families = len(profiles.families)
    contrasts = normalise(descent.contrasts(TIP_NOISE)(profiles.present))
    centres = row_batches(contrasts[:n_rows], max(_CORRELATIONS_PER_BLOCK // n_families, 1))
    blocks = runner("Finding groups", _neighbours_block, (centres, contrasts), len(centres))
    neighbours = np.concatenate([bits for (bits,) in blocks])
    n_neighbours = count_bits(neighbours)
    n_candidates = np.count_nonzero(n_neighbours >= MIN_GROUP_SIZE)
    is_ungrouped = np.ones(n_families, bool)
    rows = []
    for centre in np.argsort(-n_neighbours, kind="stable")[:n_candidates]:
        members = np.flatnonzero(unpack(neighbours[centre], n_families) & is_ungrouped)
        if is_ungrouped[centre] and len(members) >= MIN_GROUP_SIZE:
            is_carrier = profiles.present[members].mean(axis=0) > 0.5
            n_changes = int(count_changes(descent.tree, is_carrier[None])[0])
            if n_changes >= MIN_CHANGES:
                is_ungrouped[members] = False
                families = sorted(profiles.families[i] for i in members)
                rows.append((len(members), int(is_carrier.sum()), n_changes, families))
    table = pd.DataFrame(rows, columns=["size", "carriers", "changes", "families"])
    table = table.sort_values("size", ascending=False, kind="stable", ignore_index=True)
    table.insert(0, "group", table.index + 1)
    return table


def _neighbours_block(job: tuple[list[Array], Floats], block: int) -> Block:
    """For each centre of one batch, mark in packed bits the families that correlate with it."""
    centres, contrasts = job
    return (pack(centres[block] @ contrasts.T >= MIN_MEMBER_CORRELATION),)
