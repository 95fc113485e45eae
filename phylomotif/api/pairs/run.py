"""Running `pairs` on a study: read the profiles, score every pair of families, store the best."""

from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, replace
from functools import partial
from itertools import count

import pandas as pd

from phylomotif.analysis.pairs.options import DEFAULT_TOP, PairKeywords
from phylomotif.analysis.pairs.ranking import Ranking
from phylomotif.analysis.pairs.scoring import rank_pairs
from phylomotif.analysis.pairs.weighted import has_exact_tails
from phylomotif.api.common.analyse_plan import AnalysePlan
from phylomotif.api.common.public_frames import SearchResult, returns_frame, search_frame
from phylomotif.api.pairs.cost import check_cost
from phylomotif.api.pairs.storage import write_pairs
from phylomotif.arguments import OutputFile
from phylomotif.compute.blocks import results_in_order
from phylomotif.data.dataset import family_ids
from phylomotif.descent.model import TreeCheck
from phylomotif.errors import OptionError
from phylomotif.files import check_outputs
from phylomotif.notices import log, report_progress
from phylomotif.options import ProfileCohort, expand_options
from phylomotif.outputs.tables import write_tsv
from phylomotif.study.datasets import read_dataset
from phylomotif.study.opening import Study, uses_server
from phylomotif.study.running import analysis_runner
from phylomotif.study.selection import Selection
from phylomotif.study.storing import check_top, store_run


@dataclass(frozen=True)
class PairFacts:
    """What a run of `pairs` records besides its options. A field that does not apply is None.

    The method `tree` records the check of the `tree` against gene content, and how many pairs are
    `significant`. A weighted method records whether its probabilities are `exact`.
    """

    scored_families: int
    tree: TreeCheck | None = None
    significant: int | None = None
    exact: bool | None = None


@dataclass(frozen=True)
class PairsResult(SearchResult[PairFacts]):
    """The result of `pairs`, with the `groups` of families that are gained and lost together."""

    groups: pd.DataFrame


def _pairs_frame(result: PairsResult) -> pd.DataFrame:
    """Return the frame that callers of `pairs` get, with the groups in its `attrs`."""
    frame = search_frame(result)
    frame.attrs["groups"] = result.groups.to_dict("records")
    return frame


@returns_frame(_pairs_frame)
@expand_options
@uses_server
def pairs(
    study: Study,
    *,
    options: PairKeywords,
    cohort: ProfileCohort,
    seed: int = 0,
    top: int = DEFAULT_TOP,
    out: OutputFile = None,
    groups: OutputFile = None,
) -> PairsResult:
    """Score all pairs of families, store the best `top` as a run, and write every pair to `out`.

    `families` are ids or gene names. No method draws at random, so `seed` is only recorded. The
    file `groups` gets the large groups of families that are gained and lost together.

    Return the best 10,000 pairs, or the best `top` if that is more. The frame's `attrs` hold the
    id of the `run`, how many pairs were `found` and `stored`, the `groups`, and the run's
    `PairFacts`, such as how many pairs are `significant`.
    """
    check_top(top)
    method = options.method
    if cohort.tree is not None and method != "tree":
        raise OptionError("{method} {name} uses no tree. Leave out {tree}.", name=method)
    check_outputs(out=out, groups=groups)
    if groups is not None and (method != "tree" or options.sign == -1):
        raise OptionError("{groups} needs the method tree, and pairs of sign 1. Leave it out.")
    dataset = read_dataset(study, Selection(**vars(cohort), needs_tree=method == "tree"))
    requested = sorted(set(family_ids(dataset.features, options.families)))
    options = replace(options, families=tuple(requested))
    n_pairs = check_cost(study, dataset.gene_profiles, options, out)
    remedy = "Lower --top; --out keeps every result."
    study.db.check_transaction_size("This run", min(top, n_pairs), remedy)

    with analysis_runner(study, "pairs", asdict(options), dataset) as runner:
        ranking = rank_pairs(dataset, options=options, with_groups=True, runner=runner)
        groups_table = _groups_table(ranking, dataset.display_names)
        if groups is not None:
            write_tsv(groups, groups_table)
        if out is not None:
            write_tsv(out, _all_pairs_in_chunks(ranking, dataset.display_names))
        n_families = len(ranking.families)
        if ranking.descent:  # Only the method `tree` has a model of descent.
            facts = PairFacts(n_families, ranking.descent.check, ranking.count_significant())
        else:
            facts = PairFacts(n_families, exact=has_exact_tails(method, len(dataset.organisms)))
        best = ranking.top(max(top, DEFAULT_TOP))
        stored = best.head(top)
        run = store_run(
            study,
            dataset,
            kind="pairs",
            parameters=asdict(options),
            seed=seed,
            facts=facts,
            found=ranking.n_listed,
            stored=len(stored),
            # A group is a node, with a relationship from the run and one to each of its families.
            entities=len(stored) + int((groups_table["size"] + 2).sum()),
            write=partial(write_pairs, method=method, pairs=stored, groups=groups_table),
        )
    return PairsResult(run, facts, _with_gene_names(best, dataset.display_names), groups_table)


def run_for_analyse(study: Study, plan: AnalysePlan) -> list[str]:
    """Run the analysis as a step of `analyse`, and return the id of its run.

    Only the best pairs are written, because a table of all grows as the square of the families.
    """
    top = DEFAULT_TOP if plan.top is None else plan.top
    result = pairs.typed(study, cohort=plan.cohort, seed=plan.seed, top=top)
    path = plan.table("pairs")
    write_tsv(path, result.best)
    if len(result.best) < (result.facts.significant or 0):
        message = "%s has the best %s of %s significant pairs; `phylomotif pairs --out` writes all."
        log.warning(message, path, f"{len(result.best):,}", f"{result.facts.significant:,}")
    return [result.run.id]


def _with_gene_names(pairs: pd.DataFrame, labels: Mapping[str, str]) -> pd.DataFrame:
    """Add the columns `gene_a` and `gene_b`. `labels` maps each family id to its name."""
    columns = {}
    for end in "ab":
        codes, families = pairs[end].factorize()
        columns[f"gene_{end}"] = pd.array([labels[family] for family in families], "str")[codes]
    return pairs.assign(**columns)


def _groups_table(ranking: Ranking, labels: Mapping[str, str]) -> pd.DataFrame:
    """Return the ranking's groups, with their gene names in `genes`, or else an empty table."""
    if ranking.groups is None:
        return pd.DataFrame(columns=["group", "size", "families"])
    genes = [", ".join(labels[f] for f in families) for families in ranking.groups["families"]]
    return ranking.groups.assign(genes=pd.array(genes, "str"))


def _all_pairs_in_chunks(ranking: Ranking, labels: Mapping[str, str]) -> Iterator[pd.DataFrame]:
    """Yield the whole ranking with gene names, and report the progress of writing it."""
    chunks = (_with_gene_names(frame, labels) for frame in ranking.frames())
    n_done = 0
    # Another thread sorts the next chunks while the caller writes this one. At most a few wait
    # in memory, and None marks the end.
    with ThreadPoolExecutor(1) as pool:
        for chunk in results_in_order((pool.submit(next, chunks, None) for _ in count()), ahead=3):
            report_progress("Writing pairs", n_done, ranking.n_listed)
            if chunk is None:
                return
            yield chunk
            n_done += len(chunk)
