"""The tables that `modules` makes from the tree test: modules, systems and near misses."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from phylomotif.analysis.modules import systems, thresholds
from phylomotif.analysis.modules.diversity import diversity_columns
from phylomotif.analysis.modules.naming import SystemNamer
from phylomotif.analysis.modules.result import RankedSets, basic_table, order_by
from phylomotif.association.gene_count import survives_gene_count
from phylomotif.association.module_search import FamilySets
from phylomotif.association.multiple_testing import STATISTIC_TOLERANCE
from phylomotif.association.statistic import EFFECT_COLUMNS, estimate_effects, strength_in_direction
from phylomotif.association.trait_tests import TraitAssociation
from phylomotif.compute.arrays import Floats, Ints, row_batches, unpack
from phylomotif.data.dataset import GENE_KIND
from phylomotif.descent.contrasts import normalise

#: `MAX_NEAR_MISSES` keeps the list short enough for a reader to look through. The near misses are
#: gathered from the best `_NEAR_MISS_CANDIDATES` candidates, and any that tie with them, because
#: one system often gives many candidates.
MAX_NEAR_MISSES, _NEAR_MISS_CANDIDATES = 10, 100
#: The table of all candidates is built this many rows at a time, to limit the memory that it takes.
_RANKING_ROWS_PER_PIECE = 20_000
#: The columns that a system takes from its best module.
_FROM_BEST_MODULE = [*EFFECT_COLUMNS, "effect_unit", "p_adjusted", "p_across_traits"]
_FROM_BEST_MODULE += ["q_value", "statistic", "survives_gene_count"]


class _Systems(NamedTuple):
    """Systems, with each one's families ordered from the strongest.

    ``best_module[i]`` is the position of system i's best module, and ``strengths[i]`` has the
    statistic of each of its families when tested alone, in the system's direction.
    """

    sets: FamilySets
    best_module: Ints
    strengths: Sequence[Floats]


@dataclass(frozen=True)
class ModuleTables:
    """Builds the tables for one trait. A sign is 1 for presence and -1 for absence."""

    association: TraitAssociation

    def rank_candidates(self, rows: Ints, ranks_before: int = 0) -> RankedSets:
        """Describe the candidates at these positions, from the strongest in the tested direction.

        Their ranks start at `ranks_before` + 1.
        """
        test, rows = self.association, self._strongest_first(rows)
        sets, strengths = test.candidates.sets.take(rows), self._strengths[rows]
        signs = np.where(test.result.statistics[rows] < 0, -1, 1)
        if test.options.sign:
            signs = np.full(len(rows), test.options.sign)
        table = self._describe(sets, signs)
        table["rank"] += ranks_before
        p_values = self._hypergeometric_p_values(table, signs)
        table.insert(list(table).index("negatives") + 1, "p_value", p_values)
        # These are the statistics of each candidate's families when tested alone, in the
        # candidate's direction. Adding 0.0 turns a negative zero into zero.
        of_members = [sign * self._family_statistics[sets[i]] + 0.0 for i, sign in enumerate(signs)]
        best_members = [sets[i][statistics.argmax()] for i, statistics in enumerate(of_members)]
        best_statistics = np.array([statistics.max() for statistics in of_members])
        contrasts, covariates = test.candidates.contrasts, test.candidates.covariate_basis
        effects = estimate_effects(sets.carriers, contrasts, test.trait.amounts, covariates)
        table = table.assign(
            **effects,
            effect_unit=pd.array([test.trait.unit] * len(rows), "str"),
            **test.p_value_columns(test.result.p_adjusted[rows]),
            q_value=test.result.q_values[rows],
            statistic=strengths,
            best_member=pd.array([test.dataset.profiles.families[f] for f in best_members], "str"),
            best_member_statistic=best_statistics,
            beats_best_member=strengths > best_statistics + STATISTIC_TOLERANCE,
            profile=self._first_family_with_profile.reindex(rows, fill_value="").array,
        )
        return RankedSets(table, sets)

    def whole_ranking(self) -> Iterator[pd.DataFrame]:
        """Yield the table of every candidate in pieces, best first."""
        order = self._strongest_first(np.arange(len(self.association.candidates.sets)))
        for i, rows in enumerate(row_batches(order, _RANKING_ROWS_PER_PIECE)):
            yield self.rank_candidates(rows, i * _RANKING_ROWS_PER_PIECE).table

    def gather_systems(self, modules: RankedSets) -> RankedSets:
        """Gather modules, given best first, into systems.

        This also changes `modules.table`, which gains the rank of each module's system as `system`,
        and the column `survives_gene_count`.
        """
        signs, system_of_module = self._assign_systems(modules)
        if self.association.trait.kind == "numeric":
            # A slight shift in many clades has the higher statistic. But users of a numeric trait
            # look for large shifts, so its systems are ranked by the variance that they explain.
            explained = modules.table["explained"].groupby(system_of_module).max().to_numpy()
            system_of_module = np.argsort(np.argsort(-explained, kind="stable"))[system_of_module]
        modules.table["system"] = system_of_module + 1
        candidates, effects = self.association.candidates, modules.table["effect"].to_numpy()
        trait, covariates = self.association.trait.amounts, candidates.covariates
        modules.table["survives_gene_count"] = survives_gene_count(
            candidates, modules.sets.carriers, trait, covariates, effects
        )
        merged = self._merge_modules(modules.sets, signs, system_of_module)
        table = self._describe(merged.sets, signs[merged.best_module])
        table = pd.concat([table.pop("rank"), self._names(merged), table], axis=1)
        table["modules"] = np.bincount(system_of_module)
        for column in modules.table.filter(_FROM_BEST_MODULE):
            table[column] = modules.table[column].to_numpy()[merged.best_module]
        return RankedSets(table, merged.sets)

    def near_misses(self) -> pd.DataFrame:
        """Return the best candidates that share no family with any that passes, one per system.

        Each row describes the best candidate of a system, but `name`, `description` and `members`
        (the ids of all its families) are those of the whole system.
        """
        sets = self.association.candidates.sets
        significant_families = sets.take(np.flatnonzero(self.association.significant)).members
        # A candidate is unrelated if the count of significant families does not rise across its
        # members in the flat array.
        running_count = np.append(0, np.isin(sets.members, significant_families).cumsum())
        is_unrelated = np.diff(running_count[sets.start]) == 0
        cutoff = np.sort(self._strengths[is_unrelated])[-_NEAR_MISS_CANDIDATES:].min(initial=np.inf)
        nearest = self.rank_candidates(np.flatnonzero(is_unrelated & (self._strengths >= cutoff)))
        merged = self._merge_modules(nearest.sets, *self._assign_systems(nearest))
        described = basic_table(self.association.dataset, merged.sets)
        table = nearest.table.iloc[merged.best_module].reset_index(drop=True)
        table = table.assign(rank=described["rank"], members=described["families"])
        return table.join(self._names(merged)).head(MAX_NEAR_MISSES)

    def _assign_systems(self, modules: RankedSets) -> tuple[Ints, Ints]:
        """Return the sign of each module, and the number of its system, counted from 0.

        Overlapping modules are first grouped into *parts*, and then parts are joined into systems.
        """
        organisms = len(self.association.dataset.organisms)
        signs = np.where(modules.table["direction"] == "present", 1, -1)
        part_of_module = systems.group_overlapping(modules.sets, signs, organisms)
        parts = self._merge_modules(modules.sets, signs, part_of_module)
        carriers = unpack(modules.sets.carriers[parts.best_module], organisms)
        contrasts = normalise(self.association.candidates.contrasts(carriers))
        themes = [self._namer.theme_stems(parts.sets[i], s) for i, s in enumerate(parts.strengths)]
        # The gene in which a variant lies is a theme too, so "3 copies" joins "4 copies".
        features = self.association.dataset.features
        loci = features["gene"].where(features["kind"] != GENE_KIND).to_numpy()
        for i, theme in enumerate(themes):
            theme.update(locus for locus in loci[parts.sets[i]] if isinstance(locus, str))
        system_of_part = systems.join_coevolving(contrasts, signs[parts.best_module], themes)
        return signs, system_of_part[part_of_module]

    def _merge_modules(self, modules: FamilySets, signs: Ints, system_of_module: Ints) -> _Systems:
        """Merge the modules of each system, and order its families from the strongest.

        The `modules` must be given best first, since a system's first module is taken as its best.
        """
        organisms = len(self.association.dataset.organisms)
        sets = systems.merge_modules(modules, system_of_module, organisms)
        best_module = np.unique(system_of_module, return_index=True)[1]
        system_of_member = np.repeat(np.arange(len(sets)), sets.sizes)
        strength = signs[best_module][system_of_member] * self._family_statistics[sets.members]
        order = np.lexsort((-strength, system_of_member))
        strengths = np.split(strength[order], sets.start[1:])[:-1]
        return _Systems(replace(sets, members=sets.members[order]), best_module, strengths)

    def _names(self, merged: _Systems) -> pd.DataFrame:
        rows = [self._namer.name(merged.sets[i], s) for i, s in enumerate(merged.strengths)]
        return pd.DataFrame(rows, columns=["name", "description"], dtype="str")

    def _describe(self, sets: FamilySets, signs: Ints) -> pd.DataFrame:
        """Return the columns that the tables of modules and of systems share.

        `positives` and `negatives` always count carriers. For an absence, `sensitivity` and
        `specificity` are those of predicting the trait in the organisms that are not carriers.
        """
        test, is_positive = self.association, self.association.trait.positive
        table = basic_table(test.dataset, sets)
        sensitivity = table["positives"] / is_positive.sum()
        specificity = 1 - table["negatives"] / (~is_positive).sum()
        return table.assign(
            **diversity_columns(test.candidates.descent.display_tree, sets.carriers, is_positive),
            **test.trait_columns(len(sets)),
            direction=pd.array(np.where(signs > 0, "present", "absent"), "str"),
            sensitivity=sensitivity.where(signs > 0, 1 - sensitivity).round(4),
            specificity=specificity.where(signs > 0, 1 - specificity).round(4),
        )

    def _hypergeometric_p_values(self, table: pd.DataFrame, signs: Ints) -> Floats:
        """Test for an excess of carriers among the positives or, for an absence, the negatives."""
        is_positive = self.association.trait.positive
        totals = int(is_positive.sum()), int((~is_positive).sum())
        carriers = table[["positives", "negatives"]].to_numpy().tolist()
        # As the step of a slice, a sign of -1 swaps the positives and the negatives.
        rows = zip(signs.tolist(), carriers, strict=True)
        p_values = [thresholds.hypergeometric_p(*totals[::s], *counts[::s]) for s, counts in rows]
        return np.array(p_values, float)

    def _strongest_first(self, rows: Ints) -> Ints:
        return rows[order_by(self.association.candidates.sets.take(rows), -self._merits[rows])]

    @cached_property
    def _merits(self) -> Floats:
        """What candidates are ranked by: their strength, with a discount for gene order alone.

        If none of a significant module's families is significant, only their links go with the
        trait. Gene order is inherited with a lineage, so conserved runs of housekeeping genes would
        outrank the genes that serve the trait. Such a module pays for the search a second time: its
        squared strength is reduced by twice the logarithm of the number of patterns. It still ranks
        above every candidate that is not significant.
        """
        candidates, is_significant = self.association.candidates, self.association.significant
        rows, families = self._single_families
        passes = np.isin(candidates.sets.members, families[is_significant[rows]])
        has_passing_family = np.diff(np.append(0, passes.cumsum())[candidates.sets.start]) > 0
        discount = 2 * np.log(len(candidates.patterns) + 1) * ~has_passing_family
        # Squares keep the order of the strengths, which are positive if they are significant.
        discounted = self._strengths**2 - discount
        offset = self._strengths.max(initial=0) + discount.max(initial=0)
        return np.where(is_significant, offset + discounted, self._strengths)

    @cached_property
    def _strengths(self) -> Floats:
        """The statistic of each candidate in the direction that is tested."""
        test = self.association
        return strength_in_direction(test.result.statistics, test.options.sign) + 0.0

    @cached_property
    def _namer(self) -> SystemNamer:
        dataset = self.association.dataset
        # The column `name` of the features holds the product, which serves as the description.
        names, products = list(dataset.display_names.values()), list(dataset.features["name"])
        return SystemNamer(names, products, set(np.flatnonzero(dataset.is_silent).tolist()))

    @cached_property
    def _single_families(self) -> tuple[Ints, Ints]:
        """The positions of the candidates that have one family, and those families."""
        sets = self.association.candidates.sets
        rows = np.flatnonzero(sets.sizes == 1)
        return rows, sets.take(rows).members

    @cached_property
    def _first_family_with_profile(self) -> "pd.Series[str]":
        """For each candidate of one family, the id of the first family with the same profile."""
        rows, families = self._single_families
        ids = np.array(self.association.dataset.profiles.families, object)[families]
        patterns = self.association.candidates.pattern_of_set[rows]
        return pd.Series(ids, rows, "str").groupby(patterns).transform("first")

    @cached_property
    def _family_statistics(self) -> Floats:
        """The signed statistic of each family alone, or 0 if it is too rare to be tested."""
        rows, families = self._single_families
        statistics = np.zeros(len(self.association.dataset.features))
        statistics[families] = self.association.result.statistics[rows]
        return statistics
