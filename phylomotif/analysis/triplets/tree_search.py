"""The test `tree`, which is the default: rules that hold beyond descent, with q-values.

`TreeSearch.run` takes these steps, which docs/methods/triplets.md describes in full:

1. It finds the rules in which c rises or falls with each input (`triangles.py`), and those of the
   types XOR and XNOR (`delta_u_search.py`). `logic.py` lists the types.
2. It ranks them by their support on the tree (`support.py`).
3. It gathers near-copies of a rule into one finding (`variants.py`).
4. It repeats all that with decoys among the profiles, to estimate q-values (`decoys.py`).

The result is a `Findings`, which makes the tables.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import permutations
from math import log, sqrt
from typing import Self

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from phylomotif.analysis.pairs.coevolution import TIP_NOISE
from phylomotif.analysis.triplets import decoys, logic, variants
from phylomotif.analysis.triplets.delta_u_search import DeltaUSearch
from phylomotif.analysis.triplets.hits import BestHits, best_first
from phylomotif.analysis.triplets.selection import SearchProfiles, select_profiles, varies_enough
from phylomotif.analysis.triplets.settings import Settings
from phylomotif.analysis.triplets.support import LARGE_COHORT, discount_for_few_events, support
from phylomotif.analysis.triplets.table import ROWS_PER_CHUNK, hit_table, kinds_of_rules
from phylomotif.analysis.triplets.triangles import TriangleSearch, sharp_search_threshold
from phylomotif.compute.arrays import Array, Bits, Bools, Floats, Ints, pack, row_batches
from phylomotif.compute.blocks import Block, Runner, serial_runner
from phylomotif.data.dataset import Dataset
from phylomotif.descent.contrasts import Contrasts, normalise
from phylomotif.descent.model import Descent

#: Two inputs avoid each other if their contrasts correlate negatively by this conventional number
#: of standard errors. That only decides how an OR rule is described in the column `kind`.
MIN_AVOIDANCE_Z = 3
#: By default, a cell needs this many genomes. With only four, all would agree with a rule by chance
#: more than once in 20 (2^-4 = 1/16). `TreeSearch.prepare` lowers the value for a tiny cohort.
DEFAULT_MIN_CELL = 5
#: The *floor* is the support from which triplets are kept. It starts at `MIN_SUPPORT_Z` standard
#: errors, a convention, and rises until at most `MAX_TRIPLETS` reach it, to bound time and memory.
MIN_SUPPORT_Z = 3.0
MAX_TRIPLETS = 50_000
#: By default, XOR and XNOR need this ΔU, or more in a small cohort. The value is a judgement.
MIN_XOR_DELTA_U = 0.25
#: By default, the replicates share this much work, in the units of `TreeSearch.replicate_work`. It
#: is a judgement of cost: a search of a few hundred profiles gets the 60 replicates that a single
#: significant finding needs, and one of thousands is repeated only a few times.
DECOY_WORK = 50_000_000
#: Whatever `DECOY_WORK` affords, the default number of replicates stays within these limits.
MIN_DEFAULT_REPLICATES, MAX_DEFAULT_REPLICATES = 2, 150


@dataclass(frozen=True)
class Findings:
    """The triplets that the tree test found, gathered into findings (see `variants.py`).

    Attributes
    ----------
    profiles, search
        The profiles that the hits refer to, and the search that holds their correlations.
    hits
        Every triplet whose support reached `floor`, best first. Variants are included. The `score`
        was then discounted for resting on few events, so it may lie below `floor`.
    finding_of, q_values
        For each hit, the index in `hits` of its finding, and the q-value at its own support.
    """

    profiles: SearchProfiles
    search: TriangleSearch
    hits: Array
    finding_of: Ints
    q_values: Floats
    floor: float

    @cached_property
    def rows(self) -> Ints:
        """The indices in `hits` of the findings."""
        return np.flatnonzero(self.finding_of == np.arange(len(self.hits)))

    def table(self, labels: Mapping[str, str], count: int) -> pd.DataFrame:
        """Return the best `count` findings. `labels` maps family ids to gene names.

        The column `variants` counts a finding's variants. `a_variants`, `b_variants` and
        `c_variants` list the families that take the place of its a, b and c in those variants.
        """
        rows = self.rows[:count]
        # These are the listed findings and all their variants.
        gathered = np.flatnonzero(self.finding_of <= rows.max(initial=-1))
        table_rows = np.searchsorted(rows, self.finding_of[gathered])
        members = self.hits["members"][gathered]
        finding_members = self.hits["members"][self.finding_of[gathered]]
        # Put each variant's profiles in the order that best matches its finding's a, b and c.
        orders = np.array(list(permutations(range(3))))
        match = self.search.correlation[members[:, orders], finding_members[:, None]].min(axis=2)
        members = np.take_along_axis(members, orders[match.argmax(axis=1)], axis=1)

        table = self._table_of(rows, labels)
        table["variants"] = np.bincount(table_rows, minlength=len(rows)) - 1
        for i, role in enumerate("abc"):
            differs = members[:, i] != finding_members[:, i]
            stand_ins = zip(table_rows[differs].tolist(), members[differs, i].tolist(), strict=True)
            families: list[list[str]] = [[] for _ in rows]
            for row, profile in dict.fromkeys(stand_ins):
                families[row] += self.profiles.families[profile]
            table[f"{role}_variants"] = pd.array([",".join(ids) for ids in families], "str")
        return table

    def tables_with_variants(self, labels: Mapping[str, str]) -> Iterator[pd.DataFrame]:
        """Yield every hit in chunks, with the rank of its finding in the column `finding`."""
        for rows in row_batches(np.arange(len(self.hits)), ROWS_PER_CHUNK):
            finding_ranks = np.searchsorted(self.rows, self.finding_of[rows]) + 1
            yield self._table_of(rows, labels).assign(rank=rows + 1, finding=finding_ranks)

    def _table_of(self, rows: Ints, labels: Mapping[str, str]) -> pd.DataFrame:
        """Return the table of these hits, with `kind`, `support` and `q_value` added."""
        hits, search = self.hits[rows], self.search
        raw, min_cell = search.settings.raw, search.min_cell
        table = hit_table(hits, self.profiles, labels, raw=raw, min_cell=min_cell, qualified=True)
        a, b, _ = hits["members"].T
        inputs_avoid = search.correlation[a, b] * sqrt(search.n_genomes) <= -MIN_AVOIDANCE_Z
        position = list(table.columns).index("delta_u")
        table.insert(position + 1, "support", hits["score"])
        table.insert(position + 2, "q_value", self.q_values[rows])
        table.insert(position, "kind", kinds_of_rules(hits["type"], inputs_avoid))
        return table


@dataclass(frozen=True)
class TreeSearch:
    """A search that is ready to run. `min_cell` is that of the settings, or else its default."""

    settings: Settings
    profiles: SearchProfiles
    descent: Descent
    min_cell: int

    @classmethod
    def prepare(cls, dataset: Dataset, settings: Settings) -> Self:
        """Select the profiles to search, and fit the model of descent to all families."""
        all_profiles = dataset.sorted().gene_profiles
        # Four cells of this size leave a genome to spare, so they need not be exactly equal.
        under_a_quarter = (len(all_profiles.organisms) - 1) // 4
        min_cell = settings.min_cell or max(1, min(DEFAULT_MIN_CELL, under_a_quarter))
        profiles = select_profiles(all_profiles, settings, min_cell)
        descent = Descent.fit(all_profiles, dataset.tree)
        descent.log_tree_check()
        return cls(settings, profiles, descent, min_cell)

    @property
    def replicate_work(self) -> int:
        """The size of one search with decoys, for P profiles and N genomes.

        Simulating decoys and taking their contrasts grows as P × N, and the search as P³. A small
        cohort is also searched for sharp rules, which grows as P. The factors put the three terms
        on one scale, on which a unit is the work for one profile in one genome.
        """
        n_profiles, n_genomes = self.profiles.present.shape
        sharp_rules = 1000 * n_profiles if n_genomes < LARGE_COHORT else 0
        return int(n_profiles * n_genomes + n_profiles**3 // 2000 + sharp_rules)

    @property
    def replicates(self) -> int:
        """The number of searches with decoys. By default, a larger search gets fewer."""
        affordable = DECOY_WORK // max(self.replicate_work, 1)
        default = min(max(affordable, MIN_DEFAULT_REPLICATES), MAX_DEFAULT_REPLICATES)
        return self.settings.replicates or default

    @property
    def initial_floor(self) -> float:
        """The floor at the start, which is `MIN_SUPPORT_Z` standard errors of a correlation."""
        return MIN_SUPPORT_Z / sqrt(max(self.profiles.n_genomes - 1, 1))

    @cached_property
    def contrasts(self) -> Contrasts:
        """The function that turns profiles into independent contrasts."""
        return self.descent.contrasts(TIP_NOISE)

    @cached_property
    def unit_contrasts(self) -> Floats:
        """Each real profile's contrasts at unit length, so that a dot product is a correlation."""
        return normalise(self.contrasts(self.profiles.present))

    @cached_property
    def triangles(self) -> TriangleSearch:
        """The search for triangles among the real profiles."""
        # With one thread, rounding does not depend on the number of cores.
        with threadpool_limits(1):
            correlation = self.unit_contrasts @ self.unit_contrasts.T
        return TriangleSearch(
            bits=self.profiles.bits,
            correlation=correlation,
            is_requested=self.profiles.is_requested,
            n_real=len(correlation),
            n_genomes=self.profiles.n_genomes,
            contrasts=self.contrasts,
            settings=self.settings,
            min_cell=self.min_cell,
            min_sharp_correlation=sharp_search_threshold(correlation, self.profiles.n_genomes),
        )

    def run(self, runner: Runner) -> Findings:
        """Search the real profiles, and then again in each replicate with decoys among them."""
        profiles, triangles, floor = self.profiles, self.triangles, self.initial_floor
        xor_hits = self.xor_hits(profiles.present, profiles.is_requested, runner)
        hits, floor = _best_hits(triangles, xor_hits, self.unit_contrasts, floor, runner)
        finding_of = variants.assign_findings(hits["members"], triangles.correlation)
        decoy_counts = np.zeros(decoys.N_BINS, int)
        if len(hits):
            simulator = decoys.DecoySimulator.fit(self.descent, profiles.present)
            # The costly search for XOR is repeated only if the real profiles gave such a rule.
            job = (self, simulator, floor, bool((hits["type"] >= logic.XOR).any()))
            for (counts,) in runner("Triplets with decoys", _replicate, job, self.replicates):
                decoy_counts += counts
        real_counts = decoys.histogram(hits["score"][finding_of == np.arange(len(hits))])
        n_rounds = self.replicates / decoys.REPLICATES_PER_ROUND
        q_of_bin = decoys.q_values(real_counts, decoy_counts, n_rounds)
        q_values = q_of_bin[decoys.bin_of(hits["score"])]
        return Findings(profiles, triangles, hits, finding_of, q_values, floor)

    def xor_hits(self, present: Bools, is_requested: Bools, runner: Runner) -> Iterator[Array]:
        """Yield the XOR and XNOR rules among the rows of `present`, scored by support.

        They show in no correlation of two profiles, so they are sought by ΔU. Unless the settings
        give `min_cell`, each cell needs at least a tenth of the genomes, as in the paper. If decoys
        follow the real rows in `present`, every hit has exactly one decoy.
        """
        n_real, n_genomes = self.profiles.present.shape
        min_cell = self.settings.min_cell or max(self.min_cell, n_genomes // 10)
        threshold, raw = self.settings.min_delta_u, self.settings.raw
        if threshold is None:
            # A triplet reaches a ΔU of d by chance about once in 2^(genomes × d), and there are
            # about n_real³ triplets. The cap leaves an exact rule within reach in a tiny cohort.
            threshold = max(MIN_XOR_DELTA_U, min(3 * log(n_real + 1, 2) / n_genomes, 0.9))
        rows = np.flatnonzero(varies_enough(present, min_cell))
        requested = is_requested[rows]
        search = DeltaUSearch(present[rows], requested, min_cell, threshold, raw, xor_only=True)
        n_decoys = 1 if len(present) > n_real else 0
        add_support = partial(_with_support, self.contrasts, search.bits)
        for (hits,) in search.summarise(add_support, runner, "Exclusive triplets"):
            hits["members"] = rows[hits["members"]]
            yield hits[(hits["members"] >= n_real).sum(axis=1) == n_decoys]


def _with_support(contrasts: Contrasts, bits: Bits, hits: Array) -> Block:
    """Score one block's hits by their support, in place of ΔU."""
    hits["score"] = support(contrasts, bits, hits)
    return (hits,)


def _best_hits(
    triangles: TriangleSearch, xor_hits: Iterable[Array], unit: Floats, floor: float, runner: Runner
) -> tuple[Array, float]:
    """Return the best hits of all types in order, and the floor from which none is missing.

    The floor applies to the support before that is discounted for resting on few events. `unit`
    holds the contrasts of each profile, at unit length.
    """
    best = BestHits(MAX_TRIPLETS + 1)
    for hits, block_floor in triangles.hits(floor, runner):
        best.add(hits)
        floor = max(floor, block_floor)
    for hits in xor_hits:
        best.add(hits)
    hits = best.ranked()
    if len(hits) > MAX_TRIPLETS:
        # Supports are multiples of 1e-6, so this drops the surplus hit and all that tie with it.
        floor = max(floor, hits["score"][-1] + 1e-6)
    hits = hits[hits["score"] >= floor]
    hits["score"] = discount_for_few_events(hits, unit)
    return best_first([hits]), floor


def _replicate(job: tuple[TreeSearch, decoys.DecoySimulator, float, bool], number: int) -> Block:
    """Run the replicate of this `number`, and return the histogram of its findings' supports.

    Only triplets with exactly one decoy are searched, from the floor that the real search ended on.
    """
    search, simulator, floor, with_xor = job
    real, n_real, seed = search.triangles, search.triangles.n_real, search.settings.seed
    # The replicates of one round shuffle the profiles alike, and each takes its own part of them.
    # The 0 and the 1 in the seeds keep the shuffles independent of the simulations.
    round_number, part = divmod(number, decoys.REPLICATES_PER_ROUND)
    shuffled = np.random.default_rng((seed, 0, round_number)).permutation(n_real)
    imitated = shuffled[part :: decoys.REPLICATES_PER_ROUND]
    drawn = simulator.draw(imitated, round_number, np.random.default_rng((seed, 1, number)))
    is_usable = varies_enough(drawn, search.min_cell)
    present = np.vstack([search.profiles.present, drawn[is_usable]])
    decoy_contrasts = normalise(search.contrasts(drawn[is_usable]))

    # No triplet has two decoys, so the correlations among decoys are left at zero.
    correlation = np.zeros((len(present), len(present)), np.float32)
    correlation[:n_real, :n_real] = real.correlation
    correlation[n_real:, :n_real] = decoy_contrasts @ search.unit_contrasts.T
    correlation[:n_real, n_real:] = correlation[n_real:, :n_real].T
    np.fill_diagonal(correlation, 1)
    # A decoy is requested if its real profile is. If all real profiles are requested, only the
    # decoys are marked, so that the search skips the triplets without a decoy.
    real_requested = real.is_requested & ~real.is_requested.all()
    is_requested = np.concatenate([real_requested, real.is_requested[imitated[is_usable]]])

    mixed = replace(real, bits=pack(present), correlation=correlation, is_requested=is_requested)
    xor_hits = search.xor_hits(present, is_requested, serial_runner) if with_xor else ()
    unit_contrasts = np.vstack([search.unit_contrasts, decoy_contrasts])
    hits, _ = _best_hits(mixed, xor_hits, unit_contrasts, floor, serial_runner)
    is_finding = variants.assign_findings(hits["members"], correlation) == np.arange(len(hits))
    return (decoys.histogram(hits["score"][is_finding]),)
