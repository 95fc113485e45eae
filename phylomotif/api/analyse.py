"""`analyse`: from files to a report, by the loads and the analyses that suit them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from phylomotif.analysis.modules.options import Options
from phylomotif.api.analyse_loads import Files, load_files
from phylomotif.api.analyse_runs import Plan, run_analyses
from phylomotif.api.db import stop_server
from phylomotif.api.load_common import AS_IS, File, Reading
from phylomotif.api.load_genomes import FamilyScheme
from phylomotif.api.report import report
from phylomotif.arguments import Names, optional_texts, texts
from phylomotif.errors import PhylomotifError
from phylomotif.notices import each_notice_once, log
from phylomotif.server import lifecycle
from phylomotif.study.datasets import keeping_datasets
from phylomotif.study.opening import Study
from phylomotif.study.resuming import checksum, work_once
from phylomotif.study.storing import check_top

_PAGE = "report.html"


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
        Whether files that have changed since the last call may overwrite what the study holds.
    workspace
        Another place for the study.
    """
    check_top(top)
    options, folder = Options(seed=seed), Path(out)
    paths = [Path(each) for each in ([inputs] if isinstance(inputs, File) else inputs)]
    files = Files(paths, Path(traits), tree, families, metadata, reading, scheme, identity, trusted)
    if folder.exists() and not folder.is_dir():
        raise PhylomotifError(f"{folder} is a file. Give --out a folder.")
    files.check(folder, texts(trait))
    (folder / "tables").mkdir(parents=True, exist_ok=True)
    place = workspace or folder / "phylomotif-data"
    with Study(place, create=True, threads=threads, scheduler=scheduler) as study:
        own = study.own_workspace
        was_running = own.exists() and lifecycle.running(own)
        try:
            with each_notice_once(), keeping_datasets():
                chosen = optional_texts(organisms)
                loaded = load_files(study, files, texts(trait), chosen, replace)
                plan = Plan(*loaded, texts(covariates), options, top, folder / "tables")
                runs = run_analyses(study, plan)
                answers = _report(study, runs, folder)
        finally:
            if not was_running and own.exists():
                stop_server(study)
    return Analysis(answers, runs, folder / _PAGE, Path(place))


def _report(study: Study, runs: list[str], folder: Path) -> dict[str, str]:
    page, figures = folder / _PAGE, folder / "figures"
    log.info("Writing the report and its figures.")
    texts = work_once(
        study,
        ["report", runs],
        lambda: list(
            chain(*report(study, page, run=runs, figure_folder=figures, png=False).items())
        ),
        lambda _: checksum([page, *sorted(figures.glob("*"))]),
    )
    return dict(zip(texts[::2], texts[1::2], strict=True))
