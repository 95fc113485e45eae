"""Running the tree test on each trait of a command, and correcting for their number."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import ceil, log2
from typing import Any

import pandas as pd

from phylomotif.association import significance
from phylomotif.association.candidates import Candidates
from phylomotif.association.facts import AssociationFacts
from phylomotif.association.inherited_misfits import (
    Misfits,
    assess_misfits,
    kinds_not_searched,
    missing_cause_advice,
    search_limits,
)
from phylomotif.association.lineage_markers import MIN_CORRELATION_OF_CAUSE, lineage_markers
from phylomotif.association.multiple_testing import CrossTraitCorrection, is_significant
from phylomotif.association.options import DEFAULT_REPLICATES, Options
from phylomotif.association.strata import covariate_strata
from phylomotif.association.wording import covariate_sentences
from phylomotif.compute.arrays import Bools, Floats
from phylomotif.compute.blocks import Runner
from phylomotif.data.dataset import Dataset
from phylomotif.data.traits import Trait
from phylomotif.errors import OptionError, OptionMessage, PhylomotifError, quoted
from phylomotif.notices import (
    MAX_TRAITS_IN_DETAIL,
    dropping_repeated_notices,
    log,
    prefixing_notices,
    skipping_on_error,
)


@dataclass(frozen=True)
class TraitAssociation:
    """The tree test of one trait against all candidates. Modules and routes are read from it."""

    dataset: Dataset
    options: Options
    candidates: Candidates
    result: significance.AssociationResult
    cross_trait: CrossTraitCorrection = field(default_factory=CrossTraitCorrection)

    @property
    def trait(self) -> Trait:
        """The dataset's one trait."""
        return self.dataset.traits[0]

    @property
    def significant(self) -> Bools:
        """Whether each candidate passes, once the other traits are allowed for."""
        p_values = self.cross_trait.apply(self.result.p_adjusted)
        return is_significant(p_values, self.options.tree_test_level)

    @property
    def facts(self) -> AssociationFacts:
        """What a run records about this test."""
        options, result, trait_count = self.options, self.result, self.cross_trait.trait_count
        return AssociationFacts(
            level=options.tree_test_level,
            replicates=options.replicates,
            min_support=_min_module_carriers(self.dataset, options),
            candidates=len(self.candidates.sets),
            narrowed=self.candidates.narrowed,
            completeness_adjusted=bool(self.candidates.quality_names),
            adjusted_for=_adjustments(self.dataset, self.candidates),
            covariates=[covariate.name for covariate in self.dataset.covariates],
            positive_from=self.trait.split_value,
            tree=self.candidates.descent.check,
            trait_changes=result.trait_changes,
            too_few_changes=result.trait_changes < _min_changes(options.tree_test_level),
            lineage_associated=self._lineage_markers[0].to_dict("records"),
            too_few_families=self._lacks_tree,
            traits_tested=trait_count if trait_count > 1 else None,
        )

    @cached_property
    def _lineage_markers(self) -> tuple[pd.DataFrame, Bools]:
        return lineage_markers(self.dataset, self.candidates, self.significant, self.options.sign)

    @property
    def _lacks_tree(self) -> bool:
        """Whether a lineage marker may be a cause that made its own lineage in the tree."""
        return self.candidates.descent.rests_on_few_patterns and len(self._lineage_markers[0]) > 0

    def misfits_of(self, is_predicted: Bools) -> Misfits:
        """Assess the organisms that a prediction of the trait gets wrong."""
        is_positive = self.trait.positive
        strata = covariate_strata(is_positive, self.candidates.covariates)
        return assess_misfits(self.candidates.descent.tree, is_positive, is_predicted, strata)

    @cached_property
    def misfits_of_best_marker(self) -> Misfits:
        """The misfits of the best lineage marker. Without a marker, they are all the positives.

        No cause is called missing if it may well be in the matrix: if that marker fits like one,
        the tree may be at fault, presence was not tested, or a candidate would pass but for the
        other traits.
        """
        misfits = self.misfits_of(self._lineage_markers[1])
        is_near = self.result.best_p <= self.options.tree_test_level and not self.significant.any()
        if self._has_plausible_marker or self._lacks_tree or self.options.sign < 0 or is_near:
            return misfits._replace(is_cause_missing=False)
        return misfits

    @property
    def _has_plausible_marker(self) -> bool:
        correlations = self._lineage_markers[0]["correlation"]
        return bool((correlations.abs() >= MIN_CORRELATION_OF_CAUSE).any())

    def trait_columns(self, rows: int) -> dict[str, Any]:
        """Return a table's column `trait`, and `class` if one class was told from the others."""
        names = {"trait": self.trait.name, "class": self.trait.of_class}
        return {k: pd.array([name] * rows, "str") for k, name in names.items() if name is not None}

    def p_value_columns(self, p_adjusted: Floats) -> dict[str, Floats]:
        """Return a table's column `p_adjusted`, and `p_across_traits` if there are other traits."""
        if self.cross_trait.trait_count == 1:
            return {"p_adjusted": p_adjusted}
        return {"p_adjusted": p_adjusted, "p_across_traits": self.cross_trait.apply(p_adjusted)}

    def why_nothing_passes(self) -> OptionMessage:
        """Explain why no candidate is significant, in words that follow a colon."""
        if not len(self.candidates.sets):
            template = "no family is in {carriers} or more organisms. Lower {min_support}."
            return OptionMessage(template, carriers=self.options.min_family_carriers)
        best_p, trait_count = self.result.best_p, self.cross_trait.trait_count
        best = f"{best_p:.2g}"
        if trait_count > 1:
            corrected = self.cross_trait.apply(best_p)
            best = f"{corrected:.2g} after allowing for {trait_count} traits, and {best} alone"
        return OptionMessage(
            f"none of the {len(self.candidates.sets):,} candidates has an adjusted p of "
            f"{self.options.tree_test_level:g} or less; the best has {best}. {{advice}}",
            advice=" ".join([*covariate_sentences(self.facts), self._advice()]),
        )

    def _advice(self) -> str:
        """Say what is most likely to help, if no candidate is significant."""
        if self._lacks_tree:
            return "The likely reason is that so few families cannot give a tree."
        if self.options.sign < 0:
            return "Only the absence of families was tested."
        not_searched = kinds_not_searched(self.dataset)
        if self.misfits_of_best_marker.is_cause_missing:
            advice = missing_cause_advice(not_searched)
            return f"Close relatives share the trait and no family accounts for it, {advice}"
        advice = (
            "More organisms in which the trait arose or was lost independently would add power."
        )
        return f"{advice} {search_limits(not_searched)}" if self._has_plausible_marker else advice


