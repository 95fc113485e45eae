"""Finding the families that replace each other, in data that is in memory.

A replacement is a pair of families, a and b, with a negative score under the method `tree` of
`pairs`: one is gained where the other is lost. `annotation.py` adds its group, partner and gaps.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from phylomotif.analysis.pairs.coevolution import TIP_NOISE
from phylomotif.analysis.pairs.scoring import rank_pairs
from phylomotif.analysis.replacements.annotation import PairAnnotator
from phylomotif.arguments import Names, as_names
from phylomotif.compute.blocks import ONE_THREAD, Runner
from phylomotif.data.dataset import Dataset
from phylomotif.data.profiles import Profiles
from phylomotif.data.tree import Tree
from phylomotif.descent.model import TreeCheck
from phylomotif.errors import check_range
from phylomotif.notices import log
from phylomotif.records import to_record

#: By default, the table lists all significant pairs, within these limits. `MIN_ROWS` shows the near
#: misses too, and `MAX_ROWS` bounds the time for annotating. Both are conventions.
MIN_ROWS, MAX_ROWS = 200, 5000


@dataclass(frozen=True)
class ReplacementFacts:
    """The number of `significant` pairs, and the check of the `tree` against gene content."""

    significant: int
    tree: TreeCheck | None = None


def find_replacements(
    profiles: Profiles,
    *,
    tree: Tree | None = None,
    families: Names = (),
    top: int | None = None,
    runner: Runner = ONE_THREAD,
) -> pd.DataFrame:
    """Return the pairs of families of which one is gained where the other is lost, best first.

    `families` keeps only the pairs that have one of these as `a`. `top` is the number of rows. By
    default, all significant pairs are returned, but at least 200 and at most 5,000 rows. `attrs`
    holds the number of `significant` pairs, and the check of the tree.
    """
    check_range("top", top, 0, inf)
    dataset = Dataset(profiles=profiles, tree=tree)
    table, facts = rank_replacements(dataset, as_names(families), top, runner)
    table = table.iloc[:top]
    table.attrs.update(to_record(facts))
    return table


def rank_replacements(
    dataset: Dataset, families: Sequence[str], min_rows: int | None, runner: Runner
) -> tuple[pd.DataFrame, ReplacementFacts]:
    """Rank and annotate the replacements of these `families`, or of all if none is given.

    The table has the columns of docs/reference/replacements.md, where `c` is the partner. Its
    length is the default (see `MIN_ROWS`) or `min_rows`, whichever is more. It is shorter if fewer
    pairs than that have a negative score.
    """
    ranking = rank_pairs(dataset, families=families, sign=-1, runner=runner)
    assert ranking.descent
    n_significant = ranking.count_significant()
    n_rows = max(int(np.clip(n_significant, MIN_ROWS, MAX_ROWS)), min_rows or 0)
    if n_significant > n_rows:
        message = "Listing the best %d of %d significant pairs. A higher top lists more."
        log.warning(message, n_rows, n_significant)
    pairs = ranking.top(n_rows)

    scored_ids, profiles = pd.Index(ranking.families), dataset.sorted().gene_profiles
    present = profiles.take_rows(pd.Index(profiles.families).get_indexer(scored_ids)).present
    a, b = (scored_ids.get_indexer(pd.Index(pairs[end])) for end in "ab")
    # With one thread, rounding does not depend on the number of cores.
    with threadpool_limits(1):
        annotator = PairAnnotator(present, ranking.descent.contrasts(TIP_NOISE))
        group, is_swapped = annotator.group_pairs(a, b)
        # The pairs of a group are turned the same way round, unless `a` is a requested family.
        if not families:
            a, b = np.where(is_swapped, b, a), np.where(is_swapped, a, b)
        partner = annotator.find_partners(a, b)
        gaps = annotator.find_gaps(a, b, partner)
        candidates = annotator.find_candidates(gaps, partner)

    # The None at the end is what the index NO_PARTNER, which is -1, looks up.
    ids = np.array([*ranking.families, None], object)
    genes = np.array([*map(dataset.display_names.get, ranking.families), None], object)
    organisms = np.array(profiles.organisms)
    roles = {"a": a, "b": b, "c": partner}
    columns = {
        "rank": pairs["rank"],
        **{role: pd.array(ids[rows], "str") for role, rows in roles.items()},
        **{f"gene_{role}": pd.array(genes[rows], "str") for role, rows in roles.items()},
        "score": pairs["score"],
        "q_value": pairs["q_value"],
        "group": group + 1,
        "only_a": (present[a] & ~present[b]).sum(axis=1),
        "only_b": (present[b] & ~present[a]).sum(axis=1),
        "both": (present[a] & present[b]).sum(axis=1),
        "neither": (~present[a] & ~present[b]).sum(axis=1),
        "gaps": gaps.sum(axis=1),
        "candidates": pd.array([",".join(ids[rows]) for rows in candidates], "str"),
        "candidate_genes": pd.array([", ".join(genes[rows]) for rows in candidates], "str"),
        "gap_organisms": pd.array([",".join(organisms[is_gap]) for is_gap in gaps], "str"),
    }
    return pd.DataFrame(columns), ReplacementFacts(n_significant, ranking.descent.check)
