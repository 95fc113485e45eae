"""The public function `analyse`: load the files, run the analyses that suit them, and report."""

import dataclasses
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

from phylomotif.api.analyse.folder import ResultsFolder
from phylomotif.api.analyse.loading import read_files, refuse_concurrent_load, store_files
from phylomotif.api.analyse.options import AnalyseCohort, InputOptions
from phylomotif.api.analyse.request import LoadRequest
from phylomotif.api.analyse.runs import run_analyses
from phylomotif.api.common.analyse_plan import AnalysePlan
from phylomotif.api.db import stop_server
from phylomotif.api.load.options import DEFAULT_READING, File, Reading
from phylomotif.api.load.sources import as_paths
from phylomotif.api.report import report
from phylomotif.arguments import as_names, as_optional_names
from phylomotif.cypher.runs import all_runs
from phylomotif.errors import PhylomotifError
from phylomotif.notices import collecting_warnings, dropping_repeated_notices, log
from phylomotif.options import Expanded, check_seed, expand_options
from phylomotif.registry import ANALYSES
from phylomotif.server import lifecycle
from phylomotif.study.opening import Study
from phylomotif.study.steps import files_checksum, run_step_once
from phylomotif.study.storing import check_top


@dataclasses.dataclass(frozen=True)
class AnalyseResult:
    """What `analyse` returns.

    Attributes
    ----------
    answers
        The findings in words, by the name of a trait or an analysis.
    runs
        The ids of the runs that hold the results.
    report, workspace
        The paths of the report and of the study.
    """

    answers: dict[str, str]
    runs: list[str]
    report: Path
    workspace: Path


@expand_options
def analyse(
    inputs: File | Sequence[File],
    traits: File,
    out: File,
    *,
    options: Annotated[InputOptions, Expanded()],
    cohort: AnalyseCohort,
    seed: int = 0,
    top: int | None = None,
    reading: Reading = DEFAULT_READING,
    workspace: File | None = None,
    threads: int | None = None,
    scheduler: str | None = None,
) -> AnalyseResult:
    """Load genomes, matrices or variants and their traits, analyse them, and write a report.

    A repeated call skips the steps that are done. The server is stopped at the end, unless it was
    running before.

    Parameters
    ----------
    inputs
        The files and folders that `load_genes` takes, or those that `load_profiles` takes, and
        any that `load_variants` takes. `reference` and the options after it are for those.
    traits, trait
        The sheet of traits, and the columns of it to analyse. By default all traits are analysed.
    out
        The folder for `report.html`, `tables`, `figures` and the study, `phylomotif-data`.
    samples
        A sheet that lists the files of each organism. With it, `inputs` may be empty.
    tree
        A Newick or NEXUS file, or "inferred" for a tree from gene content. By default, any
        lineages in `metadata` are used.
    families
        A pangenome table that assigns the genes to families, or a table that describes families.
    metadata
        The organisms' names, lineages and completeness, as `load_organisms` takes them.
    replace
        Give the results that a fresh folder would give, by overwriting whatever differs in the
        study. Without it, new genomes and labels are added, edits made in Cypher are kept, and any
        other difference is an error that lists what `replace` would change.
    top
        How many results of each analysis to store in the study.
    workspace
        A folder for the study, in place of the one in `out`.
    """
    check_top(top)
    check_seed(seed)
    folder = ResultsFolder(Path(out))
    request = LoadRequest(
        **vars(options),
        inputs=as_paths(inputs),
        trait_file=Path(traits),
        covariates=as_names(cohort.covariates),
        organisms=as_optional_names(cohort.organisms),
        reading=reading,
    )
    if folder.path.exists() and not folder.path.is_dir():
        raise PhylomotifError(f"{folder.path} is a file. Give --out a folder.")
    request.check_paths(folder.path)
    folder.tables.mkdir(parents=True, exist_ok=True)
    workspace = Path(workspace or folder.workspace)
    with (
        Study(workspace, create=True, threads=threads, scheduler=scheduler) as study,
        dropping_repeated_notices(),
        collecting_warnings() as warnings,
    ):
        # Faulty files must leave no workspace behind, so they are read before it is made.
        contents = read_files(study, request) if study.is_new else None
        with _exclusive_use(study):
            contents = contents or read_files(study, request)
            # The study is in the results folder, unless --workspace names another place.
            owns_study = study.managed_workspace.path == folder.workspace.resolve()
            loaded = store_files(study, request, contents, owns_study=owns_study)
            del contents  # The analyses need the memory that the genomes take.
            cohort = dataclasses.replace(
                cohort,
                organisms=loaded.organisms,
                tree=request.tree_name,
                network=loaded.network,
                variants=loaded.variant_sets,
            )
            plan = AnalysePlan(cohort, loaded.traits, seed, top, folder.tables)
            runs = run_analyses(study, plan, folder)
            refuse_concurrent_load(study, loaded)
            notices = request.strip_folders(warnings, folder.path)
            answers = _write_report(study, runs, folder, notices)
    return AnalyseResult(answers, runs, folder.report, workspace)


@contextmanager
def _exclusive_use(study: Study) -> Iterator[None]:
    """Create the workspace, and hold its lock so that any other `analyse` on it must wait.

    On leaving, the server is stopped unless it was running before.
    """
    workspace = study.managed_workspace
    workspace.create()
    with workspace.analyse_lock():
        was_running = lifecycle.running_server(workspace)
        try:
            yield
        finally:
            if not was_running:
                stop_server(study)


def _write_report(
    study: Study, runs: list[str], folder: ResultsFolder, notices: list[str]
) -> dict[str, str]:
    """Write the report, unless an earlier call left the same one, and return its answers.

    The runs of an analysis that has no chapter in the report are left out of it.
    """
    kinds = {run.id: run.kind for run in all_runs(study.db)}
    runs = [run for run in runs if ANALYSES[kinds[run]].has("report")]

    def write() -> dict[str, str]:
        folder.remove_report()
        return report(
            study, folder.report, run=runs, figure_folder=folder.figures, png=False, notices=notices
        )

    log.info("Writing the report and its figures.")
    key = ["report", runs, list(dict.fromkeys(notices))]
    return run_step_once(study, key, write, lambda _: files_checksum(folder.report_files()))
