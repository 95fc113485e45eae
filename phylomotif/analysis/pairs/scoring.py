"""Score all pairs of families by any method: the entry points for data in memory."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import pandas as pd

from phylomotif.analysis.pairs import counts
from phylomotif.analysis.pairs.coevolution import coevolution, independent_changes
from phylomotif.analysis.pairs.exact import MOST_GENOMES
from phylomotif.analysis.pairs.groups import travelling_groups
from phylomotif.analysis.pairs.ranking import Ranking, row_starts
from phylomotif.analysis.pairs.weighted import weighted
from phylomotif.arguments import Names, optional_text, texts
from phylomotif.compute.arrays import Floats, Ints
from phylomotif.compute.blocks import ONE_THREAD, Block, Runner
from phylomotif.data.dataset import Dataset
from phylomotif.data.profiles import Profiles
from phylomotif.data.tree import Tree
from phylomotif.descent.model import Descent
from phylomotif.errors import PhylomotifError, some
from phylomotif.notices import log

#: Gives the scores of some families against some others, as a matrix.
Scorer = Callable[[slice, slice], Floats]

_FROM_COUNTS = {
    "hypergeometric": counts.hypergeometric,
    "jaccard": counts.jaccard,
    "pearson": counts.pearson,
    "mutual-information": counts.mutual_information,
}
WEIGHTED = ("modified-runs", "runs", "weighted")
METHODS = ("tree", *WEIGHTED, *_FROM_COUNTS)

FEWEST_GENOMES = 3
_BLOCK_ROWS = 256
BLOCK_PAIRS = 1 << 22


def find_pairs(
    profiles: Profiles,
    *,
    method: str = "tree",
    tree: Tree | None = None,
    reference: str | int | None = None,
    families: Names = (),
    sign: int | None = None,
    top: int | None = None,
    runner: Runner = ONE_THREAD,
) -> pd.DataFrame:
    """The best `top` pairs, or all, with the columns of `Ranking.frames`. See `rank_pairs`.

    `attrs["groups"]` has the large groups that travel together, as records.
    """
    if top is not None and top < 0:
        raise PhylomotifError(f"top is {top}. Give 0 or more, or None for every pair.")
    ranking = rank_pairs(
        Dataset(profiles=profiles, tree=tree),
        method=method,
        reference=optional_text(reference),
        families=texts(families),
        sign=sign,
        with_groups=True,
        runner=runner,
    )
    table = ranking.top(top)
    if ranking.groups is not None:
        table.attrs["groups"] = ranking.groups.to_dict("records")
    return table


def rank_pairs(
    dataset: Dataset,
    *,
    method: str = "tree",
    reference: str | None = None,
    families: Sequence[str] = (),
    sign: int | None = None,
    with_groups: bool = False,
    runner: Runner = ONE_THREAD,
) -> Ranking:
    """Score every two families that occur in the cohort; higher is stronger.

    `reference` keeps only the families of that organism, before anything is computed.
    `families` keeps only the pairs with one of these, as `a`, and changes no score.
    Only the method `tree` uses descent, which it takes from all the families. It alone can
    keep the pairs of one `sign`, and find the groups of a whole search.
    """
    check_method(method, sign)
    profiles = (dataset.sorted() if method == "tree" else dataset).profiles
    kept = usable(profiles, reference=reference, families=families)
    if left_out := len(profiles.families) - len(kept.families):
        log.info("Left out %s families absent from %s.", f"{left_out:,}", reference or "the cohort")
    chosen = np.isin(kept.families, families) if families else np.ones(len(kept.families), bool)
    order = np.argsort(~chosen, kind="stable")
    kept = kept.where(order)
    descent, groups = None, None

    scorer: Scorer
    if method in _FROM_COUNTS:
        scorer = partial(_FROM_COUNTS[method], kept.bits, len(kept.organisms))
    elif method in WEIGHTED:
        scorer = weighted(kept, method, runner=runner)
    else:
        descent = Descent.fit(profiles, dataset.tree)
        descent.announce()
        scorer = coevolution(independent_changes(kept.present, descent))
        if with_groups and sign != -1:
            groups = travelling_groups(kept, descent, int(chosen.sum()), runner)
    values = score_rows(scorer, len(order), int(chosen.sum()), runner=runner)
    ranking = Ranking(kept.families, values, method == "tree", descent, groups)
    return ranking.of_sign(sign) if sign else ranking


def check_method(method: str, sign: int | None = None) -> None:
    """Refuse an unknown method, and a sign that it does not give."""
    if sign is not None and (sign not in (1, -1) or method != "tree"):
        raise PhylomotifError(f"The sign is {sign}. Give 1 or -1, and with the method tree only.")
    if method not in METHODS:
        raise PhylomotifError(f"There is no method {method!r}. Choose from {', '.join(METHODS)}.")


def usable(profiles: Profiles, *, reference: str | None, families: Sequence[str]) -> Profiles:
    """The families that occur in the cohort, or in `reference`. Refuses what cannot be scored."""
    if len(profiles.organisms) < FEWEST_GENOMES:
        raise PhylomotifError(
            f"Scoring pairs needs at least {FEWEST_GENOMES} organisms, and the cohort has "
            f"{len(profiles.organisms)}. Add organisms."
        )
    kept = profiles.where(profiles.carriers > 0).of_reference(reference)
    where = "the cohort" if reference is None else f"the reference {reference!r}"
    if missing := sorted(set(families) - set(kept.families)):
        raise PhylomotifError(
            f"No family {some(missing)} occurs in {where}. "
            f"Give ids of families that do, such as {some(kept.families, 3)}."
        )
    if len(kept.families) < 2:
        raise PhylomotifError(
            f"A pair needs two families, and {where} has {len(kept.families)}. "
            "Load more profiles, or choose other organisms."
        )
    return kept


def score_rows(scorer: Scorer, families: int, rows: int, *, runner: Runner = ONE_THREAD) -> Floats:
    """Score each of the first `rows` families against all later ones, laid end to end."""
    rows, starts, edges = min(rows, families - 1), row_starts(families), [0]
    while edges[-1] < rows:
        step = min(_BLOCK_ROWS, max(1, BLOCK_PAIRS // (families - edges[-1])))
        edges.append(min(edges[-1] + step, rows))
    values = np.empty(starts[rows], scorer(slice(0, 1), slice(1, 2)).dtype)
    blocks = runner("Scoring pairs", _score_block, (scorer, np.array(edges)), len(edges) - 1)
    for i, (block,) in enumerate(blocks):
        values[starts[edges[i]] : starts[edges[i + 1]]] = block
    return values


def _score_block(shared: tuple[Scorer, Ints], i: int) -> Block:
    scorer, edges = shared
    scores = scorer(slice(edges[i], edges[i + 1]), slice(edges[i] + 1, None))
    return (np.concatenate([row[skip:] for skip, row in enumerate(scores)]),)


def cost(method: str, families: int, genomes: int, pairs: int) -> tuple[float, float]:
    """Rough seconds of one core, and peak bytes, to rank this many pairs."""
    cells = families * genomes
    if method == "tree":
        side = min(families, genomes)
        matrices = max(40 * side**2, 4 * genomes**2)
        seconds = (4 * pairs * genomes + 3 * cells * side + 20 * side**3) / 6e10 + pairs * 3e-8
        seconds += genomes**2 * (4e-8 + 1e-11 * families)
        return seconds, 4e8 + 3 * cells + max(8 * cells + 8 * pairs, 4 * cells + matrices)
    seconds, size = pairs * (1e-7 + genomes * 1e-11), 8e8 + 3 * cells + 16 * pairs
    if method in WEIGHTED:
        tables = 2 if method == "modified-runs" else 1
        exact = genomes <= MOST_GENOMES
        seconds += tables * (genomes**4 * 2e-11 if exact else genomes * 1e-2 + pairs * 2e-7)
        size += tables * 0.7 * genomes**3 * exact + (method != "weighted") * 32 * genomes**2
        seconds += (method == "runs") * genomes**3 * 3e-9
    return seconds, size
