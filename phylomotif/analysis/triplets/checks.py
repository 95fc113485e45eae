"""Checks of a ranking: shared annotations, and stability under resampling."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from phylomotif.analysis.triplets import logic
from phylomotif.analysis.triplets import table as tables
from phylomotif.analysis.triplets.by_tree import TIP_NOISE, Findings
from phylomotif.analysis.triplets.paper import PaperSearch
from phylomotif.analysis.triplets.prepare import Usable
from phylomotif.analysis.triplets.ranking import Leaders
from phylomotif.analysis.triplets.search import Search, hits, scored_hits
from phylomotif.analysis.triplets.settings import Settings
from phylomotif.analysis.triplets.summaries import BINS, PER_UNIT, Census, bins
from phylomotif.analysis.triplets.support import discounted, support
from phylomotif.compute.arrays import Array, Bits, Bools, Floats, Ints, pack
from phylomotif.compute.blocks import Block, Runner
from phylomotif.data.ontology import share_a_term, term_bits
from phylomotif.data.tree import Tree
from phylomotif.descent.contrasts import Contrasts, normalise

Terms = Mapping[str, Collection[str]]

RANKS = (10, 20, 50, 100, 200, 500, 1000, 2000, 5000, 10_000)
RESAMPLES, KEPT_SHARE, RIVALS, FOLLOWED = 100, 0.8, 10_000, 10


@dataclass(frozen=True)
class _Truth:
    """The terms of each profile, which are those of all the families merged into it."""

    bits: Bits
    annotated: Bools

    @classmethod
    def of(cls, usable: Usable, terms: Terms) -> "_Truth":
        pooled = {
            members[0]: {term for family in members for term in terms.get(family, ())}
            for members in usable.members
        }
        bits = term_bits(list(pooled), pooled)
        return cls(bits, np.asarray(bits.any(axis=1)))

    def known(self, found: Array) -> Array:
        return np.asarray(found[self.annotated[found["members"]].all(axis=1)])

    def shared(self, triplets: Ints) -> Bools:
        return share_a_term(self.bits, np.ascontiguousarray(triplets, np.int64))

    def chance(self) -> float:
        """The share among random triplets of annotated profiles."""
        if self.annotated.sum() < 3:
            return np.nan
        a, b, c = np.random.default_rng(0).choice(np.flatnonzero(self.annotated), (3, 500_000))
        return float(self.shared(np.column_stack([a, b, c])[(a != b) & (a != c) & (b != c)]).mean())


def agreement(
    plan: PaperSearch, truths: Mapping[str, Terms], findings: Findings | None, runner: Runner
) -> tuple[pd.DataFrame, pd.DataFrame, Census, Array]:
    """How often all three members share a term, by ΔU and by rank; the census; and the best hits.

    Balanced and raw scores are both searched at the plan's threshold, and the ranking of any
    `findings` is added. Triplets with an unannotated member are left out of shares.
    """
    known = {name: _Truth.of(plan.usable, terms) for name, terms in truths.items()}
    other = Search.plan(
        plan.usable.present,
        min_cell=plan.search.min_cell,
        threshold=plan.search.threshold,
        raw=not plan.search.raw,
        chosen=plan.usable.chosen,
    )
    rivals, census, counted, firsts = Leaders(RIVALS), Census.empty(plan), {}, {}
    for search in sorted((plan.search, other), key=lambda search: search.raw):
        scores = "raw" if search.raw else "balanced"
        for name in known:
            counted[name, scores] = np.zeros((3, BINS), np.int64)
            firsts[name, f"{scores} ΔU"] = Leaders(RANKS[-1])
        for found in hits([search], runner, f"Triplets, {scores}"):
            if search is plan.search:
                rivals.add(found)
                census.add(found)
            for name, truth in known.items():
                judged = truth.known(found)
                sharing = judged[truth.shared(judged["members"])]
                counted[name, scores] += [
                    np.bincount(bins(p), minlength=BINS) for p in (found, judged, sharing)
                ]
                firsts[name, f"{scores} ΔU"].add(judged)
    shares = {key: known[key[0]].shared(own.ranked()["members"]) for key, own in firsts.items()}
    for name, terms in truths.items() if findings else ():
        assert findings
        truth = _Truth.of(findings.search.usable, terms)
        shares[name, "tree support"] = truth.shared(
            truth.known(findings.hits[findings.rows])["members"]
        )
    chance = {name: truth.chance() for name, truth in known.items()}
    by_delta_u = pd.DataFrame(
        [
            (*key, (step - PER_UNIT) / PER_UNIT, *counts[:, step])
            for key, counts in sorted(counted.items(), key=lambda item: item[0])
            for step in np.flatnonzero(counts[0])
        ],
        columns=["truth", "scores", "from_delta_u", "triplets", "annotated", "sharing"],
    )
    by_rank = pd.DataFrame(
        [
            (*key, first, int(shared[:first].sum()))
            for key, shared in sorted(shares.items(), key=lambda item: item[0])
            for first in sorted({min(rank, len(shared)) for rank in RANKS} - {0})
        ],
        columns=["truth", "ranking", "annotated", "sharing"],
    )
    for table in (by_delta_u, by_rank):
        table["share"] = table["sharing"] / table["annotated"]
        table["chance"] = table["truth"].map(chance)
    return by_delta_u, by_rank, census, rivals.ranked()


@dataclass(frozen=True)
class Rivals:
    """A run's `best` hits. It has a `tree` under the tree test, and a `threshold` if ΔU had one."""

    best: Array
    usable: Usable
    settings: Settings
    threshold: float | None
    tree: Tree | None = None
    min_cell: int = 0


