"""Running `triplets` on a study: read the profiles, search their triplets, and store the best."""

from dataclasses import asdict, replace
from functools import partial

import numpy as np

from phylomotif.analysis.triplets.settings import Settings
from phylomotif.analysis.triplets.thinning import distant_organisms, one_per_taxon
from phylomotif.api.common.analyse_plan import AnalysePlan
from phylomotif.api.common.public_frames import SearchResult, returns_frame, search_frame
from phylomotif.api.triplets.searching import TripletFacts, search_by_paper, search_by_tree
from phylomotif.api.triplets.storage import rows_to_store, write_triplets
from phylomotif.arguments import OutputFile
from phylomotif.data.dataset import family_ids
from phylomotif.errors import OptionError, quoted
from phylomotif.files import check_outputs
from phylomotif.notices import log
from phylomotif.options import ProfileCohort, expand_options
from phylomotif.study.datasets import StoredDataset, read_dataset
from phylomotif.study.opening import Study, uses_server
from phylomotif.study.selection import Selection
from phylomotif.study.storing import check_top, store_run


@returns_frame(search_frame)
@expand_options
@uses_server
def triplets(
    study: Study,
    settings: Settings | None = None,
    *,
    cohort: ProfileCohort,
    one_per_family: bool = False,
    thin: float = 0.0,
    top: int | None = None,
    out: OutputFile = None,
    ranking: OutputFile = None,
) -> SearchResult[TripletFacts]:
    """Search for logic triplets, and store the best `top` as a run.

    By default, 1,000 are stored, or fewer if their profiles stand for very many families.

    `settings.families` are ids or gene names. `one_per_family` keeps only the largest genome of
    each taxonomic family. `thin` drops each genome that differs from a larger, kept one in less
    than this share of the gene families. The file `out` gets all results. Under the tree test,
    those are the findings, and the file `ranking` gets their variants too.

    Return the best 10,000 results, or the best `top` if that is more. The frame's `attrs` hold the
    id of the `run`, how many results were `found` and `stored`, and the run's `TripletFacts`, such
    as how many are `significant`.
    """
    settings = settings or Settings()
    check_top(top)
    uses_tree = settings.test == "tree"
    if cohort.tree is not None and not uses_tree:
        raise OptionError("{test} paper uses no tree. Leave out {tree}.")
    if not 0 <= thin < 1:
        message = "{thin} is {share}. Give a share from 0 to below 1, such as 0.05."
        raise OptionError(message, share=thin)
    check_outputs(out=out, ranking=ranking)
    if ranking is not None and not uses_tree:
        raise OptionError("{ranking} belongs to {test} tree. Here {out} has every triplet.")
    selection = Selection(**vars(cohort), needs_tree=uses_tree)
    dataset = _read_thinned_dataset(study, selection, one_per_family, thin, settings.reference)
    settings = replace(settings, families=tuple(family_ids(dataset.features, settings.families)))
    if uses_tree:
        outcome = search_by_tree(study, dataset, settings, top or 0, out, ranking)
    else:
        outcome = search_by_paper(study, dataset, settings, top or 0, out)
    rows, n_entities = rows_to_store(outcome, top)
    run = store_run(
        study,
        dataset,
        kind="triplets",
        parameters=asdict(outcome.settings) | {"one_per_family": one_per_family, "thin": thin},
        seed=settings.seed if uses_tree else None,
        facts=outcome.facts,
        found=outcome.n_found,
        stored=len(rows),
        entities=n_entities,
        write=partial(write_triplets, rows=rows),
    )
    return SearchResult(run, outcome.facts, outcome.table)


def run_for_analyse(study: Study, plan: AnalysePlan) -> list[str]:
    """Run the analysis as a step of `analyse`, and return the id of its run."""
    settings, out = Settings(seed=plan.seed), plan.table("triplets")
    return [triplets.typed(study, settings, cohort=plan.cohort, top=plan.top, out=out).run.id]


def _read_thinned_dataset(
    study: Study, selection: Selection, one_per_family: bool, thin: float, reference: str | None
) -> StoredDataset:
    """Read the dataset, and apply `one_per_family` and then `thin` (see `triplets`).

    With a `reference` organism, profiles are compared on that organism's families only. The
    reference itself is never dropped.
    """
    dataset = read_dataset(study, selection)
    profiles = dataset.gene_profiles.of_reference(reference)
    left_out: dict[str, list[str]] = {}

    def keep_only(organisms: set[str], reason: str) -> None:
        nonlocal profiles
        if dropped := sorted(set(profiles.organisms) - organisms - {reference}):
            left_out[reason] = dropped
            log.info("Left out %s organisms %s: %s.", f"{len(dropped):,}", reason, quoted(dropped))
            profiles = profiles.of_organisms(sorted(set(profiles.organisms).difference(dropped)))

    if one_per_family:
        taxa = {str(o): str(taxon) for o, taxon in dataset.organisms["family"].dropna().items()}
        if not taxa:
            problem = "{one_per_family} needs taxonomic families, and these organisms have none. "
            way_out = "Give `phylomotif load organisms` a table with a `family` column."
            raise OptionError(problem + way_out)
        # If any organism's number of genes is unknown, all are sized by their gene families.
        n_genes = dataset.organisms["genes"].to_numpy(float)
        largest = one_per_taxon(profiles, taxa, None if np.isnan(n_genes).any() else n_genes)
        keep_only(largest, "whose taxonomic family has a larger genome")
    if thin:
        keep_only(distant_organisms(profiles, thin), "that nearly copy a larger genome")
    if not left_out:
        return dataset
    if len(profiles.organisms) < 4:
        problem = "Thinning leaves only {remaining}, and a triplet needs four organisms. "
        way_out = "Lower {thin}, or leave out {one_per_family}."
        raise OptionError(problem + way_out, remaining=quoted(profiles.organisms))
    thinned = read_dataset(study, replace(dataset.selection, organisms=profiles.organisms))
    return replace(thinned, left_out=dataset.left_out | left_out)
