"""Describing a trait's routes by their families, and making the table of routes."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from phylomotif.analysis.explain.description_length import (
    Route,
    RuleScorer,
    feature_surcharges,
    is_absence,
    other_routes,
    pattern_of_term,
    term_of_pattern,
)
from phylomotif.analysis.explain.evidence import (
    NEARLY_ALL,
    STRONG,
    WEAK,
    RouteEvidence,
    gather_evidence,
)
from phylomotif.analysis.explain.pools import catalogue, catalogue_text
from phylomotif.analysis.explain.related_terms import credible_set, route_of_each_passenger
from phylomotif.association.inherited_misfits import Misfits
from phylomotif.association.statistic import EFFECT_COLUMNS, estimate_effects
from phylomotif.association.trait_tests import TraitAssociation
from phylomotif.compute.arrays import Bools, Ints, count_bits
from phylomotif.data.names import Term
from phylomotif.descent.contrasts import orthonormal_basis


class RouteFamilies(NamedTuple):
    """The families of one route, and those that are listed beside it."""

    members: list[Term]
    equivalents: list[Term]
    passengers: list[Term]
    pool_members: list[dict[str, Any]]


@dataclass(frozen=True)
class RouteTable:
    """Builds the table of routes, which names the families behind the terms of the search.

    Two kinds of term meet here. A term of a `Route` is an integer that stands for a pattern or its
    absence, and the pattern may be that of a module. A `Term` is the presence or absence of one
    family, so the integer term of a module becomes several.
    """

    association: TraitAssociation
    scorer: RuleScorer

    def build(
        self, p_values: Mapping[Route, float], misfits: Misfits
    ) -> tuple[pd.DataFrame, list[RouteFamilies], Bools]:
        """Return the table of the routes that are the keys of `p_values`.

        The families and a row of carriers for each route follow, in the order of the table.
        """
        test, scorer, rule = self.association, self.scorer, self._by_positives_added(p_values)
        is_positive, machine_words = scorer.is_positive, len(scorer.everyone)
        packed = np.array(list(map(scorer.carriers, rule)), np.uint64).reshape(-1, machine_words)
        members = [self._members(route) for route in rule]
        equivalents = [self._equivalents(route, rule) for route in rule]
        listed = {term for terms in (*members, *equivalents) for term in terms}
        passengers, carriers = self._passengers(rule, listed), scorer.unpacked(packed)
        positives = count_bits(packed & scorer.positives)
        negatives = count_bits(packed & ~scorer.positives)
        positives_so_far = np.logical_or.accumulate(carriers & is_positive).sum(axis=1)
        # The column `name` of the features holds the product, and not the name of the gene.
        descriptions = test.dataset.features["name"]
        described = [descriptions[[term.family for term in terms]].dropna() for terms in members]
        evidence = [gather_evidence(test, scorer, route, rule) for route in rule]
        is_trait = positives >= NEARLY_ALL * np.maximum(is_positive.sum(), positives + negatives)
        weaknesses = [
            found.weaknesses(misfits.is_cause_missing, is_trait[i])
            for i, found in enumerate(evidence)
        ]
        pooled = [catalogue(test.dataset, rank, terms) for rank, terms in enumerate(members, 1)]
        columns = {
            **test.trait_columns(len(rule)),
            "route": np.arange(1, len(rule) + 1),
            "families": _ids_column(members),
            "genes": self._names_column(members, " and "),
            "loci": _text_column(test.dataset.loci(t.family for t in terms) for terms in members),
            "grade": _text_column(WEAK if reasons else STRONG for reasons in weaknesses),
            "description": _text_column(map("; ".join, described)),
            # Only a module gives a route more families than it has terms.
            "linked": np.array([len(m) > len(r) for m, r in zip(members, rule, strict=True)], bool),
            "positives": positives,
            "negatives": negatives,
            "new_positives": np.diff(positives_so_far, prepend=0),
            "sensitivity": (positives / is_positive.sum()).round(4),
            "specificity": (1 - negatives / (~is_positive).sum()).round(4),
            **self._effects(rule),
            "effect_unit": _text_column([test.trait.unit] * len(rule)),
            **test.p_value_columns(np.array([p_values[route] for route in rule], float)),
            **{
                column.name: pd.Series(
                    [getattr(e, column.name) for e in evidence], dtype=column.type
                )
                for column in fields(RouteEvidence)
            },
            "weak_because": _text_column(map("; ".join, weaknesses)),
            "equivalents": _ids_column(equivalents),
            "passengers": _ids_column(passengers),
            "equivalent_genes": self._names_column(equivalents, ", "),
            "passenger_genes": self._names_column(passengers, ", "),
            "equivalent_loci": _text_column(
                test.dataset.loci(t.family for t in terms) for terms in equivalents
            ),
            "members": _text_column(map(catalogue_text, pooled)),
            "filled_calls": np.array(list(map(self._filled_calls, members, carriers)), int),
        }
        families = list(map(RouteFamilies, members, equivalents, passengers, pooled))
        return pd.DataFrame(columns), families, carriers

    def _by_positives_added(self, routes: Iterable[Route]) -> list[Route]:
        """Order routes so that each is the one that adds most positives to those before it."""
        scorer, remaining, ordered = self.scorer, sorted(routes), list[Route]()
        while remaining:
            covered = np.array([scorer.covered([*ordered, route]) for route in remaining])
            ordered.append(remaining.pop(int(count_bits(covered & scorer.positives).argmax())))
        return ordered

    def _effects(self, rule: list[Route]) -> dict[str, list[float]]:
        """Estimate for each route the effect of having it and no other route.

        The regression uses all organisms. It holds constant the covariates, and whether an organism
        has any other route.
        """
        scorer, contrasts = self.scorer, self.scorer.candidates.contrasts
        columns: dict[str, list[float]] = {name: [] for name in EFFECT_COLUMNS}
        for route in rule:
            covered = scorer.covered(other_routes(rule, route))
            held_constant = np.vstack([scorer.candidates.covariates, scorer.unpacked(covered)])
            basis = orthonormal_basis(contrasts(held_constant))
            carriers, trait = scorer.carriers(route) & ~covered, self.association.trait.amounts
            for name, (value,) in estimate_effects(carriers[None], contrasts, trait, basis).items():
                columns[name].append(value)
        return columns

    def _filled_calls(self, terms: list[Term], carriers: Bools) -> int:
        """Count the carriers of a route in which the call of some term was filled in."""
        dataset, is_filled = self.association.dataset, np.zeros_like(carriers)
        for term in terms:
            if calls := dataset.calls_with(term.family):
                is_filled |= calls.calls_of(term.family, dataset.profiles.organisms)[1]
        return int((is_filled & carriers).sum())

    def _members(self, route: Route) -> list[Term]:
        """List the families of a route, term by term.

        Presences come before absences, and within each, the term that fewer organisms meet comes
        first. Where several candidates share a term's pattern, the first in `_sets_by_pattern`
        supplies the families.
        """
        carriers = self.scorer.carriers
        terms = sorted(route, key=lambda t: (is_absence(t), int(count_bits(carriers((t,))))))
        preferred = {term: self._ids_with_pattern(pattern_of_term(term))[0] for term in terms}
        return [Term(family, is_absence(term)) for term in terms for family in preferred[term]]

    def _equivalents(self, route: Route, rule: list[Route]) -> list[Term]:
        """List the other families in the credible sets of the route's terms, each only once."""
        others, members, equivalents = other_routes(rule, route), self._members(route), []
        for term in route:
            equivalents += self._single_families(credible_set(self.scorer, route, term, others))
        return [term for term in dict.fromkeys(equivalents) if term not in members]

    def _passengers(self, rule: list[Route], already_listed: set[Term]) -> list[list[Term]]:
        """Return each route's passengers, the strongest first.

        A passenger is a single family that passes the tree test and is not `already_listed`. It is
        given to the route with which it correlates most, if that correlation is high enough.
        """
        if not rule:
            return []
        test, statistics = self.association, self.association.result.statistics
        rows = np.flatnonzero(test.significant)
        rows = rows[np.argsort(-np.abs(statistics[rows]), kind="stable")]
        patterns = self.scorer.candidates.pattern_of_set[rows]
        terms = pd.unique(term_of_pattern(patterns, is_absent=statistics[rows] < 0))
        positions = route_of_each_passenger(self.scorer, rule, terms)
        by_route = [self._single_families(terms[positions == i]) for i in range(len(rule))]
        return [[term for term in listed if term not in already_listed] for listed in by_route]

    @cached_property
    def _sets_by_pattern(self) -> tuple[Ints, Ints]:
        """The candidates in the order of their patterns, and where each pattern's begin.

        Within a pattern, the candidate with the fewest families comes first. Among those of one
        size, the ones whose first feature costs least and has a gene name come first.
        """
        candidates, dataset = self.scorer.candidates, self.association.dataset
        sets, patterns = candidates.sets, candidates.pattern_of_set
        first = sets.members[sets.start[:-1]]
        is_unnamed = dataset.features["gene"].isna().to_numpy()
        order = np.lexsort(
            (is_unnamed[first], feature_surcharges(dataset)[first], sets.sizes, patterns)
        )
        return order, np.searchsorted(patterns[order], np.arange(len(candidates.patterns) + 1))

    def _ids_with_pattern(self, pattern: int) -> list[list[str]]:
        """Return the candidates that have a pattern, each as a list of the ids of its families."""
        (order, start), sets = self._sets_by_pattern, self.scorer.candidates.sets
        ids = self.association.dataset.profiles.families
        return [[ids[row] for row in sets[i]] for i in order[start[pattern] : start[pattern + 1]]]

    def _single_families(self, terms: Ints) -> list[Term]:
        """Return every single family that has the pattern of a term, present or absent as it is."""
        sets = (
            (t, ids) for t in terms.tolist() for ids in self._ids_with_pattern(pattern_of_term(t))
        )
        return [Term(ids[0], is_absence(term)) for term, ids in sets if len(ids) == 1]

    def _names_column(self, rows: list[list[Term]], separator: str) -> Any:
        names = self.association.dataset.display_names
        return _text_column(separator.join(term.name(names) for term in terms) for terms in rows)


def _ids_column(rows: list[list[Term]]) -> Any:
    return _text_column(",".join(term.signed_id for term in terms) for terms in rows)


def _text_column(cells: Iterable[str]) -> Any:
    """Return a column that has the type of text even if it is empty."""
    return pd.array(list(cells), "str")
