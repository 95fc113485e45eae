"""Testing whether a result survives once the number of families in a genome is held constant.

Large or complete genomes have more of everything, so a trait that goes with genome size also goes
with many genes that have nothing to do with it.
"""

from collections.abc import Sequence

import numpy as np

from phylomotif.association.candidates import Candidates
from phylomotif.association.statistic import estimate_effects
from phylomotif.compute.arrays import Array, Bits, Bools, Floats
from phylomotif.descent.contrasts import orthonormal_basis
from phylomotif.errors import quoted

#: A result survives if its effect keeps this share of its size. One that only reflects gene count
#: loses nearly all of it, and a cause hardly any. The value between them is a judgement.
MIN_EFFECT_KEPT = 2 / 3


def survives_gene_count(
    candidates: Candidates, carriers: Bits, trait: Array, held_constant: Floats, effects: Floats
) -> Bools:
    """Tell for each packed row of carriers whether its effect on the trait survives gene count.

    `effects` were estimated with the rows of `held_constant` as covariates. Carriers that gene
    count determines entirely, as in a matrix of one family, cannot be tested, and survive.
    """
    gene_counts = candidates.gene_counts
    basis = orthonormal_basis(candidates.contrasts(np.vstack([held_constant, gene_counts])))
    adjusted = estimate_effects(carriers, candidates.contrasts, trait, basis)["effect"]
    return np.asarray(~(adjusted * np.sign(effects) < MIN_EFFECT_KEPT * np.abs(effects)))


def gene_count_caution(failing: Sequence[str]) -> str:
    """Return the warning about the results with these names, which do not survive."""
    return (
        "These may only reflect how many genes a genome has, since they lose over a third of their "
        f"effect once gene count is held constant: {quoted(failing)}."
    )
