"""Find the families that replace each other, in data that is in memory."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from phylomotif.analysis.pairs.coevolution import TIP_NOISE
from phylomotif.analysis.pairs.scoring import rank_pairs
from phylomotif.analysis.triplets.variants import ALIKE
from phylomotif.arguments import Names, texts
from phylomotif.compute.arrays import Bools, Floats, Ints, batches
from phylomotif.compute.blocks import ONE_THREAD, Runner
from phylomotif.data.dataset import Dataset
from phylomotif.data.profiles import Profiles
from phylomotif.data.tree import Tree
from phylomotif.descent.contrasts import Contrasts, deviate, normalise
from phylomotif.errors import PhylomotifError
from phylomotif.notices import log

LEVEL = 0.05
#: By default all significant pairs are listed, but no fewer and no more than these.
FEWEST_ROWS, MOST_ROWS = 200, 5000
#: If so many genomes have one of the two, the job is universal and no partner is named.
UNIVERSAL = 0.97
#: A partner must follow "a or b" better than either by so many standard errors, and a candidate
#: must have this deviate.
PARTNER_GAIN, CANDIDATE_DEVIATE = 2.0, 3.0
#: Candidates are ranked for so many gaps or more, and so many are named.
FEWEST_GAPS, CANDIDATES = 3, 5


def find_replacements(
    profiles: Profiles,
    *,
    tree: Tree | None = None,
    families: Names = (),
    top: int | None = None,
    runner: Runner = ONE_THREAD,
) -> pd.DataFrame:
    """The pairs of families of which one comes where the other goes, best first.

    `families` keeps only the pairs with one of these, as `a`. `top` is the number of rows; by
    default all that are significant, but from 200 to 5,000. `attrs` holds the facts of the run.
    """
    if top is not None and top < 0:
        raise PhylomotifError(f"top is {top}. Give 0 or more.")
    table, facts = replacements(
        Dataset(profiles=profiles, tree=tree), texts(families), top or 0, runner
    )
    table = table.iloc[:top]
    table.attrs.update(facts)
    return table


def replacements(
    dataset: Dataset, chosen: Sequence[str], rows: int, runner: Runner
) -> tuple[pd.DataFrame, dict[str, Any]]:
    """A run's table and facts. It has `rows` or more, if so many pairs avoid each other."""
    ranking = rank_pairs(dataset, families=chosen, sign=-1, runner=runner)
    profiles = dataset.sorted().profiles
    profiles = profiles.where(pd.Index(profiles.families).get_indexer(pd.Index(ranking.families)))
    descent, present = ranking.descent, profiles.present
    assert descent
    significant = ranking.significant(LEVEL)
    wanted = max(int(np.clip(significant, FEWEST_ROWS, MOST_ROWS)), rows)
    if significant > wanted:
        log.warning(
            "Listing the best %d of %d significant pairs. A higher top lists more.",
            wanted,
            significant,
        )
    table = ranking.top(wanted)
    a, b = (pd.Index(profiles.families).get_indexer(pd.Index(table[end])) for end in "ab")
    with threadpool_limits(1):
        context = _Context(present, descent.contrasts(TIP_NOISE))
        group, is_swapped = context.groups(a, b)
        if not chosen:
            a, b = np.where(is_swapped, b, a), np.where(is_swapped, a, b)
        partner = context.partners(a, b)
        gaps = ~(present[a] | present[b]) & (present[partner] | (partner < 0)[:, None])
        gaps[(partner < 0) & (gaps.mean(axis=1) > 1 - UNIVERSAL)] = False
        third = context.candidates(gaps, partner)
    ids, organisms = np.array([*profiles.families, None], object), np.array(profiles.organisms)
    labels = np.array([*map(dataset.labels.get, profiles.families), None], object)
    columns = {
        "rank": table["rank"],
        **{
            role: pd.array(ids[own], "str")
            for role, own in zip("abc", (a, b, partner), strict=True)
        },
        **{
            f"gene_{role}": pd.array(labels[own], "str")
            for role, own in zip("abc", (a, b, partner), strict=True)
        },
        "score": table["score"],
        "q_value": table["q_value"],
        "group": group + 1,
        "only_a": (present[a] & ~present[b]).sum(axis=1),
        "only_b": (present[b] & ~present[a]).sum(axis=1),
        "both": (present[a] & present[b]).sum(axis=1),
        "neither": (~present[a] & ~present[b]).sum(axis=1),
        "gaps": gaps.sum(axis=1),
        "candidates": pd.array([",".join(ids[own]) for own in third], "str"),
        "candidate_genes": pd.array([", ".join(labels[own]) for own in third], "str"),
        "gap_organisms": pd.array([",".join(organisms[own]) for own in gaps], "str"),
    }
    return pd.DataFrame(columns), {"significant": significant, **descent.facts}


