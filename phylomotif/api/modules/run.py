"""`modules` on a study: reading the data for each trait, finding its modules, and storing them."""

from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from phylomotif.analysis.modules.find import modules_of_traits
from phylomotif.analysis.modules.result import ModulesResult
from phylomotif.analysis.modules.shared_systems import systems_by_trait
from phylomotif.api.common import trait_runs
from phylomotif.api.common.public_frames import returns_frame
from phylomotif.api.common.trait_runs import TraitBatch, TraitRun
from phylomotif.api.modules.storage import store_modules
from phylomotif.arguments import Names, OutputFile
from phylomotif.association.options import Options
from phylomotif.errors import OptionError
from phylomotif.files import check_outputs
from phylomotif.options import TraitCohort, expand_options
from phylomotif.outputs.tables import write_tsv
from phylomotif.study.datasets import StoredDataset, read_datasets
from phylomotif.study.opening import Study, uses_server
from phylomotif.study.storing import check_top
from phylomotif.study.traits import select_traits

#: The result of each trait, by the position of its dataset in the batch.
Results = Mapping[int, ModulesResult]


@dataclass(frozen=True)
class ModulesRuns:
    """The run of each trait or class and, if there are several, the table of systems by traits."""

    runs: list[TraitRun[ModulesResult]]
    by_trait: pd.DataFrame | None


def modules_frame(outcome: ModulesRuns) -> pd.DataFrame:
    """Make the frame that `modules` documents from the typed result."""
    results = [run.result for run in outcome.runs]
    frame = pd.concat([result.modules.table for result in results], ignore_index=True)
    system_tables = [result.systems.table for result in results if result.systems is not None]
    frame.attrs = {
        "run": outcome.runs[-1].run.id,
        "replicates": results[-1].facts.replicates,
        "systems": [row for table in system_tables for row in table.to_dict("records")],
        "near_misses": [row for result in results for row in result.facts.near_misses or ()],
        "lineage_associated": trait_runs.lineage_markers_of(outcome.runs).to_dict("records"),
    }
    if outcome.by_trait is not None:
        frame.attrs["runs"] = {run.trait: run.run.id for run in outcome.runs}
        frame.attrs["by_trait"] = outcome.by_trait.to_dict("split", index=False)
    return frame


@returns_frame(modules_frame)
@expand_options
@uses_server
def modules(
    study: Study,
    trait: Names | None = None,
    options: Options | None = None,
    *,
    all_traits: bool = False,
    cohort: TraitCohort,
    top: int | None = None,
    out: OutputFile = None,
    ranking: OutputFile = None,
    by_trait: OutputFile = None,
) -> ModulesRuns:
    """Find the families and modules that go with traits, and store a run for each trait.

    Parameters
    ----------
    trait, all_traits
        One trait or several, or all of them. A trait of classes is tested class by class.
    options
        The settings of the test, such as its level and its seed.
    covariates
        What to hold constant: traits, columns of the organisms, families, or "gene count".
    organisms, network, min_score, tree
        Which of the study's data to use.
    top
        How many modules to store. The default is up to 500, and fewer if they have many carriers.
    out, ranking, by_trait
        Files for the modules that pass, for every candidate, and for the systems by traits.

    Returns
    -------
    The modules that pass, best first. `attrs` holds the id of the `run`, and as lists of records
    the `systems` and the `near_misses`, which are the best candidates that do not pass, and
    the families that are only `lineage_associated`. It also holds the number of null traits
    (`replicates`). With several traits, `runs` has the ids by trait, `run` is the last of them, and
    `by_trait` has the table of systems by traits, as a list of `columns` and a list of rows
    (`data`).
    """
    options = options or Options()
    check_top(top)
    if ranking is not None and options.test == "paper":
        raise OptionError("{ranking} belongs to {test} tree. Drop it, or {test} paper.")
    check_outputs(out=out, ranking=ranking, by_trait=by_trait)
    base = trait_runs.selection_for_test(cohort, options)
    datasets = read_datasets(study, select_traits(study.db, base, trait, all_traits=all_traits))
    with trait_runs.open_batch(study, "modules", datasets, options) as batch:
        results = dict(modules_of_traits(batch.prepared, options, batch.runner))
        shared_systems = write_modules(batch, results, out=out, ranking=ranking, by_trait=by_trait)
        runs = batch.store_runs(store_modules, results, top)
    return ModulesRuns(runs, shared_systems if len(datasets) > 1 else None)


def write_modules(
    batch: TraitBatch, results: Results, out: OutputFile, ranking: OutputFile, by_trait: OutputFile
) -> pd.DataFrame:
    """Write the files that are wanted, and return the table of systems by traits."""
    datasets, table = batch.datasets, pd.concat(r.modules.table for r in results.values())
    shared_systems = systems_by_trait(
        {datasets[i].selection.trait_title: _systems(r, datasets[i]) for i, r in results.items()}
    )
    for path, contents in ((out, table), (by_trait, shared_systems)):
        if path is not None:
            write_tsv(path, contents)
    if ranking is not None:
        # Only the modules that pass have these two.
        columns = table.columns.drop(["system", "survives_gene_count"])
        pieces = (piece for r in results.values() if r.ranking for piece in r.ranking())
        write_tsv(ranking, (piece.reindex(columns=columns) for piece in pieces))
    return shared_systems


def _systems(result: ModulesResult, dataset: StoredDataset) -> pd.DataFrame:
    """Return the table of systems with `families` as lists. It is empty for the paper's test."""
    if result.systems is None:
        return pd.DataFrame()
    families = result.systems.sets.named(dataset.profiles.families)
    return result.systems.table.assign(families=pd.Series(families, dtype=object))
