"""Scoring all pairs of families in memory. This module picks the method's scorer and applies it."""

from collections.abc import Callable
from functools import partial
from math import inf

import numpy as np
import pandas as pd

from phylomotif.analysis.pairs import coevolution
from phylomotif.analysis.pairs.count_scores import score_from_counts
from phylomotif.analysis.pairs.options import WEIGHTED_METHODS, PairKeywords, PairOptions
from phylomotif.analysis.pairs.ranking import Ranking, row_starts
from phylomotif.analysis.pairs.weighted import weighted_scorer
from phylomotif.compute.arrays import Floats, Ints
from phylomotif.compute.blocks import ONE_THREAD, Block, Runner
from phylomotif.data.dataset import Dataset
from phylomotif.data.profiles import Profiles
from phylomotif.data.tree import Tree
from phylomotif.descent.model import Descent
from phylomotif.errors import PhylomotifError, check_range, quoted
from phylomotif.notices import log
from phylomotif.options import expand_options

#: A scorer takes two slices of the families, and returns the matrix of their pairs' scores.
Scorer = Callable[[slice, slice], Floats]

#: Two genomes give one contrast, so every correlation of contrasts would be 1 or -1.
MIN_GENOMES = 3
#: A block of work has at most `_MAX_BLOCK_ROWS` rows, and at most `MAX_BLOCK_PAIRS` pairs unless
#: one row has more. These bound its time and its memory.
MAX_BLOCK_PAIRS, _MAX_BLOCK_ROWS = 1 << 22, 256


@expand_options
def find_pairs(
    profiles: Profiles,
    *,
    options: PairKeywords,
    tree: Tree | None = None,
    top: int | None = None,
    runner: Runner = ONE_THREAD,
) -> pd.DataFrame:
    """Score the pairs of families in memory, and return the best `top`, or all.

    `method`, `reference`, `families` and `sign` are the fields of `PairOptions`. Without a `tree`,
    the method `tree` infers one from gene content. The columns are those of `Ranking.frames`.
    Under the method `tree`, unless `sign` is -1, `attrs["groups"]` lists the large groups of
    families that are gained and lost together.
    """
    check_range("top", top, 0, inf)
    dataset = Dataset(profiles=profiles, tree=tree)
    ranking = rank_pairs(dataset, options=options, with_groups=True, runner=runner)
    table = ranking.top(top)
    if ranking.groups is not None:
        table.attrs["groups"] = ranking.groups.to_dict("records")
    return table


@expand_options
def rank_pairs(
    dataset: Dataset,
    *,
    options: PairKeywords,
    with_groups: bool = False,
    runner: Runner = ONE_THREAD,
) -> Ranking:
    """Score the pairs of families that occur in the cohort.

    A higher score is stronger, but the method `tree` gives signed z-scores, which rank by size.

    Only the method `tree` uses a model of descent, which is fitted to all families, even with a
    `reference`. `with_groups` makes that method find groups too, unless `sign` is -1.
    """
    method, sign = options.method, options.sign
    all_profiles = (dataset.sorted() if method == "tree" else dataset).gene_profiles
    profiles = scorable_profiles(all_profiles, options)
    if n_absent := len(all_profiles.families) - len(profiles.families):
        scope = options.reference or "the cohort"
        log.info("Left out %s families absent from %s.", f"{n_absent:,}", scope)
    # The requested families come first, so that only the first rows of the matrix need scores.
    # If the user named none, all are requested.
    is_requested = np.isin(profiles.families, options.families or profiles.families)
    profiles = profiles.take_rows(np.argsort(~is_requested, kind="stable"))
    n_rows = int(is_requested.sum())

    scorer: Scorer
    descent = groups = None
    if method == "tree":
        descent = Descent.fit(all_profiles, dataset.tree)
        descent.log_tree_check()
        scorer = coevolution.coevolution_scorer(
            coevolution.damped_contrasts(profiles.present, descent)
        )
        if with_groups and sign != -1:
            groups = coevolution.find_groups(profiles, descent, n_rows, runner)
    elif method in WEIGHTED_METHODS:
        scorer = weighted_scorer(profiles, method, runner=runner)
    else:
        scorer = partial(score_from_counts, method, profiles.bits, len(profiles.organisms))
    values = score_rows(scorer, len(profiles.families), n_rows, runner)
    ranking = Ranking(profiles.families, values, method == "tree", descent, groups)
    return ranking.of_sign(sign) if sign else ranking


def scorable_profiles(profiles: Profiles, options: PairOptions) -> Profiles:
    """Keep the families that occur in the cohort or, if there is a reference, in that organism.

    Raise an error if too few organisms or families are left, or if a requested family is not.
    """
    n_genomes = len(profiles.organisms)
    if n_genomes < MIN_GENOMES:
        need = f"Scoring pairs needs at least {MIN_GENOMES} organisms"
        raise PhylomotifError(f"{need}, and the cohort has {n_genomes}. Add organisms.")
    profiles = profiles.take_rows(profiles.carrier_counts > 0).of_reference(options.reference)
    scope = "the cohort" if options.reference is None else f"the reference {options.reference!r}"
    if missing := sorted(set(options.families) - set(profiles.families)):
        way_out = f"Give ids of families that do, such as {quoted(profiles.families, 3)}."
        raise PhylomotifError(f"No family {quoted(missing)} occurs in {scope}. {way_out}")
    if len(profiles.families) < 2:
        problem = f"A pair needs two families, and {scope} has {len(profiles.families)}."
        raise PhylomotifError(f"{problem} Load more profiles, or choose other organisms.")
    return profiles


def score_rows(scorer: Scorer, n_families: int, n_rows: int, runner: Runner = ONE_THREAD) -> Floats:
    """Score each of the first `n_rows` families against all later ones, as `Ranking.values`."""
    n_rows = min(n_rows, n_families - 1)
    # Block i scores the rows from edges[i] to edges[i + 1].
    edges = [0]
    while edges[-1] < n_rows:
        block_rows = min(_MAX_BLOCK_ROWS, max(1, MAX_BLOCK_PAIRS // (n_families - edges[-1])))
        edges.append(min(edges[-1] + block_rows, n_rows))
    starts = row_starts(n_families)
    # Scoring one pair shows whether the scorer works in single or in double precision.
    values = np.empty(starts[n_rows], scorer(slice(0, 1), slice(1, 2)).dtype)
    blocks = runner("Scoring pairs", _score_block, (scorer, np.array(edges)), len(edges) - 1)
    for i, (block,) in enumerate(blocks):
        values[starts[edges[i]] : starts[edges[i + 1]]] = block
    return values


def _score_block(job: tuple[Scorer, Ints], block: int) -> Block:
    """Score one block of rows, and keep the part that lies above the diagonal."""
    scorer, edges = job
    scores = scorer(slice(edges[block], edges[block + 1]), slice(edges[block] + 1, None))
    return (np.concatenate([row[i:] for i, row in enumerate(scores)]),)
