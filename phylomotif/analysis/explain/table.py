"""The table of a trait's routes."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from phylomotif.analysis.explain.companions import equivalents, riders
from phylomotif.analysis.explain.fit import Fit, Route
from phylomotif.analysis.modules import association
from phylomotif.analysis.modules.across import Across, passes
from phylomotif.analysis.modules.corrected import Tested
from phylomotif.analysis.modules.findings import class_column
from phylomotif.compute.arrays import Bools, count
from phylomotif.data.names import Term
from phylomotif.descent.contrasts import span


class Families(NamedTuple):
    members: list[Term]
    equivalents: list[Term]
    passengers: list[Term]


@dataclass(frozen=True)
class Describer:
    tested: Tested
    fit: Fit
    across: Across

    def routes(self, p_values: Mapping[Route, float]) -> tuple[pd.DataFrame, list[Families], Bools]:
        """The table, and each route's families and carriers."""
        fit, (trait,), routes = self.fit, self.tested.dataset.traits, self._in_order(p_values)
        bits = np.array([fit.carriers(r) for r in routes], np.uint64).reshape(-1, len(fit.everyone))
        carriers, positive = fit.flags(bits), fit.positive
        members = [
            [m for term in sorted(r, key=self._first) for m in self._members(term)] for r in routes
        ]
        alike = [
            self._equivalents(route, routes, own)
            for route, own in zip(routes, members, strict=True)
        ]
        riding = self._passengers(routes, {m for own in (*members, *alike) for m in own})
        positives, negatives = count(bits & fit.positives), count(bits & ~fit.positives)
        so_far = np.logical_or.accumulate(carriers & positive).sum(axis=1)
        p_adjusted = np.array([p_values[route] for route in routes], float)

        columns = {
            "trait": pd.array([trait.name] * len(routes), "str"),
            **class_column(trait, len(routes)),
            "route": np.arange(1, len(routes) + 1),
            "families": _texts(map(_ids, members)),
            "genes": _texts(" and ".join(self._named(own)) for own in members),
            "description": _texts(map(self._described, members)),
            "linked": np.array(
                [len(m) > len(r) for m, r in zip(members, routes, strict=True)], bool
            ),
            "positives": positives,
            "negatives": negatives,
            "new_positives": np.diff(so_far, prepend=0),
            "sensitivity": (positives / positive.sum()).round(4),
            "specificity": (1 - negatives / (~positive).sum()).round(4),
            **self._effects(routes),
            "effect_unit": pd.array([trait.unit] * len(routes), "str"),
            "p_adjusted": p_adjusted,
            **({"p_across_traits": self.across(p_adjusted)} if self.across.traits > 1 else {}),
            "equivalents": _texts(map(_ids, alike)),
            "passengers": _texts(map(_ids, riding)),
            "equivalent_genes": _texts(", ".join(self._named(own)) for own in alike),
            "passenger_genes": _texts(", ".join(self._named(own)) for own in riding),
        }
        return pd.DataFrame(columns), list(map(Families, members, alike, riding)), carriers

    def _in_order(self, routes: Iterable[Route]) -> list[Route]:
        """Each next route is the one that adds most positives."""
        left, ordered, positives = sorted(routes), list[Route](), self.fit.positives
        while left:
            covered = [int(count(self.fit.covered([*ordered, r]) & positives)) for r in left]
            ordered.append(left.pop(int(np.argmax(covered))))
        return ordered

    def _effects(self, routes: list[Route]) -> dict[str, list[float]]:
        """Each route's effect where no other route is, given the others and the covariates."""
        fit, among, (trait,) = self.fit, self.fit.among, self.tested.dataset.traits
        columns: dict[str, list[float]] = {name: [] for name in association.EFFECT_COLUMNS}
        for route in routes:
            covered = fit.covered(other for other in routes if other != route)
            held = span(among.contrasts(np.vstack([among.covariates, fit.flags(covered)])))
            own = (fit.carriers(route) & ~covered)[None]
            for name, (value,) in association.effects(
                own, among.contrasts, trait.amounts, held
            ).items():
                columns[name].append(value)
        return columns

    def _equivalents(self, route: Route, routes: list[Route], own: list[Term]) -> list[Term]:
        others = [other for other in routes if other != route]
        terms = [t for term in route for t in equivalents(self.fit, route, term, others).tolist()]
        return [
            m for m in dict.fromkeys(m for t in terms for m in self._singles(t)) if m not in own
        ]

    def _passengers(self, routes: list[Route], taken: set[Term]) -> list[list[Term]]:
        """The families that pass by themselves, strongest first, under the route they follow."""
        verdict, riding = self.tested.verdict, [list[Term]() for _ in routes]
        rows = np.flatnonzero(passes(verdict.p_adjusted, self.tested.facts["level"]))
        rows = rows[np.argsort(-np.abs(verdict.statistics[rows]), kind="stable")]
        terms = pd.unique(2 * self.fit.among.pattern[rows] + (verdict.statistics[rows] < 0))
        if routes:
            for term, route in zip(terms.tolist(), riders(self.fit, routes, terms), strict=True):
                if route >= 0:
                    riding[route] += [m for m in self._singles(term) if m not in taken]
        return riding

    @cached_property
    def _sets(self) -> dict[int, list[list[str]]]:
        """The candidates that have each pattern: single families first, and of those the named."""
        sets, dataset, found = self.fit.among.sets, self.tested.dataset, defaultdict(list)
        ids, unnamed = dataset.profiles.families, dataset.families["gene"].isna().to_numpy()
        for i in np.lexsort((unnamed[sets.members[sets.start[:-1]]], np.diff(sets.start))):
            found[int(self.fit.among.pattern[i])].append([ids[family] for family in sets[i]])
        return found

    def _members(self, term: int) -> list[Term]:
        return [Term(family, term % 2 == 1) for family in self._sets[term // 2][0]]

    def _singles(self, term: int) -> list[Term]:
        return [Term(own[0], term % 2 == 1) for own in self._sets[term // 2] if len(own) == 1]

    def _first(self, term: int) -> tuple[int, int]:
        """Presence is named before absence, and the rarer before the commoner."""
        return term % 2, int(count(self.fit.carriers((term,))))

    def _described(self, members: list[Term]) -> str:
        names = self.tested.dataset.families["name"]
        return "; ".join(names[[family for family, _ in members]].dropna())

    def _named(self, members: list[Term]) -> list[str]:
        return [member.name(self.tested.dataset.labels) for member in members]


def _texts(cells: Iterable[str]) -> Any:
    return pd.array(list(cells), "str")


def _ids(members: list[Term]) -> str:
    return ",".join(member.signed_id for member in members)
