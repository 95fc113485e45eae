"""The tree test: modules that go with a trait beyond descent, corrected for the whole search."""

from dataclasses import dataclass
from math import ceil, log2
from typing import Any, Self

import numpy as np

from phylomotif.analysis.modules.across import ALONE, Across, passes
from phylomotif.analysis.modules.candidates import Candidates
from phylomotif.analysis.modules.findings import (
    Findings,
)
from phylomotif.analysis.modules.options import Options
from phylomotif.analysis.modules.significance import Verdict, judge
from phylomotif.analysis.modules.tables import Tables
from phylomotif.compute.blocks import Runner
from phylomotif.data.dataset import Dataset
from phylomotif.descent.contrasts import normalise, without
from phylomotif.errors import PhylomotifError, some
from phylomotif.notices import log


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
            "replicates": options.replicates,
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
        tables = Tables(
            self.dataset, self.dataset.traits[0], among, self.verdict, self.options.sign, across
        )
        passed = passes(across(self.verdict.p_adjusted), level)
        modules = tables.ranked(np.flatnonzero(passed))
        gathered, near_misses = tables.systems(modules), tables.near_misses(passed)
        facts = self.facts | across.facts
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