def stability(rivals: Rivals, names: Mapping[str, str], runner: Runner) -> pd.DataFrame:
    """How the first `FOLLOWED` hits fare when some genomes are left out.

    Each resample keeps `KEPT_SHARE` of the genomes, scores all rivals again and ranks them among
    themselves. Ties share the better rank. A triplet that loses a cell that it needs comes last.
    """
    table = tables.frame(
        rivals.best[:FOLLOWED],
        rivals.usable,
        names,
        raw=rivals.settings.raw,
        min_cell=rivals.min_cell,
    )
    table = table[["rank", "a", "b", "c", "rule", "delta_u"]]
    blocks = runner("Resampling genomes", _resample, rivals, RESAMPLES)
    delta_u, ranks, same = (np.array(part) for part in zip(*blocks, strict=True))
    spread = pd.DataFrame(delta_u).quantile([0.05, 0.95]).to_numpy()
    return table.assign(
        delta_u_low=spread[0],
        delta_u_high=spread[1],
        same_rule=same.mean(axis=0),
        passes=(delta_u >= (-1 if rivals.threshold is None else rivals.threshold)).mean(axis=0),
        median_rank=np.median(ranks, axis=0),
        in_top_ten=(ranks <= FOLLOWED).mean(axis=0),
    )


def _resample(rivals: Rivals, index: int) -> Block:
    best, present = rivals.best, rivals.usable.present
    rng = np.random.default_rng((rivals.settings.seed, index))
    size = round(KEPT_SHARE * present.shape[1])
    kept = np.sort(rng.choice(present.shape[1], size, replace=False))
    bits, members = pack(present[:, kept]), np.ascontiguousarray(best["members"])
    counts = logic.filled(logic.tabulate(bits, size, members), rivals.min_cell)
    without, with_c = counts[:, ::2], counts[:, 1::2]
    whole = (without + with_c).all(axis=1) & without.any(axis=1) & with_c.any(axis=1)
    again = scored_hits(
        bits, size, members[whole], raw=rivals.settings.raw, min_cell=rivals.min_cell
    )
    if tree := rivals.tree:
        contrasts = Contrasts.scaled(tree.of_organisms([tree.tips[j] for j in kept]), TIP_NOISE)
        supports = support(contrasts, bits, again)
        again["score"] = discounted(
            supports, normalise(contrasts(present[:, kept])), members[whole]
        )

    def spread(values: Array, otherwise: float) -> Floats:
        everywhere = np.full(len(best), otherwise)
        everywhere[whole] = values
        return everywhere[:FOLLOWED]

    beaten = len(again) - np.searchsorted(np.sort(again["score"]), again["score"], side="right")
    same = (again["type"] == best["type"][whole]) & (again["members"] == members[whole]).all(axis=1)
    return spread(again["delta_u"], np.nan), spread(beaten + 1, len(best) + 1), spread(same, 0.0)
