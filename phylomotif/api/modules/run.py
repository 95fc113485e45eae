"""`modules` on a study: reading the data for each trait, finding its modules, and storing them."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import pandas as pd

from phylomotif.analysis.modules.find import modules_of_traits
from phylomotif.analysis.modules.result import ModulesResult
from phylomotif.analysis.modules.shared_systems import systems_by_trait
from phylomotif.api.common.trait_runs import TraitRun, prepare_for_test, selection_for_test
from phylomotif.api.modules.storage import store_modules
from phylomotif.arguments import Names
from phylomotif.association.options import Options
from phylomotif.errors import OptionError
from phylomotif.files import check_outputs
from phylomotif.notices import prefixing_notices
from phylomotif.options import Cohort, TraitCohort, expand_options
from phylomotif.outputs.tables import write_tsv
from phylomotif.study.datasets import StoredDataset, read_datasets
from phylomotif.study.opening import Study, uses_server
from phylomotif.study.running import analysis_runner
from phylomotif.study.storing import check_top
from phylomotif.study.traits import select_traits


@dataclass(frozen=True)
class ModulesFiles:
    """Where to write the modules that pass, every candidate, and the systems by traits."""

    out: Path | str | None = None
    ranking: Path | str | None = None
    by_trait: Path | str | None = None


@dataclass(frozen=True)
class ModulesRuns:
    """The result for each trait and, if several were asked for, the table of systems by traits."""

    runs: list[TraitRun[ModulesResult]]
    by_trait: pd.DataFrame | None


@expand_options
def modules(
    study: Study,
    trait: Names | None = None,
    options: Options | None = None,
    *,
    all_traits: bool = False,
    cohort: TraitCohort,
    top: int | None = None,
    out: Path | str | None = None,
    ranking: Path | str | None = None,
    by_trait: Path | str | None = None,
) -> pd.DataFrame:
    """Find the families and modules that go with traits, and store a run for each trait.

    Parameters
    ----------
    trait, all_traits
        One trait or several, or all of them. A trait of classes is tested class by class.
    covariates
        What to hold constant: traits, columns of the organisms, families, or "gene count".
    organisms, network, min_score, tree
        Which of the study's data to use.
    top
        How many modules to store.
    out, ranking, by_trait
        Files for the modules that pass, for every candidate, and for the systems by traits.

    Returns
    -------
    The modules that pass, best first. `attrs` holds the id of the `run`, and as lists of records
    the `systems` and the `near_misses`, which are the best candidates that do not pass. With
    several traits, `run` is the last of the `runs`, and `by_trait` has that table's rows as lists.
    """
    files = ModulesFiles(out, ranking, by_trait)
    return modules_frame(
        run_modules(study, trait, all_traits, cohort, options or Options(), top, files)
    )


@uses_server
def run_modules(
    study: Study,
    traits: Names | None,
    all_traits: bool,
    cohort: Cohort,
    options: Options,
    top: int | None,
    files: ModulesFiles,
) -> ModulesRuns:
    """Do the work of `modules`, and return the typed result."""
    check_top(top)
    if files.ranking is not None and options.test == "paper":
        raise OptionError("{ranking} belongs to {test} tree. Drop it, or {test} paper.")
    check_outputs(**vars(files))
    base = selection_for_test(cohort, options)
    datasets = read_datasets(study, select_traits(study.db, base, traits, all_traits=all_traits))
    prepared = [prepare_for_test(dataset, options) for dataset in datasets]
    with analysis_runner(study, "modules", asdict(options), *datasets) as runner:
        results = dict(modules_of_traits(prepared, options, runner))
        return save_modules(study, datasets, results, options, top, files)


def save_modules(
    study: Study,
    datasets: Sequence[StoredDataset],
    results: Mapping[int, ModulesResult],
    options: Options,
    top: int | None,
    files: ModulesFiles,
) -> ModulesRuns:
    """Write the files and store the runs. `results` are keyed by their datasets' positions."""
    table = pd.concat([result.modules.table for result in results.values()])
    by_trait = systems_by_trait(
        {datasets[i].selection.trait_title: _systems(r, datasets[i]) for i, r in results.items()}
    )
    for path, contents in ((files.out, table), (files.by_trait, by_trait)):
        if path is not None:
            write_tsv(path, contents)
    if files.ranking is not None:
        columns = table.columns.drop("system")
        pieces = (
            piece for result in results.values() if result.ranking for piece in result.ranking()
        )
        write_tsv(files.ranking, (piece.reindex(columns=columns) for piece in pieces))
    runs = []
    for i, result in results.items():
        with prefixing_notices(datasets[i].selection.trait_title, len(datasets)):
            run = store_modules(study, datasets[i], result, options, top)
        runs.append(TraitRun(datasets[i], result, run))
    return ModulesRuns(runs, by_trait if len(datasets) > 1 else None)


def modules_frame(outcome: ModulesRuns) -> pd.DataFrame:
    """Make the frame that `modules` documents from the typed result."""
    results = [run.result for run in outcome.runs]
    frame = pd.concat([result.modules.table for result in results], ignore_index=True)
    frame.attrs = {
        "run": outcome.runs[-1].run.id,
        "replicates": results[-1].facts.replicates,
        "systems": [
            row for r in results if r.systems for row in r.systems.table.to_dict("records")
        ],
        "near_misses": [row for result in results for row in result.facts.near_misses or ()],
    }
    if outcome.by_trait is not None:
        frame.attrs["runs"] = {run.trait: run.run.id for run in outcome.runs}
        frame.attrs["by_trait"] = outcome.by_trait.to_dict("split", index=False)
    return frame


def _systems(result: ModulesResult, dataset: StoredDataset) -> pd.DataFrame:
    """Return the table of systems with `families` as lists, or an empty one if there is none."""
    if result.systems is None:
        return pd.DataFrame()
    families = result.systems.sets.named(dataset.profiles.families)
    return result.systems.table.assign(families=pd.Series(families, dtype=object))