def test_traits(
    datasets: Sequence[Dataset], options: Options, runner: Runner
) -> Iterator[tuple[int, TraitAssociation]]:
    """Test the trait of every dataset, and then yield each test with its dataset's position.

    If there are several traits, one that cannot be tested is left out with a warning. Any notice
    that the caller gives while it handles a test then begins with the name of that trait.

    Each test holds its dataset as `Dataset.sorted` orders it, and the options that were used. The
    default number of replicates is raised in those if the number of traits requires it.
    """
    trait_count, tests, shared = len(datasets), {}, dict[object, Candidates]()
    # The smallest p-value is 1 / (replicates + 1). With too few replicates, a single real trait
    # could never pass once that p-value is multiplied by the number of traits.
    if options.replicates < (fewest := ceil(trait_count / options.tree_test_level - 1e-9) - 1):
        if options.replicates != DEFAULT_REPLICATES:
            template = "{traits} traits or classes need {needed:,} replicates. Raise {replicates}."
            raise OptionError(template, traits=trait_count, needed=fewest)
        options = replace(options, replicates=fewest)
        log.info("Using %s replicates, as %d traits need.", f"{fewest:,}", trait_count)
    with dropping_repeated_notices():
        for i, dataset in enumerate(datasets):
            title = dataset.traits[0].title
            if trait_count > MAX_TRAITS_IN_DETAIL:
                log.info("Testing %s in %s organisms.", title, f"{len(dataset.organisms):,}")
            skipping = skipping_on_error(is_one_of_several=trait_count > 1)
            with prefixing_notices(title, trait_count), skipping:
                tests[i] = _test_trait(dataset.sorted(), options, runner, shared)
    if not tests:
        raise PhylomotifError("None of the traits can be tested; the notices above say why.")
    best_p_values = [test.result.best_p for test in tests.values()]
    corrections = CrossTraitCorrection.for_traits(best_p_values, options.tree_test_level)
    for (i, test), correction in zip(tests.items(), corrections, strict=True):
        with prefixing_notices(test.trait.title, trait_count):
            yield i, replace(test, cross_trait=correction)


def _test_trait(
    dataset: Dataset, options: Options, runner: Runner, shared: dict[object, Candidates]
) -> TraitAssociation:
    """Test the trait of one dataset, and tell the user what was done and what limits the test.

    The datasets of a command differ only in their traits and their organisms. So `shared` keeps the
    candidates of each cohort, for the other traits that are known in the same organisms.
    """
    (trait,) = dataset.traits
    trait.check_varies()
    trait.warn_of_outliers()
    min_carriers = _min_module_carriers(dataset, options)
    covariates = tuple(covariate.name for covariate in dataset.covariates)
    key = dataset.profiles.organisms, covariates, min_carriers if dataset.networks else None
    if key not in shared:
        shared[key] = Candidates.from_dataset(dataset, options, min_carriers, runner)
    candidates = shared[key]
    candidates.descent.log_tree_check()
    scores, basis = trait.scores, candidates.covariate_basis
    if not significance.residual_contrasts(scores[None], candidates.contrasts, basis).any():
        constant = quoted(covariates)
        raise PhylomotifError(
            f"Nothing of {trait.title!r} is left once {constant} is held constant. Drop it."
        )
    if trait.kind == "numeric":
        log.info(
            "Testing the numbers themselves. Counts of positives are from %s up.", trait.split_value
        )
    adjustments = " and ".join(_adjustments(dataset, candidates))
    adjusting = f", adjusting for {adjustments}" if adjustments else ""
    log.info("Testing %s candidates%s.", f"{len(candidates.sets):,}", adjusting)
    result = significance.test_association(candidates, scores, options, runner)
    _warn_if_few_changes(result, options.tree_test_level)
    return TraitAssociation(dataset, options, candidates, result)


def _warn_if_few_changes(result: significance.AssociationResult, level: float) -> None:
    """Warn if the trait changed too rarely to be tested."""
    if result.trait_changes < _min_changes(level):
        log.warning(
            "The trait changed only %s on the tree. No test can tell cause from descent at a "
            "level of %g with fewer than %d changes: whatever marks those lineages fits as well.",
            "once" if result.trait_changes == 1 else f"{result.trait_changes} times",
            level,
            _min_changes(level),
        )


def _min_changes(level: float) -> int:
    """Return the fewest changes k of a trait for which the floor of p, 2^-k, is within a level."""
    return ceil(-log2(level))


def _min_module_carriers(dataset: Dataset, options: Options) -> int:
    positives = int(dataset.traits[0].positive.sum())
    return options.min_module_carriers(len(dataset.organisms), positives)


def _adjustments(dataset: Dataset, candidates: Candidates) -> list[str]:
    """Return the names of the measures of genome quality, and then those of the covariates."""
    return [*candidates.quality_names, *(covariate.name for covariate in dataset.covariates)]
