"""Testing whether candidates go with a trait more strongly than they go with null traits."""

from dataclasses import dataclass

import numpy as np

from phylomotif.association import multiple_testing
from phylomotif.association.candidates import Candidates
from phylomotif.association.null_traits import binary_splits, simulate_null_traits
from phylomotif.association.options import Options
from phylomotif.association.statistic import TIP_NOISE, score_patterns, strength_in_direction
from phylomotif.association.strata import covariate_strata, stratum_means
from phylomotif.compute.arrays import Array, Bits, Floats
from phylomotif.compute.blocks import ONE_THREAD, Runner
from phylomotif.descent.contrasts import Contrasts, normalise, orthonormal_basis, residualise
from phylomotif.descent.parsimony import count_changes

#: Genome quality is measured with error, so regressing it out of a trait would leave some of its
#: influence in (regression dilution). Its fitted part is therefore removed this many times over,
#: which would be exact if two thirds of the measure's variance were real. The value is a judgement;
#: validation/modules_calibration.py measures the error rate with incomplete genomes.
QUALITY_OVERCORRECTION = 1.5
#: What a covariate leaves of a trait can be more heritable than its null traits are. So if a
#: covariate matters, a result must also hold with this in place of `TIP_NOISE`, which discounts
#: relatives more. It is a judgement; validation/study_designs.py measures the error rates.
LOW_TIP_NOISE = 0.1


@dataclass(frozen=True)
class AssociationResult:
    """The outcome of the tree test for one trait.

    Attributes
    ----------
    statistics, p_adjusted, q_values
        One value for each candidate, before any correction across traits. A negative statistic
        means that the trait goes with absence.
    null_maxima
        The statistic of each null trait's best candidate.
    trait_changes
        The fewest gains and losses of the trait that the tree or any alternative tree requires. For
        numbers, each tree counts whichever of the `binary_splits` changes most often.
    """

    statistics: Floats
    p_adjusted: Floats
    q_values: Floats
    null_maxima: Floats
    trait_changes: int

    @property
    def best_p(self) -> float:
        """The lowest adjusted p-value of any candidate."""
        return float(self.p_adjusted.min(initial=1))


def test_association(
    candidates: Candidates, trait: Array, options: Options, runner: Runner = ONE_THREAD
) -> AssociationResult:
    """Test every candidate against a trait, given as its `Trait.scores`.

    The null traits keep the trait's values within each stratum of the covariates, and the
    covariates are then regressed out of the trait and of its null traits. A candidate must also
    hold up under doubt about the data, so its statistic is the weakest of several: against the
    trait, against the trait without each measure of genome quality, and on each alternative tree.
    The null traits are scored in the first of these ways only, which makes the test conservative.
    """
    descent, contrasts = candidates.descent, candidates.contrasts
    replicates, histories = options.replicates, descent.simulation_trees
    strata = covariate_strata(trait, candidates.covariates)
    null_traits = simulate_null_traits(
        descent.tree, trait, replicates, histories, strata, seed=options.seed, runner=runner
    )
    # The strata's means take up what the covariates do to the trait beyond a straight line.
    held_constant = candidates.covariates
    if strata.any():
        held_constant = np.vstack([held_constant, stratum_means(trait, strata)])
    basis = orthonormal_basis(contrasts(held_constant))
    real, nulls, qualities = (
        residual_contrasts(rows, contrasts, basis)
        for rows in (trait[None], null_traits, candidates.qualities)
    )
    if len(candidates.batches):
        # The batches count as one measure: the combination of their axes that fits the trait best.
        axes = orthonormal_basis(residual_contrasts(candidates.batches, contrasts, basis))
        qualities = np.vstack([qualities, normalise(real - residualise(real, axes))])
    slopes = (qualities * real).sum(axis=1, keepdims=True)
    versions = np.vstack([real, normalise(real - QUALITY_OVERCORRECTION * slopes * qualities)])
    scores = score_patterns(
        candidates.patterns, contrasts, versions, nulls, sign=options.sign, runner=runner
    )
    others = [Contrasts.from_scaled_tree(tree, TIP_NOISE) for tree in descent.alternative_trees]
    if strata.any():
        others.append(descent.contrasts(LOW_TIP_NOISE))
    alternatives = [
        _score_with(candidates.patterns, other, trait, held_constant, runner) for other in others
    ]
    observed = np.hstack([scores.observed, *alternatives])
    # This takes the version that is nearest to zero, or zero if the versions differ in sign.
    statistics = observed.min(axis=1).clip(min=0) + observed.max(axis=1).clip(max=0)
    strengths = strength_in_direction(statistics, options.sign)
    trait_changes = min(
        int(count_changes(tree, binary_splits(trait)).max(initial=0))
        for tree in (descent.tree, *descent.alternative_trees)
    )
    # A gene can agree with each change of the trait by chance, as a coin can. So with k changes,
    # no p-value is allowed to fall below 2^-k.
    min_p = 0.5**trait_changes
    p_adjusted = multiple_testing.family_wise_p_values(strengths, scores.null_maxima).clip(min_p)
    q_values = multiple_testing.false_discovery_rates(strengths, scores.null_histogram, replicates)
    return AssociationResult(
        statistics=statistics[candidates.pattern_of_set],
        p_adjusted=p_adjusted[candidates.pattern_of_set],
        # A q-value gets the same floor as the p-value, and never exceeds the adjusted p-value.
        q_values=q_values.clip(min_p, p_adjusted)[candidates.pattern_of_set],
        null_maxima=scores.null_maxima,
        trait_changes=trait_changes,
    )


def residual_contrasts(rows: Array, contrasts: Contrasts, covariate_basis: Floats) -> Floats:
    """Return the contrasts of each row with the covariates regressed out, at unit length."""
    return normalise(residualise(normalise(contrasts(rows)), covariate_basis))


def _score_with(
    patterns: Bits, contrasts: Contrasts, trait: Array, held_constant: Floats, runner: Runner
) -> Floats:
    """Return a column with each pattern's signed statistic, computed with other contrasts."""
    real = residual_contrasts(trait[None], contrasts, orthonormal_basis(contrasts(held_constant)))
    no_nulls = real[:0]
    return score_patterns(patterns, contrasts, real, no_nulls, runner=runner).observed
