"""The tree test: modules that go with a trait beyond descent, corrected for the whole search."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from math import ceil, log2
from typing import Any, Self

import numpy as np
import pandas as pd

from phylomotif.analysis.modules import association, systems, thresholds
from phylomotif.analysis.modules.across import ALONE, Across, passes
from phylomotif.analysis.modules.candidates import Candidates
from phylomotif.analysis.modules.diversity import spread
from phylomotif.analysis.modules.findings import (
    Findings,
    Ranked,
    best_first,
    class_column,
    describe,
)
from phylomotif.analysis.modules.options import Options
from phylomotif.analysis.modules.search import FamilySets
from phylomotif.analysis.modules.significance import ROUNDING, Verdict, judge
from phylomotif.compute.arrays import Floats, Ints, batches
from phylomotif.compute.blocks import Runner
from phylomotif.data.dataset import Dataset
from phylomotif.data.traits import Trait
from phylomotif.descent.contrasts import normalise, without
from phylomotif.errors import PhylomotifError, some
from phylomotif.notices import log

NEAR_MISSES = 10
_ROWS_AT_ONCE = 20_000


@dataclass(frozen=True)
class Tested:
    """One trait against all candidates, before any level is applied."""

    dataset: Dataset
    options: Options
    among: Candidates
    verdict: Verdict
    facts: dict[str, Any]

    @classmethod
    def of(cls, dataset: Dataset, options: Options, runner: Runner) -> Self:
        """Test the trait of a sorted dataset."""
        (trait,), organisms = dataset.traits, len(dataset.organisms)
        floor, level = options.floor(organisms, int(trait.positive.sum())), options.level(organisms)
        among = Candidates.of(dataset, options, floor, runner=runner)
        among.descent.announce()
        held = [covariate.name for covariate in dataset.covariates]
        if not normalise(without(normalise(among.contrasts(trait.scores[None])), among.held)).any():
            raise PhylomotifError(
                f"Nothing of {trait.title!r} is left once {some(held)} is held constant. Drop it."
            )
        if trait.kind == "numeric":
            log.info(
                "Testing the numbers themselves. Counts of positives are from %s up.", trait.split
            )
        adjusted = " and ".join([*among.adjusted, *held])
        log.info(
            "Testing %s candidates%s.",
            f"{len(among.sets):,}",
            adjusted and f", adjusting for {adjusted}",
        )
        verdict = judge(
            among,
            trait.scores,
            sign=options.sign,
            replicates=options.replicates,
            seed=options.seed,
            runner=runner,
        )
        facts = {
            "level": level,
            "min_support": floor,
            "candidates": len(among.sets),
            "narrowed": among.narrowed,
            "completeness_adjusted": bool(among.adjusted),
            "adjusted_for": [*among.adjusted, *held],
            **({"positive_from": trait.split} if trait.kind == "numeric" else {}),
            **among.descent.facts,
            **_trait_facts(verdict, level),
            "null_maxima": verdict.null_maxima.tolist(),
        }
        return cls(dataset, options, among, verdict, facts)

    @property
    def best_p(self) -> float:
        return float(self.verdict.p_adjusted.min(initial=1))

    def findings(self, across: Across = ALONE) -> Findings:
        """The candidates whose adjusted p is within the level, by falling statistic."""
        among, level = self.among, self.facts["level"]
        tables = _Tables(
            self.dataset, self.dataset.traits[0], among, self.verdict, self.options.sign, across
        )
        passed = passes(across(self.verdict.p_adjusted), level)
        modules = tables.ranked(np.flatnonzero(passed))
        gathered = tables.systems(modules)
        least = np.sort(tables.strength[~passed])[-NEAR_MISSES:].min(initial=np.inf)
        nearest = tables.in_order(np.flatnonzero(~passed & (tables.strength >= least)))
        near_misses = tables.ranked(nearest[:NEAR_MISSES], len(modules.sets)).table
        facts = self.facts | ({"traits_tested": across.traits} if across.traits > 1 else {})
        if not passed.any():
            facts["empty"] = self.why_empty(across)
        return Findings(modules, facts, gathered, near_misses, tables.ranking)

    def why_empty(self, across: Across) -> str:
        """Why no candidate passes."""
        if not len(self.among.sets):
            floor = self.options.family_floor
            return f"no family is in {floor} or more organisms. Lower `min_support`."
        best = across(np.array(self.best_p))
        alone = f" among {across.traits} traits, and {self.best_p:.2g} alone" * (across.traits > 1)
        return (
            f"none of the {len(self.among.sets):,} candidates has an adjusted p of "
            f"{self.facts['level']:g} or less; the best has {best:.2g}{alone}. "
            "More organisms in which the trait arose or was lost independently would add power."
        )


def _trait_facts(verdict: Verdict, level: float) -> dict[str, Any]:
    """What limits the test of this trait, said in notices too."""
    needed = ceil(-log2(level))
    if verdict.changes < needed:
        log.warning(
            "The trait changed only %s on the tree. No test can tell cause from descent at a "
            "level of %g with fewer than %d changes: whatever marks those lineages fits as well.",
            "once" if verdict.changes == 1 else f"{verdict.changes} times",
            level,
            needed,
        )
    correlation, p = verdict.size_correlation, verdict.size_p
    if p <= 0.05:
        log.warning(
            "The trait tracks gene count: beyond descent, positives have %s families "
            "(correlation %.2f, p = %.2g). Results may reflect genome size or quality.",
            "more" if correlation > 0 else "fewer",
            correlation,
            p,
        )
    return {
        "trait_changes": verdict.changes,
        "too_few_changes": verdict.changes < needed,
        "gene_count_correlation": correlation,
        "gene_count_p": p,
    }


@dataclass(frozen=True)
class _Tables:
    """The tables of one trait's verdict."""

    dataset: Dataset
    trait: Trait
    among: Candidates
    verdict: Verdict
    sign: int
    across: Across

    @cached_property
    def strength(self) -> Floats:
        return association.oriented(self.verdict.statistics, self.sign) + 0.0

    def ranked(self, rows: Ints, after: int = 0) -> Ranked:
        """These candidates by falling statistic, ranked from `after` + 1."""
        rows, trait = self.in_order(rows), self.trait.positive
        sets, statistics = self.among.sets.take(rows), self.strength[rows]
        signs = np.where(self.verdict.statistics[rows] < 0, -1, 1)
        signs = np.full(len(rows), self.sign) if self.sign else signs
        table = self._described(sets, signs)
        table["rank"] += after
        sides = int(trait.sum()), int((~trait).sum())
        counts = table[["positives", "negatives"]].to_numpy().tolist()
        p_values = [
            thresholds.p_value(*sides[::sign], *own[::sign])
            for sign, own in zip(signs.tolist(), counts, strict=True)
        ]
        table.insert(6, "p_value", np.array(p_values, float))
        alone = [sign * self._alone[sets[i]] + 0.0 for i, sign in enumerate(signs)]
        best = [
            self.dataset.profiles.families[sets[i][own.argmax()]] for i, own in enumerate(alone)
        ]
        best_statistics = np.array([own.max() for own in alone])
        table = table.assign(
            **association.effects(
                sets.carriers, self.among.contrasts, self.trait.amounts, self.among.held
            ),
            effect_unit=pd.array([self.trait.unit] * len(rows), "str"),
            p_adjusted=self.verdict.p_adjusted[rows],
            q_value=self.verdict.q_values[rows],
            statistic=statistics,
            best_member=pd.array(best, "str"),
            best_member_statistic=best_statistics,
            beats_best_member=statistics > best_statistics + ROUNDING,
        )
        if self.across.traits > 1:
            after = list(table.columns).index("p_adjusted") + 1
            table.insert(after, "p_across_traits", self.across(self.verdict.p_adjusted[rows]))
        return Ranked(table, sets)

    def ranking(self) -> Iterator[pd.DataFrame]:
        """Every candidate, best first."""
        order = self.in_order(np.arange(len(self.among.sets)))
        for i, rows in enumerate(batches(order, _ROWS_AT_ONCE)):
            yield self.ranked(rows, i * _ROWS_AT_ONCE).table

    def systems(self, modules: Ranked) -> Ranked:
        """Gather modules into systems, whose ranks become the modules' column `system`."""
        organisms, dataset = len(self.trait.values), self.dataset
        signs = np.where(modules.table["direction"] == "present", 1, -1)
        system = systems.gather(modules.sets, signs, organisms)
        if self.trait.kind == "numeric":
            # A slight shift in many clades is the surer, but a large one is what a number is for.
            most = modules.table["explained"].groupby(system).max().to_numpy()
            system = np.argsort(np.argsort(-most, kind="stable"))[system]
        modules.table["system"] = system + 1
        sets, best = systems.outline(modules.sets, system, organisms), np.unique(system, True)[1]
        table = self._described(sets, signs[best])
        names = systems.names(sets, list(dataset.labels.values()), list(dataset.families["name"]))
        table.insert(1, "name", names)
        table["modules"] = np.bincount(system)
        for column in modules.table.filter(regex="^(effect|explained|p_a|q_value|statistic)"):
            table[column] = modules.table[column].to_numpy()[best]
        return Ranked(table, sets)

    @cached_property
    def _alone(self) -> Floats:
        """Each family's signed statistic by itself."""
        sets = self.among.sets
        singles = np.flatnonzero(np.diff(sets.start) == 1)
        alone = np.zeros(len(self.dataset.families))
        alone[sets.take(singles).members] = self.verdict.statistics[singles]
        return alone

    def in_order(self, rows: Ints) -> Ints:
        """These candidates, strongest first."""
        return rows[best_first(self.among.sets.take(rows), -self.strength[rows])]

    def _described(self, sets: FamilySets, signs: Ints) -> pd.DataFrame:
        positive = self.trait.positive
        table = describe(self.dataset, sets, positive)
        shares = table["positives"] / positive.sum(), 1 - table["negatives"] / (~positive).sum()
        hit, spared = (share.where(signs > 0, 1 - share).round(4) for share in shares)
        return table.assign(
            **spread(self.among.descent.familiar_tree, sets.carriers, positive),
            trait=pd.array([self.trait.name] * len(sets), "str"),
            **class_column(self.trait, len(sets)),
            direction=pd.array(np.where(signs > 0, "present", "absent"), "str"),
            sensitivity=hit,
            specificity=spared,
        )
