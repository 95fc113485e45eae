"""Scoring a rule by minimum description length: the cost of its terms plus that of its errors.

Costs are in nats, the natural unit of information. Errors are measured on independent contrasts,
so a clade that is wrong as a whole counts for less than as many unrelated organisms.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any, Self

import numpy as np

from phylomotif.association.candidates import Candidates
from phylomotif.compute import arrays
from phylomotif.compute.arrays import Bits, Bools, Floats, Ints, count_bits
from phylomotif.data.dataset import Dataset
from phylomotif.data.traits import MIN_GROUP_SIZE
from phylomotif.data.variants import POOLED_KINDS
from phylomotif.descent.contrasts import normalise, residualise, to_strips

#: The terms of a route, as integers. Term 2i says that an organism is among the carriers in
#: ``Candidates.patterns[i]``, and term 2i + 1 says that it is not. `term_of_pattern`,
#: `pattern_of_term` and `is_absence` convert single terms, or arrays of them.
Route = tuple[int, ...]

#: An absence or a module costs one nat more than the presence of a family, so that the simplest
#: explanation wins a near tie.
_COMPLEX_TERM_COST = 1.0
#: Each term of a route after the first must make the data 20 times as likely, beyond the cost of
#: naming it. That is the usual threshold for a Bayes factor to count as strong evidence.
_EXTRA_TERM_COST = float(np.log(20))
#: A silent change is taken to be a tenth as likely a cause as any other. The value is a judgement.
_SILENT_CHANGE_COST = float(np.log(10))
#: The size of one organism's error is averaged over at most this many evenly spaced organisms,
#: which spares taking the contrasts of a row for every organism of a large cohort.
_ORGANISMS_SAMPLED = 128


def feature_surcharges(dataset: Dataset) -> Floats:
    """Return what each feature costs beyond a gene, if it is a pool or a silent change."""
    is_pool = dataset.features["kind"].isin(POOLED_KINDS).to_numpy()
    return np.asarray(_COMPLEX_TERM_COST * is_pool + _SILENT_CHANGE_COST * dataset.is_silent, float)


def term_of_pattern(pattern: int | Ints, is_absent: bool | Bools) -> Any:
    """Return the term for the presence of a pattern, or for its absence."""
    return 2 * pattern + is_absent


def pattern_of_term(term: int | Ints) -> Any:
    """Return the row of `Candidates.patterns` that a term is about."""
    return term // 2


def is_absence(term: int | Ints) -> Any:
    """Tell whether a term asks for the absence of its pattern."""
    return term % 2 == 1


@dataclass(frozen=True)
class RuleScorer:
    """Scores rules for one trait.

    ``term_costs[t]`` is the cost of naming term t, which is infinite if the term is not allowed.
    Sets of organisms are packed bits throughout.
    """

    candidates: Candidates
    is_positive: Bools
    term_costs: Floats

    @classmethod
    def for_trait(
        cls, candidates: Candidates, is_positive: Bools, sign: int, surcharges: Floats | None = None
    ) -> Self:
        """Price each term at the logarithm of the number of terms that it was chosen from.

        An absence or a module costs `_COMPLEX_TERM_COST` more, and only a single family can be
        absent. A `sign` of 1 allows only presences, -1 only absences, and 0 both. `surcharges` has
        the `feature_surcharges`, of which a pattern pays the lowest among its features.
        """
        is_family = _is_family_pattern(candidates)
        family_cost = np.full(len(is_family), np.log(2 * is_family.sum() + 1))
        if surcharges is not None:
            sets, lowest = candidates.sets, np.where(is_family, np.inf, 0)
            singles = np.flatnonzero(sets.sizes == 1)
            of_singles = surcharges[sets.members[sets.start[singles]]]
            np.minimum.at(lowest, candidates.pattern_of_set[singles], of_singles)
            family_cost += lowest
        module_cost = np.log(2 * max(len(is_family), 1)) + _COMPLEX_TERM_COST
        present = np.where(is_family, family_cost, module_cost) + (np.inf if sign < 0 else 0)
        absent = np.where(is_family & (sign <= 0), family_cost + _COMPLEX_TERM_COST, np.inf)
        return cls(candidates, is_positive, np.column_stack([present, absent]).ravel())

    @cached_property
    def everyone(self) -> Bits:
        """The set of all organisms."""
        return arrays.pack(np.ones(len(self.is_positive), bool))

    @cached_property
    def positives(self) -> Bits:
        """The set of the organisms that have the trait."""
        return arrays.pack(self.is_positive)

    @cached_property
    def module_terms(self) -> Ints:
        """The terms for the presence of the patterns that no single family has."""
        patterns = np.flatnonzero(~_is_family_pattern(self.candidates))
        return np.asarray(term_of_pattern(patterns, is_absent=False))

    def meeting(self, terms: Ints) -> Bits:
        """Return a row for each term, with the organisms that meet it."""
        # For an absence, the exclusive or with everyone turns the carriers into all the others.
        flips = is_absence(terms).astype(np.uint64)[:, None] * self.everyone
        return np.asarray(self.candidates.patterns[pattern_of_term(terms)] ^ flips)

    def carriers(self, route: Route) -> Bits:
        """Return the organisms that meet all terms of a route, or everyone if it has none."""
        return np.asarray(np.bitwise_and.reduce(self.meeting(np.array(route, int))) & self.everyone)

    def covered(self, routes: Iterable[Route]) -> Bits:
        """Return the organisms that have at least one of these routes."""
        nobody = np.zeros_like(self.everyone)
        return np.asarray(np.bitwise_or.reduce([nobody, *map(self.carriers, routes)]))

    def unpacked(self, organisms: Bits) -> Bools:
        """Return sets of organisms with a boolean for each organism."""
        return arrays.unpack(organisms, len(self.is_positive))

    def scaled_contrasts(self, rows: Bools | Ints) -> Floats:
        """Return the contrasts of each row of tip values, with the covariates regressed out.

        They are scaled so that a row which marks one organism has a length of about 1.
        """
        contrasts = residualise(self.candidates.contrasts(rows), self.candidates.covariate_basis)
        return contrasts / self._single_organism_length

    def errors(self, predictions: Bits) -> Floats:
        """Return the errors of each row of predicted positives, in units of one wrong organism.

        They are the residual sum of squares of the trait, by generalised least squares on that row
        and the covariates. A row that correlates negatively with the trait explains nothing.
        """
        correlations = self.partial_correlations(predictions, self._trait_target).clip(0, 1)
        return np.asarray(self._trait_sum_of_squares * (1 - correlations**2))

    def error_cost(self, predictions: Bits) -> Floats:
        """Return the cost of listing each row's errors: E (1 + ln(n / E)) for E of n organisms."""
        # Half an error is added, so that the logarithm is finite for a perfect rule.
        errors = self.errors(predictions) + 0.5
        return np.asarray(errors * (1 + np.log(len(self.is_positive) / errors)))

    def route_cost(self, route: Route) -> float:
        """Return the cost of naming a route.

        It is infinite if a term of a conjunction excludes fewer than `MIN_GROUP_SIZE` of the
        negatives that the other terms admit, because some family always happens to be missing from
        a route's one or two exceptions.
        """
        if len(route) > 1:
            excluded_negatives = ~self.positives & ~self.carriers(route)
            without_one = np.array(list(map(self.carriers, combinations(route, len(route) - 1))))
            if count_bits(without_one & excluded_negatives).min() < MIN_GROUP_SIZE:
                return np.inf
        return float(self.term_costs[list(route)].sum() + _EXTRA_TERM_COST * (len(route) - 1))

    def description_length(self, rule: list[Route]) -> float:
        """Return the cost of a rule's errors plus that of its routes. Lower is better."""
        return float(self.error_cost(self.covered(rule)[None])[0] + sum(map(self.route_cost, rule)))

    def residual_target(self, covered: Bits) -> Floats:
        """Return the trait's contrasts with those of the organisms `covered` regressed out.

        The result is laid out as a `target` of `partial_correlations`.
        """
        prediction = normalise(self.scaled_contrasts(self.unpacked(covered[None])))
        return self._as_target(residualise(self._trait_contrasts, prediction))

    def partial_correlations(self, rows: Bits, target: Floats) -> Floats:
        """Return the correlation of each row's contrasts with a target, given the covariates.

        The `target` comes from `_as_target`.
        """
        products = self.candidates.contrasts.sum_products(rows, target)[0].astype(float)
        with_target, with_covariates = products[:, 0], products[:, 1:]
        variance_left = 1 - (with_covariates**2).sum(axis=1)
        # The floor avoids a division by zero for a row that the covariates account for entirely.
        return np.asarray(with_target / np.sqrt(np.maximum(variance_left, 1e-4)))

    def shortlist(
        self, within: Bits, uncovered: Bits, size: int, barred: Iterable[int] = ()
    ) -> Ints:
        """Return up to `size` terms that best pick out the positives among the `uncovered`.

        `uncovered` are the organisms that have no other route, and `within` are those of them that
        meet the terms chosen so far. A new term selects among the latter. Its merit is a z-score
        for the excess of positives that it selects, and the best term comes first. The merit
        ignores descent, and serves only to spare the work on terms that stand no chance.
        """
        positives_within = within & self.positives
        selected, positives = _count_overlaps(self.candidates.patterns, within, positives_within)
        # Each pattern gives two terms: its presence, and then its absence.
        selected = np.column_stack([selected, count_bits(within) - selected]).ravel()
        positives = np.column_stack([positives, count_bits(positives_within) - positives]).ravel()
        n_uncovered = max(int(count_bits(uncovered)), 1)
        excess = positives - selected * count_bits(uncovered & self.positives) / n_uncovered
        merit = excess / np.sqrt(selected * (1 - selected / n_uncovered) + 1e-9)
        merit[np.isinf(self.term_costs) | (selected == count_bits(within))] = 0
        merit[list(barred)] = 0
        terms = np.flatnonzero(merit > 0)
        cutoff = np.partition(merit[terms], -size)[-size] if len(terms) > size else 0
        terms = terms[merit[terms] >= cutoff]
        return np.asarray(terms[np.argsort(-merit[terms], kind="stable")[:size]])

    @cached_property
    def _single_organism_length(self) -> np.float32:
        """The typical length of the contrasts of a row that marks only one organism."""
        organisms = len(self.is_positive)
        sample = np.unique(np.linspace(0, organisms - 1, _ORGANISMS_SAMPLED).astype(int))
        contrasts = self.candidates.contrasts(sample[:, None] == np.arange(organisms))
        return np.float32(np.sqrt((contrasts**2).sum(axis=1).mean()))

    @cached_property
    def _trait_contrasts(self) -> Floats:
        return self.scaled_contrasts(self.is_positive[None])

    @cached_property
    def _trait_sum_of_squares(self) -> float:
        return float((self._trait_contrasts.astype(float) ** 2).sum())

    @cached_property
    def _trait_target(self) -> Floats:
        return self._as_target(self._trait_contrasts)

    def _as_target(self, contrasts: Floats) -> Floats:
        """Lay out one row of contrasts, and then the covariates, for `Contrasts.sum_products`."""
        return to_strips(np.vstack([normalise(contrasts.copy()), self.candidates.covariate_basis]))


def _is_family_pattern(candidates: Candidates) -> Bools:
    is_family = np.zeros(len(candidates.patterns), bool)
    is_family[candidates.pattern_of_set[candidates.sets.sizes == 1]] = True
    return is_family


def other_routes(rule: Iterable[Route], route: Route) -> list[Route]:
    """Return the routes of a rule except one."""
    return [other for other in rule if other != route]


def without_term(route: Route, term: int) -> Route:
    """Return the terms of a route except one."""
    return tuple(other for other in route if other != term)


@arrays.compiled
def _count_overlaps(patterns: Bits, first: Bits, second: Bits) -> Ints:
    """Count the organisms that each pattern shares with each of two sets, as two rows."""
    counts = np.empty((2, len(patterns)), np.int64)
    for i in range(len(patterns)):
        with_first = with_second = 0
        for word in range(len(first)):
            with_first += arrays.popcount(patterns[i, word] & first[word])
            with_second += arrays.popcount(patterns[i, word] & second[word])
        counts[0, i], counts[1, i] = with_first, with_second
    return counts
