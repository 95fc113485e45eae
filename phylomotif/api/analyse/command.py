"""`analyse`: from files to a report, by the loads and the analyses that suit them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from phylomotif.api.analyse.files import Files
from phylomotif.api.analyse.folder import ResultsFolder
from phylomotif.api.analyse.loading import read_files, refuse_other_loads, store_files
from phylomotif.api.analyse.runs import run_analyses
from phylomotif.api.common.analyse_plan import AnalysePlan
from phylomotif.api.db import stop_server
from phylomotif.api.load.common import AS_IS, File, Reading
from phylomotif.api.load.genomes import FamilyScheme
from phylomotif.api.report import report
from phylomotif.arguments import Names, optional_texts, texts
from phylomotif.errors import PhylomotifError, check_range
from phylomotif.notices import collecting_warnings, each_notice_once, log
from phylomotif.options import MAX_INTEGER, Cohort
from phylomotif.server import lifecycle
from phylomotif.study.datasets import keeping_datasets
from phylomotif.study.opening import Study
from phylomotif.study.resuming import checksum, work_once
from phylomotif.study.storing import check_top


@dataclass(frozen=True)
class Analysis:
    """The `answers` in words by trait or analysis, the ids of their `runs`, and where all is."""

    answers: dict[str, str]
    runs: list[str]
    report: Path
    workspace: Path


def analyse(
    inputs: File | Sequence[File],
    traits: File,
    out: File,
    *,
    samples: File | None = None,
    tree: File | None = None,
    families: File | None = None,
    metadata: File | None = None,
    trait: Names = (),
    covariates: Names = (),
    organisms: Names | None = None,
    scheme: FamilyScheme | None = None,
    identity: float | None = None,
    trusted: bool = False,
    seed: int = 0,
    top: int | None = None,
    reading: Reading = AS_IS,
    replace: bool = False,
    workspace: File | None = None,
    threads: int | None = None,
    scheduler: str | None = None,
) -> Analysis:
    """Load genomes or matrices and their traits, analyse them, and write a report.

    A repeat skips what is done. The server is stopped at the end, unless it ran before.

    Parameters
    ----------
    inputs
        What `load_genes` takes, or what `load_profiles` takes.
    samples
        A sheet that lists the files of each organism. With it, `inputs` may be empty.
    traits, trait
        The sheet of traits, and which of its columns to analyse; by default all.
    out
        The folder for `report.html`, `tables`, `figures` and the study, `phylomotif-data`.
    tree
        A Newick or NEXUS file, or "inferred". By default any lineages in `metadata` serve.
    families
        A pangenome's table that gives the genomes' genes their families, or descriptions.
    metadata
        The organisms' names, lineages and completeness, as `load_organisms` takes them.
    replace
        Give what a fresh folder would give, overwriting whatever differs in the study. Without
        it, new genomes and labels are added, edits made in Cypher are kept, and any other
        difference is an error that lists what `replace` would change.
    workspace
        Another place for the study.
    """
    check_top(top)
    check_range("seed", seed, 0, MAX_INTEGER)
    folder = ResultsFolder(Path(out))
    files = Files(
        inputs=[Path(each) for each in ([inputs] if isinstance(inputs, File) else inputs)],
        samples=_optional_path(samples),
        traits=Path(traits),
        tree=_optional_path(tree),
        families=_optional_path(families),
        metadata=_optional_path(metadata),
        columns=texts(trait),
        covariates=texts(covariates),
        organisms=optional_texts(organisms),
        reading=reading,
        scheme=scheme,
        identity=identity,
        trusted=trusted,
    )
    if folder.path.exists() and not folder.path.is_dir():
        raise PhylomotifError(f"{folder.path} is a file. Give --out a folder.")
    files.check(folder.path)
    folder.tables.mkdir(parents=True, exist_ok=True)
    place = Path(workspace or folder.workspace)
    with (
        Study(place, create=True, threads=threads, scheduler=scheduler) as study,
        each_notice_once(),
        collecting_warnings() as warnings,
        keeping_datasets(),
    ):
        # Faulty files must leave no workspace behind, so they are read before it is made.
        contents = read_files(study, files, replace=replace) if study.is_new else None
        with _having_alone(study):
            contents = contents or read_files(study, files, replace=replace)
            owns_study = study.own_workspace.path == folder.workspace.resolve()
            loaded = store_files(study, files, contents, replace=replace, owns_study=owns_study)
            del contents  # The analyses need the memory that the genomes take.
            cohort = Cohort(
                organisms=loaded.organisms,
                tree=loaded.tree,
                covariates=files.covariates,
                network=loaded.network,
            )
            plan = AnalysePlan(cohort, loaded.traits, seed, top, folder.tables)
            runs = run_analyses(study, plan, folder)
            refuse_other_loads(study, loaded)
            answers = _report(study, runs, folder, files.without_folders(warnings, folder.path))
    return Analysis(answers, runs, folder.report, place)


def _optional_path(file: File | None) -> Path | None:
    return None if file is None else Path(file)


@contextmanager
def _having_alone(study: Study) -> Iterator[None]:
    """Wait for any other `analyse` on the workspace, and leave its server as it was found."""
    workspace = study.own_workspace
    workspace.create()
    with workspace.analysing():
        was_running = lifecycle.running(workspace)
        try:
            yield
        finally:
            if not was_running:
                stop_server(study)


def _report(
    study: Study, runs: list[str], folder: ResultsFolder, notices: list[str]
) -> dict[str, str]:
    def write() -> dict[str, str]:
        folder.remove_report()
        return report(
            study, folder.report, run=runs, figure_folder=folder.figures, png=False, notices=notices
        )

    log.info("Writing the report and its figures.")
    key = ["report", runs, list(dict.fromkeys(notices))]
    return work_once(study, key, write, lambda _: checksum(folder.report_files()))
