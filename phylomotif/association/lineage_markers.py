"""Finding the families that go with a trait, but that cannot be separated from a lineage.

They fail the tree test, because they and the trait changed together too few times. Any gene that
the same lineages share would fit as well, so they are no evidence of a cause. They are listed since
a cause can be among them, and "nothing is significant" would hide a plain pattern in the data.
"""

import numpy as np
import pandas as pd
from scipy.special import ndtr

from phylomotif.association.candidates import Candidates
from phylomotif.association.options import DEFAULT_LEVEL
from phylomotif.compute.arrays import Bits, Bools, Floats, count_bits, pack, row_batches, unpack
from phylomotif.data.dataset import Dataset
from phylomotif.descent.contrasts import normalise, orthonormal_basis, residualise
from phylomotif.descent.parsimony import count_gains

#: A family is listed only if its plain correlation with the trait is at least this, which is a
#: large effect by convention.
MIN_CORRELATION = 0.5
#: A marker that correlates this well with the trait fits about as well as a cause does. The value
#: is a judgement.
MIN_CORRELATION_OF_CAUSE = 0.8
#: Families whose profiles correlate this well with that of a better one join its row. The value is
#: a judgement, high enough that the row's counts describe them all.
MIN_CORRELATION_WITHIN_ROW = 0.9
#: The table is kept short, since every trait that relatives share has many markers.
MAX_ROWS = 5
COLUMNS = ("genes", "families", "direction", "positives", "negatives", "correlation", "gains")


def lineage_markers(
    dataset: Dataset, candidates: Candidates, is_significant: Bools, sign: int
) -> tuple[pd.DataFrame, Bools]:
    """Return the table of markers, and the organisms that the first of them predicts as positive.

    A row is a group of families with nearly the same profile, and its numbers are those of the
    first. A marker must go with the trait given the covariates, and also given the significant
    candidate that fits best, so that the parts of a significant system are not listed.
    """
    is_positive, sets = dataset.traits[0].positive, candidates.sets
    held_constant = np.vstack([np.ones(len(is_positive)), candidates.covariates])
    rows = np.flatnonzero((sets.sizes == 1) & ~is_significant)
    correlations = _correlations(sets.carriers[rows], is_positive, held_constant)
    # This is Bonferroni's cut for a test that ignores descent.
    p_values = 2 * ndtr(-np.abs(correlations) * np.sqrt(len(is_positive))) * len(rows)
    is_marker = (np.abs(correlations) >= MIN_CORRELATION) & (p_values <= DEFAULT_LEVEL)
    is_marker &= sign * correlations >= 0
    rows, correlations = rows[is_marker], correlations[is_marker]
    if len(rows) and is_significant.any():
        passing = sets.carriers[is_significant]
        best = passing[np.abs(_correlations(passing, is_positive, held_constant)).argmax()]
        also_best = np.vstack([held_constant, unpack(best, len(is_positive))])
        remaining = _correlations(sets.carriers[rows], is_positive, also_best)
        is_marker = remaining * np.sign(correlations) >= MIN_CORRELATION
        rows, correlations = rows[is_marker], correlations[is_marker]
    order = np.argsort(-np.abs(correlations).round(4), kind="stable")
    rows, correlations = rows[order], correlations[order]
    records: list[tuple[object, ...]] = []
    is_predicted = np.zeros(len(is_positive), bool)
    while len(rows) and len(records) < MAX_ROWS:
        carriers = unpack(sets.carriers[rows[0]], len(is_positive))
        is_alike = (
            _correlations(sets.carriers[rows], carriers, held_constant[:1])
            >= MIN_CORRELATION_WITHIN_ROW
        )
        ids = [dataset.profiles.families[family] for family in sets.take(rows[is_alike]).members]
        # Families that have a gene name come first, as they tell a reader most.
        named_first = dataset.features.loc[ids, "gene"].isna().sort_values(kind="stable").index
        if not records:
            is_predicted = carriers if correlations[0] > 0 else ~carriers
        records.append(
            (
                ", ".join(dataset.display_names[family] for family in named_first),
                ",".join(ids),
                "present" if correlations[0] > 0 else "absent",
                int((carriers & is_positive).sum()),
                int((carriers & ~is_positive).sum()),
                round(float(correlations[0]), 4),
                int(count_gains(candidates.descent.tree, carriers[None])[0]),
            )
        )
        rows, correlations = rows[~is_alike], correlations[~is_alike]
    return pd.DataFrame(records, columns=COLUMNS), is_predicted


def _correlations(carriers: Bits, target: Bools, held_constant: Floats) -> Floats:
    """Return each packed row's partial correlation with the target, which ignores descent.

    The first row of `held_constant` is all ones.
    """
    if len(held_constant) == 1:
        # Counting bits is much faster than unpacking them.
        shares, share = count_bits(carriers) / len(target), target.mean()
        covariances = count_bits(carriers & pack(target)) / len(target) - shares * share
        variances = shares * (1 - shares) * share * (1 - share)
        return np.asarray(covariances / np.sqrt(variances.clip(1e-12)))
    basis = orthonormal_basis(held_constant.astype(np.float32))

    def unit_residuals(rows: Bools) -> Floats:
        return normalise(residualise(normalise(rows.astype(np.float32)), basis))

    (residual,) = unit_residuals(target[None])
    batches = row_batches(carriers)
    return np.concatenate([unit_residuals(unpack(b, len(target))) @ residual for b in batches])
