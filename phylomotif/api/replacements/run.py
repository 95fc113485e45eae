"""Running `replacements` on a study: read the profiles, find what replaces what, and store it."""

from functools import partial

from phylomotif.analysis.pairs.options import PairOptions
from phylomotif.analysis.replacements.find import ReplacementFacts, rank_replacements
from phylomotif.api.common.analyse_plan import AnalysePlan
from phylomotif.api.common.public_frames import SearchResult, returns_frame, search_frame
from phylomotif.api.pairs.cost import check_cost
from phylomotif.api.replacements.storage import write_replacements
from phylomotif.arguments import Names, OutputFile
from phylomotif.data.dataset import family_ids
from phylomotif.files import check_writable
from phylomotif.options import ProfileCohort, expand_options
from phylomotif.outputs.tables import write_tsv
from phylomotif.study.datasets import read_dataset
from phylomotif.study.opening import Study, uses_server
from phylomotif.study.running import analysis_runner
from phylomotif.study.selection import Selection
from phylomotif.study.storing import check_top, store_run


@returns_frame(search_frame)
@expand_options
@uses_server
def replacements(
    study: Study,
    *,
    families: Names = (),
    cohort: ProfileCohort,
    seed: int = 0,
    top: int | None = None,
    out: OutputFile = None,
) -> SearchResult[ReplacementFacts]:
    """List the families that stand in for each other, and store the first `top`, or all, as a run.

    `families` are ids or gene names. Nothing is drawn at random, so `seed` is only recorded.

    The frame and the file `out` hold the significant pairs, but at least 200 and at most 5,000
    rows, or `top` if that is more. The frame's `attrs` hold the id of the `run`, and how many pairs
    are `significant`.
    """
    check_top(top)
    check_writable(out)
    dataset = read_dataset(study, Selection(**vars(cohort), needs_tree=True))
    requested = sorted(set(family_ids(dataset.features, families)))
    check_cost(study, dataset.gene_profiles, PairOptions(families=tuple(requested)))
    parameters = {"method": "tree", "families": requested}
    with analysis_runner(study, "replacements", parameters, dataset) as runner:
        table, facts = rank_replacements(dataset, requested, top, runner)
    if out is not None:
        write_tsv(out, table)
    stored = table.iloc[:top]
    run = store_run(
        study,
        dataset,
        kind="replacements",
        parameters=parameters,
        seed=seed,
        facts=facts,
        found=len(table),
        stored=len(stored),
        entities=len(stored),
        write=partial(write_replacements, pairs=stored),
    )
    return SearchResult(run, facts, table)


def run_for_analyse(study: Study, plan: AnalysePlan) -> list[str]:
    """Run the analysis as a step of `analyse`, and return the id of its run."""
    out = plan.table("replacements")
    result = replacements.typed(study, cohort=plan.cohort, seed=plan.seed, top=plan.top, out=out)
    return [result.run.id]
