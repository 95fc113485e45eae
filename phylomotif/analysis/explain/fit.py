"""How well a rule of the form "this route, or that one" fits a trait, beyond descent."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Self

import numpy as np

from phylomotif.analysis.modules.candidates import Candidates
from phylomotif.compute.arrays import (
    Bits,
    Bools,
    Floats,
    Ints,
    compiled,
    count,
    pack,
    popcount,
    unpack,
)
from phylomotif.data.traits import FEWEST
from phylomotif.descent.contrasts import by_step, normalise, without

#: Terms that are all needed. Term 2i says that pattern i is present, and 2i + 1 that it is absent.
Route = tuple[int, ...]

#: An absence or a module costs so much more than a family's presence, which then wins a near tie.
_SURCHARGE = 1.0
#: Beyond its cost, a further term must make the data twenty times as likely.
FURTHER_TERM = float(np.log(20))


@dataclass(frozen=True)
class Fit:
    """Losses and `costs` are in natural units of information. A term that is barred costs infinity.

    Errors are counted on the tree: a clade that is wrong as a whole counts for less than its tips.
    """

    among: Candidates
    positive: Bools
    costs: Floats

    @classmethod
    def of(cls, among: Candidates, positive: Bools, sign: int) -> Self:
        """A term costs what it takes to name it. Only single families may be absent."""
        is_single = np.zeros(len(among.patterns), bool)
        is_single[among.pattern[np.diff(among.sets.start) == 1]] = True
        single, module = np.log(2 * is_single.sum() + 1), np.log(2 * len(is_single)) + _SURCHARGE
        present = np.where(is_single, single, module) + (np.inf if sign < 0 else 0)
        absent = np.where(is_single & (sign <= 0), single + _SURCHARGE, np.inf)
        return cls(among, positive, np.column_stack([present, absent]).ravel())

    @cached_property
    def everyone(self) -> Bits:
        return pack(np.ones(len(self.positive), bool))

    @cached_property
    def positives(self) -> Bits:
        return pack(self.positive)

    def rows(self, terms: Ints) -> Bits:
        """The organisms that meet each term."""
        return (
            self.among.patterns[terms // 2] ^ (terms % 2).astype(np.uint64)[:, None] * self.everyone
        )

    def carriers(self, route: Route) -> Bits:
        """The organisms that meet all its terms."""
        return np.asarray(np.bitwise_and.reduce(self.rows(np.array(route, int))) & self.everyone)

    def covered(self, routes: Iterable[Route]) -> Bits:
        """The organisms that have any of these routes."""
        return np.asarray(np.bitwise_or.reduce([0 * self.everyone, *map(self.carriers, routes)]))

    def flags(self, bits: Bits) -> Bools:
        return unpack(bits, len(self.positive))

    def whitened(self, rows: Bools | Ints) -> Floats:
        """Contrasts without the covariates, scaled so that a lone organism has length 1 or so."""
        return without(self.among.contrasts(rows), self.among.held) / self._one_error

    def errors(self, rules: Bits) -> Floats:
        """What each rule leaves of the trait: the residual sum of generalised least squares."""
        return np.asarray(
            self._total * (1 - self.correlations(rules, self._strips).clip(0, 1) ** 2)
        )

    def loss(self, rules: Bits) -> Floats:
        """What it takes to list the errors of each rule."""
        errors = self.errors(rules) + 0.5
        return np.asarray(errors * (1 + np.log(len(self.positive) / errors)))

    def total(self, routes: list[Route]) -> float:
        """The loss of a rule, with the cost of its terms."""
        return float(self.loss(self.covered(routes)[None])[0] + sum(map(self.cost, routes)))

    def cost(self, route: Route) -> float:
        """That of its terms, or infinity if one of several turns too few negatives away.

        Some family always happens to be missing from a route's few exceptions.
        """
        if len(route) > 1:
            outside = ~self.positives & ~self.carriers(route)
            wider = np.array([self.carriers(rest) for rest in combinations(route, len(route) - 1)])
            if count(wider & outside).min() < FEWEST:
                return np.inf
        return float(self.costs[list(route)].sum() + FURTHER_TERM * (len(route) - 1))

    def residual(self, covered: Bits) -> Floats:
        """What a rule leaves of the trait, ready for `correlations`."""
        return self._with_covariates(
            without(self._own, normalise(self.whitened(self.flags(covered[None]))))
        )

    def correlations(self, rows: Bits, strips: Floats) -> Floats:
        """Of each row with the first of `strips`, given the covariates that follow it."""
        products = self.among.contrasts.products(rows, strips)[0].astype(float)
        left = 1 - (products[:, 1:] ** 2).sum(axis=1)
        return np.asarray(products[:, 0] / np.sqrt(np.maximum(left, 1e-4)))

    def shortlist(self, within: Bits, free: Bits, size: int, barred: Iterable[int] = ()) -> Ints:
        """The terms that, `within` some organisms, best single out the positives among the `free`.

        This ignores descent, and only spares the work on terms that stand no chance.
        """
        positives = self.positives
        met, good = _counts(self.among.patterns, within, within & positives)
        met = np.column_stack([met, count(within) - met]).ravel()
        good = np.column_stack([good, count(within & positives) - good]).ravel()
        organisms = max(int(count(free)), 1)
        excess = good - met * count(free & positives) / organisms
        merit = excess / np.sqrt(met * (1 - met / organisms) + 1e-9)
        merit[np.isinf(self.costs) | (met == count(within))] = 0
        merit[list(barred)] = 0
        terms = np.flatnonzero(merit > 0)
        least = np.partition(merit[terms], -size)[-size] if len(terms) > size else 0
        terms = terms[merit[terms] >= least]
        return np.asarray(terms[np.argsort(-merit[terms], kind="stable")[:size]])

    @cached_property
    def _one_error(self) -> np.float32:
        organisms = len(self.positive)
        tips = np.unique(np.linspace(0, organisms - 1, 128).astype(int))
        alone = self.among.contrasts(tips[:, None] == np.arange(organisms))
        return np.float32(np.sqrt((alone**2).sum(axis=1).mean()))

    @cached_property
    def _own(self) -> Floats:
        return self.whitened(self.positive[None])

    @cached_property
    def _total(self) -> float:
        return float((self._own.astype(float) ** 2).sum())

    @cached_property
    def _strips(self) -> Floats:
        return self._with_covariates(self._own)

    def _with_covariates(self, row: Floats) -> Floats:
        return by_step(np.vstack([normalise(row.copy()), self.among.held]))


@compiled
def _counts(patterns: Bits, one: Bits, other: Bits) -> Ints:
    """How many organisms each pattern shares with each of two sets."""
    counts = np.empty((2, len(patterns)), np.int64)
    for i in range(len(patterns)):
        with_one = with_other = 0
        for w in range(len(one)):
            with_one += popcount(patterns[i, w] & one[w])
            with_other += popcount(patterns[i, w] & other[w])
        counts[0, i], counts[1, i] = with_one, with_other
    return counts