@dataclass(frozen=True)
class _Context:
    """What the other families say of a pair."""

    present: Bools
    contrasts: Contrasts

    @cached_property
    def changes(self) -> Floats:
        return normalise(self.contrasts(self.present))

    def groups(self, a: Ints, b: Ints) -> tuple[Ints, Bools]:
        """Each pair's group, and whether its sides are the other way round than the group's first.

        Pairs join if each side of the one is alike to a side of the other, as in two pathways.
        """
        used, ends = np.unique(np.concatenate([a, b]), return_inverse=True)
        alike, (one, two) = self.changes[used] @ self.changes[used].T >= ALIKE, ends.reshape(2, -1)
        group, is_swapped = np.full(len(a), -1), np.zeros(len(a), bool)
        for first in range(len(a)):
            reached = [first] if group[first] < 0 else []
            group[reached] = group.max() + 1
            for pair in reached:
                straight = alike[one[pair], one] & alike[two[pair], two]
                crossed = alike[one[pair], two] & alike[two[pair], one]
                new = np.flatnonzero((straight | crossed) & (group < 0))
                group[new], is_swapped[new] = group[first], straight[new] == is_swapped[pair]
                reached += new.tolist()
        return group, is_swapped

    def partners(self, a: Ints, b: Ints) -> Ints:
        """The family that follows "a or b" best beyond either alone; -1 if none does."""
        found, changes = [], self.changes
        for one, two in zip(batches(a, 256), batches(b, 256), strict=True):
            either = self.present[one] | self.present[two]
            alone = np.maximum(changes[one] @ changes.T, changes[two] @ changes.T).clip(0)
            gain = normalise(self.contrasts(either)) @ changes.T - alone
            is_clear = gain.max(axis=1, initial=0) * np.sqrt(changes.shape[1]) >= PARTNER_GAIN
            found.append(
                np.where(is_clear & (either.mean(axis=1) < UNIVERSAL), gain.argmax(axis=1), -1)
            )
        return np.concatenate(found)

    def candidates(self, gaps: Bools, partner: Ints) -> list[Ints]:
        """For each row of gaps, the families that come and go with them, best first.

        One must be in half the gaps, and commoner there than in the partner's other carriers.
        """
        found, changes = list[Ints](), self.changes
        squares, flags = changes * changes, self.present.astype(np.float32)
        for own, partners in zip(batches(gaps, 256), batches(partner, 256), strict=True):
            rows, others = (
                normalise(self.contrasts(own)),
                (self.present[partners] | (partners < 0)[:, None]) & ~own,
            )
            strength = deviate(rows @ changes.T, (rows * rows) @ squares.T, 1 / changes.shape[1])
            inside, outside = (
                side.astype(np.float32) @ flags.T / np.maximum(side.sum(axis=1), 1)[:, None]
                for side in (own, others)
            )
            strength[
                (inside < 0.5) | (inside < 2 * outside) | (own.sum(axis=1) < FEWEST_GAPS)[:, None]
            ] = 0
            for row in strength:
                strong = np.flatnonzero(row >= CANDIDATE_DEVIATE)
                found.append(strong[np.argsort(-row[strong], kind="stable")[:CANDIDATES]])
        return found
